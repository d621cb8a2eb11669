"""Judges the steps of a derivation: a reader, a prover and a refuter that share only terms."""
