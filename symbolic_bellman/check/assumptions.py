"""What a text sets or supposes, and how long each of those lasts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ..errors import UnreadableError
from ..logic.kernel.rewriting import Rewriter
from ..logic.kernel.theorems import FAILURES
from ..logic.kernel.theory import Choice
from ..logic.terms import ACTION, RETURN, REWARD, STATE, WHOLE, Claim, Term
from ..notation.rounding import numeral
from ..notation.syntax import Relation, spelled, walk
from ..read import settings
from ..read.abbreviations import abbreviation
from ..read.context import ROW, Context
from ..read.scope import Alias, AnyValues, Doubt, Entry, Least, Range, Scope, Value, hypotheses_from
from ..read.sides import claim_of, read_chain
from ..read.statements import Role, Statement, is_mention
from ..read.symbols import SORTS, letter_of, symbol_of
from ..refute.counterexamples import satisfiable, symbols_in
from ..source import cues
from ..source.chains import Chain, Parsed
from ..source.document import FORMULA, NEAR, Part
from .judging import ASSUMED, DEFINED, UNREAD, Judgement
from .links import Decided
from .obligations import Obligation

COMMON = ("gamma", "pi", "s", "a", "s'", "t", "max", "sum", "E")
TIMES = {"", "t", "k", "n", "T", "i", "j", "h", "H", "N"}


def setting_in(
    cx: Context, statement: Statement, following: Chain | None, label: str
) -> list[object] | None:
    """What a chain sets, if it sets a range, a value or a policy and so makes no claim."""
    chain, words = statement.chain, statement.link[-12:]
    signs = [sign.kind for sign in chain.signs]
    is_taken = statement.role is Role.ASSUME or any(
        x.search(words) for x in (cues.TAKE, cues.EVERY)
    )
    if cx.model and abbreviation(chain, cx.model) in cx.habits.abbreviations:
        return []
    with suppress(UnreadableError):
        if not signs:
            if (bounds := settings.as_bounds(chain)) and statement.role is not Role.DENY:
                return [x for claim in _claims(cx, bounds) for x in hypotheses_from(claim, label)]
            return settings.declared(cx, statement, following, label)
        if signs in (["="], ["≐"]):
            return _set_by_equation(cx, statement, is_taken)
        is_span = len(chain.nodes) == 3 and all(map(numeral, chain.nodes[::2]))
        if is_span and cx.model and spelled(chain.nodes[1]) in cx.model.names:
            return settings.range_in(cx, chain.sides, signs)  # as in a table of cases
        if is_taken or (is_mention(chain) and cues.WHERE.search(statement.link)):
            return settings.range_in(cx, chain.sides, signs)
    return None


def _set_by_equation(cx: Context, statement: Statement, is_taken: bool) -> list[object] | None:
    """A displayed "so c = 2" is a claim."""
    chain = statement.chain
    found = settings.equation_in(cx, chain.sides[0], chain.sides[1], is_taken)
    if not found:
        return [] if statement.role is Role.ASSUME and _is_one_name(chain) else None
    is_drawn = statement.follows and statement.link and chain.formula.display
    return None if is_drawn and isinstance(found[0], Value) and found[0].name != "gamma" else found


def _is_one_name(chain: Chain) -> bool:
    """In two fonts."""
    names = {own and own.key for own in map(symbol_of, chain.nodes)}
    return len(chain.nodes) == 2 and len(names) == 1 and None not in names


def _claims(cx: Context, chain: Chain) -> Iterator[Claim]:
    cx, terms, _ = read_chain(cx, chain.sides, ordered=True)
    for left, sign, right in zip(terms, chain.signs, terms[1:], strict=False):
        if not (isinstance(left, Term) and isinstance(right, Term)) or sign.kind in "≠←≈":
            raise UnreadableError("it is not read")
        yield claim_of(cx, left, sign.kind, right)


def entries(
    statement: Statement, contents: Iterable[object], label: str, part: Part | None
) -> Iterator[Entry]:
    """After "if" or "for", a range or a value lasts for its sentence. One that is only mentioned
    serves the example, and binds nothing."""
    is_supposed = statement.role is Role.ASSUME or part is None
    if part and statement.is_within("assum", "hypoth", "def"):
        part = part.section
    for content in contents:
        is_brief = isinstance(content, Range | Least | Value | Alias) and bool(
            statement.chain.signs
        )
        is_brief = is_brief and (statement.is_passing or not is_supposed)
        if isinstance(content, Value) and not (
            is_supposed or cues.TAKE.search(statement.link[-12:])
        ):
            continue
        is_brief |= isinstance(content, Doubt) and statement.is_passing
        is_heading = statement.tail.strip() == ":"  # "For γ < 1/2:" heads what follows
        until = statement.sentence_end if is_brief and not is_heading else float("inf")
        own = content.label if isinstance(content, Choice) else label
        if isinstance(content, Doubt) and "not read" not in label:
            own = f"{label} describes {', '.join(sorted(content.names))} only in words"
            until = statement.chain.at + 2 * NEAR
        until = statement.chain.at + NEAR if isinstance(content, AnyValues) else until
        yield Entry(content, own, part, until, statement.is_passing)


def doubts(chain: Chain) -> list[object]:
    """Nothing is refuted that uses a symbol of a hypothesis that was not read."""
    symbols = (own for node in chain.nodes for x in walk(node) if (own := symbol_of(x)))
    names = frozenset(
        own.key
        for own in symbols
        if own.key not in COMMON
        and SORTS.get(own.letter) not in (STATE, ACTION, WHOLE, REWARD, RETURN)
    )
    return [Doubt(names)] if names else []


def supposed(
    statement: Statement, found: Decided, label: str, is_datum: bool
) -> tuple[list[object], Judgement]:
    """Only if some model meets it: contradictory hypotheses would prove anything."""
    obligation, judgement = found
    taken = Judgement(DEFINED, message="taken as a hypothesis")
    if is_datum:
        return [], taken
    if obligation is None:
        return doubts(statement.chain), judgement._replace(verdict=UNREAD)
    claim = obligation.claim
    is_of_vectors = any(ROW in term.free for term in obligation.terms)
    new = list(hypotheses_from(claim, label, is_of_vectors or _is_for_all(statement, claim)))
    theory = replace(obligation.theory, hypotheses=(*obligation.scope.hypotheses, *new))
    if claim.sign != "≈" and satisfiable(theory):
        return list(new), taken._replace(verdict=ASSUMED) if statement.is_doubtful and (
            obligation.obstacle or not symbols_in(claim.gap)
        ) else taken
    cause = "no model was found that meets this hypothesis, so it is not used"
    return doubts(statement.chain), Judgement(UNREAD, message=cause)


def _is_for_all(statement: Statement, claim: Claim) -> bool:
    """Unless the sentence has picked a state, or speaks of some state or of one case."""
    own = statement.chain.formula
    after = f"{statement.chain.remarks} {statement.tail[:40]}"
    if cues.SOME.search(after):
        return False
    if cues.EVERY.search(f"{statement.lead} {after}") or "∀" in own.text or "forall" in own.text:
        return True
    names = {v.name for v in claim.free if v.sort in (STATE, ACTION)}
    picked = statement.document.formulas[
        max(own.number - statement.lead.count(FORMULA), 0) : own.number
    ]
    return not cues.SOME.search(statement.lead) and names.isdisjoint(x.text.strip() for x in picked)


def with_provisos(cx: Context, scope: Scope, statement: Statement, label: str) -> Scope:
    """The conditions that a chain itself carries hold for it alone."""
    chain, unread = statement.chain, False
    for node in chain.provisos:
        found = _proviso(cx, node, label)
        scope, unread = scope.plus(found, label) if found else scope, unread or found is None
    is_hedged = (
        cues.IF.search(chain.remarks)
        or cues.SOME.search(chain.remarks)
        or "otherwise" in chain.remarks
    )
    if unread or (is_hedged and not chain.provisos):
        return scope.plus([Doubt(frozenset())], "it comes with a condition that was not read")
    return scope


def _proviso(cx: Context, node: Parsed, label: str) -> list[object] | None:
    if isinstance(node, UnreadableError):
        return [] if "," in node.cause else None
    if not isinstance(node, Relation):
        return None
    found = settings.range_in(cx, node.sides, node.signs)
    if found is None and node.signs == ("=",):
        found = settings.equation_in(cx, node.sides[0], node.sides[1], binds=True)
    return [] if found is None and {letter_of(x) for x in walk(node)} <= TIMES else found


def is_rearranged(before: Obligation | None, after: Obligation) -> bool:
    """Whether an equation is a multiple of an earlier one, without being that one again."""
    if not before or not after.is_first or {before.claim.sign, after.claim.sign} != {"="}:
        return False
    with suppress(*FAILURES):
        normal = Rewriter(after.theory)
        old, new = normal(before.claim.gap), normal(after.claim.gap)
        is_multiple = old.keys() == new.keys() and len({new[x] / c for x, c in old.items()}) == 1
        return is_multiple and before.claim.left != after.claim.left
    return False
