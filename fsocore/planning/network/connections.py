"""How much of the time one site can reach another, by any route, moment by moment."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import NetworkError, did_you_mean, quote
from fsocore.core.numbers import YEAR_H
from fsocore.core.quantities import counted
from fsocore.planning.availability.climate import States, climate_of
from fsocore.planning.network.link_result import LinkResult
from fsocore.weather.record import HOUR_S, Record

# Past these, near ones are merged and the worse is taken, so that work grows no faster than the links.
_MOST_KINDS, _MOST_STEPS = 1000, 24

Label = TypeVar("Label", bound=Hashable)

ALL_PAIRS_UP_TO = 25
_BATCH_CELLS, _WHOLE_SHARE = 400_000, 0.95
Nodes = NDArray[np.intp]


class Moments:
    """A kind of weather is a set of a record's states in which all of its links fare alike."""

    def __init__(self, links: Sequence[LinkResult]) -> None:
        places: dict[Record, list[int]] = {}
        for place, link in enumerate(links):
            assert link.planned.record
            places.setdefault(link.planned.record, []).append(place)
        self._places, self._count = list(map(np.array, places.values())), len(links)
        kinds, self._shares = zip(
            *(_kinds([links[place] for place in own.tolist()]) for own in self._places), strict=True
        )
        states = [links[own[0]].states for own in places.values()]
        self._kinds, self._hours = _together(list(places), states, kinds)
        self.hours = float(self._hours.sum())
        self.longest_hours = max(climate_of(record).quality.observed_hours for record in places)

    def __iter__(self) -> Iterator[tuple[Flags, Floats]]:
        """Rows of flags for the links that are down, and each row's hours. Moments with none down are left out."""
        shares = np.empty(self._count)
        for kinds, hours in zip(self._kinds.tolist(), self._hours.tolist(), strict=True):
            for places, table, kind in zip(self._places, self._shares, kinds, strict=True):
                shares[places] = table[kind]
            # Within a report, each link is down from its start for its share.
            steps = _at_most(np.unique(shares[shares > 0]), _MOST_STEPS)
            if len(steps):
                starts = np.append(0, steps[:-1])
                yield shares > starts[:, None], hours * (steps - starts)


def _at_most(rising: np.ndarray, count: int) -> np.ndarray:
    """Always with the first two and the last two."""
    if len(rising) <= count:
        return rising
    return np.asarray(rising.take(np.r_[0, np.linspace(1, len(rising) - 2, count - 2).round().astype(int), -1]))


def _kinds(links: Sequence[LinkResult]) -> tuple[NDArray[np.intp], Floats]:
    """Each state's kind, and for each kind the share of its time that each link is down."""
    # Unequal weights give states the same sum only if every link fares alike in them.
    weights = np.random.default_rng(0).uniform(1, 1.001, len(links))
    severity = reduce(np.add, (weight * link.shares for weight, link in zip(weights, links, strict=True)))
    of_state = _at_most(np.unique(severity), _MOST_KINDS).searchsorted(severity)
    order = np.argsort(of_state, kind="stable")
    firsts = np.flatnonzero(np.diff(of_state[order], prepend=-1))
    return of_state, np.column_stack([np.maximum.reduceat(link.shares[order], firsts) for link in links])


def _together(
    records: list[Record], states: list[States], kind_of_state: Sequence[NDArray[np.intp]]
) -> tuple[NDArray[np.intp], Floats]:
    """Each combination of the records' kinds that occurs, and its hours."""
    if len(records) == 1:
        hours = np.bincount(kind_of_state[0], states[0].hours)
        return np.arange(len(hours))[:, None], hours.astype(float)
    edges_s = np.unique(np.concatenate([(own.times_s, own.times_s + own.durations_s) for own in records], axis=None))
    is_seen, combination, kinds = np.ones(len(edges_s) - 1, bool), np.zeros(len(edges_s) - 1, np.int64), []
    for record, own, of_state in zip(records, states, kind_of_state, strict=True):
        rows = record.times_s.searchsorted(edges_s[:-1], "right") - 1
        is_seen &= (rows >= 0) & (edges_s[:-1] < (record.times_s + record.durations_s)[rows])
        kinds.append(of_state.astype(np.int16)[own.of_row[rows]])
        combination = pd.factorize(combination * _MOST_KINDS + kinds[-1])[0]
    _, firsts, combination = np.unique(combination[is_seen], return_index=True, return_inverse=True)
    return np.column_stack([own[is_seen][firsts] for own in kinds]), np.bincount(
        combination, np.diff(edges_s)[is_seen]
    ) / HOUR_S


def pairs_by_labels(
    ends: NDArray[np.intp], labels: Sequence[Label], pairs: NDArray[np.intp]
) -> dict[frozenset[Label], list[list[int]]]:
    """Pairs of sites, under the labels of all links on any route between them.

    Those are the links of the blocks (the parts that no one site cuts in two) that every route passes through.
    """
    import networkx as nx

    labels_of: dict[frozenset[int], set[Label]] = {}
    for link, label in zip(ends.tolist(), labels, strict=True):
        labels_of.setdefault(frozenset(link), set()).add(label)
    tree, in_block = nx.Graph(), {}
    for number, edges in enumerate(nx.biconnected_component_edges(nx.Graph(ends.tolist()))):
        # Sites count from 0, so blocks are numbered below it.
        in_block[~number] = frozenset(label for edge in edges for label in labels_of[frozenset(edge)])
        tree.add_edges_from((~number, site) for edge in edges for site in edge)

    @cache
    def from_site(start: int) -> dict[int, frozenset[Label]]:
        passed = {start: frozenset[Label]()}
        for before, node in nx.bfs_edges(tree, start):
            passed[node] = passed[before] | in_block.get(node, frozenset())
        return passed

    found: dict[frozenset[Label], list[list[int]]] = {}
    for pair in pairs.tolist():
        found.setdefault(from_site(pair[0])[pair[1]], []).append(pair)
    return found


class Pair(NamedTuple):
    """None where the records have no time in common."""

    a_site: str
    b_site: str
    availability_pct: float | None
    observed_hours: float


@dataclass
class Connections:
    """`gains_pct`: by how much the mean availability of all pairs of joined sites would rise if a link never failed."""

    pairs: list[Pair] = field(default_factory=list)
    gains_pct: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def matters_most(self) -> str | None:
        name = max(self.gains_pct, key=self.gains_pct.__getitem__, default=None)
        return name if name and self.gains_pct[name] else None


def connect(all_links: Sequence[LinkResult], from_site: str | None = None) -> Connections:
    """Every pair in a small network. In a large one, each site to `from_site`, or else to the one with most links."""
    result = Connections()
    sited = [link for link in all_links if all(link.planned.sites)]
    links = [link for link in sited if link.weather]
    if left_out := len(all_links) - len(links) if sited else 0:
        result.notes.append(f"Site-to-site figures leave out {counted(left_out, 'link')} without weather or sites.")
    names = list(dict.fromkeys(site for link in links for site in link.planned.sites))
    hub = _find_site(names, from_site)
    if not links:
        return result
    number = {name: place for place, name in enumerate(names)}
    ends = np.array([[number[site] for site in link.planned.sites] for link in links])
    part_of = _parts(ends, np.ones((1, len(links)), bool), len(names))[0]
    sizes = np.bincount(part_of)
    if len(sizes) > 1:
        result.notes.append(f"The sites form {len(sizes):,} networks with no link between them.")
    wanted = _wanted_pairs(part_of, np.bincount(ends.ravel()), hub)

    pair_count = (sizes * (sizes - 1) / 2).sum()
    for places, pairs, moments in _by_records(links, ends, part_of, wanted):
        if moments is None or not moments.hours:
            result.notes.append("Some routes have records with no time in common, so their sites have no figure.")
            result.pairs += [Pair(names[one], names[other], None, 0.0) for one, other in pairs.tolist()]
            continue
        if moments.hours < _WHOLE_SHARE * max(YEAR_H, moments.longest_hours):
            result.notes.append(
                "Some site-to-site figures rest on under a year, or only on where their records overlap."
            )
        cut_h, gains_h = _cut_hours(moments, ends[places], pairs)
        for (one, other), up_pct in zip(pairs.tolist(), (100 * (1 - cut_h / moments.hours)).tolist(), strict=True):
            result.pairs.append(Pair(names[one], names[other], max(up_pct, 0.0), moments.hours))
        for place, gain_pct in zip(places, (100 * gains_h / moments.hours / pair_count).tolist(), strict=True):
            result.gains_pct[links[place].name] = max(gain_pct, result.gains_pct.get(links[place].name, 0))
    result.pairs.sort(key=lambda pair: -1 if pair.availability_pct is None else pair.availability_pct)
    result.notes = list(dict.fromkeys(result.notes))
    return result


def _find_site(names: list[str], wanted: str | None) -> int | None:
    folded = [name.casefold() for name in names]
    if wanted is not None and wanted.strip().casefold() not in folded:
        raise NetworkError(f"No link with weather ends at {quote(wanted)}.{did_you_mean(wanted, folded)}")
    return None if wanted is None else folded.index(wanted.strip().casefold())


def _parts(ends: Nodes, is_up: Flags, count: int) -> Nodes:
    """For each row of flags, a number that joined sites share. No two rows use the same one."""
    from scipy.sparse import coo_array, csgraph

    rows, links = np.nonzero(is_up)
    size = len(is_up) * count
    graph = coo_array(
        (np.ones(len(rows)), (rows * count + ends[links, 0], rows * count + ends[links, 1])), (size, size)
    )
    return np.asarray(csgraph.connected_components(graph, directed=False)[1].reshape(len(is_up), count))


def _wanted_pairs(part_of: Nodes, link_counts: Nodes, hub: int | None) -> list[Nodes]:
    order = np.argsort(part_of, kind="stable")
    wanted = []
    for sites in np.split(order, np.flatnonzero(np.diff(part_of[order])) + 1):
        has_hub = hub is not None and part_of[hub] == part_of[sites[0]]
        centre = hub if has_hub else sites[link_counts[sites].argmax()]
        pairs = (
            [(centre, site) for site in sites if site != centre] if has_hub or len(sites) > ALL_PAIRS_UP_TO else None
        )
        wanted.append(np.array(pairs or list(combinations(sites, 2))))
    return wanted


def _by_records(
    links: Sequence[LinkResult], ends: Nodes, part_of: Nodes, wanted: list[Nodes]
) -> Iterator[tuple[list[int], Nodes, Moments | None]]:
    """Links, the pairs to judge over them, and their moments. A record's gaps cost only the pairs that need it."""

    def moments_of(places: list[int]) -> Moments | None:
        own = [links[place] for place in places]
        return Moments(own) if _share_a_clock(own) else None

    records = [link.planned.record for link in links]
    places_of: dict[int, list[int]] = {}
    for place, part in enumerate(part_of[ends[:, 0]].tolist()):
        places_of.setdefault(part, []).append(place)
    groups: dict[frozenset[Record | None], list[int]] = {}
    for part, places in places_of.items():
        groups.setdefault(frozenset(records[place] for place in places), []).append(part)
    for parts in groups.values():
        places, pairs = (
            [place for part in parts for place in places_of[part]],
            np.concatenate([wanted[part] for part in parts]),
        )
        if (moments := moments_of(places)) and moments.hours >= _WHOLE_SHARE * moments.longest_hours:
            yield places, pairs, moments
            continue
        for needed, own_pairs in pairs_by_labels(ends[places], [records[place] for place in places], pairs).items():
            own = [place for place in places if records[place] in needed]
            yield own, np.array(own_pairs), moments_of(own)


def _share_a_clock(links: Sequence[LinkResult]) -> bool:
    """The hours of two typical years did not happen together, and a file's own clock may be in any zone."""
    origins = [record.origin for record in {link.planned.record for link in links} if record]
    return len(origins) == 1 or (all(own.is_dated for own in origins) and len({bool(own.zone) for own in origins}) == 1)


def _cut_hours(moments: Moments, ends: Nodes, pairs: Nodes) -> tuple[Floats, Floats]:
    """How long each pair is cut apart, and the pair-hours that each link would restore if it were always up."""
    sites, ends = np.unique(ends, return_inverse=True)
    pairs = sites.searchsorted(pairs)
    cut_h, gains_h = np.zeros(len(pairs)), np.zeros(len(ends))
    for is_down, hours in _batches(moments, _BATCH_CELLS // max(len(ends), len(pairs))):
        part_of = _parts(ends, ~is_down, len(sites))
        cut_h += hours @ (part_of[:, pairs[:, 0]] != part_of[:, pairs[:, 1]])
        sizes, one, other = np.bincount(part_of.ravel()), part_of[:, ends[:, 0]], part_of[:, ends[:, 1]]
        gains_h += hours @ ((one != other) * sizes[one] * sizes[other])
    return cut_h, gains_h


def _batches(moments: Moments, least_rows: int) -> Iterator[tuple[Flags, Floats]]:
    """Many moments go through the graph search as one graph. Those with the same links down go once."""
    waiting: dict[bytes, float] = {}

    def taken() -> tuple[Flags, Floats]:
        return np.frombuffer(b"".join(waiting), bool).reshape(len(waiting), -1), np.array(list(waiting.values()))

    for rows, hours in moments:
        for is_down, own_h in zip(rows, hours.tolist(), strict=True):
            waiting[is_down.tobytes()] = waiting.get(is_down.tobytes(), 0.0) + own_h
        if len(waiting) > least_rows:
            yield taken()
            waiting.clear()
    if waiting:
        yield taken()
