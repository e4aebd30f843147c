"""slopewise describe"""

from typing import Any

import click

from slopewise.api.description import describe
from slopewise.cli.options import (
    GroupedCommand,
    json_option,
    option,
    report_option,
    request_options,
)
from slopewise.cli.screen import check_outputs, show, wrote
from slopewise.request.describe import DescribeRequest


@click.command("describe", cls=GroupedCommand, no_args_is_help=True)
@click.argument("data")
@click.argument("columns", nargs=-1, metavar="[COLUMN]...")
@request_options(DescribeRequest)
@option("--rows", metavar="FILE.csv", help="Write the table as read, with its derived columns.")
@json_option
@report_option
def command(
    data: str,
    columns: tuple[str, ...],
    rows: str | None,
    as_json: bool,
    report: str | None,
    **options: Any,
) -> None:
    """Show how each column was read: its type, levels, missing values and summary.

    \b
    slopewise describe example:birthwt
    slopewise describe example:birthwt --by smoke --report table1.docx
    slopewise describe clinic.xlsx --derive "bmi = kg / m^2" --rows bmi.csv
    """
    check_outputs([rows, report], [data], report)
    result = describe(data, columns, **options)
    if rows:
        result.write_rows(rows)
    if report:
        result.report(report)
    show(result, as_json)
    wrote(rows, report)
