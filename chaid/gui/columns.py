"""The dictionary, as the data screen shows it."""

from typing import Any

from chaid.gui.messages import in_page_terms
from chaid.gui.session import Request
from chaid.presentation.formats import share_text


def columns(request: Request) -> list[dict[str, Any]]:
    dictionary = request.work.current.dictionary
    return [
        {
            "name": entry.column,
            "title": entry.label or entry.wording or entry.column,
            "label": entry.wording or "",
            "role": entry.role,
            "scale": entry.scale,
            "levels": list(map(str, entry.levels or ())),
            "value_labels": list((entry.value_labels or {}).items()),
            "missing": list(map(str, entry.missing or ())),
            "reason": in_page_terms(entry.reason, request.session.folder.root),
            "distribution": [
                {"label": label, "share": share, "text": share_text(share)}
                for label, share in dictionary.distribution(entry.column)
            ],
        }
        for entry in dictionary
    ]
