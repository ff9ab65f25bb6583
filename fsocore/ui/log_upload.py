"""Uploading a log, and saying what its columns hold. One upload serves the explorer and the training console."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from fsocore.errors import TableError
from fsocore.physics.visibility import CONVENTION_LABELS
from fsocore.quantities import DATE_ORDER, DECIMAL, VISIBILITY_KIND, WEATHER
from fsocore.study.logs import Log, read_log, read_log_table
from fsocore.study.settings import TrainSettings
from fsocore.tables.read import Table
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape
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
