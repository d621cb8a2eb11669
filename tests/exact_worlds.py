"""Small random MDPs in fractions, and the truth of a claim on them. It imports nothing of ours.

An expression is a tuple of an operator and its arguments, written here in Python's syntax:

    V(s), Q(s, a), Vbest(s), Qbest(s, a), pi(s, a), r(s, a), gamma
    sum(a, x), max(a, x), abs(x)
    step(s, a, s1, x)    the mean of x over the next state s1, and over the reward `paid`
    E(x, s), E(x, s, a)  the mean of x over R, S1, A1, G and G1, from S_t = s and A_t = a
"""

import ast
import operator
import random
from fractions import Fraction
from functools import cache
from itertools import product

WORLDS = 24
SIGNS = {"=": operator.eq, "≤": operator.le, "≥": operator.ge}
ARITHMETIC = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul}
DISCOUNTS = [Fraction(n, 100) for n in (50, 90, 10, 99, 0)]


def parse(text):
    def built(node):
        match node:
            case ast.BinOp(left, op, right):
                return (type(op).__name__, built(left), built(right))
            case ast.Call(ast.Name(name), arguments):
                return (name, *map(built, arguments))
            case ast.Name(name):
                return (name,)
        return ("number", Fraction(str(node.value)))

    return built(ast.parse(text, mode="eval").body)


class World:
    """An MDP and a policy that meet the named hypotheses."""

    def __init__(self, seed, hypotheses):
        draw = random.Random(seed)
        self.states, self.actions = range(2 + seed % 2), range(2 + (seed % 7 == 6))
        stated = {"myopic": Fraction(0), "half": Fraction(1, 2)}
        self.gamma = next((stated[x] for x in hypotheses if x in stated), DISCOUNTS[seed % 5])
        low, high = [(-9, 9), (0, 9), (-9, 0), (7, 9)][seed // 2 % 4]
        scale = draw.choice([Fraction(1, 100), 1, 1, 10])
        if "bounded" in hypotheses:
            low, high, scale = max(low, 0), 9, Fraction(1, 9)

        def law(count, is_certain):
            weights = [0 if is_certain else draw.randint(0, 5) for _ in range(count)]
            weights[draw.randrange(count)] += 1
            return [Fraction(weight, sum(weights)) for weight in weights]

        pairs = list(product(self.states, self.actions))
        self.P = {pair: law(len(self.states), seed % 6 == 5) for pair in pairs}
        self.R = {x: [draw.randint(low, high) * scale for _ in self.states] for x in pairs}
        self.r = {x: sum(map(operator.mul, self.P[x], self.R[x])) for x in pairs}
        certain = [[Fraction(a == b) for b in self.actions] for a in self.actions]
        best = max(product(certain, repeat=len(self.states)), key=lambda x: sum(self.values(x)))
        is_certain = "deterministic" in hypotheses or seed % 3 == 2
        self.pi = [law(len(self.actions), is_certain) for _ in self.states]
        if "optimal" in hypotheses:
            self.pi = best
        self.V, self.Vbest = self.values(self.pi), self.values(best)
        self.Q, self.Qbest = (
            {x: self.r[x] + self.gamma * sum(map(operator.mul, self.P[x], v)) for x in pairs}
            for v in (self.V, self.Vbest)
        )

    def values(self, policy):
        """(I − γP) v = r by elimination. The diagonal dominates, so no pivot is 0."""
        rows = []
        for s in self.states:
            chosen = list(enumerate(policy[s]))
            moves = [sum(p * self.P[s, a][t] for a, p in chosen) for t in self.states]
            rows.append([(s == t) - self.gamma * p for t, p in enumerate(moves)])
            rows[s].append(sum(p * self.r[s, a] for a, p in chosen))
        for s in self.states:
            pivot = [x / rows[s][s] for x in rows[s]]
            rows = [[x - row[s] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
            rows[s] = pivot
        return [row[-1] for row in rows]

    def value(self, node, at):
        match node:
            case ("number", number):
                return number
            case ("gamma",):
                return self.gamma
            case (name,):
                return at[name]
            case ("Div", x, y):
                return self.value(x, at) / self.value(y, at)
            case (op, x, y) if op in ARITHMETIC:
                return ARITHMETIC[op](self.value(x, at), self.value(y, at))
            case ("abs", x):
                return abs(self.value(x, at))
            case ("V" | "Vbest" as name, (s,)):
                return getattr(self, name)[at[s]]
            case ("Q" | "Qbest" | "r" as name, (s,), (a,)):
                return getattr(self, name)[at[s], at[a]]
            case ("pi", (s,), (a,)):
                return self.pi[at[s]][at[a]]
            case ("sum" | "max" as name, (a,), x):
                values = [self.value(x, at | {a: b}) for b in self.actions]
                return sum(values) if name == "sum" else max(values)
            case ("step", (s,), (a,), (after,), x):
                pair = at[s], at[a]
                return sum(
                    p * self.value(x, at | {after: t, "paid": self.R[pair][t]})
                    for t, p in enumerate(self.P[pair])
                )
            case ("E", x, (s,), *given):
                first = [(at[given[0][0]], 1)] if given else enumerate(self.pi[at[s]])
                return sum(p * self.mean(x, at, at[s], a) for a, p in first if p)
        raise ValueError(node)

    def mean(self, node, at, s, a):
        """The node must be linear in the returns, each of which is replaced by its mean."""
        total = 0
        for t, p in enumerate(self.P[s, a]):
            for b, q in enumerate(self.pi[t]):
                paid, rest = self.R[s, a][t], self.Q[t, b]
                drawn = {"R": paid, "S1": t, "A1": b, "G1": rest, "G": paid + self.gamma * rest}
                total += p * q and p * q * self.value(node, at | drawn)
        return total


world = cache(World)


def is_true(left, sign, right, hypotheses=frozenset(), count=WORLDS):
    """False is certain. True means at every state and action of `count` worlds."""
    worlds = (world(seed, hypotheses) for seed in range(count))
    return all(
        SIGNS[sign](*(own.value(side, {"s": s, "a": a}) for side in (left, right)))
        for own in worlds
        for s, a in product(own.states, own.actions)
    )
