"""Every terminal, radio and pair of the catalogue on one link, and the search for the cheapest that passes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fsocore.core import numbers
from fsocore.core.arrays import Floats
from fsocore.core.errors import CatalogueError
from fsocore.core.notes import Note, Severity, texts
from fsocore.core.quantities import counted
from fsocore.core.result import Result
from fsocore.link.budget import Link, range_km
from fsocore.link.catalogue import Catalogue
from fsocore.link.entries import RadioSet, Terminal
from fsocore.link.equipment import Equipment
from fsocore.link.radio import Radio
from fsocore.planning.availability.climate import Exceedance, allowed_hours, climate_of
from fsocore.planning.availability.downtime import Downtime, Hop, both_down
from fsocore.planning.availability.result import Availability, Target, site_availability, targets_words
from fsocore.version import __version__
from fsocore.weather.archives.read import Sources
from fsocore.weather.record import Record

MOST_OPTIONS = 10_000
Names = str | Iterable[str] | None


def combinations(terminals: Sequence[Terminal | None], radios: Sequence[RadioSet]) -> list[Equipment]:
    """Each alone and every pair, the cheapest first. A terminal of None is the link's own."""
    found = [Equipment(terminal, radio, True, bool(radio)) for terminal in terminals for radio in (None, *radios)]
    found += [Equipment(None, radio, False, True) for radio in radios]
    return sorted(found, key=lambda own: (own.cost is None, own.cost or 0))


@dataclass(frozen=True, eq=False)
class Option:
    """`present` is the link as it is now, and `tried` the same link with this equipment, for any one target."""

    equipment: Equipment
    tried: Availability
    present: Availability

    @cached_property
    def result(self) -> Availability:
        return self.tried.deciding

    @property
    def link(self) -> Link:
        return self.tried.link

    @property
    def radio(self) -> Radio | None:
        return self.tried.hop.radio

    @property
    def is_present(self) -> bool:
        return (self.link, self.radio) == (self.present.link, self.present.hop.radio)

    @cached_property
    def is_slower(self) -> bool:
        """Where no target names a rate, slow equipment would win. So it must keep the link's rate in median weather."""
        downtime = Downtime(self.tried.hop.at(gbps := usual_gbps(self.present)), self.tried.losses.expected)
        return bool(gbps) and not downtime.reaches(50, downtime.limits())

    @property
    def is_held_back_by_rate(self) -> bool:
        """Whether its verdict alone would make it look better than it is."""
        return self.is_slower and self.result.verdict != "fails"

    @property
    def passes(self) -> bool:
        return not self.is_slower and self.tried.is_sufficient

    @property
    def caution(self) -> str:
        after, before = self.result.safety, self.present.safety
        return after.caution_after(before) if after else ""

    def as_dict(self) -> dict[str, Any]:
        result = self.result
        return self.equipment.as_dict() | {
            "verdict": result.verdict,
            "passes": self.passes,
            "is_present": self.is_present,
            "availability_pct": result.availability_pct,
            "targets": [own.target_figures for own in result.each],
            "full_rate_gbps": result.capacity.full.rate_gbps,
            "full_rate_pct": result.capacity.full.availability_pct,
            **result.capacity.as_dict(),
            "safety": result.safety and result.safety._asdict(),
            "caution": self.caution,
            "why_not": self.why_not,
        }

    @property
    def why_not(self) -> str:
        if self.result.assessment.severity:
            return str(self.result.assessment.notes[0])
        return str(Note("slower_than_now", gbps=usual_gbps(self.present))) if self.is_slower else ""


def usual_gbps(present: Availability) -> float:
    """The rate that other equipment must have in median weather. It is 0 if a target names a rate."""
    return 0.0 if any(own.rate_gbps for own in present.targets) else present.link.bit_rate_gbps


class Trials:
    """Other equipment on one link. A radio can be judged only where the link's place is known."""

    def __init__(self, present: Availability) -> None:
        self._present, self._rain, self._targets = present, present.setting.rain, present.targets
        self._least_gbps = max(usual_gbps(present), *(own.rate_gbps for own in self._targets))
        self._site = _site_of(present.link)
        self._by_wavelength = {present.link.wavelength_nm: present.losses.expected}
        self._links: dict[str, Link] = {}
        self._light: dict[tuple[str, bool, float], Floats] = {}
        self._radio: dict[tuple[str, Exceedance, float], tuple[Floats, float]] = {}

    def option(self, equipment: Equipment) -> Option:
        present, terminal = self._present, equipment.terminal
        link = present.link
        if terminal and terminal != present.equipment.terminal:
            link = self._links.get(terminal.name) or self._links.setdefault(terminal.name, terminal.on(link))
        return Option(equipment, present.with_equipment(link, self._radio_of(equipment)), present)

    def cheapest(self, in_order: Iterable[Equipment]) -> Option | None:
        """Most fail on their downtime alone, which costs far less to find than a verdict."""
        hopeful = (self.option(own) for own in in_order if self._has_time_in_hand(own))
        return next((option for option in hopeful if option.passes), None)

    def _radio_of(self, equipment: Equipment) -> Radio | None:
        own, is_alone = self._present.hop.radio, not equipment.has_terminals
        if equipment.radio:
            return equipment.radio.like(own, is_alone)
        return replace(own, radio_only=is_alone) if own and equipment.has_radio else None

    def _has_time_in_hand(self, equipment: Equipment) -> bool:
        """Whether it is fast enough, and reaches every target with the required margin in hand."""
        present = self._present
        radio = equipment.radio.hardware if equipment.radio else self._radio_of(equipment)
        terminal = equipment.terminal if equipment.terminal != present.equipment.terminal else None
        link = _on_like_site(terminal, *self._site) if terminal else present.link
        light_gbps = link.bit_rate_gbps * equipment.has_terminals
        if max(light_gbps, next(iter(radio.sensitivities_dbm)) if radio else 0) < self._least_gbps:
            return False
        losses = self._losses(link.wavelength_nm)
        if terminal and not radio and any(self._is_out_of_range(link, own, losses) for own in self._targets):
            return False
        for target in self._targets:
            shares: Any = 1.0
            if equipment.has_terminals:
                shares = self._light_shares(terminal.name if terminal else "", link, bool(radio), target, losses)
            if radio:
                shares = both_down(shares, *self._radio_shares(equipment, target, losses))
            if shares @ losses.states.hours > allowed_hours(losses.hours, target.target_pct):
                return False
        return True

    def _is_out_of_range(self, link: Link, target: Target, losses: Exceedance) -> bool:
        """Even without heavy rain. All links share a terminal's table of ranges, so this costs next to nothing."""
        light = link.at_rate(target.rate_gbps)
        return not light or self._present.link.length_km > 1.001 * float(
            range_km(light, losses.level_for(target.target_pct))
        )

    def _losses(self, wavelength_nm: float) -> Exceedance:
        if wavelength_nm not in self._by_wavelength:
            record, assumed = self._present.record, self._present.assumed._replace(wavelength_nm=wavelength_nm)
            self._by_wavelength[wavelength_nm] = climate_of(record).losses(record, assumed).expected
        return self._by_wavelength[wavelength_nm]

    def _light_shares(self, name: str, link: Link, has_radio: bool, target: Target, losses: Exceedance) -> Floats:
        has_rain = has_radio or self._present.setting.wants_rain_peaks
        if (key := (name, has_rain, target.rate_gbps)) not in self._light:
            downtime = Downtime(Hop(link, None, self._rain if has_rain else None, target.rate_gbps), losses)
            own = self._present.link
            self._light[key] = downtime.light_shares(downtime.limits(own.length_km, own.required_margin_db))
        return self._light[key]

    def _radio_shares(self, equipment: Equipment, target: Target, losses: Exceedance) -> tuple[Floats, float]:
        if (key := (equipment.radio.name if equipment.radio else "", losses, target.rate_gbps)) not in self._radio:
            hop = Hop(self._present.link, self._radio_of(equipment), self._rain, target.rate_gbps)
            downtime, link = Downtime(hop, losses), self._present.link
            limits = hop.radio_limits(link.length_km, link.required_margin_db)
            shares = downtime.radio_shares(limits) if hop.backup else np.ones(len(losses.db_km))
            self._radio[key] = shares, limits.multipath_pct
        return self._radio[key]


def _site_of(link: Link) -> tuple[Any, ...]:
    return link.window_loss_db, link.cn2, link.mount, link.sway_mrad, link.measured_offset_db


@lru_cache(maxsize=4096)
def _on_like_site(
    terminal: Terminal, window_db: float, cn2: float, mount: str | None, sway_mrad: float | None, offset_db: float
) -> Link:
    """Links that differ only in their length share it, which is then passed beside it."""
    site = Link(window_loss_db=window_db, cn2=cn2, mount=mount, sway_mrad=sway_mrad, measured_offset_db=offset_db)
    return terminal.on(site)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """`options` that pass come first, from the cheapest up. The others follow by verdict and downtime."""

    present: Availability
    options: list[Option]
    has_radios: bool

    @property
    def best(self) -> Option | None:
        return self.options[0] if self.options[0].passes else None

    @property
    def shortlist(self) -> list[Option]:
        """The best with light alone, with a radio alone and with both, in their order."""
        # A pair whose laser is too slow for a target is only a dearer radio.
        useful = (
            own
            for own in self.options
            if not (own.radio and own.equipment.has_terminals) or all(at.hop.light for at in own.result.each)
        )
        kinds = {(own.equipment.has_terminals, own.equipment.has_radio): own for own in reversed([*useful])}
        kinds[self.options[0].equipment.has_terminals, self.options[0].equipment.has_radio] = self.options[0]
        return sorted(kinds.values(), key=self.options.index)

    @property
    def verdict(self) -> str:
        return self.options[0].result.verdict if self.best else "fails"

    @property
    def summary(self) -> str:
        wanted = targets_words(self.present.targets)
        count, passing = len(self.options), sum(option.passes for option in self.options)
        kept = f" and keep {numbers.rate(gbps)} in median weather" if (gbps := usual_gbps(self.present)) else ""
        if not (best := self.best):
            nearest = self.options[0]
            return (
                f"None of the {counted(count, 'option')} is sure to meet {wanted}{kept}. The nearest is "
                f"{nearest.equipment.label}. {nearest.why_not}"
            )
        cost = best.equipment.cost
        choice = "None has a price. The first is" if cost is None else "The cheapest is"
        price = (
            ""
            if cost is None
            else f", for {numbers.price(cost)}{' at example prices' * best.equipment.cost_is_example}"
        )
        verb = "meet" if best.result.assessment.is_approved else "would meet"
        lead = f"{passing:,} of {counted(count, 'option')} {verb} {wanted}{kept}."
        unproven = "" if verb == "meet" else f"The weather record cannot prove that. {best.why_not}"
        return " ".join(filter(None, [lead, f"{choice} {best.equipment.label}{price}.", best.caution, unproven]))

    @property
    def notes(self) -> list[Note]:
        link, terminal = self.present.link, self.present.equipment.terminal
        own_db = terminal.on(link).pointing_loss_db if terminal else None
        applies = {
            Note("example_prices"): any(option.equipment.cost_is_example for option in self.options),
            Note("radios_need_place"): not self.has_radios,
            Note("no_mount"): not link.has_mount,
            Note("pointing_not_carried", db=link.pointing_loss_db): link.pointing_loss_db not in (None, own_db),
            Note("classes_are_indicative"): True,
            Note("radios_need_licence"): any(option.radio for option in self.options),
        }
        of_record = self.present.assessment.of_checks("record", "rain")
        return [*(note for note, does in applies.items() if does), *of_record]

    @property
    def caveats(self) -> list[str]:
        return texts(self.notes)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, as `fsocore compare --json` prints them."""
        return {
            "summary": self.summary,
            "best": self.best and self.best.as_dict(),
            "options": [option.as_dict() for option in self.options],
            "caveats": self.caveats,
            "link": self.present.link.as_dict(),
            "version": __version__,
        }


def compare(
    weather: Record | Sources,
    link: Link | None = None,
    *,
    terminals: Names = None,
    radios: Names = None,
    **settings: Any,
) -> Comparison:
    """Judge a link with every terminal, radio and pair of the equipment catalogue.

    Args:
        weather: A record, or files as `read_record` takes them.
        link: The link, whose length, mount and other site settings every option keeps. By default, `Link()`.
        terminals, radios: The names to try, in place of all. A radio's name without a dish means each of its dishes.
        settings: Whatever `site_availability` takes, such as `targets`, `rate_gbps`, `radio` and `catalogue`.

    Returns:
        A result with `options`, the cheapest that passes first, and `best`, `summary` and `caveats`. An option has
        `equipment`, `passes`, the `link` and `radio` to plan with, and the `result` of `site_availability` for those.
        `.as_dict()` is the command's JSON.

    References:
        docs/equipment.md has the method.
    """
    return compare_with(site_availability(weather, link, **settings), terminals, radios)


def compare_with(present: Availability, terminals: Names = None, radios: Names = None) -> Comparison:
    catalogue, own, rain = present.setting.catalogue, present.equipment, present.setting.rain
    chosen: list[Terminal | None] = [*map(catalogue.terminal, _names(terminals, catalogue.terminals))]
    sets = list(dict.fromkeys(_radio_sets(catalogue, radios)))
    chosen = list(dict.fromkeys([*chosen, *([None] if own.has_terminals and not own.terminal else [])]))
    if (count := (len(chosen) + 1) * (len(sets) + 1) - 1) > MOST_OPTIONS:
        raise CatalogueError(
            f"That makes {count:,} options. Allowed: up to {MOST_OPTIONS:,}. Choose fewer terminals or radios."
        )
    trials = Trials(present)
    options = list(map(trials.option, dict.fromkeys([*combinations(chosen, sets if rain else []), own])))
    return Comparison(present, sorted(options, key=_rank), bool(rain) or not sets)


def _names(given: Names, known: Iterable[str]) -> list[str]:
    names = known if given is None else given.split(",") if isinstance(given, str) else given
    return [name for name in map(str.strip, names) if name and name.lower() != "none"]


def _radio_sets(catalogue: Catalogue, given: Names) -> Iterator[RadioSet]:
    for name in _names(given, catalogue.radios):
        model = catalogue.radios.get(name.lower())
        yield from model.sets if model else [catalogue.radio_set(name)]


def _rank(option: Option) -> tuple[Any, ...]:
    result, cost, severity = option.result, option.equipment.cost, option.result.assessment.severity
    if result.is_sufficient:
        return 0, option.is_slower, cost is None, cost or 0, result.overspend
    is_short = severity == Severity.FAILING
    return 1, is_short, option.is_slower, severity, result.overspend if is_short else cost or np.inf
