"""Filling a report's template. Whatever goes in is escaped, except charts."""

from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fsocore.reports.svg import as_svg
from fsocore.version import __version__


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fsocore.reports"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["svg"] = lambda chart: Markup(as_svg(chart))
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(version=__version__, today=date.today(), **values)
