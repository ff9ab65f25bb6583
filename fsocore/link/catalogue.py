"""The equipment catalogue: what ships, what the user keeps on this machine, and what a file or a project adds."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomli_w

from fsocore.core.errors import CatalogueError, did_you_mean, quote
from fsocore.core.paths import home
from fsocore.core.quantities import PRESET, RADIO_PRESET, check_names, counted
from fsocore.link.budget import Link
from fsocore.link.entries import (
    RADIO_FIELDS,
    TERMINAL_FIELDS,
    FieldRule,
    Product,
    RadioModel,
    RadioSet,
    Terminal,
    hardware_of,
    lowered,
    naming,
    radio_model_from,
    terminal_from,
)
from fsocore.link.radio import Radio
from fsocore.tables.files import decode, replacing

MAX_CATALOGUE_BYTES, MOST_ENTRIES = 1_000_000, 500
NO_RADIO, DEFAULT_TERMINAL = "none", "paper"
_LONGEST_NAME = 60


class Kind(NamedTuple):
    noun: str
    fields: tuple[FieldRule, ...]
    build: Callable[[str, object], Any]


KINDS = {
    "terminals": Kind("terminal", TERMINAL_FIELDS, terminal_from),
    "radios": Kind("radio", RADIO_FIELDS, radio_model_from),
}


@dataclass(frozen=True, repr=False)
class Catalogue:
    """Entries by name. In `one | other`, the other's take the place of those with the same name."""

    terminals: Mapping[str, Terminal] = field(default_factory=dict)
    radios: Mapping[str, RadioModel] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Catalogue of {self.size}"

    @property
    def size(self) -> str:
        return f"{counted(len(self.terminals), 'terminal')} and {counted(len(self.radios), 'radio')}"

    def __bool__(self) -> bool:
        return bool(self.terminals or self.radios)

    def __or__(self, other: "Catalogue") -> "Catalogue":
        if not other:
            return self
        return Catalogue({**self.terminals, **other.terminals}, {**self.radios, **other.radios})

    def entries(self, kind: str) -> Mapping[str, Product]:
        return self.terminals if kind == "terminals" else self.radios

    def where(self, keeps: Callable[[str, Product], bool]) -> Self:
        """`keeps` is given each entry's kind, and the entry."""
        parts: dict[str, Any] = {
            kind: {name: own for name, own in self.entries(kind).items() if keeps(kind, own)} for kind in KINDS
        }
        return type(self)(**parts)

    @cached_property
    def radio_sets(self) -> dict[str, RadioSet]:
        return {own.name: own for model in self.radios.values() for own in model.sets}

    def terminal(self, name: object) -> Terminal:
        if (wanted := PRESET.check(name)) not in self.terminals:
            raise _unknown(PRESET.name, name, self.terminals)
        return self.terminals[wanted]

    def radio_set(self, name: object) -> RadioSet:
        """A radio's name alone means its smallest dish."""
        model, _, dish = (part.strip() for part in RADIO_PRESET.check(name).partition("/"))
        if model in self.radios and not dish:
            return self.radios[model].sets[0]
        if (wanted := f"{model}/{dish.replace(',', '.').removesuffix('m').strip()}") not in self.radio_sets:
            raise _unknown(RADIO_PRESET.name, name, self.radio_sets)
        return self.radio_sets[wanted]

    def terminal_in(self, link: Link, named: Iterable[str] = ()) -> Terminal | None:
        """The entry whose figures this link has. Of several, one that is `named`, or else the last that was added."""
        hardware, chosen = hardware_of(link), filter(None, map(self.terminals.get, named))
        return next((own for own in chosen if hardware_of(own.hardware) == hardware), self._by_hardware.get(hardware))

    @cached_property
    def _by_hardware(self) -> dict[tuple[Any, ...], Terminal]:
        return {hardware_of(own.hardware): own for own in self.terminals.values()}

    def radio_set_in(self, radio: Radio | None, named: Iterable[str] = ()) -> RadioSet | None:
        if not radio:
            return None
        models = {name.partition("/")[0] for name in named}
        alike = [own for own in reversed(self.radio_sets.values()) if own.is_in(radio)]
        return min(alike, key=lambda own: own.name.partition("/")[0] not in models, default=None)

    def as_dict(self) -> dict[str, Any]:
        """As its file has it."""
        return {kind: {name: dict(own.fields) for name, own in self.entries(kind).items()} for kind in KINDS}

    def toml(self) -> str:
        written = {kind: entries for kind, entries in self.as_dict().items() if entries}
        return "# Equipment for the FSO Link Planner\n" + tomli_w.dumps(written)


def _unknown(setting: str, name: object, known: Iterable[str]) -> CatalogueError:
    return CatalogueError(
        f"{setting} is {quote(name)}, which is not in the equipment catalogue.{did_you_mean(str(name), known)} "
        "The Equipment page and `fsocore equipment` list the names."
    )


def catalogue_from(written: Mapping[str, Any]) -> Catalogue:
    sections = lowered(written)
    check_names(sections, KINDS, "part of a catalogue")
    found: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
    for kind, entries in sections.items():
        if not isinstance(entries, dict):
            raise CatalogueError(f"start each of the {kind} with a line such as [{kind}.my-name].")
        if len(entries) > MOST_ENTRIES:
            raise CatalogueError(f"there are {len(entries):,} {kind}. Allowed: up to {MOST_ENTRIES}.")
        for name, fields in lowered(entries).items():
            with naming(f"{KINDS[kind].noun} {quote(name)}"):
                if (
                    not 0 < len(name) <= _LONGEST_NAME
                    or not name.isprintable()
                    or {"/", ","} & {*name}
                    or name == NO_RADIO
                ):
                    raise CatalogueError(
                        f"a name has 1 to {_LONGEST_NAME} characters with no slash or comma, and is not none."
                    )
                found[kind][name] = KINDS[kind].build(name, fields)
    return Catalogue(**found)


def parse_catalogue(data: bytes, name: str) -> Catalogue:
    with naming(quote(name, 200)):
        if len(data) > MAX_CATALOGUE_BYTES:
            raise CatalogueError(f"a catalogue holds at most {MAX_CATALOGUE_BYTES // 1_000_000} MB.")
        try:
            found = catalogue_from(tomllib.loads(decode(data)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise CatalogueError(f"this is not TOML: {error}.") from error
        if not found:
            raise CatalogueError("there are no entries. Start each with a line such as [terminals.my-name].")
        return found


def load_catalogue(path: str | Path) -> Catalogue:
    """Read terminals and radios from a TOML file.

    Args:
        path: The file.

    Returns:
        Its entries. Wherever they are passed as `catalogue`, they add to those that ship and those that you keep.

    References:
        docs/equipment.md describes the file.
    """
    try:
        with Path(path).open("rb") as file:
            return parse_catalogue(file.read(MAX_CATALOGUE_BYTES + 1), str(path))
    except OSError as error:
        raise CatalogueError(f"Cannot read {quote(path, 200)}: {error.strerror}.") from error


@cache
def shipped() -> Catalogue:
    return catalogue_from(tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")))


def kept_path() -> Path:
    return home() / "equipment.toml"


def kept() -> Catalogue:
    try:
        status = kept_path().stat()
    except OSError:
        return Catalogue()
    return _read_kept(kept_path(), status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _read_kept(path: Path, *_: int) -> Catalogue:
    return load_catalogue(path)


def whole(own: Catalogue | None = None) -> Catalogue:
    return shipped() | kept() | (own or Catalogue())


def change_kept(change: Callable[[Catalogue], Catalogue]) -> None:
    """Under a lock, so that two people who each save an entry lose neither."""
    from fsocore.jobs.run import file_lock, writing

    with writing(home()):
        home().mkdir(parents=True, exist_ok=True)
        with file_lock(home() / "equipment.lock"):
            if not (changed := change(kept())):
                kept_path().unlink(missing_ok=True)
                return
            parse_catalogue(data := changed.toml().encode(), kept_path().name)  # It must stay within the limits.
            with replacing(kept_path()) as draft:
                draft.write_bytes(data)
