"""Answers each argument, such as "sum/torch", with a time or a reason.

The cases of a peer named "library" or "library.way" are in library_peer.py.
"""

import importlib
import sys

from harness import CASES, median_ms


def answer(request: str) -> str:
    library = request.partition("/")[2].partition(".")[0]
    try:
        importlib.import_module(f"{library}_peer".replace("-", "_"))
        job = CASES[request]()
    except ModuleNotFoundError as error:
        return f"not installed: {error}"
    except Exception as error:  # noqa: BLE001 (no case may stop the others)
        return failure(error)
    try:
        return str(median_ms(job))
    except Exception as error:  # noqa: BLE001
        # If the GPU's context is lost, this raises too and ends the process.
        # The remaining cases then get a new one.
        job.sync()
        return failure(error)


def failure(error: Exception) -> str:
    message = " ".join(str(error).split())
    return f"failed: {type(error).__name__}: {message:.400}"


if __name__ == "__main__":
    for request in sys.argv[1:]:
        print(f"\n{request} {answer(request)}", flush=True)
