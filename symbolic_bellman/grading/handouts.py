"""The question sheet and the worked answer key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import fmpq

from ..algebra.exact import ZERO, Ratio
from ..algebra.intervals import Interval
from ..algebra.roots import Root
from ..derive import derive
from ..derive.derivation import Style
from ..derive.naming import Names, in_words
from ..derive.problem import given_policy, ranges
from ..derive.subjects import derivation_of
from ..model.mdp import MDP
from ..notation.syntax import Group, Name, Node, Script, equation
from ..notation.writing import Writer, signed, times
from ..render.blocks import Block, Equations, Heading, Inline, Line, paragraph
from ..render.terminal import inline
from ..solve.optimal import optimize
from ..solve.quantities import OF_POLICY
from ..solve.regions import Region
from ..solve.tables import Formulas
from .asking import question_blocks
from .boundaries import HorizonTask, ThresholdTask
from .judged import Judged
from .keys import Actions, Choices, Condition, Entries, Horizons, Ranges, Scalar
from .kinds.derived import QuantityTask
from .policies import PolicyTask
from .questions import Question
from .tasks import ExperienceTask, ValueTask
from .wording import formula, joined

write = Writer(decimals=True)


def sheet(models: Mapping[str, MDP], questions: Sequence[Question], with_key: bool) -> list[Block]:
    blocks: list[Block] = []
    for name, mdp in models.items():
        blocks += [Heading(f"Model {name}"), *_model(mdp)]
    worked: dict[str, str] = {}
    for question in questions:
        points = f"{float(question.points):g} point{'s' * (question.points != 1)}"
        blocks += [
            Heading(f"{question.id} ({points})"),
            *question_blocks(question, len(models) > 1),
        ]
        if with_key:
            working = _working(question)
            first = worked.setdefault(repr(working), question.id) if working else question.id
            blocks += (
                working if first == question.id else [paragraph(f"The working is that of {first}.")]
            )
            blocks.append(paragraph("Answer: ", *_key(question), "."))
    return blocks


def _model(mdp: MDP) -> list[Block]:
    own = ranges(mdp) if mdp.assumptions else []
    policy = given_policy(Names(mdp, Style(is_bare=True)))
    return [*mdp.blocks(), *policy, *[paragraph("Assume ", *in_words(own), ".")] * bool(own)]


def key_text(question: Question) -> str:
    return "".join(map(inline, _key(question)))


def _working(question: Question) -> list[Block]:
    task = question.task.values if isinstance(question.task, PolicyTask) else question.task
    if isinstance(task, Judged):
        return task.working()
    if isinstance(task, ExperienceTask):
        return (
            _return_working(task)
            if task.method == "return"
            else list(derive(task.updates).blocks())
        )
    if isinstance(task, str):
        return []
    if isinstance(task, HorizonTask):
        return list(task.plans.blocks())
    if isinstance(task, QuantityTask):
        own = str(task.given.get("symbol", task.ask))
        extras = (own,) if task.ask in (*OF_POLICY, "gradient") else ()
        found = optimize(task.mdp) if isinstance(task.solution, Region) else task.solution
        return _bare(found, Style(detail="brief", is_bare=True, extras=extras))
    asks_q = isinstance(task, ValueTask) and (
        task.places[0][1] is not None or task.k is not None or question.ask == "improve"
    )
    is_optimum = isinstance(task, ThresholdTask) or (task.optimal and task.k is None)
    subject = task.table if isinstance(task, ValueTask) and not is_optimum else optimize(task.mdp)
    return _bare(subject, Style(detail="normal" if asks_q else "brief", is_bare=True))


def _bare(subject: object, style: Style) -> list[Block]:
    return [
        block._replace(level=2) if isinstance(block, Heading) else block
        for block in derivation_of(subject, None, style).blocks()
        if not isinstance(block, Heading) or block.text.startswith("Case")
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
    if isinstance(question.task, Judged):
        return question.task.answer()
    if isinstance(question.task, str) and not (
        question.values and isinstance(question.key, fmpq | Ratio)
    ):
        return formula(question.task)
    match key := question.key:
        case Entries(values, _, names):
            labels = [f"{name}: " for name in names] or [""] * len(values)
            return [
                x
                for label, value in zip(labels, values, strict=True)
                for x in (", ", label, _scalar(value))
            ][1:]
        case Actions(right, _, any_of):
            return [(" or " if any_of else " and ").join(sorted(right))]
        case Horizons(right):
            return [", ".join(map(str, sorted(right))) or "none"]
        case Condition(cases, is_equation):
            sign = "=" if is_equation else "≥"
            each = (
                joined((equation(write(x), write(ZERO), sign=sign) for x in own), " and ")
                for own in cases
            )
            return [x for own in each for x in (", or ", *own)][1:]
        case Choices(by_state):
            return [
                ", ".join(
                    f"{state}: {(' or ' if own.any_of else ' and ').join(sorted(own.right))}"
                    for state, own in by_state.items()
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
