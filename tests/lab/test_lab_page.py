"""Each part of the lab's page, and its faults, in a real browser."""

import json
import os
import re

import pytest
from playwright.sync_api import expect

from simphi.units import format_time

KERNEL = """\
import numpy as np
from numba import prange

def inputs(n=20_003):
    return {"y": np.zeros(n), "x": np.arange(n) % 3.0}

def kernel(y, x):
    for i in prange(len(x)):
        if x[i] > 0:
            y[i] = np.exp(x[i])
"""
PYTHON = "workload: kernel.py  # mine\nthreads: 8\n"
MARKUP = "</script><img src=x onerror=alert(1)> `${alert(2)}` {{ 1 + 1 }}"
PROGRAM = f"""\
#include <stdio.h>
#define N 2000
float a[N], b[N];
int main(void) {{
    float *x = a, *y = b;
#pragma offload_transfer target(mic:0) in(x : length(N) free_if(0)) signal(x)
    x[0] = 1;
#pragma offload target(mic:0) wait(x) nocopy(x) nocopy(y : length(N) alloc_if(1))
    for (int i = 0; i < N; i++) y[i] = x[i] + 1;
    x[1] = 2;
#pragma offload_transfer target(mic:0) out(y : length(N) alloc_if(0))
    puts("{MARKUP}");
}}
"""
FORTRAN = """\
program sums
  integer, parameter :: n = 1000
  real :: a(n)
  do i = 1, n
    a(i) = i
  end do
  print *, a(n)
end program
"""


@pytest.fixture
def kernel(window):
    window.write("kernel.py", KERNEL, settles=False)
    window.write("own.yaml", PYTHON)
    window.settle()
    return window


def saved(window):
    """It has been saved once no file is marked as edited."""
    window.button("Save").click()
    expect(window.page.locator(".source .q-tabs")).not_to_contain_text("\N{BULLET}")


def as_json(window, home, command, monkeypatch):
    """What the exported command prints, which must be what the page has."""
    saved(window)
    window.button("Export").click()
    words = window.page.inner_text("#command").split()
    shown = json.loads(window.download("result.json"))
    window.page.keyboard.press("Escape")
    monkeypatch.chdir(home)
    result = json.loads(command(*words[1:], "--json")[1])
    assert shown == result and window.seconds == result["warm_call_s"]
    return result


def test_the_controls_write_the_scenario_and_give_the_figures_of_json(
    kernel, home, command, monkeypatch
):
    window, page = kernel, kernel.page
    with window.changing():
        page.get_by_role("slider", name="Threads").press("ArrowRight")
    choices = {"Affinity": "compact", "Schedule": "dynamic,16", "Memory": "ddr", "SIMD": "256"}
    for label, option in choices.items():
        window.choose(label, option)
    with window.changing():
        page.get_by_role("switch", name="Offload").click()
    with window.changing():
        page.get_by_role("slider", name="Chunks").press("ArrowRight")
    window.choose("Buffers", "2")
    for label, text in (("Compiler options", "icc -O3 -xMIC-AVX512"), ("n", "3e4")):
        with window.changing():
            page.get_by_label(label, exact=True).fill(text)
    result = as_json(window, home, command, monkeypatch)
    assert (home / "own.yaml").read_text() == (
        "workload: kernel.py  # mine\nthreads: 9\naffinity: compact\nschedule: dynamic,16\n"
        "memory: ddr\nsimd: 256\noffload: {chunks: 2, buffers: 2}\n"
        "compiler: icc -O3 -xMIC-AVX512\nparams: {n: 3e4}\n"
    )
    seconds, band, (loop,) = result["warm_call_s"], result["uncertainty"], result["loops"]
    low, high = (format_time(seconds * band[end]) for end in ("low", "high"))
    for text in (format_time(seconds), f"{low} to {high}", f"{result['bound']}: "):
        assert text in page.inner_text("#answer")
    mark = window.editor("kernel.py").locator("[data-number='8']").get_attribute("data-mark")
    assert mark.split() == [f"{loop['time_s'] / seconds:.0%}", "\N{MULTIPLICATION SIGN}4"]

    page.wait_for_selector("#curve[data-whole=true]")
    assert float(page.get_attribute("#curve .present", "data-seconds")) == seconds
    words = "run", "own.yaml", "--json", "--set", "threads=67", "--set", "check=false"
    dot = page.get_attribute("#curve [data-threads='67']", "data-seconds")
    assert float(dot) == json.loads(command(*words)[1])["warm_call_s"]

    window.choose("Machine", "knc-7120p")  # which has no DDR
    expect(page.locator("#problems")).to_contain_text("has no 'ddr' mode")


def test_each_view_shows_the_run_and_leads_to_the_source(kernel):
    window, panel = kernel, kernel.panel()

    def click(selector, line):
        window.editor("own.yaml")
        panel.locator(selector).first.click()
        window.points_at("kernel.py", line)

    expect(panel.locator(".core:not(.idle)")).to_have_text([str(k) for k in range(8)])
    expect(panel.locator(".core")).to_have_count(68)
    click(".core", 8)
    window.tab("Instructions")
    click("tr:has-text('exp')", 10)
    window.tab("Roofline")
    expect(panel).to_contain_text("MCDRAM")
    click(".dot", 8)
    window.tab("Lanes")
    masked = panel.locator(".lanes >> nth=0 >> tr:has-text('store y') td")
    expect(masked).to_have_text(["·", "1", "2", "·", "4", "5", "·", "7"])
    click(".lanes", 8)
    window.tab("Timeline")
    click(".lane .compute", 8)
    whole = panel.locator(".ticks").inner_text()
    window.button("Zoom in").press("Enter")
    expect(panel.locator(".ticks span").first).not_to_have_text(re.compile("^0 "))
    window.button("Show all").click()
    expect(panel.locator(".ticks")).to_have_text(whole, use_inner_text=True)


def test_a_c_program_has_its_hazard_its_steps_and_its_output_as_text(
    window, home, command, monkeypatch
):
    window.write("program.c", PROGRAM, settles=False)
    window.write("own.yaml", "workload: program.c\n")
    panel, page = window.panel(), window.page
    as_json(window, home, command, monkeypatch)
    message = window.editor("program.c").locator(".has-error").get_attribute("data-message")
    assert "may not have finished" in message and "is wrong" in page.inner_text("#fault")

    window.tab("Steps")
    states = [
        {"x": ["current", "empty"]},
        {"x": ["current", "current"], "y": ["stale", "newer"]},
        {"x": ["current", "stale"], "y": ["current"]},
    ]
    for number, expected in enumerate(states):
        if number:
            window.button("Next step").click()
            window.points_at("program.c", (6, 8, 11)[number])
        for name, words in expected.items():
            expect(panel.locator(f"[data-array={name}] .state")).to_have_text(words)
        expect(panel.locator(".flight")).to_have_count(int(number == 0))

    window.tab("Timeline")
    mark, lane = (panel.locator(x).first.bounding_box() for x in (".hazard", "[data-lane]"))
    assert mark["y"] + mark["height"] <= lane["y"]
    assert "hidden behind computing" in page.inner_text("#answer")
    panel.locator(".lane .hazard").first.click()
    window.points_at("program.c", 7)
    panel.locator("[data-lane='from card 0'] .transfer").dispatch_event("click")
    window.points_at("program.c", 11)

    window.tab("Output")
    expect(panel.locator(".printed")).to_have_text(MARKUP)
    page.reload()
    window.settle()
    expect(panel.locator(".printed")).to_have_text(MARKUP)
    window.shows("program.c", PROGRAM)
    assert not page.locator("img").count()


def test_fortran_has_its_constants_as_params(window):
    window.write("program.f90", FORTRAN, settles=False)
    window.write("own.yaml", "workload: program.f90\ncheck: false\n")
    with window.changing():
        window.page.get_by_label("n", exact=True).fill("77")
    window.tab("Output")
    expect(window.panel().locator(".printed")).to_contain_text("77.0")


def test_advice_is_applied_with_its_gain_and_undone(window):
    serial = KERNEL.replace("in prange", "in range")
    window.write("kernel.py", serial, settles=False)
    window.write("own.yaml", PYTHON)
    window.settle()
    before, panel = window.seconds, window.panel()
    window.button("Pin").click()
    window.tab("Advice")
    advice = panel.locator("[data-id=parallelize]")
    advice.get_by_role("button", name="Apply").wait_for()
    promised = advice.locator("header b").inner_text()
    with window.changing(settles=False):
        advice.get_by_role("button", name="Apply").click()
    window.tab("Compare")
    window.settle()
    window.shows("kernel.py", KERNEL)
    assert promised == f"{before / window.seconds:#.3g} times as fast"
    expect(window.page.locator("#change")).to_contain_text(f"This run is {promised}")
    expect(panel.locator(".comes")).to_have_text("+    for i in prange(len(x)):")
    window.button("Unpin").click()
    with window.changing():
        window.button("Undo").click()
    window.shows("kernel.py", serial)
    assert window.seconds == before


def test_advice_on_a_setting_is_written_into_the_scenario(kernel):
    window = kernel
    window.write("own.yaml", f"{PYTHON}affinity: compact\n")
    before = window.seconds
    window.tab("Advice")
    advice = window.panel().locator("[data-id=affinity]")
    promised = advice.locator("header b").inner_text()
    with window.changing(settles=False):
        advice.get_by_role("button", name="Apply").press("Enter")
    window.tab("Chip")
    window.settle()
    window.shows("own.yaml", f"{PYTHON}affinity: balanced\n")
    assert promised == f"{before / window.seconds:#.3g} times as fast"


def test_an_exercise_has_its_handout_its_hints_and_its_check(window, home):
    window.open("09-schedules")
    page, panel = window.page, window.panel()
    try:
        expect(panel).to_contain_text("To pass")
        page.get_by_role("button", name="Hint 1 of").click()
        expect(panel.locator(".hints")).to_contain_text("Hint 1.")
        assert "Hint 2." not in panel.inner_text()
        window.button("Check my work").click()
        expect(page.locator("#grade")).to_contain_text("Not passed yet")
        window.choose("Schedule", "static,1")
        expect(page.locator("#grade")).to_contain_text("changed the work since")
        window.button("Check my work").click()
        page.wait_for_selector("#grade[data-passed=true]")
        assert not (home / "09-schedules").exists()
        saved(window)
        assert {"README.md", "assignment.yaml"} < {x.name for x in home.glob("09-schedules/*")}
    finally:
        window.open("own.yaml")


@pytest.mark.parametrize(
    ("start", "said"),
    [
        ("def broken(:\n", "python-syntax"),
        ("import ctypes; ctypes.string_at(0)\n", "crashed"),
        ("raise KeyboardInterrupt\n", "crashed"),
    ],
)
def test_a_fault_costs_only_its_run(kernel, start, said):
    window, page, before = kernel, kernel.page, kernel.seconds
    window.write("kernel.py", start + KERNEL)
    expect(page.locator("#problems")).to_contain_text(said)
    expect(page.get_by_text("Out of date")).to_be_visible()
    assert window.seconds == before and page.get_attribute("#answer", "data-stale") == "true"


def test_an_endless_run_gives_way_to_an_edit_or_to_stop(kernel, tmp_path):
    """The endless code holds a pipe open, whose end shows that its process has been ended."""
    window, page, before = kernel, kernel.page, kernel.seconds
    os.mkfifo(pipe := tmp_path / "alive")
    endless = f"import time\npipe = open({str(pipe)!r}, 'w')\nwhile True: time.sleep(1)\n{KERNEL}"
    window.write("kernel.py", endless, settles=False)
    with open(pipe) as alive:
        expect(page.get_by_text("Out of date")).to_be_visible()
        window.button("Stop").click()
        assert alive.read() == ""
    expect(page.locator("#problems")).to_contain_text("You have stopped")
    with window.changing(settles=False):
        page.keyboard.press("Control+Enter")
    with open(pipe) as alive:
        window.write("kernel.py", KERNEL)
        assert alive.read() == ""
    assert window.seconds == before and page.get_attribute("#answer", "data-stale") == "false"


def test_files_are_written_only_on_save_and_never_over_another_change(kernel, home):
    window, page, path = kernel, kernel.page, home / "kernel.py"
    saved(window)
    mine, theirs = f"{KERNEL}open('made.txt', 'w')  # 🙂\n", f"{KERNEL}# theirs\n"
    window.write("kernel.py", mine)
    page.reload()
    window.settle()
    window.shows("kernel.py", mine)
    assert path.read_text() == KERNEL and not (home / "made.txt").exists()

    path.write_text(theirs)
    page.keyboard.press("Control+s")
    expect(page.get_by_text("kernel.py changed outside the lab")).to_be_visible()
    with window.changing(settles=False):
        window.button("Load from the disk").click()
    window.shows("kernel.py", theirs)
    assert path.read_text() == theirs
    with window.changing():
        window.button("Undo").click()
    saved(window)
    assert path.read_text() == mine

    window.button("Export").click()
    assert window.download("The scenario") == PYTHON
    report = window.download("report.html")
    page.keyboard.press("Escape")
    assert format_time(window.seconds) in report and "np.exp(x[i])" in report


def test_the_page_fits_its_window_in_light_and_dark(kernel):
    page, size = kernel.page, kernel.page.viewport_size
    for width, height, shade in ((1280, 720, "dark"), (1920, 1080, "light")):
        page.set_viewport_size({"width": width, "height": height})
        kernel.button("Light or dark").press("Enter")
        page.wait_for_selector(f"body.body--{shade}")
        extent = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        page.wait_for_function(f"{extent}.join() == '{width},{height}'")
    page.set_viewport_size(size)
    kernel.editor("kernel.py").focus()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.get_by_role("slider", name="Threads")).to_be_focused()
