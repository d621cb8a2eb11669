"""Exact evaluation of claims on small models. It shares no rewrite with the kernel."""
