"""Write the core as plain source: `cc -std=c99 -I DIR/include -c` on every `.c` under `DIR/src` builds it."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pyhearing.constants import CORE_DIR
from pyhearing.errors import InputError
from pyhearing.files import replacing
from pyhearing.fitting import Fitting
from pyhearing.model import load_model
from pyhearing.tables import table_source

# The checksum of each file that was written, so that a later export can tell them from the user's own.
MANIFEST = ".pyhearing-export.json"
CUSTOM_DIR = "src/custom"
# A model is named after its stage, and many builds keep all objects in one folder: hence the prefix.
_PREFIXES = {"include": "include/", "src": "src/", "tables": "src/tables/model_"}


def export(
    folder: str | Path, models: Iterable[str | Path] = (), fitting: Fitting | None = None
) -> list[str]:
    """Write the core, each model file and the fitting into `folder`. Returns the tables' C declarations.

    Files of an earlier export are updated, unless they were edited: then nothing is written.
    """
    folder, tables = Path(folder), {}
    if Path(os.path.realpath(folder)).is_relative_to(CORE_DIR.resolve()):
        raise InputError(f"cannot export into {folder}: it is the core's own source")
    for path in map(Path, models):
        name = "custom_" + re.sub(r"[^A-Za-z0-9]+", "_", path.stem)
        if name in tables:
            raise InputError(f"two model files would both become ph_model_{name}: rename one")
        tables[name] = table_source(load_model(path), name)

    files = {f"{CUSTOM_DIR}/{name}.c": source.encode() for name, source in tables.items()}
    declarations = [f"extern const ph_model ph_model_{name};" for name in tables]
    if fitting:
        from pyhearing.fitting.table import fitting_source  # Imports SciPy.

        files[f"{CUSTOM_DIR}/fitting.c"] = fitting_source(fitting).encode()
        declarations.append("extern const ph_fitting ph_fitting_user;")
    files["LICENSE.pyhearing"] = (CORE_DIR.parent / "LICENSE").read_bytes()
    for source, prefix in _PREFIXES.items():
        files |= {f"{prefix}{one.name}": one.read_bytes() for one in CORE_DIR.glob(f"{source}/*.[ch]")}
    try:
        _update(folder, files)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from error
    return declarations


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _unedited(folder: Path) -> dict[str, str]:
    """The files that an earlier export wrote and nobody has changed, with their checksums."""
    if not (folder / MANIFEST).exists():
        return {}
    try:
        written = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: delete it, or choose another folder") from error
    return {
        name: checksum
        for name, checksum in written.items()
        if (path := folder / str(name)).is_file()
        and path.resolve().is_relative_to(folder.resolve())
        and _checksum(path.read_bytes()) == checksum
    }


def _update(folder: Path, files: Mapping[str, bytes]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot export into {folder}: it is a file")
    unedited, changed = _unedited(folder), {}
    for name, content in sorted(files.items()):
        path = folder / name
        if path.is_file() and path.read_bytes() == content:
            continue
        if (path.exists() or path.is_symlink()) and name not in unedited:
            raise InputError(f"{path} is yours, or was edited: move it away, or choose another folder")
        changed[path] = content

    custom = {name: checksum for name, checksum in unedited.items() if name.startswith(CUSTOM_DIR)}
    checksums = custom | {name: _checksum(content) for name, content in files.items()}
    _write_all({folder / MANIFEST: json.dumps(checksums, indent=1, sort_keys=True).encode()} | changed)
    for name in unedited.keys() - checksums.keys():  # An older core's source would break the build.
        (folder / name).unlink()


def _write_all(files: Mapping[Path, bytes]) -> None:
    """Nothing takes its place until everything is on the disk. The first file goes last."""
    with contextlib.ExitStack() as new_folders:
        with contextlib.ExitStack() as pending:
            for path, content in files.items():
                for parent in reversed(path.parents):
                    if not parent.exists():
                        parent.mkdir()
                        new_folders.callback(_remove_if_empty, parent)
                pending.enter_context(replacing(path)).write_bytes(content)
        new_folders.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
