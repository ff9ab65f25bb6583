from playwright.sync_api import expect

from tests.air.stations import station_table
from tests.browser import harness
from tests.browser.test_study_pages import button, choose

CHARTS = 4


def test_the_example_follows_the_link_and_shows_its_analysis(address, visit):
    page = visit(address + "/air", CHARTS)
    answer = page.get_by_test_id("stMain").get_by_test_id("stAlert")
    expect(answer).to_contain_text("Synthetic data.")
    expect(page.get_by_text("The goose (GGO)")).to_be_visible()
    page.get_by_role("slider", name="Link length").press("End")
    expect(answer).to_contain_text("short even in clean air")
    for title, words in {
        "Sources: PCA": "Blown dust",
        "Dependence:": "Drawn from the copula",
        "Optimisers:": "ANOVA",
    }.items():
        page.get_by_text(title).click()
        expect(page.get_by_text(words).first).to_be_visible()


def test_an_upload_is_questioned_refused_or_evaluated_in_the_background(browser, visit, empty_home):
    table = station_table(22).set_axis(["time", "dust *x*", "b", "c", "d", "e", "f", "g"], axis="columns")
    with harness.server() as (address, _):
        page = visit(address + "/air", CHARTS)
        page.get_by_text("Evaluate your own record").click()
        for rows, words in ((table[::24], "a day apart"), (table, "is not known")):
            file = {"name": "station.csv", "mimeType": "text/csv", "buffer": rows.to_csv(index=False).encode()}
            page.locator("input[type=file]").set_input_files(file)
            expect(page.get_by_test_id("stAlert").filter(has_text=words)).to_be_visible()
        choose(page, "What does dust", "Dust, µg/m³")
        button(page, "Evaluate").click()
        expect(button(page, "Cancel")).to_be_visible()
        expect(page.get_by_text("Our model's forecast of dust_ug_m3.")).to_be_visible(timeout=90_000)
        expect(page.get_by_text("Synthetic data.")).to_have_count(0)
