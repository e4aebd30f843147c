from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from slopewise.document import plots as p
from slopewise.render import figures


@pytest.fixture(scope="module")
def plots():
    """One of each kind of figure."""
    rng = np.random.default_rng(1)
    x = rng.uniform(14, 45, 189)
    e = rng.normal(0, 600, 189)
    y, grid, smoker = 2400 + 25 * x + e, np.linspace(14, 45, 50), rng.random(189) < 0.4
    line, half = 2400 + 25 * grid, np.hypot(90, 12 * (grid - 29))
    age, weight = p.Axis("Mother's age (years)"), p.Axis("Birthweight (g)")
    worst, leverage, z = np.argsort(-abs(e))[:3], rng.gamma(2, 0.01, 189), np.sort(e / 600)
    rows, quantiles = [str(i + 1) for i in worst], np.sort(rng.normal(size=189))
    h = np.linspace(0.002, 0.2, 60)
    many = rng.multivariate_normal([120, 80], [[200, 90], [90, 100]], 200_000)
    table = rng.normal(size=(150, 7)) @ rng.normal(size=(7, 7)) * [1, 10, 300, 0.01, 1, 1, 1] + 5
    names = ["age", "systolic pressure", "birthweight", "creatinine (mmol/L)", "bmi", "hdl", "ldl"]
    r, penalty = np.corrcoef(table.T), np.geomspace(0.001, 3, 100)
    paths = np.maximum(0, rng.uniform(0.1, 3, (7, 1)) - penalty) * rng.normal(size=(7, 1))
    error, five = 4 + np.log10(penalty * 20) ** 2, np.arange(1, 6)

    def cell(i, j):
        return [
            p.Bars(*np.histogram(table[:, i])) if i == j else p.Points(table[:, j], table[:, i])
        ]

    def one(*args, **keywords):
        return p.Plot([p.Panel(*args, **keywords)])

    return {
        "scatter": one(
            [
                p.Band(grid, line - 1200, line + 1200, label="95% prediction band", faint=True),
                p.Band(grid, line - half, line + half, label="95% confidence band"),
                p.Points(x, y),
                p.Line(grid, line, label="Fitted line"),
            ],
            age,
            weight,
        ),
        "groups": one(
            [
                layer
                for g, name in enumerate(["Non-smoker", "Smoker"])
                for layer in (
                    p.Band(grid, line - half - 300 * g, line + half - 300 * g, g),
                    p.Points(x[smoker == g], y[smoker == g] - 300 * g, g, name),
                    p.Line(grid, line - 300 * g, g, name),
                )
            ],
            age,
            weight,
        ),
        "squares": one(
            [
                p.Squares(five, [1, 1, 2, 2, 4], 0.7 * five - 0.1),
                p.Line(five, 0.7 * five - 0.1),
                p.Points(five, [1, 1, 2, 2, 4]),
            ],
            p.Axis("Estriol (mg/24 h)"),
            p.Axis("Birthweight (kg)"),
        ),
        "checks": p.Plot(
            [
                p.Panel(
                    [
                        p.Rule(y=0),
                        p.Points(y - e, e),
                        p.Line(line, half - 140, "alert"),
                        p.Labels((y - e)[worst], e[worst], rows),
                    ],
                    p.Axis("Fitted birthweight (g)"),
                    p.Axis("Residual (g)"),
                    "Residuals against fitted",
                ),
                p.Panel(
                    [
                        p.Band(quantiles, quantiles - 0.4, quantiles + 0.4, "grey"),
                        p.Rule(0, 0, 1),
                        p.Points(quantiles, z),
                        p.Labels(quantiles[:3], z[:3], rows),
                    ],
                    p.Axis("Normal quantile"),
                    p.Axis("Standardised residual"),
                    "Normal Q–Q",
                ),
                p.Panel(
                    [p.Points(y - e, np.sqrt(abs(e / 600)))],
                    p.Axis("Fitted birthweight (g)"),
                    p.Axis("√|standardised residual|"),
                    "Scale–location",
                ),
                p.Panel(
                    [
                        p.Line(
                            h,
                            np.outer([1, -1], np.sqrt(0.2 * (1 - h) / h)),
                            "alert",
                            "Cook's distance 0.1",
                            True,
                            "guide",
                        ),
                        p.Points(leverage, e / 600),
                        p.Labels(leverage[worst], e[worst] / 600, rows),
                    ],
                    p.Axis("Leverage"),
                    p.Axis("Standardised residual"),
                    "Influence",
                ),
            ]
        ),
        "density": one(
            [p.Density(*np.histogram2d(*many.T, 120)), p.Line([70, 170], [57, 102])],
            p.Axis("Systolic (mmHg)"),
            p.Axis("Diastolic (mmHg)"),
        ),
        "forest": one(
            [
                p.Rule(x=0),
                p.Intervals(
                    range(4),
                    [-20, 0, -510, -356],
                    [-210, np.nan, -820, -573],
                    [170, np.nan, -200, -139],
                    True,
                ),
            ],
            p.Axis("Difference in birthweight (g)"),
            p.Axis(
                categories=[
                    "Mother's age at her last birthday, per 10 years",
                    "Race: white",
                    "Race: black",
                    "Smoked",
                ]
            ),
            notes=["−20 (−210 to 170)", "reference", "−510 (−820 to −200)", "−356 (−573 to −139)"],
        ),
        "heat": one(
            [
                p.HeatMap(
                    r, [[f"{v:.2f}".replace("-", "−") for v in row] for row in r], "Pearson's r"
                )
            ],
            p.Axis(categories=names),
            p.Axis(categories=names),
        ),
        "matrix": p.scatter_matrix(names[:4], cell),
        "lasso": p.Plot(
            [
                p.Panel(
                    [
                        p.Line(penalty, paths, None),
                        p.Labels(np.full(7, 0.001), paths[:, 0], names, False, None),
                    ],
                    p.Axis("Penalty λ", log=True),
                    p.Axis("Coefficient"),
                    "Path",
                ),
                p.Panel(
                    [
                        p.Intervals(penalty, error, error - 0.5, error + 0.5),
                        p.Rule(x=0.05, label="Best λ"),
                    ],
                    p.Axis("Penalty λ", log=True),
                    p.Axis("Mean squared error"),
                    "Cross-validation",
                ),
            ]
        ),
        "samples": p.Plot(
            [
                p.Panel(
                    [
                        p.Line(
                            five,
                            rng.normal(6, 0.8, (100, 1)) * (five - 3) + rng.normal(18, 1, (100, 1)),
                            0,
                            "Samples",
                            weight="faint",
                        ),
                        p.Line(five, 6 * five, label="Population"),
                    ],
                    p.Axis("Age (days)"),
                    p.Axis("Pressure"),
                ),
                p.Panel(
                    [
                        p.Bars(*np.histogram(rng.normal(6, 0.8, 1000), 25)),
                        p.Rule(x=6, colour="ink"),
                    ],
                    p.Axis("Slope"),
                    p.Axis("Samples"),
                ),
                p.Panel(
                    [
                        p.Intervals(
                            range(3), [3100, 2700, 2800], [2950, 2450, 2640], [3250, 2950, 2960]
                        ),
                        p.Segments(0, 3100, 1, 2700),
                    ],
                    p.Axis("Race", categories=["white", "black", "other or not stated"]),
                    weight,
                ),
            ]
        ),
    }


def drawn(*layers, **options):
    figure = figures.draw(p.Plot([p.Panel(layers, **options)]))
    FigureCanvasAgg(figure).draw()
    return figure.axes[0]


def ticks(axis):
    low, high = sorted(axis.get_view_interval())
    places = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
    return [label.get_text() for place, label in places if low <= place <= high]


def test_every_kind_of_plot_keeps_its_text_on_the_page(plots):
    settings = dict(mpl.rcParams)
    for name, plot in plots.items():
        figure = figures.draw(plot)
        box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
        assert all(figure.bbox_inches.padded(0.01).contains(*c) for c in box.corners()), name
    assert dict(mpl.rcParams) == settings


def test_squares_look_square_in_any_units():
    axes = drawn(p.Squares([1000, 2000, 3000], [0.01, 0.035, 0.03], [0.015, 0.025, 0.035]))
    boxes = [path.get_extents(axes.transData) for path in axes.collections[0].get_paths()]
    assert [box.width / box.height for box in boxes] == pytest.approx([1, 1, 1])


def test_guides_and_sloping_rules_do_not_stretch_the_axes():
    points = p.Points([10, 11], [10, 11])
    axes = drawn(points, p.Line([0, 50], [0, 90], weight="guide"), p.Rule(0, 0, slope=1))
    assert axes.viewLim.bounds == drawn(points).viewLim.bounds


def test_labels_of_neighbouring_rows_do_not_overlap():
    axes = drawn(p.Points([0, 9], [0, 9]), p.Labels([5, 5, 5.01], [5, 5, 5], ["101", "102", "103"]))
    boxes = [text.get_window_extent().padded(-1.5) for text in axes.texts]
    assert len(boxes) == 3
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("ends", "log", "expected"),
    [
        ((1990, 2020), False, "2000"),
        ((0, 60_000), False, "20,000"),
        ((-0.3, 0.3), False, "−0.2"),
        ((1e-9, 7e-9), False, "4e−09"),
        ((1e-3, 10), True, "0.01"),
    ],
)
def test_ticks_are_whole_numbers_with_no_offset(ends, log, expected):
    assert expected in ticks(drawn(p.Points([0, 1], ends), y=p.Axis(log=log)).yaxis)


@pytest.mark.parametrize("text", ["$a_{$", r"$\x$", "_first", "<b>&--"])
def test_users_text_stays_text(text):
    axis = p.Axis(text, categories=[text, "b"])
    layers = p.Points([0, 1], [0, 1], label=text), p.Labels([0], [0], [text])
    axes = drawn(*layers, x=axis, y=axis, title=text, notes=[text, "1"])
    shown = [t for t in axes.findobj(Text) if t.get_text() == text and t.get_visible()]
    assert len(shown) == 8
    assert not any(t.get_parse_math() for t in shown)


@pytest.mark.parametrize("values", [[], [2.0], [2.0, 2.0], [np.nan, np.inf], [1e15, 1e15 + 2]])
def test_degenerate_data_still_draws(values):
    v = np.array(values)
    layers = [p.Points(v, v), p.Line(v, v), p.Band(v, v, v), p.Intervals(v, v, v, v)]
    layers += [p.Squares(v, v, v), p.Labels(v, v, ["a"] * len(v))]
    assert figures.picture(p.Plot([p.Panel(layers)]), "png", 30).startswith(b"\x89PNG")


def test_a_scatter_matrix_shares_each_variables_scale(plots):
    first, below, _, _, diagonal, *_ = figures.draw(plots["matrix"]).axes
    assert first.get_xlim() == below.get_xlim()
    assert below.get_ylim() == diagonal.get_xlim()


def test_many_points_make_a_small_file():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    assert len(figures.picture(p.Plot([p.Panel([p.Points(x, y)])]), "svg")) < 500_000


def test_threads_get_the_same_picture(plots):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(figures.picture, [plots["density"]] * 3, ["svg"] * 3))) == 1


def test_a_forest_too_dense_for_its_notes_leaves_them_out():
    def notes_shown(count):
        rows = p.Axis(categories=list(map(str, range(count))))
        return len(drawn(p.Rule(x=0), y=rows, notes=rows.categories).texts)

    assert (notes_shown(5), notes_shown(100)) == (5, 0)
