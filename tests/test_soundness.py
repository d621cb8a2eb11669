"""The kernel proves nothing false, and the refuter refutes nothing true."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest
from term_generator import PI, RUN, K, N, T, U, W, cross_check, expected, norm

import symbolic_bellman as sb
from symbolic_bellman.algebra.domain import Constraint
from symbolic_bellman.algebra.exact import symbol
from symbolic_bellman.check.judging import judge
from symbolic_bellman.logic import kernel
from symbolic_bellman.logic.kernel.facts import Fact, contraction, given, lower_bounds
from symbolic_bellman.logic.kernel.rewriting import Rewriter
from symbolic_bellman.logic.kernel.theorems import Proof, by_induction, by_order
from symbolic_bellman.logic.kernel.theory import GiveUpError, Hypothesis, Rule, Theory
from symbolic_bellman.logic.terms import (
    ACTION,
    BEST,
    FUNCTION,
    GAMMA,
    INFINITY,
    ONE,
    STATE,
    ZERO,
    Claim,
    atom,
    binder,
    fresh,
    index,
    mean_reward,
    minus,
    mul,
    num,
    substitute,
    total,
    var,
)
from symbolic_bellman.read.scope import USUAL_DOMAIN
from symbolic_bellman.refute.counterexamples import EDGES, VARIED, Trial
from symbolic_bellman.search import lemmas
from symbolic_bellman.search.equalities import BELLMAN, prove_equal
from symbolic_bellman.search.inequalities import Search
from symbolic_bellman.search.lemmas import X, applied

USUAL = Theory(USUAL_DOMAIN)
s, after, a = var("s", STATE), var("s'", STATE), var("a", ACTION)
u, w = atom("apply", U, s), atom("apply", W, s)


def assuming(claim, general=()):
    return Theory(USUAL_DOMAIN, (Hypothesis(claim, frozenset(general), "given"),))


def is_refuted(claim, theory=USUAL):
    return bool(Trial(claim, theory).on(VARIED + EDGES * 3))


def test_no_generated_claim_is_proved_and_false():
    counts, unsound = cross_check(range(120))
    assert unsound == []
    assert counts["proved and evaluated"] > 40 and counts["refuted"] > 30


@pytest.mark.parametrize(
    "path", sorted(Path(kernel.__file__).parent.glob("*.py")), ids=lambda p: p.name
)
def test_the_kernel_imports_no_parser_printer_refuter_or_search(path):
    allowed = {
        0: {"__future__", "collections", "collections.abc", "dataclasses", "enum", "functools"}
        | {"abc", "math", "operator", "typing"},
        2: {"terms"},
        3: {"algebra", "algebra.domain", "algebra.exact", "errors", "limits"},
    }
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        assert not isinstance(node, ast.Import)
        if isinstance(node, ast.ImportFrom) and node.level != 1:
            modules = {node.module} if node.module else {alias.name for alias in node.names}
            assert modules <= allowed[node.level]


def test_substitution_renames_a_binder_that_would_capture():
    result = substitute(total([after], atom("P", s, a, after)), {s: after})
    (renamed,) = result.bound
    assert renamed != after
    assert result.args == (atom("P", after, a, renamed),)


def test_substitution_is_simultaneous_and_leaves_bound_variables_alone():
    assert substitute(atom("P", s, a, after), {s: after, after: s}) == atom("P", after, a, s)
    assert substitute(total([s], u), {s: after}) == total([s], u)


def using(fact, weight=ONE, at=()):
    return Proof("use", (fact, dict(at), weight), (Proof(),))


def test_a_proof_that_was_found_can_be_replayed():
    claim = Claim(
        total([a], atom("pi", PI, s, a), atom("apply", W, a)), "≤", norm(atom("apply", W, a), a)
    )
    theorem = Search(claim, USUAL).run(20)
    assert by_order(Rewriter(USUAL, theorem.off), claim, theorem.proofs).claim == claim
    with pytest.raises(GiveUpError):
        by_order(Rewriter(USUAL, theorem.off), claim._replace(sign="<"), theorem.proofs)


TOP = binder("max", s, u)
(BOUND,) = lower_bounds(TOP)
FORGERIES = {
    "no move": (Claim(u, "≤", w), Proof()),
    "unknown move": (Claim(u, "≤", w), Proof("admit")),
    "goal left out": (Claim(atom("abs", u), "≤", u), Proof("cases", (atom("abs", u),), (Proof(),))),
    "invented fact": (Claim(u, "≤", w), using(Fact(minus(w, u), "≤", ()))),
    "false origin": (Claim(u, "≤", w), using(Fact(minus(w, u), "≤", (), origin=TOP))),
    "strengthened fact": (
        Claim(u, "<", TOP),
        using(replace(BOUND, sign="<"), at={BOUND.general[0]: s}),
    ),
    "negative weight": (Claim(TOP, "≤", u), using(BOUND, num(-1), {BOUND.general[0]: s})),
    "old witness": (Claim(TOP, "≤", u), Proof("attain", (TOP, [s]), (Proof(),))),
    "no distribution": (
        Claim(u, "≤", w),
        Proof("average", (atom("apply", U, fresh(STATE)),), (Proof(),)),
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forged_proof_is_rejected(name):
    claim, proof = FORGERIES[name]
    with pytest.raises(GiveUpError):
        by_order(Rewriter(USUAL), claim, [proof])


def test_a_hypothesis_about_one_state_is_not_made_general():
    theory = assuming(Claim(u, "≤", w))
    general = replace(given(theory)[0], general=(s,))
    elsewhere = Claim(atom("apply", U, after), "≤", atom("apply", W, after))
    with pytest.raises(GiveUpError):
        by_order(Rewriter(theory), elsewhere, [using(general, at={s: after})])


@pytest.mark.parametrize("policy", [PI, BEST], ids=["policy", "best"])
@pytest.mark.parametrize("n", [0, 1, 2])
def test_the_contraction_axiom_agrees_with_the_rules(policy, n):
    axiom = contraction(policy, index(n), X, atom("apply", U, X), atom("apply", W, X), "")
    claim = Claim(ZERO, "≤", axiom.term)
    assert Search(claim, USUAL).run(200)
    assert not is_refuted(claim)


@pytest.mark.parametrize("policy", [PI, BEST], ids=["policy", "best"])
@pytest.mark.parametrize("n", [0, 1, 2])
def test_the_induction_axiom_agrees_with_the_rules(policy, n):
    v = atom("apply", U, X)
    premise = Claim(v, "≤", applied(policy, index(1), v))
    theory = assuming(premise, [X])
    axiom = by_induction(theory, Search(premise, theory).run(20), index(n), "")
    claim = Claim(ZERO, "≤", axiom.term)
    assert Search(claim, theory).run(200)
    assert not is_refuted(claim, theory)


def test_a_hypothesis_is_not_divided_by_what_may_be_zero():
    theory = assuming(Claim(mul(GAMMA, u), "≤", mul(GAMMA, w)), [s])
    assert judge(Claim(u, "≤", w), theory).verdict != "proved"
    positive = replace(theory, domain=USUAL_DOMAIN + [Constraint(GAMMA.value, strict=True)])
    assert judge(Claim(u, "≤", w), positive).verdict == "proved"


def test_an_arbitrary_sequence_may_outgrow_the_discount():
    body = mul(atom("pow", GAMMA, index(N)), atom("apply", var("f ", FUNCTION), index(N)))
    assert not prove_equal(Claim(binder("limit", N, body), "=", ZERO), USUAL)


def test_a_sum_over_the_past_is_not_moved_in_time():
    def size(low, high):
        paid = binder("series", K, atom("R", RUN, index(K)), low, high)
        return expected(PI, RUN, atom("abs", paid), [(atom("S", RUN, high), s)])

    assert not prove_equal(Claim(size(index(0), index(T)), "=", size(index(1), index(T, 1))), USUAL)


def test_a_series_that_changes_late_is_not_summed_early():
    def series(body):
        return binder("series", K, mul(atom("pow", GAMMA, index(K)), body), index(0), INFINITY)

    assert not is_refuted(
        Claim(series(index(20, (-1, K))), "<", series(atom("abs", index(K, -20))))
    )


def test_zero_does_not_hide_a_division_by_zero():
    own, other = (atom("pi", policy, s, a) for policy in (PI, var("b", PI.sort)))
    assert not is_refuted(Claim(mul(other, mul(own, atom("inv", other))), "=", own))


def test_a_hypothesis_on_another_symbol_still_restricts_the_model():
    M = symbol("M")
    theory = assuming(Claim(mean_reward(s, a), "≤", num(M)), [s, a])
    theory = replace(theory, domain=USUAL_DOMAIN + [Constraint(1 - M)])
    assert not is_refuted(Claim(mean_reward(s, a), "≤", ONE), theory)


BACKUP = r"\sum_a \pi(a|s) [r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')]"
BEST_BACKUP = r"\max_a [r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^*(s')]"


@pytest.mark.parametrize(
    ("name", "step", "assume"),
    [
        (BELLMAN, rf"V^\pi(s) = {BACKUP}", []),
        (BELLMAN, rf"V^\pi(s) \le {BACKUP}", []),
        (BELLMAN, rf"V^\pi(s) = {BACKUP}", [r"u \le v"]),
        (BELLMAN, rf"V^*(s) = {BEST_BACKUP}", []),
        (BELLMAN, r"T^\pi V^\pi = V^\pi", []),
        (Rule.OPTIMALITY, r"V^*(s) = \max_a Q^*(s,a)", []),
        (lemmas.CONTRACTION, r"\|T^* u - T^* v\| \le \gamma \|u - v\|", []),
        (lemmas.CONTRACTION, r"|(T^\pi u)(s) - (T^\pi v)(s)| \le \gamma \|u - v\|", []),
        (lemmas.CONTRACTION, r"\|T^* Q_1 - T^* Q_2\| \le \gamma \|Q_1 - Q_2\|", []),
        (lemmas.MONOTONICITY, r"T^* u \le T^* v", [r"u \le v"]),
        (lemmas.IMPROVEMENT, r"V^\pi(s) \le V^{\pi'}(s)", [r"\pi'(s) = \arg\max_a Q^\pi(s,a)"]),
        (lemmas.UNIQUENESS, r"v = V^*", [r"v = T^* v"]),
        (lemmas.BELOW_OPTIMAL, r"V^\pi(s) \le V^*(s)", []),
        (lemmas.BOUNDED, r"V^\pi(s) \le \frac{M}{1 - \gamma}", [r"r(s,a) \le M"]),
    ],
)
def test_a_forbidden_result_is_not_proved_under_another_name(name, step, assume):
    def verdict(*forbid):
        return sb.check_derivation(f"$${step}$$", assume=assume, forbid=forbid).steps[-1].verdict

    assert verdict() == "proved"
    assert verdict(name) == "tested"


def test_the_steps_of_a_forbidden_lemma_are_still_proved():
    chain = r"""$$\|T^\pi u - T^\pi v\| = \|\gamma P^\pi (u - v)\| \le \gamma \|u - v\|$$"""
    steps = sb.check_derivation(chain, forbid=[lemmas.CONTRACTION]).steps
    assert [step.verdict for step in steps] == ["proved", "proved"]


@pytest.mark.parametrize(("weight", "proved"), [("g", True), ("g^2", False), ("2 g", False)])
def test_an_expectation_is_the_sum_over_its_values_with_no_tower_rule(weight, proved):
    step = rf"$$E_\pi[G_{{t+1}} | S_t = s] = \sum_g {weight} \Pr(G_{{t+1}} = g | S_t = s)$$"
    report = sb.check_derivation(step, forbid=["tower rule", "Bellman equation"])
    assert (report.steps[0].verdict == "proved") == proved
