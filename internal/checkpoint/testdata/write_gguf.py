"""Writes one small model into a folder in several ways, with the gguf package.

Layer 0 is dense. Beside the models, LAYER.PART.f32 holds each part's weights.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Type = gguf.GGMLQuantizationType
EXPERTS, HIDDEN, INTERMEDIATE = 3, 256, 512
SHAPES = {
    "gate": (EXPERTS, INTERMEDIATE, HIDDEN),
    "up": (EXPERTS, INTERMEDIATE, HIDDEN),
    "down": (EXPERTS, HIDDEN, INTERMEDIATE),
    "router": (EXPERTS, HIDDEN),
}
TYPES = {
    1: {"gate": Type.Q4_K, "up": Type.Q4_K, "down": Type.Q6_K, "router": Type.F32},
    2: {"gate": Type.Q8_0, "up": Type.Q5_K, "down": Type.Q4_0, "router": Type.BF16},
    3: {"gate": Type.F16, "up": Type.F16, "down": Type.BF16, "router": Type.F16},
}

folder = Path(sys.argv[1])
rng = np.random.default_rng(1)


def blocks(shape: tuple[int, ...], kind: Any) -> Any:
    """Random bytes that are too small to make a NaN."""
    return rng.integers(0, 64, gguf.quant_shape_to_byte_shape(shape, kind), np.uint8)


WEIGHTS = {
    layer: {part: blocks(SHAPES[part], kind) for part, kind in kinds.items()}
    for layer, kinds in TYPES.items()
}


def add_metadata(w: Any) -> None:
    w.add_token_list([f"token {i}" for i in range(100_000)])
    w.add_token_scores([0.5] * 100_000)
    w.add_array("nested", [["a", "bc"], ["d"]])
    w.add_string("long", "x" * 100_000)
    w.add_bool("bool", True)
    for bits in (8, 16, 32, 64):
        getattr(w, f"add_int{bits}")(f"int{bits}", -1)
        getattr(w, f"add_uint{bits}")(f"uint{bits}", 2**bits - 1)
    w.add_float32("float32", 1.5)
    w.add_float64("float64", 1.5)
    w.add_expert_used_count(2)


def write(name: str, layout: str = "stacked", align: int = 0, **options: Any) -> None:
    w = gguf.GGUFWriter(folder / f"{name}.gguf", "qwen3moe", **options)
    add_metadata(w)
    if align:
        w.add_custom_alignment(align)
    for kind in Type:
        w.add_tensor(f"other.{kind.name}", blocks((3, 256), kind), raw_dtype=kind)
    w.add_tensor("blk.0.ffn_gate.weight", np.ones((3, 5), np.float32))
    for layer, parts in WEIGHTS.items():
        kinds = TYPES[layer]
        named = {"ffn_gate_inp": (parts["router"], kinds["router"])}
        for part in ("gate", "up", "down"):
            if layout == "numbered":
                for i, matrix in enumerate(parts[part]):
                    named[f"ffn_{part}.{i}"] = matrix, kinds[part]
            else:
                named[f"ffn_{part}_exps"] = parts[part], kinds[part]
        if layout == "merged" and kinds["gate"] == kinds["up"]:
            both = [named.pop(f"ffn_{part}_exps")[0] for part in ("gate", "up")]
            named["ffn_gate_up_exps"] = np.concatenate(both, axis=1), kinds["up"]
        named["ffn_gate_shexp"] = blocks((2, 256), Type.IQ4_XS), Type.IQ4_XS
        for stem, (data, kind) in named.items():
            w.add_tensor(f"blk.{layer}.{stem}.weight", data, raw_dtype=kind)
    w.write_header_to_file()
    w.write_kv_data_to_file()
    w.write_tensors_to_file()
    w.close()


for number, weights in WEIGHTS.items():
    for role, stored in weights.items():
        values = gguf.dequantize(stored, TYPES[number][role])
        values.tofile(folder / f"{number}.{role}.f32")
sizes = {t.name: [t.value, *gguf.GGML_QUANT_SIZES[t]] for t in Type}
(folder / "types.json").write_text(json.dumps(sizes))

write("plain")
write("merged", "merged")
write("numbered", "numbered")
write("aligned", align=4096)
write("split", split_max_tensors=20)
write("split-aligned", align=256, split_max_tensors=20, small_first_shard=True)
write("big-endian", endianess=gguf.GGUFEndian.BIG)
