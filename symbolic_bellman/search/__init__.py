"""Proposes proofs. It may be wrong, since the kernel replays each one."""
