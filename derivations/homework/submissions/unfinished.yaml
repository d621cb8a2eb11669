# A made-up submission, with gaps, and one answer that a person must read.
q1: 1/(2 - gamma)
q2: 0.9
q3: {cool: 15.5, warm: 14.5}
q4: about fifteen
q5: [3.35, 2.35, 0]
q6: fast, slow
q7: (1/2, 1)
q8: 10.5
q9: ""
q10: r/(1 - γ)
q11: ""
