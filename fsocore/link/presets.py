"""Generic terminals, read from `presets.toml`."""

import tomllib
from pathlib import Path

from fsocore.link.settings import Link
from fsocore.quantities import Choice

_PRESETS = tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))
SITE_KEYS = ("length_km", "window_loss_db", "cn2", "required_margin_db", "height_m")

PRESET = Choice("preset", "Terminal", tuple(_PRESETS), "A generic terminal, not a vendor's product.")
PRESET_LABELS: dict[str, str] = {name: preset["label"] for name, preset in _PRESETS.items()}


def preset_link(name: str, site: Link | None = None) -> Link:
    """A preset's terminals, on the path of `site` if one is given."""
    kept = {key: getattr(site, key) for key in SITE_KEYS} if site else {}
    return Link(**_PRESETS[PRESET.check(name)]["settings"], **kept)


def matching_preset(link: Link) -> str | None:
    return next((name for name in _PRESETS if preset_link(name, link) == link), None)
