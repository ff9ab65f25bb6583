"""A network as a report to sign, as tables and maps to take away, and as a project to open again."""

from collections.abc import Callable

from fsocore.availability import sheets as link_sheets
from fsocore.availability.caveats import DEMONSTRATION
from fsocore.charts.network import network_map, profile_chart
from fsocore.network import sheets
from fsocore.network.project_file import project_bytes
from fsocore.network.result import Network
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.reports.map_files import as_geojson, as_kml
from fsocore.reports.spreadsheets import as_csv, as_xlsx
from fsocore.tables.sheet import Field, Sheet

_DETAILED_LINKS, _LISTED_ROWS = 12, 200


def report_html(network: Network) -> bytes:
    from fsocore.reports.document import render

    return render(
        "network.html",
        network=network,
        banner=str(DEMONSTRATION) if network.is_demonstration else "",
        map=network_map(network),
        detailed=[(link, profile_chart(link)) for link in network.weakest_first[:_DETAILED_LINKS]],
        models=", ".join(MODEL_LABELS[model] for model in vars(network.project.models).values()),
        most=_LISTED_ROWS,
        sheets=sheets,
        link_sheets=link_sheets,
    ).encode(errors="replace")


def _workbook(network: Network) -> bytes:
    caveats = Sheet("caveats", [Field("caveat")], [[caveat] for caveat in network.caveats])
    tables = sheets.site_to_site(network.connections.pairs), sheets.fixes(network.links), sheets.sun_days(network.links)
    return as_xlsx([sheets.links(network), *tables, sheets.records(network), caveats])


DOCUMENTS: dict[str, Callable[[Network], bytes]] = {
    ".html": report_html,
    ".xlsx": _workbook,
    ".csv": lambda network: as_csv([sheets.links(network)]),
    ".kml": as_kml,
    ".geojson": as_geojson,
    ".fsonet": lambda network: project_bytes(network.project, network.records),
}
