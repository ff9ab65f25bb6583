import pandas as pd
import pytest

from fsocore import Weather, plan
from fsocore.core.notes import Note


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "weather.csv"
    path.write_text("site,visibility_km,rain_mm_h,cause\n=A1,0.3,,fog\nB,,3,\nC,2,,dust\nD,5,25,\n")
    return path


def test_every_row_comes_out_in_order_as_plan_would_give_it(run_json, source):
    summary = run_json("predict", source, "--out", source.with_name("out.csv"))
    table = pd.read_csv(source.with_name("out.csv"))
    assert (summary["rows"], summary["predicted"], summary["skipped_reasons"]) == (
        4,
        3,
        {str(Note("no_visibility")): 1},
    )
    assert table["site"].tolist() == ["'=A1", "B", "C", "D"]
    assert table["skipped"].notna().tolist() == table["model_db_km"].isna().tolist() == [False, True, False, False]
    plans = [plan(weather) for weather in (Weather(0.3, "fog"), Weather(2, "dust"), Weather(5, rain_mm_h=25))]
    assert table["physics_db_km"].dropna().tolist() == pytest.approx([56.70, 10.06, 10.33], abs=0.01)
    assert table["model_db_km"].dropna().tolist() == pytest.approx([each.model.attenuation_db_km for each in plans])


def test_its_own_output_can_be_predicted_again_without_losing_the_first_results(run, source):
    first, second = source.with_name("first.csv"), source.with_name("second.csv")
    run("predict", source, "--out", first)
    run("predict", first, "--out", second, "--wavelength-nm", 850)
    assert pd.read_csv(second)["input_physics_db_km"].equals(pd.read_csv(first)["physics_db_km"])


@pytest.mark.parametrize(
    ("text", "out", "words"),
    [
        (
            "visibility_km\n-1\n",
            "out.csv",
            f"Line 2: {Note('out_of_range', header='visibility_km', allowed='0 to 200 km')}: '-1'",
        ),
        ("a,b\n1,2\n", "out.csv", "no visibility column"),
        ("visibility_km\n1\n", "weather.csv", "would overwrite the input"),
        ("visibility_km\n1\n", "missing/out.csv", "No such file or directory"),
        ("visibility_km\n1\n", "out.xlsx", "End its name with .csv"),
    ],
)
def test_a_refusal_leaves_no_file_and_keeps_the_input(run, source, text, out, words):
    source.write_text(text)
    result = run("predict", source, "--out", source.parent / out)
    assert result.exit_code == 2
    assert words in result.stderr
    assert [(path, path.read_text()) for path in source.parent.iterdir()] == [(source, text)]


@pytest.mark.parametrize("name", ["iem_jfk.txt", "iem_delhi.csv.gz"])
def test_real_downloads_run_whole(run_json, real_data, tmp_path, name):
    path = real_data / "weather" / name
    summary = run_json("predict", path, "--out", tmp_path / "out.csv", "--visibility-kind", "2pct")
    given = pd.read_csv(path, na_values="M", low_memory=False)
    table = pd.read_csv(tmp_path / "out.csv", low_memory=False)
    assert summary["rows"] == len(given) == len(table) == summary["predicted"] + summary["skipped"]
    assert table["skipped"].notna().equals(table["physics_db_km"].isna())
    assert table["skipped"].notna().equals(given["vsby"].isna())
    assert summary["skipped"] == given["vsby"].isna().sum()
    is_bound = table["caveat"].str.contains("upper bound", na=False)
    assert (table["used_visibility_km"] - 1.609344 * given["vsby"])[~is_bound].abs().quantile(0.999) < 0.06
