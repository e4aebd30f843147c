"""slopewise compare"""

from typing import Any

import click

from slopewise.api.linear import compare
from slopewise.cli.options import GroupedCommand, json_option, report_option, request_options
from slopewise.cli.screen import check_outputs, show, wrote
from slopewise.request.compare import CompareRequest


@click.command("compare", cls=GroupedCommand, no_args_is_help=True)
@click.argument("data")
@click.argument("formulas", nargs=-1, metavar="FORMULA FORMULA...")
@request_options(CompareRequest)
@json_option
@report_option
def command(
    data: str, formulas: tuple[str, ...], as_json: bool, report: str | None, **options: Any
) -> None:
    """Compare linear models of one outcome, on the rows that they can all use.

    \b
    slopewise compare example:birthwt "bwt ~ age" "bwt ~ age + smoke + race"
    """
    check_outputs([report], [data], report)
    result = compare(formulas, data, **options)
    if report:
        result.report(report)
    show(result, as_json)
    wrote(report)
