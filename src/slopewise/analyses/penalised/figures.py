"""The coefficients' paths, and the cross-validated error, against λ."""

from functools import partial

import numpy as np

from slopewise.analyses.linear.wording.validation import folding_text
from slopewise.analyses.penalised.fitting import PenalisedModel
from slopewise.analyses.penalised.screen import labels_of
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Band, Layer, Line, Panel, Plot, Points, Rule
from slopewise.mentions import Mention
from slopewise.prose.labels import titled

_MOST_NAMED = 8
_MOST_DRAWN = 300
_LAMBDA = Axis("Strength of the penalty, λ", log=True)


def penalised_gallery(model: PenalisedModel) -> Gallery:
    if np.count_nonzero(model.lambdas) < 2:  # a log scale has no place for λ = 0
        need = f"several values of λ. Leave out {Mention('lambda_')}, or give it more"
        return Gallery(needs=dict.fromkeys(("path", "cv"), need))
    path = Picture("Coefficient paths", partial(_path, model))
    curve = Picture("Cross-validation", partial(_cross_validation, model))
    return Gallery({"path": path, "cv": curve})


def _path(model: PenalisedModel) -> Figure:
    shown, columns, design = model.lambdas > 0, model.path.columns[1:], model.design
    lambdas, paths = model.lambdas[shown], (model.estimates[shown, 1:] * model.scales[columns]).T
    # Those that the chosen model leans on most come first, and then those that grow largest.
    rank = np.lexsort(
        (-abs(paths).max(axis=1), -abs(paths[:, min(model.chosen, len(lambdas) - 1)]))
    )
    rank = rank[paths[rank].any(axis=1)]
    named, others = rank[:_MOST_NAMED], rank[_MOST_NAMED:_MOST_DRAWN]
    labels = labels_of(model)
    layers: list[Layer] = [Rule(y=0, dashed=False)]
    layers += [Line(lambdas, paths[others], "grey", weight="faint")] if len(others) else []
    layers += [Line(lambdas, paths[at], k, labels[columns[at]]) for k, at in enumerate(named)]
    layers += _choices(model, labelled=False)
    y = Axis(f"Difference in {titled(design.terms.outcome, design.naming)} per SD")
    caption = "Each coefficient as the penalty grows."
    if len(others):
        caption += f" The {len(named)} largest at the chosen λ are named."
    if len(rank) > _MOST_DRAWN:
        caption += f" Of {len(rank):,}, {_MOST_DRAWN} are drawn."
    caption += " The solid upright line is the λ of least error, and the dashed the one-SE λ."
    return Figure(Plot([Panel(layers, _LAMBDA, y)]), caption)


def _cross_validation(model: PenalisedModel) -> Figure:
    assert model.curve is not None
    shown = model.lambdas > 0
    lambdas, mse, error = model.lambdas[shown], model.curve.mse[shown], model.curve.std_error[shown]
    layers: list[Layer] = [Band(lambdas, mse - error, mse + error, label="± 1 SE")]
    layers += [Line(lambdas, mse, 0), *([Points(lambdas, mse)] if len(lambdas) <= 30 else [])]
    panel = Panel([*layers, *_choices(model, labelled=True)], _LAMBDA, Axis("Mean squared error"))
    how = folding_text(model.request, model.folds.count)
    return Figure(Plot([panel]), f"The error in predicting held-out rows, over {how}.")


def _choices(model: PenalisedModel, labelled: bool) -> list[Layer]:
    assert model.curve is not None
    steps = {"Least error": model.curve.best, "Within one SE": model.curve.within_one_se}
    return [
        Rule(
            x=model.lambdas[step],
            colour="ink",
            label=f"{name}: {model.kept[step]:,} kept" if labelled else None,
            dashed=name != "Least error",
        )
        for name, step in steps.items()
        if model.lambdas[step] > 0
    ]
