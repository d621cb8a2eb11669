"""Seeded documents for holding the whole checker, reader included, to an independent evaluator.

A document has one notation and several sections. A section may state a hypothesis, and has chains
that are true, true only under some section's hypothesis, or one slip away from either.
"""

import random
from collections import Counter
from typing import NamedTuple

from exact_worlds import WORLDS, is_true, parse

import symbolic_bellman as sb

# The members of a family are equal.
V = [
    "V(s)",
    "E(G, s)",
    "E(R + gamma * G1, s)",
    "E(R + gamma * V(S1), s)",
    "E(R, s) + gamma * E(G1, s)",
    "sum(a, pi(s, a) * Q(s, a))",
    "sum(a, pi(s, a) * step(s, a, s1, paid + gamma * V(s1)))",
    "sum(a, pi(s, a) * (r(s, a) + gamma * step(s, a, s1, V(s1))))",
]
Q = [
    "Q(s, a)",
    "E(G, s, a)",
    "E(R + gamma * V(S1), s, a)",
    "E(R + gamma * Q(S1, A1), s, a)",
    "step(s, a, s1, paid + gamma * V(s1))",
    "r(s, a) + gamma * step(s, a, s1, V(s1))",
    "r(s, a) + gamma * step(s, a, s1, sum(a1, pi(s1, a1) * Q(s1, a1)))",
]
BEST_V = [
    "Vbest(s)",
    "max(a, Qbest(s, a))",
    "max(a, step(s, a, s1, paid + gamma * Vbest(s1)))",
    "max(a, r(s, a) + gamma * step(s, a, s1, Vbest(s1)))",
]
BEST_Q = [
    "Qbest(s, a)",
    "E(R + gamma * Vbest(S1), s, a)",
    "step(s, a, s1, paid + gamma * max(a1, Qbest(s1, a1)))",
    "r(s, a) + gamma * step(s, a, s1, Vbest(s1))",
]
ADVANTAGE = ["Q(s, a) - V(s)", "E(R + gamma * V(S1) - V(s), s, a)", f"{Q[5]} - {V[5]}"]
GREEDY = ["max(a, Q(s, a))", f"max(a, {Q[4]})"]
FAMILIES = [V, V, Q, Q, BEST_V, BEST_Q, ADVANTAGE]
BOUNDS = [(V, GREEDY), (V, BEST_V), (Q, BEST_Q), (BEST_Q, BEST_V), (V, ["abs(V(s))"])]


class Hypothesis(NamedTuple):
    wordings: list
    consequences: list  # a family, a sign and a family


HYPOTHESES = {
    "myopic": Hypothesis(
        [r"Suppose $\gamma = 0$.", "Suppose γ = 0.", r"In this section, assume that $\gamma = 0$."],
        [(Q, "=", ["r(s, a)"]), (BEST_V, "=", ["max(a, r(s, a))"]), (Q, "=", BEST_Q)],
    ),
    "half": Hypothesis(
        [r"Let $\gamma = 0.5$.", r"Suppose that $\gamma = \frac{1}{2}$."],
        [(Q, "=", ["r(s, a) + 0.5 * step(s, a, s1, V(s1))"]), (V, "=", ["E(R + 0.5 * G1, s)"])],
    ),
    "deterministic": Hypothesis(
        [r"Let $\pi$ be deterministic.", r"Suppose that $\pi$ is a deterministic policy."],
        [(V, "=", ["sum(a, pi(s, a) * pi(s, a) * Q(s, a))"])],
    ),
    "optimal": Hypothesis(
        [r"Let $\pi$ be an optimal policy.", r"Suppose that $\pi$ is optimal."],
        [(V, "=", BEST_V), (V, "=", GREEDY), (Q, "=", BEST_Q)],
    ),
    "bounded": Hypothesis(
        [r"Assume $r(s,a) \in [0, 1]$.", r"Suppose that $0 \le r(s,a) \le 1$ for all $s, a$."],
        [(V, "≤", ["1 / (1 - gamma)"]), (V, "≥", ["0"]), (BEST_Q, "≥", ["r(s, a)"])],
    ),
}
SWAPS = {"V": "Vbest", "Vbest": "V", "Q": "Qbest", "Qbest": "Q", "Add": "Sub", "Sub": "Add"}
SWAPS |= {"max": "sum", "sum": "max"}
OTHER_NAMES = {"s1": "s", "S1": "s", "G1": "G", "G": "G1"}
LETTERS = {"s1": "s'", "a1": "a'", "S1": "S_{t+1}", "A1": "A_{t+1}", "R": "R_{t+1}"}
LETTERS |= {"G": "G_t", "G1": "G_{t+1}"}
TITLES = ["Values", "Backups", "Consequences", "Further identities", "Comparisons"]
LEADS = ["Then", "We have", "It follows that", "Expanding gives", "Hence", "Observe that"]


def slips(node):
    """The expressions that are one edit away."""
    op, *arguments = node
    if op in SWAPS:
        yield (SWAPS[op], *arguments)
    if op in OTHER_NAMES:
        yield (OTHER_NAMES[op],)
    if op == "Mult":
        yield arguments[1]
    if op == "Add":
        yield from arguments
    if op == "gamma":
        yield parse("gamma * gamma")
    if op in ("V", "Q", "r", "paid", "R"):
        yield ("Mult", parse("gamma"), node)
        yield ("Mult", parse("2"), node)
    for n, argument in enumerate(arguments):
        if op != "number" and (op, n) != ("step", 2):
            yield from ((op, *arguments[:n], x, *arguments[n + 1 :]) for x in slips(argument))


class Notation:
    def __init__(self, draw, has_macros=True):
        pick = draw.choice
        self.names = dict(
            zip(
                ("V", "Q", "Vbest", "Qbest"),
                pick(
                    [
                        (r"v_\pi", r"q_\pi", "v_*", "q_*"),
                        (r"v_{\pi}", r"q_{\pi}", r"v_{\ast}", r"q_{\ast}"),
                        (r"V^\pi", r"Q^\pi", "V^*", "Q^*"),
                        (r"V^{\pi}", r"Q^{\pi}", r"V^\star", r"Q^\star"),
                    ]
                ),
                strict=True,
            )
        )
        self.names["E"] = pick([r"\mathbb{E}", "E", r"\mathbf{E}", r"\operatorname{E}"])
        self.names["gamma"] = pick([r"\gamma", r"\gamma", "γ"])
        self.is_joint = draw.random() < 0.5
        self.law = "p" if self.is_joint else pick(["P", "p", r"\mathcal{P}"])
        self.bar = pick(["|", r" \mid ", r" \vert ", r" \,|\, "])
        self.times = pick([" ", " ", r" \, ", r" \cdot "])
        self.square = pick([("[", "]"), (r"\left[", r"\right]"), (r"\Big[", r"\Big]")])
        self.group = pick([self.square, ("(", ")"), (r"\left(", r"\right)")])
        self.actions = pick(["", "", r" \in \mathcal{A}"])
        self.signs = {"=": "=", **pick([{"≤": r"\le", "≥": r"\ge"}, {"≤": r"\leq", "≥": r"\geq"}])}
        self.macros = []
        for name in self.names:
            if has_macros and draw.random() < 0.25:
                form = pick([r"\newcommand{\my%s}{%s}", r"\def\my%s{%s}"])
                self.macros.append(form % (name, self.names[name]))
                self.names[name] = rf"\my{name}"

    def tex(self, node, paid=""):
        def inner(x):
            return self.tex(x, paid)

        def factor(x, paid=paid, grouped=("Add", "Sub")):
            text = self.tex(x, paid)
            return f"{self.group[0]} {text} {self.group[1]}" if x[0] in grouped else text

        match node:
            case ("number", number):
                return f"{float(number):g}"
            case ("paid",):
                return paid
            case (name,):
                return self.names.get(name) or LETTERS.get(name, name)
            case ("Add" | "Sub" as op, x, y):
                # A maximum that is followed by a term has two readings, unless it is in brackets.
                first = f"{self.group[0]} {inner(x)} {self.group[1]}" if _ends_open(x) else inner(x)
                return f"{first} {'+' if op == 'Add' else '-'} {factor(y)}"
            case ("Mult", x, y):
                is_number = (y[1] if y[0] == "Mult" else y)[0] == "number"
                return factor(x) + (r" \cdot " if is_number else self.times) + factor(y)
            case ("Div", x, y):
                return rf"\frac{{{inner(x)}}}{{{inner(y)}}}"
            case ("abs", x):
                return rf"\left| {inner(x)} \right|"
            case ("pi", s, a):
                return rf"\pi({inner(a)}{self.bar}{inner(s)})"
            case ("sum" | "max" as name, a, x):
                return rf"\{name}_{{{inner(a)}{self.actions}}} {factor(x)}"
            case ("step", s, a, after, x):
                s, a, after = map(inner, (s, a, after))
                drawn = f"{after}, r" if self.is_joint else after
                body = factor(x, "r" if self.is_joint else f"r({s}, {a}, {after})")
                return rf"\sum_{{{drawn}}} {self.law}({drawn}{self.bar}{s}, {a}){self.times}{body}"
            case ("E", x, s, *a):
                given = ", ".join([f"S_t = {inner(s)}", *(f"A_t = {inner(b)}" for b in a)])
                opened, closed = self.square
                return rf"{self.names['E']}_\pi{opened} {inner(x)}{self.bar}{given} {closed}"
        name, *arguments = node
        return f"{self.names.get(name, name)}({', '.join(map(inner, arguments))})"


def _ends_open(node):
    return node[0] == "max" or node[0] in ("Add", "Mult", "sum", "step") and _ends_open(node[-1])


def _rows(opener, closer, indent=""):
    def lines(head, links):
        rows = [f"{'' if n else head} &{link}" for n, link in enumerate(links)]
        rows = [row + r" \\" for row in rows[:-1]] + rows[-1:]
        return opener, [indent + row for row in rows], closer

    return lines


def _run_on(opener, closer):
    return lambda head, links: (opener, [f"{head} {links[0]}", *links[1:]], closer)


# Each gives the lines before a chain, one line for each link, and the lines after.
TEX_DISPLAYS = [
    _rows([r"\begin{align}"], [r"\end{align}"]),
    _rows([r"\begin{align*}"], [r"\end{align*}"]),
    _rows([r"\begin{equation}", r"\begin{split}"], [r"\end{split}", r"\end{equation}"]),
    _rows([r"\begin{empheq}[box=\fbox]{align}"], [r"\end{empheq}"]),
    _run_on([r"\begin{equation}"], [r"\end{equation}"]),
    _run_on([r"\["], [r"\]"]),
]
MARKDOWN_DISPLAYS = [
    _run_on(["$$"], ["$$"]),
    _rows(["$$", r"\begin{aligned}"], [r"\end{aligned}", "$$"]),
    _rows(["```{math}", ":label: eq", ""], ["```"]),
    _run_on(["```math"], ["```"]),
    _run_on(["$$"], ["$$ {#eq-values}"]),
]
REST_DISPLAYS = [_rows(["", ".. math::", ""], [], "   ")]


class Claim(NamedTuple):
    line: int
    left: tuple
    sign: str
    right: tuple
    hypotheses: frozenset

    def is_true(self, count=WORLDS):
        return is_true(self.left, self.sign, self.right, self.hypotheses, count)


class Document:
    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.file = draw.choice(["notes.tex", "notes.md"])
        self.is_tex, self.notation = self.file.endswith("tex"), Notation(draw)
        self.lines, self.claims = [], []
        self.topic = draw.choice(list(HYPOTHESES))
        if self.is_tex:
            self.lines += [r"\documentclass{article}", *self.notation.macros, r"\begin{document}"]
        elif self.notation.macros:
            self.lines += ["$$", *self.notation.macros, "$$", ""]
        supposing = draw.randrange(2)
        for n, title in enumerate(draw.sample(TITLES, 3)):
            self.section(title, n == supposing)
        self.lines += [r"\end{document}"] * self.is_tex
        self.text = "\n".join(self.lines) + "\n"

    def section(self, title, is_supposing):
        """A hypothesis lasts for the section, or for a lemma within it."""
        self.lines += [rf"\section{{{title}}}" if self.is_tex else f"## {title}", ""]
        is_lemma = is_supposing and self.draw.random() < 0.3
        if is_lemma:
            self.lines += [r"\begin{lemma}" if self.is_tex else "::::{prf:lemma}"]
        if is_supposing:
            self.lines += [self.draw.choice(HYPOTHESES[self.topic].wordings)]
        for _ in range(1 if is_lemma else self.draw.randint(1, 2)):
            self.chain(frozenset([self.topic] * is_supposing))
        if is_lemma:
            self.lines += [r"\end{lemma}" if self.is_tex else "::::", ""]
            self.chain(frozenset())

    def sides_and_signs(self):
        draw, pick = self.draw, self.draw.choice
        if (kind := draw.random()) < 0.45:
            family = pick(FAMILIES)
            sides = sorted(draw.sample(family, pick([2, 2, 3])), key=family.index)
            return sides, ["="] * len(sides[1:])
        low, high = pick(BOUNDS)
        left, sign, right = pick([(low, "≤", high), (high, "≥", low), (high, "≤", low)])
        if kind > 0.6:
            left, sign, right = pick(HYPOTHESES[self.topic].consequences)
        return [pick([left[0], pick(left)]), pick([right[0], pick(right)])], [sign]

    def chain(self, hypotheses):
        draw, notation = self.draw, self.notation
        sides, signs = self.sides_and_signs()
        sides = list(map(parse, sides))
        n = draw.randrange(1, len(sides))
        if draw.random() < 0.35 and "Div" not in sides[n]:
            sides[n] = draw.choice(list(slips(sides[n])) or [sides[n]])
        head, *rest = map(notation.tex, sides)
        links = [f"{notation.signs[sign]} {x}" for sign, x in zip(signs, rest, strict=True)]
        display = draw.choice(TEX_DISPLAYS if self.is_tex else MARKDOWN_DISPLAYS)
        before, rows, after = display(head, links)
        self.lines += [draw.choice(LEADS), *before]
        for n, row in enumerate(rows):
            self.lines.append(row)
            self.claims.append(Claim(len(self.lines), sides[n], signs[n], sides[n + 1], hypotheses))
        self.lines += [*after, ""]


def read_back(seeds):
    """How many true and false claims got each verdict, and a line on each wrong verdict.

    A false step may be proved from an earlier false line if it lists that line: one slip costs
    once. Those are counted as `carried`.
    """
    counts, wrong = Counter(), []
    for seed in seeds:
        document = Document(seed)
        steps = sb.check_derivation(document.text, file=document.file).steps
        verdicts, false_lines = {step.line: step for step in steps}, set()
        for claim in document.claims:
            step = verdicts.get(claim.line)
            verdict = step.verdict if step else "skipped"
            truth = claim.is_true(10 * WORLDS if verdict in ("refuted", "questioned") else WORLDS)
            if not truth and verdict == "proved" and false_lines & set(step.hypotheses):
                verdict = "carried"
            if not truth:
                false_lines.add(f"line {claim.line}")
            counts[truth, verdict] += 1
            if verdict in ("skipped", *(["refuted"] if truth else ["proved", "defined"])):
                wrong.append(f"seed {seed}, line {claim.line}: {str(truth).lower()} and {verdict}")
    return counts, wrong
