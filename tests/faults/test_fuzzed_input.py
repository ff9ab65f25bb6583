"""Seeded damage to valid files: each reader gives a result in range, or a refusal."""

import io
import os
import random
from contextlib import suppress

import numpy as np
import pytest

from fsocore import FsoError, predict, read_record, weather_from_metar
from fsocore.link.equipment import parse_link
from fsocore.ml.study.logs import read_log, read_log_table
from fsocore.operations.air.reading import read_hourly
from fsocore.planning.network.profiles import read_profiles
from fsocore.tables.importing import Answers
from fsocore.weather.observation import EXAMPLE_METAR
from tests.air.stations import PM10, station_table
from tests.faults.stored import FORMAT_1
from tests.network.networks import opened
from tests.test_docs import DOCS, blocks
from tests.weather.archives import ARCHIVES, DUSTLESS

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FSOCORE_FUZZ_ROUNDS", 40))
PIECES = [
    *b',;\t\n"\0-.:/ eE09',
    b"\xff\xfe",
    b"nan",
    b"inf",
    b"1e999",
    b"-200",
    b"\r\n\r\n",
    b"9" * 30,
    "−é°".encode(),
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        # The start is where the header and the format are decided.
        at, piece = int(len(data) * rng.random() ** 3), rng.choice(PIECES)
        piece = rng.choice(
            [bytes([piece]) if isinstance(piece, int) else piece, b"", data[at : at + rng.randrange(200)]]
        )
        data[at : at + rng.choice([0, 1, 1, 5, 60])] = piece
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data)


def record(data):
    found = read_record({"file": data})
    assert (np.diff(found.times_s) > 0).all() and (found.conditions.visibility_km >= 0).all()
    assert len(found) <= max(data.count(b"\n") + data.count(b"\r") + 1, 500 * data.startswith(b"PK"))


def hourly(data):
    found = read_hourly(data, PM10)
    assert np.isfinite(found.filled[found.target]).all() and found.measured[found.target].count() <= data.count(b"\n")


def predictions(data):
    table = predict(data).table
    assert (table["physics_db_km"].dropna() > 0).all()


def log(data):
    read_log(read_log_table(data), Answers())


def workbook():
    stream = io.BytesIO()
    station_table(2).assign(visibility_km=3).to_excel(stream, index=False)
    return stream.getvalue()


def samples():
    weather = blocks(DOCS / "files.md", "csv")[0].encode()
    yield from ((f"archive {name}", record, text.encode()) for name, text in (ARCHIVES | DUSTLESS).items())
    yield "workbook", record, workbook()
    yield "predict", predictions, weather
    yield "log", log, weather
    yield "air", hourly, station_table(21).to_csv(index=False).encode()
    yield "metar", lambda data: weather_from_metar(data.decode(errors="replace")), EXAMPLE_METAR.encode()
    yield "link", lambda data: parse_link(data, "link.toml"), (FORMAT_1 / "link.toml").read_bytes()
    yield "links", lambda data: opened(data, "links.csv"), blocks(DOCS / "network.md", "csv")[0].encode()
    for name in ("project.fsonet", "links.kml", "links.geojson"):
        yield name, lambda data, name=name: opened(data, name), (FORMAT_1 / name).read_bytes()
    yield (
        "profile",
        lambda data: read_profiles(data, "profile.csv", "Link"),
        b"distance_km,ground_m\n0,20\n0.5,22\n1.1,12\n",
    )


@pytest.mark.parametrize(("read", "data"), [pytest.param(*own, id=name) for name, *own in samples()])
# A thread can end a hang inside a library's own code, which a signal cannot.
@pytest.mark.timeout(60 + ROUNDS, method="thread")
def test_no_traceback_hang_or_impossible_value(read, data):
    read(data)
    rng = random.Random(0)
    for _ in range(ROUNDS):
        with suppress(FsoError):
            read(mutated(data, rng))
