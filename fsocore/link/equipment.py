"""Where a link's settings come from: a generic terminal of `presets.toml`, or a TOML file."""

import tomllib
from pathlib import Path

import tomli_w

from fsocore.core.errors import FsoError, LinkError, quote
from fsocore.core.quantities import Choice
from fsocore.link.budget import Link
from fsocore.tables.files import decode, replacing

_PRESETS = tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))
SITE_KEYS = ("length_km", "window_loss_db", "cn2", "required_margin_db", "height_m")

PRESET = Choice("preset", "Terminal", tuple(_PRESETS), "A generic terminal, not a vendor's product.")
PRESET_LABELS: dict[str, str] = {name: preset["label"] for name, preset in _PRESETS.items()}

MAX_LINK_BYTES = 100_000


def preset_link(name: str, site: Link | None = None) -> Link:
    """A link with generic terminals.

    Args:
        name: A preset of docs/inputs.md.
        site: A link whose length, height, windows, turbulence and required margin are kept.

    Returns:
        A `Link`.
    """
    kept = {key: getattr(site, key) for key in SITE_KEYS} if site else {}
    return Link(**_PRESETS[PRESET.check(name)]["settings"], **kept)


def matching_preset(link: Link) -> str | None:
    return next((name for name in _PRESETS if preset_link(name, link) == link), None)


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
    """Read a link from a TOML file.

    Args:
        path: The file. Its keys are the fields of `Link`.
        base: A link that gives what the file leaves out.

    Returns:
        A `Link`.
    """
    try:
        with Path(path).open("rb") as file:
            return parse_link(file.read(MAX_LINK_BYTES + 1), Path(path).name, base)
    except OSError as error:
        raise LinkError(f"Cannot read {quote(path, 200)}: {error.strerror}.") from error


def save_link(link: Link, path: str | Path) -> None:
    """Write a link as a TOML file, whole or not at all.

    Args:
        link: The link.
        path: The file.
    """
    with replacing(Path(path)) as draft:
        draft.write_text(link_toml(link), encoding="utf-8")
