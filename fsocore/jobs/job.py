"""The one job: a typed request and a function. The queue, progress, cancelling and storage come with it."""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any, Generic, Protocol, TypeVar

from fsocore.core.errors import FsoError, RunError, quote
from fsocore.jobs.machine import calm_threads
from fsocore.jobs.run import Run, file_lock, new_run, own_runs, writing

POLL_S = 0.1
# After a cancel, a job has this long to stop by itself. Then it is left behind, whatever it is waiting for.
_GRACE_S = 0.7

Say = Callable[[str], None]
Manifest = dict[str, Any]


class JobRequest(Protocol):
    """All that a job needs, already checked. Only `stored` is kept with the run, so an upload is not."""

    @property
    def title(self) -> str: ...

    @property
    def details(self) -> str: ...

    def stored(self) -> dict[str, Any]: ...


Asked = TypeVar("Asked", bound=JobRequest)


class CancelledRunError(RunError):
    def __init__(self) -> None:
        super().__init__("The run was cancelled.")


class Progress:
    """What a job's function reports to. `say` prints a line for someone at a terminal."""

    def __init__(self, run: Run, say: Say) -> None:
        self.run, self.say = run, say
        self.log, self.is_saving = run.folder / "log.txt", False
        self._words, self._shown_at = "", 0.0

    def __call__(self, share: float, words: str) -> None:
        """Report the share that is done, or raise if the run has been cancelled."""
        self.check()
        if words != self._words:
            self.say(f"{words}.")
        elif time.monotonic() < self._shown_at + POLL_S:
            return
        self._words, self._shown_at = words, time.monotonic()
        self.run.show_progress(share, words)

    def check(self) -> None:
        if self.run.cancel_is_asked:
            raise CancelledRunError

    def save_after_cancel(self) -> None:
        """The work has stopped. The function gets the time that it needs to store what was done."""
        self.is_saving = True
        self.run.mark("stopped")
        self.run.show_progress(1.0, "Cancelled. Saving what had finished")


@dataclass(frozen=True)
class Job(Generic[Asked]):
    """`work` gives the run's manifest. Shelves in one folder share a queue. Past `most_kept`, old runs are deleted."""

    name: str
    shelf: str
    work: Callable[[Asked, Progress], Manifest]
    most_kept: int | None = None

    def run(self, request: Asked, say: Say = lambda _: None) -> Run:
        """In this process, to its end."""
        run = self._new_run(request)
        _carry_out(run, lambda progress: self.work(request, progress), say)
        return run

    def start(self, request: Asked) -> Run:
        """In a process group of its own, so that it outlives the dashboard and cannot take it down."""
        run = self._new_run(request)
        with (
            writing(run.folder),
            (run.folder / "log.txt").open("ab") as log,
            tempfile.TemporaryFile(dir=run.folder) as handed_over,
        ):
            run.mark("unseen")
            # The file has no name, and goes when the process ends: the store still holds no pickle.
            pickle.dump((self.work, request), handed_over)
            handed_over.seek(0)
            command = [sys.executable, "-P", "-m", "fsocore.jobs", str(run.folder)]
            process = subprocess.Popen(command, stdin=handed_over, stdout=log, stderr=log, process_group=0)

        def reap() -> None:
            process.wait()
            run.unmark("starting")

        Thread(target=reap, daemon=True).start()
        return run

    def runs(self) -> list[Run]:
        """The user's own, newest first."""
        return own_runs(self.shelf)

    def latest(self, request: Asked) -> Run | None:
        """The newest run that was asked the same."""
        for run in self.runs():
            with suppress(RunError):
                if run.request.get("settings") == request.stored():
                    return run
        return None

    def _new_run(self, request: Asked) -> Run:
        for old in self.runs()[self.most_kept :] if self.most_kept else ():
            with suppress(RunError):
                old.delete()
        return new_run(self.name, request.title, request.stored(), self.shelf, request.details)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, FsoError) else f"{type(error).__name__}: {quote(error, 300)}"


def carry_out_handed_over(folder: Path) -> None:
    """The other end of `Job.start`. It loads nothing heavy until its turn has come."""

    def work(progress: Progress) -> Manifest:
        function, request = pickle.load(sys.stdin.buffer)
        return dict(function(request, progress))

    calm_threads()
    try:
        _carry_out(Run(folder), work, lambda _: None)
    except CancelledRunError:
        os._exit(0)  # An ordinary exit would wait for work that was left behind.


def _carry_out(run: Run, work: Callable[[Progress], Manifest], say: Say) -> None:
    """Hold the run, wait for its turn, and keep its manifest or the reason why it has none."""
    with run.lock():
        run.unmark("starting")
        try:
            with writing(run.folder), _its_turn(run, say):
                run.mark("running")
                run.show_progress(0.0, "Starting")
                _supervise(work, Progress(run, say))
        except (CancelledRunError, KeyboardInterrupt):
            run.mark("stopped")
            raise
        except Exception as error:
            with suppress(OSError):
                (run.folder / "error.txt").write_text(describe(error), encoding="utf-8")
            raise
        finally:
            for name in ("running", "progress.json", "events.jsonl"):
                with suppress(OSError):
                    (run.folder / name).unlink()


@contextmanager
def _its_turn(run: Run, say: Say) -> Iterator[None]:
    queue, holder = file_lock(run.folder.parents[1] / "queue.lock"), run.folder.parents[1] / "queue.txt"
    waiting = Progress(run, say)
    while True:
        waiting.check()
        with suppress(TimeoutError):
            queue.acquire(blocking=False)
            break
        with suppress(FileNotFoundError):
            if ahead := holder.read_text(encoding="utf-8", errors="replace"):
                waiting(0.0, f"Waiting for another run to finish: {ahead}")
        time.sleep(POLL_S)
    try:
        holder.write_text(run.label, encoding="utf-8", errors="replace")
        yield
    finally:
        queue.release()


def _supervise(work: Callable[[Progress], Manifest], progress: Progress) -> None:
    """The work has a thread of its own, so that a call which hangs cannot delay a cancel. Ctrl-C is a cancel too."""
    outcome: Future[Manifest] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work(progress))
        except BaseException as error:
            outcome.set_exception(error)

    def finish() -> None:
        deadline = math.inf
        while not wait([outcome], POLL_S).done:
            if progress.run.cancel_is_asked and not progress.is_saving:
                deadline = min(deadline, time.monotonic() + _GRACE_S)
                if time.monotonic() >= deadline:
                    raise CancelledRunError
        progress.run.finish(outcome.result())

    Thread(target=attempt, daemon=True).start()
    try:
        finish()
    except KeyboardInterrupt:
        progress.run.mark("cancel")
        with suppress(FsoError):
            finish()
        raise
