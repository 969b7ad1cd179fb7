"""The actions that change the work. Each is one call on `Study`."""

from dataclasses import replace
from typing import Any

from chaid.errors import SettingError
from chaid.gui.corrections import Corrections
from chaid.gui.session import Request, only
from chaid.gui.work import Work
from chaid.settings import SETTING_NAMES

# The keywords that the page may give. None of them is the path of a file.
QUESTION = ("target", "focus", "net", "where", "weight", "frequency", "strata", "cluster")
CHOICES = (*QUESTION, "holdout", "folds", *SETTING_NAMES)


def start(request: Request, choices: dict[str, Any]) -> bool:
    corrections = request.work.current
    if not isinstance(corrections, Corrections) or only(choices, CHOICES).get("target") is None:
        raise SettingError("Open a file, and choose the question to explain.")
    request.say("Growing the tree")
    work = Work.of(corrections.study(choices, request.progress)).checked()
    request.session.commit(request, replace(work, name=request.work.name, opened_at=request.work.opened_at))
    return True


def edit(request: Request, edit: dict[str, Any]) -> bool:
    """`edit` is one step, as `Study.replay` takes it. Before there is a tree, it can only correct the dictionary."""
    changes = edit.get("dictionary", {}) if isinstance(edit, dict) else None
    if not isinstance(changes, dict) or not all(isinstance(fields, dict) for fields in changes.values()):
        raise SettingError("An edit is an object, and so are its changes to the dictionary.")
    if edit.get("edit") == "change":
        only(edit, ("edit", "dictionary", *CHOICES))
    work = request.work
    request.say("Changing the tree" if work.has_tree else "Looking at the columns again")
    version = work.current.replay([edit], progress=request.progress)
    if len(version.recipe.steps) > len(work.current.recipe.steps):
        request.session.commit(request, work.followed_by(version).checked())
    elif edit["edit"] == "grow":
        raise SettingError("No predictor gives a significant split here. To split all the same, choose a predictor.")
    return True


def move(request: Request, by: int) -> bool:
    """Undo or redo some steps. Past the first or the last, nothing happens."""
    work = request.work
    if 0 <= work.at + by <= max(work.versions, default=-1):
        request.say("Going back" if by < 0 else "Going forward")
        request.session.commit(request, work.at_step(work.at + by, request.progress))
    return True
