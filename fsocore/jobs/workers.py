"""Tasks spread over threads, processes or a Dask cluster."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from fsocore.core.errors import RunError, quote
from fsocore.core.extras import require
from fsocore.jobs.job import POLL_S, describe
from fsocore.jobs.machine import KERAS_SETTINGS

Task = TypeVar("Task")
Mapper = Callable[[Callable[[Task], Any], Iterable[Task]], Iterator[Any]]
# Called while results are awaited. It raises to stop the work.
Check = Callable[[], None]

# Each may load TensorFlow, at about 1 GB.
_MOST_WORKERS = 4
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS")
_CONNECT_S = 10
# A cluster may be this long without an answer or a worker: a busy scheduler is slow, and workers are restarted.
_PATIENCE_S = 30
_ASK_EVERY_S = 1


def worker_count() -> int:
    return int(min(cpu_count(), _MOST_WORKERS))


def threads_here() -> int:
    """This worker's share of the cores."""
    return int(os.environ.get("OMP_NUM_THREADS") or cpu_count())


@contextmanager
def workers(
    jobs: int | None, scheduler: str | None, log: Path | None = None, check: Check = lambda: None
) -> Iterator[Mapper[Any]]:
    """A `map` whose results come in the tasks' order. Dask repeats the tasks of a worker that dies.

    Here, tasks run in threads or, given a `log` for their chatter, in processes of one core each.
    """
    if scheduler:
        with _cluster(scheduler, check) as (executor, threads, check_with_cluster):
            yield partial(_in_order, executor, 3 * (jobs or threads), check_with_cluster)
    elif log:
        jobs = jobs or worker_count()
        try:
            with _processes(jobs, 1, log) as executor:
                yield partial(_in_order, executor, 2 * jobs, check)
        except BrokenProcessPool as error:
            raise RunError("A worker crashed, perhaps for lack of memory. Try fewer with --jobs.") from error
    elif (jobs := jobs or cpu_count()) == 1:
        yield map
    else:
        executor = ThreadPoolExecutor(jobs)
        try:
            yield partial(_in_order, executor, 2 * jobs, check)
        finally:
            executor.shutdown(cancel_futures=True)


def _in_order(
    executor: Executor, ahead: int, check: Check, work: Callable[[Task], Any], tasks: Iterable[Task]
) -> Iterator[Any]:
    """Tasks are drawn only `ahead` of those that have finished, so there may be any number of them."""
    tasks, futures = iter(tasks), deque[Future[Any]]()
    while True:
        busy = [future for future in futures if not future.done()]
        fresh = [executor.submit(work, task) for task in islice(tasks, ahead - len(busy))]
        futures.extend(fresh)
        if not futures:
            return
        if futures[0].done():
            yield futures.popleft().result()
        else:
            wait([*busy, *fresh], POLL_S, FIRST_COMPLETED)
            check()


def spread(work: Callable[[Task], Any], tasks: Sequence[Task], log: Path, check: Check) -> Iterator[tuple[Task, Any]]:
    """Each task with its result, as they finish. One that fails or crashes gives a `RunError`, and costs only itself.

    Tasks start in the order given. Loky replaces a worker that has grown by 300 MB since its first task, so those
    that load TensorFlow need a call of their own.
    """
    waiting = list(tasks)
    while waiting:
        crashed: list[Task] = []
        yield from _until_a_crash(work, waiting, crashed, log, check)
        # A crash takes the whole pool down and does not say whose it was: try each suspect alone.
        for suspect in crashed:
            again: list[Task] = []
            yield from _until_a_crash(work, [suspect], again, log, check)
            if again:
                yield suspect, RunError("Its process crashed, perhaps for lack of memory.")


def _until_a_crash(
    work: Callable[[Task], Any], waiting: list[Task], crashed: list[Task], log: Path, check: Check
) -> Iterator[tuple[Task, Any]]:
    """Take tasks from `waiting` until it is empty or a worker dies."""
    count = min(worker_count(), len(waiting))
    active: dict[Future[Any], Task] = {}
    with _processes(count, max(1, cpu_count() // count), log) as pool:
        while active or (waiting and not crashed):
            check()
            while waiting and not crashed and len(active) < count:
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


def _guarded(work: Callable[[Task], Any], task: Task) -> Any:
    try:
        return work(task)
    except Exception as error:
        return RunError(describe(error))


@contextmanager
def _processes(count: int, threads_each: int, log: Path) -> Iterator[Executor]:
    settings = KERAS_SETTINGS | {"TF_NUM_INTEROP_THREADS": "1"} | dict.fromkeys(_THREAD_SETTINGS, str(threads_each))
    pool = ProcessPoolExecutor(count, initializer=_settle, initargs=(os.getpid(), log), env=settings)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _settle(parent_id: int, log: Path) -> None:
    """Yield to the dashboard, keep the libraries' chatter off the terminal, and never outlive the job."""
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    chatter = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    os.dup2(chatter, 1)
    os.dup2(chatter, 2)

    def watch() -> None:
        try:
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(2 * POLL_S)
        finally:
            os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, check: Check) -> Iterator[tuple[Executor, int, Check]]:
    """Its executor, how many threads its workers have, and a `check` that also raises once the cluster is lost.

    Dask itself leaves a task pending for ever when no worker is left, or when the scheduler has said goodbye.
    """
    require("distributed", "A scheduler")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError

    shown = quote(address, 100)
    try:
        client = Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise RunError(
            f"No Dask scheduler answers at {shown}. Give the address that `dask scheduler` prints."
        ) from error

    failed, no_answer = f"The cluster at {shown} failed", "its scheduler does not answer. Start it again."
    asked_at = had_workers_at = time.monotonic()

    def count_threads() -> int:
        with suppress(OSError, RuntimeError):
            if client.status == "running":
                return int(sum(client.nthreads(callback_timeout=_PATIENCE_S).values()))
        raise RunError(f"{failed}: {no_answer}")

    def check_with_cluster() -> None:
        nonlocal asked_at, had_workers_at
        check()
        if time.monotonic() > asked_at + _ASK_EVERY_S:
            has_workers, asked_at = count_threads() > 0, time.monotonic()
            if has_workers:
                had_workers_at = asked_at
            elif asked_at > had_workers_at + _PATIENCE_S:
                raise RunError(f"{failed}: it has no worker left. Start one: `dask worker`.")

    # Closing the client drops its tasks, and has a time limit of its own.
    with client:
        try:
            client.wait_for_workers(1, _CONNECT_S)
        except TimeoutError as error:
            raise RunError(f"The scheduler at {shown} has no workers. Start one: `dask worker`.") from error
        try:
            yield client.get_executor(pure=False), max(count_threads(), 1), check_with_cluster
        except (CancelledError, ClosedClientError) as error:
            raise RunError(f"{failed}: {no_answer}") from error
        except KilledWorker as error:
            raise RunError(f"{failed}: its workers keep crashing, perhaps for lack of memory.") from error
