"""What every Python peer shares: the sizes, the list of cases and the clock."""

import gc
import math
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

SIDE = int(os.environ["BENCH_SIDE"])
ELEMENTS = SIDE * SIDE
SMALL = int(os.environ["BENCH_SMALL"])
CALLS = int(os.environ["BENCH_CALLS"])
STEPS = int(os.environ["BENCH_STEPS"])
CORPUS = int(os.environ["BENCH_CORPUS"])
FEATURES = int(os.environ["BENCH_FEATURES"])
ITEMS, FRAMES, CLASSES, TOKENS = map(int, os.environ["BENCH_SPEECH"].split())
WARM_UP = float(os.environ["BENCH_WARM_UP"])
SPAN = float(os.environ["BENCH_SPAN"])
RUNS = int(os.environ["BENCH_RUNS"])

GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715
HEAT_RATE = 0.2
PLATES = {"stencil-512": SIDE // 16, "stencil-4096": SIDE // 2}


@dataclass(frozen=True)
class Job:
    """A peer's side of a row, with its inputs in place."""

    run: Callable[[], object]
    sync: Callable[[], object] = lambda: None
    calls: float = 1  # that one run makes, or the part of one


Setup = Callable[[], Job]

CASES: dict[str, Setup] = {}


def case(request: str) -> Callable[[Setup], Setup]:
    """Register a function as the answer to a request, such as "sum/torch"."""
    return lambda setup: CASES.setdefault(request, setup)


def median_ms(job: Job) -> float:
    """Return the milliseconds that one call takes."""
    sample(job, 1, 0)  # Compiling takes so long that the GPU's clocks fall again.
    gc.disable()
    try:
        sample(job, 0, WARM_UP)
        return statistics.median_high(sample(job, RUNS, SPAN)) * 1e3 / job.calls
    finally:
        gc.enable()


def sample(job: Job, runs: int, span: float) -> list[float]:
    """Repeat the job until there are both enough runs and a long enough span."""
    run, sync, clock = job.run, job.sync, time.perf_counter
    seconds: list[float] = []
    end = clock() + span
    while len(seconds) < runs or clock() < end:
        start = clock()
        run()
        sync()
        seconds.append(clock() - start)
    return seconds
