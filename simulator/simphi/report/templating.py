"""Sets up Jinja for pages, so that a user's text stays text in every one of them."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simphi.report import summary, survey
from simphi.report.sources import file_name, simd_text
from simphi.report.text import CODE, printable, share_text, without_colours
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
    templates.filters.update(with_code=_with_code, share=share_text)
    return templates


def _with_code(text: str) -> Markup:
    """A message, with what it has between backticks set as code."""
    pieces = enumerate(CODE.split(printable(without_colours(text))))
    return Markup().join(Markup("<code>{}</code>").format(x) if k % 2 else x for k, x in pieces)
