import pytest
from hypothesis import given

from fsocore import FsoError, Link, load_link, save_link
from fsocore.link.equipment import link_toml, parse_link
from tests.strategies import links


@given(links)
def test_a_link_survives_toml_exactly(link):
    assert parse_link(link_toml(link).encode(), "link.toml") == link


def test_a_rated_link_survives_a_file(tmp_path):
    link = Link(rated_range_km=2, rated_attenuation_db_km=10)
    save_link(link, tmp_path / "link.toml")
    assert load_link(tmp_path / "link.toml") == link


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_notepad_reads_the_same(encoding):
    data = '# Café roof, 20 °C\r\nLength_KM = 2\r\ncn2 = "1e-15"\r\n'.encode(encoding)
    assert parse_link(data, "link.toml") == Link(length_km=2, cn2=1e-15)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lenght_km = 2", "'lenght_km' is not a link setting. Did you mean length_km"),
        ("length_km = -2", "length_km is -2, .* Allowed: 0.001 to 200 km"),
        ("length_km = nan", "length_km is 'nan', .* Allowed: 0.001 to 200 km"),
        ("length_km = true", "length_km is 'True'"),
        ("length_km = 2,5", "is not TOML.*line 1"),
        ("[link]\nlength_km = 2", "'link' is not a link setting"),
        ("length_km = 2\nLENGTH_KM = 3", "given twice"),
        ("", "no settings"),
        ("#" * 100_001, "at most 100 kB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_cause(text, message):
    with pytest.raises(FsoError, match=f"'roof.toml'.*{message}"):
        parse_link(text.encode(), "roof.toml")
