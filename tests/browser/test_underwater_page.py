from playwright.sync_api import expect

from tests.browser.test_study_pages import button, choose


def test_a_link_is_planned_checked_and_shared(address, visit):
    page = visit(address + "/underwater", 3)
    answer = page.get_by_test_id("stMain").get_by_test_id("stAlert")
    expect(answer).to_contain_text("UP. The link has")
    choose(page, "Water", "Harbour")
    expect(answer).to_contain_text("DOWN. The path takes")
    expect(page.get_by_text("By the pruned network")).to_be_visible()
    button(page, "Check by Monte Carlo").click()
    expect(page.get_by_text("The pruned network gave")).to_be_visible(timeout=60_000)
    page.get_by_text("against the paper's other models").click()
    expect(page.get_by_text("200 of 400 are left")).to_be_visible()

    shared = visit(page.url, 3)
    expect(shared.get_by_text("The pruned network gave")).to_be_visible()
    choose(shared, "Water", "Jerlov III")
    expect(shared.get_by_text("since there is no network for this water")).to_be_visible()


def test_what_cannot_be_answered_says_so(address, visit):
    page = visit(address + "/underwater?water=harbour&length_m=70&radius_m=0.002&fov_deg=1", 2)
    expect(page.get_by_text("NO ANSWER.")).to_be_visible()
    page = visit(address + "/underwater?fov_deg=200", 3)
    expect(page.get_by_text("address was ignored")).to_be_visible()
