"""What takes NumPy more than a line to say."""

import math
from typing import Any

import numpy as np
from bounds import Function, added
from differences import checked
from elements import Array, complex_of, rounded, storage

Mode = tuple[str, ...]  # of a scan: none, or one


def at(x: Array, axis: int, i: Array) -> tuple[Any, ...]:
    """The index that picks along one axis."""
    return (*[slice(None)] * checked(x, axis), i)


def flat(x: Array) -> Array:
    return x.ravel().astype(int)


def weighted_histogram(x: Array, weights: Array, edges: Array) -> Any:
    """NumPy's subtracts running sums, so that one NaN or infinity spoils later bins."""
    sums = np.zeros(len(np.histogram(x, edges)[0]), weights.dtype)
    inside = (edges[0] <= x) & (x <= edges[-1])
    bins = np.searchsorted(edges[:-1], x[inside], "right") - 1
    return added(sums, bins, np.broadcast_to(weights, x.shape)[inside])


def power(x: Array, y: Array) -> Any:
    """Without NumPy's shortcuts for a scalar power, which give sqrt(-inf) for -inf ** 0.5."""
    return np.power(*(np.stack([v, v]) for v in np.broadcast_arrays(x, y)))[0]


def erf(x: Array, f: Function = math.erf) -> Array:
    return np.asarray(np.vectorize(f, [x.dtype])(x))


def erfc(x: Array) -> Array:
    return erf(x, math.erfc)


def running(x: Array, axis: int, mode: Mode, f: np.ufunc, **options: Any) -> Any:
    """A scan that is inclusive, exclusive, or exclusive with the total."""
    checked(x, axis)
    totals = f.accumulate(x, axis, **options)
    if not mode:
        return totals
    totals = np.insert(totals, 0, f.identity, axis)
    return totals if mode == ("with total",) else np.delete(totals, -1, axis)


def running_sum(x: Array, axis: int, mode: Mode, **options: Any) -> Any:
    """Exclusive sums start from +0, and so are never -0."""
    sums = running(x, axis, mode, np.add, **options)
    return sums + 0 if mode == ("exclusive",) else sums


def argsort(x: Array, axis: int, descending: bool = False) -> Any:
    """Stable in either direction."""
    checked(x, axis)
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(argsort(np.flip(x, axis), axis), axis)


def sort(x: Array, axis: int, descending: bool = False) -> Array:
    return np.take_along_axis(x, argsort(x, axis, descending), axis)


def top(x: Array, k: int, axis: int, descending: bool) -> tuple[Array, Array]:
    first = np.take(argsort(x, axis, descending), np.arange(k), axis)
    if k > x.shape[axis]:
        raise ValueError("k is out of range")
    return np.take_along_axis(x, first, axis), first


def last_nonzero(x: Array, axis: int) -> Array:
    places = np.indices(x.shape)[axis] * (x != 0)
    return np.take_along_axis(x, np.maximum.accumulate(places, axis), axis)


def single(x: Array) -> Array:
    """16-bit floats are compared in float32."""
    return x.astype(np.promote_types(x.dtype, np.float32))


def linspace(start: Any, stop: Any, n: int) -> Array:
    """In float64, and each part on its own."""
    if np.iscomplexobj(start):
        return complex_of(
            linspace(start.real, stop.real, n), linspace(start.imag, stop.imag, n)
        )
    return np.linspace(float(start), float(stop), n)


def pad(x: Array, widths: list[int], *args: Any, **options: Any) -> Array:
    pairs = np.reshape(widths, (-1, min(len(widths), 2)))
    return np.asarray(np.pad(x, pairs, *args, **options))


def diff(x: Array, n: int, axis: int, name: str) -> Array:
    """Round by round, for the sake of bfloat16."""
    checked(x, axis)
    return (
        np.diff(x, n, axis)
        if n < 1
        else diff(rounded(np.diff(x, 1, axis), name), n - 1, axis, name)
    )


def next_after(x: Array, y: Array, name: str) -> Any:
    step = np.where(x == y, y, np.nextafter(x, y))  # NumPy's float16 one gives x
    if name != "bfloat16":
        return step
    # Go on to a whole bfloat16.
    outward = (abs(step) > abs(x)) * np.uint32(0xFFFF)
    return np.asarray((step.view(np.uint32) + outward) & 0xFFFF0000, np.uint32).view(
        np.float32
    )


def limits(name: str) -> Any:
    """The lowest, the highest, epsilon and the smallest normal."""
    if name[0] in "iu":
        return list(np.array([np.iinfo(name).min, np.iinfo(name).max], name))
    of = np.finfo(storage(name))
    if name == "bfloat16":
        return list(
            np.array([-255 * 2.0**120, 255 * 2.0**120, 2.0**-7, of.tiny], np.float32)
        )
    return [of.min, of.max, of.eps, of.tiny]
