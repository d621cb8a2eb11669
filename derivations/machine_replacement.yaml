# A part that fails more often with age, at a cost of 1, or is renewed for 0.6. Try --average.
discount: 0.9
objective: cost
start: new
transitions:
  - [new, keep, new, 0.1, 1]
  - [new, keep, used, 0.9, 0]
  - [used, keep, new, 0.4, 1]
  - [used, keep, old, 0.6, 0]
  - [used, renew, new, 1, 0.6]
  - [old, keep, new, 1, 1]
  - [old, renew, new, 1, 0.6]
