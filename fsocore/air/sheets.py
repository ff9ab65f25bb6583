"""An air-quality run in words and tables."""

import re
from typing import Any

from fsocore.air.catalogue import BASELINES, MODELS, OPTIMISERS
from fsocore.quantities import counted, significant
from fsocore.tables.sheet import Field, Sheet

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
NO_CONVERSION = "Only PM2.5, PM10 and dust are turned into a link's margin: a gas takes no light worth counting."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else significant(value)


def amount(value: float, header: str) -> str:
    """With the unit of mass that the column's header names, if any."""
    unit = re.search(r"[mµμu]g/m[3³]", header)
    return _figure(value) + (f" {unit[0]}" if unit else "")


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"


def _sheet(name: str, fields: list[Field], entries: list[dict[str, Any]]) -> Sheet:
    return Sheet(name, fields, [[entry.get(field.key) for field in fields] for entry in entries])


def data_line(data: dict[str, Any]) -> str:
    outliers = f" and {data['outlier_hours']:,} with outliers" * bool(data["outlier_hours"])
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
    luck = ", which could be chance" * (first["p"] >= _SIGNIFICANT_BELOW)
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
    return _sheet("Scores", fields, sorted(manifest["models"], key=lambda own: own["rmse"]))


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
    return _sheet("Settings", fields, [own for own in manifest["models"] if "layers" in own])


def outlook(rows: list[dict[str, Any]]) -> Sheet:
    fields = [
        Field("time", "Time", lambda time: time[:16].replace("T", " ")),
        *(Field(key, title, _figure) for key, title in (("expected", "Forecast"), ("low", "Low"), ("high", "High"))),
        Field("skill", "Test skill", "{:.2f}".format),
        Field("attenuation_db_km", "Loss (dB/km)", "{:.2f}".format),
        Field("margin_db", "Margin (dB)", "{:+.1f}".format),
        Field("cautious_margin_db", "Cautious (dB)", "{:+.1f}".format),
    ]
    return _sheet("Outlook", [field for field in fields if field.key in rows[0]], rows)


_RATIOS = [Field(f"{key}_db", f"{key.upper()} (dB)", "{:.1f}".format) for key in ("sdr", "isr", "sar")]


def separation(sources: dict[str, Any]) -> tuple[str, Sheet]:
    """What the scores are, and the scores."""
    kept = sum(sources["variance_shares"][: sources["source_count"]])
    count, columns = counted(sources["source_count"], "source"), len(sources["columns"])
    words = f"With {count}, {kept:.0%} of the variance of {columns} columns is kept. "
    if sources["source_scores"]:
        words += (
            "These scores compare FastICA's sources with the true ones, which are known because the data are synthetic."
        )
        return words, _sheet("Sources", [Field("name", "True source"), *_RATIOS], sources["source_scores"])
    words += (
        "Real data have no known sources, so these are reconstruction scores: they compare each denoised column with "
        "the measured one, and do not show that the sources are real."
    )
    return words, _sheet("Reconstruction", [Field("name", "Column"), *_RATIOS], sources["reconstruction_scores"])


def race(compared: dict[str, Any]) -> Sheet:
    fields = [
        Field("name", "Optimiser", OPTIMISERS.__getitem__),
        *(Field(key, key.title(), "{:.4f}".format) for key in ("median", "best", "worst")),
        Field("wilcoxon_p", "Wilcoxon against GGO", _p),
        *(field for field in _RATIOS if field.key in compared["methods"][0]),
    ]
    return _sheet("Optimisers", fields, compared["methods"])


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
