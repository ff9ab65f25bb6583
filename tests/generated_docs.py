"""The docs pages that are made from the code. `make docs` rewrites them, and a test keeps them current."""

from pathlib import Path

from fsocore import Link, open_run, paper_set, preset_link
from fsocore.link.presets import PRESET_LABELS
from fsocore.link.radio import RADIO_RULES, Radio
from fsocore.network.links import USUAL_FOV_DEG
from fsocore.quantities import LINK, PATH, TARGET, WEATHER
from fsocore.study import published, wording
from fsocore.study.labels import column_title
from fsocore.ui.text import markdown_table
from fsocore.underwater.channel import CHANNEL_RULES, USUAL_WAVELENGTH_NM, Channel
from fsocore.underwater.link import BUDGET_RULES, SIZE_RULES, UnderwaterLink
from tests.physics.reference import CASES, compute

DOCS = Path(__file__).parents[1] / "docs"
MADE_BY = "<!-- Written by `make docs`. Edit tests/generated_docs.py instead. -->"

SOURCES = {
    "Kim et al. 2001": "The published table, in dB/km without gas. From public transcriptions, not the original.",
    "Reference link": "A separate calculation for 1550 nm, 1.5 km, 20 dBm, 2 mrad, a 20 cm receiver and -30 dBm, "
    "with no optics, pointing or gas loss, and no turbulence unless Cn² is given.",
    "Mie dust": "A separate integration with miepython, on another grid of radii.",
    "Default link": "Values that follow from the definitions in [physics.md](physics.md).",
    "Attenuation paper": "The paper's terminal by its own gain formula, its Eq. 6 in its clear air, and its Eq. 7.",
}


def validation():
    parts = [
        "# Validation",
        "Each row is a test, read from `tests/physics/reference_values.csv`. The rows check the code against "
        "formulas. Nothing here is a comparison with a measured link.",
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


def inputs():
    defaults = Link().settings()
    link_rows = [
        [f"`{name}`", f"{defaults[name]:g}" if name in defaults else "", each.allowed, each.help]
        for name, each in LINK.items()
    ]
    weather_rows = [
        [f"`{name}`", each.allowed, "{:g} to {:g}".format(*each.span), each.help] for name, each in WEATHER.items()
    ]
    usual = vars(Radio()) | {"radio_ghz": "no radio", "fov_deg": USUAL_FOV_DEG, "target_pct": 99.9}
    path_rows = [
        [f"`{rule.name}`", str(usual.get(rule.name, "")).removesuffix(".0"), rule.allowed, rule.help]
        for rule in (TARGET, *RADIO_RULES, *PATH.values())
    ]
    usual = vars(Channel.of()) | UnderwaterLink.defaults() | {"wavelength_nm": USUAL_WAVELENGTH_NM}
    usual |= {"absorption_per_m": "", "scattering_per_m": ""}
    underwater_rows = [
        [f"`{rule.name}`", str(usual.get(rule.name, "")).removesuffix(".0"), rule.allowed, rule.help]
        for rule in (*SIZE_RULES, *CHANNEL_RULES, *BUDGET_RULES)
    ]
    preset_rows = []
    for name, label in PRESET_LABELS.items():
        changed = [
            f"`{key}` {value:g}" for key, value in preset_link(name).settings().items() if value != defaults[key]
        ]
        preset_rows.append([f"`{name}`", label, ", ".join(changed) or "none"])
    return [
        "# Inputs",
        "A name is the same in a link file, a table's header, the page's URL and Python. As a flag, `length_km` is "
        "`--length-km`. A value outside its allowed range, or an unknown name, is refused.",
        "## Link",
        table([["Key", "Default", "Allowed", "Meaning"], *link_rows]),
        "## Presets",
        "Generic terminals, not products. On the page, a preset keeps the length, windows, Cn² and required margin.",
        table([["`--preset`", "Terminal", "Differences from the defaults"], *preset_rows]),
        "## Radio and path",
        "For a [backup radio](availability.md#rain-peaks-and-a-backup-radio), and for a [network](network.md).",
        table([["Key", "Default", "Allowed", "Meaning"], *path_rows]),
        "## Under water",
        "An [underwater link](underwater.md) has settings of its own, and no link file.",
        table([["Key", "Default", "Allowed", "Meaning"], *underwater_rows]),
        "## Weather",
        "Only visibility is required. Past the forest's range the physics still holds, and the result says so.",
        table([["Key", "Allowed", "Sliders and forest", "Meaning"], *weather_rows]),
        "`cause` is `fog`, `dust`, `rain`, `snow`, `haze` or `unknown`. `season` is `spring`, `summer`, `autumn` or "
        "`winter`, and otherwise follows the month as in the north. `visibility_kind` is `2pct` or `mor`.",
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
            *beside(rows["attenuation_db_km"], published.ATTENUATION_DB_KM[regime]),
            *beside(rows["range_km"], published.RANGE_KM[regime]),
        ]
        for regime, rows in regimes
    ]
    by_column = [
        [column_title(name), *beside(replica[name], theirs), f"{replica[name].min():.2f} to {replica[name].max():.2f}"]
        for name, theirs in published.COLUMNS.items()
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
            f"`{manifest['command']}` on {manifest['hardware']}. {wording.data_line(study)} p is against the leader.",
            markdown_table(wording.leaderboard(study)),
            " ".join(study.caveats),
        ]
    return parts


def pages():
    return {
        DOCS / f"{page.__name__}.md": "\n\n".join([MADE_BY, *page()]) + "\n" for page in (validation, inputs, results)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
