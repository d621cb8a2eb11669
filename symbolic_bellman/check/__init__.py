"""Runs the stages, weighs the evidence on each step, and reports."""
