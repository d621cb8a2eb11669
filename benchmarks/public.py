"""Public parametric chains, from stormpy's own examples, beside Storm at its best setting.

Storm gives the start state's value alone, and we give every state's. They must agree at a point.
"""

import re
import tempfile
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import stormpy
import stormpy.examples.files
from common import cold, header, ms, outcome, row, timed
from peers import within_patience
from stormpy import transformations
from stormpy.environments import EquationSolverType

import symbolic_bellman as sb

EXAMPLES = Path(stormpy.examples.files.__file__).parent / "files"
POINT = Fraction(1, 3)
SETTINGS = list(product(("STRONG", "WEAK", None), ("ELIMINATION", "TOPOLOGICAL", "EIGEN")))


def example(name, **constants):
    """A constant that is given as None becomes a parameter."""
    text = (EXAMPLES / name).read_text("utf-8")
    for constant, value in constants.items():
        own = "" if value is None else f" = {value}"
        text = re.sub(rf"(?m)^(const \w+ {constant})\b[^;]*;", rf"\1{own};", text)
    return text


def herman(size):
    """The example's ring, with more processes."""
    first = example("pdtmc/herman5.pm").partition("module process2")[0]
    ring = [(n, n % size, n - 1) for n in range(2, size + 1)]
    copies = [
        f"module process{n} = process1 [x1=x{x}, x0=x{y}, i1=i{n}] endmodule" for n, x, y in ring
    ]
    ready = " & ".join(f"i{n + 1}" for n in range(size))
    tokens = "+".join(f"(x{(n + 1) % size}=x{n}?1:0)" for n in range(size))
    rest = [f'rewards "steps" {ready} : 1; endrewards', f'label "stable" = {tokens}=1 & {ready};']
    return "\n".join([first, *copies, *rest])


def zeroconf(probes):
    """An address is in use with probability q, and each probe of it is lost with probability p."""
    return f"""dtmc const double p; const double q;
module m s : [0..{probes + 2}];
[] s=0 -> q:(s'=1) + 1-q:(s'={probes + 2});
[] s>0 & s<={probes} -> p:(s'=s+1) + 1-p:(s'=0);
[] s>{probes} -> true;
endmodule label "error" = s={probes + 1};"""


MODELS = {
    "brp 64, 5": lambda: (example("pdtmc/brp16_2.pm", N=64, MAX=5, TOMsg=1, TOAck=1), "P", "error"),
    "crowds 5, 5": lambda: (example("pdtmc/crowds3_5.pm", CrowdSize=5), "P", "observe0Greater1"),
    "herman 7": lambda: (herman(7), "R", "stable"),
    "nand 5, 2": lambda: (example("dtmc/nand-5-2.pm", perr=None, prob1=None), "P", "target"),
    "zeroconf 1,000": lambda: (zeroconf(1000), "P", "error"),
}


def built(text, kind, label):
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    (question,) = stormpy.parse_properties(f'{kind}=? [F "{label}"]', program)
    return stormpy.build_model[stormpy.RationalFunction](program, [question]), question


def as_mdp(model, kind, label):
    """The target and every state that only stays are terminal."""
    targets, rows = set(model.labeling.get_states(label)), []
    rewards = next(iter(model.reward_models.values())).state_rewards if kind == "R" else None
    for s in range(model.nr_states):
        entries = [(x.column, str(x.value)) for x in model.transition_matrix.get_row(s)]
        if s not in targets and [after for after, _ in entries] != [s]:
            rows += [
                (s, "go", t, p, str(rewards[s]) if rewards else int(t in targets))
                for t, p in entries
            ]
    symbols = [x.name for x in model.collect_all_parameters()]
    terminal = set(range(model.nr_states)) - {own[0] for own in rows}
    ranges = [f"0 < {name} < 1" for name in symbols]
    return sb.MDP.from_rows(rows, 1, terminal=terminal, assume=ranges)


def storm(name, minimisation, solver):
    """The time of one setting, the minimisation included, and the start's value at the point."""
    model, question = built(*MODELS[name]())
    environment = stormpy.Environment()
    environment.solver().set_linear_equation_solver_type(EquationSolverType[solver])

    def solved():
        own = model
        if minimisation:
            kind = transformations.BisimulationType[minimisation]
            own = transformations.perform_bisimulation(model, [question], bisimulation_type=kind)
        result = stormpy.model_checking(
            own, question, only_initial_states=True, environment=environment
        )
        return result.get_value(own.initial_states[0])

    seconds, value = timed(solved, 1)  # a second run would gain from Storm's cache of factors
    at = {x: stormpy.RationalFunctionCoefficient(str(POINT)) for x in value.gather_variables()}
    return seconds, Fraction(str(value.evaluate(at)))


def main():
    header("Model", "States", "Ours, every state", "Storm, the start", "Its best setting", "Ratio")
    ratios = []
    for name, source in MODELS.items():
        text, kind, label = source()
        model, _ = built(text, kind, label)
        mdp = as_mdp(model, kind, label)
        ours, values = cold(partial(sb.evaluate, mdp))
        start = values.at(dict.fromkeys(mdp.names, POINT)).V[model.initial_states[0]]
        trials = {own: within_patience(storm, name, *own, patience=5) for own in SETTINGS}
        assert {value for _, value in trials.values()} - {None} == {Fraction(str(start))}, trials
        best = min(trials, key=lambda own: trials[own][0])
        theirs = min(within_patience(storm, name, *best)[0] for _ in range(3))
        ratios.append(theirs / ours)
        setting = ", ".join(filter(None, best)).lower()
        row(name, f"{model.nr_states:,}", ms(ours), ms(theirs), setting, f"{ratios[-1]:.2f}×")
    mean = geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.2f}×: {outcome(mean >= 2 and min(ratios) >= 0.5)}")


if __name__ == "__main__":
    main()
