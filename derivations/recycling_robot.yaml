# Sutton & Barto, Example 3.3.
discount: gamma
assume:
  - 0 < alpha < 1
  - 0 < beta < 1
  - 0 < r_wait < r_search
transitions:
  - [high, search, high, alpha, r_search]
  - [high, search, low, 1 - alpha, r_search]
  - [high, wait, high, 1, r_wait]
  - [low, search, low, beta, r_search]
  - [low, search, high, 1 - beta, -3]
  - [low, wait, low, 1, r_wait]
  - [low, recharge, high, 1, 0]
