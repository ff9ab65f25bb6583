"""`fsocore underwater`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import fsocore
from fsocore.cli.options import aligned, json_option, options, print_json, scheduler_option, take
from fsocore.cli.progress import progress_lines
from fsocore.quantities import DEVICE, JOBS, PHOTONS, PRECISION, SEED, WEIGHTING, Choice
from fsocore.underwater import sheets
from fsocore.underwater.channel import CHANNEL_RULES, PETZOLD, USUAL_WAVELENGTH_NM, Channel
from fsocore.underwater.link import BUDGET_RULES, SIZE_RULES, UnderwaterLink

_MOST_ROWS_SHOWN = 200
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
    from fsocore.tables.export import check_table_path

    if out:
        check_table_path(out)
    result = fsocore.simulate_underwater(**_given(flags), on_progress=progress_lines())
    cells = result.cells()
    if out:
        import pandas as pd

        fsocore.write_table(pd.DataFrame(cells), out)
    if as_json:
        print_json(result.as_dict())
        return
    lines = [f"{result.request.channel}.", "", *aligned(sheets.cells(cells).text(_MOST_ROWS_SHOWN), 0), ""]
    if len(cells) > _MOST_ROWS_SHOWN:
        lines.append(f"These are the first {_MOST_ROWS_SHOWN} of {len(cells):,} cells. --out and --json give all.")
    last = cells[-1]
    lines += [sheets.delay_line(result.as_dict())] if len(cells) == 1 else []
    lines += [
        f"Transmittance of the whole plane at {last['length_m']:g} m: "
        f"{sheets.with_error(last['transmittance'], last['transmittance_stderr'])}. "
        f"Beer-Lambert gives a loss of {last['beer_lambert_db']:.1f} dB there.",
        f"{result.photons:,} photons and {result.scatterings:,} scatterings in {result.seconds:.1f} s on "
        f"{'the GPU' if result.device == 'cuda' else 'the CPU'}. Each ± is one standard error.",
    ]
    click.echo("\n".join([*lines, *(f"Note: {caveat}" for caveat in result.caveats)]))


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
        return
    link = plan.link
    lines = [
        f"{plan.verdict.upper()}. {plan.reason}",
        "",
        f"Path loss over {link.length_m:g} m: {plan.path_loss_db:.1f} dB. "
        f"Beer-Lambert gives {link.channel.beer_lambert_db(link.length_m):.1f} dB.",
        f"Range: {plan.range_words}, with a budget of {link.budget_db:g} dB, a receiver radius of {link.radius_m:g} m "
        f"and a {link.fov_deg:g}° field of view.",
        f"{link.channel}.",
        plan.provenance,
    ]
    click.echo("\n".join([*lines, *(f"Note: {caveat}" for caveat in link.channel.caveats)]))


_STUDIED = Choice("water", "Water", tuple(PETZOLD), "One of the paper's three.")


@underwater.command()
@options([_STUDIED], {"water": "harbour"})
@json_option
def study(water: str | None, as_json: bool) -> None:
    """The recorded comparison of the pruned network with the paper's other models."""
    from fsocore.underwater.surrogate import surrogate_for

    recorded = surrogate_for(_STUDIED.check(water or "harbour")).study
    if as_json:
        print_json(recorded)
    else:
        click.echo("\n".join([*aligned(sheets.models(recorded).text()), "", sheets.study_line(recorded)]))


@underwater.command(hidden=True)
@click.argument("run")
def job(run: str) -> None:
    from fsocore.runs.store import shelved_run
    from fsocore.underwater.checks import SHELF, run_check

    run_check(shelved_run(SHELF, run))
