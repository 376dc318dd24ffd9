"""The panel of an exercise: its check, its hints one at a time, and its handout."""

from nicegui import ui

from simphi.course.grading import Grade
from simphi.course.handout import task_text
from simphi.lab.bench import Bench
from simphi.lab.jobs import Job
from simphi.lab.page.panels import Panel
from simphi.lab.page.parts import Clicked, button, refusals_told
from simphi.lab.runner import in_fresh_worker
from simphi.lab.state import Lab
from simphi.lab.views.rendering import notice, render

_MARKDOWN = {"fenced-code-blocks": None, "tables": None, "middle-word-em": False}


class ExercisePanel(Panel):
    """The check grades the editor's texts, saved or not."""

    title = "Exercise"

    def __init__(self, lab: Lab, on_click: Clicked) -> None:
        assert lab.project.exercise
        self._project, self._exercise = lab.project, lab.project.exercise
        self._graded: tuple[Job, Grade] | None = None
        super().__init__(lab, on_click)
        with self.root.classes("timeless"):
            self._hints = ui.markdown(extras=_MARKDOWN).classes("hints")
            self._hints.move(target_index=1)  # above the grade
            ui.markdown(task_text(self._exercise), extras=_MARKDOWN).classes("handout")

    def tools(self) -> None:
        self._checking = button("Check my work", self._check, "task_alt").classes("primary")
        self._hinting = button("", self._hint, "lightbulb")

    def refresh(self) -> None:
        hints, shown = self._exercise.keys.hints, self._project.hints_shown
        self._hints.content = "\n\n".join(
            f"**Hint {number}.** {hint}" for number, hint in enumerate(hints[:shown], start=1)
        )
        self._hints.visible, self._hinting.enabled = bool(shown), shown < len(hints)
        has_more = self._hinting.enabled
        self._hinting.text = f"Hint {shown + 1} of {len(hints)}" if has_more else "No more hints"
        if self._graded:
            job, grade = self._graded
            self.view.content = render("grade", grade=grade, is_stale=job != self.lab.runner.job)

    def _hint(self) -> None:
        self._project.hints_shown += 1
        self.lab.notify()

    async def _check(self) -> None:
        job, self._graded = self._project.job(), None
        self._checking.enabled = False
        self.view.content = notice("Checking\N{HORIZONTAL ELLIPSIS}")
        with refusals_told():
            self._graded = job, await in_fresh_worker(Bench.graded, job, self._exercise)
        self._checking.enabled, self.view.content = True, ""
        self.refresh()
