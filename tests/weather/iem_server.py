"""A loopback stand-in for the Iowa Environmental Mesonet's archive service."""

import re
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

HEADER = "station,valid,lon,lat,vsby,metar\n"
FIXED = {"data": "all", "tz": "UTC", "format": "onlycomma", "latlon": "yes", "report_type": "3,4"}


def reports(station, start, end):
    """Every three hours, with fog on the first day of each month."""
    times = pd.date_range(start, end, freq="3h", inclusive="left")
    icao = station.rjust(4, "K")
    return HEADER + "".join(
        f"{station},{at:%Y-%m-%d %H:%M},-0.46,51.48,M,{icao} {at:%d%H%M}Z 00000KT "
        f"{'0100 FG' if at.day == 1 else '9999'} NSC 05/05 Q1020\n"
        for at in times
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        query, server = dict(parse_qsl(urlsplit(self.path).query)), self.server
        server.requests.append((time.monotonic(), query))
        fault = server.faults.pop(0) if server.faults else server.always
        if not re.fullmatch("[A-Z0-9_]{3,4}", query["station"]) or not FIXED.items() <= query.items() or fault == "bad":
            return self.reply(422, b"Request too large")
        body = reports(query["station"], query["sts"], query["ets"]).encode()
        half = body[: body.index(b"\n", len(body) // 2) + 1]
        replies = {
            "busy": (503, b"ERROR: server over capacity"),
            "empty": (200, b""),
            "no rows": (200, HEADER.encode()),
            "web page": (200, b"<html>Sign in to the network</html>\n"),
            "short of its length": (200, half, len(body)),
            "cut in a line": (200, half[:-30], None),
            "cut between lines": (200, half, None),
            "no length": (200, body, None),
        }
        return None if fault == "hang up" else self.reply(*replies.get(fault, (200, body)))

    def reply(self, status, body, length="its own"):
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", len(body) if length == "its own" else length)
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        self.handle_one_request()

    def log_message(self, *_):
        pass


@contextmanager
def iem_server():
    """Each of `faults` spoils one reply, and `always` all the rest."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.faults, server.always = [], [], None
        server.url = f"http://127.0.0.1:{server.server_port}/cgi-bin/request/asos.py"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
