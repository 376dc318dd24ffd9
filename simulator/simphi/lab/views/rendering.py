"""Fills in the lab's templates. Whatever has `data-line` in them goes to that line when clicked."""

from functools import cache
from typing import Any

from jinja2 import Environment

from simphi.report.templating import html_templates
from simphi.report.text import counted, figure
from simphi.units import format_bytes


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(**values)


def notice(text: str) -> str:
    """The HTML that stands in for a view that has nothing to show."""
    return render("notice", text=text)


@cache
def _templates() -> Environment:
    templates = html_templates("simphi.lab.views")
    templates.filters.update(bytes=format_bytes, counted=counted, figure=figure)
    templates.filters.update(percent=lambda x: f"{x:.3%}")
    return templates
