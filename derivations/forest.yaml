# The forest of the MDP Toolbox. `sb.classics.forest` has any number of ages.
discount: 0.9
transitions:
  - [young, wait, young, 0.1, 0]
  - [young, wait, middle, 0.9, 0]
  - [young, cut, young, 1, 0]
  - [middle, wait, young, 0.1, 0]
  - [middle, wait, old, 0.9, 0]
  - [middle, cut, young, 1, 1]
  - [old, wait, young, 0.1, 4]
  - [old, wait, old, 0.9, 4]
  - [old, cut, young, 1, 2]
