"""The question sheet and the worked answer key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..derive import derive
from ..derive.worked import model_blocks
from ..errors import BellmanError, UnreadableError
from ..model.mdp import MDP
from ..notation.parser import read
from ..notation.syntax import Group, Name, Node, Script, equation
from ..notation.writing import Writer, signed, symbol_tree, times
from ..render.blocks import Block, Equations, Heading, Inline, Line, Table, paragraph
from ..render.terminal import inline
from ..solve.optimal import optimize
from ..solve.tables import Formulas
from .keys import Actions, Choices, Entries, Ranges, Scalar
from .proofs import ProofTask
from .questions import Question
from .tasks import ExperienceTask, PolicyTask, ThresholdTask, ValueTask

write = Writer(decimals=True)
METHODS = {
    "td": "TD(0)",
    "sarsa": "SARSA",
    "q-learning": "Q-learning",
    "monte-carlo": "first-visit Monte Carlo",
}


def sheet(models: Mapping[str, MDP], questions: Sequence[Question], with_key: bool) -> list[Block]:
    blocks: list[Block] = []
    for name, mdp in models.items():
        blocks += [Heading(f"Model {name}"), *_model(mdp)]
    worked: dict[str, str] = {}
    for question in questions:
        points = f"{float(question.points):g} point{'s' * (question.points != 1)}"
        named = (
            f"Model {question.fields['model']}. "
            if len(models) > 1 and "model" in question.fields
            else ""
        )
        blocks += [
            Heading(f"{question.id} ({points})"),
            paragraph(named, *_asked(question)),
            *_data(question),
        ]
        if with_key:
            working = _working(question)
            first = worked.setdefault(repr(working), question.id) if working else question.id
            blocks += (
                working if first == question.id else [paragraph(f"The working is that of {first}.")]
            )
            blocks += (
                []
                if isinstance(question.task, ProofTask)
                else [paragraph("Answer: ", *_key(question), ".")]
            )
    return blocks


def _model(mdp: MDP) -> list[Block]:
    ranges: list[Inline] = [x for c in mdp.assumptions for x in (", ", mdp.write.constraint(c))]
    return model_blocks(mdp, with_policy=True) + [paragraph("Assume ", *ranges[1:], ".")] * bool(
        ranges
    )


def question_text(question: Question) -> str:
    return "".join(map(inline, _asked(question)))


def key_text(question: Question) -> str:
    return (
        "a proof" if isinstance(question.task, ProofTask) else "".join(map(inline, _key(question)))
    )


def _prose(text: str) -> list[Inline]:
    """The teacher's words, with mathematics between dollars."""
    parts: list[Inline] = []
    for n, piece in enumerate(text.split("$") if text.count("$") % 2 == 0 else [text]):
        try:
            parts.append(read(piece) if n % 2 else piece)
        except UnreadableError:
            parts.append(f"${piece}$")
    return parts


def _asked(question: Question) -> list[Inline]:
    parts = (
        _prose(str(question.fields["text"]))
        if "text" in question.fields
        else _usual_words(question)
    )
    task = question.task.values if isinstance(question.task, PolicyTask) else question.task
    if isinstance(task, ValueTask | ThresholdTask):
        settings = [
            x
            for name, value in task.mdp.fixed.items()
            for x in (", ", equation(symbol_tree(name), write(value)))
        ]
        parts += [" Take ", *settings[1:], "."] * bool(settings)
    decimals, tolerance, exact = question.standard
    rule = " Give an exact form." * exact + f" Give {decimals} decimal places." * (
        decimals is not None
    )
    return [
        *parts,
        rule,
        *([" It must be within ", write(tolerance), "."] if tolerance is not None else []),
    ]


def _usual_words(question: Question) -> list[Inline]:
    match task := question.task:
        case ValueTask(_, places, optimal, k):
            names: list[Inline] = [
                x for place in places[:12] for x in (", ", task.table.name(*place))
            ]
            what = (
                names[1:]
                if len(places) <= 12
                else [f"all the {'values' if places[0][1] is None else 'action values'}, in order"]
            )
            if k is None:
                own = (
                    "policy" in question.fields
                    and f" under the policy {_plain(question.fields['policy'])}"
                )
                return ["Find ", *what, f"{own or ''}."]
            method = "value iteration" if optimal else "policy evaluation"
            how = ", ".join(
                f"{name.replace('_', ' ')}: {_plain(question.fields[name])}"
                for name in ("policy", "start", "step_size", "round")
                if name in question.fields
            )
            order = (
                "in place, in the order of the states"
                if task.sweeping["in_place"]
                else "synchronously"
            )
            return [
                f"Do {k} sweep{'s' * (k != 1)} of {method}, {order} ({how or 'from zeros'}). Find ",
                *what,
                ".",
            ]
        case PolicyTask(values):
            states = ", ".join(values.mdp.states[s] for s, _ in values.places)
            return [f"Name an optimal action in {states}."]
        case ThresholdTask(_, state, action):
            end = (
                f" is {action} optimal in {state}?"
                if action
                else " does the optimal policy change?"
            )
            return ["For which values of ", symbol_tree(task.optimum.symbol or ""), end]
        case ExperienceTask("return", rewards, discount):
            tail: list[Inline] = (
                [", and then ", Group("", tuple(map(write, own))), " over and over"]
                if (own := task.options["tail"])
                else []
            )
            return [
                "Find the return of the rewards ",
                Group("", tuple(map(write, rewards))),
                *tail,
                ", with the discount ",
                write(discount),
                ".",
            ]
        case ExperienceTask(method, _, discount, entry):
            rate = (
                []
                if task.updates.alpha is None
                else [" and the step size ", write(task.updates.alpha)]
            )
            start = (
                f"from {_plain(task.options['start'])} and zeros elsewhere"
                if "start" in task.options
                else "from zeros"
            )
            name = f"V({entry})" if isinstance(entry, str) else f"Q({', '.join(entry)})"
            return [
                f"Apply {METHODS[method]} to the experience below, {start}, with the discount ",
                write(discount),
                *rate,
                f". Find {name}.",
            ]
        case ProofTask():
            return ["Prove, step by step:"]
    raise BellmanError(f"question {question.id} needs a `text`, since a formula alone asks nothing")


def _plain(item: Any) -> str:
    if isinstance(item, Mapping):
        return "{" + ", ".join(f"{key}: {_plain(value)}" for key, value in item.items()) + "}"
    return f"({', '.join(map(_plain, item))})" if isinstance(item, list) else str(item)


def _data(question: Question) -> list[Block]:
    task = question.task
    if isinstance(task, ProofTask):
        assert task.goal.left and task.goal.right
        given = [
            paragraph("You may assume ", *_prose(f"${item.strip('$')}$"), ".")
            for item in task.assume
        ]
        allowed = question.fields.get("may_use")
        rules = (
            f"You may use definitions and: {_plain(allowed).strip('()')}."
            if allowed
            else task.banned and f"You may not use: {', '.join(sorted(task.banned))}."
        )
        return [
            Equations([Line(task.goal.left, task.goal.sign, task.goal.right)]),
            *given,
            *[paragraph(rules or "")] * bool(rules),
        ]
    if isinstance(task, ExperienceTask) and task.method != "return":
        return [Table([], [[f"{n}.", _plain(step)] for n, step in enumerate(task.data, 1)])]
    return []


def _working(question: Question) -> list[Block]:
    task = question.task.values if isinstance(question.task, PolicyTask) else question.task
    if isinstance(task, ProofTask):
        solution = str(question.fields.get("solution", ""))
        if not solution:
            return [paragraph("Any sound chain from one side to the other earns full marks.")]
        report = (
            None if "=" not in solution and "\\" not in solution else task.mark(solution).report
        )
        return list((report or task.theorem(solution)).blocks())
    if isinstance(task, ExperienceTask):
        return (
            _return_working(task)
            if task.method == "return"
            else list(derive(task.updates).blocks())
        )
    if isinstance(task, str):
        return []
    asks_q = isinstance(task, ValueTask) and (task.places[0][1] is not None or task.k is not None)
    is_optimum = isinstance(task, ThresholdTask) or (task.optimal and task.k is None)
    subject = task.table if isinstance(task, ValueTask) and not is_optimum else optimize(task.mdp)
    blocks = list(derive(subject, detail="normal" if asks_q else "brief").blocks())
    headings = [n for n, block in enumerate(blocks) if isinstance(block, Heading)]
    end = next(
        (
            n
            for n in headings
            if blocks[n] in (Heading("With numbers"), Heading("Beside numeric solvers"))
        ),
        None,
    )
    return [
        block
        for block in blocks[headings[1] : end]
        if not isinstance(block, Heading) or block.text.startswith(("Case", "Sweep"))
    ]


def _return_working(task: ExperienceTask) -> list[Block]:
    if task.options["tail"] or len(task.data) > 20:
        return []
    gamma = Group("(", (write(task.discount),))
    terms = [
        times(*[Writer.power(gamma, k)] * bool(k), Group("(", (write(r),)))
        for k, r in enumerate(task.data)
    ]
    return [
        Equations(
            [
                Line(Script(Name("G"), Name("t")), "=", signed(terms)),
                Line(None, "=", write(task.key)),
            ]
        )
    ]


def _scalar(value: Scalar) -> Node:
    return write.root(value) if isinstance(value, Root) else Formulas({}).line(None, value).right


def _key(question: Question) -> list[Inline]:
    if isinstance(question.task, str):
        return _prose(f"${question.task}$")
    match key := question.key:
        case Entries(values, _, names):
            labels = [f"{name}: " for name in names] or [""] * len(values)
            return [
                x
                for label, value in zip(labels, values, strict=True)
                for x in (", ", label, _scalar(value))
            ][1:]
        case Actions(right):
            return [" or ".join(sorted(right))]
        case Choices(by_state):
            return [
                ", ".join(
                    f"{state}: {' or '.join(sorted(own.right))}" for state, own in by_state.items()
                )
            ]
        case Ranges(name, spans):
            ends = ([x if isinstance(x, Root) else None for x in span[:2]] for span in spans)
            trees = (
                write.interval(name, Interval(low, high, *span[2:]))
                for (low, high), span in zip(ends, spans, strict=True)
            )
            return [x for tree in trees for x in (" or ", tree)][1:] or ["never"]
    return [_scalar(key)]
