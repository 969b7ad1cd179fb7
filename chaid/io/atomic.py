"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chaid.errors import DataError, SettingError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft path to write to, which takes the place of `path` only if the block succeeds."""
    final = Path(path).expanduser().resolve()
    folder = final.parent / f".chaid-{os.urandom(6).hex()}"
    try:
        # Not tempfile: on Windows a file keeps the permissions of the private folder that it was made in.
        folder.mkdir(0o777 if os.name == "nt" else 0o700)
        yield (draft := folder / final.name)
        if final.is_file():
            draft.chmod(final.stat().st_mode)  # a private file stays private
        draft.replace(final)
    except OSError as error:
        raise DataError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def check_output(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that leads to one of the inputs."""
    name = os.fspath(path)
    try:
        final = Path(path).expanduser().resolve()
        if not final.parent.is_dir():
            raise SettingError(f"Cannot write {name}: there is no folder {final.parent}.")
        if final.exists():
            if not final.is_file():
                raise SettingError(f"Cannot write {name}: it is a folder or a device. Give the name of a file.")
            for source in (Path(given).expanduser() for given in inputs):
                if source.exists() and final.samefile(source):
                    raise SettingError(f"Cannot write {name}: it would replace the input {source}. Use another name.")
        if not os.access(final.parent, os.W_OK) or (final.exists() and not os.access(final, os.W_OK)):
            raise SettingError(f"Cannot write {name}: it or its folder is read-only.")
    except (OSError, RuntimeError) as error:  # a name that is too long, or a loop of links
        raise SettingError(f"Cannot write {name}: {getattr(error, 'strerror', error)}.") from error
