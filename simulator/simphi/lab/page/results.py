"""The right half of the page: the answer, the scaling curve, and the tabs of the panels."""

from nicegui import ui

from simphi.lab.page.exercise import ExercisePanel
from simphi.lab.page.panels import PANELS
from simphi.lab.page.parts import Clicked, box, view
from simphi.lab.state import Lab
from simphi.lab.views.answer import answer_view, problems_view
from simphi.lab.views.curve import curve_view


class Results:
    """It shows the last result that there is. The page dims it once it is out of date."""

    def __init__(self, lab: Lab, on_click: Clicked) -> None:
        self._lab = lab
        kinds = [*[ExercisePanel] * bool(lab.project.exercise), *PANELS]
        with box("card head"):
            ui.label("Out of date").classes("stale-tag")
            self._answer, self._curve = view(on_click), view(on_click)
            with box("overlay"):
                self._problems = view(on_click)
        with box("card details"):
            with ui.tabs().props("dense no-caps align=left").classes("bar") as self._tabs:
                for kind in kinds:
                    ui.tab(kind.title)
            self._panels = {kind.title: kind(lab, on_click) for kind in kinds}
        self._tabs.on_value_change(self._choose)
        self._tabs.value = lab.tab if lab.tab in self._panels else kinds[0].title

    def refresh_answer(self) -> None:
        runner, pinned = self._lab.runner, self._lab.pinned
        self._problems.content = problems_view(runner.latest)
        self._answer.content = answer_view(runner, pinned)
        self._curve.content = curve_view(runner.timed, pinned)

    def refresh(self) -> None:
        self._panels[str(self._tabs.value)].refresh()

    def _choose(self) -> None:
        self._lab.tab = str(self._tabs.value)
        for title, panel in self._panels.items():
            panel.root.visible = title == self._lab.tab
        self.refresh()
