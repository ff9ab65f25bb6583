"""A plan's figures as text, the same on the page and on the command line."""

from collections.abc import Callable

from fsocore.link.budget import Budget
from fsocore.link.presets import PRESET_LABELS, SITE_KEYS, matching_preset
from fsocore.link.settings import Link
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.quantities import LINK, TRACKING, WEATHER, significant
from fsocore.weather.observation import AMOUNT_OF_CAUSE
from fsocore.whatif.planner import Outcome, Plan, outcome


def decibels(value: float, unit: str = "dB", sign: str = "") -> str:
    return f"{value:{sign},.{0 if abs(value) >= 1000 else 1}f} {unit}"


def _three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 or not value else f"{value:#.3g}"


_FIGURES: dict[str, Callable[[Outcome], str]] = {
    "Attenuation": lambda result: f"{_three_digits(result.attenuation_db_km)} dB/km",
    "Operating range": lambda result: f"{_three_digits(result.range_km)} km",
    "SNR": lambda result: decibels(result.snr_db),
    "Margin": lambda result: decibels(result.margin_db, sign="+"),
    "Bit error rate": lambda result: "< 1e-15" if result.ber < 1e-15 else f"{result.ber:.2g}",
    "Paper's Eq. 7 SNR": lambda result: decibels(result.paper_eq7_snr_db),
}


def figures(plan: Plan) -> list[tuple[str, str, str]]:
    """Each figure's label, its value by the forest and its value by physics."""
    return [(label, show(plan.model), show(plan.physics)) for label, show in _FIGURES.items()]


def judged_figures(plan: Plan) -> list[tuple[str, str, str]]:
    """The main figures as the verdict went by them, each with both sides' values to go beneath."""
    return [
        (label, show(plan.judged), f"ML {show(plan.model).split()[0]} · physics {show(plan.physics).split()[0]}")
        for label, show in list(_FIGURES.items())[:4]
    ]


def interval(plan: Plan) -> str:
    low, high = plan.interval_db_km
    return f"{significant(low, 4)} to {significant(high, 4)} dB/km"


def situation(plan: Plan) -> str:
    weather, link = plan.scenario.weather, plan.scenario.link
    amounts = {name: float(getattr(plan.point.resolved, name)[0]) for name in AMOUNT_OF_CAUSE.values()}
    return (
        f"{LINK['length_km'].show(link.length_km)} link at {link.wavelength_nm:g} nm; "
        f"{weather.changed(**amounts).summary()}."
    )


def budget_lines(items: Budget) -> list[tuple[str, str]]:
    return [
        ("Transmit power", decibels(float(items.power_dbm), "dBm")),
        *((label, decibels(0.0 - float(loss))) for label, loss in items.losses_db.items()),
        ("Expected level", decibels(float(items.expected_level_dbm), "dBm")),
        ("Scintillation reserve", decibels(0.0 - float(items.scintillation_db))),
        ("Sensitivity", decibels(items.sensitivity_dbm, "dBm")),
        ("Margin", decibels(float(items.margin_db), sign="+")),
    ]


def fix_table(plan: Plan) -> tuple[list[list[str]], list[str]]:
    """A header and a row for each setting, and the cautions that go with them."""
    assert plan.fixes is not None
    goals = {"Closes at": "closes_at"} if plan.verdict == "down" else {}
    goals["Up at"] = "up_at"
    rows = [["Change", "Now", *goals]]
    for fix in plan.fixes.options:
        quantity = LINK[fix.setting]
        values = [getattr(fix, field) for field in goals.values()]
        cells = [
            f"not even at {quantity.show(fix.limit)}" if value is None else quantity.show(value) for value in values
        ]
        rows.append([quantity.label, quantity.show(getattr(plan.scenario.link, fix.setting)), *cells])
    return rows, [fix.caution for fix in plan.fixes.options if fix.caution]


def doubt_lines(plan: Plan) -> list[tuple[str, str, str]]:
    """Each other reading of the weather, with its attenuation and margin."""
    outcomes = {str(note): outcome(plan.link, float(loss[0])) for note, loss in plan.state.alternatives_db_km.items()}
    return [
        (words[0].upper() + words[1:], _FIGURES["Attenuation"](result), _FIGURES["Margin"](result))
        for words, result in outcomes.items()
    ]


def other_settings(plan: Plan) -> str:
    """What else sets this scenario apart from the default, so that no two pins read the same."""
    link, weather = plan.scenario.link, plan.scenario.weather
    preset, changed = matching_preset(link), plan.scenario.query()
    names = [name for name in LINK if name not in ("length_km", "wavelength_nm")]
    parts = [
        *([PRESET_LABELS[preset]] if preset and preset != matching_preset(Link()) else []),
        *(
            f"{LINK[name].label} {LINK[name].show(getattr(link, name))}"
            for name in names
            if name in changed and (not preset or name in SITE_KEYS)
        ),
        *([TRACKING.label] if link.tracking and not preset else []),
        *(
            f"{WEATHER[name].label} {WEATHER[name].show(getattr(weather, name))}"
            for name in ("temperature_c", "humidity_pct")
            if name in changed
        ),
        *(MODEL_LABELS[model] for name, model in vars(plan.scenario.models).items() if name in changed),
        *([f"Model {plan.scenario.model}"] if plan.scenario.model else []),
    ]
    return "".join(f"{part}. " for part in parts).strip()


def record(plan: Plan) -> dict[str, object]:
    """One flat row: the verdict, the figures and every input."""
    whole = plan.as_dict()
    results = {f"{side}_{name}": whole[side][name] for side in ("model", "physics") for name in vars(plan.model)}
    return {
        "verdict": plan.verdict,
        **results,
        **whole["weather"],
        **whole["link"],
        **vars(plan.scenario.models),
        "model": whole["model"]["name"],
    }
