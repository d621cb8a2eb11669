"""Solvers in floating point, and their comparison with the exact values."""
