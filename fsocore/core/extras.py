"""Libraries that a plain install leaves out, and how to get them."""

from importlib.util import find_spec

from fsocore.core.errors import MissingExtraError

# A module's library, and the extra that brings it.
_EXTRAS = {
    "keras": ("TensorFlow and Keras", "study"),
    "xgboost": ("XGBoost", "study"),
    "shap": ("the shap library", "study"),
    "distributed": ("Dask", "cluster"),
}


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def how_to_get(module: str, purpose: str) -> str:
    library, extra = _EXTRAS[module]
    return f'{purpose} needs {library}. To install it, run this in the project\'s folder: pip install ".[{extra}]"'


def require(module: str, purpose: str) -> None:
    """Refuse before any work is done. `purpose` starts the sentence."""
    if not is_installed(module):
        raise MissingExtraError(how_to_get(module, purpose))
