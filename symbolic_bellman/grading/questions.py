"""One question of an assignment file, with its task and its computed key."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from ..algebra.domain import Domain
from ..algebra.exact import Exact, substitute
from ..algebra.forms import plain
from ..errors import BellmanError, unknown
from ..model.mdp import MDP
from ..model.scalars import Scalars
from ..model.sheets import heading
from ..model.structured import fault, fields, mapping, name_of, whole_number
from ..notation.arithmetic import names_in
from . import answers
from .fields import FIELDS, Fields, Task, is_on_model, task_of
from .judged import Judged
from .keys import Given, Key, Scalar, Standard
from .kinds.derived import QuantityTask
from .mistakes import UNCONVERGED, mistaken_keys
from .names import Asked, Named
from .policies import PolicyTask
from .quantities import Quantities
from .tasks import ExperienceTask, ValueTask

NUMERIC_FIELDS = "at rewards tail discount step_size start experience".split()
Values = Mapping[str, Exact]


@dataclass
class Question:
    id: str
    points: fmpq
    ask: str
    fields: Fields
    task: Task
    standard: Standard
    declared: frozenset[str]
    domain: Domain
    mdp: MDP | None
    values: Values  # a student's own, of the symbols that vary
    builds_on: dict[str, bool] = field(default_factory=dict)  # by the id of an earlier question

    @cached_property
    def heading(self) -> str:
        return heading(self.id)

    @cached_property
    def given(self) -> Values:
        """The symbols that the question gives values, which an answer may use for those values."""
        task, mdp = self.task, self.mdp
        rates = {"gamma": mdp.discount} if mdp else {}
        if isinstance(task, ExperienceTask):
            alpha = None if task.method == "return" else task.updates.alpha
            rates = {"gamma": task.discount} | ({"alpha": alpha} if alpha else {})
        numbers = {name: value for name, value in rates.items() if isinstance(value, fmpq)}
        return {**self.values, **numbers, **(mdp.fixed if mdp else {})}

    @cached_property
    def asked(self) -> Asked:
        task, mdp = self.task, self.mdp
        names = Asked(states=mdp.states, actions=mdp.all_actions) if mdp else Asked()
        if isinstance(task, QuantityTask):
            return task.asked
        if isinstance(task, PolicyTask):
            return replace(names, entries=[Named(state=x.state) for x in task.values.named])
        if isinstance(task, ValueTask):
            return replace(names, entries=task.named, value_of=task.value_of, rivals=self._rivals)
        return (
            replace(task.asked, rivals=self._rivals) if isinstance(task, ExperienceTask) else names
        )

    def _rivals(self, position: int) -> Iterable[Scalar]:
        others = self.task.beside(position) if isinstance(self.task, ValueTask) else []
        slips = (key for name, key in self.mistakes if name != UNCONVERGED)
        return [*others, *(key for key in slips if isinstance(key, fmpq))]

    def reader(self) -> tuple[Key, Quantities]:
        """The key, with the symbols that stand in it."""
        quantities = Quantities(self.declared, self.domain, self.given)
        if isinstance(self.task, str):
            return answers.formula_key(self.task, quantities), quantities
        return self.key, quantities

    @cached_property
    def key(self) -> Key:
        assert not isinstance(self.task, Judged)
        return self.reader()[0] if isinstance(self.task, str) else self.task.key

    @cached_property
    def mistakes(self) -> list[tuple[str, Key]]:
        return mistaken_keys(self.task, self.key)

    def mark(self, given: Given, key: Key | None = None) -> answers.Answer:
        """Against its own key, or against another."""
        own, quantities = self.reader()
        asked = self.asked if key is None else None
        return answers.mark(own if key is None else key, given, quantities, self.standard, asked)

    def mark_entry(self, position: int, text: str) -> answers.Answer:
        own, quantities = self.reader()
        value = getattr(own, "values", [own])[position]
        return answers.mark(value, text, quantities, self.standard)


def question_of(entry: Any, number: int, models: Mapping[str, MDP], values: Values) -> Question:
    written = next(
        (str(v) for k, v in mapping(entry, "a question").items() if str(k).lower() == "ask"), ""
    )
    ask = next((name for name in FIELDS if name.lower() == written.lower().replace("_", "-")), None)
    if ask is None:
        raise fault(unknown("`ask`", written, FIELDS), entry)
    given = Fields(fields(entry, FIELDS[ask].split(), "a question"))
    given |= {"discount": given.get("discount", "gamma")} if "discount" in FIELDS[ask] else {}
    used = _used(values, given, *(models.values() if is_on_model(ask, given) else ()))
    given |= {
        name: _put(given[name], values) for name in NUMERIC_FIELDS if values and name in given
    }
    points = Scalars()(given.get("points", 1), "the points")
    if not isinstance(points, fmpq) or points < 0:
        raise fault("the points must be a number that is not negative", given["points"])
    decimals = whole_number(given["decimals"], "`decimals`", 100) if "decimals" in given else None
    standard = answers.standard(decimals, given.get("tolerance"), given.flag("exact"))
    declared, domain = answers.setting(given.texts("assume") if ask == "formula" else ())
    mdp = _model(given, models, values) if is_on_model(ask, given) else None
    task = task_of(ask, given, mdp)
    if mdp:
        declared, domain = declared | {*mdp.names, *mdp.fixed}, domain + mdp.domain.constraints
    if isinstance(task, ExperienceTask):
        declared |= names_in(["alpha", str(given.get("step_size", ""))])
    declared |= {*used, *(answers.words_in(task) if isinstance(task, str) else ())}
    own = name_of(given.get("id", f"q{number}"), "the question")
    question = Question(own, points, ask, given, task, standard, declared, domain, mdp, used)
    if not question.heading:
        raise fault("an id needs a letter or a digit", given["id"])
    _ = task.answer() if isinstance(task, Judged) else question.key  # a fault shows now
    return question


def _used(values: Values, given: Fields, *models: MDP) -> Values:
    names = (
        names_in(str(given.get(x, "")) for x in (*NUMERIC_FIELDS, "formula")) if values else set()
    )
    names |= {name for mdp in models for name in mdp.names}
    return {name: value for name, value in values.items() if name in names}


def _put(item: Any, values: Values) -> Any:
    """With a student's own numbers for the symbols that vary."""
    if isinstance(item, Mapping):
        return {key: _put(inner, values) for key, inner in item.items()}
    if isinstance(item, list):
        return [_put(inner, values) for inner in item]
    if values.keys().isdisjoint(names_in([str(item)])):
        return item
    return plain(substitute(Scalars(values)(item), values))


def _model(given: Fields, models: Mapping[str, MDP], values: Values) -> MDP:
    is_only = len(models) == 1 and "model" not in given
    name = str(next(iter(models)) if is_only else given.needed("model"))
    if name not in models:
        raise BellmanError(unknown("model", name, models))
    mdp = models[name].with_policy(given.get("policy")).at(mapping(given.get("at", {}), "`at`"))
    return mdp.at({symbol: value for symbol, value in values.items() if symbol in mdp.names})
