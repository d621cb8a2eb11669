"""The statement of a problem: its states, transitions or map, ranges and policy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..algebra.exact import symbols_of
from ..model.mdp import MDP
from ..notation.collecting import inequality
from ..notation.syntax import Name, Node, call, equation
from ..render.blocks import Block, Heading, Inline, Paragraph, Table, Word, paragraph
from ..render.tex import fits
from . import boards, diagrams
from .naming import Names, in_words

FEW_ROWS, MOST_ROWS, MOST_COLUMNS, IN_A_SENTENCE = 10, 60, 10, 5


def statement(
    names: Names, task: str | Paragraph, with_policy: bool, with_discount: bool = True
) -> list[Block]:
    mdp, style = names.mdp, names.style
    if style.is_bare:
        return []
    discount = mdp.write(mdp.discount)
    setting: list[Inline] = ["The discount is ", Name("gamma"), ". "]
    if discount != Name("gamma"):
        setting = ["The discount ", Name("gamma"), " is ", discount, ". "]
    setting = setting * with_discount + mdp.setting(names.word)
    setting += ["Assume ", *in_words(own), ". "] if (own := ranges(mdp)) else []
    if grid := mdp.gridworld:
        lead = paragraph("An agent moves on the grid below. ", *names.legend())
        model = [lead, boards.the_map(names), paragraph(*mdp.rules_of(grid), *setting)]
    else:
        table = _transitions(names)
        figure = diagrams.if_legible(names) if style.figures else None
        if figure and has_choice(mdp) and len(mdp.rows()) > FEW_ROWS:
            table, figure = [], figure._replace(instead=table)
        model = [paragraph(*_states(names), *setting), *table, *([figure] if figure else [])]
    policy = given_policy(names) if with_policy else []
    return [Heading("Problem"), *model, *policy, paragraph(task) if isinstance(task, str) else task]


def ranges(mdp: MDP) -> list[Node]:
    spans = ((name, mdp.domain.pieces(name)) for name in mdp.names if name not in mdp.atoms)
    plain = {name: own[0] for name, own in spans if len(own) == 1 and (own[0].low or own[0].high)}
    tied = (c for c in mdp.assumptions if symbols_of(c.value) not in [(x,) for x in plain])
    return [*(mdp.write.interval(*x) for x in plain.items()), *map(inequality, tied)]


def _states(names: Names) -> list[Inline]:
    mdp = names.mdp
    kind = "decision" if has_choice(mdp) else "reward"
    count = f"{len(mdp.states):,} state{'s' * (len(mdp.states) > 1)}"
    parts = [f"A Markov {kind} process has {count}. ", *names.legend()]
    ends = [names.word(s) for s, row in enumerate(mdp.choices) if not row]
    if len(ends) > MOST_COLUMNS:
        return [*parts, f"{len(ends):,} of them are terminal, and worth 0. "]
    lead, rest = ("The states ", " are") if len(ends) > 1 else ("The state ", " is")
    return parts + [lead, *in_words(ends), f"{rest} terminal, and worth 0. "] * bool(ends)


def has_choice(mdp: MDP) -> bool:
    return any(len(row) > 1 for row in mdp.choices)


def _transitions(names: Names) -> list[Block]:
    """A row for each outcome or, where that is shorter, a column for each next state."""
    mdp, write = names.mdp, names.mdp.write
    pairs = [(s, a, c.merged) for s, row in enumerate(mdp.choices) for a, c in enumerate(row)]
    count, wide = sum(len(c.outcomes) for *_, c in pairs), 1 + has_choice(mdp)
    heads = [[names.shown(s) if not a else "", c.action][:wide] for s, a, c in pairs]
    header = list[Inline](["State", "Action"][:wide])
    is_square = len(mdp.states) <= MOST_COLUMNS and all(
        len(c.moves) == len(c.outcomes) for *_, c in pairs
    )
    if is_square and count > FEW_ROWS and len(pairs) <= MOST_ROWS:
        is_plain = all(c.has_one_reward for *_, c in pairs)
        rows = []
        for head, (*_, choice) in zip(heads, pairs, strict=True):
            cells: dict[int, Inline] = {
                after: write(p)
                if is_plain or not r
                else call(write(p), equation(Name("R"), write(r)))
                for after, p, r in choice.outcomes
            }
            rewards = [write(choice.reward)] * is_plain
            rows.append([*head, *rewards, *(cells.get(s, "") for s in range(len(mdp.states)))])
        header += [*[mdp.objective.title()] * is_plain, *map(names.shown, range(len(mdp.states)))]
        more: list[Inline] = [f", with any {mdp.objective} ", Name("R")] * (not is_plain)
        lead = paragraph("The table has the probability of each next state", *more, ":")
        return [lead, Table(header, rows)]
    if count > MOST_ROWS:
        return [paragraph(f"It has {count:,} transitions, which are not listed here.")]
    rows = [
        [*([""] * wide if n else head), names.shown(after), write(p), write(r)]
        for head, (*_, choice) in zip(heads, pairs, strict=True)
        for n, (after, p, r) in enumerate(choice.outcomes)
    ]
    return [Table([*header, "Next state", "Probability", mdp.objective.title()], rows)]


def given_policy(names: Names) -> list[Block]:
    mdp = names.mdp
    taken = {
        s: [(choice.action, w) for choice, w in zip(row, weights, strict=True) if w]
        for s, (row, weights) in enumerate(zip(mdp.choices, mdp.policy or (), strict=False))
        if len(row) > 1
    }
    if not taken:
        return []
    if mdp.policy == mdp.with_policy("uniform").policy:
        return [paragraph("The policy takes each of a state's actions with equal probability.")]
    if all(len(own) == 1 for own in taken.values()):
        actions = {mdp.states[s]: [action] for s, ((action, _),) in taken.items()}
        return policy_in_words(names, "The policy is", actions)
    rows: list[list[Inline]] = [
        ["" if n else names.shown(s), action, mdp.write(weight)]
        for s, own in taken.items()
        for n, (action, weight) in enumerate(own)
    ]
    table = Table(["State", "Action", "Probability"], rows)
    return [paragraph("The policy is:"), table] if len(rows) <= MOST_ROWS else []


def policy_in_words(names: Names, lead: str, actions: Mapping[str, Sequence[str]]) -> list[Block]:
    """In a sentence, on the map or in a table. States with one action are left out."""
    mdp = names.mdp
    if mdp.layout:
        return [paragraph(f"{lead} shown here:"), boards.solved(names, None, actions)]
    rows: list[list[Inline]] = [
        [names.shown(mdp.index(state)), " or ".join(own)]
        for state, own in actions.items()
        if len(mdp.actions(state)) > 1
    ]
    if len(rows) <= IN_A_SENTENCE:
        each: list[list[Inline]] = [
            [Word(action), " in ", Word(state) if isinstance(state, str) else state]
            for state, action in rows
        ]
        return [paragraph(f"{lead} ", *in_words(each), ".")] * bool(rows)
    if len(rows) <= MOST_COLUMNS:
        header, taken = zip(["State", "Action"], *rows, strict=True)
        return [paragraph(f"{lead} as follows:"), Table(header, [taken])]
    more = f", in the first {MOST_ROWS} states" * (len(rows) > MOST_ROWS)
    return [paragraph(f"{lead} as follows{more}:"), folded(["State", "Action"], rows[:MOST_ROWS])]


def folded(header: list[Inline], rows: Sequence[Sequence[Inline]], columns: int = 6) -> Table:
    """A narrow table, in as many parts side by side as the page holds."""
    for parts in range(min(-(-len(rows) // 8), columns // len(header)), 1, -1):
        height = -(-len(rows) // parts)
        padded = [*rows, *[[""] * len(header)] * (parts * height - len(rows))]
        body = [[x for row in padded[n::height] for x in row] for n in range(height)]
        if fits([header * parts, *body]):
            return Table(header * parts, body)
    return Table(header, rows)
