"""The Python that repeats a study, in a form that is safe to send to a client."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from glob import has_magic
from pathlib import Path, PureWindowsPath
from typing import Any

from chaid.evaluation.recipe import Recipe

DICTIONARY = "dictionary.xlsx"


def client_code(recipe: Recipe) -> str:
    """Files go by their names, since a folder's path can name the analyst or another client.

    A whole dictionary goes by a file's name too, since it lists the values of columns that the report leaves out.
    """
    source = recipe.source
    if source is not None:
        source = _names([source])[0] if isinstance(source, str) else _names(source)
    return replace(
        recipe,
        source=source,
        dictionary_file=recipe.dictionary_file and _names([recipe.dictionary_file])[0],
        keywords=_without_dictionary(recipe.keywords),
        steps=tuple(step._replace(arguments=_without_dictionary(step.arguments)) for step in recipe.steps),
    ).code()


def _names(paths: Sequence[str]) -> list[str]:
    """The shortest ends of the paths that tell them apart and keep any wildcards."""
    split = [PureWindowsPath(path).parts for path in paths]  # which takes either kind of slash
    patterns = (parts for path, parts in zip(paths, split, strict=True) if not Path(path).expanduser().exists())
    kept = max((len(parts) - at for parts in patterns for at, part in enumerate(parts) if has_magic(part)), default=1)
    while len({parts[-kept:] for parts in split}) < len(set(split)):
        kept += 1
    return ["/".join(parts[-kept:]) or "." for parts in split]


def _without_dictionary(keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**keywords, "dictionary": DICTIONARY} if isinstance(keywords.get("dictionary"), list) else keywords
