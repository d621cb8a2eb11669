"""Optimal control, beside Storm's exact mode and QuantEcon. The answers must agree."""

from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import peers
from common import cold, grid_fields, header, ms, random_rows, row, timed

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import substitute
from symbolic_bellman.model.scalars import from_float
from symbolic_bellman.numeric import solvers

TOLERANCE = 1e-8
# A near exit and a far one, beside a cliff: the best route changes with the discount.
CLIFF = """
  .   .   .   .   .
  .   #   .   .   .
  .   #   1   #  10
  .   .   .   .   .
-10 -10 -10 -10 -10
"""


def report(job, ours, peer, theirs):
    row(job, ms(ours), peer, ms(theirs), f"{theirs / ours:.2g}×")


def exact_optimum():
    mdp = sb.MDP.from_gymnasium(gymnasium.make("Taxi-v4"), "0.9")
    ours, optimum = timed(lambda: sb.optimize(replace(mdp)), 7)
    theirs, values = min(peers.storm_optimum(mdp) for _ in range(3))
    assert values == [str(value) for value in optimum.only_region.values]
    report("Exact V* of Taxi, γ = 0.9", ours, "Storm, exact", theirs)


def car_rental():
    mdp = sb.classics.jacks_car_rental()

    def solved():
        optimum = sb.optimize(replace(mdp))
        return optimum.only_region.values, optimum.policy

    ours, (values, _) = timed(solved, budget=6)
    problem = peers.quantecon_problem(mdp, False)
    problem.solve("policy_iteration")
    theirs, result = timed(partial(problem.solve, "policy_iteration"))
    assert np.allclose(list(map(float, values)), result.v)
    report("Exact V* and policy of Jack's car rental", ours, "QuantEcon, floats", theirs)


def without_peers():
    models = {f"{n} random states in γ": sb.MDP.from_rows(random_rows(n, 2)) for n in (100, 200)}
    models["The forest of 10 in γ and p"] = sb.classics.forest(10, "p", assume=["0 < p < 1"])
    for name, mdp in models.items():
        seconds, optimum = cold(partial(sb.optimize, mdp))
        print(f"{name}: {len(optimum.regions)} regions in {ms(seconds)}.")


def map_over_discount():
    mdp = sb.MDP.from_grid(CLIFF, slip="0.2")
    ours, optimum = timed(lambda: sb.optimize(replace(mdp)))
    problem, discounts = peers.quantecon_problem(mdp.at(gamma="0.5"), False), np.arange(1000) / 1000

    def solve_at(gamma):
        problem.beta = gamma
        return problem.solve("policy_iteration").v

    solve_at(0.5)  # QuantEcon compiles on its first call
    theirs, samples = timed(lambda: [solve_at(gamma) for gamma in discounts])
    for gamma, sample in zip(discounts, samples, strict=True):
        region = optimum.regions[sum(float(cut) < gamma for cut in optimum.cuts)]
        at = {"gamma": from_float(float(gamma))}
        assert np.allclose([float(substitute(v, at)) for v in region.values], sample, atol=1e-9)
    job = f"Every γ of a 5×5 slippery grid ({len(optimum.regions)} regions)"
    report(job, ours, "QuantEcon at 1,000 values", theirs)


def numeric_solvers(name, mdp, methods):
    """Neither side's time includes making its arrays."""
    problem = peers.quantecon_problem(mdp)
    solvers.arrays(mdp, optimal=True)
    jobs = {
        "value_iteration": lambda: solvers.value_iteration(mdp, TOLERANCE),
        "policy_iteration": lambda: solvers.policy_iteration(mdp),
    }
    for method in methods:
        problem.solve(method, max_iter=1)
        ours, estimate = timed(jobs[method])
        # QuantEcon's values are within half of its epsilon. Its policy iteration can cycle on
        # ties for ever, so it gets no more rounds than ours took.
        most = estimate.sweeps if method == "policy_iteration" else 5000
        theirs, result = timed(partial(problem.solve, method, epsilon=2 * TOLERANCE, max_iter=most))
        assert estimate.converged and np.abs(estimate.V - result.v).max() < 3 * TOLERANCE
        report(f"{method.replace('_', ' ').capitalize()}, {name}", ours, "QuantEcon", theirs)


def main():
    header("Job", "Time", "Peer", "Its time", "Faster by")
    exact_optimum()
    car_rental()
    map_over_discount()
    grid = sb.MDP.from_dict(grid_fields(100, walls=0, slip="0.2", discount="0.95"))
    numeric_solvers("100×100 slippery grid", grid, ["value_iteration", "policy_iteration"])
    scattered = sb.MDP.from_rows(random_rows(10_000, actions=4), "0.95")
    numeric_solvers("10,000 random states", scattered, ["value_iteration"])
    without_peers()


if __name__ == "__main__":
    main()
