"""What a reader must know before relying on an availability."""

from collections.abc import Iterator

from fsocore.availability import numbers
from fsocore.availability.figures import Figures
from fsocore.availability.verdict import too_short
from fsocore.whatif.caveats import convention_caveat, link_caveats

DEMONSTRATION = "Demonstration only: this weather is synthetic. Do not plan a real link on it."
_OF_KIND = {
    "synthetic": DEMONSTRATION,
    "typical year": "This is a typical year, put together from ordinary months, so it understates extremes.",
    "model output": "This is a weather model's output, not observations. Models often miss fog.",
}
_WELL_COVERED_PCT = 99
_MATTERS_FROM = 1.1


def caveats(figures: Figures) -> Iterator[str]:
    origin, quality = figures.record.origin, figures.quality
    if origin.kind in _OF_KIND:
        yield _OF_KIND[origin.kind]
    if quality.shortfall:
        yield (
            f"The record does not stand for a year: it has {quality.shortfall}. "
            "The figures hold for the time observed only."
        )
    elif figures.balanced_hours > _MATTERS_FROM * figures.outage_hours:
        yield (
            "The record has more of the good months or hours than of the bad. With all given equal weight, the link "
            f"is down {numbers.hours(figures.a_year(figures.balanced_hours) or 0)} a year."
        )
    if short := too_short(figures):
        yield short
    if not origin.shows_dust:
        yield "The record has no weather codes that name dust, so it cannot show dust. See dry haze taken as dust."
    if figures.undecided_hours:
        yield (
            f"For {numbers.hours(figures.undecided_hours)} the report is only an upper bound on visibility, "
            "which cannot decide. That time counts as down."
        )
    if figures.ceiling_hours:
        yield (
            f"The link needs better visibility than the record's highest, {numbers.visibility(quality.ceiling_km)}, "
            f"which may be only a lower bound. Its {numbers.hours(figures.ceiling_hours)} count as down."
        )
    if figures.outage_hours + quality.unreadable_hours > _MATTERS_FROM * figures.outage_hours:
        yield (
            f"About {numbers.hours(quality.unreadable_hours)} of reports have a visibility that cannot be read. "
            "See the skipped lines: they may be the worst weather."
        )
    if quality.coverage_pct < _WELL_COVERED_PCT:
        worst_pct = 100 * (figures.observed_hours - figures.outage_hours) / quality.period_hours
        yield (
            f"{numbers.hours(quality.period_hours - quality.observed_hours)} of the period are unobserved and count "
            f"as neither up nor down. If all were down, availability would be {numbers.percent(worst_pct)}."
        )
    if rain := figures.hop.rain:
        yield (
            f"Rain peaks come from the ITU's statistics, by which {rain.rate_mm_h:g} mm/h is exceeded 0.01% of the "
            "time. They are placed in the record's wettest reports, so their dates and counts are only a guide."
        )
    if figures.hop.radio and not 0.001 <= figures.limits.radio_rain_pct <= 1:
        yield "The radio's rain outage is outside the 0.001 to 1% that ITU-R P.530 is made for, and is extrapolated."
    for text, hours in figures.losses.caveat_hours.items():
        yield f"For {numbers.hours(hours)}: {text}"
    yield convention_caveat(figures.assumed.visibility_kind)
    yield from link_caveats(figures.link)
    yield from origin.notes
