"""Choosing the data of the explorer and the training console: an uploaded log with its columns, or a built-in set."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from fsocore.core.errors import FsoError, TableError
from fsocore.core.quantities import DATE_ORDER, DECIMAL, LINK, VISIBILITY_KIND, WEATHER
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
from fsocore.tables.read import Table
from fsocore.ui import state
from fsocore.ui.report import escape
from fsocore.ui.state import remembered
from fsocore.weather.columns import recognise

_ROLES = {
    "time": "Time",
    "visibility_km": "Visibility, km",
    "visibility_m": "Visibility, m",
    "visibility_mi": "Visibility, miles",
    "rain_mm_h": "Rain, mm/h",
    "rain_in_h": "Rain, in/h",
    "snow_mm_h": "Snow as water, mm/h",
    "dust_mg_m3": "Dust, mg/m³",
    "dust_ug_m3": "Dust, µg/m³",
    "temperature_c": "Air temperature, °C",
    "temperature_f": "Air temperature, °F",
    "humidity_pct": "Humidity, %",
    "wind_m_s": "Wind, m/s",
    "wind_km_h": "Wind, km/h",
    "wind_kt": "Wind, knots",
    "pressure_hpa": "Pressure, hPa",
}
_MOST_MAPPED, _ACROSS = 48, 4

_KINDS = {"attenuation": "Attenuation, dB/km", "received-power": "Received power, dBm", "other": "Something else"}

_ROW_STOPS = (100, 500, 1500, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    digest: str


@dataclass(frozen=True)
class ReadLog:
    """`reading` holds the training settings that the log was read with."""

    upload: Upload
    log: Log
    reading: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.upload.digest}{self.reading}"


def uploaded_log() -> ReadLog | None:
    def keep() -> None:
        file = st.session_state.log_file
        content = file.getvalue() if file else b""
        st.session_state.log_upload = file and Upload(file.name, content, hashlib.sha256(content).hexdigest())

    file = st.file_uploader(
        "A log with one row for each measurement: CSV, TSV, xlsx or Parquet", key="log_file", on_change=keep
    )
    upload: Upload | None = st.session_state.get("log_upload")
    if upload is None:
        st.caption("It stays on this machine. With a time column, the latest rows are kept out for testing.")
        return None
    if file is None:
        st.caption(escape(f"Using {upload.name}, uploaded earlier."))
    table = remembered("log_table", upload.digest, lambda: _table(upload))
    panel = st.expander("Map the columns, if a name or unit is not understood")
    with panel:
        reading = _mapping(table, upload.digest)
    try:
        log = remembered("log", (upload.digest, reading), lambda: read_log(table, TrainSettings(**reading)))
    except TableError as error:
        raise TableError(f"{error} Here, choose it under “Map the columns”.") from error
    st.caption(escape(_understood(log)))
    return ReadLog(upload, log, reading)


def _table(upload: Upload) -> Table:
    return replace(read_log_table(upload.content, TrainSettings()), name=upload.name)


def _mapping(table: Table, digest: str) -> dict[str, Any]:
    st.caption("Any numeric column can be an input as it is. The physics and the planner need the weather named.")
    headers, rename = list(map(str, table.cells.columns[:_MOST_MAPPED])), {}
    boxes = [box for _ in range(0, len(headers), _ACROSS) for box in st.columns(_ACROSS)]
    for place, (header, box) in enumerate(zip(headers, boxes, strict=False)):
        column = recognise(header)
        role = box.selectbox(
            escape(header) or "Unnamed",
            list(_ROLES),
            None,
            _ROLES.__getitem__,
            placeholder="Understood"
            if column and (column.conversion or column.quantity not in WEATHER)
            else "As it is",
            key=f"role:{digest}:{place}",
            persist_state="session",
        )
        if role:
            rename[header] = role
    reading: dict[str, Any] = {"rename": rename}
    for choice, box in zip((VISIBILITY_KIND, DECIMAL, DATE_ORDER), st.columns(_ACROSS), strict=False):
        chosen = box.selectbox(
            choice.label,
            choice.options,
            0 if choice is VISIBILITY_KIND else None,
            lambda word: CONVENTION_LABELS.get(word, word),
            help=choice.help,
            placeholder="As the file shows",
            key=f"reading:{digest}:{choice.name}",
            persist_state="session",
        )
        reading[choice.name] = chosen
    return reading


def _understood(log: Log) -> str:
    weather = [f"{WEATHER[name].label.lower()} ({log.header_of[name]})" for name in log.columns if name in WEATHER]
    time = " and ".join(log.time_headers) if log.times is not None else "none found"
    return f"{len(log.table):,} rows. Time: {time}. Weather understood: {', '.join(weather) or 'none'}."


def target_panel(read: ReadLog) -> dict[str, Any]:
    """The training settings that the choices come to."""
    log, names = read.log, list(read.log.columns)
    if not names:
        raise FsoError("This file has no column of numbers, so there is nothing to learn.")
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    guessed = guess_target(log)
    target = row.selectbox(
        "Predict", names, names.index(guessed) if guessed else 0, log.header_of.__getitem__, width=260
    )
    kind = "received-power" if is_received_power(target) else guess_kind(target)
    kind = row.selectbox(
        "which is", list(_KINDS), list(_KINDS).index(kind), _KINDS.__getitem__, width=220, key=f"kind:{target}"
    )
    link = state.link()
    log_target = False
    if kind == "received-power":
        length = LINK["length_km"]
        help_text = "The rest of the link is as set in the planner. Set it first: the clear-air offset depends on it."
        length_km = row.number_input(
            length.title, length.low, float(length.high), None, format="%g", help=help_text, width=180
        )
        if length_km is None:
            raise FsoError("Give the link's length, which turns lost power into dB/km.")
        link = state.link().changed(length_km=length_km)
    else:
        log_target = row.toggle(
            "Learn its logarithm",
            kind == "other" and spans_decades(log.columns[target]),
            key=f"log:{target}",
            help="For a target that spans decades, such as Cn².",
        )
    unfit = unfit_inputs(log, target, kind)
    inputs = [name for name in names if name != target]
    usual = [name for name in inputs if name not in unfit]
    features = st.multiselect("from", inputs, usual, column_label, key=f"features:{read.key}:{target}:{kind}")
    if not features:
        raise FsoError("There is no usable feature. Choose at least one numeric column beside the target.")
    single_rows = False
    if log.times is not None:
        single_rows = not st.toggle(
            "Let our model use the time of day and the hours before",
            kind == "other",
            key=f"history:{kind}",
            help="It is often more accurate, but the planner, which has one moment's weather, cannot then use it.",
        )
    chosen = {"target": target, "target_kind": kind, "log_target": log_target, "link": link, "single_rows": single_rows}
    return read.reading | chosen | {"features": () if features == usual else tuple(features)}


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
