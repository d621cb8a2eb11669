"""A question in words, with all that is needed to answer it."""

from __future__ import annotations

import re

from ..errors import BellmanError
from ..notation.syntax import Group, Name, Number, Script, equation
from ..notation.writing import Writer, symbol_tree
from ..render.blocks import Block, Inline, Table, paragraph
from ..render.terminal import inline
from .boundaries import HorizonTask, ThresholdTask
from .fields import Fields
from .judged import Judged
from .kinds.derived import QuantityTask
from .policies import PolicyTask
from .questions import Question
from .tasks import ExperienceTask, ValueTask
from .wording import joined, plain, prose

write = Writer(decimals=True)
MOST_NAMED = 12
METHODS = {
    "td": "TD(0)",
    "sarsa": "SARSA",
    "q-learning": "Q-learning",
    "monte-carlo": "first-visit Monte Carlo",
}
_NO_DATA = "id points ask text model at decimals tolerance exact formula".split()


def question_text(question: Question) -> str:
    return "".join(map(inline, _words(question)))


def question_blocks(question: Question, names_model: bool = False) -> list[Block]:
    model = f"Model {question.fields.get('model')}. " * (names_model and "model" in question.fields)
    return [paragraph(model, *_words(question)), *_data(question)]


def _words(question: Question) -> list[Inline]:
    text = str(question.fields.get("text", ""))
    is_enough = text and (isinstance(question.task, Judged | str) or _says_all(question, text))
    parts = [*prose(text), *([] if is_enough else [" " * bool(text), *_usual_words(question)])]
    fixed = (
        question.mdp.fixed
        if question.mdp
        else question.values
        if isinstance(question.task, str)
        else {}
    )
    settings = [equation(symbol_tree(name), write(value)) for name, value in fixed.items()]
    parts += [" Take ", *joined(settings), "."] * bool(settings)
    decimals, tolerance, exact = question.standard
    parts += [" Give an exact form."] * exact
    parts += [f" Give {decimals} decimal places."] * (decimals is not None)
    return parts + ([" It must be within ", write(tolerance), "."] if tolerance is not None else [])


def _says_all(question: Question, text: str) -> bool:
    """Whether there is only a state and an action to tell, and the teacher's words have them."""
    data = {name: x for name, x in question.fields.items() if name not in _NO_DATA}
    is_named = all(re.search(rf"(?<!\w){re.escape(str(x))}(?!\w)", text) for x in data.values())
    return "state" in data and data.keys() <= {"state", "action"} and is_named


def _usual_words(question: Question) -> list[Inline]:
    given = question.fields
    match task := question.task:
        case ValueTask():
            return _of_values(task, given)
        case PolicyTask():
            return _of_policy(task, given)
        case ThresholdTask(mdp, state, action):
            end = (
                f" is {action} optimal in {state}?"
                if action
                else " does the optimal policy change?"
            )
            return ["For which values of ", *joined(map(symbol_tree, mdp.parameters), " and "), end]
        case HorizonTask(_, last, state, action, goal):
            does = f"start with {action}" if goal is None else f"reach {goal}"
            return [
                "For which horizons ",
                Name("H"),
                f", from 1 to {last}, may a best plan from {state} {does}?",
            ]
        case ExperienceTask():
            return _of_experience(task)
        case Judged() | QuantityTask():
            return task.words()
    raise BellmanError(f"question {question.id} needs a `text`, since a formula alone asks nothing")


def _sweeps(task: ValueTask, given: Fields) -> str:
    k, method = given.count("k"), "value iteration" if task.optimal else "policy evaluation"
    settings = (x for x in ("policy", "start", "step_size", "round") if x in given)
    how = ", ".join(f"{name.replace('_', ' ')}: {plain(given[name])}" for name in settings)
    order = "in place, in the order of the states" if task.sweeping["in_place"] else "synchronously"
    return f"Do {k} sweep{'s' * (k != 1)} of {method}, {order} ({how or 'from zeros'}). "


def _to_go(given: Fields) -> str:
    steps = given.count("horizon") if "horizon" in given else None
    return f" with {steps} step{'s' * (steps != 1)} to go" * (steps is not None)


def _of_values(task: ValueTask, given: Fields) -> list[Inline]:
    of_actions = task.places[0][1] is not None
    what = joined(task.table.name(*place) for place in task.places[:MOST_NAMED])
    if task.is_whole or task.places[MOST_NAMED:]:
        names = (f"({x.state}, {x.action})" if of_actions else x.state for x in task.named)
        order = ", ".join(dict.fromkeys(map(str, names)))
        is_drawn = task.mdp.layout and not of_actions and "state" not in given
        values = f"the {'action ' * of_actions}values{' after each sweep' * task.is_whole}"
        what = [f"{values}, {'row by row' if is_drawn else f'in the order {order}'}"]
    if "k" in given:
        return [_sweeps(task, given), "Find ", *what, "."]
    policy = f" under the policy {plain(given['policy'])}" if "policy" in given else ""
    best = ", acting optimally" * (task.optimal and task.k is not None)
    return ["Find ", *what, f"{policy}{_to_go(given)}{best}."]


def _of_policy(task: PolicyTask, given: Fields) -> list[Inline]:
    states = ", ".join(str(x.state) for x in task.values.named)
    kind = "optimal" if task.values.optimal and "k" not in given else "greedy"
    which = f"every {kind}" if task.wants_all else f"{'an' if kind == 'optimal' else 'a'} {kind}"
    name = f"ame {which} action in {states}"
    if "k" in given:
        swept = Script(Name("V"), Number(str(given.count("k"))))
        return [_sweeps(task.values, given), f"N{name}, for ", swept, "."]
    if task.values.optimal:
        return [f"N{name}{_to_go(given)}."]
    policy = f"the policy {plain(given['policy'])}" if "policy" in given else "the policy"
    return [f"Evaluate {policy}, and improve it once: n{name}."]


def _of_experience(task: ExperienceTask) -> list[Inline]:
    def listed(rewards: list[object]) -> Inline:
        return Group("", tuple(map(write, rewards)))  # type: ignore[arg-type]

    discount: list[Inline] = [", with the discount ", write(task.discount)]
    if task.method == "return":
        own = task.options["tail"]
        tail: list[Inline] = [", and then ", listed(own), " over and over"] if own else []
        return ["Find the return of the rewards ", listed([*task.data]), *tail, *discount, "."]
    alpha = task.updates.alpha
    rate: list[Inline] = [] if alpha is None else [" and the step size ", write(alpha)]
    start = (
        f"{plain(task.options['start'])} and zeros elsewhere"
        if "start" in task.options
        else "zeros"
    )
    lead = f"Apply {METHODS[task.method]} to the experience below, from {start}"
    return [lead, *discount, *rate, f". Find {task.asked.entries[0]}."]


def _data(question: Question) -> list[Block]:
    task = question.task
    if isinstance(task, Judged):
        return task.data()
    if isinstance(task, str):
        return [
            paragraph("Assume ", *prose(f"${x.strip('$')}$"), ".")
            for x in question.fields.texts("assume")
        ]
    if not isinstance(task, ExperienceTask) or task.method == "return":
        return []
    steps = Table([], [[f"{n}.", plain(step)] for n, step in enumerate(task.data, 1)])
    actions = task.options.get("actions")
    return [steps, *[paragraph(f"The actions are {plain(actions)}.")] * (actions is not None)]
