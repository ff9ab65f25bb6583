"""Tasks through joblib: on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, TypeVar

from joblib import Parallel, delayed, parallel_config

from fsocore.errors import RunError, quote

Task = TypeVar("Task")
Mapper = Callable[[Callable[[Task], Any], Iterable[Task]], Iterator[Any]]

_CONNECT_S = 10


@contextmanager
def workers(
    jobs: int | None, scheduler: str | None, local: Literal["threading", "loky"] = "threading"
) -> Iterator[Mapper[Any]]:
    """A `map` whose results come in the tasks' order. Dask repeats the tasks of a worker that dies."""
    with ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_connect(scheduler))
            stack.enter_context(parallel_config("dask", client=client, wait_for_workers_timeout=_CONNECT_S))
        else:
            stack.enter_context(parallel_config(local))
        parallel = stack.enter_context(Parallel(jobs or -1, return_as="generator"))
        yield lambda work, tasks: parallel(map(delayed(work), tasks))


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
