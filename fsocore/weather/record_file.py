"""A record as it is stored: one Parquet table, with its origin as JSON in the metadata."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from fsocore.errors import SiteError
from fsocore.physics.conditions import Conditions
from fsocore.tables.limits import check_shape
from fsocore.weather.record import Origin, Record, Skipped, SourceFile

FORMAT_VERSION = 1
# What reading a damaged file can raise.
DAMAGE = (OSError, pa.ArrowException, KeyError, TypeError, ValueError)


def record_bytes(record: Record) -> bytes:
    about = {"format_version": FORMAT_VERSION, "origin": asdict(record.origin)}
    columns = {"time_s": record.times_s, "is_upper_bound": record.is_upper_bound, **vars(record.conditions)}
    columns |= record.extras
    stream = pa.BufferOutputStream()
    pa.parquet.write_table(pa.table(columns, metadata={"fsocore": json.dumps(about)}), stream)
    return bytes(stream.getvalue())


def stored_origin(path: Path) -> Origin:
    return _origin(pa.parquet.read_schema(path))


def stored_record(data: bytes) -> Record:
    file = pa.parquet.ParquetFile(pa.BufferReader(data))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    origin, table = _origin(file.schema_arrow), file.read()
    conditions = Conditions(**{field.name: table[field.name].to_numpy() for field in fields(Conditions)})
    extras = {name: table[name].to_numpy() for name in table.column_names[2 + len(fields(Conditions)) :]}
    record = Record(table["time_s"].to_numpy(), conditions, table["is_upper_bound"].to_numpy(), origin, extras)
    if len(record) < 2 or (np.diff(record.times_s) <= 0).any() or not (conditions.visibility_km >= 0).all():
        raise ValueError("its reports are out of order, or lack a visibility")
    return record


def _origin(schema: pa.Schema) -> Origin:
    about = json.loads(schema.metadata[b"fsocore"])
    if about["format_version"] != FORMAT_VERSION:
        raise SiteError("That weather was kept by a newer version. Upgrade fsocore to open it.")
    stored = about["origin"]
    return replace(
        Origin(**stored),
        files=tuple(SourceFile(**file) for file in stored["files"]),
        skipped=tuple(Skipped(**own | {"first_lines": tuple(own["first_lines"])}) for own in stored["skipped"]),
        notes=tuple(stored["notes"]),
    )
