"""PyTorch on the GPU, eager and compiled."""

import math
from collections.abc import Callable
from functools import cache, partial

import torch
from grid import UNKNOWNS, laplacian
from harness import (
    CALLS,
    CLASSES,
    CORPUS,
    ELEMENTS,
    FEATURES,
    FRAMES,
    GELU_CUBIC,
    GELU_SCALE,
    HEAT_RATE,
    ITEMS,
    PLATES,
    SIDE,
    SMALL,
    STEPS,
    TOKENS,
    Job,
    case,
)
from torch import Tensor

# Cheaper than torch.cuda.synchronize, which selects the device on every call.
sync = torch.cuda.current_stream().synchronize


@cache
def normal(name: str, n: int = ELEMENTS) -> Tensor:
    """Return the input of that name and length, made on first use."""
    return torch.randn(n, dtype=torch.float32, device="cuda")


Formula = Callable[..., Tensor]


def formula(row: str, inputs: str, *shape: int) -> Callable[[Formula], Formula]:
    """Register a function, both eager and compiled, over one input per letter."""

    def job(f: Formula) -> Job:
        args = [normal(name).view(shape or (ELEMENTS,)) for name in inputs]
        return Job(partial(f, *args), sync)

    def register(f: Formula) -> Formula:
        case(f"{row}/torch")(lambda: job(f))
        case(f"{row}/torch.compile")(
            lambda: job(torch.compile(f, fullgraph=True, dynamic=False))
        )
        return f

    return register


@formula("add", "ab")
def add(a: Tensor, b: Tensor) -> Tensor:
    return a + b


@formula("gelu-chain", "abc")
def gelu_chain(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    x = a * b + c
    return 0.5 * x * (1 + torch.tanh(GELU_SCALE * (x + GELU_CUBIC * x**3)))


@formula("sum", "a")
def total(a: Tensor) -> Tensor:
    return a.sum()


@formula("sqdist", "ab")
def sqdist(a: Tensor, b: Tensor) -> Tensor:
    return ((a - b) ** 2).sum()


@formula("sum-axis0", "a", SIDE, SIDE)
def sum_axis0(a: Tensor) -> Tensor:
    return a.sum(0)


@formula("sum-axis1", "a", SIDE, SIDE)
def sum_axis1(a: Tensor) -> Tensor:
    return a.sum(1)


@formula("sum-rows-of-4", "a", -1, 4)
def sum_rows_of_4(a: Tensor) -> Tensor:
    return a.sum(1)


@formula("argmax", "a")
def argmax(a: Tensor) -> Tensor:
    return a.argmax()


@formula("transpose", "a", SIDE, SIDE)
def transpose(a: Tensor) -> Tensor:
    return a.t().contiguous()


@formula("scan", "a")
def scan(a: Tensor) -> Tensor:
    return a.cumsum(0)


@formula("sort", "a")
@formula("sort-rows-of-64", "a", -1, 64)
def sort(a: Tensor) -> Tensor:
    return a.sort(dim=-1).values


@formula("argsort", "a")
def argsort(a: Tensor) -> Tensor:
    return torch.argsort(a, stable=True)


@formula("mask", "a")
def mask(a: Tensor) -> Tensor:
    return a[a > 0]


@formula("topk", "a", SIDE, SIDE)
def topk(a: Tensor) -> Tensor:
    return a.topk(16, dim=-1).values


@case("bincount/torch")
def bincount() -> Job:
    a = torch.randint(256, (ELEMENTS,), dtype=torch.int32, device="cuda")
    return Job(partial(torch.bincount, a, minlength=256), sync)


@case("normal/torch")
def randn() -> Job:
    return Job(partial(torch.randn, ELEMENTS, device="cuda"), sync)


@formula("softmax", "a", SIDE, SIDE)
def softmax(a: Tensor) -> Tensor:
    return a.softmax(1)


@formula("var", "a", SIDE, SIDE)
def variance(a: Tensor) -> Tensor:
    return a.var(1, correction=0)


@case("gemv/torch")
def gemv() -> Job:
    return Job(partial(torch.mv, normal("a").view(SIDE, SIDE), normal("x", SIDE)), sync)


def factors(dtype: torch.dtype) -> list[Tensor]:
    n = SIDE // 2
    return [normal(name, n * n).view(n, n).to(dtype) for name in "ab"]


@case("gemm-f32/torch")
def gemm_f32() -> Job:
    torch.set_float32_matmul_precision("highest")  # No TF32.
    return Job(partial(torch.mm, *factors(torch.float32)), sync)


@case("gemm-bf16/torch")
@case("gemm-vendor/torch")
def gemm_bf16() -> Job:
    return Job(partial(torch.mm, *factors(torch.bfloat16)), sync)


@case("gemm-bias-gelu/torch")
def gemm_bias_gelu() -> Job:
    """Call the only function of PyTorch that asks cuBLASLt for this epilogue."""
    bias, (a, b) = normal("bias", SIDE // 2).bfloat16(), factors(torch.bfloat16)
    return Job(partial(torch._addmm_activation, bias, a, b, use_gelu=True), sync)


def search(count: int) -> Job:
    draw = partial(torch.randn, dtype=torch.float16, device="cuda")
    queries, columns = draw(count, FEATURES), draw(CORPUS, FEATURES).t()
    scores = partial(torch.mm, queries, columns, out_dtype=torch.float32)
    return Job(lambda: scores().topk(10), sync)


for count in (1, 64):
    case(f"search-{count}/torch")(partial(search, count))


@case("small-op/torch")
def small_op() -> Job:
    a, b = normal("a", SMALL), normal("b", SMALL)

    def loop() -> None:
        with torch.inference_mode():  # Skips autograd's share of the dispatch.
            for _ in range(CALLS):
                _ = a + b

    return Job(loop, sync, CALLS)


def diffuse(interior: Tensor, u: Tensor) -> None:
    """Take a view to write to, which compiles to one kernel that stores only that."""
    inner = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    interior.copy_(inner + HEAT_RATE * (around - 4 * inner))


def stencil(n: int) -> Job:
    """Replay a CUDA graph of many compiled steps; on a large plate, not for all."""
    u, v = (normal(name, n * n).view(n, n).clone() for name in "uv")
    step = torch.compile(diffuse, fullgraph=True, dynamic=False)
    pairs = math.gcd(STEPS // 2, 250)

    def take_turns() -> None:
        for _ in range(pairs):
            step(v[1:-1, 1:-1], u)
            step(u[1:-1, 1:-1], v)

    take_turns()  # Nothing may compile during a capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        take_turns()

    replays = STEPS // 2 // pairs
    timed = replays if n <= 1024 else min(replays, 2)

    def loop(_plates: tuple[Tensor, Tensor]) -> None:  # A graph holds no tensors.
        for _ in range(timed):
            graph.replay()

    return Job(partial(loop, (u, v)), sync, timed / replays)


for name, side in PLATES.items():
    case(f"{name}/torch.compile")(partial(stencil, side))


@case("spmv/torch")
def spmv() -> Job:
    splits, columns, values = (torch.from_numpy(part).cuda() for part in laplacian())
    a = torch.sparse_csr_tensor(splits, columns, values, (UNKNOWNS, UNKNOWNS))
    x = torch.randn(UNKNOWNS, dtype=torch.float64, device="cuda")
    return Job(partial(torch.mv, a, x), sync)


def ctc(cudnn: bool) -> Job:
    """PyTorch goes to cuDNN if the targets are int32, end to end, and on the CPU."""
    logits = normal("logits", FRAMES * ITEMS * CLASSES).view(FRAMES, ITEMS, CLASSES)
    log_probs = logits.log_softmax(-1).requires_grad_()
    targets = torch.randint(1, CLASSES, (ITEMS, TOKENS))
    targets = targets.flatten().int() if cudnn else targets.cuda()
    lengths = [FRAMES] * ITEMS, [TOKENS] * ITEMS
    if cudnn and not torch._use_cudnn_ctc_loss(log_probs, targets, *lengths, 0):
        raise RuntimeError("cuDNN does not take these sizes")

    def run() -> object:
        loss = torch.nn.functional.ctc_loss(
            log_probs, targets, *lengths, reduction="sum"
        )
        return torch.autograd.grad(loss, log_probs)

    return Job(run, sync)


case("ctc/torch")(partial(ctc, cudnn=False))
case("ctc/torch.cudnn")(partial(ctc, cudnn=True))
