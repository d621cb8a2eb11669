# The racing car of Berkeley's CS188. Going fast pays double, but a warm engine overheats.
discount: gamma
terminal: [overheated]
transitions:
  - [cool, slow, cool, 1, 1]
  - [cool, fast, cool, 0.5, 2]
  - [cool, fast, warm, 0.5, 2]
  - [warm, slow, cool, 0.5, 1]
  - [warm, slow, warm, 0.5, 1]
  - [warm, fast, overheated, 1, -10]
policy: {cool: fast, warm: slow}
