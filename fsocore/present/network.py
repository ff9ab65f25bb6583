"""A network as a report."""

from collections.abc import Iterator, Sequence
from functools import partial

from fsocore.core import numbers
from fsocore.core.numbers import YEAR_H
from fsocore.physics.attenuation import MODEL_LABELS
from fsocore.planning.availability.climate import climate_of
from fsocore.planning.availability.result import DEMONSTRATION
from fsocore.planning.network.connections import Pair
from fsocore.planning.network.files import project_bytes
from fsocore.planning.network.link_result import LinkResult
from fsocore.planning.network.project import COLUMNS, RESULT_KEYS
from fsocore.planning.network.result import NetworkResult
from fsocore.planning.network.sun import Passages, seasons
from fsocore.present import availability
from fsocore.present.availability import period_words
from fsocore.present.charts.network import network_map, profile_chart
from fsocore.present.documents import as_csv
from fsocore.present.equipment import cost_words
from fsocore.present.map_files import as_geojson, as_kml, left_out_values, link_values
from fsocore.present.report import Block, Bullets, Charts, Columns, Field, Figure, Report, Section, Sheet, SmallPrint
from fsocore.weather.airports import airports_near, zone_at
from fsocore.weather.record import local_clock

NO_PAIRS = "Give the links weather, and coordinates or a_site and b_site, to see which sites stay joined."
METHOD = (
    "Each link is judged as on the Availability page, with heavy-rain statistics for its middle and cloud at its "
    "higher end. With a radio, a link is down only when neither light nor radio carries the target's rate.",
    "Two sites are joined while any route between them is up, moment by moment. Links on one record share its fog "
    "and its cloudbursts, so their availabilities are never multiplied.",
    "A fix passes every check that equipment can help with. Time with the sun in view is listed "
    "whatever the cloud, and is not counted as downtime.",
)

_PRICES = "A cost marked * is an example, and no quotation. Laser classes and hazard distances are indicative."

MORE_ENDINGS = (".kml", ".geojson", ".fsonet")
_DETAILED_LINKS, _TERMINAL_ROWS, _LISTED_PAIRS = 12, 20, 200


def network_report(network: NetworkResult) -> Report:
    weakest = network.weakest_first
    models = ", ".join(MODEL_LABELS[model] for model in vars(network.project.models).values())
    return Report(
        network.project.name,
        network.summary,
        network.tone,
        "Demonstration only" if network.is_demonstration else "",
        _main_figures(network),
        notes=network.caveats,
        sections=[
            Section("The links, weakest first", lambda: [ranking(network)]),
            Section("Equipment and laser safety", lambda: [equipment_list(weakest), SmallPrint(_PRICES)]),
            *(
                [Section("Rows that are left out", lambda: [Bullets(list(map(str, network.left_out)))])]
                if network.left_out
                else []
            ),
            Section("From site to site", partial(_connections, network)),
            Section("Weather, line of sight and sun", partial(_surroundings, network)),
            *(
                Section(f"{link.name}: {link.verdict}", partial(_one_link, link), is_detail=True)
                for link in weakest[:_DETAILED_LINKS]
            ),
            Section("Assumptions", lambda: [Bullets([*METHOD, f"Loss models: {models}."])], is_detail=True),
        ],
        banner=str(DEMONSTRATION) if network.is_demonstration else "",
        is_signed=True,
        terminal_rows=_TERMINAL_ROWS,
        tables=partial(_workbook, network),
        files={
            ".csv": lambda: as_csv([links(network)]),
            ".kml": partial(as_kml, network),
            ".geojson": partial(as_geojson, network),
            ".fsonet": lambda: project_bytes(network.project, network.records, network.equipment),
        },
    )


def _connections(network: NetworkResult) -> Iterator[Block]:
    pairs = network.connections.pairs
    yield importance(network) if pairs else NO_PAIRS
    drawing = Charts("map", lambda: [chart] if (chart := network_map(network)) else [])
    yield Columns([[drawing], [site_to_site(pairs)._replace(most_rows=_LISTED_PAIRS)]])
    if len(pairs) > _LISTED_PAIRS:
        yield SmallPrint(f"There are {len(pairs):,} pairs, and the xlsx has them all.")


def _surroundings(network: NetworkResult) -> Iterator[Block]:
    weakest = network.weakest_first[:_TERMINAL_ROWS]
    yield from (paths(network.weakest_first), records(network), sun_seasons(weakest))
    lines = []
    for link in weakest:
        if link.verdict not in ("meets", "fails") or link.doubts or any(link.warnings()):
            lines.append(f"{link.name}: {link_reason(link)}")
        if not link.weather and link.planned.route:
            [(airport, km)] = airports_near(link.planned.route.middle, 1)
            lines[-1] += f" For an airport {km:,.0f} km away: fsocore weather download {airport.icao} --keep NAME"
    yield Bullets(lines)


def _one_link(link: LinkResult) -> Iterator[Block]:
    path: list[Block] = [Charts("profile", lambda: [chart] if (chart := profile_chart(link)) else []), fixes([link])]
    if link.weather and not link.is_blocked:
        path += (
            availability.stated_targets(link.weather),
            availability.capacity(link.weather),
            availability.failures(link.weather),
        )
    yield f"{link.equipment.label}. {link_reason(link)}"
    yield Columns([link_budgets(link), path])


def link_reason(link: LinkResult) -> str:
    return " ".join([link.reason, *link.warnings()])


def link_budgets(link: LinkResult) -> list[Sheet]:
    return [availability.link_budget(link.weather), availability.radio_budget(link.weather)] if link.weather else []


def _workbook(network: NetworkResult) -> list[Sheet]:
    caveats = Sheet("caveats", [Field("caveat")], [[caveat] for caveat in network.caveats])
    tables = site_to_site(network.connections.pairs), fixes(network.links), sun_days(network.links)
    return [links(network), *([left_out(network)] if network.left_out else []), *tables, records(network), caveats]


def _main_figures(network: NetworkResult) -> list[Figure]:
    counts, connections = network.counts, network.connections
    judged = [link for link in network.links if link.availability_pct is not None]
    lowest = min(judged, key=lambda link: link.availability_pct or 0, default=None)
    pair = next((pair for pair in connections.pairs if pair.availability_pct is not None), None)
    figures = [
        Figure(
            "Meet their target",
            f"{counts['meets']:,} of {len(network.links):,}",
            f"{counts['marginal']:,} marginal, {counts['fails'] + counts['blocked']:,} fail",
        )
    ]
    if lowest:
        figures.append(Figure("Least available link", numbers.percent(lowest.availability_pct or 0), lowest.name))
    if pair:
        figures.append(
            Figure("Worst pair of sites", numbers.percent(pair.availability_pct or 0), f"{pair.a_site} – {pair.b_site}")
        )
    if network.cost is not None:
        is_example = any(link.equipment.cost_is_example for link in network.links)
        figures.append(Figure("Equipment cost", numbers.price(network.cost), "at example prices" * is_example))
    if name := connections.matters_most:
        figures.append(
            Figure(
                "Link that matters most", f"{numbers.hours(connections.gains_pct[name] / 100 * YEAR_H)} a year", name
            )
        )
    return figures


def importance(network: NetworkResult) -> str:
    if not (name := network.connections.matters_most):
        return ""
    hours = numbers.hours(network.connections.gains_pct[name] / 100 * YEAR_H)
    return (
        f"{name} matters most: if it never failed, a pair of sites would on average be cut apart {hours} a year less."
    )


def ranking(network: NetworkResult) -> Sheet:
    fields = (
        Field("name", "Link"),
        Field("verdict", "Verdict"),
        Field("fix", "Cheapest fix"),
        Field("availability_pct", "Availability", numbers.percent),
        Field("target", "Target"),
        Field("full_rate_pct", "At full rate", numbers.percent),
        Field("mean_gbps", "Mean", numbers.rate),
        Field("length_km", "Length", numbers.length),
    )
    records = (link.figures | {"target": link.target} for link in network.weakest_first)
    return Sheet.of_records("ranking", fields, records, text_columns=3)


def equipment_list(links: Sequence[LinkResult]) -> Sheet:
    fields = (
        *(Field("name", "Link"), Field("equipment", "Equipment"), Field("cost", "Cost")),
        *(Field("with_faults_pct", "With failures", numbers.percent), Field("laser_class", "Laser class")),
        *(Field("nohd_m", "Hazard to the eye", numbers.hazard), Field("enohd_m", "With binoculars", numbers.hazard)),
    )
    records = (link.figures | {"cost": cost_words(link.equipment)} for link in links)
    return Sheet.of_records("equipment", fields, records, text_columns=2)


def paths(links: Sequence[LinkResult]) -> Sheet:
    fields = (
        Field("name", "Link"),
        Field("record", "Weather"),
        Field("record_distance_km", "From it", "{:,.0f} km".format),
        Field("bearing_deg", "Bearing", "{:.0f}°".format),
        Field("clearance_m", "Clearance", "{:,.1f} m".format),
        Field("sun_minutes_a_year", "Sun a year", "{:,.0f} min".format),
    )
    return Sheet.of_records("paths", fields, (link.figures for link in links), text_columns=2)


def links(network: NetworkResult) -> Sheet:
    rows = [*(link_values(link, network.catalogue) for link in network.links), *map(left_out_values, network.left_out)]
    used = dict.fromkeys(key for row in rows for key in row)
    keys = [
        key
        for key in dict.fromkeys(["name", "length_km", "target_pct", "rate_gbps", *RESULT_KEYS, *COLUMNS, *used])
        if key in used
    ]
    return Sheet("links", list(map(Field, keys)), [[row.get(key) for key in keys] for row in rows])


def left_out(network: NetworkResult) -> Sheet:
    fields = Field("row", "Row"), Field("name", "Link"), Field("reason", "Why it cannot be used")
    return Sheet("left_out", fields, [(own.row.number, own.name, own.reason) for own in network.left_out], 3)


def site_to_site(pairs: Sequence[Pair]) -> Sheet:
    fields = Field("a_site", "From"), Field("b_site", "To"), Field("availability_pct", "Availability", numbers.percent)
    return Sheet("site_to_site", (*fields, Field("observed_hours", "Over", numbers.duration)), pairs, 2)


def link_figures(link: LinkResult) -> Sheet:
    fields = Field("item", "Figure"), Field("value", ""), Field("beside", "")
    return Sheet(
        "figures", fields, [own[:3] for own in availability.main_figures(link.weather)] if link.weather else []
    )


def fixes(links: Sequence[LinkResult]) -> Sheet:
    fields = Field("name"), Field("fix", "Fixes, cheapest first"), Field("availability_pct", "Gives", numbers.percent)
    rows = [
        (link.name, f"{fix.words}. {fix.caution}" if fix.caution else fix.words, fix.availability_pct, fix.extra_cost)
        for link in links
        for fix in link.fixes
    ]
    return Sheet("fixes", (*fields, Field("extra_cost", "Extra cost", numbers.price)), rows)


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
    return Sheet("sun", (*fields, Field("time", "From about"), Field("minutes", "Up to", "{:.0f} min".format)), rows, 4)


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


def records(network: NetworkResult) -> Sheet:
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
