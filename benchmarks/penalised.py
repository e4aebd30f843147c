"""Cross-validated penalised fits: 100 values of λ and 10 folds. The Rscript on PATH needs glmnet.

scikit-learn is the faster peer on tall data, and glmnet on wide.
"""

import numpy as np

import slopewise as sw
from benchmarks.harness import Race, numeric_frame, r_peer

PREDICTORS = "library(glmnet); x <- as.matrix(data[-1])"
GLMNET = "cv.glmnet(x, data$y, alpha = {})$lambda[1]"


def ours(frame, mix=1.0):
    options = {"penalty": "lasso"} if mix == 1 else {"penalty": "elastic-net", "mix": mix}
    return lambda: sw.lm("y ~ .", frame, **options).coefficients


def title_of(frame, mix=1.0):
    penalty = "Lasso" if mix == 1 else "Elastic net"
    return f"{penalty}, 10-fold: {frame.height:,} × {frame.width - 1:,}"


def beside_scikit_learn(frame, model, target):
    """It gets arrays that are standardised already."""
    x, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
    x = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0))
    name = f"scikit-learn's {type(model).__name__}"
    return Race(title_of(frame), ours(frame), name, lambda: model.fit(x, y), target)


def beside_glmnet(frame, mix=1.0):
    """It stops at its default threshold, short of the exact solution."""
    with r_peer(frame, GLMNET.format(mix), PREDICTORS) as glmnet:
        yield Race(title_of(frame, mix), ours(frame, mix), "glmnet", glmnet, 2)


def sparse_frame(rows, columns):
    """Only 20 of the predictors have an effect."""
    frame, few = numeric_frame(rows, columns), numeric_frame(rows, 20)
    return frame.with_columns(few["y"])


def lasso_tall():
    from sklearn.linear_model import LassoCV

    model = LassoCV(cv=10, eps=1e-4, precompute=True, n_jobs=-1)
    for shape in ((200_000, 60), (500_000, 30), (80_000, 120)):
        yield beside_scikit_learn(numeric_frame(*shape), model, 15)


def lasso_wide():
    for shape in ((200, 5_000), (120, 8_000), (350, 3_000)):
        yield from beside_glmnet(sparse_frame(*shape))


def lasso_small():
    from sklearn.linear_model import LassoLarsCV

    yield beside_scikit_learn(numeric_frame(200, 10), LassoLarsCV(cv=10, precompute=True), 2)


def elastic_net():
    yield from beside_glmnet(sparse_frame(200, 5_000), mix=0.5)


def validation():
    """Ridge with no penalty is scikit-learn's fastest least squares."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_predict

    model = Ridge(alpha=0, solver="cholesky")
    for rows, columns in ((200_000, 60), (200, 10)):
        frame = numeric_frame(rows, columns)
        x, y = frame.drop("y").to_numpy(order="c"), frame["y"].to_numpy()
        yield Race(
            f"Validation of least squares: {rows:,} × {columns}",
            lambda frame=frame: sw.lm("y ~ .", frame, validate=True),
            "scikit-learn",
            lambda x=x, y=y: cross_val_predict(model, x, y, cv=10),
            2,
        )


WORKLOADS = {
    work.__name__: work for work in (lasso_tall, lasso_wide, lasso_small, elastic_net, validation)
}
