"""Plan a free-space optical link against real weather. docs/python.md describes this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsocore.errors import FsoError as FsoError
    from fsocore.link.files import load_link as load_link
    from fsocore.link.files import save_link as save_link
    from fsocore.link.presets import preset_link as preset_link
    from fsocore.link.settings import Link as Link
    from fsocore.physics.attenuation import Models as Models
    from fsocore.study.explanation import explain as explain
    from fsocore.study.paper_set import paper_set as paper_set
    from fsocore.study.results import open_run as open_run
    from fsocore.study.training import train as train
    from fsocore.tables.export import write_table as write_table
    from fsocore.ui.server import serve as serve
    from fsocore.weather.observation import Weather as Weather
    from fsocore.weather.reports import weather_from_metar as weather_from_metar
    from fsocore.whatif.batch import predict as predict
    from fsocore.whatif.planner import plan as plan

__version__ = "0.2.0"

# Imported on first use, so that a command loads only what it needs.
_MODULE_OF = {
    "FsoError": "errors",
    "Link": "link.settings",
    "Models": "physics.attenuation",
    "Weather": "weather.observation",
    "explain": "study.explanation",
    "load_link": "link.files",
    "open_run": "study.results",
    "paper_set": "study.paper_set",
    "plan": "whatif.planner",
    "predict": "whatif.batch",
    "preset_link": "link.presets",
    "save_link": "link.files",
    "serve": "ui.server",
    "train": "study.training",
    "weather_from_metar": "weather.reports",
    "write_table": "tables.export",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'fsocore' has no attribute {name!r}")
    return getattr(import_module(f"fsocore.{_MODULE_OF[name]}"), name)
