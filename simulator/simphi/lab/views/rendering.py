"""Fills in the lab's templates. Whatever has `data-line` in them goes to that line when clicked."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simphi.report import summary, survey
from simphi.report.sources import file_name, simd_text
from simphi.report.text import counted, figure, printable
from simphi.units import format_bytes, format_time


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(**values)


def notice(text: str) -> str:
    """For a view that has nothing to show."""
    return render("notice", text=text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("simphi.lab.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda x: x if isinstance(x, Markup) else printable(str(x)),
    )
    templates.globals.update(summary=summary, survey=survey)
    templates.filters.update(time=format_time, bytes=format_bytes, counted=counted, figure=figure)
    templates.filters.update(file_name=file_name, simd=simd_text, percent=lambda x: f"{x:.3%}")
    return templates
