"""A link as a TOML file."""

import tomllib
from pathlib import Path

import tomli_w

from fsocore.errors import FsoError, LinkError, quote
from fsocore.link.settings import Link
from fsocore.tables.export import replacing
from fsocore.tables.text import decode

MAX_LINK_BYTES = 100_000


def parse_link(data: bytes, name: str, base: Link | None = None) -> Link:
    """The link in a file's bytes. Keys that it leaves out come from `base`, or else the defaults."""
    try:
        if len(data) > MAX_LINK_BYTES:
            raise LinkError(f"A link file holds at most {MAX_LINK_BYTES // 1000} kB.")
        written = tomllib.loads(decode(data))
        settings = {key.lower(): value for key, value in written.items()}
        if len(settings) < len(written):
            raise LinkError("A key is given twice, in different case. Keep one.")
        if not settings:
            raise LinkError("It has no settings. Write lines such as length_km = 2.")
        return (base or Link()).changed(**settings)
    except tomllib.TOMLDecodeError as error:
        raise LinkError(f"{quote(name)} is not TOML: {error}. Write lines such as length_km = 2.5") from error
    except FsoError as error:
        raise LinkError(f"{quote(name)}: {error}") from error


def link_toml(link: Link) -> str:
    return "# A link for the FSO Link Planner\n" + tomli_w.dumps(link.settings())


def load_link(path: str | Path, base: Link | None = None) -> Link:
    try:
        with Path(path).open("rb") as file:
            return parse_link(file.read(MAX_LINK_BYTES + 1), Path(path).name, base)
    except OSError as error:
        raise LinkError(f"Cannot read {quote(path, 200)}: {error.strerror}.") from error


def save_link(link: Link, path: str | Path) -> None:
    with replacing(Path(path)) as draft:
        draft.write_text(link_toml(link), encoding="utf-8")
