"""One entry of an equipment catalogue: its fields, their checks, and the link or the radio that it gives."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from fsocore.core.errors import CatalogueError, FsoError, quote
from fsocore.core.quantities import LINK, LINK_RULES, RADIO, RATE, Quantity, Rule, Switch, check_names
from fsocore.link.budget import RATING_KEYS, SITE_KEYS, TERMINAL_KEYS, Link
from fsocore.link.radio import Radio
from fsocore.physics.optics import diffraction_limit_mrad, quantum_limit_dbm

Fields = Mapping[str, Any]

_LONGEST_TEXT, _MOST_ROWS = 300, 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LIGHT_M_GHZ = 0.299792458
OPTICS_KEYS = ("power_dbm", "divergence_mrad", "tx_aperture_cm", "rx_aperture_cm")
TRACKER_KEYS = ("tracking_range_mrad", "tracking_residual_mrad")
# The table of rates gives the first three, and a lack of optics the last.
_DERIVED = ("bit_rate_gbps", "sensitivity_dbm", "fallback_rates", "rating_only")


class Text(NamedTuple):
    name: str
    label: str
    help: str

    def check(self, value: object) -> str:
        if not isinstance(value, str) or not value.strip() or len(value) > _LONGEST_TEXT:
            raise CatalogueError(f"{self.name} is {quote(value)}. Write a text of up to {_LONGEST_TEXT} characters.")
        return " ".join(_CONTROL.sub(" ", value).split())


class Rows(NamedTuple):
    """A table within an entry. No two of its rows have the same `key`, by which they are sorted."""

    name: str
    label: str
    columns: tuple[Quantity | Text, ...]
    required: tuple[str, ...]

    @property
    def key(self) -> str:
        return self.required[0]

    def check(self, value: object) -> list[dict[str, Any]]:
        if not isinstance(value, list) or not 0 < len(value) <= _MOST_ROWS:
            example = ", ".join(f"{name} = …" for name in self.required)
            raise CatalogueError(f"{self.name} needs 1 to {_MOST_ROWS} rows, as in {self.name} = [{{ {example} }}].")
        rows = []
        for number, row in enumerate(value, 1):
            with naming(f"row {number} of {self.name}"):
                rows.append(_checked(row, self.columns, self.required))
        rows.sort(key=lambda row: row[self.key])
        for one, other in pairwise(rows):
            if one[self.key] == other[self.key]:
                raise CatalogueError(f"{self.name} has {self.key} = {one[self.key]:g} twice. Keep one.")
        return rows


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Says where in a catalogue an error was found."""
    try:
        yield
    except FsoError as error:
        inner = str(error)
        raise CatalogueError(f"In {place}, {inner[3:] if inner.startswith('In ') else inner}") from error


FieldRule = Rule | Text | Rows

_PRICE = Quantity("price", "Price", "", 0, 1e10, "For both ends of a link, in your own currency.")
_ABOUT: tuple[FieldRule, ...] = (
    Text("label", "Label", "What lists and reports call it. By default, its name."),
    Text("source", "Source", "Where the figures come from, and their date."),
    _PRICE,
    Switch("price_is_example", "The price is an example", "It is then marked as no quotation wherever it shows."),
)
_RATE = replace(RATE, help="One of its rates.")
_RADIO_SENSITIVITY = replace(RADIO["radio_sensitivity_dbm"], name="sensitivity_dbm", help="At this rate.")
TERMINAL_FIELDS: tuple[FieldRule, ...] = (
    *_ABOUT,
    *(LINK_RULES[key] for key in TERMINAL_KEYS if key not in _DERIVED),
    Rows("rates", "Rates", (_RATE, replace(LINK["sensitivity_dbm"], help="At this rate.")), ("rate_gbps",)),
)
RADIO_FIELDS: tuple[FieldRule, ...] = (
    *_ABOUT,
    replace(RADIO["radio_ghz"], name="ghz", help="The middle of its band."),
    replace(RADIO["radio_power_dbm"], name="power_dbm", help="At its lowest modulation."),
    replace(RADIO["radio_mtbf_h"], name="mtbf_h"),
    Rows(
        "rates",
        "Modulations",
        (
            Text("modulation", "Modulation", "Its name."),
            _RATE,
            _RADIO_SENSITIVITY,
            Quantity("backoff_db", "Power back-off", "dB", 0, 20, "How much less it sends at this modulation."),
        ),
        ("rate_gbps", "sensitivity_dbm"),
    ),
    Rows(
        "dishes",
        "Dishes",
        (
            Quantity("diameter_m", "Diameter", "m", 0.03, 5, "Of the dish."),
            replace(RADIO["radio_gain_dbi"], name="gain_dbi"),
            replace(_PRICE, help="For two dishes, on top of the radio's price."),
        ),
        ("diameter_m", "gain_dbi"),
    ),
)


def _checked(written: object, rules: Iterable[FieldRule], required: Iterable[str]) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise CatalogueError(f"{quote(written)} is not a table of fields.")
    given, by_name = lowered(written), {rule.name: rule for rule in rules}
    check_names(given, by_name, "field")
    _need(given, required)
    return {name: rule.check(given[name]) for name, rule in by_name.items() if name in given}


def lowered(written: Fields) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in written.items():
        if key.strip().lower() in found:
            raise CatalogueError(f"{quote(key)} is given twice, in different case. Keep one.")
        found[key.strip().lower()] = value
    return found


def _need(given: Fields, names: Iterable[str], why: str = "") -> None:
    if missing := [name for name in names if name not in given]:
        raise CatalogueError(f"{' and '.join(missing)} {'are' if missing[1:] else 'is'} missing.{why}")


def _check_rising(table: list[tuple[float, float]]) -> None:
    for (slower, slower_dbm), (faster, faster_dbm) in pairwise(table):
        if faster_dbm < slower_dbm:
            raise CatalogueError(
                f"in rates, {faster:g} Gbit/s has a better sensitivity_dbm than {slower:g} Gbit/s. "
                "A faster rate needs at least as much power."
            )


@dataclass(frozen=True, eq=False)
class Product:
    """`fields` are as a catalogue's file has them, checked."""

    name: str
    fields: Fields

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Product) and (self.name, self.fields) == (other.name, other.fields))

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def label(self) -> str:
        return str(self.fields.get("label", self.name))

    @property
    def price(self) -> float | None:
        return self.fields.get("price")

    @property
    def price_is_example(self) -> bool:
        return bool(self.fields.get("price_is_example"))


@dataclass(frozen=True, eq=False)
class Terminal(Product):
    hardware: Link = field(default_factory=Link)

    def on(self, site: Link) -> Link:
        """These terminals in the place of that link's own."""
        kept: dict[str, Any] = {key: getattr(site, key) for key in (*SITE_KEYS, "measured_offset_db")}
        kept |= {"pointing_loss_db": None} if site.has_mount else {}
        return replace(self.hardware, **kept)


def hardware_of(link: Link) -> tuple[Any, ...]:
    """The pointing loss is left out, because it depends on the installation."""
    return tuple(getattr(link, key) for key in TERMINAL_KEYS if key != "pointing_loss_db")


def terminal_from(name: str, written: object) -> Terminal:
    own = _checked(written, TERMINAL_FIELDS, ("source", "wavelength_nm", "rates"))
    *slower, full = own["rates"]
    settings = {key: value for key, value in own.items() if key in LINK_RULES} | {"bit_rate_gbps": full["rate_gbps"]}
    if is_rated := any(key in own for key in RATING_KEYS):
        settings["rating_only"] = not all(key in own for key in OPTICS_KEYS)
        if "sensitivity_dbm" in full:
            raise CatalogueError("the fastest of its rates has a sensitivity_dbm, and it has a rating too. Keep one.")
    else:
        _need(own, OPTICS_KEYS, " Without the optics, give the vendor's rated_range_km and rated_attenuation_db_km.")
    for row in slower if is_rated else own["rates"]:
        _need(row, ["sensitivity_dbm"], f" The rate of {row['rate_gbps']:g} Gbit/s needs one.")
    if own.get("tracking") and not settings.get("rating_only"):
        _need(own, TRACKER_KEYS, " A terminal that tracks needs its range and its residual.")
    elif not own.get("tracking") and (key := next((key for key in TRACKER_KEYS if key in own), None)):
        raise CatalogueError(f"{key} is given, but not tracking = true.")
    fallbacks = [(row["rate_gbps"], row["sensitivity_dbm"]) for row in slower]
    link = Link(**settings, sensitivity_dbm=full.get("sensitivity_dbm"), fallback_rates=fallbacks)  # type: ignore[arg-type]
    _check_possible(link, [*fallbacks, (link.bit_rate_gbps, full.get("sensitivity_dbm", link.threshold_dbm))])
    return Terminal(name, own, link)


def _check_possible(link: Link, table: list[tuple[float, float]]) -> None:
    _check_rising(table)
    for rate, dbm in table:
        if dbm < (best_dbm := quantum_limit_dbm(link.wavelength_nm, rate)):
            raise CatalogueError(
                f"sensitivity_dbm comes to {dbm:.1f} at {rate:g} Gbit/s, which is below the quantum limit of direct "
                f"detection, {best_dbm:.1f} dBm."
            )
    if link.overload_dbm <= link.threshold_dbm and not link.rating_only:
        raise CatalogueError(f"overload_dbm is {link.overload_dbm:g}, which is not above the sensitivity.")
    if link.tracking_residual_mrad >= link.tracking_range_mrad:
        raise CatalogueError("tracking_residual_mrad is not less than tracking_range_mrad.")
    # A data sheet may round it down.
    if link.divergence_mrad < 0.95 * (least_mrad := diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm)):
        raise CatalogueError(
            f"divergence_mrad is {link.divergence_mrad:g}, but an aperture of {link.tx_aperture_cm:g} cm cannot "
            f"launch less than {least_mrad:.3g} mrad."
        )


@dataclass(frozen=True, eq=False)
class RadioSet(Product):
    """A radio with one of its dishes. Its name is NAME/DISH, and its fields have the label and price of both."""

    hardware: Radio = field(default_factory=Radio)

    def like(self, radio: Radio | None, is_alone: bool = False) -> Radio:
        """With that radio's polarisation."""
        return _installed(self.hardware, (radio or self.hardware).radio_polarisation, is_alone)

    def is_in(self, radio: Radio) -> bool:
        return self.like(radio, radio.radio_only) == radio


@lru_cache(maxsize=1024)
def _installed(radio: Radio, polarisation: str, is_alone: bool) -> Radio:
    return replace(radio, radio_polarisation=polarisation, radio_only=is_alone)


@dataclass(frozen=True, eq=False)
class RadioModel(Product):
    sets: tuple[RadioSet, ...] = ()


def radio_model_from(name: str, written: object) -> RadioModel:
    own = _checked(written, RADIO_FIELDS, ("source", "ghz", "power_dbm", "rates", "dishes"))
    # Sending less at a modulation costs as much as needing more.
    table = [(row["rate_gbps"], row["sensitivity_dbm"] + row.get("backoff_db", 0)) for row in own["rates"]]
    _check_rising(table)
    (slowest_gbps, sensitivity_dbm), *faster = table
    label, sets = own.get("label", name), []
    for dish in own["dishes"]:
        size_m, gain_dbi = dish["diameter_m"], dish["gain_dbi"]
        if gain_dbi > (most_dbi := 20 * math.log10(math.pi * size_m * own["ghz"] / _LIGHT_M_GHZ)):
            raise CatalogueError(
                f"in dishes, gain_dbi is {gain_dbi:g}, but a dish of {size_m:g} m gives at most {most_dbi:.1f} dBi "
                f"at {own['ghz']:g} GHz."
            )
        radio = Radio(own["ghz"], own["power_dbm"], gain_dbi, sensitivity_dbm, radio_rate_gbps=slowest_gbps)
        radio = replace(radio, radio_faster_rates=faster, radio_mtbf_h=own.get("mtbf_h"))  # type: ignore[arg-type]
        price = {"price": own["price"] + dish.get("price", 0)} if "price" in own else {}
        head, bracket, rest = label.partition(" (")
        fields = own | price | {"label": f"{head}, {size_m:g} m dishes{bracket}{rest}"}
        sets.append(RadioSet(f"{name}/{size_m:g}", fields, radio))
    return RadioModel(name, own, tuple(sets))
