"""A network as KML or GeoJSON. Either opens again as the same links."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fsocore.charts.network import colour_of
from fsocore.network.link_result import VERDICTS
from fsocore.network.result import Network
from fsocore.network.sheets import link_values

_ON_THE_LINE = ("a_lat", "a_lon", "b_lat", "b_lon")


def as_geojson(network: Network) -> bytes:
    features = []
    for link in network.links:
        route, values = link.planned.route, link_values(link)
        line = route and {"type": "LineString", "coordinates": [place[::-1] for place in route.ends]}
        properties = {key: value for key, value in values.items() if key not in _ON_THE_LINE}
        features.append(
            {"type": "Feature", "geometry": line, "properties": properties | {"stroke": colour_of(link.verdict)}}
        )
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def as_kml(network: Network) -> bytes:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = "".join(filter(str.isprintable, network.project.name))
    for verdict in VERDICTS:
        own, colour = SubElement(document, "Style", id=verdict.replace(" ", "-")), colour_of(verdict)
        line = SubElement(own, "LineStyle")
        SubElement(line, "color").text = f"ff{colour[5:7]}{colour[3:5]}{colour[1:3]}"
        SubElement(line, "width").text = "4"
        # A balloon is HTML, so it shows only our own words and figures, never a name.
        SubElement(
            SubElement(own, "BalloonStyle"), "text"
        ).text = "$[verdict]: $[availability_pct]% over $[length_km] km"
    for link in network.links:
        placemark = SubElement(document, "Placemark")
        SubElement(placemark, "name").text = link.name
        SubElement(placemark, "styleUrl").text = "#" + link.verdict.replace(" ", "-")
        data = SubElement(placemark, "ExtendedData")
        for key, value in link_values(link).items():
            if value is not None and key not in ("name", *_ON_THE_LINE):
                text = f"{value:.8g}" if isinstance(value, float) else str(value)
                SubElement(SubElement(data, "Data", name=key), "value").text = "".join(
                    own for own in text if own >= " "
                )
        if route := link.planned.route:
            points = " ".join(f"{longitude},{latitude}" for latitude, longitude in route.ends)
            SubElement(SubElement(placemark, "LineString"), "coordinates").text = points
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
