"""Exact, checked Bellman equations of finite MDPs.

The public names are listed in __init__.pyi. Each loads on first use, so that a command pays only
for what it needs.
"""

import lazy_loader

# Imported now, so that the function is not later hidden by the package of the same name.
from .derive import derive as derive

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
