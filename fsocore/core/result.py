"""How every result shows itself in a notebook."""

from importlib import import_module

# The one call to a later layer: a notebook asks the result itself, and has no front end to do it.
_PRESENTER = "fsocore.present.results"


class Result:
    """It prints as a few lines, and has an HTML view. A dataclass that inherits from it needs `repr=False`."""

    def __repr__(self) -> str:
        return str(import_module(_PRESENTER).report_of(self).brief())

    def _repr_html_(self) -> str:
        return str(import_module(_PRESENTER).notebook_html(self))
