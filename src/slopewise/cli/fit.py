"""slopewise fit"""

from typing import Any

import click

from slopewise.api.linear import Fit, run
from slopewise.cli.options import (
    GroupedCommand,
    json_option,
    option,
    report_option,
    request_options,
    save_option,
)
from slopewise.cli.screen import check_outputs, show, show_page, wrote
from slopewise.diagnostics.influence import row_tables
from slopewise.errors import SlopewiseError
from slopewise.request.fit import CHECKS, FitRequest
from slopewise.tables.writing import write_rows


@click.command("fit", cls=GroupedCommand, no_args_is_help=True)
@click.argument("data", required=False)
@click.argument("formula", required=False)
@request_options(FitRequest)
@option("--no-checks", is_flag=True, group=CHECKS, help="Skip the checks of the assumptions.")
@option("--rows", metavar="FILE.csv", group=CHECKS, help="Write each row's residual and influence.")
@json_option
@option("--steps", is_flag=True, help="Show the worked solution.")
@option("--derivation", is_flag=True, help="With the steps, derive the normal equations.")
@option("--style", type=click.Choice(["r", "sas"], case_sensitive=False), help="Print as R or SAS.")
@option("--explain", is_flag=True, help="With --style, explain each number.")
@report_option
@save_option
def command(
    data: str | None,
    formula: str | None,
    no_checks: bool,
    rows: str | None,
    as_json: bool,
    steps: bool,
    derivation: bool,
    style: str | None,
    explain: bool,
    report: str | None,
    save: str | None,
    **options: Any,
) -> None:
    """Fit a linear model, check it and say what it means.

    DATA is a file, a glob of files, - for standard input, or one of example:birthwt,
    example:estriol, example:milk and example:calories. FORMULA is as in R.

    \b
    slopewise fit example:birthwt "bwt ~ age + lwt + race + smoke"
    slopewise fit --x 1,2,3,4,5 --y 1,1,2,2,4
    """
    if formula is None and data and "~" in data and options["x"]:
        data, formula = None, data
    if formula and data and "~" in data and "~" not in formula:
        raise SlopewiseError(f'The data comes first: slopewise fit {formula} "{data}"')
    check_outputs([rows, report, save], [data], report)
    fit = run(FitRequest.make(data=data, formula=formula, **options))
    # The other layouts have no place for most questions, so the usual screen follows them.
    asking = set(fit.request.questions()) - ({"at"} if steps or derivation else set())
    pages, result = [], None
    if isinstance(fit, Fit):
        pages += [fit.steps(derivation=derivation)] if steps or derivation else []
        pages += [fit.summary(style or "r", explain=explain)] if style or explain else []
        result = None if no_checks or (pages and not as_json and not asking) else fit.check()
        if rows:
            write_rows(rows, row_tables(fit.answers.estimator.fit), [data])
        if report:
            fit.report(report, checks=not no_checks, appendices=pages)
    elif steps or derivation or style or explain or rows:
        raise SlopewiseError(
            "--steps, --style and --rows rest on least squares' formulas for errors and leverage, "
            "which do not hold for a penalised fit."
        )
    elif report:
        fit.report(report)
    if save:
        fit.save(save)
    for page in [] if as_json else pages:
        show_page(page)
    if as_json or asking or not pages:
        show(result or fit, as_json, pages)
    wrote(rows, report, save)
