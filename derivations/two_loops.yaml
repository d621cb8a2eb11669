# Sutton & Barto, Exercise 3.22: 1 now, or 2 a step later?
discount: gamma
transitions:
  - [top, left, west, 1, 1]
  - [top, right, east, 1, 0]
  - [west, back, top, 1, 0]
  - [east, back, top, 1, 2]
