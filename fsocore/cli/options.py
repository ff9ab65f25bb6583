"""Flags, made from the same table of quantities as the dashboard's widgets."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from fsocore.link.presets import PRESET, preset_link
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, MODEL_CHOICES, Models
from fsocore.quantities import LINK, Quantity, Rule

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def options(rules: Iterable[Rule], defaults: Mapping[str, Any] = {}) -> Callable[[Command], Command]:
    """Flags that arrive as text, so that `check` words every refusal the same way."""

    def decorate(command: Command) -> Command:
        for rule in reversed(list(rules)):
            default = defaults.get(rule.name)
            shown = "" if default is None else f"; default {str(default).removesuffix('.0')}"
            command = click.option(
                "--" + rule.name.replace("_", "-"),
                metavar="N" if isinstance(rule, Quantity) else "WORD",
                help=f"{rule.help} [{rule.allowed}{shown}]",
            )(command)
        return command

    return decorate


def link_options(command: Command) -> Command:
    command = options([PRESET, *LINK.values(), *MODEL_CHOICES], Link().settings() | vars(BASELINE))(command)
    return click.option("--link", "link_file", metavar="FILE", help="A link as TOML. Flags win over it.")(command)


def take(flags: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Those of the named flags that were given."""
    return {name: flags[name] for name in names if flags.get(name) is not None}


def link_from(flags: dict[str, Any]) -> Link:
    """Flags win over the file, and the file over the preset."""
    link = preset_link(flags["preset"]) if flags["preset"] is not None else Link()
    if flags["link_file"] is not None:
        from fsocore.link.files import load_link

        link = load_link(flags["link_file"], link)
    return link.changed(**take(flags, LINK))


def models_from(flags: dict[str, Any]) -> Models:
    return Models(**take(flags, vars(BASELINE)))


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(_finite(result), indent=2, allow_nan=False))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
