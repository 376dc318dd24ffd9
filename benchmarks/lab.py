"""From a gesture in the lab to the new time on the screen, against a cold `simphi run`.

The browser's own clock runs from the key press to the frame after the figure has changed, so an
edit includes the pause for typing. Each figure is the median of some gestures, against the best of
some cold runs of the same files. It needs Chromium, and exits with 1 if a ratio misses its target.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from commands import write_bytecode
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lab_window import Window, serving

GESTURES, COLD_RUNS = 5, 3
SLIDER, EDIT = 1 / 15, 1 / 2
CASES = [  # the example, the file that is edited or None for the slider, and the target
    ("triad", None, SLIDER),
    ("mandelbrot", None, SLIDER),
    ("double-buffering", None, SLIDER),
    ("triad", "triad.py", EDIT),
    ("double-buffering", "logistic.py", EDIT),
    ("c_directives", "c_directives.c", EDIT),
    ("c_double_buffering", "c_double_buffering.c", EDIT),
]
WATCH = """() => {
    const answer = () => document.querySelector("#answer").dataset;
    const before = answer().request;
    let pressed;
    addEventListener("keydown", event => pressed = event.timeStamp, {capture: true, once: true});
    window.waited = new Promise(done => new MutationObserver((_, observer) => {
        if (answer().request == before || answer().stale == "true") return;
        observer.disconnect();
        requestAnimationFrame(() => done((performance.now() - pressed) / 1000));
    }).observe(document.querySelector(".head"), {childList: true, subtree: true}));
}"""


def gesture(window, file):
    """An edit adds a line at the top, so that everything is compiled again."""
    page = window.page
    page.wait_for_selector("#curve[data-whole=true]")
    (window.editor(file) if file else page.get_by_role("slider", name="Threads")).focus()
    if file:
        page.keyboard.press("ControlOrMeta+Home")
    with window.changing():
        page.evaluate(WATCH)
        page.keyboard.press("Enter" if file else "ArrowLeft")
        return page.evaluate("window.waited")


def cold_run(scenario):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "simphi", "run", scenario], capture_output=True, check=True
    )
    return time.perf_counter() - start


def misses(window, folder, example, file, target):
    window.open(example)
    window.tab("Timeline")
    live = median(gesture(window, file) for _ in range(GESTURES))
    window.button("Save").click()
    window.page.get_by_text(f"in {folder / example}").last.wait_for()
    window.page.wait_for_selector("#curve[data-whole=true]")
    cold = min(cold_run(folder / example / "scenario.yaml") for _ in range(COLD_RUNS))
    name = f"{'An edit of' if file else 'The slider on'} {example}"
    ratio = f"{live / cold:.3f}, of at most {target:.3f}"
    print(f"{name:32} {live:.3f} s against {cold:.2f} s: {ratio}", flush=True)
    return live / cold > target


def main():
    write_bytecode()
    with TemporaryDirectory() as name, serving(name, "pi") as address, sync_playwright() as driver:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        window = Window(driver.chromium.launch(executable_path=chromium).new_page(), address)
        missed = [misses(window, Path(name).resolve(), *case) for case in CASES]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
