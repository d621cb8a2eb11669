"""The keys that each kind of question takes, and the task that they make."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from .. import limits
from ..errors import BellmanError, unknown
from ..model.mdp import MDP
from ..model.scalars import Scalars
from ..model.structured import fault, name_of, sequence, whole_number
from . import answers
from .boundaries import HorizonTask, ThresholdTask
from .judged import Judged, ManualTask
from .kinds.choice import ChoiceTask, truth_of
from .kinds.counterexample import CounterexampleTask
from .kinds.derived import QUANTITIES, QuantityTask
from .kinds.equation import EquationTask
from .kinds.mentions import TRUTH
from .kinds.system import SystemTask
from .policies import PolicyTask
from .proof.restating import is_routine
from .proof.task import RULES, USUAL_LEAP, ProofTask
from .tasks import ExperienceTask, Place, ValueTask

COMMON = "id points ask text"
NUMBER = f"{COMMON} decimals tolerance exact"
ON_MODEL = "model at state"
VALUE = f"{NUMBER} {ON_MODEL} horizon"
SWEEPING = "k in_place start step_size round"
LEARNING = f"{NUMBER} experience discount step_size start state action"
FIELDS = {
    "V": f"{VALUE} policy",
    "Q": f"{VALUE} policy action",
    "V*": VALUE,
    "Q*": f"{VALUE} action",
    **dict.fromkeys(("J", "gain", "bias", "stationary"), f"{NUMBER} {ON_MODEL} policy optimal"),
    **dict.fromkeys(("occupancy", "variance"), f"{NUMBER} {ON_MODEL} policy"),
    "successor": f"{NUMBER} {ON_MODEL} policy",
    "gradient": f"{NUMBER} {ON_MODEL} policy symbol point",
    "weights": f"{NUMBER} model at policy behaviour features",
    "policy": f"{COMMON} {ON_MODEL} horizon all {SWEEPING}",
    "improve": f"{COMMON} {ON_MODEL} policy all",
    "threshold": f"{VALUE} action reaches",
    "sweep": f"{NUMBER} {ON_MODEL} {SWEEPING} policy optimal action of table",
    "return": f"{NUMBER} rewards tail discount",
    "monte-carlo": LEARNING,
    "td": LEARNING,
    "sarsa": LEARNING,
    "q-learning": f"{LEARNING} actions",
    "formula": f"{NUMBER} formula assume",
    "equation": f"{COMMON} claim uses assume {ON_MODEL} of action policy",
    "choice": f"{COMMON} options answer all claim assume {ON_MODEL} policy",
    "counterexample": f"{COMMON} claim assume",
    "proof": f"{COMMON} claim assume forbid may_use leap reward_index solution",
    "manual": f"{COMMON} solution",
}
MOST_OPTIONS = 26
Task: TypeAlias = (
    ValueTask
    | QuantityTask
    | PolicyTask
    | ThresholdTask
    | HorizonTask
    | ExperienceTask
    | Judged
    | str
)


def flag(item: object) -> bool:
    if str(item).lower() not in ("true", "false", "yes", "no"):
        raise fault(f'"{item}" should be true or false', item)
    return str(item).lower() in ("true", "yes")


class Fields(dict[str, Any]):
    """Those of one question."""

    def needed(self, name: str) -> Any:
        if name not in self:
            raise BellmanError(f"this question needs `{name}`")
        return self[name]

    def flag(self, name: str, default: bool = False) -> bool:
        return flag(self.get(name, default))

    def count(self, name: str) -> int:
        return whole_number(self.needed(name), f"`{name}`", limits.SWEEPS)

    def texts(self, name: str) -> tuple[str, ...]:
        items = sequence(self.get(name, []), f"`{name}`")
        return tuple(name_of(item, f"an entry of `{name}`") for item in items)

    def one_of(self, name: str, choices: Sequence[str]) -> str:
        known = {choice.lower(): choice for choice in choices}
        if (written := str(self.get(name, choices[0])).lower()) not in known:
            raise fault(unknown(f"`{name}`", self[name], choices), self[name])
        return known[written]

    @property
    def claim(self) -> str:
        return name_of(self.needed("claim"), "the claim")


def is_on_model(ask: str, given: Fields) -> bool:
    if ask in ("equation", "choice"):
        return not given.keys().isdisjoint(("of", *ON_MODEL.split()))
    return "model" in FIELDS[ask].split()


def task_of(ask: str, given: Fields, mdp: MDP | None) -> Task:
    if ask in _BY_THEMSELVES:
        return _BY_THEMSELVES[ask](given, mdp)
    return _on_model(ask, given, mdp) if mdp else _from_experience(ask, given)


def _places(given: Fields, mdp: MDP, of_actions: bool, acting: bool = False) -> tuple[Place, ...]:
    states = [mdp.index(given["state"])] if "state" in given else _in_order(given, mdp)
    places: list[Place] = [(s, None) for s in states if mdp.choices[s] or not acting]
    if "action" in given:
        places = [(states[0], mdp.action_index(mdp.index(given.needed("state")), given["action"]))]
    elif of_actions:
        places = [(s, a) for s in states for a in range(len(mdp.choices[s]))]
    if not places:
        raise BellmanError("a terminal state has no actions")
    return tuple(places)


def _in_order(given: Fields, mdp: MDP) -> list[int]:
    """The states, in the order in which the teacher's words list them, if they do."""
    name = rf"(?<![\w.])(?:{'|'.join(map(re.escape, mdp.states[:200]))})(?!\w|\.\d)"
    acting = {state for state in mdp.states if mdp.actions(state)}
    lists = re.finditer(rf"{name}(?:[^.=]{{1,25}}?{name})+", str(given.get("text", "")))
    named = (re.findall(name, found[0]) for found in lists)
    first = next((x for x in named if acting <= {*x} and len({*x}) == len(x)), [])
    return list(map(mdp.index, dict.fromkeys([*first, *mdp.states])))


def _on_model(ask: str, given: Fields, mdp: MDP) -> Task:
    if ask == "threshold":
        return _threshold(given, mdp)
    if ask in QUANTITIES:
        return QuantityTask(mdp, ask, given, given.flag("optimal", mdp.policy is None))
    is_policy = ask in ("policy", "improve")
    places = _places(given, mdp, "Q" in (ask[0], given.one_of("of", ("V", "Q"))), is_policy)
    if ask == "sweep" or given.keys() & SWEEPING.split():
        task = _swept(
            given, ValueTask(mdp, places, given.flag("optimal", is_policy or not mdp.policy))
        )
        if "horizon" in given:
            raise BellmanError("give only one of `k` and `horizon`")
        task = replace(task, k=given.count("k") + 1) if is_policy else task
    else:
        horizon = given.count("horizon") if "horizon" in given else mdp.horizon
        task = ValueTask(mdp, places, "*" in ask or ask == "policy", horizon)
    if is_policy and (task.k == 0 or task.sweeping.get("in_place")):
        raise BellmanError("a policy needs a horizon of at least 1, or synchronous sweeps")
    return PolicyTask(task, given.flag("all")) if is_policy else task


def _swept(given: Fields, task: ValueTask) -> ValueTask:
    sweeping = {
        "in_place": given.flag("in_place"),
        "decimals": whole_number(given["round"], "`round`", 100) if "round" in given else None,
        **{name: given[name] for name in ("start", "step_size") if name in given},
    }
    if given.flag("table") and not given.count("k"):
        raise BellmanError("a table needs at least one sweep")
    return replace(task, k=given.count("k"), sweeping=sweeping, is_whole=given.flag("table"))


def _threshold(given: Fields, mdp: MDP) -> Task:
    if "horizon" not in given and "reaches" not in given:
        action = given.needed("action") if "state" in given else None
        return ThresholdTask(mdp, given.get("state"), action)
    if ("action" in given) == ("reaches" in given):
        raise BellmanError("with `horizon`, give either `action` or `reaches`")
    state = str(given.needed("state"))
    if "action" in given:
        mdp.action_index(mdp.index(state), given["action"])
    return HorizonTask(
        mdp, given.count("horizon"), state, given.get("action"), given.get("reaches")
    )


def _from_experience(ask: str, given: Fields) -> ExperienceTask:
    read = Scalars()
    discount = read.share(given.get("discount", "gamma"), "the discount")
    if ask == "return":
        rewards, tail = (
            [read(x, "the reward") for x in sequence(own, "rewards")]
            for own in (given.needed("rewards"), given.get("tail", []))
        )
        return ExperienceTask(ask, rewards, discount, options={"tail": tail})
    state = str(given.needed("state"))
    options = {name: given[name] for name in ("step_size", "start", "actions") if name in given}
    steps = sequence(given.needed("experience"), "`experience`")
    entry = (state, str(given["action"])) if "action" in given else state
    return ExperienceTask(ask, steps, discount, entry, options)


def _proof(given: Fields, _: MDP | None) -> Task:
    def rules(key: str) -> frozenset[str]:
        known = {rule.lower(): rule for rule in RULES}
        for name in (x for x in given.texts(key) if x.lower() not in known):
            raise fault(unknown("rule", name, RULES), given[key])
        return frozenset(known[name.lower()] for name in given.texts(key))

    forbid, allowed = rules("forbid"), rules("may_use")
    if "may_use" in given:
        forbid |= {rule for rule in RULES if not is_routine(rule)} - allowed
    leap = whole_number(given.get("leap", USUAL_LEAP), "`leap`", 100)
    index = str(given["reward_index"]) if "reward_index" in given else None
    solution = str(given.get("solution", ""))
    return ProofTask(given.claim, given.texts("assume"), forbid, allowed, leap, index, solution)


def _equation(given: Fields, mdp: MDP | None) -> Task:
    if not mdp:
        return EquationTask(given.claim, given.texts("uses"), given.texts("assume"))
    if "claim" in given:
        raise BellmanError("the equations of a model are computed; give `of`, and no `claim`")
    of = given.one_of("of", ("V", "Q", "V*", "Q*"))
    mdp.refuse_horizon("`ask: equation`")
    if mdp.sense < 0 and "*" in of:
        raise BellmanError("the optimality equations of a model with costs cannot be marked")
    if "action" in given and "V" in of:
        raise BellmanError("an `action` goes with `of: Q` or `of: Q*`")
    return SystemTask(mdp, _places(given, mdp, "Q" in of, acting=True), "*" in of)


def _choice(given: Fields, mdp: MDP | None) -> Task:
    stated = given.texts("answer") if "answer" in given else None
    wants_all = given.flag("all") if "all" in given else None
    assume, claim = given.texts("assume"), str(given.get("claim", ""))
    options = given.texts("options")
    computed: Sequence[bool | None]
    if mdp and "state" in given:
        key: Any = PolicyTask(
            ValueTask(mdp, _places(given, mdp, False, True), True, mdp.horizon)
        ).key
        options = options or tuple(mdp.actions(given["state"]))
        computed = [x in key.right if x in key.known else None for x in options]
        return ChoiceTask(options, stated, tuple(computed), wants_all, state=str(given["state"]))
    if claim or not options or tuple(map(str.lower, options)) == TRUTH:
        holds = truth_of(claim, assume, mdp) if claim else None
        if not claim and stated is None:
            raise BellmanError("this question needs `options`, a `claim` or an `answer`")
        return ChoiceTask(
            TRUTH, stated, (holds, None if holds is None else not holds), False, claim
        )
    if not 1 < len(options) <= MOST_OPTIONS:
        raise fault(f"there must be from 2 to {MOST_OPTIONS} options", given["options"])
    computed = [truth_of(option, assume, mdp) for option in options]
    return ChoiceTask(options, stated, tuple(computed), wants_all, text=str(given.get("text", "")))


def _manual(given: Fields, _: MDP | None) -> Task:
    given.needed("text")
    return ManualTask(str(given.get("solution", "")))


_BY_THEMSELVES: Mapping[str, Callable[[Fields, MDP | None], Task]] = {
    "formula": lambda given, _: answers.as_text(given.needed("formula"), is_key=True),
    "equation": _equation,
    "choice": _choice,
    "counterexample": lambda given, _: CounterexampleTask(given.claim, given.texts("assume")),
    "proof": _proof,
    "manual": _manual,
}
