"""A different problem for each student, and a key that only the teacher can print.

Every problem follows from one seed. It is too long to guess, and it is on no student's sheet.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import polars as pl

from slopewise.analyses.linear.estimator import estimate
from slopewise.analyses.linear.result import Fit
from slopewise.analyses.teaching import exercise_pages as pages
from slopewise.analyses.teaching.exercises import Problem, invent, usual_rows
from slopewise.analyses.teaching.request import SECRET_DIGITS, ClassSetRequest
from slopewise.caching import cached_property
from slopewise.document.blocks import Action, Block, Document, Heading, Paragraph, Strong
from slopewise.document.gallery import Gallery
from slopewise.notes import Note, counted
from slopewise.results.output import Page, Presented
from slopewise.results.plain import plain
from slopewise.results.report import Report
from slopewise.tables.source import Table


def run(request: ClassSetRequest, table: Table | None = None) -> "ClassSet":
    if request.seed is None:
        least = 10 ** (SECRET_DIGITS - 1)
        request = replace(request, seed=least + secrets.randbelow(9 * least))
    problems = dict(enumerate(_different_problems(request), 1))
    chosen = request.student
    return ClassSet(request, {chosen: problems[chosen]} if chosen else problems)


def _different_problems(request: ClassSetRequest) -> Iterator[Problem]:
    """All of one size. A larger class starts with the same ones, so a latecomer changes nothing."""
    rng = np.random.default_rng(request.seed)
    alike, seen = replace(request, n=usual_rows(request, rng)), set[object]()
    while len(seen) < (request.student or request.students):
        problem = invent(alike, rng)
        if (data := (problem.xs, problem.y)) not in seen:
            seen.add(data)
            yield problem


@dataclass(frozen=True, eq=False, repr=False)
class ClassSet(Presented):
    """`report(path)` writes the students' sheets. All else here is for the teacher."""

    request: ClassSetRequest
    problems: dict[int, Problem]

    finding = None
    gallery = Gallery()
    notes: ClassVar[tuple[Note, ...]] = ()

    @cached_property
    def data(self) -> pl.DataFrame:
        """Every sheet's rows, after a column of its number."""
        return pl.concat(
            problem.data.select(pl.lit(number, pl.Int64).alias("student"), pl.all())
            for number, problem in self.problems.items()
        )

    @cached_property
    def fits(self) -> dict[int, Fit]:
        return {at: Fit.of(estimate(one.fit_request())) for at, one in self.problems.items()}

    def key(self) -> Page:
        """Each sheet's short answers. One `student`'s is fully worked, and safe to give them."""
        blocks = [*(() if self.request.student else self._secret()), pages.INVENTED]
        for number, problem in self.problems.items():
            found = self.fits[number].answers
            blocks += [Heading(_title(number, problem)), pages.answer_table(problem, found)]
            blocks += pages.working_blocks(problem, found) if self.request.student else ()
        return Page(Document("Key to the class set", blocks))

    def document(self) -> Document:
        rows, count = len(next(iter(self.problems.values())).y), len(self.problems)
        what = (
            f"{counted(count, 'problem')} with {counted(self.request.predictors, 'predictor')} and "
            f"{rows} rows. The report has a sheet for each student, and the key has the answers."
        )
        return Document("Class set", [Paragraph(what), *self._secret()])

    def sections(self) -> Report:
        blocks: list[Block] = []
        for number, problem in self.problems.items():
            blocks += [
                Heading(_title(number, problem), new_page=bool(blocks)),
                Paragraph("Name: " + "_" * 32),
                *pages.problem_blocks(problem, depth=2),
            ]
        return Report.of_handout(Document("Regression exercise", blocks))

    def row_tables(self) -> list[pl.DataFrame]:
        return [self.data]

    def to_dict(self) -> dict[str, Any]:
        """The seed, and each student's data with the keys of its fit."""
        students = [
            {"student": number, "data": plain(problem.data), **self.fits[number].to_dict()}
            for number, problem in self.problems.items()
        ]
        return {"seed": self.request.seed, "students": students, "notes": []}

    def _secret(self) -> list[Block]:
        why = " Whoever has this seed can make the set again, and print its key. No sheet shows it."
        return [Paragraph((Strong("For the teacher only."), why)), Action.of(self.request)]


def _title(number: int, problem: Problem) -> str:
    return f"Sheet {number}: {pages.subject(problem)}"
