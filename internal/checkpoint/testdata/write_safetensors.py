"""Writes one small model into a folder in several ways, with the safetensors package.

Layer 0 is dense. Beside the models, LAYER.PART.f32 holds each part's weights.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

import safetensors

EXPERTS, HIDDEN, INTERMEDIATE = 12, 6, 10
SHAPES = {
    "gate": (EXPERTS, INTERMEDIATE, HIDDEN),
    "up": (EXPERTS, INTERMEDIATE, HIDDEN),
    "down": (EXPERTS, HIDDEN, INTERMEDIATE),
    "router": (EXPERTS, HIDDEN),
}
TYPES = {1: "bfloat16", 2: "float16", 3: "float32"}

Tensors = dict[str, tuple[Any, str]]

folder = Path(sys.argv[1])
rng = np.random.default_rng(1)

# Every type holds these values exactly.
WEIGHTS = {
    layer: {
        part: (rng.integers(-128, 128, shape) / 64).astype(np.float32)
        for part, shape in SHAPES.items()
    }
    for layer in TYPES
}


def model(prefix: str, block: str, stems: dict[str, str] | None) -> Tensors:
    """Without stems, the experts are stacked."""
    tensors = {
        f"{prefix}.0.mlp.gate_proj.weight": (np.ones(3, np.float32), "float32"),
        f"mtp.layers.1.{block}.gate.weight": (np.ones(3, np.float32), "float32"),
    }
    for layer, parts in WEIGHTS.items():
        named = {"gate.weight": parts["router"]}
        if stems is None:
            both = [parts["gate"], parts["up"]]
            named["experts.gate_up_proj"] = np.concatenate(both, axis=1)
            named["experts.down_proj"] = parts["down"]
        else:
            for part, stem in stems.items():
                for i, matrix in enumerate(parts[part]):
                    named[f"experts.{i}.{stem}.weight"] = matrix
        named["shared_experts.gate_proj.weight"] = parts["gate"][0]
        named["gate.e_score_correction_bias"] = parts["router"][0]
        for name, values in named.items():
            tensors[f"{prefix}.{layer}.{block}.{name}"] = values, TYPES[layer]
    return tensors


def save(path: Path, tensors: Tensors) -> None:
    stored = {
        name: (values.view(np.uint32) >> 16).astype(np.uint16)
        if kind == "bfloat16"
        else values.astype(kind)
        for name, (values, kind) in tensors.items()
    }
    specs = {
        name: safetensors.TensorSpec(
            dtype=tensors[name][1],
            shape=data.shape,
            data_ptr=data.ctypes.data,
            data_len=data.nbytes,
        )
        for name, data in stored.items()
    }
    safetensors.serialize_file(specs, path)


def write(name: str, tensors: Tensors, config: Any, shards: int = 1) -> None:
    home = folder / name
    home.mkdir()
    (home / "config.json").write_text(json.dumps(config))
    if shards == 1:
        save(home / "model.safetensors", tensors)
        return
    places = {
        tensor: f"model-{i % shards + 1:05}-of-{shards:05}.safetensors"
        for i, tensor in enumerate(tensors)
    }
    for shard in set(places.values()):
        save(home / shard, {k: v for k, v in tensors.items() if places[k] == shard})
    index = json.dumps({"weight_map": places})
    (home / "model.safetensors.index.json").write_text(index)


for number, weights in WEIGHTS.items():
    for role, array in weights.items():
        array.tofile(folder / f"{number}.{role}.f32")

USED = {"num_experts_per_tok": 2}
QWEN = {part: f"{part}_proj" for part in ("gate", "up", "down")}
MIXTRAL = {"gate": "w1", "up": "w3", "down": "w2"}
write("qwen", model("model.layers", "mlp", QWEN), USED)
write("mixtral", model("layers", "block_sparse_moe", MIXTRAL), USED, shards=4)
write(
    "stacked", model("model.language_model.layers", "mlp", None), {"text_config": USED}
)
