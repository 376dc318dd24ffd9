"""Starts `simphi lab`, and drives its page in Chromium as a user would.

Every gesture waits until the lab has taken it, so nothing depends on how fast the computer is.
"""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 240_000
_ENDED = ":is([data-state=ready], [data-state=refused])"


@contextmanager
def serving(folder, *words):
    """Yields the address. The lab must then close at Ctrl-C, having shown no traceback."""
    command = [sys.executable, "-P", "-m", "simphi", "lab", *words, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as lab:
        try:
            yield lab.stdout.readline().strip()
        finally:
            lab.send_signal(signal.SIGINT)
            try:
                errors = lab.communicate(timeout=PATIENCE_MS / 1000)[1]
            finally:
                lab.kill()
    assert lab.returncode == 0 and "Traceback" not in errors, errors


class Window:
    """`noise` collects the page's errors, and its requests to anywhere but the lab."""

    def __init__(self, page, address):
        self.page, self.address, self.noise = page, address, []
        own = address.partition("?")[0], "data:", "blob:"
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: self.noise.append(message.text))
        page.on("pageerror", lambda error: self.noise.append(error))
        page.on("request", lambda x: x.url.startswith(own) or self.noise.append(x.url))
        page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_selector(f"#answer{_ENDED}")

    @contextmanager
    def changing(self, settles=True):
        """Around one gesture that asks for a run."""
        before = self.page.get_attribute("#answer", "data-request")
        yield
        self.page.wait_for_selector(f"#answer:not([data-request='{before}'])")
        if settles:
            self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.page.locator(".details").get_by_role("tab", name=name).click()

    def panel(self):
        return self.page.locator(".panel:visible")

    def editor(self, name):
        self.page.locator(".source").get_by_role("tab", name=name).click()
        editor = self.page.locator(f".editors [data-name='{name}'] .cm-content")
        editor.wait_for()
        return editor

    def text(self, name):
        """Of a file that is short enough to be on the screen."""
        lines = self.editor(name).locator(".cm-line")
        return "\n".join(lines.all_text_contents())

    def shows(self, name, text):
        """Waits for that text, which may reach the editor after a run has begun."""
        lines = [re.compile(f"^{re.escape(line)}$") for line in text.split("\n")]
        expect(self.editor(name).locator(".cm-line")).to_have_text(lines)

    def paste(self, name, text):
        self.editor(name).focus()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def write(self, name, text, settles=True):
        if self.text(name) != text:
            with self.changing(settles):
                self.paste(name, text)

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).locator("xpath=ancestor::label").click()
        with self.changing():
            self.page.get_by_role("option", name=option, exact=True).click()

    def open(self, name):
        self.button("Examples").click()
        with self.changing():
            self.page.click(f".examples [data-name='{name}'] >> nth=0")

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        return download.value.path().read_text()

    def points_at(self, file, line):
        self.page.wait_for_selector(f"[data-name='{file}'] .pointed[data-number='{line}']")

    @property
    def seconds(self):
        return float(self.page.get_attribute("#time", "data-seconds"))
