"""One lab and one window serve all the tests. Each test first writes the files that it runs."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from lab_window import PATIENCE_MS, Window, serving

FILES = {
    "own.yaml": "workload: [program.c]\nunused: [kernel.py, program.f90]\n",
    "kernel.py": "",
    "program.c": "",
    "program.f90": "",
    "copy.py": "raise SystemExit('this is not the standard library')\n",
}


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="session")
def address(home):
    with serving(home, "own.yaml") as printed:
        yield printed


@pytest.fixture(scope="session")
def _browser_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium")


@pytest.fixture(scope="module")
def _window(address, _browser_path):
    """Playwright keeps an event loop running, so it must end before other modules' tests."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_browser_path)
        size = {"width": 1280, "height": 1400}
        yield Window(browser.new_page(viewport=size, reduced_motion="reduce"), address)


@pytest.fixture
def window(_window):
    _window.tab("Chip")  # which asks for no slower stage
    _window.noise.clear()
    yield _window
    assert not _window.noise
