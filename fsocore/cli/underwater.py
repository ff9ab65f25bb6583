"""`fsocore underwater`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.options import (
    json_option,
    options,
    print_json,
    print_report,
    progress_lines,
    scheduler_option,
    take,
)
from fsocore.core.quantities import DEVICE, JOBS, PHOTONS, PRECISION, SEED, WEIGHTING, Choice
from fsocore.present.results import report_of
from fsocore.underwater.channel import CHANNEL_RULES, PETZOLD, USUAL_WAVELENGTH_NM, Channel
from fsocore.underwater.planning import BUDGET_RULES, SIZE_RULES, UnderwaterLink

_DEFAULTS = vars(Channel.of()) | UnderwaterLink.defaults() | {"wavelength_nm": USUAL_WAVELENGTH_NM}
_DEFAULTS |= {"absorption_per_m": None, "scattering_per_m": None}


def _channel_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--pencil", is_flag=True, help="A beam with no width and no divergence.")(command)
    return options([*SIZE_RULES, *CHANNEL_RULES], _DEFAULTS)(command)


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {"water": None, "length_m": _DEFAULTS["length_m"]} | take(flags, flags)


@click.group()
def underwater() -> None:
    """Path loss under water, by photon Monte Carlo or by the pruned networks."""


@underwater.command()
@_channel_options
@options([PHOTONS, PRECISION, WEIGHTING, SEED, JOBS, DEVICE], {"weighting": "continuous", "seed": 0, "device": "auto"})
@scheduler_option
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Write every cell as CSV or Parquet.")
@json_option
def simulate(out: Path | None, as_json: bool, **flags: Any) -> None:
    """Send photons through the water, for one link or a grid of them.

    A length, radius or field of view may be a list, such as 10,20,40, or a series FIRST:LAST:STEP. Without --photons
    or --precision-pct, it runs to an error of 1% or to 30 million photons.

    Example: fsocore underwater simulate --water harbour --length-m 10 --radius-m 0.75 --fov-deg 180 --photons 1e6
    """
    from fsocore.tables.files import check_table_path

    if out:
        check_table_path(out)
    result = fsocore.simulate_underwater(**_given(flags), on_progress=progress_lines())
    if out:
        import pandas as pd

        fsocore.write_table(pd.DataFrame(result.cells()), out)
    if as_json:
        print_json(result.as_dict())
    else:
        print_report(report_of(result))


@underwater.command()
@_channel_options
@options(BUDGET_RULES, _DEFAULTS)
@json_option
def predict(as_json: bool, **flags: Any) -> None:
    """Path loss, margin and range. Outside what the pruned networks were tested on, it simulates.

    Example: fsocore underwater predict --water coastal --length-m 20 --radius-m 0.15 --fov-deg 25
    """
    plan = fsocore.plan_underwater(**_given(flags))
    if as_json:
        print_json(plan.as_dict())
    else:
        print_report(report_of(plan))


_STUDIED = Choice("water", "Water", tuple(PETZOLD), "One of the paper's three.")


@underwater.command()
@options([_STUDIED], {"water": "harbour"})
@json_option
def study(water: str | None, as_json: bool) -> None:
    """The recorded comparison of the pruned network with the paper's other models."""
    from fsocore.present.underwater import networks_report
    from fsocore.underwater.surrogate import surrogate_for

    recorded = surrogate_for(_STUDIED.check(water or "harbour")).study
    if as_json:
        print_json(recorded)
    else:
        print_report(networks_report(recorded))
