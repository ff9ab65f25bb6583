"""Equipment in a report: its laser safety, its pointing, its price, and the catalogue."""

from collections.abc import Iterator, Sequence

from fsocore.core import numbers
from fsocore.core.quantities import LINK, significant
from fsocore.link.budget import Link
from fsocore.link.catalogue import Catalogue, shipped
from fsocore.link.entries import Product
from fsocore.link.equipment import Equipment
from fsocore.link.pointing import Pointing
from fsocore.link.safety import Safety, laser_safety
from fsocore.present.report import Field, Figure, Report, Section, Sheet

# Less than this is not worth another beam.
WORTH_CHANGING_DB = 0.5


def safety_figure(safety: Safety) -> Figure:
    if safety.nohd_m is None or safety.enohd_m is None:
        beside = "ask the vendor"
    else:
        beside = f"indicative; eye {numbers.hazard(safety.nohd_m)} · binoculars {numbers.hazard(safety.enohd_m)}"
    meaning = (
        "Indicative, after IEC 60825-1. Below it, how far the beam is a hazard to the naked eye and through binoculars."
    )
    return Figure("Laser class", safety.laser_class or "not known", beside, meaning)


def with_hazard(verdict: str, lead: str, headline: str, safety: Safety | None) -> tuple[str, str, str]:
    """A report's headline, tone and lead. A beam that can harm the naked eye is never plain green."""
    if not safety or not safety.harms_naked_eye:
        return headline, verdict, lead
    tone = "marginal" if verdict in ("up", "meets") else verdict
    return f"{headline} {safety.note}", tone, f"{lead}, with a class {safety.laser_class} laser"


def pointing_words(link: Link, pointing: Pointing | None, weather: str) -> str:
    """`weather` says where the tolerance holds."""
    if pointing is None:
        return "The pointing is not known, because the width of this terminal's beam is not."
    mount = f"a {link.mount}" if link.mount else "the mount" if link.has_mount else "a rigid mount"
    if link.pointing_loss_db is not None:
        said = [f"The pointing loss is {numbers.loss(pointing.loss_db)}, as stated."]
    elif link.has_mount:
        tracked = " which the tracker follows," if link.follows_sway else ""
        sway = f"On {mount} that sways by {significant(pointing.sway_mrad)} mrad,{tracked}"
        said = [f"{sway} pointing costs {numbers.loss(pointing.loss_db)}."]
    else:
        said = [f"No mount is given, so a rigid one is assumed, and pointing costs {numbers.loss(pointing.loss_db)}."]
    if pointing.tolerated_mrad is None:
        said.append(f"{weather} the link has no margin for any twist or tilt.")
    else:
        said.append(f"{weather} the link tolerates a twist or a tilt of {numbers.angle(pointing.tolerated_mrad)}.")
    best = f"The best divergence for {mount} is {LINK['divergence_mrad'].show(pointing.best_divergence_mrad)}"
    if pointing.best_gain_db is None:
        return " ".join([*said, f"{best}."])
    if pointing.best_gain_db < WORTH_CHANGING_DB:
        return " ".join([*said, f"{best}, and the present one is nearly as good."])
    rises = laser_safety(link.changed(divergence_mrad=pointing.best_divergence_mrad)).caution_after(laser_safety(link))
    return " ".join([*said, f"{best}, which gains {numbers.loss(pointing.best_gain_db)}.", rises]).strip()


def cost_words(equipment: Equipment) -> str:
    return "no price" if equipment.cost is None else numbers.price(equipment.cost) + "*" * equipment.cost_is_example


def _price(entry: Product) -> str:
    return "–" if entry.price is None else numbers.price(entry.price) + "*" * entry.price_is_example


def _rates(rates_gbps: Sequence[float]) -> str:
    return ", ".join(f"{rate:g}" for rate in rates_gbps)


def _whose(kind: str, entry: Product) -> str:
    return "built in" if shipped().entries(kind).get(entry.name) == entry else "yours"


def terminals(catalogue: Catalogue) -> Sheet:
    def rows() -> Iterator[list[str]]:
        for own in catalogue.terminals.values():
            link = own.hardware
            beam = f"{link.divergence_mrad:g} mrad"
            if link.rating_only:
                beam = f"{link.rated_range_km:g} km at {link.rated_attenuation_db_km:g} dB/km"
            yield [
                *(own.name, own.label, _whose("terminals", own), _rates([*link.sensitivities_dbm])),
                *(beam, "yes" if link.tracking else "no", laser_safety(link).laser_class or "–", _price(own)),
            ]

    header = ["Name", "Terminal", "From", "Gbit/s", "Beam or rating", "Tracks", "Laser class", "Price"]
    return Sheet.of_text("terminals", [header, *rows()], text_columns=3)


def radios(catalogue: Catalogue) -> Sheet:
    rows = [
        [own.name, own.label, _whose("radios", model), _rates([*own.hardware.sensitivities_dbm]), _price(own)]
        for model in catalogue.radios.values()
        for own in model.sets
    ]
    return Sheet.of_text("radios", [["Name", "Radio", "From", "Gbit/s", "Price"], *rows], text_columns=3)


def catalogue_report(catalogue: Catalogue) -> Report:
    sources = Sheet(
        "sources",
        (Field("name", "Name"), Field("source", "Source")),
        [(own.name, own.fields["source"]) for own in (*catalogue.terminals.values(), *catalogue.radios.values())],
    )
    return Report(
        "The equipment catalogue",
        f"The catalogue has {catalogue.size}.",
        notes=["A price is for both ends of a link. One marked * is an example in US dollars, and no quotation."],
        sections=[
            Section("Terminals", lambda: [terminals(catalogue)]),
            Section("Radios", lambda: [radios(catalogue)]),
            Section("Sources", lambda: [sources], is_detail=True),
        ],
        terminal_rows=10_000,
    )
