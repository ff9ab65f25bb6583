"""Choosing the data of the explorer and the training console: an uploaded log with its columns, or a built-in set."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from fsocore.core.errors import FsoError
from fsocore.core.quantities import LINK, VISIBILITY_KIND, WEATHER
from fsocore.ml.study.logs import (
    Log,
    guess_kind,
    guess_target,
    is_received_power,
    read_log,
    read_log_table,
    spans_decades,
    unfit_inputs,
)
from fsocore.ml.study.settings import PAPER_COUNTS, ROWS, SEED, TrainSettings
from fsocore.physics.visibility import CONVENTION_LABELS
from fsocore.present.labels import column_label
from fsocore.tables.importing import Answers
from fsocore.tables.read import reading
from fsocore.ui import controls, state
from fsocore.ui.importing import Files, Upload, import_step, uploader
from fsocore.ui.report import escape

_KINDS = {"attenuation": "Attenuation, dB/km", "received-power": "Received power, dBm", "other": "Something else"}

_ROW_STOPS = (100, 500, 1500, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)


@dataclass(frozen=True)
class ReadLog:
    """`reading` holds the training settings that the log was read with."""

    upload_id: str
    log: Log
    reading: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.upload_id}{self.reading}"


def uploaded_log() -> ReadLog | None:
    def take(files: Files) -> None:
        settings = "time_format", "date_order", "decimal"
        st.session_state.log_upload = Upload(files, partial(_read, "auto"), settings) if files else None

    about = "CSV, TSV, xlsx or Parquet, also in a gzip or a zip."
    uploader("log_file", "A log with one row for each measurement", take, about, is_one_file=True)
    upload: Upload[Log] | None = st.session_state.get("log_upload")
    if upload is None:
        st.caption("It stays on this machine. With a time column, the latest rows are kept out for testing.")
        return None
    if not (log := import_step(upload)):
        return None
    kind = st.session_state.get(f"convention:{upload.id}", "auto")

    def change(chosen: str) -> None:
        st.session_state[f"convention:{upload.id}"], upload.reader = chosen, partial(_read, chosen)
        upload.answer()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.caption(escape(_understood(log)), width="stretch")
        if "visibility_km" in log.columns:
            with st.container(width=300):
                controls.select(VISIBILITY_KIND, kind, change, CONVENTION_LABELS.__getitem__)
    answers = dict(upload.imports[0].mapping)
    return ReadLog(upload.id, log, {"rename": answers.pop("columns", {}), "visibility_kind": kind} | answers)


def _read(visibility_kind: str, files: Files, answers: Answers) -> Log:
    [(name, data)] = files.items()
    with reading(name):
        return read_log(read_log_table(data, answers.columns, name), answers, visibility_kind)


def _understood(log: Log) -> str:
    weather = [WEATHER[name].label.lower() for name in log.columns if name in WEATHER]
    time = " and ".join(log.time_headers) if log.times is not None else "none found"
    known = ", ".join(weather) or "none"
    return f"{log.table.name}: {len(log.table):,} rows. Time: {time}. Weather that the planner can use: {known}."


def target_panel(read: ReadLog) -> dict[str, Any]:
    """The training settings that the choices come to. Each is kept by its column's header, which no mapping changes."""
    log = read.log
    if not (name_of := {header: name for name, header in log.header_of.items()}):
        raise FsoError("This file has no column of numbers, so there is nothing to learn.")
    kept: dict[str, Any] = st.session_state.setdefault(f"log_choices:{read.upload_id}", {})

    def bound(choice: str, value: Any) -> dict[str, Any]:
        return controls.bound(f"{read.upload_id}:{choice}", value, partial(kept.__setitem__, choice))

    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    headers = list(name_of)
    header = kept["target"] if kept.get("target") in name_of else log.header_of.get(guess_target(log) or "", headers[0])
    row.selectbox("Predict", headers, headers.index(header), width=260, **bound("target", header))
    target = name_of[header]
    kind = kept.get(f"kind of {header}") or ("received-power" if is_received_power(target) else guess_kind(target))
    row.selectbox(
        "which is",
        list(_KINDS),
        list(_KINDS).index(kind),
        _KINDS.__getitem__,
        width=220,
        **bound(f"kind of {header}", kind),
    )
    link, log_target = state.link(), False
    if kind == "received-power":
        length, length_km = LINK["length_km"], kept.get("length")
        about = "The rest of the link is as set in the planner. Set it first: the clear-air offset depends on it."
        row.number_input(
            length.title,
            length.low,
            float(length.high),
            length_km,
            format="%g",
            help=about,
            width=180,
            **bound("length", length_km),
        )
        if length_km is None:
            raise FsoError("Give the link's length, which turns lost power into dB/km.")
        link = link.changed(length_km=length_km)
    else:
        log_target = kept.get(f"log of {header}", kind == "other" and spans_decades(log.columns[target]))
        about = "For a target that spans decades, such as Cn²."
        row.toggle("Learn its logarithm", log_target, help=about, **bound(f"log of {header}", log_target))
    features, single_rows = _features(read, target, kind, kept), False
    if log.times is not None:
        single_rows = not st.toggle(
            "Let our model use the time of day and the hours before",
            kind == "other",
            key=f"history:{kind}",
            persist_state="session",
            help="It is often more accurate, but the planner, which has one moment's weather, cannot then use it.",
        )
    chosen = {"target": target, "target_kind": kind, "log_target": log_target, "link": link, "single_rows": single_rows}
    return read.reading | chosen | {"features": features}


def _features(read: ReadLog, target: str, kind: str, kept: dict[str, Any]) -> tuple[str, ...]:
    """Empty for the usual ones. What is kept is the columns that the user has added or taken away."""
    log, choice = read.log, f"changes for {read.log.header_of[target]} as {kind}"
    inputs, unfit = [name for name in log.columns if name != target], unfit_inputs(log, target, kind)
    features = [name for name in inputs if (name in unfit) == (log.header_of[name] in kept.get(choice, ()))]

    def change(chosen: list[str]) -> None:
        kept[choice] = {log.header_of[name] for name in inputs if (name in unfit) == (name in chosen)}

    st.multiselect(
        "from", inputs, features, column_label, **controls.bound(f"features:{read.key}:{choice}", features, change)
    )
    if not features:
        raise FsoError("There is no usable feature. Choose at least one numeric column beside the target.")
    return () if features == [name for name in inputs if name not in unfit] else tuple(features)


def set_panel(name: str, place: str) -> dict[str, Any]:
    """The rows, the seed and, for the paper set, the regimes' shares."""
    default = TrainSettings()

    def kept(key: str) -> dict[str, Any]:
        return {"key": f"{place}:{key}", "persist_state": "session"}

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        chosen: dict[str, Any] = {
            "rows": st.selectbox(
                ROWS.label, _ROW_STOPS, _ROW_STOPS.index(default.rows), "{:,}".format, width=140, **kept("rows")
            ),
            "seed": st.number_input(
                SEED.label, 0, int(SEED.high), default.seed, help=SEED.help, width=140, **kept("seed")
            ),
        }
        if name == "paper":
            with st.popover("Regime shares"):
                st.caption("Weights against each other. These start as the paper's counts.")
                shares = {
                    regime: st.number_input(regime.title(), 0, 100_000, count, 10, **kept(regime))
                    for regime, count in PAPER_COUNTS.items()
                }
            chosen["shares"] = None if shares == PAPER_COUNTS else shares
    return chosen
