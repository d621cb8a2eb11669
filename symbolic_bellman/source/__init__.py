"""From a file to a document: its parts, its formulas, and their chains of steps."""
