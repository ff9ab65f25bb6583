"""What the commands share: flags, made from the same table of quantities as the widgets, and their output."""

import json
import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from fsocore.core.errors import ValueRangeError, quote
from fsocore.core.quantities import (
    LINK_RULES,
    PRESET,
    RADIO_PRESET,
    RAIN_PEAKS,
    RATE,
    TARGET,
    TARGETS,
    VISIBILITY_KIND,
    Quantity,
    RateTable,
    Rule,
    Switch,
)
from fsocore.link.budget import DEFAULTS, Link
from fsocore.link.catalogue import Catalogue, load_catalogue, whole
from fsocore.link.equipment import load_link
from fsocore.link.radio import RADIO_RULES, Radio
from fsocore.physics.attenuation import BASELINE, MODEL_CHOICES, Models
from fsocore.present.report import Report

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
catalogue_option = click.option("--catalogue", metavar="FILE", help="Terminals and radios of your own, as TOML.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster.")

_EVERY_S = 3


def options(rules: Iterable[Rule], defaults: Mapping[str, Any] = {}) -> Callable[[Command], Command]:
    """Flags that arrive as text, so that `check` words every refusal the same way."""

    def decorate(command: Command) -> Command:
        for rule in reversed(list(rules)):
            default = defaults.get(rule.name)
            shown = "" if default in (None, "") else f"; default {str(default).removesuffix('.0')}"
            flag = rule.name.replace("_", "-")
            if isinstance(rule, Switch):
                usual = " [default on]" if default else ""
                command = click.option(f"--{flag}/--no-{flag}", default=None, help=rule.help + usual)(command)
                continue
            command = click.option(
                f"--{flag}",
                metavar="N" if isinstance(rule, Quantity) else "TEXT" if isinstance(rule, RateTable) else "WORD",
                help=f"{rule.help} [{rule.allowed}{shown}]",
            )(command)
        return command

    return decorate


def pairs(_: click.Context, flag: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    """A repeated flag's NAME=VALUE pairs."""
    for pair in given:
        if "=" not in pair:
            raise ValueRangeError(f"{flag.opts[0]} is {quote(pair)}. Write it as {flag.metavar}.")
    return {name.strip(): value.strip() for name, _, value in (pair.rpartition("=") for pair in given)}


shares_option = click.option(
    "--shares",
    metavar="clear=N,dust=N,fog=N,rain=N,snow=N",
    callback=lambda context, flag, text: pairs(context, flag, text.lower().split(",")) if text else None,
    help="Each regime's weight in the paper set. One left out gets no rows. [default 814, 375, 157, 111, 43]",
)


def link_options(command: Command) -> Command:
    """The link, and the models that judge it."""
    stored = "A stored model in place of the planner's forest, such as planning/best or latest/rf."
    command = click.option("--model", default="", metavar="RUN/NAME", help=stored)(command)
    return link_settings(options(MODEL_CHOICES, vars(BASELINE))(command))


def link_settings(command: Command) -> Command:
    command = catalogue_option(options([PRESET, *LINK_RULES.values()], DEFAULTS | Link().settings())(command))
    return click.option("--link", "link_file", metavar="FILE", help="A link as TOML. Flags win over it.")(command)


def radio_options(command: Command) -> Command:
    return options([RADIO_PRESET, *RADIO_RULES], Radio().settings() | {"radio_ghz": None})(command)


target_options = options(
    [TARGET, RATE, TARGETS, VISIBILITY_KIND, RAIN_PEAKS],
    {"target_pct": 99.9, "visibility_kind": "auto", "rain_peaks": True},
)


def take(flags: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Those of the named flags that were given."""
    return {name: flags[name] for name in names if flags.get(name) is not None}


def given_catalogue(flags: Mapping[str, Any]) -> Catalogue:
    return Catalogue() if flags["catalogue"] is None else load_catalogue(flags["catalogue"])


def link_from(flags: dict[str, Any], usual: Link | None = None, own: Catalogue | None = None) -> Link:
    """Flags win over the file, and the file over the preset. `own` is for a command that has read its catalogue."""
    link, own = usual or Link(), given_catalogue(flags) if own is None else own
    if flags["preset"] is not None:
        link = whole(own).terminal(flags["preset"]).on(link)
    if flags["link_file"] is not None:
        link = load_link(flags["link_file"], link)
    return link.changed(**take(flags, LINK_RULES))


def models_from(flags: dict[str, Any]) -> Models:
    return Models(**take(flags, vars(BASELINE)))


def say(text: str) -> None:
    click.echo(text, err=True)


def print_report(report: Report, *closing: str) -> None:
    click.echo("\n".join([report.text(lambda text, colour: click.style(text, colour, bold=True)), *closing]))


def wrote(paths: Iterable[object]) -> list[str]:
    return [f"Wrote {quote(path, 200)}." for path in paths]


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(_finite(result), indent=2, allow_nan=False))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def progress_lines() -> Callable[[float], None]:
    started = last = time.monotonic()

    def show(share: float) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _EVERY_S and 0 < share < 1:
            last = now
            click.echo(f"{share:.0%} done, about {(now - started) * (1 - share) / share:,.0f} s to go.", err=True)

    return show
