"""What `--out` writes, with its pages in a real browser."""

import json
import shutil
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import simphi
from host_programs import run_program
from sample_results import sample_result, sample_sweep
from simphi.cli import main
from simphi.diagnostics import Diagnostic, Position
from simphi.lab.views.rendering import render as lab_view
from simphi.offload.timeline import Span
from simphi.report.comparison import tables
from simphi.report.dots import dots
from simphi.report.files import run_files
from simphi.report.page import notebook_view, run_page, sweep_page
from simphi.report.spans import stalls
from simphi.report.summary import summary
from simphi.report.text import with_quotes
from simphi.report.trace import trace
from simphi.result.comparison import Comparison
from simphi.result.record import OffloadReport, TimeSplit

HOSTILE = '</code><script>document.title = "taken"</script><img src="http://localhost:1/x"> $_$'
KERNEL = f"""\
import numpy as np
from numba import prange

def inputs(n=200_000):
    return dict(a=np.zeros(n), b=np.ones(n))

def kernel(a, b):
    for i in prange(len(a)):  # {HOSTILE}
        a[i] = np.exp(b[i])
"""
PHONE = {"width": 360, "height": 740}
A4 = {"width": 700, "height": 1000}  # within its margins
IMAGES = """[...document.images].map(
    x => [x.getBoundingClientRect().left, x.getBoundingClientRect().right, x.naturalWidth])"""


def command(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has `run` and `sweep`, for a kernel with markup in its source and its file's name."""
    folder = tmp_path_factory.mktemp("out")
    (kernel := folder / "<b>$_$ & ядро.py").write_text(KERNEL)
    assert command("run", kernel, "--set", "offload.chunks=4", "--out", folder / "run") == 0
    axes = "--sweep", "threads=1..64*4", "--sweep", "memory=ddr,mcdram"
    assert command("run", kernel, *axes, "--out", folder / "sweep") == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_the_pages_work_offline_on_a_phone_and_the_files_are_whole(folder, browser):
    page = browser.new_page(viewport=PHONE)
    noise = []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda x: x.url.startswith(("file:", "data:")) or noise.append(x.url))
    for name, figures in (("sweep", 2), ("run", 5)):
        page.goto((folder / name / "report.html").as_uri())
        assert page.title().startswith("<b>$_$ & ядро.py")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert (
            page.evaluate("[...document.images].map(x => x.naturalWidth > 0)") == [True] * figures
        )
        for left, right, drawn in page.evaluate(IMAGES):
            assert left >= 0 and right <= PHONE["width"] and right - left > 0.8 * drawn
        answer = page.locator(".answer")
        assert "warm call" in answer.inner_text() and answer.bounding_box()["y"] < 250
    assert HOSTILE in page.inner_text("body")
    assert "hidden behind computing" in answer.inner_text()
    assert "`" not in page.inner_text("body") and page.locator("ol code").count()
    links = page.evaluate("[...document.links].map(x => x.getAttribute('href'))")
    assert any(link.startswith("#advice-") for link in links)
    assert all(page.locator(link).count() == 1 for link in links)
    page.click("td a[href^='#advice-']")
    assert -1 < page.locator(":target").bounding_box()["y"] < PHONE["height"]
    assert not noise
    assert (folder / "run/roofline.png").read_bytes().startswith(b"\x89PNG")
    events = json.loads((folder / "run/trace.json").read_text())["traceEvents"]
    lanes = {x["tid"]: x["args"]["name"] for x in events if x["name"] == "thread_name"}
    assert lanes == {1: "host", 2: "to card 0", 3: "card 0", 4: "from card 0"}
    spans = [x for x in events if x["ph"] == "X"]
    result = json.loads((folder / "run/result.json").read_text())
    assert max(x["ts"] + x["dur"] for x in spans) == pytest.approx(
        1e6 * result["warm_call_s"], 1e-3
    )
    for _, own in groupby(spans, key=lambda x: x["tid"]):
        assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(own))


def test_a_printed_sweep_has_all_its_columns_and_whole_numbers(browser):
    keys = {f"machine.link.a_rather_long_key_{k}": ["granularity=fine,compact"] for k in range(5)}
    sweep = sample_sweep(lambda threads, *_: 1 / threads, threads=[1, 3], **keys)
    page = browser.new_page(viewport=A4)
    page.set_content(sweep_page(sweep, {}))
    page.emulate_media(media="print")
    check = page.get_by_role("cell", name="match").last.bounding_box()
    assert check["x"] + check["width"] <= A4["width"]
    lines = """cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    }"""
    assert page.get_by_role("cell", name="3.00").evaluate(lines) == 1


def test_every_view_states_errors_and_shows_neither_backticks_nor_colour_codes():
    error = Diagnostic("data-race", "error", Position("k.py", 3), "\x1b[1mUse `<b>private</b>`.")
    offload = OffloadReport(split=TimeSplit(0.004, 0.001, 0, 0, 0, 0, hidden_transfer_s=0.003))
    streams = {"stdout": "\x1b[1;32mPASSED\x1b[0m\x1b[K\r\n", "stderr": "\x1b[31mbad\x1b(B\x1b[m"}
    result = sample_result(diagnostics=(error,), offload=offload, **streams)
    for page in (run_page(result, {}), notebook_view(result)):
        assert page.index("1, so the program is wrong") < page.index("75%") < page.index("match")
        assert "<code>&lt;b&gt;private&lt;/b&gt;</code>" in page and "`" not in page
        assert "<pre>PASSED\n</pre>" in page and "<pre>bad</pre>" in page
        assert "x1b" not in page.split("<figure>")[0] + summary(result)
    in_lab = lab_view("problems", problems=[error], more=0)
    assert "Use <code>" in in_lab and "x1b" not in in_lab
    assert with_quotes(error.message) == "Use \u201c<b>private</b>\u201d."
    rows = tables(Comparison(result, sample_result()))["Figures"]
    assert ["errors", "1", "-"] in rows and ["transfer hidden", "75%", "-"] in rows
    sweep = sample_sweep(lambda threads: 1 / threads if threads < 9 else None, threads=[1, 2, 9])
    wrong = replace(sweep, points=(replace(sweep.points[0], result=result), *sweep.points[1:]))
    page = sweep_page(wrong, {})
    assert page.index("wrong at 1 point") < page.index("Best") and "`" not in page


def test_out_keeps_what_simphi_did_not_write(tmp_path, capfd):
    arguments = "run", "triad", "--set", "check=off", "--sweep", "threads=1", "--out", tmp_path
    (tmp_path / "notes.txt").write_text("mine")
    assert command(*arguments) == command(*arguments) == 0
    (tmp_path / "report.html").write_text("edited")
    assert command(*arguments) == 2
    assert "report.html" in capfd.readouterr().err
    assert [(tmp_path / x).read_text() for x in ("notes.txt", "report.html")] == ["mine", "edited"]


def test_a_hundred_thousand_events_give_a_small_page():
    lanes = ("to card 0", "transfer"), ("card 0", "compute")
    spans = tuple(Span(*lanes[k % 2], "x", k * 1e-6, (k + 1) * 1e-6) for k in range(100_000))
    files = run_files(sample_result(offload=OffloadReport(cards=1, timeline=spans)))
    assert len(files["report.html"]) < 5e6
    assert files["trace.json"].count(b'"X"') == 100_000


def test_a_dot_has_its_loops_intensity_and_rate_also_at_zero_and_infinity():
    loop = sample_result().loops[0]
    result = sample_result(loops=(loop, replace(loop, flops=0), replace(loop, memory_bytes=0)))
    assert [dot[1:] for dot in dots(result, classic=True)] == [(1 / 16, 10), (0, 0), (inf, 10)]
    assert dots(result, classic=False)[0].intensity == 1 / 12


def test_a_card_stalls_while_only_its_link_works():
    lanes = {
        "to card 0": [Span("to card 0", "transfer", "x", 0, 3)],
        "card 0": [Span("card 0", "compute", "f", 2, 5)],
        "from card 0": [Span("from card 0", "transfer", "y", 6, 7)],
    }
    assert list(stalls("card 0", lanes)) == [(0, 2), (6, 7)]


def test_a_hazard_is_marked_in_the_timeline_and_the_trace(tmp_path):
    result = run_program(tmp_path, "host.offload(bump, x, signal=x)\nx[0] = 1\nhost.wait(x)")
    (mark,) = result.figures()["timeline"].axes[0].texts
    assert mark.get_text().startswith("overwritten-in-flight, line ")
    assert any(event.get("cat") == "hazard" for event in trace(result)["traceEvents"])


def test_a_result_shows_itself_in_a_notebook():
    result = simphi.run("triad", check=False)
    assert all(isinstance(figure, Figure) for figure in result.figures().values())
    assert "MCDRAM" in result._repr_html_() and "<img" in result._repr_html_()


def test_compare_takes_a_stored_result_and_says_what_changed(tmp_path, capfd):
    slow, fast = (simphi.run("triad", memory=name, check=False) for name in ("ddr", "mcdram"))
    for name, result in (("a.json", slow), ("b.json", fast)):
        Path(tmp_path, name).write_text(json.dumps(result.to_dict()))
    assert command("compare", tmp_path / "a.json", tmp_path / "b.json", "--json") == 0
    found = json.loads(capfd.readouterr().out)
    assert found["speedup"] == slow.warm_call_s / fast.warm_call_s
    assert found["settings"] == [{"name": "memory", "a": "ddr", "b": "mcdram"}]
    assert (found["causes"][0]["name"], found["a"]) == ("memory", slow.to_dict())
    assert command("compare", "triad", "triad", "--set", "check=off", "--set-b", "memory=ddr") == 0
    assert f"{found['speedup']:.2f} times" in capfd.readouterr().out
    (tmp_path / "a.json").write_text("[1, 2")
    assert command("compare", tmp_path / "a.json", "triad") == 2
