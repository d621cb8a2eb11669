#set page(numbering: "1", columns: 2, margin: 1.2cm)
#set text(size: 9pt)
#set heading(numbering: "1")
#set math.equation(numbering: "(1)")
= Returns
The discount factor satisfies $0 <= gamma < 1$ throughout, and all the rewards are bounded. The
return obeys $G_t = R_(t+1) + gamma G_(t+1)$, so a constant reward $c$ is worth
$sum_(k=0)^oo gamma^k c = c/(1-gamma)$ in the end. We trained with stride = 4, pad = 2. In full,
$ v_pi (s) &= EE_pi [G_t | S_t = s] \
  &= EE_pi [R_(t+1) + gamma G_(t+1) | S_t = s] quad "(by the recursion)" \
  &= sum_(a in cal(A)) pi(a|s) sum_(s', r) p(s', r|s, a) [underbrace(r + gamma v_pi (s'), "target")] $
= Numbers
+ A fraction of fractions, and a power:
  $ ((1 + 1/2)/(3/4))^2 = 2^2 = 4 $
+ With a slip in the last step:
  $ 0.4 + 0.5 times 1.2 = 0.4 + 0.6 = bold(7.5) $
+ Matrices multiply row by column:
  $ mat(1, 0.5; -1, 2) vec(2, 4) = vec(4, 6) $
  and they add entry by entry:
  $ vec(1, 2, 3, 4) + vec(1, 1, 1, 1) = vec(2, 3, 4, 5) $
#table(columns: 3, [Run], [Steps], [Setting], [1], [20], [$n = 3$], [2], [35], [$n = 5$])
#colbreak()
= Control
The optimal value is attained by a greedy action:
$ v_* (s) = max_a q_* (s, a) $
For any two estimates we have the usual bound,
$ norm(T^pi hat(V) - T^pi overline(V))_oo <= gamma norm(hat(V) - overline(V))_oo $
and a value by cases is not read:
$ 2 = cases(1 "if" s = 0, 0 "otherwise") $
