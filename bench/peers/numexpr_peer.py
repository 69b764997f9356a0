"""numexpr on all of the host's cores."""

import numexpr
import numpy as np
from harness import GELU_CUBIC, GELU_SCALE, Job, case
from numpy_peer import normal


@case("host-add/numexpr")
def add() -> Job:
    inputs = {name: normal(name) for name in "ab"}
    out = np.empty_like(inputs["a"])
    return Job(lambda: numexpr.evaluate("a + b", inputs, out=out))


@case("host-gelu-chain/numexpr")
def gelu_chain() -> Job:
    # A literal would promote the whole expression to float64.
    scalars = {"half": 0.5, "one": 1, "scale": GELU_SCALE, "cubic": GELU_CUBIC}
    inputs: dict[str, object] = {k: np.float32(v) for k, v in scalars.items()}
    inputs |= {name: normal(name) for name in "abc"}
    x = "(a * b + c)"  # numexpr computes a repeated subexpression once.
    gelu = f"half * {x} * (one + tanh(scale * ({x} + cubic * {x} * {x} * {x})))"
    return Job(lambda: numexpr.evaluate(gelu, inputs))
