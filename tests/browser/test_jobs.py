"""Every page's job is watched, cancelled and reported in the same way."""

import socket

import pytest
from playwright.sync_api import expect

from fsocore import open_site
from fsocore.ml.study.settings import TrainSettings
from fsocore.ml.study.training import TRAINING, TrainRequest
from fsocore.operations.air.reading import read_hourly
from fsocore.operations.air.settings import AirSettings
from fsocore.operations.air.study import AIR_EVALUATION, AirRequest
from fsocore.operations.nowcast.evaluation import NOWCAST_EVALUATION, NowcastRequest, NowcastSettings
from fsocore.underwater.planning import PHOTON_CHECK, CheckRequest
from fsocore.weather.download import DOWNLOAD, DownloadRequest
from tests.air.stations import PM10, station_table
from tests.browser import harness
from tests.jobs.test_jobs import wait_until

CHARTS = {"training": 6, "nowcast": 6, "air": 4, "underwater": 3, "availability": 7}
# Each outlasts the test.
SLOW = {
    "training": lambda: TRAINING.start(TrainRequest(TrainSettings(models="attention", rows=20_000))),
    "nowcast": lambda: NOWCAST_EVALUATION.start(NowcastRequest(open_site("jfk"), NowcastSettings())),
    "air": lambda: AIR_EVALUATION.start(AirRequest(read_hourly(station_table(60), PM10), AirSettings(models="all"))),
    "underwater": lambda: PHOTON_CHECK.start(CheckRequest({"water": "harbour", "length_m": 60})),
    "availability": lambda: DOWNLOAD.start(DownloadRequest("EGLL", 1, "Heathrow")),
}


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """With a home of its own, and an archive service that never answers."""
    with pytest.MonkeyPatch.context() as patch, socket.create_server(("127.0.0.1", 0)) as silent:
        patch.setenv("FSOCORE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("FSOCORE_IEM_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        patch.setenv("no_proxy", "127.0.0.1")
        with harness.server() as (address, _):
            yield address


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def notice(page, run):
    return page.get_by_test_id("stAlert").filter(has_text=f"{run.id[-4:]})")


@pytest.mark.parametrize("path", SLOW)
def test_a_cancelled_job_says_so_until_that_is_dismissed(path, own_server, visit):
    page = visit(f"{own_server}/{path}", CHARTS[path])
    run = SLOW[path]()
    try:
        page.reload()
        button(page, "Cancel").click()
        expect(notice(page, run)).to_contain_text("Cancelled", timeout=30_000)
    finally:
        run.cancel()
    page.reload()
    expect(notice(page, run)).to_contain_text("Cancelled")
    button(page, "Dismiss").click()
    expect(notice(page, run)).to_have_count(0)
    assert run.status == "cancelled" and not run.is_unseen


def test_a_job_names_what_it_waits_for_and_its_end_is_shown_later(own_server, visit):
    ahead = SLOW["training"]()
    try:
        wait_until(lambda: ahead.status == "running")
        run = NOWCAST_EVALUATION.start(NowcastRequest(open_site("jfk"), NowcastSettings(models="svr")))
        page = visit(f"{own_server}/nowcast", CHARTS["nowcast"])
        expect(page.get_by_test_id("stProgress")).to_contain_text(f"{ahead.id[-4:]})")
        page.goto("about:blank")
    finally:
        ahead.cancel()
    wait_until(lambda: run.status == "finished")
    page.goto(f"{own_server}/nowcast")
    expect(notice(page, run)).to_contain_text("Finished")
    button(page, "Open its result").click()
    page.wait_for_url(f"**run={run.id}")
    expect(notice(page, run)).to_have_count(0)
