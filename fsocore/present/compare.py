"""A comparison of equipment as a report, with its chart of cost against availability."""

from collections.abc import Sequence

import numpy as np

from fsocore.core import numbers
from fsocore.planning.availability.result import DEMONSTRATION
from fsocore.planning.compare import Comparison, Option
from fsocore.present.availability import record_line
from fsocore.present.charts import style
from fsocore.present.charts.availability import availability_axis, least_down_pct
from fsocore.present.equipment import cost_words, safety_figure
from fsocore.present.report import LOOKS, Chart, Charts, Field, Figure, Report, Section, Sheet

_TERMINAL_ROWS, _PRINTED_ROWS = 20, 400


def comparison_report(comparison: Comparison) -> Report:
    present, best = comparison.present, comparison.best
    is_synthetic = present.record.origin.kind == "synthetic"
    harms = best and best.result.safety and best.result.safety.harms_naked_eye
    return Report(
        f"Equipment for a {present.link.length_km:g} km link at {present.record.origin.name}",
        comparison.summary,
        "marginal" if harms and comparison.verdict == "meets" else comparison.verdict,
        "Demonstration only" if is_synthetic else "",
        _figures(comparison.options[0], "Cheapest that passes" if best else "Nearest to passing"),
        record_line(present),
        comparison.caveats,
        [
            Section("The options that have a price", lambda: [Charts("compare", lambda: cost_charts(comparison))]),
            Section(
                "Every option, the cheapest that passes first",
                lambda: [options_table(comparison.options)._replace(most_rows=_PRINTED_ROWS)],
            ),
        ],
        str(DEMONSTRATION) if is_synthetic else "",
        terminal_rows=_TERMINAL_ROWS,
        tables=lambda: [options_table(comparison.options), _by_rate(comparison.options)],
    )


def _figures(option: Option, label: str) -> list[Figure]:
    result, capacity = option.result, option.result.capacity
    return [
        Figure(label, cost_words(option.equipment), "example price" if option.equipment.cost_is_example else ""),
        Figure("Its availability", numbers.percent(result.availability_pct), f"target {result.target}"),
        Figure(
            "Its mean throughput", numbers.rate(capacity.means_gbps[0]), f"full rate {numbers.rate(capacity.full[0])}"
        ),
        *([safety_figure(result.safety)] if result.safety else []),
    ]


def verdict_words(option: Option) -> str:
    return option.result.verdict + (", but slower" if option.is_held_back_by_rate else "")


def options_table(options: Sequence[Option]) -> Sheet:
    targets = options[0].present.targets
    fields = [
        Field("equipment", "Equipment"),
        Field("verdict", "Verdict"),
        Field("cost_shown", "Cost"),
        *(
            Field(f"availability_pct{f'_{place}' if place > 1 else ''}", title, numbers.percent)
            for place, title in enumerate([own.in_full for own in targets] if targets[1:] else ["Availability"], 1)
        ),
        Field("full_rate_gbps", "Full rate", numbers.rate),
        Field("full_rate_pct", "At full rate", numbers.percent),
        Field("mean_gbps", "Mean", numbers.rate),
        Field("laser_class", "Laser class"),
        *map(Field, ("cost", "preset", "radio_preset", "radio_only", "passes", "why_not", "caution")),
    ]
    rows = []
    for option in options:
        result, capacity, parts = option.result, option.result.capacity, option.equipment.as_dict()
        rows.append(
            [
                *(option.equipment.label + " (as now)" * option.is_present, verdict_words(option)),
                *(cost_words(option.equipment), *(own.availability_pct for own in result.each)),
                *(
                    *capacity.full[:2],
                    capacity.means_gbps[0],
                    result.safety and (result.safety.laser_class or "not known"),
                ),
                *(parts[key] for key in ("cost", "preset", "radio_preset", "radio_only")),
                *(option.passes, option.why_not, option.caution),
            ]
        )
    return Sheet("options", fields, rows, text_columns=2)


def _by_rate(options: Sequence[Option]) -> Sheet:
    rows = [(option.equipment.label, *own) for option in options for own in option.result.capacity.by_rate]
    return Sheet(
        "by_rate", list(map(Field, ("equipment", "rate_gbps", "availability_pct", "light_pct", "radio_pct"))), rows
    )


def cost_charts(comparison: Comparison) -> list[Chart]:
    """One for each target. Empty if nothing has a price."""
    priced = [option for option in comparison.options if option.equipment.cost]
    return [_cost_chart(priced, place) for place in range(len(comparison.present.each)) if priced]


def _cost_chart(priced: list[Option], place: int) -> Chart:
    present = priced[0].present.each[place]
    target, least_pct = present.target, least_down_pct(present) / 10

    def points(name: str, options: list[Option], colour: str, size: int = 8) -> list[style.Trace]:
        up_pct = [option.result.each[place].availability_pct for option in options]
        about = [
            f"{style.plain(option.equipment.label)}<br>{cost_words(option.equipment)}, {numbers.percent(pct)}"
            for option, pct in zip(options, up_pct, strict=True)
        ]
        down_pct = np.maximum(100 - np.array(up_pct), least_pct)
        trace = style.points(name, [option.equipment.cost or 0 for option in options], down_pct, colour)
        marker = {"size": size, "color": colour, "opacity": 0.8}
        return [trace | {"marker": marker, "hovertext": about, "hoverinfo": "text"}] if options else []

    costs = np.array([option.equipment.cost for option in priced], float)
    fails = [option for option in priced if option.result.verdict == "fails"]
    doubtful = [option for option in priced if not option.passes and option.result.verdict != "fails"]
    passing = [option for option in priced if option.passes]
    ends = [costs.min() / 1.15, costs.max() * 1.15]
    traces = [
        *points("Fails", fails, style.NEUTRAL, 6),
        *points("In doubt or slower", doubtful, LOOKS["marginal"].rgb),
        *points("Passes", passing, style.SUCCESS),
        *points("Best", passing[:1], style.MODEL, 16),
        style.level("Target", ends, [100 - target.target_pct] * 2),
    ]
    ticks = [digit * 10.0**power for power in range(11) for digit in ((1, 2, 5) if ends[1] < 200 * ends[0] else (1,))]
    marks = {"type": "log", "tickvals": ticks, "ticktext": list(map(numbers.price, ticks))}
    return style.figure(
        f"Cost against availability{f' at {numbers.rate(target.rate_gbps)}' if target.rate_gbps else ''}",
        traces,
        280,
        hovermode="closest",
        margin=style.MARGIN | {"l": 90},
        xaxis=style.axis("Cost of the equipment", range=np.log10(ends).tolist(), **marks),
        yaxis=availability_axis(least_pct),
    )
