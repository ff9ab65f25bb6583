"""Finding the header among a file's first rows, below any title."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

SEARCH_ROWS = 60
KnowsHeader = Callable[[str], bool]
_NUMBER_START = re.compile(r"\s*[-+−]?[.,]?\d")


class Header(NamedTuple):
    """`fit` ranks candidates; the data start at row `end`."""

    fit: tuple[int, ...]
    names: list[str]
    end: int


def squash(header: str) -> str:
    """Only the letters and digits, so that `Rain (mm/h)` equals `rain_mm_h`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).lower().replace("%", "pct")))


def find_header(rows: Sequence[Sequence[str]], knows: KnowsHeader) -> Header:
    """The row with the most known names, joined to a row of units beneath it if there is one."""
    best = Header((0, 0, 0, 0), [], 0)
    for index, row in enumerate(rows[:SEARCH_ROWS]):
        names = [" ".join(cell.split()) for cell in row]
        below = [cells for cells in rows[index + 1 : index + 20] if any(cell.strip() for cell in cells)]
        # Once a header is in hand, a data row that happens to say "rain" must not displace it.
        if best.fit[0] and any(map(_NUMBER_START.match, names)):
            continue
        fit = (
            sum(map(knows, filter(None, names))),
            sum(bool(name) and not _NUMBER_START.match(name) for name in names),
            all(len(cells) <= len(row) for cells in below),
            not any(map(_NUMBER_START.match, names)),
        )
        if fit[:2] > best.fit[:2] and any(names):
            best = Header(fit, names, index + 1)
    if best.names and best.end < len(rows) and _holds_units(best.names, rows[best.end], knows):
        units = [*rows[best.end], *[""] * len(best.names)]
        names = [_with_unit(name, unit, knows) for name, unit in zip(best.names, units, strict=False)]
        best = Header(best.fit, names, best.end + 1)
    return best._replace(names=unique_names(best.names))


def _holds_units(names: list[str], row: Sequence[str], knows: KnowsHeader) -> bool:
    if any(map(_NUMBER_START.match, row)):
        return False
    # A capital M alone marks a missing value, not metres.
    units = (unit if unit.strip() != "M" else "" for unit in row)
    return any(squash(unit) and knows(name + unit) for name, unit in zip(names, units, strict=False))


def _with_unit(name: str, unit: str, knows: KnowsHeader) -> str:
    unit = unit.strip(" ()[]")
    is_new = squash(unit) and not (squash(name).endswith(squash(unit)) and knows(name))
    return f"{name} ({unit})" if is_new else name


def unique_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        # Trailing spaces keep a repeated name distinct, yet still recognised as the same quantity.
        unique.append(name + " " * (seen[name] - 1))
    return unique
