import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.study.logs import foggy_site

TRAINING_MS = 90_000


@pytest.fixture
def own_server(browser, empty_home):
    with harness.server() as (address, _):
        yield address


def choose(page, label, option):
    harness.listed_option(page, label, option).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_explorer_filters_switches_and_downloads(address, visit):
    page = visit(address + "/data", charts=5)
    alert = page.get_by_test_id("stAlert")
    expect(alert).to_contain_text("Paper set (synthetic replica): 1,500 rows")
    button(page, "fog").click()
    expect(alert).to_contain_text("157 of 1,500 rows")
    assert pd.read_csv(harness.downloaded(page, "Download these 157 rows"))["condition"].tolist() == ["fog"] * 157
    button(page, "summer").click()
    expect(alert).to_contain_text("No row passes")
    button(page, "summer").click()
    page.get_by_text("New York 2013").click()
    expect(alert).to_contain_text("of 26,115 rows")


def test_the_leaderboard_leads_to_shap_and_the_link_survives_the_trip(address, visit):
    page = visit(address + "/?length_km=0.4&visibility_km=2&cause=dust")
    harness.go_to(page, "Leaderboard")
    expect(page.get_by_text("Not for planning")).to_be_visible()
    expect(page.get_by_role("cell", name="CNN-LSTM †").first).to_be_visible()
    choose(page, "Look at one model", "XGBoost")
    expect(page.get_by_text("XGBoost: residuals")).to_be_visible()
    button(page, "Explain it").click()
    expect(page.get_by_text("XGBoost. Data: Paper set")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first.locator(".point")).to_have_count(3000)
    choose(page, "Run", "The planner's own forest")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Visibility matters most")
    harness.go_to(page, "Planner")
    page.get_by_text("Why this number").click()
    expect(page.get_by_text("From a clear day to the forest's")).to_be_visible()
    assert "length_km=0.4" in page.url


def test_a_log_is_mapped_trained_and_used_in_the_planner(own_server, visit, tmp_path):
    odd_name = "![x](http://127.0.0.1:9/a.png) <b>v</b>"
    foggy_site().rename(columns={"visibility_km": odd_name}).to_csv(tmp_path / "*roof*.csv", index=False)
    page = visit(own_server + "/training", charts=6)
    page.get_by_text("My measurements").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "*roof*.csv")
    expect(page.get_by_text("There is no physics to compare with")).to_be_visible()
    page.get_by_text("How the file is read").click()
    # The panel slides open, which would close a list that opens meanwhile.
    page.wait_for_timeout(1000)
    choose(page, "png", "Visibility, kilometres")
    expect(button(page, "Physics baseline")).to_be_visible()
    button(page, "Start training").click()
    expect(button(page, "Cancel")).to_be_visible()
    page.reload()
    button(page, "Open its leaderboard").click(timeout=TRAINING_MS)
    expect(page.get_by_text("Data: *roof*.csv")).to_be_visible()
    button(page, "Use it in the planner").click()
    expect(page.get_by_text("The model is Best (ours), trained on")).to_be_visible()
    expect(page.get_by_text("Visibility is outside the range that the model was trained on")).to_be_visible()

    harness.go_to(page, "Training")
    button(page, "Delete").click()
    button(page, "Delete this run for good").click()
    expect(button(page, "Delete")).to_have_count(0)
    harness.go_to(page, "Planner")
    expect(page.get_by_text("The planner's forest is used instead")).to_be_visible()


def test_a_network_draws_its_loss_as_it_trains_and_can_be_cancelled(own_server, visit):
    page = visit(own_server + "/training", charts=6)
    button(page, "None").click()
    expect(button(page, "Start training")).to_be_disabled()
    button(page, "Attention").click()
    expect(button(page, "Start training")).to_be_enabled()
    button(page, "Start training").click()
    expect(page.get_by_role("cell", name="epoch")).to_be_visible(timeout=TRAINING_MS)
    expect(page.locator(".js-plotly-plot")).to_have_count(7)
    expect(visit(own_server + "/?visibility_km=2").get_by_test_id("stAlert")).to_contain_text("MARGINAL")
    button(page, "Cancel").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Cancelled")
