"""ggml's mul_mat_id, on the file's weights as they are and repacked."""

import os
from functools import cache, partial

from experts import FOLDER, LAYERS, THREADS, inputs
from ggml import Backend, Call, Graph, Model
from harness import Job, case


@cache
def model(name: str, repack: bool) -> Model:
    return Model(backend(), str(FOLDER / name), repack)


@cache
def backend() -> Backend:
    if not os.environ["BENCH_GGML"]:
        raise ModuleNotFoundError("give -ggml the folder of its libraries")
    return Backend(os.environ["BENCH_GGML"], THREADS)


def job(row: str, file: str, repack: bool) -> Job:
    calls = [
        Call(i % LAYERS, *arrays)
        for i, arrays in enumerate(zip(*inputs(row), strict=True))
    ]
    return Job(Graph(model(file, repack), calls).run, calls=len(calls))


for row in "moe-decode", "moe-prefill":
    case(f"{row}/ggml")(partial(job, row, "Q4_K.gguf", False))
    case(f"{row}/ggml.repacked")(partial(job, row, "Q4_K.gguf", True))
case("moe-prefill-bf16/ggml")(partial(job, "moe-prefill-bf16", "BF16.gguf", False))
