"""A nowcast and its evaluation as reports."""

from datetime import datetime
from typing import Any

from fsocore.core import numbers
from fsocore.core.quantities import counted
from fsocore.operations.nowcast.prediction import Nowcast
from fsocore.operations.nowcast.results import MODELS, NO_FOG, USUAL_ALERT_PCT, Evaluation
from fsocore.operations.nowcast.scoring import Outlook
from fsocore.planning.judge import Judge
from fsocore.present.report import (
    SKILL_HELP,
    Field,
    Figure,
    Report,
    Section,
    Sheet,
    SmallPrint,
)

LABELS = {
    name: words.removeprefix("the ")[0].upper() + words.removeprefix("the ")[1:] for name, words in MODELS.items()
}
LABELS |= {"persistence": "Persistence", "window_mean": "Two-hour mean"}
METHOD = (
    "Skill is 1 − RMSE / persistence's RMSE, over test forecasts issued under 10 km, with visibility capped at 10 km. "
    "Significant means a skill of 0.02 or more, with p < 0.05 by blocks of time, allowing for the number of models."
)


def evaluation_report(
    evaluation: Evaluation,
    judge: Judge | None = None,
    alert_pct: float = USUAL_ALERT_PCT,
    outlook: Outlook | None = None,
) -> Report:
    """`outlook` is the evaluation's for this judge, if it is already at hand."""
    judge, words = judge or Judge(), headline(evaluation)
    if "default" in evaluation.models:
        outlook = outlook or evaluation.outlook(judge)
        words += f" For the {judge.link.length_km:g} km link: {alert_line(outlook, alert_pct)}"
    return Report(
        f"Nowcasts for {evaluation.manifest['site']}",
        words,
        lead="Synthetic weather" if evaluation.manifest["kind"] == "synthetic" else "",
        figures=figures(evaluation, outlook, alert_pct) if outlook else (),
        source=data_line(evaluation),
        notes=evaluation.caveats_for(judge),
        sections=[
            Section("Against the paper's models", lambda: [scores(evaluation), SmallPrint(METHOD)]),
            Section("Errors in km either side of 400 m", lambda: [by_density(evaluation)]),
        ],
    )


def nowcast_report(result: Nowcast) -> Report:
    low, high = map(numbers.visibility, result.interval_km)
    observed_at, valid_at = map(numbers.minute, (result.observed_at, result.valid_at))
    barriers = [str(note) for note in result.assessment.of_checks("link") if note.severity]
    outage = f"Chance that the link is down at {valid_at} ({result.times}): {chance(result.outage_probability)}."
    age = numbers.duration(max(result.observation_age_min, 0) / 60)
    return Report(
        "A nowcast",
        " ".join([*barriers, outage]),
        "marginal" if barriers else "",
        "NOT APPROVED" if barriers else "",
        figures=[
            Figure("Visibility then", numbers.visibility(result.visibility_km), f"80% likely {low} to {high}"),
            Figure(
                "Last observation",
                numbers.visibility(result.observed_visibility_km),
                f"at {observed_at}, {age} old. The link was {result.state}.",
            ),
        ],
        source=f"Model: run {result.model}.",
        notes=result.caveats,
    )


def data_line(evaluation: Evaluation) -> str:
    manifest, rows = evaluation.manifest, evaluation.manifest["rows"]
    first, last = (f"{datetime.fromisoformat(time):%d %b %Y}" for time in manifest["test_period"])
    return (
        f"{manifest['site']}, every {manifest['step_min']} min. Learned from {rows['train']:,} times, and tested on "
        f"the last {rows['test']:,}, {first} to {last}. {rows['scored']:,} of those count for skill."
    )


def headline(evaluation: Evaluation) -> str:
    fitted = {name: own for name, own in evaluation.models.items() if name in MODELS and own["skill"] is not None}
    no_fog = "" if evaluation.manifest["has_fog"] else f" {NO_FOG}"
    if not fitted:
        return no_fog.strip() or "The test period has too little low visibility for skill to be judged."
    name = "default" if "default" in fitted else max(fitted, key=lambda name: fitted[name]["skill"])
    skill, sure = fitted[name]["skill"], "significant" if fitted[name]["significant"] else "not significant"
    side, verdict = ("less", f", which is {sure}") if skill > 0 else ("more", "")
    return (
        f"{evaluation.lead_min} minutes ahead, {MODELS[name]} has {abs(100 * skill):.0f}% {side} error than taking "
        f"the visibility to stay as it is{verdict}.{no_fog}"
    )


def figures(evaluation: Evaluation, outlook: Outlook, alert_pct: float) -> list[Figure]:
    ours, found = evaluation.models["default"], outlook.alerts(alert_pct) if outlook.can_be_judged else {}

    def shown(value: float | None, form: str) -> str:
        return "not judged" if value is None else form.format(value)

    def share(part: str, other: str) -> float | None:
        return found[part] / total if found and (total := found[part] + found[other]) else None

    return [
        Figure("Skill", shown(ours["skill"], "{:+.2f}"), "against persistence", SKILL_HELP),
        Figure("80% interval holds", shown(ours["coverage_pct"], "{:.0f}%"), "of the outcomes"),
        Figure("Down times foreseen", shown(share("hits", "misses"), "{:.0%}"), f"alerting from {alert_pct:g}%"),
        Figure(
            "Onsets warned of",
            f"{found['onsets_warned']} of {found['onsets']}" if found else "not judged",
            "while still up",
            "An onset is the moment that the link goes down, and the hardest thing to foresee.",
        ),
        Figure("False alarms", shown(share("false_alarms", "hits"), "{:.0%}"), "of the alerts"),
    ]


def alert_line(outlook: Outlook, alert_pct: float) -> str:
    if not outlook.can_be_judged:
        return "This link is down too seldom in the test period, or always, so its alerts cannot be judged."
    found = outlook.alerts(alert_pct)
    ahead = f", by a median of {found['median_warning_min']:.0f} minutes" if found["onsets_warned"] else ""
    return (
        f"Alerts from {alert_pct:g}% give {counted(found['hits'], 'hit')}, {found['misses']:,} missed and "
        f"{counted(found['false_alarms'], 'false alarm')}. They warn of {found['onsets_warned']:,} of "
        f"{counted(found['onsets'], 'onset')}{ahead}."
    )


def chance(value: float) -> str:
    """Never rounded to certainty."""
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:.0%}"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _sheet(name: str, evaluation: Evaluation, fields: list[Field]) -> Sheet:
    rows = [[LABELS[model], *(own.get(field.key) for field in fields)] for model, own in evaluation.models.items()]
    return Sheet(name, [Field("model", "Model"), *fields], rows)


def scores(evaluation: Evaluation) -> Sheet:
    fields = [
        Field("rmse_km", "RMSE (km)", "{:.3f}".format),
        Field("skill", "Skill", "{:+.3f}".format),
        Field("p", "p", _p),
        Field("p_block", "p by blocks", _p),
        Field("significant", "Significant", lambda is_so: "yes" if is_so else "no"),
        Field("skill_window", "Against the mean", "{:+.3f}".format),
        Field("brier_skill", "Fog Brier skill", "{:+.3f}".format),
    ]
    return _sheet("scores", evaluation, fields)


def by_density(evaluation: Evaluation) -> Sheet:
    fields: list[Any] = []
    for part, words in (("weighted", "weighted"), ("dense", "to 400 m"), ("light", "over 400 m")):
        fields += [
            Field(f"rmse_{part}_km", f"RMSE, {words}", "{:.3f}".format),
            Field(f"skill_{part}", "Skill", "{:+.3f}".format),
        ]
        if part != "weighted":
            fields.append(Field(f"p_block_{part}", "p by blocks", _p))
    return _sheet("by_density", evaluation, fields)
