"""Every state's reduced closed form, beside Storm, SymPy and PARI/GP. The answers must agree."""

import resource
import shutil
from fractions import Fraction

import peers
from common import (
    bellman_time,
    header,
    ms,
    random_chain,
    row,
    slippery_grid,
    sympy_import_time,
    timed,
    walk,
    walled_grid,
)

import symbolic_bellman as sb
from symbolic_bellman.algebra.exact import substitute
from symbolic_bellman.model.scalars import Scalars

MODELS = {
    "8×8 walled grid, γ": lambda: walled_grid(8),
    "10×10 walled grid, γ": lambda: walled_grid(10),
    "random chain of 50, γ": lambda: random_chain(50),
    "random chain of 100, γ": lambda: random_chain(100),
    "5×5 slippery grid, γ and p": lambda: slippery_grid(5),
    "walk of 50, γ and p": lambda: walk(50),
    "5 states, every P and R a symbol": lambda: sb.MDP.generic(5),
}


def compare(name, mdp):
    point = {symbol: Fraction(i + 3, 101) for i, symbol in enumerate(mdp.names)}
    ours, values = timed(lambda: sb.evaluate(mdp), 7)
    with_json, _ = timed(lambda: sb.evaluate(mdp).to_dict(), 7)
    at = {symbol: Scalars()(x) for symbol, x in point.items()}
    answer = [Fraction(str(substitute(value, at))) for value in values.values]
    rivals = [peers.storm, peers.sympy_linsolve, peers.sympy_solve_den]
    rivals += [peers.pari] * (mdp.names == ("gamma",) and bool(shutil.which("gp")))
    times = []
    for rival in rivals:
        seconds, theirs = peers.within_patience(rival, mdp, point)
        assert theirs in (None, answer), f"{rival.__name__} disagrees on {name}"
        times.append(seconds)
    best = min(times[:3])
    shown = ["over " * (t == peers.PATIENCE) + ms(t) for t in (times[0], min(times[1:3]))]
    pari = f"{times[3] / ours:,.0f}×" if len(times) > 3 else ""
    row(name, ms(ours), *shown, f"{best / ours:,.0f}×", f"{best / with_json:,.0f}×", pari)
    return times[0]


def main():
    header("Model", "evaluate", "Storm", "SymPy", "Faster by", "With to_dict", "Than PARI/GP")
    storm = [compare(name, make()) for name, make in MODELS.items()]
    large = walled_grid(32)
    seconds, _ = timed(lambda: sb.evaluate(large))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"\n32×32 walled grid, {len(large.states)} states: {ms(seconds)} and {peak:.2f} GB;")
    print(f"Storm takes {ms(storm[0])} for 8×8.")
    solve = bellman_time("solve", "derivations/two_state.yaml")
    print(f"bellman solve: {ms(solve)}, {solve / sympy_import_time():.2f}× importing SymPy.")


if __name__ == "__main__":
    main()
