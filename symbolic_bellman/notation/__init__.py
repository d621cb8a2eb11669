"""The one reader and the one printer of formulas, and the search for them in documents."""
