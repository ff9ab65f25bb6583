import os
import subprocess
import time

import psutil
import pytest

from fsocore import FsoError, open_run, train
from fsocore.jobs.job import FSOCORE, events
from fsocore.jobs.run import find_run, own_runs
from fsocore.jobs.workers import spread
from fsocore.ml.study.fits import progress, share_done
from fsocore.ml.study.settings import TrainSettings
from fsocore.ml.study.training import train_in_background

pytestmark = pytest.mark.usefixtures("empty_home")
# The forest outlasts any test; the linear model is done at once.
SLOW = TrainSettings(models="rf,linear", rows=60_000, folds=10)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_fitting(run):
    return any(event.get("model") == "rf" for event in events(run))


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
    wait_until(lambda: getattr(progress(first).get("linear"), "scores", None))
    assert (second.status, third.status) == ("queued", "queued") and 0 < share_done(progress(first)) < 0.5
    second.cancel()
    wait_until(lambda: second.status == "cancelled")
    first.cancel()
    wait_until(lambda: third.status == "finished")
    study = open_run(first.id)
    assert first.status == "cancelled" and "linear" in study.models
    assert study.failed == {"attention": "The run was cancelled first."}


def test_a_background_run_keeps_its_reason_for_failing_but_not_the_upload():
    run = train_in_background(TrainSettings(target="y"), ("site.csv", b"x,y\n1,2\n3,4\n"))
    wait_until(lambda: run.status == "failed")
    assert "Too few rows" in run.error and not (run.folder / "upload").exists()


def moody(task):
    if task == "crash":
        os._exit(9)
    time.sleep(0.3)
    return 1 / task


def test_a_task_that_raises_or_crashes_costs_only_itself(tmp_path):
    results = dict(spread(moody, [1, "crash", 0, 2, 4], tmp_path / "log", lambda: False))
    assert [results[task] for task in (1, 2, 4)] == [1, 0.5, 0.25]
    assert "ZeroDivisionError" in str(results[0]) and "crashed" in str(results["crash"])


def test_a_home_that_cannot_be_written_is_a_clear_error(empty_home):
    empty_home.write_text("a file in the way")
    with pytest.raises(FsoError, match="set FSOCORE_HOME"):
        train(models="linear", rows=100)


def test_recorded_runs_cannot_be_deleted():
    with pytest.raises(FsoError, match="cannot be deleted"):
        find_run("paper").delete()
