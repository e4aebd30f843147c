"""slopewise simulate"""

from typing import Any

import click

from slopewise.api.teaching import simulate
from slopewise.cli.options import (
    GroupedCommand,
    json_option,
    option,
    report_option,
    request_options,
)
from slopewise.cli.screen import check_outputs, show, wrote
from slopewise.request.teaching import NOT_FOR_SIMULATIONS, SimulateRequest
from slopewise.tables.writing import write_rows


@click.command("simulate", cls=GroupedCommand, no_args_is_help=True)
@click.argument("model")
@request_options(SimulateRequest, without=NOT_FOR_SIMULATIONS)
@option("--rows", metavar="FILE.csv", help="Write the sample, or the first of them.")
@json_option
@report_option
def command(
    model: str, rows: str | None, as_json: bool, report: str | None, **options: Any
) -> None:
    """Draw samples from a stated model.

    MODEL gives the outcome's mean, and random error is added to it. With --repeats, see how the
    estimates vary, how often intervals hold the truth, and the power. --report draws the pictures.

    \b
    slopewise simulate "sbp = 6 * age" --sd 5 --x "age = 1:10" --rows sample.csv
    slopewise simulate "sbp = 6 * age" --sd 5 --repeats 1000 --violate independence
    """
    check_outputs([rows, report], [], report)
    result = simulate(model, **options)
    if rows:
        write_rows(rows, [result.data])
    if report:
        result.report(report)
    show(result, as_json)
    wrote(rows, report)
