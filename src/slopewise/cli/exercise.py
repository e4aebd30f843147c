"""slopewise exercise"""

from typing import Any

import click

from slopewise.api.teaching import exercise
from slopewise.cli.options import GroupedCommand, json_option, option, request_options
from slopewise.cli.screen import check_outputs, show, show_page, wrote
from slopewise.errors import SlopewiseError
from slopewise.request.teaching import NOT_FOR_EXERCISES, ExerciseRequest


@click.command("exercise", cls=GroupedCommand)
@request_options(ExerciseRequest, without=NOT_FOR_EXERCISES)
@option("--answers", is_flag=True, help="Show the key in place of the problem.")
@option("--report", metavar="FILE", help="Write the problem: .html, .docx, .pdf, .md or .tex.")
@option("--key", metavar="FILE", help="Write the worked key, in any of those formats.")
@json_option
def command(
    answers: bool, report: str | None, key: str | None, as_json: bool, **options: Any
) -> None:
    """Write a practice problem and its worked key.

    The data is invented, and easy to work by hand. An exercise's number is its seed.

    \b
    slopewise exercise --seed 7
    slopewise exercise --seed 7 --answers
    slopewise exercise --seed 7 --report problem.docx --key key.docx
    """
    if answers and options["seed"] is None:
        raise SlopewiseError("--answers needs the exercise's number, such as --seed 7.", "seed")
    check_outputs([report, key], [], report)
    check_outputs([], [], key)
    problem = exercise(**options)
    if report:
        problem.report(report)
    if key:
        problem.key().report(key)
    if answers and not as_json:
        show_page(problem.key())
    else:
        show(problem, as_json)
    wrote(report, key)
