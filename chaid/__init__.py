"""CHAID decision trees: grow, explain, draw, validate and export them."""

from importlib import import_module
from typing import Any

# Each name loads its module on first use, so that nobody waits for libraries that they do not need.
_HOMES = {
    "CHAIDClassifier": "estimators.trees",
    "CHAIDRegressor": "estimators.trees",
    "ChaidError": "errors",
    "DataError": "errors",
    "SettingError": "errors",
    "Tree": "tree.tree",
    "export_text": "views.text",
    "grow": "sources",
    "load": "tree.model_file",
    "load_example": "examples",
    "rank_predictors": "association",
    "read_table": "reading",
    "save": "tree.model_file",
}
__all__ = sorted(_HOMES)
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chaid' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"chaid.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
