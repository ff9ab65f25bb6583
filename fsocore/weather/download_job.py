"""A download that runs in the background and ends as a named site."""

from contextlib import suppress

from fsocore.errors import DownloadError, RunError
from fsocore.runs import jobs
from fsocore.runs.store import Run, new_run, own_runs
from fsocore.weather import iem
from fsocore.weather.archives.read import read_record
from fsocore.weather.sites import check_new_name, keep_site

_SHELF = "downloads/jobs"
_ENDED_KEPT = 20


def downloads() -> list[Run]:
    return own_runs(_SHELF)


def start_download(code: str, years: int, name: str) -> Run:
    settings = {"code": code, "years": len(iem.last_years(years)), "name": check_new_name(name)}
    for ended in downloads()[_ENDED_KEPT:]:
        with suppress(RunError):
            ended.delete()
    run = new_run("download", str(settings["name"]), settings, _SHELF)
    jobs.start_in_background(run, ("weather", "job"))
    return run


def run_download(run_id: str) -> None:
    run = next(run for run in downloads() if run.id == run_id)
    settings = run.request["settings"]

    def progress(share: float, words: str) -> None:
        if run.cancel_is_asked:
            run.mark("stopped")
            raise DownloadError("The download was cancelled. The years that had arrived are kept for next time.")
        jobs.report(run, share=share, words=words)

    with jobs.running(run, lambda _: None):
        archive = iem.download(settings["code"], settings["years"], progress=progress)
        keep_site(read_record({f"{archive.station}.csv": archive.text}), settings["name"])
        run.finish({"empty_years": archive.empty_years})
