"""Tasks through joblib: on this machine, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky.process_executor import TerminatedWorkerError

from fsocore.errors import RunError, quote
from fsocore.runs.workers import settle_alone, worker_count

Task = TypeVar("Task")
Mapper = Callable[[Callable[[Task], Any], Iterable[Task]], Iterator[Any]]

_CONNECT_S = 10


@contextmanager
def workers(jobs: int | None, scheduler: str | None, log: Path | None = None) -> Iterator[Mapper[Any]]:
    """A `map` whose results come in the tasks' order. Dask repeats the tasks of a worker that dies.

    Here, tasks run in threads or, given a `log` for their chatter, in processes.
    """
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_on_cluster(scheduler))
        elif log:
            jobs = jobs or worker_count()
            own = {"initializer": settle_alone, "initargs": (os.getpid(), log), "inner_max_num_threads": 1}
            stack.enter_context(parallel_config("loky", max_nbytes=None, **own))
        else:
            stack.enter_context(parallel_config("threading"))
        parallel = stack.enter_context(Parallel(jobs or -1, return_as="generator"))
        try:
            yield lambda work, tasks: parallel(map(delayed(work), tasks))
        except TerminatedWorkerError as error:
            raise RunError("A worker crashed, perhaps for lack of memory. Try fewer with --jobs.") from error


@contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    with _connect(address) as client, parallel_config("dask", client=client) as config:
        from distributed import KilledWorker

        # Counting one thread in all, joblib would do the work here instead.
        threads = max(sum(client.nthreads().values()), 2)
        config["backend"].effective_n_jobs = lambda _: threads
        try:
            yield
        except (CancelledError, KilledWorker) as error:
            raise RunError(f"The cluster at {quote(address, 100)} failed ({quote(error, 200)}).") from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise RunError('A scheduler needs Dask. In the project\'s folder, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise RunError(
            f"No Dask scheduler answers at {quote(address, 100)}. Give the address that `dask scheduler` prints."
        ) from error
    try:
        client.wait_for_workers(1, _CONNECT_S)
    except TimeoutError as error:
        client.close()
        raise RunError(f"The scheduler at {quote(address, 100)} has no workers. Start one: `dask worker`.") from error
    return client
