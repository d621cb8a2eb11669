"""One question of an assignment file: its fields in, its task and computed key out."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flint import fmpq

from .. import limits
from ..algebra.domain import Domain
from ..algebra.exact import Exact
from ..errors import BellmanError, unknown
from ..model.mdp import MDP
from ..model.scalars import Scalars
from ..model.sheets import heading
from ..model.structured import fault, fields, mapping, name_of, sequence, whole_number
from ..notation.arithmetic import names_in
from . import answers
from .keys import Key, Standard
from .mistakes import mistaken_keys
from .proofs import RULES, USUAL_LEAP, ProofTask, is_routine
from .quantities import Quantities
from .tasks import ExperienceTask, PolicyTask, ThresholdTask, ValueTask

COMMON = "id points ask text"
NUMBER = f"{COMMON} decimals tolerance exact"
ON_MODEL = f"{NUMBER} model at state"
LEARNING = f"{NUMBER} experience discount step_size start state action"
FIELDS = {
    "V": f"{ON_MODEL} policy",
    "Q": f"{ON_MODEL} policy action",
    "V*": ON_MODEL,
    "Q*": f"{ON_MODEL} action",
    "policy": f"{COMMON} model at state",
    "threshold": f"{ON_MODEL} action",
    "sweep": f"{ON_MODEL} policy k optimal in_place start step_size round",
    "return": f"{NUMBER} rewards tail discount",
    "monte-carlo": LEARNING,
    "td": LEARNING,
    "sarsa": LEARNING,
    "q-learning": f"{LEARNING} actions",
    "formula": f"{NUMBER} formula assume",
    "proof": f"{COMMON} claim assume forbid may_use leap reward_index solution",
}
Task = ValueTask | PolicyTask | ThresholdTask | ExperienceTask | ProofTask | str


@dataclass
class Question:
    id: str
    points: fmpq
    ask: str
    fields: Mapping[str, Any]
    task: Task
    standard: Standard
    declared: frozenset[str]
    domain: Domain
    builds_on: dict[str, bool] = field(default_factory=dict)  # by the id of an earlier question

    @cached_property
    def heading(self) -> str:
        return heading(self.id)

    @cached_property
    def given(self) -> Mapping[str, Exact]:
        """The symbols that the question gives values, which an answer may use for those values."""
        task = self.task.values if isinstance(self.task, PolicyTask) else self.task
        if isinstance(task, ExperienceTask):
            alpha = None if task.method == "return" else task.updates.alpha
            values = {"gamma": task.discount, "alpha": alpha}
            return {name: value for name, value in values.items() if isinstance(value, fmpq)}
        if not isinstance(task, ValueTask | ThresholdTask):
            return {}
        discount = task.mdp.discount
        return {**({"gamma": discount} if isinstance(discount, fmpq) else {}), **task.mdp.fixed}

    def reader(self) -> tuple[Key, Quantities]:
        """The key, with the symbols that stand in it."""
        quantities = Quantities(self.declared, self.domain, self.given)
        if isinstance(self.task, str):
            return answers.formula_key(self.task, quantities), quantities
        return self.key, quantities

    @cached_property
    def key(self) -> Key:
        task = self.task
        if isinstance(task, ValueTask):
            return task.key_of(task.values)
        assert not isinstance(task, ProofTask)
        return self.reader()[0] if isinstance(task, str) else task.key

    @cached_property
    def mistakes(self) -> list[tuple[str, Key]]:
        return mistaken_keys(self.task, self.key)

    def mark(self, text: str, key: Key | None = None) -> answers.Answer:
        own, quantities = self.reader()
        return answers.mark(own if key is None else key, text, quantities, self.standard)


def numbers_of(questions: Sequence[Question]) -> list[int | None]:
    """The N by which "Question N" means each: that in its id or, if no id has one, its place."""
    if not any(re.search(r"\d", question.id) for question in questions):
        return list(range(1, len(questions) + 1))
    found = (re.fullmatch(r"\D*(\d{1,4})", question.id) for question in questions)
    numbers = [int(match[1]) if match else None for match in found]
    return [number if numbers.count(number) == 1 else None for number in numbers]


def flag(item: object) -> bool:
    if str(item).lower() not in ("true", "false", "yes", "no"):
        raise fault(f'"{item}" should be true or false', item)
    return str(item).lower() in ("true", "yes")


def question_of(entry: Any, number: int, models: Mapping[str, MDP]) -> Question:
    written = next(
        (str(v) for k, v in mapping(entry, "a question").items() if str(k).lower() == "ask"), ""
    )
    ask = next((name for name in FIELDS if name.lower() == written.lower().replace("_", "-")), None)
    if ask is None:
        raise fault(unknown("`ask`", written, FIELDS), entry)
    given = fields(entry, FIELDS[ask].split(), "a question")
    points = Scalars()(given.get("points", 1), "the points")
    if not isinstance(points, fmpq) or points < 0:
        raise fault("the points must be a number that is not negative", given["points"])
    decimals = whole_number(given["decimals"], "`decimals`", 100) if "decimals" in given else None
    standard = answers.standard(decimals, given.get("tolerance"), flag(given.get("exact", False)))
    assume = tuple(
        name_of(item, "an assumption") for item in sequence(given.get("assume", []), "`assume`")
    )
    task: Task
    declared, domain = answers.setting(assume if ask == "formula" else ())
    if ask == "proof":
        task = _proof(given, assume)
    elif ask == "formula":
        task = answers.as_text(_needed(given, "formula"), is_key=True)
        declared |= answers.words_in(task)
    elif "model" in FIELDS[ask].split():
        mdp = _model(given, models)
        task, declared, domain = (
            _on_model(ask, given, mdp),
            declared | {*mdp.names, *mdp.fixed},
            domain + mdp.domain.constraints,
        )
    else:
        task = _from_experience(ask, given)
        declared |= names_in([str(given.get("step_size", "alpha"))])
    question = Question(
        name_of(given.get("id", f"q{number}"), "the question"),
        points,
        ask,
        given,
        task,
        standard,
        declared,
        domain,
    )
    if not question.heading:
        raise fault("an id needs a letter or a digit", given["id"])
    # A fault shows now, not in grading.
    _ = task.goal if isinstance(task, ProofTask) else question.key
    return question


def _needed(given: Mapping[str, Any], name: str) -> Any:
    if name not in given:
        raise BellmanError(f"this question needs `{name}`")
    return given[name]


def _model(given: Mapping[str, Any], models: Mapping[str, MDP]) -> MDP:
    name = str(
        next(iter(models)) if len(models) == 1 and "model" not in given else _needed(given, "model")
    )
    if name not in models:
        raise BellmanError(unknown("model", name, models))
    return models[name].with_policy(given.get("policy")).at(mapping(given.get("at", {}), "`at`"))


def _on_model(ask: str, given: Mapping[str, Any], mdp: MDP) -> Task:
    states = [mdp.index(given["state"])] if "state" in given else list(range(len(mdp.states)))
    if "action" in given:
        actions: list[tuple[int, int | None]] = [
            (states[0], mdp.action_index(mdp.index(_needed(given, "state")), given["action"]))
        ]
    else:
        actions = [(s, a) for s in states for a in range(len(mdp.choices[s]))]
    if ask == "threshold":
        return ThresholdTask(
            mdp, given.get("state"), _needed(given, "action") if "state" in given else None
        )
    places = tuple(
        actions
        if ask[0] == "Q"
        else ((s, None) for s in states if mdp.choices[s] or ask != "policy")
    )
    if not places:
        raise BellmanError("a terminal state has no actions")
    if ask == "policy":
        return PolicyTask(ValueTask(mdp, places, optimal=True))
    if ask != "sweep":
        return ValueTask(mdp, places, optimal="*" in ask)
    sweeping = {
        "in_place": flag(given.get("in_place", False)),
        "decimals": whole_number(given["round"], "`round`", 100) if "round" in given else None,
        **{name: given[name] for name in ("start", "step_size") if name in given},
    }
    k = whole_number(_needed(given, "k"), "`k`", limits.SWEEPS)
    return ValueTask(mdp, places, flag(given.get("optimal", mdp.policy is None)), k, sweeping)


def _from_experience(ask: str, given: Mapping[str, Any]) -> ExperienceTask:
    read = Scalars()
    discount = read(given.get("discount", "gamma"), "the discount")
    if isinstance(discount, fmpq) and not 0 <= discount <= 1:
        raise fault("the discount must be from 0 to 1", given["discount"])
    if ask == "return":
        rewards, tail = (
            [read(x, "the reward") for x in sequence(own, "rewards")]
            for own in (_needed(given, "rewards"), given.get("tail", []))
        )
        return ExperienceTask(ask, rewards, discount, options={"tail": tail})
    state = str(_needed(given, "state"))
    options = {name: given[name] for name in ("step_size", "start", "actions") if name in given}
    mapping(options.get("start", {}), "`start`")
    steps = sequence(_needed(given, "experience"), "`experience`")
    return ExperienceTask(
        ask, steps, discount, (state, str(given["action"])) if "action" in given else state, options
    )


def _proof(given: Mapping[str, Any], assume: tuple[str, ...]) -> ProofTask:
    def rules(key: str) -> set[str]:
        known = {rule.lower(): rule for rule in RULES}
        names = sequence(given.get(key, []), f"`{key}`")
        for name in names:
            if str(name).lower() not in known:
                raise fault(unknown("rule", name, RULES), name)
        return {known[str(name).lower()] for name in names}

    forbid, allowed = rules("forbid"), rules("may_use")
    if "may_use" in given:
        forbid |= {rule for rule in RULES if not is_routine(rule)} - allowed
    leap = whole_number(given.get("leap", USUAL_LEAP), "`leap`", 100)
    index = str(given["reward_index"]) if "reward_index" in given else None
    claim = name_of(_needed(given, "claim"), "the claim")
    return ProofTask(claim, assume, frozenset(forbid), frozenset(allowed), leap, index)
