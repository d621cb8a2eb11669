"""What one symbol stands for: a value function, a reward, an operator applied, a constant."""

from __future__ import annotations

import re

from ..algebra.exact import symbol as constant
from ..logic.terms import (
    ACTION,
    BEST,
    FUNCTION,
    GAMMA,
    GAP,
    OPAQUE,
    OPTIMAL,
    RETURN,
    REWARD,
    STATE,
    TABLE,
    WHOLE,
    Term,
    atom,
    index,
    mean_reward,
    minus,
    num,
    var,
)
from ..notation import printer
from ..notation.syntax import (
    Group,
    Mark,
    Name,
    Node,
    Number,
    Relation,
    call,
    spelled,
    unwrapped,
    walk,
)
from . import definitions, distributions, operators, places, vectors
from .context import CHOICE, COLUMN, FREE_PATH, ROW, Context, refusal, refuse
from .symbols import (
    ACTION_VALUES,
    FUNCTIONS,
    OTHER_VALUES,
    POLICIES,
    PROBABILITIES,
    SCALARS,
    STATE_VALUES,
    VECTORS,
    Symbol,
    is_policy,
    is_star,
    letter_of,
    script_parts,
    symbol_of,
)

RESERVED = "s S a A E G I P Pr pi 1 log ln exp sqrt abs arg delta ∫ ∘".split()  # never constants
SIZES = {"", *"SANnmd"}  # what the subscript of a unit matrix may hold


def quantity(cx: Context, node: Node, symbol: Symbol, following: list[Node]) -> Term:
    """Takes from `following` the bracket that holds its arguments, unless it is a vector."""
    letter = letter_of(node)
    bracket = (
        following[0]
        if following and isinstance(following[0], Group) and places.are_places(cx, following[0])
        else None
    )
    if (
        letter in ("p", "P", "Pr")
        and following
        and isinstance(following[0], Group)
        and following[0].bracket
        and letter_of(following[0].items[0]).isupper()
        and letter_of(following[0].items[0]) not in (*definitions.OPERANDS, "R", "I")
    ):
        bracket = following[0]  # an event, as in P(B)
    bound = cx.scope.get(symbol.key)
    if (
        cx.previous
        and symbol.stem == cx.previous[0]
        and cx.previous[1] in (places.whole(cx, x) for _, x in definitions.slots_of(symbol))
    ):
        bound = cx.previous[2]
    if bound and bound.sort == FUNCTION:
        return _arbitrary(cx, bound, symbol, bracket, following)
    if bound and not bracket:
        if bound.sort not in (WHOLE, REWARD, RETURN):
            refuse(node, "is taken for a state, an action or a policy, and so is no number")
        return index(bound) if bound.sort == WHOLE else bound
    if (defined := definitions.use(cx, symbol, following)) is not None:
        return defined
    if symbol.key in cx.habits.states:
        refuse(node, "is a state, where a number belongs")
    if not bracket and (named := _model_constant(cx, symbol)):
        return named
    if symbol.key == "gamma" or (
        letter in ("beta", "lambda", "alpha", "delta")
        and not bracket
        and symbol.key == cx.choose("discount")
    ):
        return GAMMA
    if letter in POLICIES and bracket and (letter in ("pi", "mu") or bracket.given):
        del following[0]
        return distributions.policy_weight(cx, symbol, bracket)
    if symbol.sup and not _is_decoration(cx, symbol):
        return raised(
            cx,
            quantity(
                cx,
                node,
                symbol._replace(sup=None),
                following if letter != "P" or bracket is None else [],
            ),
            symbol.sup,
            node,
        )
    is_return = letter in ("G", cx.habits.return_letter) or (letter == "g" and not bracket)
    if (is_return or letter in ("r", "R")) and (
        paid := _reward(cx, node, symbol, bracket, following)
    ):
        return paid
    if letter in PROBABILITIES and (
        bracket
        or letter == "P"
        or (letter == "p" and (is_policy(symbol.sup) or _has_places(cx, symbol.sub)))
        or (letter == "T" and len(script_parts(symbol.sub)) > 1)
    ):
        del following[: bool(bracket)]
        return distributions.probability(cx, symbol, bracket)
    if letter in ("1", "I") and isinstance(
        event := unwrapped(symbol.sub or bracket or node), Relation
    ):
        del following[: not symbol.sub]
        return indicator(cx, event)
    if (unit := _unit(cx, symbol)) is not None:
        return unit
    if letter in (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES) or (
        letter == "A" and (bracket or is_policy(symbol.sub) or is_policy(symbol.sup))
    ):
        return _value(cx, node, symbol, bracket, following)
    if (letter in FUNCTIONS and (bracket or cx.about_functions)) or (
        letter.lower() in VECTORS and (cx.about_functions or "bf" in symbol.font)
    ):
        return _arbitrary(cx, var(symbol.key, FUNCTION), symbol, bracket, following)
    if "bf" in symbol.font and not bracket and not places.moves(cx, symbol):
        name = var(symbol.key, OPAQUE)
        cx.notes.causes.setdefault(symbol.key, refusal(node, "is not defined"))
        return atom("apply", name, ROW, *[COLUMN] * letter.istitle())
    if not bracket and not is_policy(symbol.sub) and (n := places.whole(cx, symbol.node)):
        if letter == "T" and cx.path != FREE_PATH:
            refuse(node, "may be random")
        return n
    return _constant(cx, node, symbol, bracket)


def _has_places(cx: Context, script: Node | None) -> bool:
    """Unlike p_t, p_{ss'} and p_π are the model's."""
    parts = script_parts(script)
    return len(parts) > 1 or any(is_policy(x) or not places.whole(cx, x) for x in parts)


def indicator(cx: Context, event: Relation) -> Term:
    sort = places.sort_of(cx, event)
    if not sort or event.signs != ("=",):
        refuse(event, "is not an event of the form S_t = s")
    return atom("is", *(places.place(cx, side, sort) for side in event.sides))


def _unit(cx: Context, symbol: Symbol) -> Term | None:
    """The identity matrix, the vector of ones, or e_s."""
    if symbol.sup or symbol.font == "text":
        return None
    if (
        symbol.letter in ("I", "1")
        and symbol.sub
        and not {*map(letter_of, walk(symbol.sub))} <= SIZES
    ):
        return None
    if symbol.letter == "I":
        return vectors.PAIR_IDENTITY if cx.on_pairs else vectors.IDENTITY
    if cx.on_pairs:
        return None
    if symbol.letter == "e" and symbol.sub and places.sort_of(cx, symbol.sub) == STATE:
        return atom("is", ROW, places.place(cx, symbol.sub, STATE))
    is_ones = symbol.letter == "1" or (symbol.key == "e" and "bf" in symbol.font)
    return vectors.ALL_ONES if is_ones else None


def _is_decoration(cx: Context, symbol: Symbol) -> bool:
    """Whether a superscript is part of the name, and not a power or a transpose."""
    if is_transpose(symbol.sup) and symbol.letter in (
        *STATE_VALUES,
        *OTHER_VALUES,
        "P",
        "r",
        "R",
        "1",
        "e",
    ):
        return False
    is_function = symbol.letter in (*STATE_VALUES, *ACTION_VALUES, *OTHER_VALUES)
    return (
        is_function
        or places.whole(cx, symbol.sup) is None
        or (isinstance(symbol.sup, Group) and symbol.letter in ("G", "A", "R", "r", "delta"))
    )


def is_transpose(sup: Node | None) -> bool:
    return sup == Mark("⊤") or (isinstance(sup, Name) and sup.text == "T")


def raised(cx: Context, base: Term, sup: Node, node: Node) -> Term:
    if is_transpose(sup) and vectors.indices(base):
        is_row = vectors.indices(base) == [COLUMN]  # P(·|s,a) is read as a row already
        return base if is_row else vectors.transposed(base)
    if is_transpose(sup) and base.op == "apply":
        refuse(node, "is the transpose of something that is not known as a vector")
    return vectors.power(
        cx, base, places.whole(cx, sup) or refuse(sup, "is not a whole power"), node
    )


def _model_constant(cx: Context, symbol: Symbol) -> Term | None:
    for name in (*cx.model.names, *cx.model.fixed) if cx.model else ():
        if name.replace("_", "") == symbol.key.replace("_", ""):
            return num(constant(name))
    return None


def _reward(
    cx: Context, node: Node, symbol: Symbol, bracket: Group | None, following: list[Node]
) -> Term | None:
    sort = places.sort_of_letter(cx, symbol) or RETURN
    if (
        following
        and isinstance(following[0], Group)
        and letter_of(unwrapped(following[0])) == "tau"
        and symbol.key == symbol.letter
    ):
        del following[0]
        return atom("G", cx.path, index(0))
    is_state = letter_of(symbol.sub) in cx.scope and cx.scope[letter_of(symbol.sub)].sort == STATE
    if not bracket and not is_state and (t := places.time_of(cx, symbol)):
        return atom(places.LETTERS[sort], cx.path, t)
    scripts = script_parts(symbol.sub) + script_parts(symbol.sup)
    if symbol.letter in "rR" and (
        bracket
        or "bf" in symbol.font
        or (scripts and all(is_policy(x) or places.sort_of(cx, x) for x in scripts))
        or (isinstance(symbol.sub, Number) and _is_word(symbol.sup))
    ):
        if not _is_word(symbol.sup) and any(
            places.whole(cx, x) and not places.sort_of(cx, x) for x in scripts
        ):
            refuse(node, "has a time as well as arguments")
        del following[: bool(bracket)]
        return distributions.reward(cx, symbol, bracket)
    if not scripts and not bracket and not symbol.accent:
        if symbol.key in "rR" and cx.path == FREE_PATH and cx.choose("bare_reward"):
            return _reward_in_passing(cx)
        return var(symbol.key, RETURN if symbol.letter in "gG" else REWARD)
    return None


def _is_word(node: Node | None) -> bool:
    return node is not None and len(spelled(node)) > 2 and spelled(node).isalpha()


def _reward_in_passing(cx: Context) -> Term:
    """The mean reward for the first step that is in view."""
    known = [*sorted(cx.fixed, key=repr), *cx.scope.values()]
    states, actions = ([x for x in known if x.sort == sort] for sort in (STATE, ACTION))
    if not states or not actions:
        return distributions.reward(cx, Symbol("r"), Group("(", (Name("s"),)))
    return (
        atom("reward", states[0], actions[0], states[1])
        if states[1:]
        else mean_reward(states[0], actions[0])
    )


def _value(
    cx: Context, node: Node, symbol: Symbol, bracket: Group | None, following: list[Node]
) -> Term:
    slots = [x for _, x in definitions.slots_of(symbol)]
    of_actions = symbol.letter in (*ACTION_VALUES, "A")
    standard = (
        of_actions
        or symbol.letter in cx.habits.value_letters
        or bool(slots and is_policy(slots[0]))
    )
    policy = None
    if slots and is_policy(slots[0]) and not symbol.accent:
        if len(slots) > 1:
            refuse(node, "is not defined")
        own = None if is_star(slots[0]) else symbol_of(slots[0])
        policy = places.policy(
            cx, own._replace(primes=own.primes + symbol.primes).node if own else slots[0]
        )
        if symbol.primes and not own:
            refuse(node, "is not defined")
    elif standard and symbol.key == symbol.letter:
        meaning = "arbitrary" if cx.about_functions else cx.choose("bare_value")
        if meaning != "arbitrary":
            policy = OPTIMAL if meaning == "optimal" else cx.ambient
    elif (
        len(slots) == 1
        and places.sort_of(cx, slots[0]) == STATE
        and not bracket
        and (letter_of(slots[0]) not in "ij" or spelled(slots[0]) in cx.scope)
    ):
        return vectors.entry(
            cx, _value(cx, node, symbol._replace(sub=None, sup=None), None, []), slots, node
        )
    elif any(_counts_iterations(cx, symbol, x) for x in slots):
        if symbol.letter == "A" or not symbol.is_plain or len(slots) > 1:
            refuse(node, "is not defined")
        if not cx.choose("iterates"):
            n = places.whole(cx, slots[0]) or index(0)
            return atom(
                "apply",
                var(f"{symbol.stem}_{GAP}({GAP}{f', {GAP}' * of_actions})", TABLE),
                n,
                ROW,
                *[CHOICE] * of_actions,
            )
        # With no rule given, V_k is the k-th iterate of the Bellman operator.
        cx.notes.guesses.add(f"{symbol.letter}_k as the k-th iterate")
        start = atom("apply", var(f"{symbol.stem}_0", FUNCTION), ROW, *[CHOICE] * of_actions)
        cx.notes.definitions[f"{symbol.letter}_k as the k-th iterate{', k ≥ 1' * of_actions}"] = (
            None
        )
        towards = BEST if cx.choose("best_operator") else cx.ambient
        return operators.backed_up(towards, places.whole(cx, slots[0]) or index(0), start, node)
    if policy is None:
        if places.moves(cx, symbol) or any(is_policy(x) for x in slots[1:]):
            refuse(node, "is not defined")
        if slots and not all(spelled(x).isdigit() for x in slots):
            cx.notes.guesses.add(f"{printer.text(node)} as any function")
        if symbol.letter == "A":
            if symbol.key != "A":
                refuse(node, "is not defined")
            return minus(
                atom("apply", var("Q", FUNCTION), ROW, CHOICE),
                atom("apply", var("V", FUNCTION), ROW),
            )
        return _arbitrary(cx, var(symbol.key, FUNCTION), symbol, bracket, following)
    Q, V = atom("Q", policy, ROW, CHOICE), atom("V", policy, ROW)
    return minus(Q, V) if symbol.letter == "A" else Q if of_actions else V


def _counts_iterations(cx: Context, symbol: Symbol, script: Node) -> bool:
    n = places.whole(cx, script)
    return n is not None and (bool(n.args) or symbol.stem in cx.sequences)


def _arbitrary(
    cx: Context, function: Term, symbol: Symbol, bracket: Group | None, following: list[Node]
) -> Term:
    if places.moves(cx, symbol) and symbol.key not in cx.scope and function.name == symbol.key:
        refuse(symbol.node, "is not defined")
    if bracket and symbol.letter not in (*STATE_VALUES, *ACTION_VALUES):
        sorts = [places.sort_of(cx, item) or STATE for item in bracket.items]
        if bracket.given or not set(sorts) <= {STATE, ACTION}:
            refuse(call(symbol.node, *bracket.items, given=bracket.given), "is not defined")
        if sorts not in ([STATE], [STATE, ACTION]):
            del following[0]
            return atom(
                "apply",
                var(function.name, TABLE),
                *places.arguments(cx, bracket.items, sorts),
            )
        return atom("apply", function, *(ROW, CHOICE)[: len(sorts)])
    return atom("apply", function, ROW, *[CHOICE] * (symbol.letter in ACTION_VALUES))


def _constant(cx: Context, node: Node, symbol: Symbol, bracket: Group | None) -> Term:
    """A real number that the claim leaves open, such as c, ε or R_max."""
    labelled = symbol.sub is None or (places.whole(cx, symbol.sub) or index(0)).args == ()
    if (
        bracket
        or symbol.sup
        or symbol.font == "text"
        or "bf" in symbol.font
        or not labelled
        or (symbol.letter in RESERVED and symbol.key != "delta")
        or places.moves(cx, symbol)
    ):
        refuse(node, "is not defined")
    if (
        symbol.letter in "rR"
        and symbol.sub is None
        or is_policy(symbol.sub)
        or (symbol.sub and places.sort_of(cx, symbol.sub))
    ):
        refuse(node, "is not defined")
    is_labelled = symbol.sub and not symbol.accent
    may_be_random = cx.path != FREE_PATH or cx.drawing
    may_be_matrix = symbol.letter.isupper() and not is_labelled
    if symbol.letter not in (*SCALARS, "R", "r") and (may_be_random or may_be_matrix):
        refuse(node, "is not defined")
    name = symbol.key.replace("'", "_prime").replace(" ", "_")
    if not re.fullmatch(r"\w+", name, re.ASCII):
        refuse(node, "is not defined")
    return num(constant("R_max" if name.lower() == "r_max" else name))
