"""A record's source and quality, and a result's assumptions, as tables."""

from fsocore.availability.climate import climate_of
from fsocore.availability.quality import LONG_GAP_H, Quality
from fsocore.availability.result import Availability
from fsocore.availability.sheets import moment
from fsocore.core import numbers
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.physics.visibility import CONVENTION_LABELS
from fsocore.quantities import LINK, TRACKING, counted, significant
from fsocore.tables.sheet import Field, Sheet
from fsocore.weather.record import Origin

FOREST_NOTE = "The forest learned from the physics formulas, not from field measurements: it is no independent check."
METHOD = (
    "The link is down when the weather takes its margin below 0 dB, by the physics or by the ML model. Each report "
    "stands until the next, and time that no report covers counts as neither up nor down.",
    "The interval allows for outages that cluster within weeks and years. It does not cover the error of the "
    "models, which the other assumptions show.",
    "The station stands for the whole path. Local fog, dirt on the windows, the sun and equipment faults are not "
    "counted. Low cloud is counted only if the beam's height is given and the record has cloud ceilings.",
)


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
    stated = result.link.settings()
    rows = [(own.label, f"{stated[name]:g} {own.unit}".strip()) for name, own in LINK.items() if name in stated]
    rows.append((TRACKING.label, "yes" if result.link.tracking else "no"))
    rows.append(("Visibility convention", CONVENTION_LABELS[result.assumed.visibility_kind]))
    rows.append(("Loss models", ", ".join(MODEL_LABELS[model] for model in vars(result.assumed.models).values())))
    rows.append(("Learned model", result.assumed.model or "the planner's forest"))
    return Sheet("link", (Field("item", "Link"), Field("value", "")), rows)
