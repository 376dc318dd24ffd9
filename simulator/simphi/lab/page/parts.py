"""Small pieces that the parts of the page share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nicegui import ui

from simphi.diagnostics import InputError
from simphi.report.text import printable, with_quotes

Clicked = Callable[[dict[str, str]], Any]

_CLICKED_DATA = """event => {
    const target = event.target.closest('[data-action], [data-line]');
    if (target) emit({...target.dataset});
}"""


def view(on_click: Clicked) -> ui.html:
    """Shows a template. `on_click` gets the data attributes of whatever is clicked in it."""
    html = ui.html(sanitize=False).classes("view")
    return html.on("click", lambda event: on_click(event.args), js_handler=_CLICKED_DATA)


def box(classes: str) -> ui.element:
    return ui.element("div").classes(classes)


def button(text: str, on_click: Callable[[], Any], icon: str | None = None) -> ui.button:
    return ui.button(text, on_click=on_click, icon=icon, color=None).props("flat dense no-caps")


def icon_button(name: str, on_click: Callable[[], Any], icon: str) -> ui.button:
    own = button("", on_click, icon)
    own.props["aria-label"] = own.props["title"] = name
    return own


def tell(text: str, is_bad: bool = False) -> None:
    text = printable(with_quotes(text))
    ui.notify(text, type="negative" if is_bad else None, multi_line=len(text) > 80)


@contextmanager
def refusals_told() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        found = error.diagnostics[0]
        tell(f"{found.position}: {found.message}".removeprefix(": "), is_bad=True)
