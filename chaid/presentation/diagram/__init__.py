"""The tree as a picture: cards (what a node says) → markup (Graphviz labels) → layout → rendering."""

PICTURES = (".svg", ".png", ".pdf", ".dot")
DIRECTIONS = ("auto", "top-down", "left-right")
