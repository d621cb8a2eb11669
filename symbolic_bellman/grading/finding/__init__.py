"""Finds the answer to each question in what a student has written."""
