"""slopewise predict"""

from typing import Any

import click

from slopewise.api.predictions import predictions
from slopewise.api.saving import load
from slopewise.cli.options import GroupedCommand, json_option, option, request_options
from slopewise.cli.screen import show, wrote
from slopewise.request.predict import PredictRequest


@click.command("predict", cls=GroupedCommand, no_args_is_help=True)
@click.argument("model")
@click.argument("new", required=False)
@request_options(PredictRequest, without=("label", "unit"))
@option("--rows", metavar="FILE.csv", help="Write every prediction to a file.")
@json_option
def command(model: str, new: str | None, rows: str | None, as_json: bool, **options: Any) -> None:
    """Predict, with intervals for the mean and for an individual.

    MODEL is the file that --save wrote. NEW is a table with the model's predictors.

    \b
    slopewise fit example:birthwt "bwt ~ age + smoke" --save model.json
    slopewise predict model.json --at age=30,smoke=yes
    """
    request = PredictRequest.make(data=new, **options)
    result = predictions(
        load(model).predictor, request, rows, [model], keep_all=as_json and not rows
    )
    show(result, as_json)
    wrote(rows)
