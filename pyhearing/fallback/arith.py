"""Twin of `arith.h`. Operations that only check a range in C are Python's own operators here."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from pyhearing import constants as c
from pyhearing.fallback import kernel

INT32_MAX = 2**31 - 1

_LOG2 = (c.PH_LOG2_C5, c.PH_LOG2_C4, c.PH_LOG2_C3, c.PH_LOG2_C2, c.PH_LOG2_C1)
_EXP2 = (c.PH_EXP2_C5, c.PH_EXP2_C4, c.PH_EXP2_C3, c.PH_EXP2_C2, c.PH_EXP2_C1)
_RSQRT = (c.PH_RSQRT_C2, c.PH_RSQRT_C1, c.PH_RSQRT_C0)
_SIN = (c.PH_SIN_C11, c.PH_SIN_C9, c.PH_SIN_C7, c.PH_SIN_C5, c.PH_SIN_C3, c.PH_SIN_C1)


@intrinsic
def _leading_zeros(typing_context: Any, x: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@kernel
def clamp(x: int, low: int, high: int) -> int:
    return min(max(x, low), high)


@kernel
def sat32(x: int) -> int:
    return clamp(x, -INT32_MAX, INT32_MAX)


@kernel
def shr_round(x: int, shift: int) -> int:
    """Twin of ph_shr_round and ph_take_round."""
    return (x + (1 << (shift - 1))) >> shift


@kernel
def divide(numerator: int, denominator: int) -> int:
    """C's division, which rounds towards zero, by a positive number."""
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


@kernel
def scale(x: int, shift: int) -> int:
    up = clamp(shift, 0, 31)
    if abs(x) > INT32_MAX >> up:
        return INT32_MAX if x > 0 else -INT32_MAX
    return x << up >> clamp(-shift, 0, 31)


@kernel
def bit_length(x: int) -> int:
    return 64 - _leading_zeros(x)  # type: ignore[call-arg]


@kernel
def scale64(x: int, shift: int) -> int:
    return x << shift if shift > 0 else x >> -shift


@kernel
def _polynomial_q30(coefficients: tuple[int, ...], t: int, rounding: int) -> int:
    total = 0
    for coefficient in coefficients:
        total = coefficient + ((total * t + rounding) >> 30)
    return total


@kernel
def log2_q16(x: int) -> int:
    positive = max(x, 1)
    whole = bit_length(positive) - 1
    t = scale64(positive, 30 - whole) - (1 << 30)
    return (whole << 16) + (_polynomial_q30(_LOG2, t, 0) * t >> 44)


@kernel
def exp2(x_q16: int) -> int:
    t = (x_q16 & 0xFFFF) << 14
    return ((1 << 30) + (_polynomial_q30(_EXP2, t, 0) * t >> 30)) >> min(30 - (x_q16 >> 16), 31)


@kernel
def rsqrt_q28(x_q30: int) -> int:
    y = _polynomial_q30(_RSQRT, x_q30, 0)
    for _ in range(2):
        y = y * ((3 << 28) - ((x_q30 * y >> 28) * y >> 30)) >> 29
    return y


@kernel
def sqrt(x: int) -> int:
    root_bits = (bit_length(x) + 1) >> 1
    mantissa = max(scale64(x, 30 - 2 * root_bits), 1 << 28)
    return scale(mantissa * rsqrt_q28(mantissa) >> 28, root_bits - 30)


@kernel
def sin_q30(phase: int) -> int:
    """Only the low 32 bits of `phase` count, as in C."""
    within = phase & 0x3FFFFFFF
    t = (1 << 30) - within if phase & 0x40000000 else within
    size = min(shr_round(_polynomial_q30(_SIN, shr_round(t * t, 30), 1 << 29) * t, 30), 1 << 30)
    return -size if phase & 0x80000000 else size


@kernel
def cos_q30(phase: int) -> int:
    return sin_q30(phase + 0x40000000)
