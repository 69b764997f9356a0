"""Answers the CTC problems on standard input with PyTorch, in float64."""

import json
import math
import sys
from typing import Any

import torch


def solve(problem: dict[str, Any]) -> dict[str, Any]:
    """Returns each item's loss, or None for +inf, and the gradient by the logits."""
    logits = torch.tensor(problem["Logits"], dtype=torch.float64)
    logits = logits.reshape(problem["Shape"]).requires_grad_()
    transcripts = problem["Transcripts"]
    tokens = [token for transcript in transcripts for token in transcript]

    def losses(zero_infinity: bool) -> Any:
        return torch.nn.functional.ctc_loss(
            logits.log_softmax(2).transpose(0, 1),
            torch.tensor(tokens, dtype=torch.int64),
            problem["Lengths"],
            [len(transcript) for transcript in transcripts],
            reduction="none",
            zero_infinity=zero_infinity,
        )

    losses(zero_infinity=True).sum().backward()
    return {
        "Losses": [
            None if math.isinf(loss) else loss
            for loss in losses(zero_infinity=False).tolist()
        ],
        "Gradient": logits.grad.flatten().tolist(),
    }


if __name__ == "__main__":
    json.dump([solve(problem) for problem in json.load(sys.stdin)], sys.stdout)
