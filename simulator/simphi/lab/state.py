"""The state of the lab, and what a user can do to it.

It lives in the server, so a reload loses nothing and every window shows the same work.
"""

import asyncio
from collections.abc import Callable, Mapping

from nicegui import background_tasks

from simphi.advice.survey.records import Recommendation
from simphi.lab.jobs import ScenarioOutline
from simphi.lab.opening import open_example
from simphi.lab.project import Project
from simphi.lab.runner import Runner
from simphi.lab.runs import Run
from simphi.report.text import setting_text

_TYPING_PAUSE_S = 0.2
_DETAILS_AFTER_S = 0.04  # in which the browser shows the answer


class Lab:
    """Each page adds a listener, which is called twice after a change.

    The first call, with False, is for the answer. The second is for the details.
    """

    def __init__(self, project: Project) -> None:
        self.project, self.projects = project, {project.name: project}
        self.runner = Runner(self.notify)
        self.listeners: list[Callable[[bool], None]] = []
        self._due: dict[bool, asyncio.TimerHandle] = {}
        self.pinned: Run | None = None
        self.is_dark: bool | None = None  # None: as the system is
        self.tab, self.file = "", ""  # the last that were chosen, for a page that is reloaded

    def start(self) -> None:
        background_tasks.create(self.runner.follow())
        self.run()

    @property
    def outline(self) -> ScenarioOutline | None:
        return self.runner.timed.outcome.outline if self.runner.timed else None

    def notify(self) -> None:
        loop = asyncio.get_running_loop()
        for details in {False, True} - self._due.keys():
            self._due[details] = loop.call_later(_DETAILS_AFTER_S * details, self._call, details)

    def _call(self, details: bool) -> None:
        del self._due[details]
        for listener in list(self.listeners):
            listener(details)

    def run(self, pause: float = 0.0) -> None:
        self.runner.request(self.project.job(), pause)
        self.notify()

    def open(self, name: str) -> None:
        """The project that was open keeps its edits, for when it is opened again."""
        if name not in self.projects:
            self.projects[name] = open_example(name, self.project.home)
        self.project, self.tab, self.file = self.projects[name], "", ""
        self.runner.latest = self.runner.timed = None
        self.run()

    def type(self, file: str, text: str) -> None:
        if text != self.project.files[file].text:
            self.project.change(f"typing in {file}", {file: text}, merges=True)
            self.run(_TYPING_PAUSE_S)

    def set(self, key: str, value: str | None) -> None:
        self._change(f"setting {key}", self.project.with_keys({key: value}), merges=True)

    def apply(self, advice: Recommendation) -> None:
        keys = {key: setting_text(value) for key, value in advice.settings.items()}
        self._change(f"the advice {advice.id}", self.project.with_keys(keys) | advice.sources)

    def undo(self) -> None:
        self.project.undo()
        self.run()

    def redo(self) -> None:
        self.project.redo()
        self.run()

    def pin(self, run: Run | None) -> None:
        self.pinned = run
        self.notify()

    def _change(self, label: str, texts: Mapping[str, str], merges: bool = False) -> None:
        if any(self.project.files[name].text != text for name, text in texts.items()):
            self.project.change(label, texts, merges)
            self.run()
