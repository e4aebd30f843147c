"""Cross-validated penalised fits: 100 values of λ and 10 folds."""

import slopewise as sw
from benchmarks.harness import Race, numeric_frame


def race(title, frame, target, mix=1.0):
    """scikit-learn gets standardised arrays, and the same range of λ."""
    from sklearn.linear_model import ElasticNetCV

    x, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    peer = ElasticNetCV(l1_ratio=mix, cv=10, eps=0.01 if len(x) < x.shape[1] else 1e-4)
    options = {"penalty": "lasso"} if mix == 1 else {"penalty": "elastic-net", "mix": mix}
    return Race(
        title,
        lambda: sw.lm("y ~ .", frame, **options).coefficients,
        "scikit-learn",
        lambda: peer.fit(x, y),
        target,
    )


def sparse_frame(rows, columns):
    """Only 20 of the predictors have an effect."""
    frame, few = numeric_frame(rows, columns), numeric_frame(rows, 20)
    return frame.with_columns(few["y"])


def lasso_tall():
    yield race("Lasso, 10-fold: 200k × 60", numeric_frame(200_000, 60), 6)


def lasso_wide():
    yield race("Lasso, 10-fold: 200 × 5,000", sparse_frame(200, 5_000), 3)


def lasso_small():
    yield race("Lasso, 10-fold: 200 × 10", numeric_frame(200, 10), 2)


def elastic_net():
    yield race("Elastic net, 10-fold: 200 × 5,000", sparse_frame(200, 5_000), 2, mix=0.5)


def validation():
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_predict

    for rows, columns in ((200_000, 60), (200, 10)):
        frame = numeric_frame(rows, columns)
        x, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
        yield Race(
            f"Validation of least squares: {rows:,} × {columns}",
            lambda frame=frame: sw.lm("y ~ .", frame, validate=True),
            "scikit-learn",
            lambda x=x, y=y: cross_val_predict(LinearRegression(), x, y, cv=10),
            2,
        )


WORKLOADS = {
    work.__name__: work for work in (lasso_tall, lasso_wide, lasso_small, elastic_net, validation)
}
