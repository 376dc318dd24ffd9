"""Save and Export: the ways in which work leaves the lab."""

import json

from nicegui import ui

from simphi.diagnostics import InputError
from simphi.lab.bench import Bench
from simphi.lab.files import changed_outside, save
from simphi.lab.page.parts import box, button, icon_button, refusals_told, tell
from simphi.lab.runner import in_fresh_worker
from simphi.lab.runs import Run
from simphi.lab.state import Lab
from simphi.report.sources import file_name


class Keeping:
    """The two dialogs, with what their buttons do."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._conflicts: list[str] = []
        with ui.dialog() as self._conflict, ui.card().classes("dialog"):
            self._conflict_text = ui.label()
            ui.label(
                "You can load what the disk has. Undo then brings your own text back, "
                "and you may save that."
            )
            with box("tools"):
                button("Load from the disk", self._take_from_disk).classes("primary")
                button("Keep editing", self._conflict.close)
        with ui.dialog() as self._export, ui.card().classes("dialog"):
            ui.label("Export").classes("title")
            self._where = ui.label()
            with box("command"):
                self._command = ui.label().props("id=command")
                icon_button("Copy the command", self._copy, "content_copy")
            with box("tools"):
                button("The scenario", self._download_scenario, "download")
                self._reporting = button("report.html", self._download_report, "download")
                button("result.json", self._download_result, "download")
            ui.label("The report has advice if you have opened Advice for this run.").classes(
                "faint"
            )

    def save(self) -> None:
        project = self._lab.project
        with refusals_told():
            self._conflicts = changed_outside(project.files, project.folder)
            is_blocked = any(project.files[name].is_unsaved for name in self._conflicts)
            if not is_blocked:
                names = ", ".join(
                    save(project.files | project.hidden, project.folder, project.home)
                )
                tell(f"Saved {names} in {project.folder}" if names else "Nothing to save.")
            if self._conflicts:
                changed = f"{', '.join(self._conflicts)} changed outside the lab"
                self._conflict_text.text = f"{changed}{', so nothing was saved' * is_blocked}."
                self._conflict.open()
        self._lab.notify()

    def export(self) -> None:
        project = self._lab.project
        try:
            differing = changed_outside(project.files, project.folder)
        except InputError as error:
            differing = [error.diagnostics[0].position.file]
        when = (
            "Once you have saved, this"
            if any(x.is_unsaved for x in project.files.values())
            else "This"
        )
        self._where.text = f"{when} command repeats the run, in {project.home}."
        if differing:
            self._where.text += f" But the disk has another {', '.join(differing)} by now."
        self._command.text = project.command
        self._export.open()

    def _take_from_disk(self) -> None:
        self._conflict.close()
        with refusals_told():
            self._lab.project.take_from_disk(self._conflicts)
        self._lab.run()

    def _copy(self) -> None:
        ui.clipboard.write(self._command.text)
        tell("Copied.")

    def _download_scenario(self) -> None:
        project = self._lab.project
        ui.download.content(project.files[project.scenario].content, file_name(project.scenario))

    def _download_result(self) -> None:
        if (run := self._whole_run()) and run.outcome.result:
            text = json.dumps(run.outcome.result.to_dict(), indent=2)
            ui.download.content(f"{text}\n", "result.json")

    async def _download_report(self) -> None:
        if (run := self._whole_run()) and (result := run.surveyed("advice") or run.outcome.result):
            self._reporting.props("loading")
            with refusals_told():
                page = await in_fresh_worker(Bench.report, run.job, result)
                ui.download.content(page, "report.html")
            self._reporting.props(remove="loading")

    def _whole_run(self) -> Run | None:
        if (run := self._lab.runner.current) and run.outcome.is_checked:
            return run
        tell("This needs a run that has ended, with its check.", is_bad=True)
        return None
