"""Where a link's and a radio's settings come from: an entry of the catalogue, or a TOML file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomli_w

from fsocore.core.errors import FsoError, LinkError, quote
from fsocore.core.quantities import RADIO_PRESET
from fsocore.link.budget import Link
from fsocore.link.catalogue import NO_RADIO, Catalogue, whole
from fsocore.link.entries import RadioSet, Terminal, lowered
from fsocore.link.radio import Radio, radio_from
from fsocore.tables.files import decode, replacing

MAX_LINK_BYTES = 100_000
GENERIC = " (generic)"


class Equipment(NamedTuple):
    """What a hop is built from. `terminal` or `radio` is None for a part that is not in the catalogue, or not there."""

    terminal: Terminal | None
    radio: RadioSet | None
    has_terminals: bool
    has_radio: bool

    @classmethod
    def found(cls, catalogue: Catalogue, link: Link, radio: Radio | None, named: tuple[str, ...] = ()) -> Self:
        has_terminals = not (radio and radio.radio_only)
        terminal = catalogue.terminal_in(link, named) if has_terminals else None
        return cls(terminal, catalogue.radio_set_in(radio, named), has_terminals, radio is not None)

    @property
    def _parts(self) -> dict[str, Terminal | RadioSet | None]:
        terminals = {"Custom terminals": self.terminal} if self.has_terminals else {}
        return {**terminals, **({"Custom radio": self.radio} if self.has_radio else {})}

    @property
    def label(self) -> str:
        labels = [own.label if own else custom for custom, own in self._parts.items()]
        return " + ".join([*(own.removesuffix(GENERIC) for own in labels[:-1]), labels[-1]])

    @property
    def cost(self) -> float | None:
        """None unless every part has a price."""
        prices = [own and own.price for own in self._parts.values()]
        return None if None in prices else sum(price or 0.0 for price in prices)

    @property
    def cost_is_example(self) -> bool:
        return self.cost is not None and any(own and own.price_is_example for own in self._parts.values())

    @property
    def sources(self) -> list[str]:
        return [f"{own.label}: {own.fields['source']}" for own in self._parts.values() if own]

    def as_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "preset": self.terminal and self.terminal.name,
            "radio_preset": self.radio and self.radio.name,
            "radio_only": not self.has_terminals,
            "cost": self.cost,
            "cost_is_example": self.cost_is_example,
        }


def preset_link(name: str, site: Link | None = None, catalogue: Catalogue | None = None) -> Link:
    """A link with terminals from the equipment catalogue.

    Args:
        name: A terminal of docs/equipment.md, or one of your own.
        site: A link whose length, height, mount, windows, turbulence, repair time and required margin are kept.
        catalogue: Further entries, from `load_catalogue`.

    Returns:
        A `Link`.
    """
    return whole(catalogue).terminal(name).on(site or Link())


def preset_radio(name: str, catalogue: Catalogue | None = None) -> Radio:
    """A radio from the equipment catalogue.

    Args:
        name: The radio and its dish in metres, such as `e-band-10g/0.6`. Without a dish, it has its smallest.
        catalogue: Further entries, from `load_catalogue`.

    Returns:
        A `Radio`.
    """
    return whole(catalogue).radio_set(name).hardware


def chosen_radio(values: Mapping[str, Any], usual: Radio | None, catalogue: Catalogue) -> Radio | None:
    """Values win over the preset that they name, and that wins over the usual radio."""
    if (name := values.get(RADIO_PRESET.name)) is not None:
        usual = None if RADIO_PRESET.check(name) == NO_RADIO else catalogue.radio_set(name).like(usual)
    return radio_from(values, usual)


def parse_link(data: bytes, name: str, base: Link | None = None) -> Link:
    """The link in a file's bytes. Keys that it leaves out come from `base`, or else the defaults."""
    try:
        if len(data) > MAX_LINK_BYTES:
            raise LinkError(f"A link file holds at most {MAX_LINK_BYTES // 1000} kB.")
        if not (settings := lowered(tomllib.loads(decode(data)))):
            raise LinkError("It has no settings. Write lines such as length_km = 2.")
        return (base or Link()).changed(**settings)
    except tomllib.TOMLDecodeError as error:
        raise LinkError(f"{quote(name)} is not TOML: {error}. Write lines such as length_km = 2.5") from error
    except FsoError as error:
        raise LinkError(f"{quote(name)}: {error}") from error


def link_toml(link: Link) -> str:
    return "# A link for the FSO Link Planner\n" + tomli_w.dumps(link.settings())


def load_link(path: str | Path, base: Link | None = None) -> Link:
    """Read a link from a TOML file.

    Args:
        path: The file. Its keys are the fields of `Link`.
        base: A link that gives what the file leaves out.

    Returns:
        A `Link`.
    """
    try:
        with Path(path).open("rb") as file:
            return parse_link(file.read(MAX_LINK_BYTES + 1), Path(path).name, base)
    except OSError as error:
        raise LinkError(f"Cannot read {quote(path, 200)}: {error.strerror}.") from error


def save_link(link: Link, path: str | Path) -> None:
    """Write a link as a TOML file, whole or not at all.

    Args:
        link: The link.
        path: The file.
    """
    with replacing(Path(path)) as draft:
        draft.write_text(link_toml(link), encoding="utf-8")
