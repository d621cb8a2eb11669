# From s0, reach the goal with probability 0.5 and reward 1; otherwise stay, with reward 0.
discount: gamma
terminal: [goal]
transitions:
  - [s0, go, goal, 0.5, 1]
  - [s0, go, s0, 0.5, 0]
