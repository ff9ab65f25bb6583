import shutil

from playwright.sync_api import expect

from fsocore.jobs.run import own_runs
from tests.browser import harness
from tests.browser.test_study_pages import button, choose
from tests.faults.stored import FORMAT_1


def test_a_job_outlives_its_server_and_a_damaged_run_says_so(browser, visit, empty_home):
    shutil.copytree(FORMAT_1 / "home", empty_home)
    with harness.server() as (address, _):
        page = visit(address + "/availability?site=lga", 7)
        harness.go_to(page, "Fog nowcast")
        expect(page.get_by_text("LaGuardia, 2013, has no nowcast yet")).to_be_visible()
        button(page, "Evaluate it").click()
        expect(button(page, "Cancel")).to_be_visible()
    assert own_runs("nowcast")[0].is_active
    with harness.server() as (address, _):
        page = visit(address + "/availability?site=lga", 7)
        harness.go_to(page, "Fog nowcast")
        expect(page.get_by_text("LaGuardia, 2013, every 60 min")).to_be_visible(timeout=90_000)

        page = visit(address + "/air?run=latest", 4)
        (own_runs("air")[0].folder / "manifest.json").write_text("{")
        page.reload()
        expect(page.get_by_text("is damaged")).to_be_visible()
        choose(page, "Evaluation", "Synthetic")
        expect(page.get_by_text("Synthetic data.")).to_be_visible()
