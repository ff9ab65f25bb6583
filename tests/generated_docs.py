"""The docs pages that are made from the code. `make docs` rewrites them, and a test keeps them current."""

import inspect
import re
import textwrap
from pathlib import Path

import fsocore
from fsocore import Link, open_run, paper_set
from fsocore.core.quantities import (
    CEILING,
    DAYTIME,
    LINK_RULES,
    PATH,
    PRESET,
    RADIO_PRESET,
    RATE,
    TARGET,
    TARGETS,
    WEATHER,
)
from fsocore.link.budget import DEFAULTS
from fsocore.link.catalogue import shipped
from fsocore.link.entries import RADIO_FIELDS, TERMINAL_FIELDS, Rows
from fsocore.link.radio import RADIO_RULES, Radio
from fsocore.ml.study.settings import ATTENUATION_DB_KM, COLUMNS, RANGE_KM
from fsocore.planning.network.links import USUAL_FOV_DEG
from fsocore.present import equipment
from fsocore.present.labels import column_title
from fsocore.present.study import data_line, leaderboard
from fsocore.ui.report import markdown_table
from fsocore.underwater.channel import CHANNEL_RULES, USUAL_WAVELENGTH_NM, Channel
from fsocore.underwater.planning import BUDGET_RULES, SIZE_RULES, UnderwaterLink
from tests.physics.measured import MEASURED
from tests.physics.reference import CASES, compute

DOCS = Path(__file__).parents[1] / "docs"
MADE_BY = "<!-- Written by `make docs`. Edit tests/generated_docs.py instead. -->"

SOURCES = {
    "Kim et al. 2001": "The published table, in dB/km without gas. From public transcriptions, not the original.",
    "Reference link": "A separate calculation for 1550 nm, 1.5 km, 20 dBm, 2 mrad, a 20 cm receiver and -30 dBm, "
    "with no optics, pointing or gas loss, and no turbulence unless Cn² is given.",
    "Conventions": "The loss at 550 nm in dB/km for a reported visibility, by a separate calculation of the "
    "formulas in [physics.md](physics.md#what-a-reported-visibility-means).",
    "Mie dust": "A separate integration with miepython, on another grid of radii.",
    "Default link": "Values that follow from the definitions in [physics.md](physics.md).",
    "Attenuation paper": "The paper's terminal by its own gain formula, its Eq. 6 in its clear air, and its Eq. 7.",
}


def validation():
    measured = [
        [case["term"], case["data"], f"{int(case['rows']):,}", case["ratio"], f"{case['least']} to {case['most']}"]
        for case in MEASURED
    ]
    parts = [
        "# Validation",
        "Each row of each table is a test. No log of a real link with its weather is public, so nothing here is a "
        "comparison with a measured link.",
        "## Against measurements",
        "Each row checks one term of the physics. The ratio is our loss over the measured loss, as the median of the "
        "rows. Above 1, we are the more cautious. The tests recompute it when `FSOCORE_REAL_DATA` names the files.",
        table([["Term", "Data", "Rows", "Ours over measured", "Allowed"], *measured]),
        "The airport's system derives its report from its MOR, so the first two rows test how we read its convention. "
        "In the snow, one sensor gave both the rate and the MOR. The rate explains less than the MOR shows, and the "
        "rest is put down to snow, so that row tests only that no wavelength discount is taken. Dust storms at the "
        "ground are coarser than transported dust, which is why the dust model stays above this measurement.",
        "The other tables check the code against formulas. They are read from `tests/physics/reference_values.csv`.",
    ]
    for source, about in SOURCES.items():
        rows = [
            [f"`{case['quantity']}`", case["inputs"], case["expected"], f"{compute(case):.5g}", f"±{case['tolerance']}"]
            for case in CASES
            if case["source"] == source
        ]
        parts += [
            f"## {source}",
            about,
            markdown_table([["Quantity", "Inputs", "Reference", "Ours", "Allowed"], *rows]),
        ]
    return parts


def table(rows):
    return markdown_table(rows).replace("|--:", "|:--")


def shown(value):
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def inputs():
    defaults = {name: value for name, value in DEFAULTS.items() if value is not None} | Link().settings()
    link_rows = [
        [f"`{name}`", shown(defaults[name]) if name in defaults else "", each.allowed, each.help]
        for name, each in LINK_RULES.items()
    ]
    weather_rows = [
        [f"`{name}`", each.allowed, "{:g} to {:g}".format(*each.span), each.help] for name, each in WEATHER.items()
    ]
    weather_rows += [[f"`{each.name}`", each.allowed, "", each.help] for each in (CEILING, DAYTIME)]
    usual = Radio().settings() | {
        "radio_only": "false",
        "radio_ghz": "no radio",
        "fov_deg": USUAL_FOV_DEG,
        "target_pct": 99.9,
    }
    path_rows = [
        [f"`{rule.name}`", str(usual.get(rule.name, "")).removesuffix(".0"), rule.allowed, rule.help]
        for rule in (TARGET, RATE, TARGETS, PRESET, RADIO_PRESET, *RADIO_RULES, *PATH.values())
    ]
    usual = vars(Channel.of()) | UnderwaterLink.defaults() | {"wavelength_nm": USUAL_WAVELENGTH_NM}
    usual |= {"absorption_per_m": "", "scattering_per_m": ""}
    underwater_rows = [
        [f"`{rule.name}`", str(usual.get(rule.name, "")).removesuffix(".0"), rule.allowed, rule.help]
        for rule in (*SIZE_RULES, *CHANNEL_RULES, *BUDGET_RULES)
    ]
    return [
        "# Inputs",
        "A name is the same in a link file, a table's header, the page's URL and Python. As a flag, `length_km` is "
        "`--length-km`. A value outside its allowed range, or an unknown name, is refused.",
        "## Link",
        table([["Key", "Default", "Allowed", "Meaning"], *link_rows]),
        "An empty `pointing_loss_db` [follows from the mount](physics.md#pointing), and is 1 dB for the default link. "
        "`--preset` takes the terminals from [the catalogue](catalogue.md).",
        "## Target, radio and path",
        "For [availability](availability.md) with its backup radio, and for a [network](network.md).",
        table([["Key", "Default", "Allowed", "Meaning"], *path_rows]),
        "## Under water",
        "An [underwater link](underwater.md) has settings of its own, and no link file.",
        table([["Key", "Default", "Allowed", "Meaning"], *underwater_rows]),
        "## Weather",
        "Only visibility is required. Past the forest's range the physics still holds, and the result says so.",
        table([["Key", "Allowed", "Sliders and forest", "Meaning"], *weather_rows]),
        "`cause` is `fog`, `dust`, `rain`, `snow`, `haze` or `unknown`. `season` is `spring`, `summer`, `autumn` or "
        "`winter`, and otherwise follows the month as in the north. `visibility_kind` is `auto`, `2pct`, `mor`, "
        "`asos` or `icao`: see [the conventions](physics.md#what-a-reported-visibility-means).",
    ]


def catalogue():
    def fields(rules):
        flat = [
            (f"{rule.name}: " * isinstance(rule, Rows), own)
            for rule in rules
            for own in getattr(rule, "columns", [rule])
        ]
        rows = [[f"{place}`{own.name}`", getattr(own, "allowed", "a text"), own.help] for place, own in flat]
        return table([["Field", "Allowed", "Meaning"], *rows])

    def listed(sheet):
        return table([[f"`{row[0]}`" if place else row[0], row[1], *row[3:]] for place, row in enumerate(sheet.text())])

    return [
        "# The catalogue that ships",
        "[equipment.md](equipment.md) explains the catalogue, and `fsocore equipment --out FILE.toml` writes every "
        "figure with its source. A price is for both ends of a link. One marked * is an example in US dollars, and no "
        "quotation.",
        "## Terminals",
        listed(equipment.terminals(shipped())),
        "## Radios",
        listed(equipment.radios(shipped())),
        "## The fields of a terminal",
        fields(TERMINAL_FIELDS),
        "## The fields of a radio",
        fields(RADIO_FIELDS),
    ]


def results():
    replica = paper_set()
    regimes = [*replica.groupby("condition"), ("all", replica)]

    def beside(values, theirs):
        return [f"{values.mean():.2f} ± {values.std():.2f}", "{:.2f} ± {:.2f}".format(*theirs)]

    by_regime = [
        [
            regime,
            f"{len(rows):,}",
            *beside(rows["attenuation_db_km"], ATTENUATION_DB_KM[regime]),
            *beside(rows["range_km"], RANGE_KM[regime]),
        ]
        for regime, rows in regimes
    ]
    by_column = [
        [column_title(name), *beside(replica[name], theirs), f"{replica[name].min():.2f} to {replica[name].max():.2f}"]
        for name, theirs in COLUMNS.items()
    ]
    parts = [
        "# Results of the study",
        "[study.md](study.md) has the method.",
        "## The replica beside the paper",
        "The default set (`fsocore dataset`), as mean ± standard deviation. It is a replica, not the authors' data.",
        markdown_table([["Regime", "Rows", "Attenuation (dB/km)", "The paper", "Range (km)", "The paper"], *by_regime]),
        markdown_table([["Column", "Ours", "The paper", "Our span"], *by_column]),
        "Range and SNR are not meant to match. Ours are the planner's, for its default 3 km link. "
        "The paper's stated gains do not give its ranges, "
        "and its SNR compares optical power with electrical noise.",
    ]
    for study in map(open_run, ("paper", "planning")):
        manifest = study.manifest
        parts += [
            f"## {study.data['name']}",
            f"`{manifest['command']}` on {manifest['hardware']}. {data_line(study)} p is against the leader.",
            markdown_table(leaderboard(study)),
            " ".join(study.caveats),
        ]
    return parts


def signature(name):
    """Without annotations, which name types that are not public."""
    whole = inspect.signature(getattr(fsocore, name))
    shown = [own.replace(annotation=own.empty) for own in whole.parameters.values()]
    text = str(whole.replace(parameters=shown, return_annotation=whole.empty))
    return name + re.sub(r"Models\(.*?\)", "Models()", re.sub(r"<function .*? at \w+>", "...", text))


def linked(text):
    return re.sub(r"docs/(\w+\.md)", r"[\1](\1)", " ".join(text.split()))


def api():
    parts = ["# API reference", "Each name is imported from `fsocore`. [python.md](python.md) has examples."]
    for name in sorted(fsocore.__all__, key=str.lower):
        parts.append(f"## {name}")
        if name != "FsoError":
            parts.append(f"```text\n{textwrap.fill(signature(name), 110, subsequent_indent='    ')}\n```")
        for paragraph in inspect.getdoc(getattr(fsocore, name)).split("\n\n"):
            title, _, body = paragraph.partition(":\n")
            if title == "Args":
                entries = (entry.strip().partition(": ") for entry in re.split(r"\n    (?=\w)", body))
                rows = [["`" + names.replace(", ", "`, `") + "`", linked(text)] for names, _, text in entries]
                parts.append(table([["Parameter", "Meaning"], *rows]))
            else:
                parts.append(f"**{title}.** {linked(body)}" if body else linked(paragraph))
    return parts


def pages():
    return {
        DOCS / f"{page.__name__}.md": "\n\n".join([MADE_BY, *page()]) + "\n"
        for page in (validation, inputs, catalogue, results, api)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
