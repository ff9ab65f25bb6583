"""Where the dashboard and the shipped models live, in a checkout or an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_app"

APP_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parent
MODELS_STORE = APP_ROOT / "models_store"
