"""An air-quality run, forecast and separation as reports."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import Any

from fsocore.core import numbers
from fsocore.core.quantities import counted, significant
from fsocore.operations.air.settings import BASELINES, MODELS, OPTIMISERS
from fsocore.operations.air.study import AirStudy
from fsocore.present.charts.air import tested_charts
from fsocore.present.report import Block, Bullets, Charts, Field, Figure, Report, Section, Sheet, SmallPrint

_SIGNIFICANT_BELOW = 0.05
METHOD = (
    "Skill is 1 − RMSE / persistence's RMSE, and persistence repeats the last reading. MBE is the mean error, "
    "RRMSE the RMSE over the mean, NSE the Nash-Sutcliffe efficiency and WI Willmott's index; R² is r squared. "
    "An LSTM is the paper's neural network, named here for the optimiser that tuned it: greylag goose (GGO), particle "
    "swarm (PSO), grey wolf (GWO) or whale (WOA). Its fit time adds up all the networks that its search trained."
)
SCORES_MEAN = (
    "SDR weighs a signal against all of its error, ISR against the error in its size, and SAR against what no true "
    "signal explains. Higher is better."
)
_MARGINS = (
    ("Least margin", "margin_db", ""),
    (
        "Cautious margin",
        "cautious_margin_db",
        "With the top of the forecast's 80% interval, and the last day's highest humidity.",
    ),
)
NO_CONVERSION = "Only PM2.5, PM10 and dust are turned into a link's margin: a gas takes no light worth counting."


def study_report(study: AirStudy) -> Report:
    manifest = study.manifest
    sections = [Section("How good are the forecasts?", partial(_scores, study))]
    if manifest["searches"]:
        sections.append(Section("What each search chose", partial(_searches, manifest)))
    data = manifest["data"]
    return Report(_title("Forecasts", data), headline(manifest), "", _lead(data), (), data_line(data), (), sections)


def _scores(study: AirStudy) -> Iterator[Block]:
    yield Bullets(findings(study.manifest))
    yield Charts("air_tests", lambda: tested_charts(study.manifest, study.predictions))
    yield scores(study.manifest)
    yield SmallPrint(METHOD)


def _searches(manifest: dict[str, Any]) -> Iterator[Block]:
    yield chosen_settings(manifest)
    for compared in (own for own in manifest["searches"] if own["repeats"] > 1):
        when = "after" if compared["separated"] else "without"
        yield f"Validation RMSE {when} separation. {race_line(compared)}"
        yield race(compared)._replace(name=f"Optimisers {when} separation")


def outlook_report(found: Mapping[str, Any]) -> Report:
    """Of what `forecast_air` gives."""
    hours, target, verdict = found["hours"], found["data"]["target"], found["verdict"] or ""
    peak = max(hours, key=lambda hour: hour["expected"])
    figures = [Figure("Forecast peak", amount(peak["expected"], target), f"in {peak['horizon_h']} h")]
    for label, key, meaning in _MARGINS if verdict else ():
        least = min(hours, key=itemgetter(key))
        figures.append(Figure(label, f"{least[key]:+.1f} dB", f"in {least['horizon_h']} h", meaning))
    by_hour = outlook(hours)._replace(file_name="air_outlook.csv"), SmallPrint("Low to high is an 80% interval.")
    return Report(
        _title("The next day", found["data"]),
        found["reason"] or NO_CONVERSION,
        verdict,
        ". ".join(filter(None, [_lead(found["data"]), verdict.upper()])),
        figures,
        data_line(found["data"]),
        found["caveats"],
        [Section("Hour by hour", lambda: by_hour)],
    )


def sources_report(found: Mapping[str, Any]) -> Report:
    """Of what `separate_air` gives."""

    def races() -> Iterator[Block]:
        for name, compared in found["optimisers"].items():
            title, measure, reference = RACES[name]
            yield f"{title}: {measure.lower()}. {race_line(compared, reference)}"
            yield race(compared)._replace(name=title)

    words, sheet = separation(found)
    sections = [Section("The separation", lambda: [sheet, SmallPrint(SCORES_MEAN)]), Section("The optimisers", races)]
    data = found["data"]
    return Report(_title("The sources", data), words, "", _lead(data), (), data_line(data), (), sections)


def _title(subject: str, data: Mapping[str, Any]) -> str:
    return f"{subject} of {data['target']} in {data['name']}"


def _lead(data: Mapping[str, Any]) -> str:
    return "Synthetic data" if data["is_synthetic"] else ""


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else significant(value)


def amount(value: float, header: str) -> str:
    """With the unit of mass that the column's header names, if any."""
    unit = re.search(r"[mµμu]g/m[3³]", header)
    return _figure(value) + (f" {unit[0]}" if unit else "")


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"


def data_line(data: dict[str, Any]) -> str:
    outliers = f" and {data['outlier_hours']:,} with outliers" if data["outlier_hours"] else ""
    return " ".join(
        [
            f"{data['name']}: {data['target']} from {data['start'][:10]} to {data['end'][:10]}, by the file's clock, "
            f"in {counted(data['hours'], 'hour')}, {data['missing_hours']:,} of them without a reading{outliers}. "
            f"Models learn from the hours before {data['test_from'][:10]}.",
            *data["notes"],
        ]
    )


def headline(manifest: dict[str, Any]) -> str:
    scored = [own for own in manifest["models"] if own["name"] not in BASELINES and own["skill"] is not None]
    if not scored:
        return "No model has a skill: only baselines were scored, or the target never changes in the test hours."
    first = scored[0] if scored[0]["name"] == "default" else max(scored, key=lambda own: own["skill"])
    name = "our model" if first["name"] == "default" else f"the best ({MODELS[first['name']]})"
    luck = ", which could be chance" if first["p"] >= _SIGNIFICANT_BELOW else ""
    words = (
        f"{counted(manifest['horizon_h'], 'hour')} ahead, {name} has {abs(first['skill']):.0%} "
        f"{'less' if first['skill'] > 0 else 'more'} error than persistence over "
        f"{counted(manifest['test_forecasts'], 'test forecast')}{luck}."
    )
    return words + (f" Its 80% interval held {first['coverage_pct']:.0f}% of them." if "coverage_pct" in first else "")


def findings(manifest: dict[str, Any]) -> list[str]:
    """Whether the goose and the separation helped, where the run has the models to tell."""
    lines = []
    for what, subject in (("goose", "The goose (GGO)"), ("separation", "Separation")):
        pairs = [own for own in manifest["contrasts"] if own["of"] == what and own["skill"] is not None]
        if not pairs:
            continue
        # Bonferroni's rule, since any one of several pairs could differ by chance.
        sure = [own["skill"] for own in pairs if own["p"] * len(pairs) < _SIGNIFICANT_BELOW]
        better, worse = sum(skill > 0 for skill in sure), sum(skill < 0 for skill in sure)
        verdict = (
            "helped"
            if better > len(pairs) / 2 and not worse
            else "did not help"
            if not better
            else "did not reliably help"
        )
        changes = sorted(-100 * own["skill"] for own in pairs)
        span = " to ".join(dict.fromkeys(f"{own:+z.1f}%" for own in (changes[0], changes[-1])))
        rivals = "the same LSTMs without it"
        if what == "goose":
            kinds = sorted({"random search" if "random" in own["against"] else "no tuning" for own in pairs})
            rivals, subject = " or ".join(kinds), subject if "random search" in kinds else "Tuning by the goose (GGO)"
        lines.append(
            f"{subject} {verdict} here. Against {rivals}, it changed the test RMSE by {span}: significantly for the "
            f"better in {better} of {counted(len(pairs), 'comparison')}, and for the worse in {worse}."
        )
    return lines


def scores(manifest: dict[str, Any]) -> Sheet:
    errors = {"mse": "MSE", "rmse": "RMSE", "mae": "MAE", "mbe": "MBE"}
    fields = [
        Field("name", "Model", MODELS.__getitem__),
        Field("skill", "Skill", "{:.3f}".format),
        *(Field(key, title, _figure) for key, title in errors.items()),
        *(Field(key, title, "{:.3f}".format) for key, title in (("r", "r"), ("r2", "R²"))),
        Field("rrmse_pct", "RRMSE", "{:.1f}%".format),
        *(Field(key, key.upper(), "{:.3f}".format) for key in ("nse", "wi")),
        Field("fit_s", "Fit (s)", "{:,.0f}".format),
    ]
    return Sheet.of_records("Scores", fields, sorted(manifest["models"], key=lambda own: own["rmse"]))


def chosen_settings(manifest: dict[str, Any]) -> Sheet:
    titles = {
        "layers": "Layers",
        "units": "Units",
        "learning_rate": "Learning rate",
        "batch_rows": "Batch",
        "dropout": "Dropout",
    }
    fields = [Field("name", "Model", MODELS.__getitem__), *(Field(*own) for own in titles.items())]
    fields.append(Field("validation_rmse", "Validation RMSE", _figure))
    return Sheet.of_records("Settings", fields, [own for own in manifest["models"] if "layers" in own])


def outlook(rows: list[dict[str, Any]]) -> Sheet:
    fields = [
        Field("time", "Time", numbers.minute),
        *(Field(key, title, _figure) for key, title in (("expected", "Forecast"), ("low", "Low"), ("high", "High"))),
        Field("skill", "Test skill", "{:.2f}".format),
        Field("attenuation_db_km", "Loss (dB/km)", "{:.2f}".format),
        Field("margin_db", "Margin (dB)", "{:+.1f}".format),
        Field("cautious_margin_db", "Cautious (dB)", "{:+.1f}".format),
    ]
    return Sheet.of_records("Outlook", [field for field in fields if field.key in rows[0]], rows)


_RATIOS = [Field(f"{key}_db", f"{key.upper()} (dB)", "{:.1f}".format) for key in ("sdr", "isr", "sar")]


def separation(sources: Mapping[str, Any]) -> tuple[str, Sheet]:
    """What the scores are, and the scores."""
    kept = sum(sources["variance_shares"][: sources["source_count"]])
    count, columns = counted(sources["source_count"], "source"), len(sources["columns"])
    words = f"With {count}, {kept:.0%} of the variance of {columns} columns is kept. "
    if sources["source_scores"]:
        words += (
            "These scores compare FastICA's sources with the true ones, which are known because the data are synthetic."
        )
        return words, Sheet.of_records("Sources", [Field("name", "True source"), *_RATIOS], sources["source_scores"])
    words += (
        "Real data have no known sources, so these are reconstruction scores: they compare each denoised column with "
        "the measured one, and do not show that the sources are real."
    )
    return words, Sheet.of_records(
        "Reconstruction", [Field("name", "Column"), *_RATIOS], sources["reconstruction_scores"]
    )


def race(compared: dict[str, Any]) -> Sheet:
    fields = [
        Field("name", "Optimiser", OPTIMISERS.__getitem__),
        *(Field(key, key.title(), "{:.4f}".format) for key in ("median", "best", "worst")),
        Field("wilcoxon_p", "Wilcoxon against GGO", _p),
        *(field for field in _RATIOS if field.key in compared["methods"][0]),
    ]
    return Sheet.of_records("Optimisers", fields, compared["methods"])


def race_line(compared: dict[str, Any], reference: str = "") -> str:
    methods = compared["methods"]
    if compared["repeats"] < 2:
        return "One run of each cannot show which is better. Eight repeats allow the ANOVA and Wilcoxon tests."
    words = f"{compared['repeats']} runs of each, at equal budgets; lower is better."
    if compared["anova_p"] is not None:
        words += f" ANOVA: F = {compared['anova_f']:.1f}, {_p(compared['anova_p'])}."
    if (len(methods) - 1) * 2 ** (1 - compared["repeats"]) >= _SIGNIFICANT_BELOW:
        words += " These are too few runs for Wilcoxon's test to tell any pair apart."
    elif goose := next((own for own in methods if own["name"] == "ggo"), None):
        sure = [own for own in methods if (own["wilcoxon_p"] or 1) < _SIGNIFICANT_BELOW]
        beaten, beating = (
            ", ".join(OPTIMISERS[own["name"]] for own in sure if sign * (own["median"] - goose["median"]) > 0) or "none"
            for sign in (1, -1)
        )
        words += f" Significantly worse than GGO: {beaten}. Better: {beating}."
    return words + (f" {reference} reaches {compared['reference']:.4f}." if reference else "")


RACES = {
    "separation": ("Searching for the sources", "Minus negentropy", "FastICA"),
    "copula": ("Fitting the copula", "Minus log-likelihood a row", "The closed form"),
}
