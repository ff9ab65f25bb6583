import os
import signal
import socket
import subprocess
import time
from itertools import count, islice
from pathlib import Path
from threading import Thread

import psutil
import pytest

from fsocore import FsoError, open_run, train
from fsocore.jobs.job import CancelledRunError
from fsocore.jobs.run import find_run, own_runs
from fsocore.jobs.workers import spread, workers
from fsocore.ml.study.fits import model_progress
from fsocore.ml.study.settings import TrainSettings
from fsocore.ml.study.training import TRAINING, TrainRequest
from fsocore.weather.download import DOWNLOAD, DownloadRequest
from tests.commands import FSOCORE
from tests.jobs.waiting import WAITING, Wait

pytestmark = pytest.mark.slow

ROOT = str(Path(__file__).parents[2])
# The forest outlasts any test; the linear model is done at once.
SLOW = TrainSettings(models="rf,linear", rows=60_000, folds=10)


@pytest.fixture(autouse=True)
def jobs_find_the_tests(empty_home, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ROOT)


def train_in_background(settings):
    return TRAINING.start(TrainRequest(settings))


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_fitting(run):
    return any(event.get("model") == "rf" for event in run.events())


def files_of(run):
    return {path: path.read_bytes() for path in run.folder.rglob("*") if path.is_file()}


def test_a_killed_run_fails_alone_and_leaves_no_workers():
    earlier = train(models="linear", rows=100).run
    before = files_of(earlier)
    process = psutil.Popen([*FSOCORE, "train", "--models", "rf", "--rows", "60000"], stderr=subprocess.DEVNULL)
    wait_until(lambda: len(own_runs()) == 2 and is_fitting(own_runs()[0]))
    killed, workers = own_runs()[0], process.children(recursive=True)
    assert killed.status == "running" and workers
    with pytest.raises(FsoError, match="Cancel it first"):
        killed.delete()
    process.kill()
    process.wait()
    assert killed.status == "failed" and "stopped before it finished" in killed.error
    wait_until(lambda: all(not own.is_running() or own.status() == "zombie" for own in workers))
    assert files_of(earlier) == before and open_run("latest").run == earlier
    assert train(models="linear", rows=100).run.status == "finished"
    killed.delete()
    assert killed not in own_runs() and not list(killed.folder.parent.glob(".*"))


def test_runs_queue_and_a_cancelled_one_keeps_what_was_done():
    first = train_in_background(TrainSettings(models="linear,attention", rows=3000, folds=0))
    wait_until(lambda: first.status == "running")
    second, third = train_in_background(SLOW), train_in_background(TrainSettings(models="linear"))
    wait_until(lambda: getattr(model_progress(first).get("linear"), "scores", None))
    assert (second.status, third.status) == ("queued", "queued") and 0 < first.progress[0] < 0.5
    wait_until(lambda: first.label in second.progress[1])
    second.cancel()
    wait_until(lambda: second.status == "cancelled")
    first.cancel()
    wait_until(lambda: third.status == "finished")
    study = open_run(first.id)
    assert first.status == "cancelled" and "linear" in study.models
    assert list(study.failed) == ["attention"]


def test_a_background_run_keeps_its_reason_for_failing_but_not_the_upload():
    run = WAITING.start(Wait("fail", upload="a user's rows"))
    wait_until(lambda: run.status == "failed")
    assert "ZeroDivisionError" in run.error and run.is_unseen
    assert not any(b"user's rows" in content for content in files_of(run).values())


@pytest.mark.parametrize("how", ["hang", "report"])
def test_a_cancel_ends_a_job_whatever_it_is_doing(how):
    stuck = WAITING.start(Wait(how))
    wait_until(lambda: stuck.progress[0] == 0.5)
    behind = WAITING.start(Wait("finish"))
    stuck.cancel()
    wait_until(lambda: behind.status == "finished")
    assert (stuck.status, stuck.has_results, behind.manifest["how"]) == ("cancelled", False, "finish")


def test_a_job_in_this_process_can_be_cancelled_from_another():
    def cancel():
        wait_until(lambda: WAITING.runs() and WAITING.runs()[0].progress[0] == 0.5)
        WAITING.runs()[0].cancel()

    Thread(target=cancel).start()
    with pytest.raises(CancelledRunError):
        WAITING.run(Wait("hang"))
    assert WAITING.runs()[0].status == "cancelled"


def test_ctrl_c_keeps_the_models_that_have_finished():
    command = [*FSOCORE, "train", "--models", "linear,attention", "--rows", "3000", "--folds", "0"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    wait_until(lambda: own_runs() and getattr(model_progress(own_runs()[0]).get("linear"), "scores", None))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    assert own_runs()[0].status == "cancelled" and "linear" in open_run("latest").models


def test_a_download_is_cancelled_while_the_service_hangs(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("FSOCORE_IEM_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        run = DOWNLOAD.start(DownloadRequest("EGLL", 1, "Heathrow"))
        silent.settimeout(60)
        with silent.accept()[0]:
            assert "EGLL" in run.progress[1]
            run.cancel()
            # The request's own time limit is twice as long as this waits.
            wait_until(lambda: run.status == "cancelled")


def test_two_runs_of_one_request_are_told_apart_and_old_ones_go():
    runs = [WAITING.run(Wait("finish")) for _ in range(4)]
    assert len({run.label for run in runs}) == 4
    assert WAITING.runs() == runs[:0:-1] and WAITING.latest(Wait("finish")) == runs[-1]
    assert WAITING.latest(Wait("fail")) is None


@pytest.mark.parametrize("jobs", [1, 3])
def test_tasks_come_back_in_order_and_are_drawn_only_as_needed(jobs):
    def slower_at_first(number):
        time.sleep(0.05 * (number < 2))
        return number

    with workers(jobs, None) as each:
        assert list(islice(each(slower_at_first, count()), 20)) == list(range(20))


def moody(task):
    if task == "crash":
        os._exit(9)
    time.sleep(0.3)
    return 1 / task


def test_a_task_that_raises_or_crashes_costs_only_itself(tmp_path):
    results = dict(spread(moody, [1, "crash", 0, 2, 4], tmp_path / "log", lambda: None))
    assert [results[task] for task in (1, 2, 4)] == [1, 0.5, 0.25]
    assert "ZeroDivisionError" in str(results[0]) and "crashed" in str(results["crash"])


def test_a_home_that_cannot_be_written_is_a_clear_error(empty_home):
    empty_home.write_text("a file in the way")
    with pytest.raises(FsoError, match="set FSOCORE_HOME"):
        train(models="linear", rows=100)


def test_recorded_runs_cannot_be_deleted():
    with pytest.raises(FsoError, match="cannot be deleted"):
        find_run("paper").delete()
