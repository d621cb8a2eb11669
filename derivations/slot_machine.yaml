# One state. Each pull wins 1 with probability 0.6, and otherwise loses 1.
discount: 0.9
transitions:
  - [s, pull, s, 0.6, 1]
  - [s, pull, s, 0.4, -1]
