"""The edits by hand that `fit` and `export` take."""

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values


def edited(study: "chaid.Study", edits: Values) -> "chaid.Study":
    """Each edit is told in words, since a node's number is easily mistaken for a segment's."""
    for steps in (edits.get("edits", []), [*edits.get("combine", ()), *edits.get("name", ())]):
        known, study = len(study.history), study.replay(steps)
        for line in (*study.history[known:], *study.notes):
            console.tell(line)
    return study
