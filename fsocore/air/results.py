"""A forecast or a separation on its own, which is not stored."""

from typing import Any

from fsocore.air.margins import margins_of, outlook_rows
from fsocore.air.reading import read_hourly
from fsocore.air.study import about
from fsocore.link.settings import Link
from fsocore.physics.attenuation import BASELINE, Models
from fsocore.quantities import PARTICLE_UNIT, REPEATS, SOURCES
from fsocore.tables.read import Source
from fsocore.whatif.judge import Judge


def forecast_air(
    source: Source,
    target: str | None,
    link: Link | None = None,
    models: Models = BASELINE,
    *,
    model: str = "",
    unit: str | None = None,
    **reading: str | None,
) -> dict[str, Any]:
    """The 24 hours after the last reading. For particles, each also has the link's margin."""
    from fsocore.air.outlook import outlook_of

    judge, hourly = Judge(link or Link(), models, model=model), read_hourly(source, target, **reading)
    outlook = outlook_of(hourly, unit and PARTICLE_UNIT.check(unit))
    margins = margins_of(outlook, judge)
    return {
        "data": about(hourly),
        "issued": outlook["issued"],
        "hours": outlook_rows(outlook, margins),
        "verdict": margins and margins.verdict,
        "reason": margins and margins.reason,
        "assessment": margins and margins.assessment.as_dict(),
        "caveats": margins.caveats if margins else [],
    }


def separate_air(
    source: Source, target: str | None, *, sources: int | None = None, repeats: int = 10, **reading: str | None
) -> dict[str, Any]:
    """The copula, the sources and the optimisers' comparison. `table` has each hour's sources and denoised columns."""
    from fsocore.air.sources import analyse_sources, separated

    count, repeats = None if sources is None else int(SOURCES.check(sources)), int(REPEATS.check(repeats))
    hourly = read_hourly(source, target, **reading)
    found = analyse_sources(hourly, count, repeats)
    del found["drawn"]
    return {"data": about(hourly), **found, "table": separated(hourly, count).rename_axis("time").reset_index()}
