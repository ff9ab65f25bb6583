"""The page's logic, without a browser."""

import socket
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from fsocore import FsoError, serve


def open_page(**query):
    page = AppTest.from_file(str(Path(__file__).with_name("entry.py")), default_timeout=60)
    page.query_params.update(query)
    return page.run()


def plain(markdown):
    return markdown.replace("\\", "")


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def test_it_opens_on_a_finished_example():
    page = open_page()
    assert page.success[0].value.startswith("**UP.**")
    assert [(plain(metric.value), plain(metric.delta).partition(" · ")[2]) for metric in page.metric] == [
        ("0.262 dB/km", "physics 0.262"),
        ("10.4 km", "physics 10.4"),
        ("48.7 dB", "physics 48.7"),
        ("+17.7 dB", "physics +17.7"),
        ("1M", "binoculars 109 m"),
    ]
    assert "not from field measurements" in page.caption[0].value


def test_a_cause_sets_its_amount_until_the_user_states_one():
    page = open_page(visibility_km="2")
    assert page.warning[0].value.startswith("**MARGINAL.**")
    widget(page.pills, "Cause").set_value("rain").run()
    assert widget(page.select_slider, "Rain").value == "18.6 mm/h"
    widget(page.select_slider, "Rain").set_value("50 mm/h").run()
    widget(page.select_slider, "Visibility").set_value("5 km").run()
    assert widget(page.select_slider, "Rain").value == "50 mm/h"
    widget(page.pills, "Cause").set_value("dust").run()
    assert widget(page.select_slider, "Rain").value == "0 mm/h"
    assert widget(page.select_slider, "Dust").value == "2.32 mg/m³"


def test_a_preset_keeps_the_length():
    page = open_page(length_km="0.4")
    widget(page.selectbox, "Terminal").set_value("short-850").run()
    link = page.session_state.scenario.link
    assert (link.wavelength_nm, link.length_km) == (850, 0.4)


def test_the_link_goes_along_to_another_page():
    page = open_page(length_km="0.4")
    page.session_state.page = "another"
    page.query_params.clear()
    assert page.run().session_state.scenario.link.length_km == 0.4


def test_a_pin_can_be_removed():
    page = open_page()
    widget(page.button, "Pin").click().run()
    assert len(page.session_state.pins) == 1
    widget(page.button, "Remove 1").click().run()
    assert page.session_state.pins == []


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FsoError, match="Choose another --port"):
        serve(taken.getsockname()[1])
