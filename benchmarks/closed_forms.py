"""Every state's reduced closed form, beside Storm, SymPy and PARI/GP. The answers must agree."""

import shutil
from fractions import Fraction
from functools import partial

import gymnasium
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
    "10×10 walled grid, γ": lambda: walled_grid(10),
    "random chain of 60, γ": lambda: random_chain(60),
    "random chain of 200, γ": lambda: random_chain(200),
    "Taxi, γ": lambda: sb.MDP.from_gymnasium(gymnasium.make("Taxi-v4")).with_policy("uniform"),
    "5×5 slippery grid, γ and p": lambda: slippery_grid(5),
    "8×8 slippery grid, γ and p": lambda: slippery_grid(8),
    "walk of 50, γ and p": lambda: walk(50),
    "5 states, every P and R a symbol": lambda: sb.MDP.generic(5),
    "7 states, every P and R a symbol": lambda: sb.MDP.generic(7),
}


def compare(name, mdp):
    point = {symbol: Fraction(i + 3, 101) for i, symbol in enumerate(mdp.names)}
    ours, values = timed(lambda: sb.evaluate(mdp), 7)
    with_json, _ = timed(lambda: sb.evaluate(mdp).to_dict(), 7)
    at = {symbol: Scalars()(x) for symbol, x in point.items()}
    answer = [Fraction(str(substitute(value, at))) for value in values.values]
    rivals = {
        "Storm": peers.storm,
        "SymPy `solve_den`": peers.sympy_solve_den,
        "SymPy `linsolve`": peers.sympy_linsolve,
    }
    if mdp.names == ("gamma",) and shutil.which("gp"):
        rivals = {"Storm": peers.storm, "PARI/GP": peers.pari}
    times = {}
    for peer, rival in rivals.items():
        times[peer], theirs = peers.within_patience(rival, mdp, point)
        assert theirs in (None, answer), f"{peer} disagrees on {name}"
    best = min(times, key=times.get)
    theirs = "none in time" if times[best] >= peers.PATIENCE else f"{best}, {ms(times[best])}"
    row(name, ms(ours), theirs, f"{times[best] / ours:,.1f}×", f"{times[best] / with_json:,.1f}×")


def main():
    header("Model", "evaluate", "Fastest peer", "Faster by", "With to_dict")
    for name, make in MODELS.items():
        compare(name, make())
    seconds, _ = timed(partial(sb.evaluate, slippery_grid(12)))
    print(f"\n12×12 slippery grid in γ and p: {ms(seconds)}.")
    large = walled_grid(32)
    seconds, _ = timed(lambda: sb.evaluate(large))
    print(f"32×32 walled grid, {len(large.states)} states: {ms(seconds)}.")
    solve = bellman_time("solve", "derivations/two_state.yaml")
    print(f"bellman solve: {ms(solve)}, {solve / sympy_import_time():.2f}× importing SymPy.")


if __name__ == "__main__":
    main()
