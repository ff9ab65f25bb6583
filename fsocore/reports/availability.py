"""A site's availability as a report to sign, and as tables to take away."""

from collections.abc import Callable

from fsocore.availability import data_sheets, sheets
from fsocore.availability.caveats import DEMONSTRATION
from fsocore.availability.result import Availability
from fsocore.core import numbers
from fsocore.reports.spreadsheets import as_csv, as_xlsx
from fsocore.tables.sheet import Sheet


def all_sheets(result: Availability) -> list[Sheet]:
    makers = (sheets.summary, sheets.goals, sheets.spread, sheets.link_budget, sheets.years, sheets.months)
    more = (sheets.service, sheets.radio_budget, sheets.causes, sheets.outages, sheets.month_by_hour)
    about = (data_sheets.quality, data_sheets.gaps, data_sheets.skipped, data_sheets.files)
    return [*(make(result) for make in (*makers, *more)), *sheets.curves(result), *(make(result) for make in about)]


def report_html(result: Availability) -> bytes:
    from fsocore.charts.availability import coverage_map, result_charts
    from fsocore.reports.document import render

    return render(
        "availability.html",
        result=result,
        banner=str(DEMONSTRATION) if result.record.origin.kind == "synthetic" else "",
        target=numbers.target(result.target_pct),
        charts=result_charts(result),
        coverage=coverage_map(result),
        sheets=sheets,
        data=data_sheets,
    ).encode(errors="replace")


DOCUMENTS: dict[str, Callable[[Availability], bytes]] = {
    ".html": report_html,
    ".xlsx": lambda result: as_xlsx(all_sheets(result)),
    ".csv": lambda result: as_csv(all_sheets(result)),
}
