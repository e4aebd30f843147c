"""Account for the rows and levels that a model lost, in notes or in a refusal."""

from collections.abc import Iterator, Sequence

from slopewise.design.binding import Binding
from slopewise.design.rows import LARGEST, Mask
from slopewise.design.tally import Tally
from slopewise.errors import SlopewiseError
from slopewise.formula.kinds import kind_of
from slopewise.formula.syntax import Node, spell
from slopewise.formula.values import number_label
from slopewise.mentions import Mention
from slopewise.notes import Note, counted, listing, rows_named
from slopewise.tables.source import REDCAP

_PLACEHOLDERS = {"-", "--", "?", "na", "n.a.", "n/a", "#n/a", "nan", ".", "null", "missing", "<na>"}
_WEIGHTS = {
    "weights": (
        "The weights, {}, are precision weights, as in R: a row's variance is inversely "
        f"proportional to its weight. For repeated rows use {Mention('counts')}, and for a survey "
        f"{Mention('sampling_weights')}."
    ),
    "counts": "Each row counts as many times as {} says.",
    "sampling_weights": "{} holds sampling weights: each row stands for that many people.",
}


def require_rows(binding: Binding, tally: Tally, notes: Sequence[Note]) -> None:
    """Refuse data that has too little left to fit anything."""
    require_some_rows(tally, notes)
    for variable, levels in tally.levels.items():
        if len(levels.counts) < 2:
            (only,) = levels.counts
            causes = listing(sorted(levels.emptied_by))
            why = f" Missing values of {causes} took the rows of the others." if causes else ""
            raise SlopewiseError(
                f"{variable.name} is '{only}' in every row used, so it compares nothing.{why} "
                f"Leave {causes + ' or ' if causes else ''}{variable.name} out of the formula.",
                "formula",
            )
    if not binding.terms.offsets:
        require_variation(binding.terms.outcome, tally)
    for node, (low, high) in tally.extents.items():
        if 0 < max(-low, high) < 1 / LARGEST:
            raise SlopewiseError(f"{spell(node)} is too small to square. Use smaller units.")


def require_some_rows(tally: Tally, notes: Sequence[Note] = ()) -> None:
    if tally.n < 2:
        reasons = " ".join(note.text for note in row_notes(tally))
        if layout := next((note.text for note in notes if note.code == REDCAP), None):
            reasons += f" {layout} Put the columns that you need on one row for each person first."
        left = "No rows are" if tally.n == 0 else "Only one row is"
        raise SlopewiseError(f"Too few rows. {left} left to use. {reasons}".strip(), "data")


def require_variation(outcome: Node, tally: Tally) -> None:
    low, high = tally.extents[outcome]
    if high - low <= 1e-15 * max(-low, high):
        raise SlopewiseError(
            f"The outcome {spell(outcome)} is {number_label(low)} in every row used, so there is "
            f"no variation to explain. Check the column, and any {Mention('where')}.",
            "formula",
        )


def input_notes(binding: Binding, tally: Tally) -> tuple[Note, ...]:
    return (
        *binding.source.notes,
        *binding.terms.notes,
        *row_notes(tally),
        *weight_notes(binding.mask),
        *_variable_notes(binding, tally),
    )


def row_notes(tally: Tally) -> Iterator[Note]:
    if tally.unchosen:
        yield Note(
            "rows_filtered", f"{Mention('where')} left out {counted(tally.unchosen, 'row')}."
        )
    if tally.weightless:
        yield Note(
            "zero_weights",
            f"Left out {counted(tally.weightless, 'row')} with a weight or count of 0.",
        )
    if tally.dropped:
        total = tally.n + tally.dropped
        shares = (
            f"{name} ({lost:,}, {lost / total:.1%})" for name, lost in tally.gaps.most_common()
        )
        yield Note(
            "rows_missing",
            f"Left out {tally.dropped:,} of {total:,} rows for missing values of "
            f"{listing(shares)}: {rows_named(tally.first_dropped, tally.dropped_rows)}.",
        )


def weight_notes(mask: Mask) -> Iterator[Note]:
    if mask.weighting:
        yield Note(
            mask.weighting.kind, _WEIGHTS[mask.weighting.kind].format(spell(mask.weighting.node))
        )


def _variable_notes(binding: Binding, tally: Tally) -> Iterator[Note]:
    selection, outcome = binding.mask.selection, binding.terms.outcome
    for variable, levels in tally.levels.items():
        if empty := [f"'{level}'" for level in levels.ranks if level not in levels.counts]:
            message = f"{variable.name} has no rows left at {listing(empty)}, so that is left out."
            yield Note("empty_levels", message)
            first, *others = variable.ordered(levels.ranks, selection)
            if first not in levels.counts:
                reference = next(level for level in others if level in levels.counts)
                message = f"The reference level of {variable.name} is '{reference}', not '{first}'."
                yield Note("reference_changed", message)
        for level in (level for level in levels.counts if level.casefold() in _PLACEHOLDERS):
            message = (
                f"{variable.name} has a level '{level}'. If that means missing, give it to "
                f"{Mention('na')}."
            )
            yield Note("placeholder_level", message)
    weighting = binding.mask.weighting
    if weighting and weighting.node in binding.terms.variables:
        message = f"{spell(weighting.node)} is both the weights and a predictor."
        yield Note("weights_as_predictor", message)
    if kind_of(outcome, selection.kinds) == "logical":
        message = f"The outcome {spell(outcome)} counts TRUE as 1 and FALSE as 0."
        yield Note("boolean_outcome", message)
    if "date" in selection.kinds.values():
        numeric = [v.columns for v in binding.variables if v.role != "factor"] + [[spell(outcome)]]
        dates = {
            name: None for names in numeric for name in names if selection.kinds.get(name) == "date"
        }
        for name in dates:
            yield Note("dates_as_days", f"{name} is a date, counted as days since 1970-01-01.")
