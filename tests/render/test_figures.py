from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from slopewise.document import plots as p
from slopewise.render import figures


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
