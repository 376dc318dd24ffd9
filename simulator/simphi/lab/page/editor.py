"""The editor: a tab for each file, with the run's marks beside the lines.

Each file has a CodeMirror of its own, and so its own history. Marks are attributes of their lines,
which the style sheet shows as text.
"""

from typing import Any

from nicegui import ui
from nicegui.events import GenericEventArguments

from simphi.lab.page.parts import box, button, icon_button, refusals_told, tell
from simphi.lab.state import Lab
from simphi.lab.views.marks import Mark, marks
from simphi.languages import language_of
from simphi.report.sources import file_name
from simphi.report.text import printable, share_text, with_quotes


class Editor:
    """It shows one project. Files outside that, such as a bundled kernel, open to be read."""

    def __init__(self, lab: Lab) -> None:
        self._lab, self._project = lab, lab.project
        self._tabs: dict[str, ui.tab] = {}
        self._editors: dict[str, ui.codemirror] = {}
        self._marked: dict[str, object] = {}  # what each editor's marks were made of
        self._pointed = "", 0
        self._is_dark = False
        with box("bar"):
            self._bar = ui.tabs(on_change=self._show_chosen)
            self._bar.props("dense no-caps inline-label align=left")
            icon_button("Add a file", self._ask_for_name, "add")
            ui.label("Beside each loop: its share of the time, and its lanes.").classes(
                "hint resting"
            )
            ui.label("Esc and then Tab leave the editor.").classes("hint typing")
        self._area = box("editors")
        with ui.dialog() as self._naming, ui.card().classes("dialog"):
            self._name = ui.input("The file's name, such as main.cpp").props("outlined autofocus")
            self._name.on("keydown.enter", self._add)
            button("Add", self._add).classes("primary")
        self.refresh()
        self._bar.value = lab.file if lab.file in self._editors else self._first_file()

    def refresh(self) -> None:
        self.refresh_texts()
        for name in self._editors:
            self._mark(name)

    def refresh_texts(self) -> None:
        for name, file in self._project.files.items():
            if name not in self._editors:
                self._open(name, file.text)
            self._editors[name].value = file.text
            self._tabs[name].set_label(name + " \N{BULLET}" * file.is_edited)

    def go_to(self, file: str, line: int) -> None:
        timed = self._lab.runner.timed
        if file not in self._editors and timed and file in timed.outcome.others:
            self._open(file, timed.outcome.others[file])
        if file not in self._editors:
            tell(f"{file} is not in the editor.")
            return
        self._bar.value, self._pointed = file, (file, line)
        self.refresh()
        self._editors[file].reveal_line(min(line, self._editors[file].value.count("\n") + 1))

    def set_dark(self, is_dark: bool) -> None:
        self._is_dark = is_dark
        for editor in self._editors.values():
            editor.set_theme("githubDark" if is_dark else "githubLight")

    def _first_file(self) -> str:
        project = self._project
        own = [path.name for path in project.exercise.starter] if project.exercise else []
        names = (x for x in (*own, *project.files) if x != project.scenario and x in project.files)
        return next(names, project.scenario)

    def _open(self, name: str, text: str) -> None:
        is_own = name in self._project.files
        if name not in self._tabs:
            with self._bar:
                self._tabs[name] = ui.tab(
                    name, name if is_own else f"{file_name(name)} (read only)"
                )
        language = language_of(name)
        with self._area:
            editor = ui.codemirror(text, language=language, line_wrapping=True)
        editor.props["data-name"], editor.enabled = name, is_own
        editor.on_value_change(lambda change: self._typed(name, change.value))
        editor.on(
            "update:value",
            lambda event: self._compare_lengths(name, event),
            js_handler="changes => emit(changes.newLength)",
        )
        self._editors[name], self._marked[name] = editor, None
        self.set_dark(self._is_dark)
        self._show_chosen()

    def _typed(self, name: str, text: str) -> None:
        if self._lab.project is self._project and text != self._project.files[name].text:
            self._pointed = "", 0
            self._lab.type(name, text)

    def _compare_lengths(self, name: str, event: GenericEventArguments) -> None:
        """A paste too large for the socket never arrives. The editor must not go on with it."""
        text = self._project.files[name].text
        if 2 * event.args != len(text.encode("utf-16-le", "surrogatepass")):
            tell(
                "The lab did not get that change, and has taken it back. Was it over 1 MB?",
                is_bad=True,
            )
            self._editors.pop(name).delete()
            self.refresh()

    def _show_chosen(self) -> None:
        self._lab.file = str(self._bar.value or self._lab.file)
        for name, editor in self._editors.items():
            editor.visible = name == self._bar.value

    def _mark(self, name: str) -> None:
        """While a run is awaited the old marks stay, and move with their lines."""
        run, editor = self._lab.runner.current, self._editors[name]
        pointed = self._pointed[1] if self._pointed[0] == name else 0
        made_of = run, run and run.version, pointed
        if made_of == self._marked[name] or not (run or pointed):
            return
        self._marked[name], count = made_of, editor.value.count("\n") + 1
        found = ({pointed: Mark()} if pointed else {}) | (marks(run, name) if run else {})
        found = {line: mark for line, mark in sorted(found.items()) if line <= count}
        editor.decorations = [_decoration(k, x, k == pointed) for k, x in found.items()]
        editor.line_tooltips = {k: "\n".join(x.details) for k, x in found.items() if x.details}

    def _ask_for_name(self) -> None:
        self._name.value = ""
        self._naming.open()

    def _add(self) -> None:
        with refusals_told():
            self._project.add(name := self._name.value.strip())
            self._naming.close()
            self._lab.run()
            self.refresh()
            self._bar.value = name


def _decoration(line: int, mark: Mark, is_pointed: bool) -> dict[str, Any]:
    attributes = {"data-number": str(line)}
    if mark.share is not None:
        attributes["data-mark"] = f"{share_text(mark.share):>4} {mark.lanes:<3}"
        attributes["style"] = f"--share: {min(mark.share, 1):.1%}"
    if mark.diagnostics:
        messages = (f"{x.severity}: {x.message}" for x in mark.diagnostics)
        attributes["data-message"] = printable(with_quotes("\n".join(messages)))
    classes = [f"has-{x.severity}" for x in mark.diagnostics] + ["pointed"] * is_pointed
    return {"kind": "line", "line": line, "class": " ".join(classes), "attributes": attributes}
