"""Sets up Jinja for pages, so that a user's text stays text in every one of them."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simphi.report import summary, survey
from simphi.report.sources import file_name, simd_text
from simphi.report.text import printable
from simphi.units import format_time


@cache
def html_templates(package: str) -> Environment:
    """A package's templates, in which every value but `Markup` stays text."""
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda x: x if isinstance(x, Markup) else printable(str(x)),
    )
    templates.globals.update(summary=summary, survey=survey)
    templates.filters.update(time=format_time, file_name=file_name, simd=simd_text)
    return templates
