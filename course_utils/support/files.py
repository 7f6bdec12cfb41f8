"""Files: one or several as an argument, and written whole or not at all."""

from collections.abc import Sequence
from pathlib import Path


def as_paths(paths: Path | Sequence[Path] | None) -> list[Path]:
    return [paths] if isinstance(paths, Path) else list(paths or ())


def write_file(path: Path, content: bytes) -> None:
    """A full disk or an interruption leaves what was there. So does content that is the same."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        unfinished.unlink(missing_ok=True)
