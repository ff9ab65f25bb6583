"""Writing a result's documents, each chosen by its name's ending, all or none."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fsocore.availability.result import Availability
from fsocore.errors import TableError, quote
from fsocore.tables.export import check_spares, replacing

Documents = Mapping[str, Callable[[Any], bytes]]


def check_endings(paths: Iterable[Path], documents: Documents, inputs: Iterable[Path] = ()) -> None:
    sources = [source for source in inputs if source.exists()]
    for path in paths:
        if _ending(path) not in documents:
            raise TableError(f"Cannot write {quote(path.name)}. End its name with {' or '.join(documents)}.")
        check_spares(path, sources)


def write_all(result: Any, paths: Iterable[Path], documents: Documents) -> None:
    with ExitStack() as drafts:
        for path in dict.fromkeys(paths):
            drafts.enter_context(replacing(path)).write_bytes(documents[_ending(path)](result))


def write_report(result: Any, path: str | Path) -> None:
    """For the result of `site_availability` or of `plan_network`."""
    from fsocore.reports import availability, network

    documents: Documents = availability.DOCUMENTS if isinstance(result, Availability) else network.DOCUMENTS
    check_endings([Path(path)], documents)
    write_all(result, [Path(path)], documents)


def _ending(path: Path) -> str:
    return ".html" if path.suffix.lower() == ".htm" else path.suffix.lower()
