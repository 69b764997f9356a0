"""Prints a fused sum from CuPy. The whole process is timed, so it does no more."""

import sys

import cupy
import numpy as np


def sqdist(a: cupy.ndarray, b: cupy.ndarray) -> cupy.ndarray:
    d = a - b
    return cupy.sum(d * d)


# Drawing these on the GPU would have CuPy compile more kernels.
a, b = np.random.default_rng().standard_normal((2, int(sys.argv[1])), dtype=np.float32)
print(float(cupy.fuse(sqdist)(cupy.asarray(a), cupy.asarray(b))), flush=True)
