"""Layers of experts in ggml's CPU backend, built and run as llama.cpp does it.

Nothing is freed: these are short-lived processes.
"""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

F32, I32 = 0, 26  # of enum ggml_type
WEIGHTS = 1  # of enum ggml_backend_buffer_usage
NODES = 4096  # in a graph, at most


class ContextParams(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


class FileParams(ctypes.Structure):
    _fields_ = (("no_alloc", c_bool), ("context", POINTER(c_void_p)))


class PoolParams(ctypes.Structure):
    """Filled in and read by ggml alone, and larger than it needs."""

    _fields_ = (("opaque", c_int64 * 512),)


TYPES: dict[str, Any] = {
    "-": None,
    "p": c_void_p,
    "b": c_bool,
    "i": c_int,
    "l": c_int64,
    "s": c_char_p,
    "C": ContextParams,
    "F": FileParams,
    "L": POINTER(c_void_p),
}


class Library:
    """The functions of the shared libraries in a folder."""

    def __init__(self, folder: str) -> None:
        suffix = "dylib" if sys.platform == "darwin" else "so"
        for part in "base", "cpu":  # The second finds the first's symbols too.
            path = Path(folder, f"libggml-{part}.{suffix}").absolute()
            self.library = ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)

    def __call__(self, name: str, signature: str, *args: object) -> Any:
        """Call a function, whose result and arguments have these letters of TYPES."""
        function = self.library[name]
        function.restype, *arguments = (TYPES[letter] for letter in signature)
        function.argtypes = arguments
        return function(*args)

    def context(self) -> int:
        """Return a new place to describe tensors and a graph."""
        size = NODES * self("ggml_tensor_overhead", "l")
        size += self("ggml_graph_overhead_custom", "llb", NODES, False)
        return int(self("ggml_init", "pC", ContextParams(size, None, True)))


class Backend:
    """The CPU, with threads that persist between graphs."""

    def __init__(self, folder: str, threads: int) -> None:
        c = self.c = Library(folder)
        self.handle = c("ggml_backend_cpu_init", "p")
        self.device = c("ggml_backend_get_device", "pp", self.handle)
        params = PoolParams()
        c("ggml_threadpool_params_init", "-pi", byref(params), threads)
        pool = c("ggml_threadpool_new", "pp", byref(params))
        c("ggml_backend_cpu_set_n_threads", "-pi", self.handle, threads)
        c("ggml_backend_cpu_set_threadpool", "-pp", self.handle, pool)

    def repacking_type(self, weights: int) -> int | None:
        """Return the first extra type of buffer in which mul_mat_id takes them."""
        c, context = self.c, self.c.context()
        registry = c("ggml_backend_dev_backend_reg", "pp", self.device)
        name = b"ggml_backend_dev_get_extra_bufts"
        address = c("ggml_backend_reg_get_proc_address", "pps", registry, name)
        extras = ctypes.CFUNCTYPE(POINTER(c_void_p), c_void_p)(address)(self.device)
        columns = shape_of(weights)[0]
        x = c("ggml_new_tensor_3d", "ppilll", context, F32, columns, 1, 512)
        ids = c("ggml_new_tensor_2d", "ppill", context, I32, 1, 512)
        for extra in extras:
            if not extra:
                break
            probe = c("ggml_dup_tensor", "ppp", context, weights)
            empty = c("ggml_backend_buft_alloc_buffer", "ppl", extra, 0)
            TensorHead.from_address(probe).buffer = empty
            product = c("ggml_mul_mat_id", "ppppp", context, probe, x, ids)
            if c("ggml_backend_dev_supports_op", "bpp", self.device, product):
                return int(extra)
        return None


class TensorHead(ctypes.Structure):
    _fields_ = (("type", c_int), ("buffer", c_void_p), ("shape", c_int64 * 4))


def shape_of(tensor: int) -> list[int]:
    """Return the dimensions, fastest first."""
    return list(TensorHead.from_address(tensor).shape)


class Model:
    """A memory-mapped GGUF file, whose weights ggml may repack for its kernels."""

    def __init__(self, backend: Backend, path: str, repack: bool) -> None:
        c = backend.c
        self.backend, self.repack = backend, repack
        self.context = c_void_p()
        params = FileParams(True, ctypes.pointer(self.context))
        self.file = c("gguf_init_from_file", "psF", path.encode(), params)
        if not self.file:
            raise ValueError(f"ggml cannot read {path}")
        self.data = np.memmap(path, mode="r")
        mapping = self.data.ctypes.data, self.data.size
        self.buffer = c("ggml_backend_cpu_buffer_from_ptr", "ppl", *mapping)
        self.layers: dict[int, list[int]] = {}

    def layer(self, index: int) -> list[int]:
        """Return the gate, up and down tensors."""
        if index not in self.layers:
            names = (f"blk.{index}.ffn_{p}_exps.weight" for p in ("gate", "up", "down"))
            self.layers[index] = [self.load(name.encode()) for name in names]
        return self.layers[index]

    def load(self, name: bytes) -> int:
        c = self.backend.c
        tensor: int = c("ggml_get_tensor", "pps", self.context, name)
        number = c("gguf_find_tensor", "lps", self.file, name)
        data = self.data.ctypes.data + c("gguf_get_data_offset", "lp", self.file)
        data += c("gguf_get_tensor_offset", "lpl", self.file, number)
        kind = self.backend.repacking_type(tensor) if self.repack else None
        if kind is None:
            c("ggml_backend_tensor_alloc", "ippp", self.buffer, tensor, data)
            return tensor
        size = c("ggml_backend_buft_get_alloc_size", "lpp", kind, tensor)
        buffer = c("ggml_backend_buft_alloc_buffer", "ppl", kind, size)
        c("ggml_backend_buffer_set_usage", "-pi", buffer, WEIGHTS)
        base = c("ggml_backend_buffer_get_base", "pp", buffer)
        c("ggml_backend_tensor_alloc", "ippp", buffer, tensor, base)
        size = c("ggml_nbytes", "lp", tensor)
        c("ggml_backend_tensor_set", "-ppll", tensor, data, 0, size)
        return tensor


@dataclass(frozen=True)
class Call:
    """A layer's inputs, each with a row for every token."""

    layer: int
    x: NDArray[np.float32]
    ids: NDArray[np.int32]
    weights: NDArray[np.float32]


class Graph:
    """Calls that run in turn. They share scratch memory, as a model's layers do."""

    def __init__(self, model: Model, calls: Sequence[Call]) -> None:
        c = self.c = model.backend.c
        self.model, self.context = model, c.context()
        self.graph = c("ggml_new_graph_custom", "pplb", self.context, NODES, False)
        self.inputs: dict[int, NDArray[Any]] = {}
        self.outputs = [self.add(call) for call in calls]
        memory = c("ggml_backend_cpu_buffer_type", "p")
        c(
            "ggml_gallocr_alloc_graph",
            "bpp",
            c("ggml_gallocr_new", "pp", memory),
            self.graph,
        )
        for tensor, values in self.inputs.items():
            c(
                "ggml_backend_tensor_set",
                "-ppll",
                tensor,
                values.ctypes.data,
                0,
                values.nbytes,
            )

    def input(self, values: NDArray[Any], kind: int, *shape: int) -> int:
        tensor: int = self.c("ggml_new_tensor_3d", "ppilll", self.context, kind, *shape)
        self.c("ggml_set_input", "-p", tensor)
        self.c("ggml_set_output", "-p", tensor)  # so that it lasts until the next run
        self.inputs[tensor] = np.ascontiguousarray(values)
        return tensor

    def node(self, operation: str, *operands: int) -> int:
        signature = "pp" + "p" * len(operands)
        return int(self.c(f"ggml_{operation}", signature, self.context, *operands))

    def add(self, call: Call) -> int:
        c, node = self.c, self.node
        (tokens, hidden), k = call.x.shape, call.ids.shape[1]
        x = self.input(call.x, F32, hidden, 1, tokens)
        ids = self.input(call.ids, I32, k, tokens, 1)
        weights = self.input(call.weights, F32, 1, k, tokens)
        gate, up, down = self.model.layer(call.layer)
        gated = node(
            "swiglu_split",
            node("mul_mat_id", gate, x, ids),
            node("mul_mat_id", up, x, ids),
        )
        terms = node("mul", node("mul_mat_id", down, gated, ids), weights)
        row = 4 * hidden
        views = [
            c(
                "ggml_view_2d",
                "pppllll",
                self.context,
                terms,
                hidden,
                tokens,
                k * row,
                j * row,
            )
            for j in range(k)
        ]
        for view in views:  # first, so that the additions are adjacent
            c("ggml_build_forward_expand", "-pp", self.graph, view)
        total: int = views[0]
        for view in views[1:]:
            total = node("add", total, view)
        c("ggml_set_output", "-p", total)
        c("ggml_build_forward_expand", "-pp", self.graph, total)
        return total

    def run(self) -> None:
        backend = self.model.backend.handle
        if status := self.c("ggml_backend_graph_compute", "ipp", backend, self.graph):
            raise RuntimeError(f"ggml's status is {status}")

    def result(self, call: int) -> NDArray[np.float32]:
        tensor = self.outputs[call]
        y = np.empty(shape_of(tensor)[1::-1], np.float32)
        self.c("ggml_backend_tensor_get", "-ppll", tensor, y.ctypes.data, 0, y.nbytes)
        return y
