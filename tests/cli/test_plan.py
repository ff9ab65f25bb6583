import subprocess
import sys

import pytest

from fsocore.core.notes import Note


def test_json_has_the_keys_that_scripts_rely_on(run_json):
    result = run_json("plan", "--visibility-km", 2, "--cause", "dust")
    assert result["verdict"] == "down"
    assert result["caveats"]
    for side in ("model", "physics"):
        figures = [result[side][key] for key in ("attenuation_db_km", "margin_db", "range_km", "snr_db")]
        assert figures == pytest.approx([10.06, -11.71, 2.21, -7.8], abs=0.2)


def test_the_summary_leads_with_the_verdict(run):
    output = run("plan", "--metar", "ORBI 151200Z 32025KT 2000 0800NE BLDU NSC 41/02 Q1002").stdout
    assert output.startswith("DOWN: Dust takes")
    assert all(words in output for words in ("Operating range", "Geometric loss", "Closes at", "only 0.8 km"))


def test_flags_win_over_the_file_and_the_file_over_the_preset(run_json, tmp_path):
    (tmp_path / "link.toml").write_text("length_km = 1\npower_dbm = 10\nsensitivity_dbm = -35\n")
    link = run_json(
        *("plan", "--visibility-km", 5, "--preset", "short-850", "--link", tmp_path / "link.toml", "--length-km", 2),
        *("--rated-range-km", 1, "--rated-attenuation-db-km", 5),
    )["link"]
    assert (link["length_km"], link["power_dbm"], link["wavelength_nm"]) == (2, 10, 850)
    assert "sensitivity_dbm" not in link


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--visibility-km -1", ["visibility_km is -1", "0 to 200 km"]),
        ("--visibility-km nan", ["'nan'", "0 to 200 km"]),
        ("--visibility-km inf", ["inf", "0 to 200 km"]),
        ("--visibility-km 2000", ["2000", "0 to 200 km"]),
        ("--visibility-km 2,5", ["'2,5'", "with a point"]),
        ("--visibility-km 2 --humidity-pct 120", ["120", "0 to 100 %"]),
        ("--visibility-km 2 --month 2.5", ["2.5", "whole number, 1 to 12"]),
        ("--visibility-km 2 --wavelength-nm 1.55", ["1.55", "780 to 1600 nm"]),
        ("--visibility-km 2 --length-km 0", ["length_km is 0", "0.001 to 200 km"]),
        ("--visibility-km 2 --cause fgo", ["'fgo'", "fog, dust, rain, snow", "Did you mean fog"]),
        ("--visibility-km 2 --fog-model krus", ["'krus'", "Did you mean kruse"]),
        ("--visibility-km 2 --lenght-km 2", ["--lenght-km", "--length-km"]),
        ("--visibility-km 2 --link nowhere.toml", ["nowhere.toml", "No such file"]),
        ("--metar hello", ["'hello'", str(Note("not_a_metar"))]),
        ("--cause fog", ["--visibility-km", "--metar"]),
    ],
)
def test_bad_input_names_the_value_and_what_is_allowed(run, flags, words):
    result = run("plan", *flags.split(), "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(word in result.stderr for word in words), result.stderr


def test_planning_loads_no_heavy_library():
    script = (
        "import sys; from fsocore.cli.main import commands;"
        "commands(['plan', '--visibility-km', '2'], standalone_mode=False);"
        "print({'sklearn', 'pandas', 'streamlit', 'miepython', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
