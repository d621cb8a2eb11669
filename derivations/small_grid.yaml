# Sutton & Barto, Figure 4.1. Each step costs 1 until a corner is reached.
discount: 1
grid: |
  T . . .
  . . . .
  . . . .
  . . . T
terminal: [T]
step: -1
policy: uniform
