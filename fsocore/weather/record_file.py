"""A record as it is stored: one Parquet table, with its origin as JSON in the metadata."""

import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from fsocore.core.notes import Note
from fsocore.errors import SiteError
from fsocore.physics.conditions import Conditions
from fsocore.physics.visibility import CONVENTIONS
from fsocore.tables.limits import check_shape
from fsocore.weather import format_1
from fsocore.weather.record import Origin, Record, Skipped, SourceFile

FORMAT_VERSION = 2
# What reading a damaged file can raise.
DAMAGE = (OSError, pa.ArrowException, KeyError, TypeError, ValueError, AttributeError)


def record_bytes(record: Record) -> bytes:
    about = {"format_version": FORMAT_VERSION, "origin": record.origin.as_dict(Note.stored)}
    columns = {"time_s": record.times_s, **vars(record.conditions), **record.extras}
    stream = pa.BufferOutputStream()
    pa.parquet.write_table(pa.table(columns, metadata={"fsocore": json.dumps(about)}), stream)
    return bytes(stream.getvalue())


def stored_origin(path: Path) -> Origin:
    return _origin(pa.parquet.read_schema(path))[0]


def stored_record(data: bytes) -> Record:
    file = pa.parquet.ParquetFile(pa.BufferReader(data))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    (origin, version), table = _origin(file.schema_arrow), file.read()
    columns = {name: table[name].to_numpy() for name in table.column_names}
    names = [field.name for field in fields(Conditions) if version > 1 or field.name not in format_1.LACKS]
    conditions = Conditions.of(**{name: columns.pop(name) for name in names})
    record = Record(columns.pop("time_s"), conditions, origin, columns)
    if len(record) < 2 or (np.diff(record.times_s) <= 0).any() or not (conditions.visibility_km >= 0).all():
        raise ValueError("its reports are out of order, or lack a visibility")
    if conditions.convention.max() >= len(CONVENTIONS):
        raise ValueError("a report's convention is not known")
    return record if version > 1 else format_1.with_convention(record)


def _origin(schema: pa.Schema) -> tuple[Origin, int]:
    about = json.loads(schema.metadata[b"fsocore"])
    if (version := about["format_version"]) not in (1, FORMAT_VERSION):
        raise SiteError("That weather was kept by a newer version. Upgrade fsocore to open it.")
    stored, note = about["origin"], Note.from_stored if version > 1 else format_1.note_of
    origin = replace(
        Origin(**stored),
        files=tuple(SourceFile(**file) for file in stored["files"]),
        skipped=tuple(
            Skipped(own["file"], note(own["reason"]), own["count"], tuple(own["first_lines"]))
            for own in stored["skipped"]
        ),
        notes=tuple(map(note, stored["notes"])),
    )
    return origin, version
