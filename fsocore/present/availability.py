"""A link's availability at a site as a report."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fsocore.core import numbers
from fsocore.core.quantities import LINK_RULES, counted, significant
from fsocore.link.budget import budget
from fsocore.link.pointing import tolerated_mrad
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.physics.visibility import CONVENTION_LABELS
from fsocore.planning.availability.capacity import ASSUMED_MTBF_H, AtRate
from fsocore.planning.availability.climate import climate_of
from fsocore.planning.availability.downtime import LEVEL_PCT
from fsocore.planning.availability.figures import Period, exceedance_curve, length_curve
from fsocore.planning.availability.result import DEMONSTRATION, Availability, targets_words
from fsocore.planning.availability.timeline import LONG_GAP_H, MONTHS, Quality
from fsocore.present.charts.availability import coverage_map, result_charts
from fsocore.present.equipment import pointing_words, with_hazard
from fsocore.present.planner import budget_lines, decibels, setting_words
from fsocore.present.report import Block, Bullets, Charts, Columns, Field, Figure, Report, Section, Sheet
from fsocore.weather.record import Origin

_UP = Field("availability_pct", "Availability", numbers.percent)
_OBSERVED = Field("observed_hours", "Observed", numbers.hours)
_DOWN = Field("outage_hours", "Down", numbers.hours)

_OUTAGES_SHOWN, _SKIPPED_SHOWN = 5, 30
_FOREST_NOTE = "The forest learned from the physics formulas, not from field measurements: it is no independent check."
_METHOD = (
    "The link is down when the weather takes its margin below 0 dB, by the physics or by the ML model. Each report "
    "stands until the next, and time that no report covers counts as neither up nor down.",
    "The interval allows for outages that cluster within weeks and years. It does not cover the error of the "
    "models, which the other assumptions show.",
    "The station stands for the whole path. Local fog, dirt on the windows and the sun are not counted, and "
    "equipment failures are given apart. Low cloud is counted only if the beam's height is given and the record "
    "has cloud ceilings.",
)


def availability_report(result: Availability) -> Report:
    is_synthetic, notes = result.record.origin.kind == "synthetic", [*result.caveats]
    lead = f"{result.verdict.upper()} (demonstration only)" if is_synthetic else result.verdict.upper()
    return Report(
        f"A {result.link.length_km:g} km {'optical' if result.hop.has_terminals else 'radio'} link at "
        f"{result.record.origin.name}, against a target of {targets_words(result.targets)}",
        *with_hazard(result.verdict, lead, result.reason, result.safety),
        main_figures(result),
        record_line(result),
        notes if result.assumed.model else [*notes, _FOREST_NOTE],
        [
            Section(
                "How the answer moves, and what each target takes",
                lambda: [spread(result), stated_targets(result), capacity(result), goals(result)],
            ),
            Section("Equipment, failures and pointing", partial(_equipment, result)),
            Section("Length, attenuation, season and outages", partial(_evidence, result)),
            Section("Itemised budget and method", partial(_budget_and_method, result), is_detail=True),
            Section("The data", partial(_data, result)),
        ],
        str(DEMONSTRATION) if is_synthetic else "",
        is_signed=True,
        tables=partial(all_sheets, result),
    )


def _equipment(result: Availability) -> Iterator[Block]:
    equipment, faults = result.equipment, result.faults
    price = "It has no price in the catalogue."
    if equipment.cost is not None:
        price = f"It costs {numbers.price(equipment.cost)}{' at example prices' * equipment.cost_is_example}."
    assumed = f" An MTBF that is not known is assumed to be {ASSUMED_MTBF_H:,.0f} h." if faults.is_assumed else ""
    words: list[Block] = [
        f"{equipment.label}. {price}",
        f"Expect {significant(faults.failures_a_year, 2)} failures of equipment a year, each repaired in "
        f"{numbers.hours(faults.repair_h)}.{assumed}",
    ]
    if result.hop.has_terminals:
        is_median = result.pointing_weather_pct == 50
        weather = "In median weather" if is_median else "In the worst weather that the target leaves it to bear,"
        words.append(pointing_words(result.light, result.pointing, weather))
    yield Columns([[*words, Bullets(equipment.sources)], [failures(result)]], (13, 11))


def failures(result: Availability) -> Sheet:
    fields = Field("cause", "Down because of"), _UP, Field("hours_a_year", "Down a year", numbers.hours)
    faults = result.faults
    cases = {
        "Weather": result.availability_pct,
        "Equipment failures": faults.equipment_pct,
        "Either": faults.with_weather_pct,
    }
    rows = [(cause, pct, result.a_year((1 - pct / 100) * result.observed_hours)) for cause, pct in cases.items()]
    return Sheet("failures", fields, rows if result.hop.light or result.hop.backup else [])


def stated_targets(result: Availability) -> Sheet:
    """Empty with only one."""
    rows = [(own.target.in_full, own.availability_pct, own.verdict) for own in result.each]
    return Sheet(
        "stated_targets", (Field("target", "Your target"), _UP, Field("verdict", "Verdict")), rows if rows[1:] else []
    )


def capacity(result: Availability) -> Sheet:
    """The time at each rate or faster, and then the mean throughput."""
    hop, found = result.hop, result.capacity
    columns = {"Both": 0, "Light": 1, "Radio": 2} if hop.radio and hop.has_terminals else {"Availability": 0}
    fastest_gbps = hop.rates_gbps[-1], hop.link.bit_rate_gbps, max(hop.radio.sensitivities_dbm) if hop.radio else 0
    rows = [
        [
            numbers.rate(rate),
            *(numbers.percent(pcts[at]) if rate <= fastest_gbps[at] else "–" for at in columns.values()),
        ]
        for rate, *pcts in found.by_rate
    ]
    mean = ["Mean throughput", *(numbers.rate(found.means_gbps[at]) for at in columns.values())]
    return Sheet.of_text("capacity", [["At least", *columns], *rows[::-1], mean])


def by_rate(result: Availability) -> Sheet:
    return Sheet("by_rate", list(map(Field, AtRate._fields)), result.capacity.by_rate)


def _evidence(result: Availability) -> Iterator[Block]:
    yield Charts("availability", partial(result_charts, result))
    yield outage_summary(result)
    yield Columns([[causes(result)], [outages(result, _OUTAGES_SHOWN)], [years(result)]])


def _budget_and_method(result: Availability) -> Iterator[Block]:
    limit = f"The light fails above {max(result.bearable_db_km, 0):.2f} dB/km."
    if not result.hop.light:
        limit = ""
    elif not result.hop.backup:
        limit += " To meet the target it must close in the weather of the last column."
    yield Columns([[settings(result)], [link_budget(result), limit, radio_budget(result)]])
    yield Bullets(_METHOD)


def _data(result: Availability) -> Iterator[Block]:
    yield Columns([[quality(result)], [Charts("coverage", lambda: [coverage_map(result)]), gaps(result)]])
    yield files(result)
    yield skipped(result)._replace(most_rows=_SKIPPED_SHOWN)


def main_figures(result: Availability) -> list[Figure]:
    yearly_h, physics = result.a_year(result.outage_hours), result.by_physics
    scale = 1.0 if yearly_h is None else result.a_year(1.0) or 1.0
    low, high = (numbers.hours(scale * hours) for hours in result.interval_hours)
    readings_pct = [result.availability_pct, *(reading.availability_pct for reading in result.spread)]
    return [
        Figure(
            "Availability",
            numbers.percent(result.availability_pct),
            f"physics {numbers.percent(physics.availability_pct)}",
        ),
        Figure(
            "Downtime observed" if yearly_h is None else "Downtime a year",
            numbers.hours(scale * result.outage_hours),
            f"{LEVEL_PCT}%: {low.removesuffix(' h')} to {high}",
            "Below it, the range in which the site's long-run downtime lies, with 95% confidence.",
        ),
        Figure(
            "Other assumptions",
            numbers.percent(min(readings_pct)),
            f"up to {numbers.percent(max(readings_pct))}",
            "The lowest and the highest availability in the table below.",
        ),
        Figure(
            "Worst month",
            numbers.percent(result.worst_month.availability_pct),
            result.worst_month.name if result.outage_hours else "no outage in any",
        ),
        Figure(
            f"Longest for {'the targets' if result.each[1:] else numbers.target(result.target_pct)}",
            numbers.length(result.max_length_km),
            "" if result.each[1:] else f"physics {numbers.length(physics.max_length_km)}",
        ),
    ]


def spread(result: Availability) -> Sheet:
    longest = Field("max_length_km", "Longest link", numbers.length)
    fields = [Field("assumption", "Assumption"), _UP, Field("hours_a_year"), _DOWN, longest]
    if not result.quality.shortfall:
        fields[2:4] = Field("hours_a_year", "Down a year", numbers.hours), Field("outage_hours")
    longest_km = result.longest_for_target_km
    readings = [("As planned: the worse of both", result.availability_pct, result.outage_hours, longest_km)]
    readings += [reading[1:5] for reading in (result.by_physics, result.by_model, *result.spread)]
    return Sheet("spread", fields, [(label, up, result.a_year(down), down, km) for label, up, down, km in readings])


def goals(result: Availability) -> Sheet:
    rate_gbps = result.hop.rate_gbps
    fields = (
        Field("target_pct", f"At {numbers.rate(rate_gbps)}" if rate_gbps else "Target", numbers.target),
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
        [
            ("Attenuation", f"{level:,.2f} dB/km"),
            *budget_lines(budget(result.light, level)),
            ("Twist or tilt tolerated", numbers.angle(mrad) if (mrad := tolerated_mrad(result.light, level)) else "–"),
        ]
        for level in levels_db_km
    ]
    fields = (
        Field("item", f"Budget at {numbers.rate(result.light.bit_rate_gbps)}"),
        Field("median_weather", "Median weather"),
        Field("weather_at_target", f"Weather at {numbers.target(result.target_pct)}"),
    )
    rows = [(label, usual, worst) for (label, usual), (_, worst) in zip(*columns, strict=True)]
    return Sheet("budget", fields, rows if result.hop.has_terminals else [])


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
            ("At the full rate", "At a slower rate", "Down"), result.service_pct.values(), strict=True
        )
    ]
    return Sheet("service", fields, rows if result.hop.radio else [])


def radio_budget(result: Availability) -> Sheet:
    """Empty without a radio."""
    rows, length_km = [], result.link.length_km
    if result.hop.radio and (figures := result.radio_figures):
        radio = result.hop.radio.at_rate(figures["rate_gbps"])
        assert radio
        rows = [
            ("Frequency", f"{radio.radio_ghz:g} GHz, {radio.radio_polarisation}"),
            ("Transmit power", decibels(radio.radio_power_dbm, "dBm")),
            ("Antenna gain, both ends", decibels(2 * radio.radio_gain_dbi, sign="+")),
            ("Free space", decibels(-radio.free_space_db(length_km))),
            ("Standard air", decibels(figures["margin_db"] - radio.vacuum_margin_db(length_km))),
            (f"Sensitivity at {numbers.rate(radio.radio_rate_gbps)}", decibels(radio.radio_sensitivity_dbm, "dBm")),
            ("Margin", decibels(figures["margin_db"], sign="+")),
            ("Rain outage", f"{figures['rain_outage_pct']:.2g}%"),
            ("Multipath outage", f"{figures['multipath_outage_pct']:.2g}%"),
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
    values |= {"equipment": result.equipment.label, "equipment_cost": result.equipment.cost, **(whole["safety"] or {})}
    values["visibility_kind"] = result.assumed.visibility_kind
    rows = [*values.items(), *(("caveat", caveat) for caveat in result.caveats)]
    return Sheet("summary", (Field("item"), Field("value")), rows)


def period_words(origin: Origin, found: Quality) -> str:
    return f"{found.first:%b %Y} to {found.last:%b %Y}" if origin.kind == "observed" else origin.kind


def record_line(result: Availability) -> str:
    origin, quality = result.record.origin, result.quality
    period = period_words(origin, quality)
    observed = numbers.hours(quality.observed_hours)
    return f"{origin.name}: {counted(quality.reports, 'report')}, {period}, {observed} observed."


def quality(result: Availability) -> Sheet:
    origin, found, when = result.record.origin, result.quality, moment(result)
    climate = climate_of(result.record)
    ceiling_pct = 100 * found.ceiling_hours / found.observed_hours
    rows = [
        ("Period", f"{when(found.first)} to {when(found.last)}"),
        ("Times", origin.time_words),
        ("Reports", f"{found.reports:,}, usually every {significant(found.usual_step_min)} min"),
        ("A report stands for at most", f"{significant(found.hold_min)} min"),
        ("Observed", f"{numbers.hours(found.observed_hours)}, {numbers.percent(found.coverage_pct)} of the period"),
        ("Stands for a year", "no" if found.shortfall else "yes"),
        (f"Gaps of {LONG_GAP_H} h or more", f"{found.long_gaps:,}"),
        ("Reporting floor", f"{numbers.visibility(found.floor_km)}, for {numbers.hours(found.floor_hours)}"),
        (
            "Reporting ceiling",
            f"{numbers.visibility(found.ceiling_km)}, for {significant(ceiling_pct, 2)}% of the time",
        ),
        ("Only an upper bound", f"{numbers.hours(found.bound_hours)}, judged as 20 m"),
        ("Of that, undecided here", numbers.hours(result.undecided_hours)),
        ("Can show dust", "yes" if origin.shows_dust else "no"),
        ("Has cloud ceilings", "yes" if climate.has_ceilings else "no"),
        ("Defects found", f"{len(climate.defects)}, see the notes" if climate.defects else "none"),
        ("Repeated times dropped", f"{origin.repeats:,}"),
        ("Lines skipped", f"{sum(entry.count for entry in origin.skipped):,}"),
    ]
    return Sheet("quality", (Field("item", "Data quality"), Field("value", "")), rows)


def gaps(result: Availability) -> Sheet:
    fields = Field("local_start", "Longest gaps", moment(result)), Field("gap_hours", "Lasted", numbers.duration)
    return Sheet("gaps", fields, result.quality.longest_gaps)


def skipped(result: Availability) -> Sheet:
    fields = Field("reason", "Skipped"), Field("file", "File"), Field("rows", "Lines", "{:,}".format)
    entries = sorted(result.record.origin.skipped, key=lambda entry: -entry.count)
    rows = [(str(own.reason), own.file, own.count, ", ".join(map(str, own.first_lines))) for own in entries]
    return Sheet("skipped", (*fields, Field("first_lines", "First at")), rows)


def files(result: Availability) -> Sheet:
    fields = (
        Field("file", "File"),
        Field("format", "Format"),
        Field("sha256", "SHA-256, unpacked", lambda text: text[:16]),
    )
    return Sheet("files", fields, [(own.name, own.format, own.sha256) for own in result.record.origin.files])


def settings(result: Availability) -> Sheet:
    link = result.link
    stated = link.as_dict() | {"tracking": link.tracking} if result.hop.has_terminals else {"length_km": link.length_km}
    rows = [("Equipment", result.equipment.label)]
    rows += [(LINK_RULES[name].label, setting_words(name, value)) for name, value in stated.items()]
    rows.append(("Visibility convention", CONVENTION_LABELS[result.assumed.visibility_kind]))
    rows.append(("Loss models", ", ".join(MODEL_LABELS[model] for model in vars(result.assumed.models).values())))
    rows.append(("Learned model", result.assumed.model or "the planner's forest"))
    return Sheet("link", (Field("item", "Link"), Field("value", "")), rows)


def all_sheets(result: Availability) -> list[Sheet]:
    makers = (summary, goals, spread, link_budget, years, months)
    more = (by_rate, stated_targets, failures, service, radio_budget, causes, outages, month_by_hour)
    about = (quality, gaps, skipped, files)
    return [*(make(result) for make in (*makers, *more)), *curves(result), *(make(result) for make in about)]
