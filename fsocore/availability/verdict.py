"""Whether a link meets its target, and the reason in plain words."""

from collections.abc import Iterator
from typing import Literal

from fsocore.availability import numbers
from fsocore.availability.confidence import LEVEL_PCT
from fsocore.availability.figures import Figures
from fsocore.physics.attenuation import MODEL_CHOICES

Verdict = Literal["meets", "marginal", "unproven", "fails"]
# No change of terminal gains more than this.
_FEASIBLE_DB = 40


def judge(figures: Figures) -> Verdict:
    if not figures.reaches_target(figures.outage_hours):
        return "fails"
    if why_unproven(figures):
        return "unproven"
    return "meets" if all(figures.reaches_target(hours) for hours, _ in _doubts(figures)) else "marginal"


def explain(figures: Figures, verdict: Verdict, mend: str | None = None) -> str:
    """`mend` takes the place of the longest link and the extra margin, which take a search."""
    target, yearly_h = numbers.target(figures.target_pct), figures.a_year(figures.outage_hours)
    subject = f"The {figures.link.length_km:.3g} km link" + " with its radio" * bool(figures.hop.radio)
    lead = f"{subject} is up {numbers.percent(figures.availability_pct)} of the "
    lead += "time observed" if yearly_h is None else f"time, down {numbers.hours(yearly_h)} a year"
    if verdict == "fails":
        return f"{lead}, short of {target}. {_mend(figures) if mend is None else mend}"
    if verdict == "unproven":
        return f"{lead}, but that does not show {target}. {why_unproven(figures)}"
    if verdict == "marginal":
        hours, words = max(_doubts(figures), key=lambda doubt: doubt[0])
        return f"{lead}. That meets {target}, but {words} it is {numbers.percent(figures.up_pct(hours))}."
    return (
        f"{lead}. It meets {target} with {LEVEL_PCT}% confidence, with {figures.link.required_margin_db:g} dB in hand, "
        "and by every rival model."
    )


def why_unproven(figures: Figures) -> str:
    if figures.quality.shortfall:
        return f"The record does not stand for a year: it has {figures.quality.shortfall}."
    if figures.record.origin.kind == "model output":
        return "The record is a weather model's output, which often misses fog, and not observations."
    if figures.quality.floor_km == figures.quality.ceiling_km and not figures.quality.bound_hours:
        return "The visibility never changes, as from a sensor that is stuck."
    return too_short(figures)


def too_short(figures: Figures) -> str:
    needed_h = figures.hours_needed(figures.target_pct)
    if figures.observed_hours >= needed_h:
        return ""
    return (
        f"The record is too short to support {numbers.target(figures.target_pct)}: that takes at least "
        f"{numbers.duration(needed_h)} of reports, and it has {numbers.duration(figures.observed_hours)}."
    )


def _doubts(figures: Figures) -> Iterator[tuple[float, str]]:
    yield figures.hours_short_of_margin, f"with the required {figures.link.required_margin_db:g} dB in hand"
    yield figures.hours_by(figures.losses.model), f"by the {figures.model_word}"
    yield figures.balanced_hours, "with every month and hour given equal weight"
    yield figures.outage_hours + figures.quality.unreadable_hours, "with the unreadable reports taken as down"
    model_topics = {choice.label for choice in MODEL_CHOICES}
    for topic, label, _, is_doubt, losses in figures.losses.alternatives:
        if is_doubt:
            yield (
                figures.hours_by(losses),
                f"by the {label} model" if topic in model_topics else f"with {label.lower()}",
            )
    yield figures.interval_hours[1], f"at the low end of its {LEVEL_PCT}% interval"


def _mend(figures: Figures) -> str:
    goal = figures.goal(figures.target_pct)
    if goal.max_length_km:
        longest, margin = numbers.length(goal.max_length_km), numbers.margin(goal.extra_margin_db)
        return (
            f"That needs a link of at most {longest}"
            + f", or {margin} margin" * (goal.extra_margin_db <= _FEASIBLE_DB)
            + "."
        )
    if not figures.hop.radio and not figures.reaches_target(figures.quality.bound_hours):
        return "No length can be shown to reach it, because too many reports give only an upper bound on visibility."
    return "No length reaches it with this equipment."
