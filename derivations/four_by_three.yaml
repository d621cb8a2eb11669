# Russell & Norvig's 4x3 world, with a symbol r for the reward of each step. The book has -0.04.
discount: 1
assume: [-3 < r < 0]
grid: |
  . . . +1
  . # . -1
  . . .  .
step: r
slip: 0.2
