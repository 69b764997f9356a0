"""PyTorch on the CPU: a layer of experts in bfloat16, one expert at a time."""

from collections.abc import Callable

import torch
from experts import EXPERTS, HIDDEN, INTERMEDIATE, THREADS, inputs
from harness import Job, case
from torch import Tensor
from torch.nn.functional import linear, silu

ROW = "moe-prefill-bf16"

torch.set_num_threads(THREADS)
torch.set_grad_enabled(False)

Linear = Callable[[Tensor], Tensor]


def layer(prepare: Callable[[Tensor], Linear]) -> Job:
    def products(rows: int, columns: int) -> list[Linear]:
        matrix = (torch.randn(rows, columns) / columns**0.5).bfloat16()
        return [prepare(matrix) for _ in range(EXPERTS)]

    gate_ups = products(2 * INTERMEDIATE, HIDDEN)  # one product is faster than two
    downs = products(HIDDEN, INTERMEDIATE)
    x, ids, weights = (torch.from_numpy(array[0]) for array in inputs(ROW))
    x, ids, weights = x.bfloat16(), ids.long(), weights.bfloat16()

    def run() -> Tensor:
        # Sorting once spares each expert a search, a gather and a scatter.
        order = ids.flatten().argsort()
        counts = ids.flatten().bincount(minlength=EXPERTS).tolist()
        groups = x.index_select(0, order // ids.shape[1]).split(counts)
        results = []
        for tokens, gate_up, down in zip(groups, gate_ups, downs, strict=True):
            if len(tokens):
                gate, up = gate_up(tokens).chunk(2, dim=1)
                results.append(down(silu(gate).mul_(up)))
        terms = torch.cat(results).index_select(0, order.argsort())
        return torch.bmm(weights[:, None], terms.view(*ids.shape, HIDDEN))

    return Job(run)


@case(f"{ROW}/torch-cpu")
def plain() -> Job:
    def prepare(matrix: Tensor) -> Linear:
        own = matrix.clone()
        return lambda x: linear(x, own)

    return layer(prepare)


@case(f"{ROW}/torch-cpu.packed")
def packed() -> Job:
    """Use weights in oneDNN's own layout, as torch.compile does with frozen ones."""
    onednn = torch.ops.mkldnn
    tokens_each = max(1, inputs(ROW)[1].size // EXPERTS)

    def prepare(matrix: Tensor) -> Linear:
        own = onednn._reorder_linear_weight(matrix, tokens_each)
        return lambda x: onednn._linear_pointwise(x, own, None, "none", [], "")

    return layer(prepare)
