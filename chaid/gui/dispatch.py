"""The table of all that the page may ask for, and the one way in to it, for the server and the widget alike."""

import json
import logging
from collections.abc import Callable
from inspect import signature
from typing import Any

from chaid.errors import ChaidError, SettingError
from chaid.gui import columns, delivering, editing, figures, nodes, opening
from chaid.gui.messages import asks_for_layout, in_page_terms
from chaid.gui.session import CancelledError, Request, Session, StaleError


def refresh(request: Request) -> None:
    """A reply brings the state wherever that has changed."""
    request.session.save_again()


def progress(request: Request, ticket: str) -> str:
    return running.status if (running := request.session.requests.get(ticket)) else ""


def cancel(request: Request, ticket: str) -> None:
    if running := request.session.requests.get(ticket):
        running.is_cancelled = True


# These hold whatever the state of the work is. The others are refused if the page has not seen the latest.
ANY_TIME: dict[str, Callable[..., Any]] = {
    "refresh": refresh,
    "progress": progress,
    "cancel": cancel,
    "files": opening.files,
    "upload": opening.upload,
    "abandon": opening.abandon,
    "download": delivering.download,
}
ACTIONS: dict[str, Callable[..., Any]] = {
    **ANY_TIME,
    "open": opening.open_file,
    "example": opening.open_example,
    "columns": columns.columns,
    "start": editing.start,
    "edit": editing.edit,
    "move": editing.move,
    "fit": figures.fit,
    "sizes": figures.sizes,
    "node": nodes.about,
    "split": nodes.split,
    "predictors": nodes.predictors,
    "profile": nodes.profile,
    "deliverables": delivering.deliverables,
    "deliver": delivering.deliver,
    "score": delivering.score,
    "wave": delivering.wave,
    "wave_report": delivering.wave_report,
}


def respond(session: Session, action: Any, message: Any) -> str:
    """The JSON reply to a message of `parameters`, the `revision` that the page shows, and a `ticket` to cancel by."""
    message = message if isinstance(message, dict) else {}
    request = Request(session)
    ticket = str(message.get("ticket") or id(request))
    session.requests[ticket] = request
    try:
        reply = _outcome(lambda: {"result": _call(request, str(action), message)}, session)
        if action != "progress" and message.get("revision") != session.work.revision:
            reply |= _outcome(lambda: {"state": figures.state(session)}, session)
        error = session.save_error and in_page_terms(session.save_error, session.folder.root)
        reply["saving"] = {"file": session.file and session.file.name, "error": error}
        return json.dumps(reply, allow_nan=False)
    finally:
        session.requests.pop(ticket, None)


def _outcome(work: Callable[[], dict[str, Any]], session: Session) -> dict[str, Any]:
    try:
        return work()
    except CancelledError:
        return {}
    except ChaidError as error:
        text = in_page_terms(str(error), session.folder.root)
        return {"error": text, "stale": isinstance(error, StaleError), "needs_layout": asks_for_layout(str(error))}
    except OSError as error:
        return {"error": f"That could not be done: {error.strerror or error}."}
    except MemoryError:
        return {"error": "There is not enough memory for that. Leave some columns out, or close other programs."}
    except Exception as error:  # a fault of ours, but the page can go on
        logging.getLogger("chaid").exception("The workbench could not answer a request")
        return {"error": f"That could not be done. None of your work is lost. ({type(error).__name__}: {error})"}


def _call(request: Request, action: str, message: dict[str, Any]) -> Any:
    if action not in ACTIONS:
        raise SettingError(f"There is no action {action!r}.")
    if action not in ANY_TIME and message.get("revision") != request.work.revision:
        raise StaleError
    try:
        bound = signature(ACTIONS[action]).bind(request, **message.get("parameters", {}))
    except TypeError as error:
        raise SettingError(f"The request for {action} is wrong: {error}.") from error
    return ACTIONS[action](*bound.args, **bound.kwargs)
