"""Arguments in, a result printed."""
