import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pvlib
import pytest

from fsocore import FsoError, predict, read_record
from fsocore.core.errors import QuestionError
from fsocore.physics.conditions import ANY_RAIN, Cause
from fsocore.physics.visibility import resolve
from tests.importing import providers
from tests.importing.providers import METRES, visual_crossing, zipped
from tests.notes import codes
from tests.weather.archives import ARCHIVES

START_S = pd.Timestamp("2020-01-15 22:00").timestamp()
MOSCOW = {"time_zone": "Europe/Moscow"}
# The file, its format, any answers, whether it has weather codes, and the rain that it measured.
FILES = {
    "knmi": (providers.KNMI, "KNMI hourly", {}, True, 12),
    "dwd": (providers.DWD, "DWD hourly", {}, False, None),
    "dwd unzipped": (providers.DWD_HOURS, "DWD hourly", {}, False, None),
    "synop": (providers.SYNOP, "Météo-France SYNOP", {}, True, 12),
    "french hourly": (providers.FRENCH_HOURLY, "Météo-France hourly", {}, True, 12),
    "rp5": (providers.RP5, "rp5", MOSCOW, True, None),
    "rp5 in russian": (providers.RP5_RUSSIAN, "rp5", MOSCOW, True, None),
    "rp5 as ansi": (providers.RP5_RUSSIAN.encode("cp1251"), "rp5", MOSCOW, True, None),
    "crossing us": (visual_crossing(41.9, 39.2, 1.609344, 25.4), "Visual Crossing", {}, True, 12),
    "crossing metric": (visual_crossing(5.5, 4, 1, 1), "Visual Crossing", {"visibility_unit": "km"}, True, 12),
    "crossing uk": (visual_crossing(5.5, 4, 1.609344, 1), "Visual Crossing", {"visibility_unit": "mi"}, True, 12),
    "airport sensor": (providers.AIRPORT_SENSOR, "airport sensor", {}, False, None),
    "packed stamps": (providers.TEN_MINUTES, "table", {}, False, None),
}


def read(content, **answers):
    return read_record(content if isinstance(content, bytes) else content.encode(), **answers)


@pytest.mark.parametrize("name", FILES)
def test_each_provider_gives_the_same_hours(name):
    content, format, answers, has_codes, rain_mm_h = FILES[name]
    record = read(content, **answers)
    weather = record.conditions
    assert record.origin.files[0].format == format
    assert record.times_s.tolist() == [START_S, START_S + 3600, START_S + 7200]
    assert weather.visibility_km == pytest.approx(np.array(METRES) / 1000, abs=1e-3)
    if has_codes:
        assert [weather.has(cause).nonzero()[0].tolist() for cause in (Cause.FOG, ANY_RAIN)] == [[1], [2]]
        assert (weather.temperature_c[0], weather.humidity_pct[0]) == pytest.approx((5.5, 90))
        assert weather.pressure_hpa[0] == pytest.approx(1013, abs=0.1)
    assert np.nan_to_num(weather.rain_mm_h) == pytest.approx([0, 0, rain_mm_h or 0])


@pytest.mark.parametrize("name", [name for name in FILES if isinstance(FILES[name][0], str)])
def test_packed_and_windows_copies_read_alike(name):
    text, _, answers, *_ = FILES[name]
    clean = read(text, **answers)
    for copy in (gzip.compress(text.encode()), zipped(a=text), text.replace("\n", "\r\n").encode("utf-16")):
        record = read(copy, **answers)
        np.testing.assert_equal((record.times_s, vars(record.conditions)), (clean.times_s, vars(clean.conditions)))


def test_a_providers_list_of_stations_places_the_record():
    knmi, dwd = read(providers.KNMI).origin, read(providers.DWD).origin
    assert (knmi.name, knmi.place, knmi.zone) == ("De Bilt", (52.1, 5.18), "Europe/Amsterdam")
    # The last of its places, and no word about the zip's other descriptions.
    assert (dwd.name, dwd.place, dwd.elevation_m, dwd.notes) == ("Bremen", (53.045, 8.7979), 4.1, ())


@pytest.mark.parametrize(
    ("code", "km", "is_bound"),
    [
        (0, 0.1, True),
        (1, 0.1, False),
        (50, 5, False),
        (56, 6, False),
        (80, 30, False),
        (81, 35, False),
        (88, 70, False),
        (89, 70, False),
        (90, 0.05, True),
        (91, 0.05, False),
        (93, 0.5, False),
        (99, 50, False),
    ],
)
def test_wmo_table_4377(code, km, is_bound):
    weather = read(f"time,vis\n2020-01-01 00:00,{code}\n2020-01-01 01:00,60\n", visibility_unit="wmo4377").conditions
    assert (weather.visibility_km[0], weather.is_upper_bound[0]) == (km, is_bound)


def test_visual_crossing_is_asked_for_its_unit_and_refused_by_the_day():
    metric = visual_crossing(5.5, 4, 1, 1)
    with pytest.raises(QuestionError, match=r"--visibility-unit \(km, mi\)"):
        read(metric)
    with pytest.raises(FsoError, match="one row for each day"):
        read(metric.replace("15T22:00:00", "14").replace("T23:00:00", "").replace("T00:00:00", ""))


def test_tmy3_numbers_each_hour_by_its_end():
    record = read(providers.TMY3)
    assert record.local(record.times_s).strftime("%m-%d %H").tolist() == ["01-31 22", "01-31 23", "02-01 00"]
    assert record.conditions.ceiling_m.tolist() == [np.inf, 30, 300]
    assert (record.origin.kind, record.origin.place) == ("typical year", (42.367, -71.017))
    assert "tmy3_depths_not_used" in codes(record.origin.notes)


@pytest.mark.parametrize("name", ["723170TYA.CSV", "703165TY.csv"])
def test_real_tmy3_agrees_with_pvlibs_reader(name):
    path = Path(pvlib.__file__).parent / "data" / name
    metres = pvlib.iotools.read_tmy3(path, map_variables=False)[0]["Hvis (m)"]
    assert read_record(path).conditions.visibility_km * 1000 == pytest.approx(metres[metres >= 0].to_numpy())


def test_a_zip_stands_for_its_files_and_names_those_left_out():
    lines = ARCHIVES["metar lines"]
    later = lines.replace("20200115", "20200116").replace(" 151", " 161")
    files = {"a": lines, "inner__zip": zipped(b=later), "notes": "who,when\nAnn,May\n", "__DS_Store": "\0"}
    record = read(zipped(**files))
    assert len(record) == 8 and "'notes'" in str(record.origin.notes[-1])
    with pytest.raises(FsoError, match=r"'notes'.*no visibility column"):
        read(zipped(notes=files["notes"]))


@pytest.mark.parametrize("name", [name for name in FILES if name != "dwd"])
def test_predict_reads_a_providers_rows_as_a_record_does(name):
    content, _, answers, *_ = FILES[name]
    data, answers = content if isinstance(content, bytes) else content.encode(), answers if answers != MOSCOW else {}
    table = predict(data, **answers).table.dropna(subset="physics_db_km")
    expected = resolve(read(data, **answers).conditions, 1550.0)
    assert sorted(table["used_rain_mm_h"]) == pytest.approx(sorted(expected.rain_mm_h), rel=1e-3)
    assert sorted(table["used_visibility_km"]) == pytest.approx(sorted(expected.visibility_km), rel=1e-3)


def test_alti_is_an_elevation_only_for_meteo_france():
    iem = "station,valid,alti,vsby\nZZZZ,2020-01-15 12:00,29.68,6\nZZZZ,2020-01-15 13:00,29.68,8\n"
    assert (read(iem).origin.elevation_m, read(providers.FRENCH_HOURLY).origin.elevation_m) == (None, 86)
