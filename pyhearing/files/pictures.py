"""Figures that are saved whole or not at all, with no window and no global state."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pyhearing.errors import InputError
from pyhearing.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


@contextlib.contextmanager
def picture(
    path: str | Path, *inputs: str | Path | None, size_inches: tuple[float, float]
) -> Iterator["Figure"]:
    """A figure to draw on, saved to `path` afterwards. A bad `path`, or one of `inputs`, is refused first."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot tell the format of {path}: end its name in {', '.join(SUFFIXES)}")
    with replacing(path, *inputs) as temporary:
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context({"text.parse_math": False}):  # A $ in a file's name is text.
            figure = Figure(size_inches, dpi=100, layout="constrained")
            yield figure
            drawn = io.BytesIO()  # On a full disk the PDF writer would fail with an error of zlib's.
            figure.savefig(drawn, format=temporary.suffix[1:])
        temporary.write_bytes(drawn.getvalue())
