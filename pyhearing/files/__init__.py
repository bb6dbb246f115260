"""Users' files. Every output goes through `replacing`, so it appears whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pyhearing.errors import InputError


@contextlib.contextmanager
def replacing(path: str | Path, *inputs: str | Path | None) -> Iterator[Path]:
    """A temporary file with the suffix of `path`, which takes its place only if the block succeeds."""
    target = Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links.
    if os.path.lexists(target):
        if target.is_symlink():
            raise InputError(f"cannot write {path}: its links form a loop")
        if any(source and Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"the output {path} is the same file as the input: choose another name")
        if not target.is_file() or not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is a folder, a device or read-only")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    temporary = target.with_name(f".partial-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
