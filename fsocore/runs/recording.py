"""Making the runs that ship."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fsocore.paths import MODELS_STORE
from fsocore.runs.store import Run


@contextmanager
def recording(shelf: str) -> Iterator[Callable[[str, Run], None]]:
    """Runs made in the block stay out of the user's home. It gives a function that ships one under a name."""

    def keep(name: str, run: Run) -> None:
        target = MODELS_STORE / shelf / name
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(run.folder, target, ignore=shutil.ignore_patterns("lock", "events.jsonl", "log.txt"))

    with tempfile.TemporaryDirectory() as home:
        os.environ["FSOCORE_HOME"] = home
        yield keep
