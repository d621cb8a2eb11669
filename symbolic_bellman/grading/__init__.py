"""Answers, known mistakes, assignments and gradebooks."""
