"""Separate fits as a report: the finding and the overlay, the table, and text for a paper."""

from collections.abc import Iterator
from typing import Any

from slopewise.analyses.each import screen
from slopewise.analyses.each.apart import Apart
from slopewise.analyses.each.figures import each_gallery
from slopewise.analyses.each.levels import MOST_IN_FULL
from slopewise.analyses.each.screen import Checked
from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.wording import lack_of_fit
from slopewise.analyses.linear.wording.validation import validation_methods, validation_results
from slopewise.document.blocks import Block, Heading
from slopewise.notes import counted, listing
from slopewise.prose.calibration import calibration_methods, calibration_results
from slopewise.prose.methods import closing_sentence
from slopewise.results.report import Report

_MOST_LISTED = 400
_MOST_TESTS = 6
_MOST_SPELT_OUT = 6


def each_report(apart: Apart, checked: Checked | None) -> Report:
    gallery = each_gallery(apart)
    first, *others = (gallery.figure(name) for name in gallery.pictures)
    body: list[Block] = [
        screen.lead_block(apart, checked),
        first,
        Heading("Estimates"),
        *screen.estimate_blocks(apart, _MOST_LISTED),
        *others,
        *screen.later_blocks(apart, checked),
    ]
    methods, results = list(_methods(apart, checked)), list(_results(apart, checked))
    return Report(apart.title, body, methods, results, apart.script(apart))


def _methods(apart: Apart, checked: Checked | None) -> Iterator[str]:
    yield from apart.methods(apart)
    asked = (one for answers in _asked(apart).values() for one in _question_methods(answers))
    yield from dict.fromkeys(asked)
    if apart.same.tests.height:
        yield f"The levels were compared by {apart.same.method}."
    if checked:
        yield "Each level's fit was checked from its residuals."
    yield closing_sentence(apart.request.level)


def _results(apart: Apart, checked: Checked | None) -> Iterator[str]:
    n, labels = apart.of_label(apart.lead)["n"], apart.levels.labels
    yield f"There were {n.sum():,} observations in {counted(len(n), 'level')} of {apart.unit}."
    if apart.failures:
        failed = listing(labels[place] for place in apart.failures)
        yield f"No {apart.kind.noun} could be estimated for {failed}."
    yield next(screen.estimate_texts(apart, "was"))
    tests = (screen.difference_text(apart, label, "was") for label in apart.labels[:_MOST_TESTS])
    yield from filter(None, tests)
    if len(apart.places) <= _MOST_SPELT_OUT:
        for place, answers in _asked(apart).items():
            if sentences := list(_question_results(answers)):
                yield f"For {apart.unit} {labels[place]}: {' '.join(sentences)}"
    if troubled := [labels[at] for at, one in (checked or {}).items() if screen.problems_of(one)]:
        yield f"The checks found a problem with the fit for {listing(troubled)}."


def _asked(apart: Apart) -> dict[int, Any]:
    """The answers that the report shows, by their level's place."""
    shown = apart.places[:MOST_IN_FULL] if apart.request.questions() else ()
    return {place: result.answers for place, result in apart.levels.fitted(shown).items()}


def _question_methods(answers: Any) -> Iterator[str]:
    if isinstance(answers, FitAnswers):
        yield from [lack_of_fit.METHOD] if answers.lack_of_fit else ()
        yield from validation_methods(answers.validation) if answers.validation else ()
        answers = answers.general
    yield from calibration_methods(answers.calibration) if answers.calibration else ()


def _question_results(answers: Any) -> Iterator[str]:
    if isinstance(answers, FitAnswers):
        if found := answers.lack_of_fit:
            yield lack_of_fit.lack_of_fit_sentence(answers.estimator.fit, found, "was")
        yield from validation_results(answers.validation) if answers.validation else ()
        answers = answers.general
    yield from calibration_results(answers.calibration) if answers.calibration else ()
