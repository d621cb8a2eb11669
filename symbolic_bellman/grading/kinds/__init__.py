"""Kinds of question that are not marked against a computed value."""
