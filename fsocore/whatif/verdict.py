"""The reason for a moment's verdict, in plain words."""

from collections.abc import Mapping

from fsocore.core.assessment import Assessment
from fsocore.core.notes import Note
from fsocore.core.numbers import loss
from fsocore.link.budget import budget
from fsocore.link.path_loss import IF_DUST
from fsocore.link.state import LinkState
from fsocore.quantities import significant
from fsocore.weather.observation import Weather

# A smaller part of the weather's loss is not worth naming.
_NAMED_FROM_DB, _NAMED_FROM_SHARE = 0.05, 0.02


def reason(weather: Weather, state: LinkState, assessment: Assessment, causes_db_km: Mapping[str, float]) -> str:
    link, margin_db = state.link, float(state.margin_db()[0])
    if assessment.verdict == "down":
        return _why_down(weather, state, assessment, causes_db_km)
    if assessment.is_approved:
        return (
            f"The link has {loss(margin_db)} of margin, where {loss(link.required_margin_db)} is required, "
            "and no alternative model takes it down."
        )
    lead, gravest = f"The link closes with {loss(margin_db)} of margin", assessment.notes[0]
    if gravest.code == "short_margin":
        just = "just " if round(margin_db, 1) == round(link.required_margin_db, 1) else ""
        return f"{lead}, {just}less than the {loss(link.required_margin_db)} required."
    if gravest.code != "down_by_alternative":
        return f"{lead}, but it cannot be approved. {gravest}"
    worst = min(state.alternatives_db_km, key=lambda reading: state.margin_db(reading)[0])
    advice = " Name the cause to settle it." if worst == IF_DUST and weather.cause in ("unknown", "haze") else ""
    return f"{lead}, but {worst} it is {loss(-float(state.margin_db(worst)[0]))} short.{advice}"


def _why_down(weather: Weather, state: LinkState, assessment: Assessment, causes_db_km: Mapping[str, float]) -> str:
    length_km, spare_db = state.link.length_km, float(budget(state.link, 0.0).margin_db)
    if spare_db < 0:
        return f"The link is {loss(-spare_db)} short even before any weather loss."
    notes: dict[str, Note] = {note.code: note for note in assessment.notes}
    lead = "The beam is in cloud. " if "in_cloud" in notes else ""
    if bound := notes.get("visibility_is_bound"):
        lead = (
            f"The report only says that visibility is under {significant(weather.visibility_km)} km, "
            f"so it is judged at {bound.values['km']:g} km. "
        )
    total_db = float(state.expected_db_km[0]) * length_km
    parts_db = {name.lower(): db_km * length_km for name, db_km in causes_db_km.items()}
    parts_db["the ML model's excess over the physics"] = total_db - sum(parts_db.values())
    named = sorted(
        (name for name, db in parts_db.items() if db >= max(_NAMED_FROM_DB, _NAMED_FROM_SHARE * total_db)),
        key=lambda name: -parts_db[name],
    )
    spare = f"over {significant(length_km)} km, and the link has only {loss(spare_db)} to spare."
    if len(named) == 1 and parts_db[named[0]] > spare_db:
        return f"{lead}{named[0].capitalize()} takes {loss(parts_db[named[0]])} {spare}"
    shares = ", ".join(f"{name} {loss(parts_db[name])}" for name in named)
    return f"{lead}The weather takes {loss(total_db)}{f' ({shares})' if shares else ''} {spare}"
