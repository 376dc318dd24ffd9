"""The panels under the answer. Each has a tab, and is drawn only while that is chosen."""

from nicegui import ui
from nicegui.events import GenericEventArguments

from simphi.advice.survey.records import SurveyedResult
from simphi.lab.page.parts import Clicked, box, button, icon_button, view
from simphi.lab.runs import Run
from simphi.lab.state import Lab
from simphi.lab.views.changes import advice_view, comparison_view
from simphi.lab.views.chip import chip_view
from simphi.lab.views.output import output_view
from simphi.lab.views.rendering import notice, render
from simphi.lab.views.roofline import roofline_view
from simphi.lab.views.steps import step_view
from simphi.lab.views.timeline import Window, timeline_view
from simphi.report.summary import loop_name
from simphi.result.record import LoopReport, Result
from simphi.units import format_time

_WHEEL = """event => {
    const lane = event.target.closest('.lane');
    if (!lane) return;
    event.preventDefault();
    const {left, width} = lane.getBoundingClientRect();
    emit(Math.sign(event.deltaX), Math.sign(event.deltaY), (event.clientX - left) / width);
}"""


class Panel:
    """A subclass makes its own `tools`, and gives the `html` of a run."""

    title = ""

    def __init__(self, lab: Lab, on_click: Clicked) -> None:
        self.lab, self.on_click = lab, on_click
        self._drawn: object = None
        with box("panel") as self.root:
            with box("tools"):
                self.tools()
            self.view = view(on_click)

    def tools(self) -> None:
        pass

    def html(self, run: Run, result: Result) -> str:
        raise NotImplementedError

    def refresh(self) -> None:
        runner, pinned = self.lab.runner, self.lab.pinned
        versions = [(x, x and x.version) for x in (runner.timed, runner.current, pinned)]
        if runner.current and versions != self._drawn:
            self._drawn = versions
            self.draw()
        elif runner.timed and self._drawn is None:
            self.draw()

    def draw(self) -> None:
        run = self.lab.runner.timed
        result = run.outcome.result if run else None
        self.view.content = self.html(run, result) if run and result else notice("No result yet.")

    def stage(self, run: Run, name: str, doing: str) -> SurveyedResult | str:
        """The result of a slower stage, which it asks for, or what to show in its place."""
        self.lab.runner.want([name])
        if name in run.stages:
            problems = run.stages[name].problems
            return run.surveyed(name) or notice(" ".join(x.message for x in problems))
        is_coming = run is self.lab.runner.current
        return notice(f"{doing}\N{HORIZONTAL ELLIPSIS}" if is_coming else "This needs a new run.")


class TimelinePanel(Panel):
    title = "Timeline"

    def tools(self) -> None:
        self._window = Window()
        icon_button("Zoom in", lambda: self._show(self._window.zoomed(2)), "zoom_in")
        icon_button("Zoom out", lambda: self._show(self._window.zoomed(0.5)), "zoom_out")
        icon_button("Earlier", lambda: self._show(self._window.moved(-0.5)), "chevron_left")
        icon_button("Later", lambda: self._show(self._window.moved(0.5)), "chevron_right")
        button("Show all", lambda: self._show(Window()))
        ui.label("The wheel zooms. A click goes to the line.").classes("hint")
        self.root.on("wheel", self._wheel, js_handler=_WHEEL, throttle=0.06)

    def html(self, run: Run, result: Result) -> str:
        if result.is_program and result.offload.cards:
            self.lab.runner.want(["survey"])  # which knows the directive behind each span
        return timeline_view(run, result, self._window)

    def _wheel(self, event: GenericEventArguments) -> None:
        sideways, down, at = event.args
        self._show(
            self._window.zoomed(1.4**-down, at) if down else self._window.moved(sideways / 8)
        )

    def _show(self, window: Window) -> None:
        self._window = window
        self.draw()


class ChipPanel(Panel):
    title = "Chip"

    def html(self, run: Run, result: Result) -> str:
        return chip_view(result)


class RooflinePanel(Panel):
    title = "Roofline"

    def tools(self) -> None:
        self._classic = ui.switch("Count only the traffic with memory", on_change=self.draw)
        self._classic.props("dense")

    def html(self, run: Run, result: Result) -> str:
        return roofline_view(result, bool(self._classic.value))


class LoopPanel(Panel):
    """It is about one loop: the user's choice, or else the first in the order of `rank`."""

    def tools(self) -> None:
        self._choice: str | None = None
        self._loops: dict[str, LoopReport] = {}
        self._select = ui.select([], label="Loop").props("dense outlined options-dense")
        self._select.classes("loop").on("update:model-value", self._choose)

    def rank(self, loop: LoopReport) -> float:
        return loop.self_time_s

    def chosen(self, loops: tuple[LoopReport, ...]) -> LoopReport | None:
        self._loops = {f"{x.file} {loop_name(x)} {x.depth}": x for x in loops}
        first = max(self._loops, key=lambda key: self.rank(self._loops[key]), default=None)
        key = self._choice if self._choice in self._loops else first
        names = {k: f"{loop_name(x)}: {format_time(x.time_s)}" for k, x in self._loops.items()}
        self._select.set_options(names, value=key)
        return self._loops.get(key or "")

    def _choose(self) -> None:
        self._choice = self._select.value
        self.draw()
        if loop := self._loops.get(self._choice or ""):
            self.on_click({"file": loop.file, "line": str(loop.line)})


class LanesPanel(LoopPanel):
    title = "Lanes"

    def rank(self, loop: LoopReport) -> float:
        return loop.time_s if loop.vectorized else loop.self_time_s

    def html(self, run: Run, result: Result) -> str:
        if isinstance(survey := self.stage(run, "survey", "Watching the lanes"), str):
            return survey
        loop = self.chosen(survey.survey)
        return render("lanes", own=loop) if loop else notice("No loop has run.")


class InstructionsPanel(LoopPanel):
    title = "Instructions"

    def html(self, run: Run, result: Result) -> str:
        loop = self.chosen(result.loops)
        return render("instructions", own=loop) if loop else notice("No loop has run.")


class StepsPanel(Panel):
    title = "Steps"

    def tools(self) -> None:
        self._index = 0
        with box("stepper") as self._stepper:
            icon_button("Previous step", lambda: self._go(self._index - 1), "chevron_left")
            icon_button("Next step", lambda: self._go(self._index + 1), "chevron_right")
            self._label = ui.label()
            self._slider = ui.slider(min=0, max=1, value=0, on_change=lambda x: self._go(x.value))
            self._slider.props("dense aria-label=Step")

    def html(self, run: Run, result: Result) -> str:
        self._stepper.visible = False
        if not (result.is_program and result.offload.cards):
            return notice(
                "The stepper walks through a program's offload directives, and this run has none. "
                "Try offload-pipeline or c_double_buffering, under Examples."
            )
        if isinstance(survey := self.stage(run, "survey", "Following the directives"), str):
            return survey
        if not (survey.stepping and (steps := survey.stepping.steps)):
            return notice("The program stops before its first directive has ended.")
        self._index, self._stepper.visible = min(self._index, len(steps) - 1), True
        self._label.text = f"Step {self._index + 1} of {len(steps)}"
        self._slider.props["max"], self._slider.value = max(len(steps) - 1, 1), self._index
        return step_view(survey.stepping, self._index)

    def _go(self, index: int | None) -> None:
        run = self.lab.runner.timed
        survey = run.surveyed("survey") if run else None
        steps = survey.stepping.steps if survey and survey.stepping else ()
        if index is not None and index != self._index and index in range(len(steps)):
            self._index, directive = index, steps[index].directive
            self.draw()
            if directive.line and directive.kind != "end":
                self.on_click({"file": directive.file, "line": str(directive.line)})


class AdvicePanel(Panel):
    title = "Advice"

    def html(self, run: Run, result: Result) -> str:
        advice = self.stage(run, "advice", "Trying changes, which can take a minute for a program")
        return advice if isinstance(advice, str) else advice_view(run, advice)


class ComparisonPanel(Panel):
    title = "Compare"

    def html(self, run: Run, result: Result) -> str:
        if self.lab.pinned in (None, run):
            return notice("Pin a run, and change something. This then shows what the change did.")
        assert self.lab.pinned
        return comparison_view(self.lab.pinned, run)


class OutputPanel(Panel):
    """Unlike the others, it also shows a run that was refused."""

    title = "Output"

    def tools(self) -> None:
        self.root.classes("of-latest")

    def draw(self) -> None:
        run = self.lab.runner.current or self.lab.runner.timed
        self.view.content = output_view(run) if run else notice("No result yet.")


PANELS = (
    TimelinePanel,
    ChipPanel,
    RooflinePanel,
    LanesPanel,
    InstructionsPanel,
    StepsPanel,
    AdvicePanel,
    ComparisonPanel,
    OutputPanel,
)
