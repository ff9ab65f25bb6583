"""A network's results as tables, for the page, the report, the command line and export."""

from collections.abc import Sequence

from fsocore.availability import sheets as link_sheets
from fsocore.availability.climate import climate_of
from fsocore.availability.data_sheets import period_words
from fsocore.core import numbers
from fsocore.core.numbers import YEAR_H
from fsocore.network.connections import Pair
from fsocore.network.link_result import LinkResult
from fsocore.network.link_table import RESULT_KEYS
from fsocore.network.project import COLUMNS, NO_RADIO, TEXT_COLUMNS
from fsocore.network.result import Network
from fsocore.network.sun import Passages, seasons
from fsocore.tables.sheet import Field, Sheet
from fsocore.weather.airports import zone_at
from fsocore.weather.record import local_clock

METHOD = (
    "Each link is judged as on the Availability page, with heavy-rain statistics for its middle and cloud at its "
    "higher end. With a radio, a link is down only when light and radio both are.",
    "Two sites are joined while any route between them is up, moment by moment. Links on one record share its fog "
    "and its cloudbursts, so their availabilities are never multiplied.",
    "A fix reaches the target with the required margin in hand. Time with the sun in view is listed "
    "whatever the cloud, and is not counted as downtime.",
)


def headline(network: Network) -> list[tuple[str, str, str]]:
    """Each main figure's label, its value, and what goes beside it."""
    counts, connections = network.counts, network.connections
    judged = [link for link in network.links if link.availability_pct is not None]
    lowest = min(judged, key=lambda link: link.availability_pct or 0, default=None)
    pair = next((pair for pair in connections.pairs if pair.availability_pct is not None), None)
    figures = [
        (
            "Meet their target",
            f"{counts['meets']:,} of {len(network.links):,}",
            f"{counts['marginal']:,} marginal, {counts['fails'] + counts['blocked']:,} fail",
        )
    ]
    if lowest:
        figures.append(("Least available link", numbers.percent(lowest.availability_pct or 0), lowest.name))
    if pair:
        figures.append(
            ("Worst pair of sites", numbers.percent(pair.availability_pct or 0), f"{pair.a_site} – {pair.b_site}")
        )
    if name := connections.matters_most:
        figures.append(
            ("Link that matters most", f"{numbers.hours(connections.gains_pct[name] / 100 * YEAR_H)} a year", name)
        )
    return figures


def importance(network: Network) -> str:
    if not (name := network.connections.matters_most):
        return ""
    hours = numbers.hours(network.connections.gains_pct[name] / 100 * YEAR_H)
    return (
        f"{name} matters most: if it never failed, a pair of sites would on average be cut apart {hours} a year less."
    )


def ranking(network: Network) -> Sheet:
    fields = (
        Field("name", "Link"),
        Field("verdict", "Verdict"),
        Field("fix", "Cheapest fix"),
        Field("availability_pct", "Availability", numbers.percent),
        Field("target_pct", "Target", numbers.target),
        Field("full_rate_pct", "Full rate", numbers.percent),
        Field("length_km", "Length", numbers.length),
    )
    return _of_figures("ranking", fields, network.weakest_first)


def _of_figures(name: str, fields: Sequence[Field], links: Sequence[LinkResult]) -> Sheet:
    return Sheet(name, fields, [[link.figures[field.key] for field in fields] for link in links])


def paths(links: Sequence[LinkResult]) -> Sheet:
    fields = (
        Field("name", "Link"),
        Field("record", "Weather"),
        Field("record_distance_km", "From it", "{:,.0f} km".format),
        Field("bearing_deg", "Bearing", "{:.0f}°".format),
        Field("clearance_m", "Clearance", "{:,.1f} m".format),
        Field("sun_minutes_a_year", "Sun a year", "{:,.0f} min".format),
    )
    return _of_figures("paths", fields, links)


def link_values(link: LinkResult) -> dict[str, object]:
    """Its inputs with every default filled in, so that it opens again as the same link, and then its results."""
    planned = link.planned
    values: dict[str, object] = {key: _number_if_so(key, text) for key, text in planned.row.cells.items()}
    values |= planned.link.settings() | (vars(planned.radio) if planned.radio else {})
    return (
        values
        | {key: site for key, site in zip(("a_site", "b_site"), planned.sites, strict=True) if site}
        | link.figures
    )


def _number_if_so(key: str, text: str) -> object:
    return text if key in TEXT_COLUMNS or text == NO_RADIO else float(text.replace("−", "-"))


def links(network: Network) -> Sheet:
    rows = list(map(link_values, network.links))
    used = set().union(*rows)
    keys = [key for key in dict.fromkeys(["name", "length_km", "target_pct", *RESULT_KEYS, *COLUMNS]) if key in used]
    return Sheet("links", list(map(Field, keys)), [[row.get(key) for key in keys] for row in rows])


def site_to_site(pairs: Sequence[Pair]) -> Sheet:
    fields = Field("a_site", "From"), Field("b_site", "To"), Field("availability_pct", "Availability", numbers.percent)
    return Sheet("site_to_site", (*fields, Field("observed_hours", "Over", numbers.duration)), pairs)


def link_figures(link: LinkResult) -> Sheet:
    fields = Field("item", "Figure"), Field("value", ""), Field("beside", "")
    return Sheet("figures", fields, link_sheets.headline(link.weather) if link.weather else [])


def fixes(links: Sequence[LinkResult]) -> Sheet:
    fields = Field("name"), Field("fix", "Fixes, cheapest first"), Field("availability_pct", "Gives", numbers.percent)
    return Sheet(
        "fixes", fields, [(link.name, fix.words, fix.availability_pct) for link in links for fix in link.fixes]
    )


def _receivers(link: LinkResult) -> list[tuple[str, str, Passages]]:
    route = link.planned.route
    return (
        [(site, zone_at(*route.middle), own) for site, own in zip(link.planned.sites, link.sun, strict=True)]
        if route
        else []
    )


def sun_seasons(links: Sequence[LinkResult]) -> Sheet:
    rows = []
    for link in links:
        for site, zone, found in _receivers(link):
            for own in seasons(found):
                first, longest, last = local_clock(own.starts_s[[0, int(own.minutes.argmax()), -1]].astype(int), zone)
                dates = f"{first.day} {first:%b} to {last.day} {last:%b}"
                rows.append((link.name, site, dates, f"{longest:%H:%M} {zone}", float(own.minutes.max())))
    fields = (
        Field("name", "Link" if len(links) > 1 else None),
        Field("receiver", "Sun in view at"),
        Field("dates", "Dates"),
    )
    return Sheet("sun", (*fields, Field("time", "From about"), Field("minutes", "Up to", "{:.0f} min".format)), rows)


def sun_days(links: Sequence[LinkResult]) -> Sheet:
    rows = [
        (link.name, site, start, zone, minutes)
        for link in links
        for site, zone, own in _receivers(link)
        if len(own.minutes)
        for start, minutes in zip(
            local_clock(own.starts_s.astype(int), zone).to_pydatetime(), own.minutes.tolist(), strict=True
        )
    ]
    return Sheet("sun", list(map(Field, ("name", "receiver", "local_start", "zone", "minutes"))), rows)


def records(network: Network) -> Sheet:
    fields = Field("record", "Weather"), Field("period", "Period"), Field("observed_hours", "Observed", numbers.hours)
    rows = []
    for record in dict.fromkeys(network.records.values()):
        quality, origin = climate_of(record).quality, record.origin
        period = period_words(origin, quality)
        checksums = ", ".join(f"{file.name} {file.sha256[:12]}" for file in origin.files[:3])
        rows.append(
            (origin.name, period, quality.observed_hours, "no" if quality.shortfall else "yes", checksums or None)
        )
    return Sheet("weather", (*fields, Field("is_a_year", "Stands for a year"), Field("files", "Files, SHA-256")), rows)
