from pathlib import Path

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format_1"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "lock" not in path.name}
