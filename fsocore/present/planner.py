"""A plan, and the predictions for a table, as reports."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from fsocore.core import numbers
from fsocore.core.errors import quote
from fsocore.core.quantities import LINK, LINK_RULES, WEATHER, Quantity, significant
from fsocore.link.budget import SITE_KEYS, Budget, Link
from fsocore.link.catalogue import Catalogue
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.planning.whatif.planner import Outcome, Plan, outcome
from fsocore.present.equipment import pointing_words, safety_figure, with_hazard
from fsocore.present.report import Block, Bullets, Columns, Figure, Report, Section, Sheet
from fsocore.weather.observation import AMOUNT_OF_CAUSE

if TYPE_CHECKING:
    from fsocore.planning.whatif.batch import Predictions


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


_HELPS = {
    "Attenuation": "Light lost to the weather over each km.",
    "Operating range": "The length at which the margin reaches zero in this weather.",
    "SNR": "Electrical signal-to-noise ratio. The link needs 15.6 dB for a bit error rate of 1e-9.",
    "Margin": "Received power above the receiver's sensitivity, after every loss.",
}


def plan_report(plan: Plan) -> Report:
    judged = [
        Figure(
            label,
            _FIGURES[label](plan.judged),
            f"ML {_FIGURES[label](plan.model).split()[0]} · physics {_FIGURES[label](plan.physics).split()[0]}",
            f"{meaning} The large figure is the one that the verdict went by.",
        )
        for label, meaning in _HELPS.items()
    ]
    meaning = "from its test rows" if plan.scenario.model else "as a fit to the physics"
    bounds = f"{plan.scenario.model_word.title()}'s 90% interval, {meaning}: {interval(plan)}"
    sections = [
        Section("The figures and the budget", lambda: [Columns([[own] for own in plan_sheets(plan)]), bounds]),
        Section("What would fix it, or break it", partial(_advice, plan)),
    ]
    title = "A link in one weather"
    lead = with_hazard(plan.verdict, plan.verdict.upper(), plan.reason, plan.safety)
    return Report(title, *lead, [*judged, safety_figure(plan.safety)], situation(plan), plan.caveats, sections)


def plan_sheets(plan: Plan) -> list[Sheet]:
    tables: dict[str, list[Sequence[str]]] = {
        "budget": [("Budget, by physics", "Value"), *budget_lines(plan.budget)],
        "figures": [("Figure", plan.scenario.model_word.title(), "Physics"), *figures(plan)],
        "alternatives": [("Other reading of this weather", "Attenuation", "Margin"), *doubt_lines(plan)],
    }
    return [Sheet.of_text(name, rows, file_name=f"{name}.csv") for name, rows in tables.items()]


def _advice(plan: Plan) -> Iterator[Block]:
    if plan.fixes:
        rows, cautions = fix_table(plan)
        yield from (plan.fixes.summary, Sheet.of_text("fixes", rows), " ".join(cautions))
    if plan.headroom:
        yield plan.headroom.summary
    yield from (rates_words(plan), pointing_words(plan.link, plan.pointing, "In this weather"))


def rates_words(plan: Plan) -> str:
    """Empty for a terminal with one rate."""
    margins = [f"{decibels(db, sign='+')} at {numbers.rate(gbps)}" for gbps, db in plan.margins_db.items()]
    return f"The margin is {', '.join(margins[:-1])} and {margins[-1]}." if margins[1:] else ""


def setting_words(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g} {rule.unit}".strip() if isinstance(rule := LINK_RULES[name], Quantity) else str(value)


def predictions_report(result: "Predictions") -> Report:
    summary = result.as_dict()
    verdicts = ", ".join(f"{word} in {count:,}" for word, count in summary["verdicts"].items())
    remarks = [(f"skipped: {reason}", count) for reason, count in result.skipped.items()]
    remarks += [(f"with a caveat: {note}", count) for note, count in result.notes.items()]
    lines = [f"{count:,} {words}" for words, count in remarks]
    difference = (
        f"The ML model against physics: median difference {summary['median_difference_pct']:.2f}%, "
        f"95th percentile {summary['p95_difference_pct']:.2f}%."
    )
    return Report(
        "Predictions for a table",
        f"Rows: {summary['rows']:,} read, {result.predicted:,} predicted, {summary['skipped']:,} skipped. "
        f"The link is {verdicts}.",
        source="Columns used: " + ", ".join(map(quote, result.columns.values())),
        notes=result.caveats,
        sections=[Section("The rows", lambda: [Bullets(lines), difference])],
    )


def figures(plan: Plan) -> list[tuple[str, str, str]]:
    """Each figure's label, its value by the forest and its value by physics."""
    return [(label, show(plan.model), show(plan.physics)) for label, show in _FIGURES.items()]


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


def other_settings(plan: Plan, catalogue: Catalogue) -> str:
    """What else sets this scenario apart from the default, so that no two pins read the same."""
    link, weather = plan.scenario.link, plan.scenario.weather
    terminal, changed = catalogue.terminal_in(link), plan.scenario.query()
    names = [name for name in LINK_RULES if name not in ("length_km", "wavelength_nm") and name in changed]
    parts = [
        *([terminal.label] if terminal and terminal.hardware != Link() else []),
        *(
            f"{LINK_RULES[name].label} {setting_words(name, getattr(link, name))}"
            for name in names
            if not terminal or name in SITE_KEYS or getattr(link, name) != getattr(terminal.hardware, name)
        ),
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
        **whole["safety"],
        **whole["weather"],
        **whole["link"],
        **vars(plan.scenario.models),
        "model": whole["model"]["name"],
    }
