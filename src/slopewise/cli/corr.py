"""slopewise corr"""

from typing import Any

import click

from slopewise.api.correlation import corr
from slopewise.cli.options import (
    GroupedCommand,
    json_option,
    option,
    report_option,
    request_options,
)
from slopewise.cli.screen import check_outputs, show, show_page, wrote
from slopewise.request.corr import CorrRequest


@click.command("corr", cls=GroupedCommand, no_args_is_help=True)
@click.argument("data", required=False)
@click.argument("columns", nargs=-1, metavar="[COLUMN...]")
@request_options(CorrRequest)
@json_option
@option("--steps", is_flag=True, help="Show the worked solution.")
@report_option
def command(
    data: str | None,
    columns: tuple[str, ...],
    as_json: bool,
    steps: bool,
    report: str | None,
    **options: Any,
) -> None:
    """Correlations: Pearson, Spearman, Kendall and partial.

    A COLUMN is a name or an expression, such as "log(dose)". With none, every numeric column is
    used. Each pair uses its own complete rows.

    \b
    slopewise corr example:birthwt lwt bwt --adjust "age + race"
    slopewise corr example:birthwt age lwt bwt --method spearman
    slopewise corr --r 0.45 --n 30
    """
    check_outputs([report], [data], report)
    result = corr(data, columns, **options)
    pages = [result.steps()] if steps else []
    if report:
        result.report(report, appendices=pages)
    if pages and not as_json:
        show_page(pages[0])
    else:
        show(result, as_json)
    wrote(report)
