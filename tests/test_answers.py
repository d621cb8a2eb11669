"""Single answers. The cases are model-labelled."""

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bellman as sb

RANGES = ["0 < p < 1", "0 < alpha < 1", "0 < r_wait < 5"]
gamma = sympy.Symbol("gamma")

# key ;; answer
CORRECT = r"""
10 ;; 9.999999999999998
20/3 ;; 6.666666666666669
20/3 ;; 2 + 0.7·6.67 = 6.67
20/3 ;; 20/3 ≈ 6.7
5/6 ;; 5/6 = 0.8
[1, 2] ;; V = 1 2
1/(3-gamma) ;; (1/3)/(1 - γ/3)
1/(3-gamma) ;; $$V^\pi(s_1) = \boxed{\dfrac{1}{3-\gamma}}$$
1/(3-gamma) ;; Answer: 1 / (3 − γ).
1/(3-gamma) ;; \(\tfrac13\cdot\frac1{1-\tfrac\gamma3}\)
1/(3-gamma) ;; {1 \over 3 - \gamma}
gamma*p ;; p gamma
gamma*p ;; pγ
gamma*p ;; gammap
gamma*p*alpha ;; \alpha p\gamma
gamma**2*p ;; p*gamma**2
gamma*(1-p) ;; gamma(1-p)
gamma*(1-p) ;; γ[1 − p]
1/(1-gamma)**2 ;; (1-γ)^-2
1/(1-gamma)**2 ;; \sum_{k=1}^\infty k\gamma^{k-1}
r_wait/(1-gamma) ;; \frac{r_{wait}}{1-\gamma}
r_wait/(1-gamma) ;; \frac{r_\text{wait}}{1-\gamma}
R/(1-gamma) ;; R + γR + γ²R + ...
E*I ;; I E
N*S*Q ;; QSN
1/(1-gamma) ;; 1 + \gamma + \gamma^2 + \cdots
1/(1-gamma) ;; \sum_{t \ge 0} \gamma^t
1/(1-gamma) ;; Σ_{t=0}^∞ γ^t
1/(1-gamma**2) ;; \sum_{k=0}^{\infty} \gamma^{2k}
1/(1+gamma) ;; \sum_{k=0}^\infty (-\gamma)^k
(1-gamma**10)/(1-gamma) ;; 1 + γ + γ² + … + γ⁹
(1-gamma**10)/(1-gamma) ;; \sum_{t=0}^{9} \gamma^t
(1-gamma**n)/(1-gamma) ;; \sum_{t=0}^{n-1} \gamma^t
2*(1-0.9**k) ;; 2 - 2\cdot\frac{9^k}{10^k}
gamma**(k+1) ;; γ·γ^k
7/9 ;; 0.78
7/9 ;; 0,778
7/9 ;; ~0.78
7/9 ;; 0{,}78
7/9 ;; 78%
7/9 ;; 7.8e-1
7/9 ;; 7 ÷ 9
7/9 ;; V(s) = Q(s, a) = 0.7/0.9 ≈ 0.778
7/9 ;; v_{\pi}(\text{start}) \approx 0.7778
1/8 ;; 0.12
1/8 ;; 0.13
-1/8 ;; −0.13
1/2 ;; ½
1/2 ;; 0.500
1/2 ;; γ = 1/2
250/19 ;; 13
250/19 ;; 13,158
1250 ;; 1,250
0 ;; 0.0
0 ;; -0
100 ;; +100
3/2 ;; 3 x 0.5
2-sqrt(2) ;; 2 - √2
2-sqrt(2) ;; p^* ≈ 0.586
2-sqrt(2) ;; \frac{2}{2+\sqrt2}
sqrt(10)/10 ;; \sqrt{0.1}
sqrt(10)/10 ;; 10^{-1/2}
gamma ;; \sqrt{\gamma^2}
gamma**2 ;; min(γ, γ²)
Max(gamma, 1/2) ;; (γ + 0.5 + |γ - 0.5|)/2
oo ;; \infty
-oo ;; -∞
[1/3, 2/3] ;; (0.33, 0.67)
[1/3, 2/3] ;; 0.33, 0.67
[1/3, 2/3] ;; [0,33; 0,67]
[1/3, 2/3] ;; [0.33 0.67]
[1/3, 2/3] ;; \frac13 (1, 2)^\top
[1/3, 2/3] ;; \left[\begin{array}{c} 1/3 \\ 2/3 \end{array}\right]
[1/3, 2/3] ;; V(s_0) = 1/3, V(s_1) = 2/3
[1, 2, 3] ;; [1,2,3]
[-4, -3] ;; (−4, −3)
[[1, 2], [3, 4]] ;; \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}
[[1, 2], [3, 4]] ;; 1 2; 3 4
{left, up} ;; Up or Left
{left, up} ;; \{\text{left}, \text{up}\}
{left, up} ;; ←↑
left ;; a^* = \text{left}
gamma > 1/2 ;; γ > 0.5
gamma > 1/2 ;; 0,5 < γ < 1
gamma > 1/2 ;; \gamma \in (1/2, 1)
gamma > 1/2 ;; \frac12 < \gamma
gamma > 1/2 ;; (0.5, 1]
gamma > sqrt(10)/10 ;; γ > 1/√10 ≈ 0.316
0 <= gamma <= 1/3 ;; gamma <= 0.33
p < 1/4 or p > 3/4 ;; p \in (0, 0.25) \cup (0.75, 1)
1/(3-gamma) ;; Therefore, V(s0) is 1/（３－γ）
7/9 ;; 0.\overline{7}
1/6 ;; 0.1\bar{6}
7/9 ;; 7/9 (≈ 0.78)
7/9 ;; 0.778 (3 d.p.)
1250 ;; 1\,250
r1+gamma*r2 ;; r₁ + γr₂
5/2 ;; max(1,5; 2,5)
[1/3, 2/3] ;; [1, 2]/3
[1/3, 2/3] ;; V(A) = 0.33 and V(B) = 0.67
[1, -2] ;; array([ 1., -2.])
gamma > 1/2 ;; for all γ>1/2
gamma > 1/2 ;; \{γ | γ > 1/2\}
gamma > 1/2 ;; ]0,5; 1[
"""
INCORRECT = r"""
10 ;; 10.0000000002
20/3 ;; 2 + 0.8·6.67 = 6.67
5/6 ;; 5/6 = 0.9
5/6 ;; 4/5 = 0.8
1/(3-gamma) ;; 1/3 - γ
1/(3-gamma) ;; 0.333/(1 - 0.333γ)
1/(3-gamma) ;; 0.476
1/(3-gamma) ;; 1/(3 - p)
gamma/2 ;; 1/(2γ)
7/9 ;; 0.8
7/9 ;; 0.77
7/9 ;; 0.780
7/9 ;; 78/100
7/9 ;; 1 - 0.22
7/9 ;; 0.7/0.8 = 0.778
7/9 ;; 7/9 = 0.79
1/8 ;; 0.1
1/8 ;; -0.125
1/100 ;; 0.0
24 ;; 20
1/(1-gamma) ;; 1 + γ + γ²
1/(1-gamma) ;; 1 - γ + γ² - ...
1/(1-gamma) ;; ∞
(1-gamma**n)/(1-gamma) ;; \sum_{t=0}^{n} \gamma^t
gamma**k ;; γ^(k+1)
gamma**k ;; kγ
2-sqrt(2) ;; 0.58
2-sqrt(2) ;; 2 + √2
sqrt(2) ;; 1414213562373095/10^15
gamma ;; |γ - 1/1000| + 1/1000
[1/3, 2/3] ;; [0.3, 0.67]
[1/3, 2/3] ;; [1/3, 2/3, 0]
[1/3, 2/3] ;; 1/3
[[1, 2], [3, 4]] ;; \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix}
[[1, 2], [3, 4]] ;; \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}^T
{left, up} ;; left
{left, up} ;; left, up, down
left ;; right
gamma > 1/2 ;; γ < 1/2
gamma > 1/2 ;; γ ≥ 1/2
gamma > 1/2 ;; γ > 0.51
gamma > 1/2 ;; 1/2 < γ < 0.9
gamma > 1/2 ;; always
gamma >= 0 ;; for all γ>1/2
7/9 ;; 0.\overline{78}
7/9 ;; 7/9 (≈ 0.87)
7/9 ;; 1/(2-γ)
"""
UNREAD = r"""
V(a)=1, V(b)=2 ;; -V(a)=1, V(b)=2
V(a)=1, V(b)=2 ;; V(a)=1, γV(b)=2
V(a)=1, V(b)=2 ;; V(a)=1, 1 + V(b)=2
gamma ;; d(γ^2)/dγ
7/9 ;; I don't know
7/9 ;; N/A
7/9 ;; 0.78 or 0.87
7/9 ;; 0.78, 0.87
7/9 ;; not 0.78
7/9 ;; 7/0
7/9 ;; 7 9
7/9 ;; V(s_0)
7/9 ;; V(s_0) = V(s_0)
7/9 ;; x < 0.78
7/9 ;; \input{/etc/passwd}
7/9 ;; =1+1; exec(x)
5/2 ;; 2\frac12
1 ;; 1,000
1/(1-gamma) ;; 1/(1-y)
1/(1-gamma) ;; 1/(1-gama)
-1 ;; \sum_{k=0}^\infty 2^k
-1 ;; 1 + 2 + 4 + ...
gamma ;; (1+γ+p+α)^{4000}
gamma ;; \sum_{k=0}^{99999999} \gamma^k
gamma ;; \sum_{i=0}^{999}\sum_{j=0}^{999}\sum_{k=0}^{999} γ
gamma ;; \log e^\gamma
left ;; not left
[1, 2] ;; V(b) = 1, V(a) = 2
gamma > 1/2 ;; 1/2
7/9 ;; \cancel{0.78}
7/9 ;; 7/9 (0.78)
7/9 ;; 7:9
7/9 ;; 0·78
7/9 ;; 0.78 V
7/9 ;; 0.7/γ = 0.78
1250 ;; 1.250
1/(2*gamma) ;; 1/2γ
1/(1-gamma) ;; V = 1 + γV = 1/(1-γ)
r/(1-gamma) ;; R/(1-γ)
oo ;; diverges
[[1, 2], [3, 4]] ;; [[1], [2, 3, 4]]
left ;; a != left
left ;; right or a = left
left ;; west
left ;; lft
"""


def cases(table, verdict):
    return [(*row.split(" ;; "), verdict) for row in table.strip().split("\n")]


@pytest.mark.parametrize(
    ("key", "answer", "verdict"),
    cases(CORRECT, "correct") + cases(INCORRECT, "incorrect") + cases(UNREAD, "unread"),
)
def test_verdict(key, answer, verdict):
    result = sb.check_answer(key, answer, assume=RANGES).to_dict()
    assert result["verdict"] == verdict, result
    assert result["read_as"] and result["message"]


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (0.1, "1/10"),
        (Fraction(1, 3), 1 / 3),
        (sympy.Rational(10, 11), np.float64(10 / 11)),
        (1 / (2 - gamma), sympy.Rational(1, 2) / (1 - gamma / 2)),
        (sympy.Symbol("r_search") * sympy.Symbol("rf"), "rf r_search"),
        (sympy.Matrix([1, gamma]), "(1, γ)"),
        (np.array([0.5, 0.25]), [0.5, "1/4"]),
        ({"a": 1, "b": 2}, "V(b) = 2, V(a) = 1"),
        ({"left", "up"}, "up, left"),
        (gamma > sympy.Rational(1, 2), "0.5 < γ"),
        (sympy.Interval.open(sympy.Rational(1, 2), 1), "γ > 1/2"),
        (2 - sympy.sqrt(2), "0.59"),
    ],
)
def test_python_keys_and_answers(key, answer):
    assert sb.check_answer(key, answer)


def test_too_few_digits_and_early_rounding_have_their_own_messages():
    assert "too few digits" in sb.check_answer("10/11", "0.9").message
    assert "rounded early" in sb.check_answer("10/11", "0.912").message
    assert "rounded" not in sb.check_answer("10/11", "0.55").message


@pytest.mark.parametrize(
    ("options", "accepted", "refused"),
    [
        ({"decimals": 3}, ["0.909", "0.90909", "10/11"], ["0.91", "0.910"]),
        ({"decimals": 1}, ["0.9"], ["1", "0.8"]),
        ({"tolerance": 0.01}, ["0.9", "91/100"], ["0.89"]),
        ({"exact": True}, ["20/22"], ["0.9090909"]),
    ],
)
def test_a_question_can_set_its_own_rule(options, accepted, refused):
    assert all(sb.check_answer("10/11", answer, **options) for answer in accepted)
    assert not any(sb.check_answer("10/11", answer, **options) for answer in refused)


def test_the_assertion_raises_and_prints_nothing(capfd):
    sb.assert_answer("1/2", "0.5")
    for answer in ("0.6", "???", None):
        with pytest.raises(AssertionError):
            sb.assert_answer("1/2", answer)
    assert capfd.readouterr() == ("", "")


def test_a_bad_key_is_the_teachers_error():
    with pytest.raises(sb.BellmanError, match="cannot read the key"):
        sb.check_answer("1/(", "1")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.fractions(1, 1000, max_denominator=997), st.integers(1, 5))
def test_rounding_agrees_with_the_decimal_module(key, places):
    unit = Decimal(1).scaleb(-places)
    right = (Decimal(key.numerator) / key.denominator).quantize(unit, ROUND_HALF_UP)
    assert sb.check_answer(key, str(right))
    assert not sb.check_answer(key, str(right + unit))


PIECES = [*"019.,;+-*/^_=<>|()[]{}γpk√… ", r"\frac", r"\sum", r"\infty", "max", "V", "or", "e"]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    st.sampled_from(["gamma/7", "[1/7, gamma]", "gamma > 1/7", "{left, up}", "sqrt(7)"]),
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
)
def test_noise_is_never_accepted_and_never_raises(key, answer):
    assert sb.check_answer(key, answer).verdict in ("incorrect", "unread")
