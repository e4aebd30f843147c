"""slopewise curve"""

from typing import Any

import click

from slopewise.api.curves import NAMED_CURVES, run_curve
from slopewise.cli.options import (
    Function,
    GroupedCommand,
    json_option,
    option,
    report_option,
    request_options,
    save_option,
)
from slopewise.cli.screen import check_outputs, show, wrote
from slopewise.request.base import flag
from slopewise.request.curve import LINEAR_ONLY, CurveRequest
from slopewise.request.fit import CHECKS
from slopewise.tables.writing import write_rows

_NAMED = "\n".join(f"  {name + '(x)':<23} {one.expression}" for name, one in NAMED_CURVES.items())


def _linear_options(function: Function) -> Function:
    """Hidden, and taken only so that they can be refused with a reason."""
    for name in LINEAR_ONLY:
        function = option(flag(name), hidden=True)(function)
    return function


@click.command(
    "curve", cls=GroupedCommand, no_args_is_help=True, epilog=f"\b\nNamed curves:\n{_NAMED}"
)
@click.argument("data", required=False)
@click.argument("formula", required=False)
@request_options(CurveRequest)
@_linear_options
@option("--no-checks", is_flag=True, group=CHECKS, help="Skip the checks of the assumptions.")
@option("--rows", metavar="FILE.csv", group=CHECKS, help="Write each row's residual and influence.")
@json_option
@report_option
@save_option
def command(
    data: str | None,
    no_checks: bool,
    rows: str | None,
    as_json: bool,
    report: str | None,
    save: str | None,
    **options: Any,
) -> None:
    """Fit a non-linear curve by least squares.

    FORMULA is one of the named curves below, or any expression with --start values.

    \b
    slopewise curve assay.csv "response ~ dose_response(dose)" --inverse 0.5
    slopewise curve example:birthwt "bwt ~ a * lwt^b" --start a=1000,b=0.2
    """
    check_outputs([rows, report, save], [data], report)
    fit = run_curve(CurveRequest.make(data=data, **options))
    result = fit if no_checks else fit.check()
    if rows:
        write_rows(rows, [fit.rows()], [data])
    if report:
        fit.report(report, checks=not no_checks)
    if save:
        fit.save(save)
    show(result, as_json)
    wrote(rows, report, save)
