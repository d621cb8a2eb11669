"""Rational functions, linear systems and real roots on FLINT. Knows no MDP."""
