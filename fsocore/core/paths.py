"""Where the dashboard and the shipped models live, in a checkout or an installed wheel, and users' runs."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED = _PACKAGE / "_app"

APP_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parent
MODELS_STORE = APP_ROOT / "models_store"


def home() -> Path:
    """Where users' own work is kept."""
    from platformdirs import user_data_path

    return Path(os.environ.get("FSOCORE_HOME") or user_data_path("fsocore", appauthor=False)).expanduser().resolve()
