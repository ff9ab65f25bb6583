from benchmarks.sessions import crowd
from tests.browser import harness


def test_sessions_at_once_keep_their_own_settings_and_uploads(browser, empty_home):
    with harness.server() as (address, process):
        faults, moves, _ = crowd(browser, address, process, 8, ["availability", "availability", "underwater"])
    assert moves >= 3 and not faults
