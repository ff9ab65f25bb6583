import numpy as np
import pandas as pd
import pytest

from fsocore import FsoError, Link, paper_set
from fsocore.core.notes import Note
from fsocore.ml.study.measurements import measurements
from fsocore.ml.study.settings import TrainSettings
from tests.study.logs import foggy_site, kim_db_km, turbulent_site

LOG = foggy_site()


def read(source, **settings):
    return measurements(source.encode() if isinstance(source, str) else source, TrainSettings(**settings))


def with_time_as(**columns):
    return pd.concat([pd.DataFrame(columns), LOG.drop(columns="time")], axis="columns").to_csv(index=False)


TIME = LOG["time"].dt
SPELLINGS = {
    "semicolons": LOG.to_csv(index=False, sep=";", decimal=","),
    "title and empty rows": "Roof link, March\n\n" + LOG.to_csv(index=False).replace("\n", "\n\n"),
    "headers": LOG.set_axis(["Timestamp", "Visibility (km)", "TEMP C", "Attenuation [dB/km]"], axis=1).to_csv(
        index=False
    ),
    "metres": LOG.assign(visibility_km=LOG["visibility_km"] * 1000).to_csv(index=False).replace("y_km", "y_m"),
    "newest first": LOG[::-1].to_csv(index=False),
    "an index column": LOG.to_csv(),
    "day first": with_time_as(Zeitpunkt=TIME.strftime("%d.%m.%Y %H:%M")),
    "date and clock": with_time_as(Date=TIME.strftime("%d/%m/%Y"), Time=TIME.strftime("%H.%M.%S")),
    "twelve hours": with_time_as(day=TIME.strftime("%m/%d/%Y"), clock=TIME.strftime("%I:%M %p")),
    "parts": with_time_as(year=TIME.year, month=TIME.month, day=TIME.day, hour=TIME.hour),
    "a calibration date too": with_time_as(date_calibrated="2023-06-15", stamp=LOG["time"]),
    "date and HHMM": with_time_as(date=TIME.date, time=100 * TIME.hour),
    "short parts": with_time_as(YY=24, MM=TIME.month, DD=TIME.day, hh=TIME.hour),
    "packed digits": with_time_as(logged=TIME.strftime("%Y%m%d%H%M")),
    "unnamed unix": with_time_as(ts=(LOG["time"] - pd.Timestamp(0)).dt.total_seconds().astype(int)),
    "unix": with_time_as(unix_time=(LOG["time"] - pd.Timestamp(0)).dt.total_seconds().astype(int)),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_log_as_people_save_it_gives_the_clean_data(text):
    data = read(text)
    assert data.inputs.names == ("visibility_km", "temperature_c") and data.has_physics
    np.testing.assert_allclose(data.inputs.values, LOG[["visibility_km", "temperature_c"]])
    np.testing.assert_allclose(data.target, LOG["attenuation_db_km"])
    np.testing.assert_array_equal(data.inputs.times, LOG["time"])
    assert data.split.test.tolist() == list(range(320, 400))


def test_columns_can_be_mapped():
    log = LOG.rename(columns={"visibility_km": "Sicht", "attenuation_db_km": "Dämpfung"})
    assert not read(log, target="dämpfung").has_physics
    mapped = read(log, target="Dämpfung", target_kind="attenuation", rename={"sicht": "visibility_mi"})
    assert mapped.has_physics
    np.testing.assert_allclose(mapped.inputs.column("visibility_km"), LOG["visibility_km"] * 1.609344)


def test_a_time_that_only_counts_still_orders_the_split():
    data = read(with_time_as(time_s=np.arange(400) * 60))
    assert data.split.test[0] == 320 and not data.has_clock and "time_s" not in data.inputs.names


def test_a_count_that_runs_backwards_is_turned_round_and_a_lookalike_stays_an_input():
    log = LOG.drop(columns="time").assign(time_constant_s=LOG["temperature_c"] ** 2, t=np.arange(400))
    data = read(log[::-1])
    np.testing.assert_allclose(data.target, LOG["attenuation_db_km"])
    assert data.inputs.names == ("visibility_km", "temperature_c", "time_constant_s")


def test_rows_that_follow_each_other_are_split_in_order_even_with_no_time():
    assert read(turbulent_site(400).drop(columns="when"), target="strength").split.test[0] == 320
    assert read(LOG.drop(columns="time").sort_values("visibility_km")).split.test[0] < 100


def test_the_targets_relatives_are_no_inputs():
    noise = np.random.default_rng(0).normal(size=400)
    outcomes = ["loss_db", "Power (dBm)", "Pr (dBm)", "transmittance", "extinction_km", "RxLevel", "BER"]
    log = LOG.assign(**dict.fromkeys([*outcomes, "tx_power_dbm", "bearing"], noise), wet=noise > 0)
    assert read(log, target="attenuation_db_km").inputs.names[2:] == ("bearing", "tx_power_dbm", "wet")
    log = LOG.assign(cn2=10 ** (noise - 14), log10_cn2=noise.round(1), r0_cm=-noise)
    assert not {"log10_cn2", "r0_cm"} & set(read(log, target="cn2").inputs.names)


def test_a_target_keeps_its_unit_and_a_log_its_wavelength():
    log = LOG.rename(columns={"visibility_km": "visibility_m"}).assign(**{"Wavelength (nm)": 850})
    data = read(log, target="visibility_m")
    np.testing.assert_allclose(data.target, LOG["visibility_km"])
    assert data.inputs.wavelength_nm == 850


def test_power_in_milliwatts_is_converted():
    log, settings = LOG.drop(columns="attenuation_db_km"), {"target_kind": "received-power", "link": Link()}
    in_dbm = read(log.assign(rx_dbm=-LOG["attenuation_db_km"]), **settings)
    in_mw = read(log.assign(rx_mw=10 ** (-LOG["attenuation_db_km"] / 10)), **settings)
    np.testing.assert_allclose(in_mw.target, in_dbm.target, atol=1e-9)


def test_without_a_time_the_split_is_random_and_says_so():
    data = read(LOG.drop(columns="time"))
    assert data.split.test[0] < 100 and any("random" in note for note in data.notes)


def test_the_saved_paper_set_keeps_its_mark_and_gives_nothing_away():
    data = read(paper_set(300), target="attenuation_db_km")
    assert data.kind == read(paper_set(300).drop(columns="condition")).kind == "paper" and read(LOG).kind == "log"
    assert len(data.inputs.names) == 13 and not {"range_km", "snr_db", "condition"} & set(data.inputs.names)


def test_the_target_in_another_form_is_no_input_but_a_true_cause_is():
    log = turbulent_site(200).assign(log_strength=lambda log: np.log10(log["strength"]))
    assert read(log, target="strength").inputs.names == ("lower", "upper")
    assert "upper" in read(log.assign(y=3 * log["upper"]), target="y").inputs.names


def test_missing_codes_and_stray_text_are_not_values():
    log = turbulent_site(200).astype({"upper": object})
    log.loc[[3, 4], "upper"], log.loc[[5, 6], "strength"] = [-9999, "ERR"], [0, np.nan]
    data = read(log, target="strength", log_target=True)
    assert len(data.target) == 198 and np.isnan(data.inputs.column("upper")).nonzero()[0].tolist() == [3, 4]
    assert len([note for note in data.notes if " 1 row" in note]) == 4


@pytest.mark.parametrize("has_visibility", [True, False])
def test_received_power_becomes_attenuation_whatever_the_offset(has_visibility):
    true_db_km = 0.07 + kim_db_km(LOG["visibility_km"])
    # 20 dBm, less 3.10 dB of optics, 1 dB of pointing, 12.05 dB of spread over 0.8 km, and 6 dB unaccounted for.
    received_dbm = 20 - 3.10 - 1 - 12.05 - 6 - 0.8 * true_db_km
    log = LOG.drop(columns=["attenuation_db_km", *["visibility_km"] * (not has_visibility)]).assign(rx=received_dbm)
    data = read(log, target="rx", target_kind="received-power", link=Link(length_km=0.8))
    tolerance = 0.01 if has_visibility else 0.35
    assert data.clear_air_offset_db == pytest.approx(6, abs=tolerance)
    np.testing.assert_allclose(data.target, true_db_km, atol=tolerance)
    log.loc[320:, "rx"] += 9
    again = read(log, target="rx", target_kind="received-power", link=Link(length_km=0.8))
    assert again.clear_air_offset_db == data.clear_air_offset_db


@pytest.mark.parametrize(
    ("log", "settings", "message"),
    [
        (LOG.head(20), {}, "Too few rows: 20"),
        (LOG.assign(attenuation_db_km=2.5), {}, "is constant"),
        (LOG.assign(state="ok"), {"target": "state"}, "'state' holds text such as 'ok'"),
        (LOG.assign(state=np.nan), {"target": "state"}, "is empty"),
        (LOG, {"target": "time"}, "holds text"),
        (LOG[["time", "attenuation_db_km"]].assign(site="A", gain=1), {}, "no usable feature.*'gain'.*never changes"),
        (LOG, {"target": "attenuation"}, "no column 'attenuation'. Did you mean attenuation_db_km"),
        (turbulent_site(99), {}, "Name the column to predict"),
        (LOG.assign(y=-LOG["attenuation_db_km"]), {"target": "y", "log_target": True}, str(Note("no_logarithm"))),
        (LOG.assign(attenuation_db_km=-LOG["attenuation_db_km"]), {}, "nearly always negative"),
        (LOG.assign(loss_db=3), {"target": "loss_db", "target_kind": "attenuation"}, "not in dB/km"),
        (LOG, {"features": "attenuation_db_km"}, "cannot also be an input"),
        (LOG, {"target_kind": "received-power"}, "link's length"),
        (LOG.head(60), {"test_fraction": 0.01}, "leaves too few rows"),
        (LOG.head(200).assign(time=TIME.strftime("%d/%m/%Y %H:%M")), {}, "day first or month first"),
    ],
)
def test_a_log_that_cannot_be_learned_says_why(log, settings, message):
    with pytest.raises(FsoError, match=message):
        read(log, **settings)


@pytest.mark.parametrize(
    ("file", "target", "first_time"),
    [
        ("uci_air_quality.csv", "CO(GT)", "2004-03-10T18:00"),
        ("beijing_pm25_2010_2012.csv", "pm2.5", "2010-01-02T00:00"),
    ],
)
def test_other_real_logs(real_data, file, target, first_time):
    data = read(real_data / "air" / file, target=target)
    assert data.inputs.times[0] == np.datetime64(first_time)
    assert data.target.min() >= 0 and np.nanmin(data.inputs.values) > -100
