# Sutton & Barto, Figure 3.2. Every action in A jumps to a, and in B to b.
discount: 0.9
grid: |
  . A . B .
  . . . . .
  . . . b .
  . . . . .
  . a . . .
jumps: {A: [a, 10], B: [b, 5]}
bump: -1
policy: uniform
