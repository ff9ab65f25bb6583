"""Downloading an airport's reports from the Iowa Environmental Mesonet, a calendar year at a time."""

import gzip
import hashlib
import os
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import requests
from filelock import FileLock

from fsocore.core.errors import DownloadError, quote
from fsocore.core.paths import home
from fsocore.core.quantities import YEARS, counted
from fsocore.jobs.job import Job, Manifest, Progress
from fsocore.jobs.run import writing
from fsocore.tables.files import replacing
from fsocore.version import __version__
from fsocore.weather.airports import airport_of, iem_airport
from fsocore.weather.archives.read import read_record
from fsocore.weather.sites import check_new_name, keep_site

ADDRESS = "https://mesonet.agron.iastate.edu/cgi-bin/request/asos.py"
FORM = "https://mesonet.agron.iastate.edu/request/download.phtml"
# The service allows one request a second from each address.
PAUSE_S = 1.05
RETRY_WAITS_S = (2, 4, 8, 16, 30)
_TIMEOUTS_S = (10, 180)
_MOST_BYTES = 100_000_000
_STATION = re.compile(r"[A-Z0-9_]{3,4}")
# The share done, and what is happening. It may raise to stop the download.
OnProgress = Callable[[float, str], None]


class Archive(NamedTuple):
    station: str
    text: bytes
    years: list[int]
    empty_years: list[int]


class _TryAgain(Exception):
    pass


def service_address() -> str:
    return os.environ.get("FSOCORE_IEM_URL") or ADDRESS


def station_id(code: str) -> str:
    """The service's name for an airport: its ICAO code, without the K of the contiguous United States."""
    airport, code = airport_of(code), code.strip().upper()
    if airport and (in_us := iem_airport(code)) and in_us != airport:
        raise DownloadError(f"{code} is both {airport.label} and {in_us.label}. Give the code of four letters.")
    code = airport.icao if airport else code
    if not _STATION.fullmatch(code):
        raise DownloadError(f"{quote(code)} is not an airport code. Give 3 or 4 letters or digits, such as EGLL.")
    return code[1:] if len(code) == 4 and code.startswith("K") else code


def last_years(count: object) -> list[int]:
    this_year = datetime.now(UTC).year
    return list(range(this_year - int(YEARS.check(count)), this_year))


def download(code: str, years: object, address: str | None = None, progress: OnProgress = lambda *_: None) -> Archive:
    """Years that were fetched before come from the cache, so a download that failed goes on where it stopped."""
    wanted = last_years(years)
    service = _Service(address or service_address(), station_id(code), wanted, progress)
    replies = {year: service.year(year).partition(b"\n") for year in wanted}
    filled = [year for year in wanted if replies[year][2].strip()]
    if not filled:
        raise DownloadError(
            f"The archive has no reports from {service.station} for {wanted[0]} to {wanted[-1]}. "
            "Check the code, or try the next nearest airport."
        )
    header = replies[filled[0]][0]
    if any(replies[year][0] != header for year in filled):
        raise DownloadError(f"The archive has changed its columns. Delete {quote(service.cache, 200)} and try again.")
    progress(1.0, "Done")
    text = b"".join([header, b"\n", *(replies[year][2] for year in filled)])
    return Archive(service.station, text, filled, [year for year in wanted if year not in filled])


@dataclass
class _Service:
    address: str
    station: str
    years: list[int]
    progress: OnProgress

    @property
    def cache(self) -> Path:
        return home() / "downloads" / hashlib.sha256(self.address.encode()).hexdigest()[:12]

    def year(self, year: int) -> bytes:
        path = self.cache / f"{self.station}-{year}.csv.gz"
        with suppress(OSError, EOFError, zlib.error):  # A damaged copy is fetched again.
            return gzip.decompress(path.read_bytes())
        with writing(self.cache):
            self.cache.mkdir(parents=True, exist_ok=True)
        reply = self._whole_reply(year)
        if reply.partition(b"\n")[2].strip():
            with replacing(path) as draft:
                draft.write_bytes(gzip.compress(reply, 1))
        return reply

    def _say(self, year: int, words: str) -> None:
        self.progress(self.years.index(year) / len(self.years), f"{self.station} {year}: {words}")

    def _whole_reply(self, year: int) -> bytes:
        waits_s, unconfirmed = list(RETRY_WAITS_S), None
        while True:
            try:
                reply, has_length = self._ask(year)
                # With no length stated, a reply cut between two lines looks whole, unless it comes twice the same.
                if has_length or reply == unconfirmed or f",{year}-12-31 23:".encode() in reply[-4000:]:
                    return reply
                unconfirmed, earlier = reply, unconfirmed
                if earlier is not None:
                    raise _TryAgain("the reply was cut off")
            except _TryAgain as problem:
                if not waits_s:
                    raise self._failure(f"Gave up on {year} after {len(RETRY_WAITS_S) + 1} tries: {problem}") from None
                self._say(year, f"{problem}; trying again in {waits_s[0]:g} s")
                time.sleep(waits_s.pop(0))

    def _ask(self, year: int) -> tuple[bytes, bool]:
        query = {"station": self.station, "data": "all", "tz": "UTC", "format": "onlycomma", "latlon": "yes"}
        query |= {"sts": f"{year}-01-01T00:00:00Z", "ets": f"{year + 1}-01-01T00:00:00Z", "report_type": "3,4"}
        self._say(year, "waiting for the service to answer")
        self._wait_for_turn()
        try:
            agent = {"User-Agent": f"fsocore/{__version__}"}
            with requests.get(self.address, query, headers=agent, timeout=_TIMEOUTS_S, stream=True) as response:
                reply = self._body(year, response)
        except requests.ReadTimeout:
            raise _TryAgain("the service did not answer") from None
        except requests.RequestException as error:
            if "Connection aborted" in str(error):
                raise _TryAgain("the service hung up") from None
            raise self._failure(f"Cannot reach {self.address}: this machine may be offline") from error
        if response.status_code == 429 or response.status_code >= 500 or (response.ok and reply.startswith(b"ERROR")):
            raise _TryAgain("the service is busy")
        if not response.ok:
            said = quote(reply[:300].decode(errors="replace"), 200)
            raise self._failure(f"The service refused the request ({response.status_code}: {said})")
        if reply and not reply.startswith(b"station,valid,"[: len(reply)]):
            raise self._failure(f"{self.address} did not answer with weather reports")
        header, last = reply.partition(b"\n")[0], reply[-4000:].rstrip().rpartition(b"\n")[2]
        if not reply.endswith(b"\n") or last.count(b",") < header.count(b","):
            raise _TryAgain("the reply was cut off" if reply else "the reply was empty")
        return reply, "Content-Length" in response.headers or "Transfer-Encoding" in response.headers

    def _body(self, year: int, response: requests.Response) -> bytes:
        body = bytearray()
        try:
            for chunk in response.iter_content(1 << 19):
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise self._failure(f"The reply for {year} is past the limit of {_MOST_BYTES // 10**6} MB")
                self._say(year, f"{len(body) / 1e6:.1f} MB")
        except requests.RequestException:
            raise _TryAgain("the reply was cut off") from None
        return bytes(body)

    def _wait_for_turn(self) -> None:
        """Every process of this user shares the one allowance."""
        stamp = self.cache / "last-request"
        with writing(self.cache), FileLock(self.cache / "lock"):
            if stamp.exists():
                time.sleep(min(max(stamp.stat().st_mtime + PAUSE_S - time.time(), 0), PAUSE_S))
            stamp.touch()

    def _failure(self, problem: str) -> DownloadError:
        return DownloadError(
            f"{problem}. To download by hand, open {FORM} on a machine that is online, choose station {self.station}, "
            f"all data, 1 January {self.years[0]} to 1 January {self.years[-1] + 1} and comma-delimited, "
            "and open that file here."
        )


@dataclass(frozen=True)
class DownloadRequest:
    """`title` is the name of the site that it becomes."""

    code: str
    years: int
    title: str

    def __post_init__(self) -> None:
        YEARS.check(self.years)
        object.__setattr__(self, "title", check_new_name(self.title))

    @property
    def details(self) -> str:
        return f"{self.code}, {counted(self.years, 'year')}"

    def stored(self) -> dict[str, Any]:
        return {"code": self.code, "years": self.years, "name": self.title}


def _download_site(request: DownloadRequest, progress: Progress) -> Manifest:
    archive = download(request.code, request.years, progress=progress)
    record = read_record({f"{archive.station}.csv": archive.text})
    progress.check()
    keep_site(record, request.title)
    return {"empty_years": archive.empty_years}


DOWNLOAD = Job("download", "downloads/jobs", _download_site, most_kept=20)
