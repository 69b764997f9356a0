"""The names that the tables use for arguments. Each is drawn when first mentioned."""

from functools import cached_property
from typing import Any

import elements
import numpy as np
from draws import Draws
from elements import Array, Shape
from layouts import WRITABLE


class Arguments(Draws):
    @cached_property
    def a(self) -> Array:
        """For elementwise functions: large enough for most pairs of special values."""
        return self.operand(self.values(self.full_shape, flavour="rich"))

    @cached_property
    def b(self) -> Array:
        return self.operand(self.values(self.within(self.a.shape), flavour="rich"))

    @cached_property
    def s(self) -> Any:
        """A scalar."""
        return self.values((), flavour="rich")[()]

    @cached_property
    def x(self) -> Array:
        """The operand that axes, indexes and the like are drawn for."""
        return self.shaped(*self.shape)

    @cached_property
    def y(self) -> Array:
        return self.like(self.x)

    # Other draws of x, as in x := tame.

    @cached_property
    def tame(self) -> Array:
        """Whether its sums overflow does not depend on their order."""
        return self.shaped(*self.shape, tame=True)

    @cached_property
    def factors(self) -> Array:
        """Nor does whether its products do."""
        x = self.values(self.shape, tame=True)
        if x.dtype.kind in "iu":
            x = x | 1 if self.between(0, 1) else x
        elif x.dtype.kind in "fc":
            near_one = x / abs(x) * (1 + self.rng.standard_normal(x.shape) / 64)
            others = x
            if x.dtype.kind == "c":  # which part turns to NaN does depend on the order
                others = np.where(np.isfinite(x), x, complex(np.nan, np.nan))
            x = elements.rounded(
                np.where(np.isfinite(near_one), near_one, others), self.T
            )
        return self.operand(x)

    @cached_property
    def small(self) -> Array:
        return self.shaped(*self.small_shape)

    @cached_property
    def dst(self) -> Array:
        """To be written to. All of its memory is compared afterwards."""
        return self.operand(self.values(self.shape, tame=True), WRITABLE)

    @cached_property
    def ascending(self) -> Array:
        x = self.values(self.shape)
        return self.operand(np.sort(x) if x.ndim else x)

    @cached_property
    def few_rows(self) -> Array:
        """For functions that NumPy computes row by row."""
        return self.shaped(
            *(self.shape if len(self.shape) < 2 else self.small_shape), tame=True
        )

    # What is drawn for x.

    def resized(self, length: int) -> Shape:
        """Its shape with another length along the axis."""
        shape = [n + self.errs() for n in self.x.shape]
        if -len(shape) <= self.axis < len(shape):
            shape[self.axis] = abs(length)
        return tuple(shape)

    @cached_property
    def axis(self) -> int:
        return self.axis_of(self.x.ndim)

    @cached_property
    def length(self) -> int:
        """The length of the axis, if there is such an axis."""
        return (
            int(self.x.shape[self.axis])
            if -self.x.ndim <= self.axis < self.x.ndim
            else 1
        )

    @cached_property
    def axes(self) -> Shape:
        return self.axes_of(self.x.ndim, self.between(0, self.x.ndim))

    @cached_property
    def over(self) -> Shape | None:
        """The axes, as NumPy takes them: an empty list of axes folds all."""
        return self.axes or None

    @cached_property
    def order(self) -> Shape:
        return self.axes_of(self.x.ndim, self.one_of(0, self.x.ndim, self.x.ndim))

    @cached_property
    def flag(self) -> bool:
        return bool(self.between(0, 1))

    @cached_property
    def mode(self) -> Any:
        """Of a scan: none, Exclusive or WithTotal."""
        return self.one_of((), (), ("exclusive",), ("with total",))

    @cached_property
    def i(self) -> Array:
        """Indexes along the axis."""
        shape = self.one_of((), (9,), (2, 3), (min(self.length, 300),))
        return self.indexes(
            self.length, self.one_of(shape, (0,)) if self.form == "empty" else shape
        )

    @cached_property
    def keep(self) -> Array:
        """A mask over leading axes."""
        shape = self.x.shape[: self.between(min(1, self.x.ndim), self.x.ndim)]
        return self.shaped(*(n + self.errs() for n in shape), of="bool")

    @cached_property
    def index(self) -> tuple[Any, ...]:
        """Integers, slices, new axes and an ellipsis."""

        def item(n: int) -> Any:
            if self.between(0, 3) == 0 and (n or self.errs()):
                return n if self.errs() else self.between(-n, max(n - 1, 0))
            start, stop = (
                self.one_of(None, self.between(-n - 2, n + 2)) for _ in range(2)
            )
            return slice(
                start, stop, 0 if self.errs() else self.one_of(None, 1, 2, -1, -3)
            )

        items = [item(n) for n in self.x.shape]
        start = self.between(0, len(items))
        items[start : self.between(start, len(items))] = [...]
        if self.between(0, 1):
            items.insert(self.between(0, len(items)), None)
        return tuple(items)

    @cached_property
    def reshaped(self) -> Shape:
        """Another shape of the same size."""
        shape, rest = [], self.x.size + self.errs()
        for factor in self.rng.permutation([1, 2, 2, 3, 5])[:3].tolist():
            if rest % factor == 0:
                shape.append(factor)
                rest //= factor
        shape.insert(self.between(0, len(shape)), self.one_of(rest, -1))
        return tuple(shape)

    @cached_property
    def widened(self) -> Shape:
        """A shape that x broadcasts to."""
        shape = [
            self.between(0, 3) if n == 1 else n + self.errs() for n in self.x.shape
        ]
        return (*self.one_of((), (1,), (2, 3)), *shape)

    @cached_property
    def picked(self) -> Shape:
        """The shape of what i picks."""
        axis = self.axis % max(self.x.ndim, 1)
        return (*self.x.shape[:axis], *self.i.shape, *self.x.shape[axis + 1 :])

    @cached_property
    def ij(self) -> tuple[Array, ...]:
        """Indexes for each of some leading axes."""
        lengths = self.x.shape[: self.between(1, max(self.x.ndim, 1))] or (1,)
        shape = self.one_of((), (9,), (2, 3), (40,) if self.x.size < 999 else (2,))
        return tuple(self.indexes(n, self.within(shape)) for n in lengths)

    @cached_property
    def picked_at(self) -> Shape:
        """The shape of what ij picks."""
        return (
            *max((i.shape for i in self.ij), key=len),
            *self.x.shape[len(self.ij) :],
        )

    @cached_property
    def lines(self) -> Array:
        """Indexes along the axis, for each line along it."""
        return self.indexes(self.length, self.resized(self.one_of(1, 3, self.length)))

    @cached_property
    def bins(self) -> Array:
        return self.counted(self.I)

    @cached_property
    def edges(self) -> Array:
        """Of bins, which may be even, empty or infinite."""
        n = self.one_of(2, 5, 30, 300)
        even = np.linspace(0 if self.T[0] == "u" else -8, 8, n).astype(self.T)
        drawn = np.nan_to_num(self.values((n,)), posinf=np.inf, neginf=-np.inf)
        edges = self.one_of(even, np.sort(drawn))
        return np.asarray(edges[::-1] if self.errs() else edges)

    @cached_property
    def ddof(self) -> float:
        return float(self.one_of(0, 1, 1, 1.5, 3))

    @cached_property
    def k(self) -> int:
        """A diagonal."""
        return self.between(-3, 3)

    @cached_property
    def widths(self) -> list[int]:
        count = self.one_of(1, 2, 2 * self.x.ndim or 1)
        return [
            self.count(self.one_of(2, 2, 9) if self.x.ndim < 4 else 2)
            for _ in range(count)
        ]

    @cached_property
    def steps(self) -> Array:
        """A start, a stop and a step."""
        start, stop = self.values(
            (2,), flavour="rich" if self.T[0] in "iu" else "plain"
        )
        step = (float(stop) - float(start)) / self.one_of(0.5, 7, 300, 2000, -3)
        step = abs(step) if self.T[0] == "u" else step
        step = 0 if self.errs() else step
        if self.T[0] in "iu":
            step = min(
                max(int(step) | bool(step), np.iinfo(self.T).min), np.iinfo(self.T).max
            )
            return np.array([start, stop, step], self.T)
        return elements.rounded([start, stop, step], self.T)

    @cached_property
    def knots(self) -> Array:
        """A vector that ascends."""
        x = self.values(
            (0 if self.errs() else self.one_of(1, 2, 9, 100),), flavour="plain"
        )
        return self.operand(np.unique(x), [*WRITABLE, "lazy"])
