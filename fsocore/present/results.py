"""The report of any result that the Python interface gives."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from fsocore.core.errors import ValueRangeError
from fsocore.present.report import Report

# By the name of the result's class, so that a report loads no other feature.
_MAKERS = {
    "Plan": "planner:plan_report",
    "Predictions": "planner:predictions_report",
    "Availability": "availability:availability_report",
    "Comparison": "compare:comparison_report",
    "NetworkResult": "network:network_report",
    "Evaluation": "nowcast:evaluation_report",
    "Nowcast": "nowcast:nowcast_report",
    "AirStudy": "air:study_report",
    "AirOutlook": "air:outlook_report",
    "AirSources": "air:sources_report",
    "UnderwaterPlan": "underwater:plan_report",
    "Simulation": "underwater:simulation_report",
    "Study": "study:study_report",
    "Explanation": "study:explanation_report",
}


def report_of(result: Any) -> Report:
    if (kind := type(result).__name__) not in _MAKERS:
        raise ValueRangeError(f"A {kind} has no report. Give a result, such as that of plan() or site_availability().")
    report: Report = resolve_name(f"fsocore.present.{_MAKERS[kind]}")(result)
    return report


def write_report(result: Any, path: str | Path) -> None:
    """Write the report of any result, whole or not at all.

    Args:
        result: What one of these functions gave.
        path: The file. Its ending is `.html`, `.xlsx` or `.csv`, or for a network also `.kml`, `.geojson` or
            `.fsonet`.
    """
    from fsocore.present.documents import check_endings, write_all

    report = report_of(result)
    check_endings([Path(path)], report.files)
    write_all(report, [Path(path)])


def notebook_html(result: Any) -> str:
    from fsocore.present.documents import render

    return render("notebook.html", report_of(result))
