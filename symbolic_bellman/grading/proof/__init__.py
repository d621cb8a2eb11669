"""Marks a written proof as an argument: its steps, and whether they give the claim."""
