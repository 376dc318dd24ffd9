"""What the figures show, read from matplotlib's own objects."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from sample_results import sample_result, sample_sweep
from simphi.offload.timeline import Hazard, Span
from simphi.report.computer import computer_plot
from simphi.report.drawing import COLOURS, NARROW, ORANGE, WIDE
from simphi.report.figures import figures
from simphi.report.figures.sweeps import sweep_figures
from simphi.report.ticks import log_ticks, tick_text
from simphi.report.validation import validation_plot
from simphi.result.record import OffloadReport, Roofs
from simphi.validate.computer import ComputerValidation, MeasuredPoint
from simphi.validate.programs import ProgramValidation
from simphi.validate.published import PublishedPoint, Validation

THREADS = [34, 68, 136, 272]
ROOFS = Roofs({"scalar": 1e11, "vector": 8e11}, {"L1": 4e12, "MCDRAM": 4e11}, 8)
NAMES = "_x", "a$b$c", "a_long_name_" * 8


def affinity(threads, affinity):
    """`compact` is the slowest, and gains most from more threads."""
    return 1e-3 * (136 / threads if affinity == "compact" else 0.5)


def racing():
    spans = (
        Span("card 0", "startup", "", 0, 1),
        Span("host", "allocation", "x", 1, 1.003),
        Span("to card 0", "transfer", "x", 1.003, 1.00301),
        Span("card 0", "compute", "f", 1.00301, 1.02),
        Span("from card 0", "transfer", "x", 1.02, 1.02001),
    )
    times = {"data-race": 1.003, "read-before-wait": 1.003, "overwritten-in-flight": 1.02001}
    hazards = tuple(Hazard(time, id, 20) for id, time in times.items())
    loops = tuple(replace(sample_result().loops[0], function=name) for name in NAMES)
    offload = OffloadReport(cards=1, timeline=spans, hazards=hazards)
    return sample_result(offload=offload, loops=loops, roofs=ROOFS)


def texts(figure):
    return [x for x in figure.findobj(Text) if x.get_visible() and x.get_text()]


def words(figure):
    return " ".join(" ".join(text.get_text() for text in texts(figure)).split())


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255


def has_colour(image, colour):
    return (np.abs(image - to_rgb(colour)).max(axis=-1) < 0.08).any()


def around(axes, image, x, y, reach):
    column, row = axes.transData.transform((x, y)).round().astype(int)
    return image[row - reach : row + reach + 1, column - reach : column + reach + 1]


def assert_labelled(figure):
    every = (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis))
    logarithmic = [axis for axis in every if axis.get_scale() == "log"]
    assert logarithmic
    for axis in logarithmic:
        low, high = sorted(axis.get_view_interval())
        assert sum(low <= tick <= high for tick in axis.get_majorticklocs()) >= 3


def test_all_speed_ups_have_one_baseline_and_the_column_keeps_its_own():
    sweep = sample_sweep(affinity, threads=THREADS, affinity=["compact", "scatter"])
    figure = sweep_figures(sweep)["scaling"]
    compact, scatter = (list(line.get_ydata()) for line in figure.axes[1].lines)
    assert (compact, scatter) == ([1, 2, 4, 8], [8, 8, 8, 8])
    assert "over threads=34, affinity=compact (4 ms)" in words(figure)
    assert [point.speedup for point in sweep.points[1::2]] == [1, 1, 1, 1]


def test_a_speed_up_is_never_over_another_problem():
    keys = {"threads": [1, 2, 4], "params.n": [1, 100], "memory": ["ddr", "mcdram"]}

    def seconds(threads, n, memory):
        is_refused = (threads, n, memory) == (1, 100, "ddr")
        return None if is_refused else n / threads / (2 if memory == "mcdram" else 1)

    figure = sweep_figures(sample_sweep(seconds, **keys))["scaling"]
    assert "over threads=1, memory=mcdram at the same params.n" in words(figure)
    assert "Without 1 wrong or impossible point" in words(figure)
    assert [max(max(x.get_ydata()) for x in axes.lines) for axes in figure.axes[1::2]] == [4, 4]


def test_panels_of_one_kind_share_their_scales():
    keys = {"threads": THREADS, "machine": ["a", "b"], "memory": ["ddr", "mcdram"]}
    sweep = sample_sweep(lambda t, machine, _: (30 if machine == "a" else 1) / t, **keys)
    curves, drawn = sweep_figures(sweep)["scaling"].axes, figures(racing())
    rooflines = [drawn[name].axes[0] for name in ("roofline", "roofline-classic")]
    for first, second in (curves[::2], curves[1::2], rooflines):
        assert (first.get_xlim(), first.get_ylim()) == (second.get_xlim(), second.get_ylim())


def test_the_panels_of_validation_share_their_scales_and_have_labels():
    def timed(seconds):
        return MeasuredPoint("", "", {}, 1, 0, seconds, 0, seconds, 0, 0, False, None, "match", [])

    def published(group, value, error):
        return PublishedPoint("", group, "GB/s", value, 0, error, 0, error, "", "", "")

    computer = computer_plot([ComputerValidation("m", [timed(x)]) for x in (2e-6, 3e-3)])
    points = [published("a", 170, 0.01), published("a", 171, 0.02), published("b", 6, 4)]
    points[0] = replace(points[0], roofline_error=-1)
    benchmarks = validation_plot(Validation(points), ProgramValidation([]))
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in computer.axes}) == 1
    assert len({axes.get_ylim() for axes in benchmarks.axes}) == 1
    assert_labelled(computer)
    assert_labelled(benchmarks)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.floats(-12, 12), st.floats(-2, 1.3), st.integers(6, 10))
def test_any_logarithmic_range_gets_several_distinct_labels(start, span, most):
    low, high = 10**start, 10 ** (start + 10**span)
    ticks = log_ticks(low, high, most)
    assert 3 <= len(set(map(tick_text, ticks))) == len(ticks) <= most
    assert low <= ticks[0] and ticks[-1] <= high
    assert [float(tick_text(x).replace(",", "")) for x in ticks] == pytest.approx(ticks, 1e-9, 0)


@pytest.mark.parametrize("ratio", [1, 1.001, 1.6, 5.6, 1e4])
def test_the_axes_and_the_colour_bar_of_a_sweep_have_labels_near_the_data(ratio):
    def seconds(threads, _):
        return 5.85e-4 * (ratio if threads == 34 else 1)

    for figure in sweep_figures(sample_sweep(seconds, threads=THREADS, simd=[1, 2])).values():
        assert_labelled(figure)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_equal_curves_are_all_seen(count):
    sweep = sample_sweep(lambda *_: 1e-3, threads=list(range(1, 60)), simd=list(range(count)))
    figure = sweep_figures(sweep)["scaling"]
    figure.set_dpi(200)
    image = pixels(figure)
    for axes, colour in product(figure.axes, COLOURS[:count]):
        assert has_colour(around(axes, image, 30, 1, 30), colour)


def test_equal_dots_are_all_seen_and_any_name_is_in_the_legend():
    figure = figures(racing())["roofline"]
    figure.set_dpi(200)
    near = around(figure.axes[0], pixels(figure), 1 / 12, 10, 30)
    assert all(has_colour(near, colour) for colour in COLOURS[: len(NAMES)])
    entries = [text.get_text() for text in figure.legends[0].get_texts()]
    assert entries[:2] == ["_x, line 9", r"a\$b\$c, line 9"]
    assert_labelled(figure)


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_marks_cover_neither_each_other_nor_the_shortest_transfer(width):
    figure = figures(racing(), width)["timeline"]
    image, axes = pixels(figure), figure.axes[0]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 3 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert min(box.y0 for box in boxes) > axes.transData.transform((0, -0.5))[1]
    assert "read-before-wait, line 20, at 3 ms" in words(figure)
    assert [text.xy[0] for text in axes.texts] == pytest.approx([3, 3, 20.01])
    assert all(has_colour(around(axes, image, *place, 3), ORANGE) for place in ((3, 1), (20, 3)))
    assert "to card 0 (<1%)" in words(figure)


def test_no_text_is_cut_off_at_a_phones_width():
    keys = {"threads": THREADS, "compiler": ["icc " + "-option " * 8, "gcc"]}
    curves = sweep_figures(sample_sweep(lambda threads, _: 1 / threads, **keys), NARROW)
    bars = sweep_figures(sample_sweep(len, compiler=keys["compiler"]), NARROW)
    for figure in (*figures(racing(), NARROW).values(), *curves.values(), *bars.values()):
        figure.draw_without_rendering()
        whole = figure.get_tightbbox()
        assert whole.x0 >= 0 and whole.x1 <= NARROW, figure.get_suptitle()


def test_a_figure_says_what_it_leaves_out():
    loops = tuple(replace(sample_result().loops[0], line=k) for k in range(20))
    hazards = tuple(Hazard(1.01, "data-race", k) for k in range(11))
    drawn = figures(
        replace(racing(), loops=loops, offload=replace(racing().offload, hazards=hazards))
    )
    assert "12 longest of 20 loops" in words(drawn["causes"])
    assert "8 of 11 errors" in words(drawn["timeline"])
    bars = sweep_figures(sample_sweep(len, name=["x" * k for k in range(1, 31)]))["scaling"]
    assert "24 fastest of 30 points" in words(bars)
