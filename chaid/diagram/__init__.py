"""The tree as a picture: cards (what a node says) → markup (Graphviz labels) → layout → rendering."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the palette can be had without pandas or Graphviz.
    if name not in ("draw", "export_graphviz", "notebook_svg"):
        raise AttributeError(f"module 'chaid.diagram' has no attribute {name!r}")
    from chaid.diagram import drawing

    return getattr(drawing, name)
