"""Where we differ from NumPy on purpose. numpy.md and numerics.md in docs/reference list each."""

import math
from typing import Any

import numpy as np
from bounds import Function, wide
from elements import Array, Shape, complex_of, rounded, storage
from judge import Typed
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple


def refused() -> None:
    """NumPy would promote the operand to another type."""
    raise TypeError("documented as an error")


def cast(x: Array, name: str) -> Typed:
    """A float out of an integer's range saturates, and NaN gives 0."""
    to = storage(name)
    if x.dtype.kind == "c" and to.kind not in "bc":
        x = x.real
    if x.dtype.kind != "f" or to.kind not in "iu":
        return Typed(rounded(x, name), name)
    ends, whole = np.iinfo(to), np.trunc(np.nan_to_num(wide(x)))
    above = whole >= wide(2.0) ** int(ends.max).bit_length()
    inside = np.where(above, 0, np.maximum(whole, ends.min)).astype(to)
    return Typed(np.where(above, to.type(ends.max), inside), name)


def integer_power(x: Array, y: Array) -> Any:
    """A negative power is truncated toward 0."""
    power = x ** np.where(y < 0, y & 1, y)
    return np.where((y < 0) & (abs(x) != 1), 0, power)


def mean(x: Array, axes: Shape | None, f: Function = np.mean) -> Any:
    """Each part of a complex sum is divided by the count, and leaves the other alone."""
    if x.dtype.kind != "c":
        return f(x, axes)
    return complex_of(f(x.real, axes), f(x.imag, axes))


def nanmean(x: Array, axes: Shape | None) -> Any:
    return mean(np.where(np.isnan(x), x * np.nan, x), axes, np.nanmean)


def product(x: Array, y: Array) -> Array:
    """Each of a complex product's four is rounded, where NumPy may fuse two."""
    return complex_of(
        x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real
    )


def log1p(z: Array) -> Array:
    """NumPy's complex one rounds 1 + z."""
    x, y, direct = z.real, z.imag, np.log(complex_of(1 + z.real, z.imag))
    real = np.where(abs(z) < 0.5, np.log1p(x * (2 + x) + y * y) / 2, direct.real)
    return complex_of(real, direct.imag).astype(z.dtype)


def expm1(z: Array) -> Array:
    """NumPy's complex one makes NaN where exp does not."""
    far = complex_of(np.exp(z).real - 1, np.exp(z).imag).astype(z.dtype)
    return np.where(np.isfinite(z) & (z.real < 1), np.expm1(z), far)


def arccosh(z: Array) -> Array:
    """C17 gave acosh(0 + NaN i) an imaginary part, and NumPy's depends on its C library."""
    return np.where(
        (z.real == 0) & np.isnan(z.imag), complex(np.nan, np.pi / 2), np.arccosh(z)
    )


def extreme(f: Function, x: Array, *args: Any, **options: Any) -> Any:
    """A least or greatest element, where -0 is less than +0."""
    result = f(x, *args, **options)
    if x.dtype.kind != "f":
        return result
    signs = f(
        np.where(x == 0, np.copysign(np.finfo(x.dtype).smallest_subnormal, x), x),
        *args,
        **options,
    )
    return np.where(result == 0, np.copysign(result, signs), result)


def extreme_of(f: np.ufunc, x: Array, y: Array) -> Any:
    return extreme(f.reduce, np.stack(np.broadcast_arrays(x, y)), 0)


def rows_of(x: Array, axes: Shape | None) -> Array:
    """Several axes count as a last one, in row-major order."""
    folded = (
        range(x.ndim) if axes is None else sorted(normalize_axis_tuple(axes, x.ndim))
    )
    rows = np.moveaxis(x, folded, range(-len(folded), 0))
    kept = rows.shape[: x.ndim - len(folded)]
    return rows.reshape(*kept, math.prod(rows.shape[len(kept) :]))


def position(f: Function, x: Array, axes: Shape | None) -> Any:
    return f(rows_of(x, axes), -1)


def nan_position(f: Function, x: Array, axes: Shape | None) -> Any:
    """A NaN is never the answer, and a row of nothing else gives its length."""
    found = rows_of(x == f(x, axes, keepdims=True), axes)
    return np.where(found.any(-1), found.argmax(-1), found.shape[-1])


def checked(x: Array, axis: int) -> int:
    """An array with no axes has no axis 0 or -1."""
    return normalize_axis_index(axis, x.ndim)


def matrices(x: Array) -> Array:
    """Tril and Triu make no matrix of a vector."""
    checked(x, -2)
    return x


def clip(x: Array, low: Array, high: Array) -> Any:
    return extreme_of(np.minimum, extreme_of(np.maximum, x, low), high)


def arange(start: Any, stop: Any, step: Any) -> Array:
    """Each element is start + i*step, in float64."""
    count = len(np.arange(float(start), float(stop), float(step)))
    return float(start) + np.arange(count) * float(step)


def search_rows(rows: Array, values: Array, right: bool) -> Array:
    """SearchSorted searches each row; the other axes broadcast."""
    side: Any = "right" if right else "left"
    if rows.ndim <= 1:
        return np.asarray(np.searchsorted(rows, values, side))
    outer = np.broadcast_shapes(rows.shape[:-1], values.shape[:-1])
    rows = np.broadcast_to(rows, (*outer, rows.shape[-1]))
    values = np.broadcast_to(values, (*outer, values.shape[-1]))
    found = np.empty(values.shape, np.int64)
    for at in np.ndindex(outer):
        found[at] = np.searchsorted(rows[at], values[at], side)
    return found


def unique(x: Array) -> tuple[Array, Array, Array, Array]:
    """Values, indexes, inverse and counts. The first zero or NaN stands for all."""
    _, first, inverse, counts = np.unique(x, True, True, True)
    np.minimum.at(first, inverse.ravel(), np.arange(x.size))
    return x.ravel()[first], first, inverse.reshape(x.shape), counts
