"""Runs trials in ggml. The argument is the folder of its libraries.

Each trial in the list on standard input gets a pair of results on standard
output: with the weights as they are, and repacked.
"""

import json
import sys

import numpy as np
from ggml import Backend, Call, Graph, Model


def main() -> None:
    backend, results = Backend(sys.argv[1], threads=1), []
    for trial in json.load(sys.stdin):
        x, ids, weights = (
            np.array(trial[name], dtype).reshape(trial["Tokens"], -1)
            for name, dtype in (("X", "f4"), ("IDs", "i4"), ("Weights", "f4"))
        )
        pair = []
        for repack in False, True:
            graph = Graph(
                Model(backend, trial["Path"], repack), [Call(0, x, ids, weights)]
            )
            graph.run()
            pair.append(graph.result(0).ravel().tolist())
        results.append(pair)
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
