# Five cells with treasure in the last. Each step costs 1.
discount: 1
terminal: [c5]
transitions:
  - [c1, right, c2, 1, -1]
  - [c2, right, c3, 1, -1]
  - [c3, right, c4, 1, -1]
  - [c4, right, c5, 1, -1]
