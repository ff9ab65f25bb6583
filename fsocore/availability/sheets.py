"""An availability's results as tables, for the page, the report, the command line and export."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fsocore.availability.confidence import LEVEL_PCT
from fsocore.availability.curves import exceedance_curve, length_curve
from fsocore.availability.figures import Period
from fsocore.availability.result import Availability
from fsocore.availability.timeline import MONTHS
from fsocore.core import numbers
from fsocore.link.budget import budget
from fsocore.quantities import counted
from fsocore.tables.sheet import Field, Sheet
from fsocore.whatif.wording import budget_lines, decibels

_UP = Field("availability_pct", "Availability", numbers.percent)
_OBSERVED = Field("observed_hours", "Observed", numbers.hours)
_DOWN = Field("outage_hours", "Down", numbers.hours)


def headline(result: Availability) -> list[tuple[str, str, str]]:
    """Each main figure's label, its value, and what goes beside it."""
    yearly_h, physics = result.a_year(result.outage_hours), result.by_physics
    scale = 1.0 if yearly_h is None else result.a_year(1.0) or 1.0
    low, high = (numbers.hours(scale * hours) for hours in result.interval_hours)
    readings_pct = [result.availability_pct, *(reading.availability_pct for reading in result.spread)]
    return [
        (
            "Availability",
            numbers.percent(result.availability_pct),
            f"physics {numbers.percent(physics.availability_pct)}",
        ),
        (
            "Downtime observed" if yearly_h is None else "Downtime a year",
            numbers.hours(scale * result.outage_hours),
            f"{LEVEL_PCT}%: {low.removesuffix(' h')} to {high}",
        ),
        (
            "Other assumptions",
            numbers.percent(min(readings_pct)),
            f"up to {numbers.percent(max(readings_pct))}",
        ),
        (
            "Worst month",
            numbers.percent(result.worst_month.availability_pct),
            result.worst_month.name if result.outage_hours else "no outage in any",
        ),
        (
            f"Longest for {numbers.target(result.target_pct)}",
            numbers.length(result.max_length_km),
            f"physics {numbers.length(physics.max_length_km)}",
        ),
    ]


def spread(result: Availability) -> Sheet:
    longest = Field("max_length_km", "Longest link", numbers.length)
    fields = [Field("assumption", "Assumption"), _UP, Field("hours_a_year"), _DOWN, longest]
    if not result.quality.shortfall:
        fields[2:4] = Field("hours_a_year", "Down a year", numbers.hours), Field("outage_hours")
    readings = [("As planned: the worse of both", result.availability_pct, result.outage_hours, result.max_length_km)]
    readings += [reading[1:5] for reading in (result.by_physics, result.by_model, *result.spread)]
    return Sheet("spread", fields, [(label, up, result.a_year(down), down, km) for label, up, down, km in readings])


def goals(result: Availability) -> Sheet:
    fields = (
        Field("target_pct", "Target", numbers.target),
        Field("max_length_km", "Longest link", numbers.length),
        Field("extra_margin_db", "This link's margin", numbers.margin),
        Field("is_supported", "Enough data", lambda does: "yes" if does else "no"),
    )
    return Sheet("targets", fields, result.goals)


def _periods(name: str, periods: list[Period]) -> Sheet:
    return Sheet(f"{name}s", (Field(name, name.title()), _OBSERVED, _DOWN, _UP), periods)


def years(result: Availability) -> Sheet:
    is_dated = result.record.origin.is_dated
    return _periods(
        "year", [year if is_dated else year._replace(name=result.record.origin.kind) for year in result.years]
    )


def months(result: Availability) -> Sheet:
    return _periods("month", result.months)


def causes(result: Availability) -> Sheet:
    fields = Field("cause", "Main cause"), _DOWN, Field("share_pct", "Share", "{:.0f}%".format)
    total_h = result.outage_hours
    rows = [(cause, hours, 100 * hours / total_h if total_h else None) for cause, hours in result.cause_hours.items()]
    return Sheet("causes", fields, rows)


def outage_summary(result: Availability) -> str:
    hours = result.outages.hours
    if not len(hours):
        return "No outage in the record."
    yearly = result.a_year(len(hours))
    return (
        f"{counted(len(hours), 'outage')}{'' if yearly is None else f', or {yearly:,.1f} a year'}. "
        f"Half last {numbers.hours(float(np.median(hours)))} or less, and the longest {numbers.hours(hours.max())}."
    )


def outages(result: Availability, most: int | None = None) -> Sheet:
    """Longest first."""
    order = result.outages.longest_first[:most]
    starts = result.record.local(result.outages.starts_s[order]).to_pydatetime()
    fields = Field("local_start", "Longest outages", moment(result)), Field("outage_hours", "Lasted", numbers.hours)
    return Sheet("outages", fields, list(zip(starts, result.outages.hours[order].tolist(), strict=True)))


def moment(result: Availability) -> Callable[[Any], str]:
    return partial(numbers.moment, with_year=result.record.origin.is_dated)


def link_budget(result: Availability) -> Sheet:
    """In the median weather, and in the worst that the target leaves the link to bear."""
    levels_db_km = [result.losses.expected.level_for(pct) for pct in (50, result.target_pct)]
    columns = [
        [("Attenuation", f"{level:,.2f} dB/km"), *budget_lines(budget(result.link, level))] for level in levels_db_km
    ]
    fields = (
        Field("item", "Budget"),
        Field("median_weather", "Median weather"),
        Field("weather_at_target", f"Weather at {numbers.target(result.target_pct)}"),
    )
    rows = [(label, usual, worst) for (label, usual), (_, worst) in zip(*columns, strict=True)]
    return Sheet("budget", fields, rows)


def service(result: Availability) -> Sheet:
    """Empty without a radio."""
    fields = (
        Field("service", "Service"),
        Field("time_pct", "Time", "{:.4f}%".format),
        Field("hours_a_year", "A year", numbers.hours),
    )
    rows = [
        (label, pct, result.a_year(pct / 100 * result.observed_hours))
        for label, pct in zip(
            ("Full rate, on light", "On the backup radio", "Down"), result.service_pct.values(), strict=True
        )
    ]
    return Sheet("service", fields, rows if result.hop.radio else [])


def radio_budget(result: Availability) -> Sheet:
    """Empty without a radio."""
    rows, length_km = [], result.link.length_km
    if (radio := result.hop.radio) and (figures := result.radio_figures):
        rows = [
            ("Frequency", f"{radio.radio_ghz:g} GHz, {radio.radio_polarisation}"),
            ("Transmit power", decibels(radio.radio_power_dbm, "dBm")),
            ("Two dishes", decibels(2 * radio.radio_gain_dbi, sign="+")),
            ("Free space", decibels(-float(radio.free_space_db(length_km)))),
            ("Standard air", decibels(figures["margin_db"] - float(radio.vacuum_margin_db(length_km)))),
            ("Sensitivity", decibels(radio.radio_sensitivity_dbm, "dBm")),
            ("Margin", decibels(figures["margin_db"], sign="+")),
            ("Rain outage", f"{figures['rain_outage_pct']:.2g}%"),
            ("Radio alone is up", numbers.percent(figures["availability_pct"])),
        ]
    return Sheet("radio", (Field("item", "Backup radio"), Field("value", "")), rows)


def month_by_hour(result: Availability) -> Sheet:
    rows = [
        (MONTHS[month], hour, float(result.observed_grid[month, hour]), float(result.outage_grid[month, hour]))
        for month, hour in np.ndindex(12, 24)
    ]
    return Sheet("month_by_hour", (Field("month"), Field("local_hour"), _OBSERVED, _DOWN), rows)


def curves(result: Availability) -> list[Sheet]:
    keys = {
        "by_length": ("length_km", "availability_pct", "model_pct", "rivals_lowest_pct", "rivals_highest_pct"),
        "exceedance": ("attenuation_db_km", "exceeded_pct", "model_pct"),
    }
    return [
        Sheet(name, list(map(Field, own)), np.column_stack(curve).tolist())
        for (name, own), curve in zip(keys.items(), (length_curve(result), exceedance_curve(result)), strict=True)
    ]


def summary(result: Availability) -> Sheet:
    whole = result.as_dict()
    values: dict[str, Any] = {"site": result.record.origin.name, "kind": result.record.origin.kind}
    values |= {name: value for name, value in whole.items() if not isinstance(value, list | dict)}
    values |= dict(zip(("availability_low_pct", "availability_high_pct"), result.interval_pct, strict=True))
    values |= {"times": result.record.origin.time_words, **whole["link"], **vars(result.assumed.models)}
    values["visibility_kind"] = result.assumed.visibility_kind
    rows = [*values.items(), *(("caveat", caveat) for caveat in result.caveats)]
    return Sheet("summary", (Field("item"), Field("value")), rows)
