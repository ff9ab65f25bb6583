"""A stored run: one folder. A manifest means finished, a held lock means running, and neither means failed."""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from fsocore.core.errors import RunError, quote
from fsocore.core.paths import MODELS_STORE, home
from fsocore.core.result import Result

if TYPE_CHECKING:
    import pandas as pd
    from filelock import BaseFileLock

FORMAT_VERSION = 1
STUDY_SHELF = "runs"
Status = Literal["queued", "running", "finished", "cancelled", "failed"]

# Empty files in a run's folder. `stopped` answers `cancel`, and `unseen` stays until a page has shown how it ended.
Mark = Literal["starting", "running", "cancel", "stopped", "unseen"]

_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,40}")
# How long a new process may take to pick up its run.
_START_S = 60


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def is_recorded(self) -> bool:
        """Shipped with the product, and read-only."""
        return self.folder.parent.parent == MODELS_STORE

    @property
    def has_results(self) -> bool:
        return self._has("manifest.json")

    @property
    def request(self) -> dict[str, Any]:
        return self._read("request.json")

    @property
    def title(self) -> str:
        try:
            return str(self.request["title"])
        except (RunError, KeyError):
            return self.id

    @property
    def details(self) -> str:
        """The settings that set it apart from another run of the same file."""
        with suppress(RunError):
            return str(self.request.get("details", ""))
        return ""

    @property
    def label(self) -> str:
        """Different for every run. The time leads, because a narrow box cuts off the end."""
        with suppress(ValueError):
            started = datetime.strptime(self.id[:15], "%Y%m%d-%H%M%S")
            return f"{started:%d %b %H:%M:%S}, {self.title} ({'; '.join(filter(None, [self.details, self.id[16:]]))})"
        return f"Recorded: {self.title.partition(': ')[0]}" if self.is_recorded else self.title

    @property
    def manifest(self) -> dict[str, Any]:
        if not self.has_results:
            raise RunError(f"Run {self.id} has no results: its status is {self.status}. {self.error}".strip())
        manifest = self._read("manifest.json")
        if "format_version" not in manifest:
            raise damaged(self.id, KeyError("format_version"))
        if manifest["format_version"] != FORMAT_VERSION:
            raise RunError(f"Run {self.id} was stored by a newer version. Upgrade fsocore to open it.")
        return manifest

    @property
    def status(self) -> Status:
        # The lock first: a run that finishes between the two checks must not look failed.
        if not self.has_results and self._is_held():
            return "running" if self._has("running") else "queued"
        if self._has("stopped"):
            return "cancelled"
        return "finished" if self.has_results else "failed"

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def error(self) -> str:
        if self._has("error.txt"):
            return (self.folder / "error.txt").read_text(encoding="utf-8")
        if self.has_results or (status := self.status) not in ("failed", "cancelled"):
            return ""
        return "Its process was stopped before it finished." if status == "failed" else "The run was cancelled."

    @property
    def cancel_is_asked(self) -> bool:
        return self._has("cancel")

    @property
    def is_unseen(self) -> bool:
        return self._has("unseen")

    @property
    def progress(self) -> tuple[float, str]:
        """The share that is done, and what it is doing or waiting for."""
        with suppress(RunError, KeyError):
            now = self._read("progress.json")
            return now["share"], now["words"]
        return 0.0, "Starting"

    def show_progress(self, share: float, words: str) -> None:
        with suppress(PermissionError):  # Windows refuses while a page is reading it.
            _write_json(self.folder / "progress.json", {"share": min(max(share, 0.0), 1.0), "words": words})

    def log_event(self, **event: Any) -> None:
        """One short line in one write, so that several workers can share the file."""
        with (self.folder / "events.jsonl").open("ab", buffering=0) as file:
            file.write(json.dumps(event).encode() + b"\n")

    def events(self) -> list[dict[str, Any]]:
        found = []
        with suppress(FileNotFoundError):
            for line in (self.folder / "events.jsonl").read_bytes().splitlines():
                with suppress(ValueError):  # The last line may be half written.
                    found.append(json.loads(line))
        return found

    def lock(self) -> "BaseFileLock":
        return file_lock(self.folder / "lock")

    def mark(self, name: Mark) -> None:
        (self.folder / name).touch()

    def unmark(self, name: Mark) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    def cancel(self) -> None:
        if self.is_active:
            with writing(self.folder):
                self.mark("cancel")

    def finish(self, manifest: dict[str, Any]) -> None:
        _write_json(self.folder / "manifest.json", {"format_version": FORMAT_VERSION, **manifest})

    def delete(self) -> None:
        if self.is_recorded:
            raise RunError(f"Run {self.id} ships with the product and cannot be deleted.")
        if self.is_active:
            raise RunError(f"Run {self.id} is still {self.status}. Cancel it first.")
        with writing(self.folder):
            # Gone from the list in one step, even if removing its files is cut short.
            shutil.rmtree(self.folder.rename(self.folder.with_name(f".{self.id}")))

    def _has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def _is_held(self) -> bool:
        with suppress(FileNotFoundError):
            if time.time() - (self.folder / "starting").stat().st_mtime < _START_S:
                return True
        if not self._has("request.json"):
            return False
        try:
            with self.lock().acquire(blocking=False):
                return False
        except TimeoutError:
            return True
        except OSError:  # Nothing runs in a folder that cannot be written to.
            return False

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise damaged(self.id, error) from error


@dataclass(frozen=True, repr=False)
class ScoredRun(Result):
    """A finished run that fitted models and scored them on test rows."""

    run: Run
    required_keys: ClassVar[tuple[str, ...]] = ()

    @cached_property
    def manifest(self) -> dict[str, Any]:
        if missing := {"models", *self.required_keys} - (manifest := self.run.manifest).keys():
            raise damaged(self.run.id, KeyError(min(missing)))
        return manifest

    @cached_property
    def models(self) -> dict[str, dict[str, Any]]:
        """The scores of each model and baseline, by name."""
        return {model["name"]: model for model in self.manifest["models"]}

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """The test rows, with a column for each model."""
        import pandas as pd

        try:
            return pd.read_parquet(self.run.folder / "predictions.parquet")
        except (OSError, ValueError) as error:
            raise damaged(self.run.id, error) from error


def file_lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # It loads asyncio, which the quickest commands do without.

    return FileLock(path)


def damaged(run_id: str, error: Exception) -> RunError:
    return RunError(f"Run {run_id} is damaged or was deleted ({quote(error, 100)}). Delete it, and run it again.")


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Cannot write to {quote(folder, 200)}: {error.strerror or error}. "
            "Make room, or set FSOCORE_HOME to another folder."
        ) from error


def new_run(job: str, title: str, settings: dict[str, Any], shelf: str = STUDY_SHELF, details: str = "") -> Run:
    now = datetime.now().astimezone()
    run = Run(home() / shelf / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    with writing(home()):
        run.folder.mkdir(parents=True)
        run.mark("starting")
        request = {"job": job, "title": title, "details": details, "created": now.isoformat(), "settings": settings}
        _write_json(run.folder / "request.json", request)
    return run


def own_runs(shelf: str = STUDY_SHELF) -> list[Run]:
    """Newest first."""
    requests = (path for path in (home() / shelf).glob("*/request.json") if _ID.fullmatch(path.parent.name))
    return [Run(path.parent) for path in sorted(requests, key=_order, reverse=True)]


def stored_runs(shelf: str = STUDY_SHELF) -> list[Run]:
    """The user's, newest first, and then those that ship."""
    return [*own_runs(shelf), *(Run(path.parent) for path in sorted((MODELS_STORE / shelf).glob("*/manifest.json")))]


def find_run(run_id: str, shelf: str = STUDY_SHELF) -> Run:
    """`latest` is the newest of the user's own runs that has results."""
    command = "fsocore" if shelf == STUDY_SHELF else f"fsocore {shelf}"
    if run_id == "latest":
        if found := next((run for run in own_runs(shelf) if run.has_results), None):
            return found
        maker = "train" if shelf == STUDY_SHELF else "evaluate"
        raise RunError(f"There is no finished run yet. Make one with `{command} {maker}`.")
    for parent in (MODELS_STORE / shelf, home() / shelf):
        if _ID.fullmatch(run_id) and (parent / run_id / "request.json").exists():
            return Run(parent / run_id)
    raise RunError(f"There is no run {quote(run_id)}. `{command} runs` lists them.")


def _order(request: Path) -> tuple[str, int]:
    """A name holds the time only to the second."""
    with suppress(FileNotFoundError):
        return request.parent.name[:15], request.stat().st_mtime_ns
    return "", 0


def _write_json(path: Path, content: dict[str, Any]) -> None:
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)
