"""CuPy, plain and fused."""

from collections.abc import Callable
from functools import cache, partial

import cupy
import numpy as np
from cupy import ndarray
from harness import CALLS, ELEMENTS, GELU_CUBIC, GELU_SCALE, SIDE, SMALL, Job, case

sync = cupy.cuda.get_current_stream().synchronize
random = np.random.default_rng()

# Typed, so that no rule of promotion can bring float64 into a fused kernel.
HALF, ONE, SCALE, CUBIC = map(np.float32, (0.5, 1, GELU_SCALE, GELU_CUBIC))


@cache
def normal(name: str, n: int = ELEMENTS) -> ndarray:
    """Return the input of that name and length, made on first use."""
    return cupy.asarray(random.standard_normal(n, dtype=np.float32))


Formula = Callable[..., ndarray]


def formula(row: str, inputs: str, *shape: int) -> Callable[[Formula], Formula]:
    """Register a function, both plain and fused, over one input per letter."""

    def job(f: Formula) -> Job:
        args = [normal(name).reshape(shape or (ELEMENTS,)) for name in inputs]
        return Job(partial(f, *args), sync)

    def register(f: Formula) -> Formula:
        case(f"{row}/cupy")(lambda: job(f))
        case(f"{row}/cupy.fuse")(lambda: job(cupy.fuse(f)))
        return f

    return register


@formula("add", "ab")
def add(a: ndarray, b: ndarray) -> ndarray:
    return a + b


@formula("gelu-chain", "abc")
def gelu_chain(a: ndarray, b: ndarray, c: ndarray) -> ndarray:
    x = a * b + c
    return x * HALF * (cupy.tanh((x + x * x * x * CUBIC) * SCALE) + ONE)


@formula("sum", "a")
def total(a: ndarray) -> ndarray:
    return a.sum()


@formula("sqdist", "ab")
def sqdist(a: ndarray, b: ndarray) -> ndarray:
    d = a - b
    return cupy.sum(d * d)


@formula("sum-axis0", "a", SIDE, SIDE)
def sum_axis0(a: ndarray) -> ndarray:
    return a.sum(0)


@formula("sum-axis1", "a", SIDE, SIDE)
def sum_axis1(a: ndarray) -> ndarray:
    return a.sum(1)


@formula("sum-rows-of-4", "a", -1, 4)
def sum_rows_of_4(a: ndarray) -> ndarray:
    return a.sum(1)


@formula("argmax", "a")
def argmax(a: ndarray) -> ndarray:
    return a.argmax()


@formula("transpose", "a", SIDE, SIDE)
def transpose(a: ndarray) -> ndarray:
    return cupy.ascontiguousarray(a.T)


@formula("scan", "a")
def scan(a: ndarray) -> ndarray:
    return cupy.cumsum(a)


@formula("sort", "a")
@formula("sort-rows-of-64", "a", -1, 64)
def sort(a: ndarray) -> ndarray:
    return cupy.sort(a, axis=-1)


@formula("argsort", "a")
def argsort(a: ndarray) -> ndarray:
    return cupy.argsort(a)  # It is always stable.


@formula("mask", "a")
def mask(a: ndarray) -> ndarray:
    return a[a > 0]


@case("small-op/cupy")
def small_op() -> Job:
    a, b = normal("a", SMALL), normal("b", SMALL)

    def loop() -> None:
        for _ in range(CALLS):
            _ = a + b

    return Job(loop, sync, CALLS)
