"""Tables of links and of sites as rows, and the links joined to the sites that they name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from fsocore.core.errors import ColumnQuestionError, FsoError, TableError, quote, quote_first
from fsocore.core.notes import texts
from fsocore.core.quantities import PRESET
from fsocore.link.budget import TERMINAL_KEYS
from fsocore.link.catalogue import shipped
from fsocore.planning.network.columns import (
    NETWORK_FILE,
    find_columns,
    is_export,
    is_known,
    is_of_a_link,
    is_of_a_site,
    read_rows,
)
from fsocore.planning.network.project import Row, check_count, tidy, without
from fsocore.tables.importing import IGNORE, Answers
from fsocore.tables.read import Table, read_table
from fsocore.tables.unpack import WORKBOOKS

_EXPORTED = (
    "This file is an export. Only a .fsonet project keeps profiles, loss models, unnamed weather and your own "
    "equipment."
)
_TOO_MANY_CELLS = "it has more cells than the header"
_AT_AN_END = {"latitude": "lat", "longitude": "lon", "height_m": "height_m", "altitude_m": "altitude_m"}
_POSITION = re.compile(r"\(?(.+?[NS]|[NS].+?(?= ?[EW])|[^;]+(?=;)|.+?(?=, )|[^, ]+)[;, ]*(.+?)\)?")
_LISTED = 12
_SPELT_IN_FULL = {"power_dbm", "divergence_mrad", "rx_aperture_cm", "sensitivity_dbm", "pointing_loss_db"}


class HalfANetworkError(TableError):
    """The files have only sites, or only links that name sites. `lacks` is "links" or "sites"."""

    def __init__(self, message: str, lacks: str) -> None:
        super().__init__(message)
        self.lacks = lacks


@dataclass
class Contents:
    """What the files of one network hold. `file` is the one with the links."""

    file: str = ""
    links: list[Row] = field(default_factory=list)
    sites: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_links(self, file: str, rows: list[Row]) -> None:
        if self.links:
            raise TableError(
                f"It holds links, and so does {quote(self.file)}. Put them in one file, or open one at a time."
            )
        check_count(len(rows))
        self.file, self.links = file, rows

    def rows_of(self, table: Table, answers: Answers, shapes: str = "") -> tuple[list[Row], bool]:
        """With whether they are sites."""
        check_count(len(table))
        step = answers.start(table, NETWORK_FILE)
        columns = find_columns(step, shapes)
        keys = columns.headers.keys()
        if not (shapes or columns.holds_sites or keys & {"length_km", "a_lat"} or keys >= {"a_site", "b_site"}):
            raise TableError(
                "It is neither a table of links nor one of sites. Links need from and to, or a_lat, a_lon, b_lat and "
                "b_lon, or length_km. Sites need a name, a latitude and a longitude. Say which columns hold those."
            )
        if columns.holds_sites and not shapes and "name" not in keys:
            if not (unnamed := [header for header in columns.others if header not in step.answers.columns]):
                raise TableError("Its sites have no names. Add a column called name.")
            doubt = f"Its sites need names, and {quote(unnamed[0])} may hold them. Say what it holds"
            raise ColumnQuestionError(doubt, unnamed[0], ["name", IGNORE])
        if columns.others:
            listed = quote_first(columns.others, _LISTED)
            self.notes.append(f"These columns are carried into the exported results, but not used: {listed}.")
        self.notes += texts(note for note in step.notes if note.code == "saved_mapping")
        self.notes += [_EXPORTED] if is_export(step.rows) else []
        places = zip(
            table.lines.tolist(), table.has_extra_cells, read_rows(table, columns, step.answers.decimal), strict=True
        )
        rows = [
            Row(line, cells, _TOO_MANY_CELLS if is_long else "", others) for line, is_long, (cells, others) in places
        ]
        if is_export(step.rows):
            rows = [row._replace(cells=_left_to_its_preset(row.cells)) for row in rows]
        if not (shapes or columns.holds_sites or "name" in keys or "a_site" in keys):
            rows = [row._replace(cells={"name": f"Link {number}", **row.cells}) for number, row in enumerate(rows, 1)]
        return rows, columns.holds_sites

    def add_tables(self, name: str, data: bytes, answers: Answers) -> None:
        for table in _tables(name, data, answers):
            rows, holds_sites = self.rows_of(table, answers)
            if holds_sites:
                self.sites += rows
            else:
                self.add_links(name, rows)

    def joined(self) -> list[Row]:
        """The links, each with a name and with what its sites say of its ends. Two sites alone are one link."""
        sites, links = _by_name(self.sites), self.links
        if not links and len(sites) == 2:
            links = [
                Row(1, {f"{end}_site": site.cells["name"] for end, site in zip("ab", sites.values(), strict=True)})
            ]
        if not links:
            raise HalfANetworkError(
                f"There are {len(sites):,} named sites, but no links. "
                "Add a table that joins them, with the columns from and to.",
                "links",
            )
        is_named_only = not any(row.cells.keys() & {"a_lat", "length_km"} for row in links)
        if is_named_only and not sites and any("a_site" in row.cells for row in links):
            raise HalfANetworkError(
                f"{quote(self.file)} names sites, but does not say where they are. Add a table of sites, with a name, "
                "a latitude and a longitude for each.",
                "sites",
            )
        return list(_named(_at_its_sites(row, sites) if sites else row for row in links))


def _left_to_its_preset(cells: Mapping[str, str]) -> Mapping[str, str]:
    """An export may spell a terminal out in full. Those cells would cancel another preset typed beside them."""
    spelt = {key: text for key, text in cells.items() if key in TERMINAL_KEYS}
    with suppress(FsoError):
        if PRESET.name in cells and spelt.keys() >= _SPELT_IN_FULL:
            for terminal in (own for own in shipped().terminals.values() if not own.hardware.rating_only):
                if terminal.hardware.changed(**spelt).as_dict() == terminal.hardware.as_dict():
                    return without(cells, spelt)
    return cells


def _tables(name: str, data: bytes, answers: Answers) -> Iterator[Table]:
    """A workbook may have a sheet of links and a sheet of sites."""
    if not data.startswith(WORKBOOKS):
        yield read_table(data, lambda header: is_known(header) or header in answers.columns, name)
        return
    yield (links := read_table(data, is_of_a_link, name))
    sites = read_table(data, is_of_a_site, name)
    if sum(map(is_of_a_site, sites.cells.columns)) > 1 and not sites.cells.columns.equals(links.cells.columns):
        yield sites


def _by_name(rows: list[Row]) -> dict[str, Row]:
    sites: dict[str, Row] = {}
    for row in map(_completed, rows):
        if name := row.cells.get("name", "").casefold():
            first = sites.setdefault(name, row)
            if any(first.cells.get(key) != row.cells.get(key) for key in _AT_AN_END):
                sites[name] = first._replace(fault=f"rows {first.number} and {row.number} of the sites differ on it")
    return sites


def _completed(site: Row) -> Row:
    cells = dict(site.cells)
    if match := _POSITION.fullmatch(cells.get("position", "")):
        cells = {"latitude": tidy("a_lat", match[1]), "longitude": tidy("a_lon", match[2])} | cells
    with suppress(KeyError, ValueError):
        cells.setdefault("altitude_m", f"{float(cells['ground_m']) + float(cells['height_m']):.12g}")
    with suppress(KeyError, ValueError):
        cells.setdefault("height_m", f"{float(cells['altitude_m']) - float(cells['ground_m']):.12g}")
    return site._replace(cells=cells)


def _at_its_sites(link: Row, sites: dict[str, Row]) -> Row:
    """The link's own cells win."""
    cells, others, faults = dict(link.cells), dict(link.others), [link.fault]
    for end in "ab":
        name = cells.get(f"{end}_site", "")
        if site := sites.get(name.casefold()):
            cells = {f"{end}_{own}": site.cells[key] for key, own in _AT_AN_END.items() if key in site.cells} | cells
            others |= {f"{header} at {end.upper()}": text for header, text in site.others.items()}
            faults.append(site.fault and f"site {quote(name)} is in doubt: {site.fault}")
        elif name and not cells.keys() & {f"{end}_lat", "length_km"}:
            faults.append(f"site {quote(name)} is not in the table of sites")
    return Row(link.number, cells, ", and ".join(filter(None, faults)), others)


def _named(links: Iterable[Row]) -> Iterator[Row]:
    """A link without a name is named for its sites."""
    counts: Counter[str] = Counter()
    for link in links:
        if "name" in link.cells or not link.cells.keys() & {"a_site", "b_site"}:
            yield link
            continue
        counts[name := " to ".join(link.cells.get(end, "?") for end in ("a_site", "b_site"))] += 1
        yield link._replace(cells={"name": name if counts[name] == 1 else f"{name} ({counts[name]})", **link.cells})
