"""Every command, call and page, on a usual input and on ten times that. It rewrites the table in the docs."""

import os
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import write_inputs
from benchmarks.pages import page_rows
from benchmarks.processes import measure
from fsocore.jobs.machine import hardware
from tests.commands import FSOCORE
from tests.weather.iem_server import iem_server

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
SCALES = (1, 10)
YEAR, LOG, STATION = "a year of METARs", "5,000 rows", "a year of hours"
# The command, and its usual input. `{n}` is the scale. Later ones use what earlier ones stored.
COMMANDS = {
    "--help": "",
    "plan --visibility-km 2": "",
    "predict minutes.csv --out out.csv": "50,000 rows",
    "availability metars.txt --report report.html": YEAR,
    "compare metars.txt --latitude 51 --longitude 0": YEAR,
    "equipment": "",
    "network links.csv --report report.html": f"100 links, {YEAR}",
    "weather keep Site metars.txt --replace": YEAR,
    "import metars.txt": YEAR,
    "weather sites": "",
    "weather airports 51.5 -0.1": "",
    "weather download EGLL --years {n} --out out.csv": "a year, from a stand-in; it pauses between years",
    "nowcast evaluate metars.txt --models default": YEAR,
    "nowcast predict metars.txt --model latest": YEAR,
    "air evaluate station.csv --target pm10": STATION,
    "air forecast station.csv --target pm10": STATION,
    "air separate station.csv --target pm10": STATION,
    "air evaluate station.csv --target pm10 --full": STATION,
    "underwater predict": "",
    "underwater study": "",
    "underwater simulate --water harbour --length-m 10 --photons {n}e7": "10 million photons",
    "dataset --rows {n}0000 --out out.csv": "10,000 rows",
    "train --data log.csv --models rf,lightgbm": LOG,
    "explain --run latest --model lightgbm": LOG,
    "runs": "",
}
CALLS = {
    "plan(Weather(2))": "",
    "predict('minutes.csv')": "50,000 rows",
    "site_availability('metars.txt').as_dict()": YEAR,
    "compare('metars.txt', latitude=51, longitude=0).as_dict()": YEAR,
    "plan_network(open_network('links.csv')).as_dict()": f"100 links, {YEAR}",
    "predict_nowcast('metars.txt', model='latest')": YEAR,
    "evaluate_air('station.csv', 'pm10')": STATION,
    "plan_underwater('harbour', 8)": "",
    "simulate_underwater('harbour', 10, photons={n}e6)": "a million photons",
}
_SECOND_CALL = "import timeit; from fsocore import {}; print(timeit.repeat(lambda: {}, number=1, repeat=2)[1])"


def cell(seconds, megabytes):
    shown = f"{1000 * seconds:.2g} ms" if seconds < 0.1 else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{shown}, {megabytes:,.0f} MB"


def command_cell(command):
    return cell(*measure(*FSOCORE, *command.split())[:2])


def call_cell(call):
    names = ", ".join(re.findall(r"(?<![.\w])(\w+)\(", call))
    _, megabytes, output = measure(sys.executable, "-c", _SECOND_CALL.format(names, call))
    return cell(float(output), megabytes)


def title(job):
    if "(" in job:
        return f"`{job.partition('(')[0]}()`"
    words = re.match(r"--help|(weather|nowcast|air|underwater) \w+|\w+", job)[0]
    return f"`fsocore {words}{' --full' * job.endswith('--full')}`"


def rows_at(scale, folder):
    write_inputs(folder, scale)
    os.chdir(folder)
    os.environ["FSOCORE_HOME"] = str(folder / "home")
    for jobs, time_it in ((COMMANDS, command_cell), (CALLS, call_cell)):
        for job, usual in jobs.items():
            if usual or scale == 1:
                yield title(job), usual, time_it(job.format(n=scale))
    for name, usual, seconds, megabytes in page_rows(folder, scale):
        yield name, usual, cell(seconds, megabytes)


def main(folder):
    table = {}
    for scale in SCALES:
        for name, usual, shown in rows_at(scale, folder / str(scale)):
            table.setdefault(name, [name, usual]).append(shown)
            print(f"{scale}x {name}: {shown}", flush=True)
    lines = ["| Job | Usual input | Usual | Ten times that |", "|:--|:--|--:|--:|"]
    lines += ["| " + " | ".join([*row, ""][:4]) + " |" for row in table.values()]
    before, _, after = re.split(r"(?s)(<!-- table -->.*<!-- /table -->)", PAGE.read_text(encoding="utf-8"))
    written = "\n".join(["<!-- table -->", f"On {hardware()}.", "", *lines, "<!-- /table -->"])
    PAGE.write_text(before + written + after, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, iem_server() as server:
        os.environ |= {"FSOCORE_IEM_URL": server.url, "no_proxy": "127.0.0.1"}
        main(Path(scratch))
