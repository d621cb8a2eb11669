# Sutton & Barto, Example 13.1. In s2 the actions are switched, and all states look alike.
discount: 1
assume: [0 < p < 1]
terminal: [goal]
transitions:
  - [s1, left, s1, 1, -1]
  - [s1, right, s2, 1, -1]
  - [s2, left, s3, 1, -1]
  - [s2, right, s1, 1, -1]
  - [s3, left, s2, 1, -1]
  - [s3, right, goal, 1, -1]
policy:
  s1: {left: 1 - p, right: p}
  s2: {left: 1 - p, right: p}
  s3: {left: 1 - p, right: p}
