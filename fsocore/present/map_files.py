"""A network as KML or GeoJSON. Either opens again as the same links."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fsocore.core.quantities import POLARISATION, PRESET, RADIO_ONLY, RADIO_PRESET, TARGETS
from fsocore.link.budget import RATING_KEYS, SITE_KEYS, TERMINAL_KEYS
from fsocore.link.catalogue import DEFAULT_TERMINAL, NO_RADIO, Catalogue
from fsocore.link.radio import RADIO_KEYS
from fsocore.planning.availability.result import targets_text
from fsocore.planning.network.columns import is_known
from fsocore.planning.network.link_result import VERDICTS, LinkResult
from fsocore.planning.network.links import BadRow
from fsocore.planning.network.project import RESULT_KEYS, TEXT_COLUMNS, Row, without
from fsocore.planning.network.result import NetworkResult
from fsocore.present.report import LOOKS

LEFT_OUT = "left out"
_ON_THE_LINE = ("a_lat", "a_lon", "b_lat", "b_lon")


def link_values(link: LinkResult, catalogue: Catalogue) -> dict[str, object]:
    """Its inputs, so that it opens again as the same link, and then its results."""
    planned = link.planned
    cells = without(planned.row.cells, (*TERMINAL_KEYS, *RADIO_KEYS))
    values: dict[str, object] = {key: _number_if_so(key, text) for key, text in cells.items()}
    values |= _terminal_values(link, catalogue) | _radio_values(link)
    values |= {TARGETS.name: targets_text(planned.targets)} if planned.targets[1:] else {}
    return (
        values
        | {key: site for key, site in zip(("a_site", "b_site"), planned.sites, strict=True) if site}
        | link.figures
        | _carried(planned.row)
    )


def _terminal_values(link: LinkResult, catalogue: Catalogue) -> dict[str, object]:
    """What its preset gives is left to the preset, so that another one typed in its place takes effect."""
    own, named = link.planned.link, link.planned.row.cells.get(PRESET.name)
    terminal = catalogue.terminal(named) if named else link.equipment.terminal or catalogue.terminal(DEFAULT_TERMINAL)
    usual = terminal.on(own)
    differing = {key: value for key in TERMINAL_KEYS if (value := getattr(own, key)) != getattr(usual, key)}
    site = {key: value for key, value in own.settings().items() if key in SITE_KEYS}
    # A rating is cancelled by a change of hardware beside it, unless it is stated again.
    rating = {key: getattr(own, key) for key in RATING_KEYS if differing and own.sensitivity_dbm is None}
    return {PRESET.name: terminal.name, **site, **differing, **rating}


def _radio_values(link: LinkResult) -> dict[str, object]:
    radio, entry = link.planned.radio, link.equipment.radio
    if not radio:
        return {"radio_ghz": NO_RADIO} if link.planned.row.cells.get("radio_ghz") == NO_RADIO else {}
    if not entry:
        return {**radio.settings(), RADIO_PRESET.name: None}
    installed = {key: value for key, value in radio.settings().items() if key in (POLARISATION.name, RADIO_ONLY.name)}
    return {RADIO_PRESET.name: entry.name, **installed}


def left_out_values(bad: BadRow) -> dict[str, object]:
    """As it was written, so that it can be mended in the export."""
    return {**bad.row.cells, "verdict": LEFT_OUT, "reason": bad.reason, **_carried(bad.row)}


def _carried(row: Row) -> dict[str, object]:
    """Under another name where its own is one of ours."""
    return {
        f"your {header}" if is_known(header) or header in RESULT_KEYS else header: text
        for header, text in row.others.items()
    }


def _number_if_so(key: str, text: str) -> object:
    return text if key in TEXT_COLUMNS or text == NO_RADIO else float(text.replace("−", "-"))


def as_geojson(network: NetworkResult) -> bytes:
    features = []
    for link in network.links:
        route, values = link.planned.route, link_values(link, network.catalogue)
        line = route and {"type": "LineString", "coordinates": [place[::-1] for place in route.ends]}
        properties = {key: value for key, value in values.items() if key not in _ON_THE_LINE}
        features.append(
            {"type": "Feature", "geometry": line, "properties": properties | {"stroke": LOOKS[link.verdict].rgb}}
        )
    features += ({"type": "Feature", "geometry": None, "properties": left_out_values(own)} for own in network.left_out)
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def as_kml(network: NetworkResult) -> bytes:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = "".join(filter(str.isprintable, network.project.name))
    for verdict in VERDICTS:
        own, colour = SubElement(document, "Style", id=verdict.replace(" ", "-")), LOOKS[verdict].rgb
        line = SubElement(own, "LineStyle")
        SubElement(line, "color").text = f"ff{colour[5:7]}{colour[3:5]}{colour[1:3]}"
        SubElement(line, "width").text = "4"
        # A balloon is HTML, so it shows only our own words and figures, never a name.
        SubElement(
            SubElement(own, "BalloonStyle"), "text"
        ).text = "$[verdict]: $[availability_pct]% over $[length_km] km"
    for link in network.links:
        values = {key: value for key, value in link_values(link, network.catalogue).items() if key not in _ON_THE_LINE}
        placemark = _placemark(document, values, "#" + link.verdict.replace(" ", "-"))
        if route := link.planned.route:
            points = " ".join(f"{longitude},{latitude}" for latitude, longitude in route.ends)
            SubElement(SubElement(placemark, "LineString"), "coordinates").text = points
    for bad in network.left_out:
        _placemark(document, left_out_values(bad), "#no-verdict")
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _placemark(document: Element, values: dict[str, object], style: str) -> Element:
    def text(value: object) -> str:
        return f"{value:.8g}" if isinstance(value, float) else "".join(own for own in str(value) if own >= " ")

    placemark = SubElement(document, "Placemark")
    SubElement(placemark, "name").text = text(values.get("name", ""))
    SubElement(placemark, "styleUrl").text = style
    data = SubElement(placemark, "ExtendedData")
    for key, value in values.items():
        if value is not None and key != "name":
            SubElement(SubElement(data, "Data", name=text(key)), "value").text = text(value)
    return placemark
