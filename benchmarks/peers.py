"""The same jobs for Storm, SymPy, PARI/GP and QuantEcon."""

import multiprocessing
import subprocess
import tempfile
import time
from fractions import Fraction

from symbolic_bellman.algebra.forms import plain
from symbolic_bellman.solve.backup import chain_of

PATIENCE = 20


def within_patience(peer, *arguments, patience=PATIENCE):
    """A peer that takes longer is stopped, and counted as taking just that long."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(peer, arguments).get(patience + 6)
        except multiprocessing.TimeoutError:
            return patience, None


def prism_program(mdp, options, kind):
    """The discount becomes a chance of falling into a sink."""
    sink, gamma = len(options), f"({plain(mdp.discount)})"
    commands, rewards = [f"[] s={sink} -> true;"], []
    for s, choices in enumerate(options):
        for a, choice in enumerate(choices):
            label = f"[a{a}]" if kind == "mdp" else "[]"
            moves = [f"{gamma}*({plain(p)}):(s'={after})" for after, p in choice.moves.items()]
            moves.append(f"(1-{gamma}):(s'={sink})" if moves else f"1:(s'={sink})")
            commands.append(f"{label} s={s} -> {' + '.join(moves)};")
            if choice.reward:
                rewards.append(f"{label * (kind == 'mdp')} s={s} : {plain(choice.reward)};")
        commands += [f"[] s={s} -> (s'={sink});"] * (not choices)
    constants = [f"const double {name};" for name in mdp.names]
    module = ["module m", f"s : [0..{sink}];", *commands, "endmodule", "init true endinit"]
    return "\n".join([kind, *constants, *module, "rewards", *rewards, "endrewards"])


def storm_model(mdp, options, kind, question, number_type):
    import stormpy

    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(prism_program(mdp, options, kind))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties(f"{question} [F s={len(options)}]", program)
    return stormpy.build_model[number_type](program, properties), properties[0]


def storm(mdp, point):
    """Only the model checking is timed, not parsing or building."""
    import stormpy

    options = [[choice] for choice in chain_of(mdp)]
    model, question = storm_model(mdp, options, "dtmc", "R=?", stormpy.RationalFunction)
    start = time.perf_counter()
    result = stormpy.model_checking(model, question)
    seconds = time.perf_counter() - start
    values = []
    for s in range(len(options)):
        value = result.get_value(s)
        at = {
            x: stormpy.RationalFunctionCoefficient(str(point[x.name]))
            for x in value.gather_variables()
        }
        values.append(Fraction(str(value.evaluate(at))))
    return seconds, values


def sympy_system(mdp):
    import sympy

    from symbolic_bellman.algebra.bridge import to_sympy

    chain = chain_of(mdp)
    A = sympy.eye(len(chain))
    for s, choice in enumerate(chain):
        for after, p in choice.moves.items():
            A[s, after] -= to_sympy(mdp.discount * p).expand()
    return A, sympy.Matrix([to_sympy(choice.reward) for choice in chain])


def sympy_linsolve(mdp, point):
    import sympy

    system = sympy_system(mdp)
    start = time.perf_counter()
    (solution,) = sympy.linsolve(system)
    seconds = time.perf_counter() - start
    at = {sympy.Symbol(name): sympy.Rational(x) for name, x in point.items()}
    return seconds, [Fraction(str(value.xreplace(at))) for value in solution]


def sympy_solve_den(mdp, point):
    from sympy.polys.matrices import DomainMatrix

    A, b = map(DomainMatrix.from_Matrix, sympy_system(mdp))
    A, b = A.unify(b)
    start = time.perf_counter()
    tops, bottom = A.solve_den(b)
    seconds = time.perf_counter() - start
    ring = A.domain.ring.clone(domain=A.domain.domain.get_field())
    at = [ring.domain(point[x.name].numerator, point[x.name].denominator) for x in ring.symbols]
    below = bottom.set_ring(ring)(*at)
    return seconds, [Fraction(str(top.set_ring(ring)(*at) / below)) for (top,) in tops.to_list()]


def pari(mdp, point):
    """Over the integers: the characteristic polynomial, then Horner's rule for the numerators."""
    A, b = sympy_system(mdp)
    rows = ";".join(",".join(map(str, A.row(i))) for i in range(A.rows))
    script = (
        f"P=simplify(-deriv([{rows}],g));b=[{','.join(map(str, b))}]~;n=#b;t=getwalltime();"
        "L=denominator(P);K=denominator(b);M=L*P;b*=K;q=Vec(charpoly(M));S=matrix(n,n);v=0*b;"
        "for(k=1,n,v=M*v+q[k]*b;S[,k]=v);d=K*Polrev(q,g);x=vector(n,i,Polrev(S[i,],g)/d);"
        f"print(getwalltime()-t);for(i=1,n,print(subst(x[i],g,{point['gamma']}/L)))\n"
    )
    script = script.replace("gamma", "g").replace("**", "^")
    command = ["gp", "-q", "-s", "2000000000"]
    try:
        done = subprocess.run(
            command, input=script, text=True, capture_output=True, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        return PATIENCE, None
    milliseconds, *values = done.stdout.split()
    return int(milliseconds) / 1000, [Fraction(value) for value in values]


def storm_optimum(mdp):
    """The time of Storm's exact model checking, and V* as the text of fractions."""
    import stormpy

    model, question = storm_model(mdp, mdp.choices, "mdp", "Rmax=?", stormpy.Rational)
    start = time.perf_counter()
    result = stormpy.model_checking(model, question)
    seconds = time.perf_counter() - start
    return seconds, [str(result.get_value(s)) for s in range(len(mdp.states))]


def quantecon_problem(mdp, sparse=True):
    """Dense arrays are QuantEcon's faster form for a small model, and sparse for a large one."""
    import numpy as np
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    if not sparse:
        P, R = mdp.to_arrays("quantecon")
        return DiscreteDP(R, P, float(mdp.discount))
    pairs = [
        (s, a, float(reward), moves)
        for s, choices in enumerate(mdp.choices)
        for a, (reward, moves) in enumerate([(c.reward, c.moves) for c in choices] or [(0, {s: 1})])
    ]
    states, actions, rewards, moves = zip(*pairs, strict=True)
    entries = [(i, after, float(p)) for i, row in enumerate(moves) for after, p in row.items()]
    rows, columns, probabilities = zip(*entries, strict=True)
    P = csr_matrix((probabilities, (rows, columns)), shape=(len(pairs), len(mdp.states)))
    return DiscreteDP(np.array(rewards), P, float(mdp.discount), states, actions)
