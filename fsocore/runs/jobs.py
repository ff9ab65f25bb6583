"""A run as a job: started in the background, queued behind other jobs, and reporting as it goes."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from filelock import FileLock, Timeout

from fsocore.errors import FsoError, RunError, quote
from fsocore.runs.store import Run, writing

FSOCORE = [sys.executable, "-P", "-m", "fsocore"]
POLL_S = 0.2


def start_in_background(run: Run, command: Sequence[str] = ("job",)) -> None:
    """In a process group of its own, so that it outlives the dashboard."""
    with writing(run.folder), (run.folder / "log.txt").open("wb") as log:
        process = subprocess.Popen(
            [*FSOCORE, *command, run.id], stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )

    def reap() -> None:
        process.wait()
        (run.folder / "starting").unlink(missing_ok=True)

    Thread(target=reap, daemon=True).start()


@contextmanager
def running(run: Run, say: Callable[[str], None]) -> Iterator[None]:
    """Hold the run, wait for its turn among those on its shelf, and keep the reason if it fails."""
    queue = FileLock(run.folder.parent.parent / "queue.lock")
    with run.lock():
        try:
            with writing(run.folder):
                (run.folder / "starting").unlink(missing_ok=True)
                _wait_for(queue, run, say)
                run.mark("events.jsonl")
                yield
        except KeyboardInterrupt:
            run.mark("stopped")
            raise
        except Exception as error:
            with suppress(OSError):
                (run.folder / "error.txt").write_text(describe(error), encoding="utf-8")
            raise
        finally:
            queue.release()
            shutil.rmtree(run.folder / "upload", ignore_errors=True)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, FsoError) else f"{type(error).__name__}: {quote(error, 300)}"


def report(run: Run, **event: Any) -> None:
    """One short line in one write, so that several workers can share the file."""
    with (run.folder / "events.jsonl").open("ab", buffering=0) as file:
        file.write(json.dumps(event).encode() + b"\n")


def advance(run: Run, share: float, words: str) -> None:
    """Report progress, and stop here if the run has been cancelled."""
    if run.cancel_is_asked:
        run.mark("stopped")
        raise RunError("The run was cancelled.")
    report(run, share=share, words=words)


def events(run: Run) -> list[dict[str, Any]]:
    found = []
    with suppress(FileNotFoundError):
        for line in (run.folder / "events.jsonl").read_bytes().splitlines():
            with suppress(ValueError):  # The last line may be half written.
                found.append(json.loads(line))
    return found


def _wait_for(queue: FileLock, run: Run, say: Callable[[str], None]) -> None:
    has_said = False
    while not run.cancel_is_asked:
        with suppress(Timeout):
            queue.acquire(blocking=False)
            return
        if not has_said:
            say("Waiting for another run to finish.")
            has_said = True
        time.sleep(POLL_S)
    run.mark("stopped")
    raise RunError("The run was cancelled before it started.")
