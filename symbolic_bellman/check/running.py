"""Takes a document's statements in order: each sets something up, or has its steps judged."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Sequence

from flint import fmpq

from ..algebra.exact import symbol
from ..errors import UnreadableError
from ..logic.kernel.theorems import Theorem, chained
from ..logic.kernel.theory import Theory
from ..logic.terms import Claim, Term, mentions, num
from ..model.mdp import MDP
from ..notation.syntax import INFINITY, walk
from ..read import grids
from ..read.context import Context
from ..read.expressions import GRAMMAR
from ..read.habits import NOTES, Survey
from ..read.scope import USUAL_DOMAIN, Entry, Ledger, Scope, Settled, Value
from ..read.sides import Side, read_side
from ..read.statements import THEOREMS, Role, Statement, is_mention
from ..read.symbols import symbol_of
from ..source import cues
from ..source.chains import Chain
from ..source.document import ENVIRONMENT, SECTION, Document, Part
from . import assumptions
from .calculations import names_a_calculation
from .deciding import EXAMPLE, GENERAL, MODEL, NUMBERS, Decider
from .entries import by_entries
from .examples import ONE_MODEL, Example, after_slip, is_quantity
from .introductions import Introduction
from .judging import ASSUMED, DEFINED, PROVED, QUESTIONED, REFUTED, TESTED, UNREAD, Judgement
from .links import Decided, Links, Open
from .misreadings import misreading
from .numbers import ARITHMETIC, constant
from .obligations import GAPS, Link, Readings, links_of
from .slips import slips_in
from .steps import Cited, Step, step_for

REMEMBERED_CHAINS = 60


class Run:
    def __init__(
        self, document: Document, survey: Survey, model: MDP | None, forbidden: Collection[str]
    ) -> None:
        self.document, self.survey, self.model, self.forbidden = document, survey, model, forbidden
        self.has_prose = document.has_prose
        self.ledger, self.reading = Ledger(), survey.first
        self.examples: dict[Part | None, Example] = {None: Example()}
        self.seen: set[str] = set()  # the symbols that steps have used
        self.earlier: deque[Links] = deque(maxlen=REMEMBERED_CHAINS)
        self.fruitless: list[Claim] = []
        self.notes: dict[str, None] = {}
        self.last_wrong: Decided | None = None

    def example_at(self, part: Part | None) -> Example:
        """Each section has its own, and so has each theorem, with its proof."""
        owners = (x for x in (part.outward() if part else ()) if _owns_example(x))
        owner = next(owners, None)
        if owner and owner not in self.examples:
            self.examples[owner] = Example(self.example_at(owner.continues or owner.parent))
        return self.examples[owner]

    def context(self, scope: Scope, statement: Statement) -> Context:
        settled = {x.choice: x.value for x, _ in scope.all(Settled)}
        return Context(
            GRAMMAR,
            self.reading._replace(**settled),
            self.survey.habits,
            scope.definitions,
            self.model,
            about_functions=scope.has_arbitrary_values
            or bool(cues.ANY_FUNCTION.search(statement.lead)),
            since=statement.part.section.start,
        )

    def steps_of(
        self, statement: Statement, following: Chain | None, given: str = ""
    ) -> list[Step]:
        """`given` is the label of a statement that comes from --assume."""
        if cues.IN_GENERAL.search(statement.link) and not statement.follows:
            self.ledger.end_passing()
        own = _Statement(self, statement, given)
        try:
            return own.steps(following)
        except Exception as error:
            rest = range(len(own.found), len(statement.chain.signs))
            return own.found + [own.step(n, _failed(error)) for n in rest]


class _Statement:
    """One statement on its way through a run."""

    def __init__(self, run: Run, statement: Statement, given: str) -> None:
        self.run, self.statement, self.given = run, statement, given
        self.chain, self.ledger = statement.chain, run.ledger
        self.part = None if given else statement.part
        self.label = given or self.label_at(self.chain.at)
        self.example = run.example_at(self.part)
        self.is_concrete = any(map(grids.is_concrete, self.chain.nodes))
        self.found: list[Step] = []
        self.reading = run.reading

    def label_at(self, at: int) -> str:
        text = self.statement.document.text
        return self.given or Cited.at(text.span(at), text.origins[0].file)

    def scope(self) -> Scope:
        return self.ledger.scope_at(self.part, self.chain.at)

    def add(self, contents: Iterable[object], label: str = "") -> None:
        for entry in assumptions.entries(self.statement, contents, label or self.label, self.part):
            self.ledger.add(entry)

    def step(self, n: int, decided: Decided) -> Step:
        return step_for(self.statement, n, *decided, self.reading.reward_index)

    def steps(self, following: Chain | None) -> list[Step]:
        statement, cx = self.statement, self.run.context(self.scope(), self.statement)
        if statement.role is Role.MENTION:
            return []
        setting = assumptions.setting_in(cx, statement, following, self.label)
        if setting is not None:
            for value in (x for x in setting if isinstance(x, Value)):
                self.example.assign(num(symbol(value.name)), value.value, self.label)
            self.add(setting)
            is_shown = (
                self.given
                or (self.chain.formula.display and not self.chain.formula.plain)
                or not self.run.has_prose
            )
            done = Decided(None, Judgement(DEFINED, message="sets a value, a range or a policy"))
            return (
                [self.step(n, done) for n in range(len(self.chain.signs))]
                if is_shown and self.chain.signs
                else [self.step(-1, done)] * bool(self.given)
            )
        if not self.chain.signs:
            return []
        if not self.given and is_mention(self.chain):
            self.learn(read_side(cx, self.chain.sides[0]), read_side(cx, self.chain.sides[-1]))
            if statement.role is Role.ASSUME:
                self.add(
                    assumptions.doubts(self.chain),
                    f"{self.label} has a condition that was not read",
                )
            return []
        if not statement.follows:
            self.example.run = set()
        if cues.EXERCISE.search(statement.link):
            self.example.rounded.clear()
        self.judge()
        self.run.seen |= {
            key
            for node in self.chain.nodes
            for x in walk(node)
            if (own := symbol_of(x))
            for key in (own.key, own.stem)
        }
        return [step for step in self.found if step.verdict]

    def links(self) -> Links:
        scope = self.scope()
        cx = self.run.context(scope, self.statement)
        scope = assumptions.with_provisos(cx, scope, self.statement, self.label)
        decider = Decider(
            self.statement, self.example, self.run.model, self.run.forbidden, self.run.fruitless
        )
        readings = Readings(self.statement, cx, scope, self.run.survey)
        return Links(readings, decider, cx.reading, self.run.has_prose, self.run.earlier)

    def judge(self) -> None:
        links = self.links()
        for n, link in enumerate(links_of(self.statement)):
            try:
                decided = self.with_slips(self.link_decided(links, link, n == 0), link)
            except Exception as error:
                decided = _failed(error)
            if n == 0 and self.chain.signs[1:] and self.scope() is not links.readings.scope:
                is_new = decided.judgement.verdict in (DEFINED, QUESTIONED, ASSUMED)
                links = self.links() if is_new else links
            self.reading = links.reading
            self.found.append(self.step(n, decided))
            self.record(links, decided, self.label_at(self.chain.signs[n].at))
        self.conclude(links)

    def link_decided(self, links: Links, link: Link, is_first: bool) -> Decided:
        if link.sign == "<" and self.chain.sides[link.high] == INFINITY:
            return Decided(None, Judgement(""))
        if self.is_concrete:
            return by_entries(links, link)
        if not is_first:
            return self.decided(links, link, None)
        sides, is_given = links.readings.sides(links.reading), bool(self.given)
        introduction = Introduction(
            self.statement, sides, self.ledger, self.run.seen, self.label, is_given
        )
        taken = introduction.taken()
        return Decided(None, taken) if taken else self.decided(links, link, introduction)

    def decided(self, links: Links, link: Link, introduction: Introduction | None) -> Decided:
        found, otherwise = links.decided(link)
        obligation, judgement = found
        if judgement.verdict == PROVED:
            cause = obligation and misreading(obligation, self.statement)
            return Decided(None, Judgement(UNREAD, message=cause)) if cause else found
        kind = links.decider.kind(obligation) if obligation else None
        role = self.statement.role
        if role is Role.DENY and judgement.verdict == REFUTED and self.run.has_prose:
            if not self.statement.is_doubtful:
                return Decided(None, Judgement(""))
            weighed = links.weighed(link, found, otherwise) if obligation else judgement
            verdict = QUESTIONED if weighed.verdict == REFUTED else weighed.verdict
            return Decided(obligation, weighed._replace(verdict=verdict))
        if (
            self.statement.is_doubtful
            and obligation
            and judgement.verdict == REFUTED
            and kind == GENERAL
        ):
            weighed = links.weighed(link, found, otherwise)
            if weighed.suggestion and weighed.verdict == REFUTED:
                return Decided(obligation, weighed._replace(verdict=QUESTIONED))
        is_gloss = not introduction and obligation and obligation.obstacle and not self.given
        if (role is Role.ASSUME or self.given) and kind not in (NUMBERS, MODEL) and not is_gloss:
            contents, taken = assumptions.supposed(
                self.statement, found, self.label, kind == EXAMPLE and not self.given
            )
            self.add(contents)
            return Decided(obligation, taken)
        if introduction and not self.run.model and names_a_calculation(links, found):
            return Decided(
                obligation,
                Judgement(
                    DEFINED,
                    message="names a calculation in the example, which only --model would check",
                ),
            )
        if judgement.verdict == REFUTED and obligation:
            if (wrong := self.run.last_wrong) and assumptions.is_rearranged(
                wrong.obligation, obligation
            ):
                return Decided(obligation, after_slip(wrong.judgement.hypotheses))
            judgement = links.weighed(link, found, otherwise)
        elif obligation and obligation.obstacle and _is_undecided(found):
            judgement = Judgement(UNREAD, obstacle=obligation.obstacle)
        if (
            introduction
            and (self.run.has_prose or link.sign == "≐" and introduction.was_defined)
            and judgement.verdict != PROVED
            and kind != EXAMPLE
        ):
            is_slip = judgement.suggestion and judgement.suggestion.signs == (link.sign,)
            judgement = (
                None if is_slip else introduction.afresh(found.judgement.verdict == REFUTED)
            ) or judgement
        return Decided(obligation, judgement)

    def with_slips(self, decided: Decided, link: Link) -> Decided:
        """A variable with no sum, or a bracket with no partner, is a slip whatever else holds."""
        obligation, judgement = decided
        first, side = self.chain.sides[0], self.chain.sides[link.high]
        if judgement.verdict in (PROVED, REFUTED, "") or self.given:
            return decided
        is_unbalanced = self.chain.unbalanced & {link.high, link.high if link.low else 0}
        if is_unbalanced and self.run.has_prose and _is_about_values(self.chain):
            cause = "its brackets do not match, so it has no one meaning"
            return Decided(None, Judgement(QUESTIONED, message=cause))
        if isinstance(first, UnreadableError) or isinstance(side, UnreadableError):
            return decided
        if slip := next(slips_in(first, side, is_first=not link.low), None):
            found = Judgement(REFUTED, message=f"ill-typed: {slip.what}", marked=slip.node)
            return Decided(
                obligation,
                found._replace(
                    counterexample=judgement.counterexample
                    if obligation and not obligation.obstacle
                    else None
                ),
            )
        return decided

    def record(self, links: Links, decided: Decided, label: str) -> None:
        obligation, judgement = decided
        if not obligation:
            return
        kind = links.decider.kind(obligation)
        if judgement.data:
            for quantity, value in judgement.data:
                self.example.assign(quantity, value, label)
        elif kind == EXAMPLE or (
            kind == MODEL and not (judgement.verdict == PROVED and judgement.hypotheses)
        ):
            self.example.record(obligation, judgement.verdict, label)
        self.example.run.add(label)
        if judgement.is_open and kind == GENERAL and self.statement.role is not Role.GOAL:
            self.ledger.add(
                Entry(Open(obligation.claim, judgement.verdict == QUESTIONED), label, self.part)
            )
        if judgement.verdict == REFUTED and obligation.is_first and kind == GENERAL:
            self.run.last_wrong = Decided(obligation, judgement._replace(hypotheses=(label,)))

    def conclude(self, links: Links) -> None:
        """What the chain has shown: of the notation, of its example, and from end to end."""
        run, part = self.run, self.part
        if links.held:
            run.earlier.append(links)
        for settled in links.settled():
            reach = None if links.is_lasting(settled.choice) or not part else part.section
            self.ledger.add(Entry(settled, self.label, reach))
            if settled.choice in ("reward_index", "discount"):
                run.reading = run.reading._replace(**{settled.choice: settled.value})
        for name in sorted(
            {x for link in links.held for x in links.readings.choices(link, links.reading)}
        ):
            if len(run.survey.options[name]) > 1 and (
                note := NOTES[name].get(getattr(links.reading, name))
            ):
                run.notes[note] = None
        terms = links.readings.sides(links.reading).terms
        self.learn(terms[0], terms[-1])
        if theorem := _end_to_end(self.found):
            self.ledger.add(Entry(theorem, self.label, part and part.section))

    def learn(self, head: Side, last: Side) -> None:
        """A chain that leads from a quantity to a number gives it that value."""
        if self.run.model or any(x.kind not in "=≐←" for x in self.chain.signs):
            return
        if not (isinstance(head, Term) and isinstance(last, Term) and is_quantity(head)):
            return
        value = constant(last, Theory(USUAL_DOMAIN))
        is_general = self.found and all(x.theorem or x.rules == (ARITHMETIC,) for x in self.found)
        if value is not None and not is_general and (head.op != "num" or isinstance(value, fmpq)):
            self.example.assign(head, value, self.label)


def _is_about_values(chain: Chain) -> bool:
    """In other formulas we may have missed a bracket, or the writer may not mind one."""
    return any(x in chain.formula.text for x in ("gamma", "γ", "←", "leftarrow"))


def _owns_example(part: Part) -> bool:
    is_theorem = (part.continues or part).name.startswith(THEOREMS)
    return part.kind == SECTION or (part.kind == ENVIRONMENT and is_theorem)


def _is_undecided(found: Decided) -> bool:
    """With no named state in it, a line that has an opaque piece need not be about an example."""
    obligation, judgement = found
    is_particular = obligation and mentions(obligation.claim.gap, "label")
    return judgement.verdict in (UNREAD, TESTED) or (
        judgement.message == ONE_MODEL and not is_particular
    )


def _failed(error: Exception) -> Decided:
    """A fault of ours costs one step, and never the document."""
    ours = UnreadableError(f"a fault of ours: {error!r}")
    return Decided(
        None, Judgement(UNREAD, obstacle=error if isinstance(error, UnreadableError) else ours)
    )


def _end_to_end(steps: Sequence[Step]) -> Theorem | None:
    """What a chain of inequalities shows may be used later."""
    theorem = steps[0].theorem
    for step in steps[1:]:
        if not (theorem and step.theorem):
            return None
        if step.theorem.claim != theorem.claim and step.left not in GAPS:
            theorem = chained(theorem, step.theorem)
    is_useful = theorem and (theorem.claim.sign != "=" or any(step.hypotheses for step in steps))
    return theorem if is_useful else None
