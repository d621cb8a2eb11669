"""Goes through a document's chains in order, under one reading, and gives each step its verdict."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UnreadableError
from ..logic.kernel.theorems import Theorem, chained
from ..logic.terms import ACTION, FUNCTION, Term
from ..model.mdp import MDP
from ..notation import printer
from ..notation.syntax import DOTS, Mark, Node, factors_of, walk
from ..read import definitions, grids
from ..read.context import Context, Habits, IllTypedError, Notes, Reading
from ..read.symbols import letter_of, symbol_of
from ..refute.counterexamples import symbols_in
from ..source.chains import Chain
from ..source.finding import Source
from . import introducing, prose
from .deciding import Decider
from .entries import decide_entries
from .judging import ASSUMED, DEFINED, PROVED, REFUTED, UNREAD, Judgement
from .report import Step
from .setting import Setting
from .sides import Side, claim_of, is_action, read_in_context
from .suggesting import Suggester

GAPS = (DOTS, Mark("⋮"))


@dataclass
class Job:
    """What stays the same under every reading."""

    source: Source
    chains: list[Chain]
    assumptions: list[tuple[str, list[Chain]]]
    habits: Habits
    model: MDP | None
    forbidden: Collection[str]
    judged: dict[Any, Judgement] = field(default_factory=dict)


class Walk:
    def __init__(self, job: Job, reading: Reading) -> None:
        self.job, self.reading = job, reading
        self.steps: list[Step] = []
        self.arbitrary = False
        self.start()
        if self.context().about_functions:  # definitions among the assumptions must agree with that
            self.arbitrary = True
            self.start()
        given = replace(self.setting, least=dict(self.setting.least))
        order = sorted(
            range(len(job.chains)), key=lambda n: n - 1.5 * _explains_previous(job.chains[n])
        )
        found: dict[int, list[Step]] = {}
        section = 0
        for n in order:
            chain = job.chains[n]
            if chain.formula.section != section:  # suppositions end with their section
                section = chain.formula.section
                self.setting.hypotheses, self.setting.domain, self.setting.least = (
                    given.hypotheses,
                    given.domain,
                    dict(given.least),
                )
            found[n] = self.take(chain, job.chains[n + 1] if n + 1 < len(job.chains) else None)
        self.steps = [step for n in sorted(found) for step in found[n]]

    def start(self) -> None:
        self.setting = Setting(self.reading.reward_on)
        self.decider = Decider(self.setting, self.job.model, self.job.forbidden, self.job.judged)
        self.unread_assumptions: list[str] = []
        self.repairs: list[Callable[[], None]] = []  # put off until this reading is the one chosen
        self.set_up_by: set[str] = set()  # the choices of reading that definitions depend on
        self.supposing = False
        for text, chains in self.job.assumptions:
            self.assume(text, chains)

    def context(self) -> Context:
        """An undecorated V that a hypothesis has made an arbitrary function stays one."""
        restricted = (
            v for h in self.setting.hypotheses for v in h.claim.free if v.sort == FUNCTION
        )
        arbitrary = self.arbitrary or any(v.name in ("V", "v", "Q", "q") for v in restricted)
        return Context(
            self.reading,
            self.job.habits,
            self.setting.definitions,
            self.job.model,
            about_functions=arbitrary,
        )

    def assume(self, text: str, chains: list[Chain]) -> None:
        understood = bool(chains)
        for chain in chains:
            chain = introducing.as_bounds(chain) or chain
            if not chain.signs:
                with suppress(UnreadableError):
                    if introducing.aside(self.context(), self.setting, chain, None, "assumed"):
                        continue
                understood &= "determin" in text or "greedy" in text
            elif not self.sets_up(chain, given=True):
                steps = self.judged(chain, label=f"assumed: {text}", given=True)
                understood &= all(step.verdict in (PROVED, DEFINED, ASSUMED) for step in steps)
                self.set_up_by.update(*(step.choices for step in steps))
        if not understood:
            self.unread_assumptions.append(text)
            self.setting.doubtful[None] = f'the assumption "{text}" could not be used'

    def take(self, chain: Chain, following: Chain | None) -> list[Step]:
        label = (
            f"line {self.job.source.line(chain.signs[0].at if chain.signs else chain.formula.at)}"
        )
        if (bounds := introducing.as_bounds(chain)) and prose.supposes(chain, self.supposing):
            self.judged(bounds, label, given=True)
            return []
        if not chain.signs:
            cx = self.context()
            with suppress(UnreadableError):
                introducing.aside(cx, self.setting, chain, following, label)
            self.set_up_by |= cx.notes.choices if self.setting.choices else set()
            return []
        if prose.is_mention(chain):
            self.sets_up(chain, given=False)
            return []
        return self.judged(chain, label)

    def sets_up(self, chain: Chain, given: bool) -> bool:
        """Take in a number for a symbol, or a range that is put as a condition."""
        cx, signs = self.context(), [sign.kind for sign in chain.signs]
        if signs == ["="] and (found := introducing.number_for(cx, *chain.sides)):
            self.decider.particulars.set_value(*found)
            return True
        if signs in (["="], ["≐"]) and introducing.greedy_by_name(cx, self.setting, chain):
            return True
        parsed = [printer.text(x) for x in chain.sides if not isinstance(x, UnreadableError)]
        if given and len(parsed) == len(chain.sides) and len(set(parsed)) == 1:  # two fonts
            return True
        wanted = (
            given
            or prose.supposes(chain, self.supposing)
            or prose.sentence_before(chain).endswith(("for", "where", "any", "all"))
        )
        return wanted and introducing.range_of(cx, self.setting, chain.sides, signs)

    def judged(self, chain: Chain, label: str, given: bool = False) -> list[Step]:
        nodes = [None if isinstance(side, UnreadableError) else side for side in chain.sides]
        steps = [
            Step(
                self.job.source.line(sign.at),
                sign.kind,
                nodes[n],
                nodes[n + 1],
                n == 0,
                reward_index=self.reading.reward_index,
            )
            for n, sign in enumerate(chain.signs)
        ]
        supposed = self.supposing = given or (
            prose.supposes(chain, self.supposing)
            and (len(steps) == 1 or not chain.formula.display or steps[0].sign != "=")
        )
        if not given and (supposed or steps[0].sign == "=") and self.sets_up(chain, given=False):
            for step in steps:
                step.verdict, step.message = DEFINED, "sets a value, a range or a policy"
            return steps
        ordered = any(step.sign in "<≤>≥" for step in steps)
        if any(node and grids.is_concrete(node) for node in nodes):
            return self.entrywise(chain, steps)
        cx, sides = read_in_context(
            self.context(), chain.sides, ordered or (supposed and len(steps) == 1)
        )
        if self.introduces(cx, chain, steps[0], sides, label, given) and len(steps) > 1:
            cx, sides = read_in_context(self.context(), chain.sides, ordered)
        least, domain = dict(self.setting.least), self.setting.domain
        doubt = next(
            (why for proviso in chain.provisos if (why := self.proviso(cx, proviso))), None
        )
        self.decider.begin(chain, [side for side in sides if isinstance(side, Term)], doubt)
        for n, step in enumerate(steps):
            step.choices = cx.notes.choices | (
                self.set_up_by
                if cx.notes.definitions or self.setting.hypotheses or self.setting.choices
                else set()
            )
            if not step.verdict:
                # Dots stand for more steps like the others, so the sides around them are compared.
                low = next((k for k in range(n, -1, -1) if nodes[k] not in GAPS), n)
                high = next((k for k in range(n + 1, len(nodes)) if nodes[k] not in GAPS), n + 1)
                sign = max((s.sign for s in steps[low:high]), key=lambda s: (s != "=", s in "<>"))
                self.decide(
                    cx,
                    chain,
                    step,
                    (nodes[low], nodes[high]),
                    sides[low],
                    sign,
                    sides[high],
                    label if supposed else None,
                )
        self.setting.least, self.setting.domain = least, domain
        self.keep_result(steps, label)
        self.setting.seen.update(*(symbols_in(side) for side in sides if isinstance(side, Term)))
        return steps

    def proviso(self, cx: Context, node: Node | UnreadableError) -> str | None:
        signs, sides = getattr(node, "signs", ()), getattr(node, "sides", ())
        if introducing.range_of(cx, self.setting, sides, signs):
            return None
        letters = (
            {letter_of(x) for x in walk(node)} if not isinstance(node, UnreadableError) else {"?"}
        )
        harmless = (
            letters <= {"", "t", "k", "n", "T"}
            and signs
            or isinstance(node, UnreadableError)
            and "," in node.cause
        )
        return None if harmless else "it comes with a condition that was not taken into account"

    def introduces(
        self, cx: Context, chain: Chain, step: Step, sides: list[Side], label: str, given: bool
    ) -> bool:
        """If the first step gives a name its meaning, take that in."""
        left, right = (step.right, step.left) if step.sign == "≕" else (step.left, step.right)
        meaning, other = sides[1::-1] if step.sign == "≕" else sides[:2]
        if step.sign not in "=≐≕←" or left is None:
            return False
        head, insisted = (
            definitions.head_of(cx, left),
            given or step.sign == "←" or prose.defines(chain),
        )
        if right is None:
            self.doubt(left, label)
            return False
        cx = replace(cx, notes=Notes())
        try:
            if choice := introducing.greedy_choice(
                meaning,
                other,
                f"{printer.text(factors_of(left)[0])} is greedy ({label.partition(':')[0]})",
            ):
                known = [
                    c for c in self.setting.choices if c.action.args[0] == choice.action.args[0]
                ]
                if known and not insisted:
                    sides[0] = self.decider.as_argmax(known[0], choice.action.args[1])
                    return False
                if step.sign != "←":
                    self.setting.choose(choice)
                    self.setting.doubtful.pop(choice.action.args[0].name, None)
                    self.set_up_by.add("bare_value")
            elif head and letter_of(left) == "a" and is_action(right) and head[0].key != "a":
                self.setting.define(introducing.definition_of(cx, left, right, ACTION))
            elif head and self.decider.is_definition(
                cx, left, right, meaning, other, insisted, given
            ):
                self.setting.define(introducing.definition_of(cx, left, right))
                self.set_up_by |= cx.notes.choices
            elif step.sign != "←":
                return False
        except UnreadableError as error:
            if step.sign != "←":
                self.doubt(left, label)
                self.unread(step, error)
                return False
        step.verdict = DEFINED
        step.message = "an update rule" if step.sign == "←" else f"defines {printer.text(left)}"
        step.terms = (other,) if isinstance(other, Term) else ()
        return True

    def doubt(self, node: Node, label: str) -> None:
        """Nothing is refuted that uses a symbol whose definition or hypothesis was not read."""
        for own in filter(None, map(symbol_of, walk(node))):
            if own.key not in ("gamma", "pi", "s", "a", "s'", "t"):
                self.setting.doubtful[own.key] = (
                    f"{label} says something of {printer.text(own.node)} that was not read"
                )

    def unread(self, step: Step, error: UnreadableError) -> None:
        source, at = self.job.source, error.offset
        where = ""
        if at is not None:
            column = "" if source.cells else f", column {source.column(at)}"
            where = f" (line {source.line(at)}{column})"
        wrong = isinstance(error, IllTypedError)
        step.verdict, step.message = (
            (REFUTED, f"ill-typed: {error.cause}") if wrong else (UNREAD, error.cause + where)
        )

    def decide(
        self,
        cx: Context,
        chain: Chain,
        step: Step,
        nodes: Sequence[Node | None],
        left: Side,
        sign: str,
        right: Side,
        supposed: str | None,
    ) -> None:
        try:
            if isinstance(left, IllTypedError) and not step.first:
                left = UnreadableError("the line before it is ill-typed")
            for side in (right, left):
                if isinstance(side, UnreadableError):
                    raise side
            assert isinstance(left, Term) and isinstance(right, Term) and nodes[0] and nodes[1]
            if sign in "≠←":
                raise UnreadableError(f"a step with {sign} is not checked")
            step.terms = left, right
            if (
                left.op == "act"
                and right.op == "argmax"
                and (known := [c for c in self.setting.choices if c.action.args[0] == left.args[0]])
            ):
                left = self.decider.as_argmax(known[0], left.args[1])
            claim = claim_of(cx, left, sign, right)
            self.decider.decide(
                cx, step, claim, (nodes[0], nodes[1]), supposed, prose.is_local(chain)
            )
        except UnreadableError as error:
            self.unread(step, error)
        if step.verdict == REFUTED and step.left and step.right:
            self.repairs.append(Suggester(cx, self.setting, self.decider.actions, step))
        elif step.verdict == UNREAD and supposed:
            for node in filter(None, nodes):
                self.doubt(node, supposed)

    def entrywise(self, chain: Chain, steps: list[Step]) -> list[Step]:
        cx = self.context()
        self.decider.begin(chain, [], None)
        size = max(grids.size_of(x) for x in chain.sides if not isinstance(x, UnreadableError))
        for step, left, right in zip(steps, chain.sides, chain.sides[1:], strict=False):
            try:
                decide_entries(cx, self.decider, step, (left, right), size)
            except UnreadableError as error:
                self.unread(step, error)
            step.choices = cx.notes.choices
        return steps

    def keep_result(self, steps: list[Step], label: str) -> None:
        """What a chain of inequalities shows from end to end may be used later."""
        theorem: Theorem | None = steps[0].theorem
        for step in steps[1:]:
            if not (theorem and step.theorem):
                return
            if step.theorem.claim != theorem.claim and step.left not in GAPS:
                theorem = chained(theorem, step.theorem)
        if theorem and (theorem.claim.sign != "=" or any(step.hypotheses for step in steps)):
            terms = [term for step in steps for term in step.terms]
            self.setting.remember(theorem, self.setting.theory_for(terms), label)


def _explains_previous(chain: Chain) -> bool:
    """`..., where δ = ...` is needed before the formula that it follows."""
    return (
        prose.words(chain.cue).strip(" ,.") in ("where", "with", "here") and len(chain.signs) == 1
    )
