"""Documents, and how they look as terminal text, LaTeX, Markdown, HTML, Word and PDF."""
