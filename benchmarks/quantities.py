"""Each further quantity beside `evaluate` on the same model, with the size of what it gives."""

import random

from common import header, ms, row, timed

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import Ratio, bits, size
from symbolic_bellman.solve.quantities import Slope


def model(states, discount, weight="1/3"):
    """Two actions with two outcomes each. In one state the policy has this weight."""
    generator = random.Random(states)
    rows = [
        (s, a, after, p, generator.randint(0, 5))
        for s in range(states)
        for a in range(2)
        for after, p in zip(
            ((s + 1) % states, generator.randrange(states)), ("1/4", "3/4"), strict=True
        )
    ]
    policy = dict.fromkeys(range(states), ["1/2", "1/2"]) | {0: [weight, f"1 - {weight}"]}
    return sb.MDP.from_rows(rows, discount, start=0, policy=policy)


def length(values):
    return sum(size(x) * (bits(x) + 64) if isinstance(x, Ratio) else bits(x) + 64 for x in values)


def average(mdp):
    found = sb.average_reward(mdp)
    return [*found.gains, *found.biases, *found.shares]


def successors(mdp):
    values = sb.evaluate(mdp)
    return [x for t in range(len(mdp.states)) for x in values.successors_to(t)]


def linear_td(mdp):
    features = [[1, s % 3, s % 5, s * s % 7] for s in range(len(mdp.states))]
    found = sb.linear_td(mdp, features, behaviour="uniform")
    return [*found.fixed_point, *(c.value for c in found.conditions or ())]


JOBS = {
    "J": lambda mdp: [sb.evaluate(mdp).mean],
    "Occupancy": lambda mdp: sb.evaluate(mdp).occupancies,
    "All successors": successors,
    "Variance": lambda mdp: sb.evaluate(mdp).variances,
    "Gradient": lambda mdp: list(map(Slope(mdp, mdp.names[0]), sb.evaluate(mdp).values)),
    "Gain, bias and stationary": average,
    "Linear TD, four features": linear_td,
}


def main():
    models = {
        f"{states} states, {kind}": model(states, *arguments)
        for kind, arguments in (("numbers", ["0.9"]), ("in γ", ["gamma"]), ("in p", ["0.9", "p"]))
        for states in (20, 200)
    }
    header("Time as a multiple of `evaluate`, and size as a multiple of V", *models)
    plain = [timed(lambda mdp=mdp: sb.evaluate(mdp).values, 3) for mdp in models.values()]
    row("`evaluate`", *(ms(seconds) for seconds, _ in plain))
    for name, job in JOBS.items():
        cells = []
        for mdp, (base, V) in zip(models.values(), plain, strict=True):
            if name == "Gradient" and not mdp.names:
                cells.append("")
                continue
            seconds, found = timed(lambda job=job, mdp=mdp: job(mdp), 3 if base < 0.01 else 1)
            cells.append(f"{seconds / base:.1f}, {length(found) / length(V):.1f}")
        row(name, *cells)


if __name__ == "__main__":
    main()
