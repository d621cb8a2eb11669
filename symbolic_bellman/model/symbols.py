"""The SymPy symbol of the discount. Like every symbol in a result, it has no assumptions."""

import sympy

gamma = sympy.Symbol("gamma")
