"""The core's constants, read from its C headers so that C, Numba and the float reference share them.

>>> constants.PH_RATE_HZ
16000
"""

import functools
import re
from pathlib import Path

_PACKAGE = Path(__file__).parent
# Inside the package in a wheel, beside it in a checkout.
CORE_DIR = _PACKAGE / "core_c" if (_PACKAGE / "core_c").is_dir() else _PACKAGE.parent / "core_c"

_DEFINITION = re.compile(r"^#define (PH_\w+) +(.+)$", re.MULTILINE)
_COMMENT_OR_CONTINUATION = re.compile(r"/\*.*?\*/|\\\n", re.DOTALL)


@functools.cache
def _definitions() -> dict[str, str]:
    text = "\n".join(header.read_text("utf-8") for header in sorted(CORE_DIR.glob("*/*.h")))
    return dict(_DEFINITION.findall(_COMMENT_OR_CONTINUATION.sub("", text)))


def __getattr__(name: str) -> int:
    """The value of `#define name`: integers, other constants and operators, dividing only positives."""
    if name not in _definitions():
        raise AttributeError(f"the core defines no constant {name}")
    expression = re.sub(r"PH_\w+", lambda other: f"({__getattr__(other[0])})", _definitions()[name])
    value: int = eval(expression.replace("/", "//"), {"__builtins__": {}})
    globals()[name] = value
    return value
