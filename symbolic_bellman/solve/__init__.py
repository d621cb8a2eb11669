"""Exact evaluation, optimal control, sweeps and traces."""
