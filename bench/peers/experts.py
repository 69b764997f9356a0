"""The inputs of the rows of experts, from the files that our side wrote."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(os.environ["BENCH_FILES"])
HIDDEN, INTERMEDIATE, EXPERTS, LAYERS, THREADS = map(
    int, os.environ["BENCH_EXPERTS"].split()
)


def inputs(
    row: str,
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.float32]]:
    """Return x, ids and weights, by call and then by token. Calls take layers in turn."""
    with np.load(FOLDER / f"{row}.npz") as arrays:
        return arrays["x"], arrays["ids"], arrays["weights"]
