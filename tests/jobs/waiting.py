"""A job that does only what it is told to."""

import time
from dataclasses import dataclass

from fsocore.jobs.job import Job


@dataclass(frozen=True)
class Wait:
    how: str
    upload: str = ""
    title, details = "Waiting", ""

    def stored(self):
        return {"how": self.how}


def work(request, progress):
    progress(0.5, "Waiting")
    time.sleep(300 if request.how == "hang" else 0)
    while request.how == "report":
        progress(0.5, "Waiting")
    return {"how": request.how, "share": 1 / (request.how != "fail")}


WAITING = Job("wait", "waits", work, most_kept=2)
