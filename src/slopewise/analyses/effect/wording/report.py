"""The effects as a report: who was studied, the tables and figures, then words for a paper."""

from collections.abc import Iterator
from dataclasses import replace

from slopewise.analyses.effect.checking import for_a_paper
from slopewise.analyses.effect.cohort import (
    categories_of,
    leaves_some_out,
    mask_needing,
    randomised_census,
)
from slopewise.analyses.effect.figures import gallery_of, numbered
from slopewise.analyses.effect.r_code import effect_script
from slopewise.analyses.effect.wording.methods import GROUP_NAMES, method_sentences
from slopewise.analyses.effect.wording.pages import Pages
from slopewise.analyses.effect.wording.results import Exhibits, result_passage
from slopewise.analyses.effect.wording.tables import subgroup_table
from slopewise.design.census import take_census
from slopewise.document.blocks import Block, Figure, Heading, Paragraph, Table
from slopewise.examples import example_named
from slopewise.formula.functions import STATISTICS
from slopewise.formula.logarithms import before_log
from slopewise.formula.syntax import Call, Name, Node, names_in, unwrapped, walk
from slopewise.prose.phrases import finding_paragraph
from slopewise.prose.table_one import table_one
from slopewise.results.passages import caption_of
from slopewise.results.report import Report

_LEADING = 20
_MOST_CHARACTERISTICS = 40
_MOST_COLUMNS = 5


def effect_report(pages: Pages) -> Report:
    study, voices = pages.study, pages.voices
    checked = for_a_paper(pages.checked)
    example = example_named(study.plan.request.data)
    body: list[Block] = [finding_paragraph(*pages.finding)]
    if table := _table_one(pages):
        credit = [Paragraph(example.credit)] if example and example.credit else []
        body += [Heading("The sample"), *credit, table]
    tables, figures = list(pages.main_tables(_LEADING)), _figures(pages)
    if voices[0].found.model.fit.tally.imputations:
        tables = [
            replace(one, caption=f"{one.caption}, after multiple imputation") for one in tables
        ]
    body += [Heading("Estimates"), *tables, *_with_figures(pages, figures)]
    curves, subgroups = (
        {
            voice: figures[name].caption
            for place, voice in enumerate(voices)
            if (name := numbered(kind, place)) in figures
        }
        for kind in ("curve", "subgroups")
    )
    sample = table.caption if table else None
    # A trial's answer is its table of outcomes. That of each model is there for whoever asks.
    cited = tables[: len(study.plan.exposures)] if pages.has_arms else tables
    exhibits = Exhibits(sample, list(map(caption_of, cited)), curves, subgroups)
    request = study.plan.request
    return Report(
        pages.title,
        [*body, *pages.check_blocks()],
        list(method_sentences(study, voices, checked)),
        list(result_passage(study, voices, checked, exhibits)),
        effect_script(study),
        of_everyone=sample if request.randomised and not request.residual_weights else None,
    )


def _figures(pages: Pages) -> dict[str, Figure]:
    """By name. The forest plot of the models is for when there is no other."""
    gallery = gallery_of(pages.study, pages.voices)
    has_forest = len(pages.study.plan.outcomes) == 1 and not pages.has_arms
    names = [name for name in gallery.pictures if name != "forest"] or ["forest"] * has_forest
    return {name: gallery.figure(name) for name in names}


def _with_figures(pages: Pages, figures: dict[str, Figure]) -> Iterator[Block]:
    places = range(len(pages.voices))
    shapes = (numbered(name, place) for place in places for name in ("groups", "curve"))
    yield from (figures[name] for name in ("volcano", "forest", *shapes) if name in figures)
    if "subgroups" in figures:
        yield Heading("Subgroups")
        for place, voice in enumerate(pages.voices):
            yield from (subgroup_table(voice), figures[numbered("subgroups", place)])


def _table_one(pages: Pages) -> Table | None:
    """A trial's has everyone randomised, and nothing that was measured afterwards."""
    plan, found = pages.study.plan, pages.voices[0].found
    is_trial = plan.request.randomised
    nodes = [] if plan.is_wide and plan.baselines[1:] else list(filter(None, plan.baselines))
    splits = [plan.as_factor(node) for node in plan.subgroups if isinstance(node, Name)]
    nodes = [*plan.adjusters, *splits, *map(Name, names_in(*plan.subgroups)), *nodes]
    if not is_trial:
        for side in (plan.outcomes, plan.exposures):
            nodes += [] if plan.is_wide and side[1:] else side
    nodes, remarks = _characteristics(pages, nodes), []
    if len(nodes) > _MOST_CHARACTERISTICS:
        remarks.append(f"These are the first {_MOST_CHARACTERISTICS} of {len(nodes):,} variables.")
    if not (nodes := nodes[:_MOST_CHARACTERISTICS]):
        return None
    if plan.request.weights:
        remarks.append("The figures are not weighted.")
    if is_trial:
        census = randomised_census(plan, found, nodes)
        is_whole = not leaves_some_out(found)
        who = "everyone randomised" if is_whole else "those randomised and not excluded"
        who = "the observations" if plan.request.cluster else who
        caption = f"Baseline characteristics of {who}"
    else:
        is_alone = plan.size == 1
        by = categories_of(found) if len(plan.exposures) == 1 else None
        by = by if len(found.sizes) <= _MOST_COLUMNS else None
        model, needed = found.model, found.pair.variables if is_alone else []
        if is_alone and (grouped := found.grouped) and len(grouped.groups) <= _MOST_COLUMNS:
            by, model = grouped.factor, grouped.model
            names = GROUP_NAMES.get(len(grouped.groups), "quantile groups")
            remarks.append(f"Q1 to Q{len(grouped.groups)} are {names}, from the lowest.")
        if by:
            nodes = [node for node in nodes if names_in(node) != names_in(found.pair.exposure)]
        if model.fit.tally.imputations:  # everyone was analysed, and this tells what was observed
            needed = [by] if by else []
            groups = take_census(plan.source, mask_needing(plan, model, []), needed, by).groups
            if by and (unknown := groups.get(None)):
                remarks.append(f"The table leaves out the {unknown:,} whose group was imputed.")
        census = take_census(plan.source, mask_needing(plan, model, needed), nodes, by)
        caption = f"Characteristics of the {'sample analysed' if is_alone else 'sample'}"
    remarks += [note.text for note in census.notes]
    return table_one(census.tabulated(), plan.naming, caption, remarks)


def _characteristics(pages: Pages, nodes: list[Node]) -> list[Node]:
    """Each in its column's own units, and once: as categories if any model has it so."""
    plan = pages.study.plan
    shared = pages.voices[0].found.pair.variables
    found: dict[tuple[str, ...], Node] = {}
    for node in nodes:
        columns = tuple(names_in(node))
        if plan.is_factor(node) and (node in shared or _is_plain(node)):
            found[columns] = node
        elif node in plan.outcomes and _is_plain(node):
            found.setdefault(columns, unwrapped(before_log(node)))
        else:
            for name in columns:
                found.setdefault((name,), Name(name))
    return list(found.values())


def _is_plain(node: Node) -> bool:
    """Whether it can be worked out without learning anything from the data."""
    calls = (inner.function for inner in walk(node) if isinstance(inner, Call))
    return {*STATISTICS, "scale", "cut"}.isdisjoint(calls)
