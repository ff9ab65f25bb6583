"""Plan a free-space optical link against real weather. docs/python.md describes this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fsocore.version import __version__ as __version__

if TYPE_CHECKING:
    from fsocore.air.results import forecast_air as forecast_air
    from fsocore.air.results import separate_air as separate_air
    from fsocore.air.study import evaluate_air as evaluate_air
    from fsocore.availability.result import site_availability as site_availability
    from fsocore.errors import FsoError as FsoError
    from fsocore.link.files import load_link as load_link
    from fsocore.link.files import save_link as save_link
    from fsocore.link.presets import preset_link as preset_link
    from fsocore.link.radio import Radio as Radio
    from fsocore.link.settings import Link as Link
    from fsocore.network.opening import open_network as open_network
    from fsocore.network.result import plan_network as plan_network
    from fsocore.nowcast.evaluation import evaluate_nowcast as evaluate_nowcast
    from fsocore.nowcast.prediction import predict_nowcast as predict_nowcast
    from fsocore.physics.attenuation import Models as Models
    from fsocore.reports.writing import write_report as write_report
    from fsocore.study.explanation import explain as explain
    from fsocore.study.paper_set import paper_set as paper_set
    from fsocore.study.results import open_run as open_run
    from fsocore.study.training import train as train
    from fsocore.tables.export import write_table as write_table
    from fsocore.ui.server import serve as serve
    from fsocore.underwater.planning import plan_underwater as plan_underwater
    from fsocore.underwater.simulation import simulate_underwater as simulate_underwater
    from fsocore.weather.archives.read import read_record as read_record
    from fsocore.weather.observation import Weather as Weather
    from fsocore.weather.reports import weather_from_metar as weather_from_metar
    from fsocore.weather.sites import keep_site as keep_site
    from fsocore.weather.sites import open_site as open_site
    from fsocore.whatif.batch import predict as predict
    from fsocore.whatif.planner import plan as plan

# Imported on first use, so that a command loads only what it needs.
_MODULE_OF = {
    "FsoError": "errors",
    "Link": "link.settings",
    "Models": "physics.attenuation",
    "Radio": "link.radio",
    "Weather": "weather.observation",
    "evaluate_air": "air.study",
    "evaluate_nowcast": "nowcast.evaluation",
    "explain": "study.explanation",
    "forecast_air": "air.results",
    "keep_site": "weather.sites",
    "load_link": "link.files",
    "open_network": "network.opening",
    "open_run": "study.results",
    "open_site": "weather.sites",
    "paper_set": "study.paper_set",
    "plan": "whatif.planner",
    "plan_network": "network.result",
    "plan_underwater": "underwater.planning",
    "predict": "whatif.batch",
    "predict_nowcast": "nowcast.prediction",
    "preset_link": "link.presets",
    "read_record": "weather.archives.read",
    "save_link": "link.files",
    "separate_air": "air.results",
    "serve": "ui.server",
    "simulate_underwater": "underwater.simulation",
    "site_availability": "availability.result",
    "train": "study.training",
    "weather_from_metar": "weather.reports",
    "write_report": "reports.writing",
    "write_table": "tables.export",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'fsocore' has no attribute {name!r}")
    return getattr(import_module(f"fsocore.{_MODULE_OF[name]}"), name)
