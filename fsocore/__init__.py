"""Plan a free-space optical link against real weather. docs/api.md describes this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fsocore.version import __version__ as __version__

if TYPE_CHECKING:
    from fsocore.core.errors import FsoError as FsoError
    from fsocore.link.budget import Link as Link
    from fsocore.link.catalogue import load_catalogue as load_catalogue
    from fsocore.link.equipment import load_link as load_link
    from fsocore.link.equipment import preset_link as preset_link
    from fsocore.link.equipment import preset_radio as preset_radio
    from fsocore.link.equipment import save_link as save_link
    from fsocore.link.radio import Radio as Radio
    from fsocore.ml.study.datasets import paper_set as paper_set
    from fsocore.ml.study.explanation import explain as explain
    from fsocore.ml.study.results import open_run as open_run
    from fsocore.ml.study.training import train as train
    from fsocore.operations.air.study import evaluate_air as evaluate_air
    from fsocore.operations.air.study import forecast_air as forecast_air
    from fsocore.operations.air.study import separate_air as separate_air
    from fsocore.operations.nowcast.evaluation import evaluate_nowcast as evaluate_nowcast
    from fsocore.operations.nowcast.prediction import predict_nowcast as predict_nowcast
    from fsocore.physics.attenuation import Models as Models
    from fsocore.planning.availability.result import site_availability as site_availability
    from fsocore.planning.compare import compare as compare
    from fsocore.planning.network.files import open_network as open_network
    from fsocore.planning.network.result import choose_equipment as choose_equipment
    from fsocore.planning.network.result import plan_network as plan_network
    from fsocore.planning.sweep import sweep as sweep
    from fsocore.planning.whatif.batch import predict as predict
    from fsocore.planning.whatif.planner import plan as plan
    from fsocore.present.results import write_report as write_report
    from fsocore.tables.files import write_table as write_table
    from fsocore.ui.server import serve as serve
    from fsocore.underwater.planning import plan_underwater as plan_underwater
    from fsocore.underwater.simulation import simulate_underwater as simulate_underwater
    from fsocore.weather.archives.read import read_record as read_record
    from fsocore.weather.observation import Weather as Weather
    from fsocore.weather.observation import weather_from_metar as weather_from_metar
    from fsocore.weather.sites import keep_site as keep_site
    from fsocore.weather.sites import open_site as open_site

# Imported on first use, so that a command loads only what it needs.
_MODULE_OF = {
    "FsoError": "core.errors",
    "Link": "link.budget",
    "Models": "physics.attenuation",
    "Radio": "link.radio",
    "Weather": "weather.observation",
    "choose_equipment": "planning.network.result",
    "compare": "planning.compare",
    "evaluate_air": "operations.air.study",
    "evaluate_nowcast": "operations.nowcast.evaluation",
    "explain": "ml.study.explanation",
    "forecast_air": "operations.air.study",
    "keep_site": "weather.sites",
    "load_catalogue": "link.catalogue",
    "load_link": "link.equipment",
    "open_network": "planning.network.files",
    "open_run": "ml.study.results",
    "open_site": "weather.sites",
    "paper_set": "ml.study.datasets",
    "plan": "planning.whatif.planner",
    "plan_network": "planning.network.result",
    "plan_underwater": "underwater.planning",
    "predict": "planning.whatif.batch",
    "predict_nowcast": "operations.nowcast.prediction",
    "preset_link": "link.equipment",
    "preset_radio": "link.equipment",
    "read_record": "weather.archives.read",
    "save_link": "link.equipment",
    "separate_air": "operations.air.study",
    "serve": "ui.server",
    "simulate_underwater": "underwater.simulation",
    "site_availability": "planning.availability.result",
    "sweep": "planning.sweep",
    "train": "ml.study.training",
    "weather_from_metar": "weather.observation",
    "write_report": "present.results",
    "write_table": "tables.files",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'fsocore' has no attribute {name!r}")
    return getattr(import_module(f"fsocore.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
