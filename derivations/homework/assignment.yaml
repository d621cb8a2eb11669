title: Problem set 1
models:
  coin: ../two_state.yaml
  car: ../racing_car.yaml
  loops: ../two_loops.yaml
questions:
  - {id: q1, points: 2, ask: V, model: coin, state: s0}
  - {id: q2, ask: V, model: coin, state: s0, at: {gamma: 0.9}}
  - {id: q3, points: 2, ask: V, model: car, at: {gamma: 0.9}}
  - {id: q4, ask: Q, model: car, state: cool, action: slow, at: {gamma: 0.9}}
  - {id: q5, points: 2, ask: sweep, model: car, k: 2, optimal: true, at: {gamma: 0.9}}
  - {id: q6, ask: policy, model: car, at: {gamma: 0.9}}
  - {id: q7, points: 2, ask: threshold, model: loops, state: top, action: right}
  - {id: q8, ask: return, rewards: [2, 4, 6], discount: 0.9}
  - id: q9
    ask: td
    experience: [[s, 1, t]]
    start: {s: 3, t: 5}
    step_size: 0.1
    discount: 0.9
    state: s
  - id: q10
    ask: formula
    text: A reward of $r$ comes at every step, for ever. What is the return?
    formula: r/(1 - gamma)
  - id: q11
    points: 4
    ask: proof
    claim: v_\pi(s) = \sum_a \pi(a|s) \sum_{s',r} p(s',r|s,a) [r + \gamma v_\pi(s')]
    solution: bellman-v
