"""Writing a file so that a failure leaves the old one in place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name to write to, with the same suffix, which becomes `path` if all goes well."""
    partial = path.with_suffix(".partial" + path.suffix)
    try:
        partial.touch()
    except OSError as error:
        raise OSError(f"can't write {path}: {error.strerror}") from None
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
