"""Tasks spread over processes, where one that fails or crashes costs only itself."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from threading import Thread
from typing import Any, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from fsocore.errors import RunError
from fsocore.runs.jobs import POLL_S, describe
from fsocore.runs.machine import KERAS_SETTINGS

Task = TypeVar("Task")

# Each may load TensorFlow, at about 1 GB.
_MOST_WORKERS = 4
_LEAK_BYTES = 1_200_000_000
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS")
_SETTINGS = KERAS_SETTINGS | {"TF_NUM_INTEROP_THREADS": "1"}


def worker_count() -> int:
    return int(min(cpu_count(), _MOST_WORKERS))


def threads_here() -> int:
    """This worker's share of the cores."""
    return int(os.environ.get("OMP_NUM_THREADS") or cpu_count())


def spread(
    work: Callable[[Task], Any], tasks: Sequence[Task], log: os.PathLike[str], should_stop: Callable[[], bool]
) -> Iterator[tuple[Task, Any]]:
    """Each task with its result, or with a `RunError`, as they finish. Tasks start in the order given."""
    waiting = list(tasks)
    while waiting and not should_stop():
        crashed: list[Task] = []
        yield from _pool(work, waiting, worker_count(), crashed, log, should_stop)
        # A crash takes the whole pool down and does not say whose it was: try each suspect alone.
        for suspect in crashed:
            again: list[Task] = []
            yield from _pool(work, [suspect], 1, again, log, should_stop)
            if again:
                yield suspect, RunError("Its process crashed, perhaps for lack of memory.")


def _pool(
    work: Callable[[Task], Any],
    waiting: list[Task],
    workers: int,
    crashed: list[Task],
    log: os.PathLike[str],
    should_stop: Callable[[], bool],
) -> Iterator[tuple[Task, Any]]:
    """Take tasks from `waiting` until it is empty or a worker dies."""
    workers = min(workers, len(waiting))
    threads = dict.fromkeys(_THREAD_SETTINGS, str(max(1, cpu_count() // workers)))
    pool = ProcessPoolExecutor(workers, initializer=_settle, initargs=(os.getpid(), log), env=_SETTINGS | threads)
    active: dict[Any, Task] = {}
    try:
        while (active or (waiting and not crashed)) and not should_stop():
            while waiting and not crashed and len(active) < workers:
                task = waiting.pop(0)
                try:
                    active[pool.submit(_guarded, work, task)] = task
                except BrokenProcessPool:
                    crashed.append(task)
            for future in wait(active, POLL_S, FIRST_COMPLETED).done:
                task = active.pop(future)
                if future.exception():
                    crashed.append(task)
                else:
                    yield task, future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _guarded(work: Callable[[Task], Any], task: Task) -> Any:
    try:
        return work(task)
    except Exception as error:
        return RunError(describe(error))


def settle_alone(parent_id: int, log: os.PathLike[str]) -> None:
    """For a worker of joblib's own pool, which is to keep to one core."""
    os.environ.update(_SETTINGS | dict.fromkeys(_THREAD_SETTINGS, "1"))
    _settle(parent_id, log)


def _settle(parent_id: int, log: os.PathLike[str]) -> None:
    """Yield to the dashboard, keep the libraries' chatter off the terminal, and never outlive the job."""
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    # Loky would take TensorFlow's import for a leak, and replace the worker. It has no setting for that.
    process_executor._MAX_MEMORY_LEAK_SIZE = _LEAK_BYTES
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    chatter = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    os.dup2(chatter, 1)
    os.dup2(chatter, 2)

    def watch() -> None:
        try:
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_S)
        finally:
            os._exit(1)

    Thread(target=watch, daemon=True).start()
