"""From the glyphs and rules of a PDF to LaTeX."""
