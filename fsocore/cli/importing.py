"""The import step on the command line: its questions as flags, and `fsocore import`, which shows how a file is read."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsocore.cli.options import Command, json_option, options, pairs, print_json, print_report, take
from fsocore.core.errors import FsoError
from fsocore.core.quantities import DATE_ORDER, DECIMAL, VISIBILITY_UNIT

if TYPE_CHECKING:
    from fsocore.tables.importing import Answers

_IN_WORDS = {
    "station": ("CODE", "The one to use, of several in the files."),
    "visibility_column": ("NAME", "The column of visibilities, if it is not found or there are several."),
    "time_column": ("NAME", "The column of times, if it is not found."),
    "time_format": ("FORMAT", "How the times are written, in strptime's codes, such as '%d.%m.%Y %H:%M'."),
    "time_zone": ("ZONE", "The site's, such as Europe/Paris. Times that name no zone are taken to be in it."),
}
_CHOICES = (VISIBILITY_UNIT, DATE_ORDER, DECIMAL)
ANSWER_FLAGS = ("columns", *_IN_WORDS, *(choice.name for choice in _CHOICES), "saved_mapping")


def answers_for(names: Iterable[str], *column_flags: str) -> Callable[[Command], Command]:
    """What settles a file that reads in more than one way. Every command has --column, and these others."""
    wanted = set(names)

    def decorate(command: Command) -> Command:
        saved = "Whether a mapping that is saved for the file's layout is used. [default on]"
        command = click.option("--saved-mapping/--no-saved-mapping", default=None, help=saved)(command)
        command = options(choice for choice in _CHOICES if choice.name in wanted)(command)
        for name, (metavar, text) in reversed(_IN_WORDS.items()):
            if name in wanted:
                command = click.option("--" + name.replace("_", "-"), metavar=metavar, help=text)(command)
        return click.option(
            "--column",
            *column_flags,
            "columns",
            metavar="HEADER=MEANING",
            multiple=True,
            callback=lambda context, flag, given: pairs(context, flag, given) or None,
            help="What a column holds, such as Regen=rain_mm_h or Notes=ignore. Repeatable. "
            "`fsocore import` lists the meanings.",
        )(command)

    return decorate


answer_options = answers_for(ANSWER_FLAGS)


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option(
    "--as",
    "kind",
    type=click.Choice(["weather", "log", "air", "network"]),
    default="weather",
    show_default=True,
    help="What the files hold. network is for links and sites.",
)
@answer_options
@click.option("--save-mapping", is_flag=True, help="Keep the answers for every later file with the same headers.")
@click.option("--forget-mapping", is_flag=True, help="Remove the mapping that is saved for these headers.")
@json_option
def import_step(
    files: tuple[Path, ...], kind: str, save_mapping: bool, forget_mapping: bool, as_json: bool, **flags: Any
) -> None:
    """Show how a file is read: what each column is taken as, and in which unit.

    Any command that reads such a file takes the same answers. If one is still needed, the columns are shown
    with the question.

    Example: fsocore import sensor.csv --column "Regen [mm/h]=rain_mm_h" --save-mapping
    """
    from fsocore.present.importing import import_report, import_values
    from fsocore.tables.importing import Answers, save_mappings

    answers = Answers.of(take(flags, ANSWER_FLAGS) | ({"saved_mapping": False} if forget_mapping else {}))
    try:
        _read(kind, files, answers)
    except FsoError:
        if not (forget_mapping and answers.imports):
            if answers.imports and not as_json:
                click.echo(import_report(answers.imports).text() + "\n", err=True)
            raise
    closing = []
    if forget_mapping:
        was_saved = [step.forget() for step in answers.imports]
        closing.append("The saved mapping is removed." if any(was_saved) else "No mapping was saved for this layout.")
    if save_mapping:
        save_mappings(answers.imports)
        closing.append("The mapping is saved. Every file with these headers will be read with it.")
    if as_json:
        print_json({"files": list(map(import_values, answers.imports))})
    else:
        print_report(import_report(answers.imports), *closing)


def _read(kind: str, files: tuple[Path, ...], answers: "Answers") -> None:
    """Only the reader for this kind is loaded."""
    if kind == "weather":
        from fsocore.weather.archives.read import record_from

        record_from(files, answers)
    elif kind == "network":
        from fsocore.planning.network.files import project_from, read_files
        from fsocore.planning.network.tables import HalfANetworkError

        with suppress(HalfANetworkError):
            project_from(read_files(files), answers)
    elif kind == "air":
        from fsocore.operations.air.reading import read_sensors

        for file in files:
            read_sensors(file, answers)
    else:
        from fsocore.ml.study.logs import read_log, read_log_table
        from fsocore.tables.read import reading

        for file in files:
            with reading(file.name):
                read_log(read_log_table(file, answers.columns), answers)
    answers.check_all_used()
