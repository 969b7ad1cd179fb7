"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from chaid.errors import DataError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft path to write to, which takes the place of `path` only if the block succeeds."""
    final = Path(path).resolve()
    try:
        with TemporaryDirectory(prefix=".chaid-", dir=final.parent) as folder:
            draft = Path(folder, final.name)
            yield draft
            if final.is_file():
                draft.chmod(final.stat().st_mode)  # a private file stays private
            draft.replace(final)
    except OSError as error:
        raise DataError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
