"""What training any of our networks needs: a device, quick arithmetic, and export to int8 ONNX."""

import logging
import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_arithmetic() -> torch.autocast:
    """bfloat16 on a processor that has instructions for it, where it is several times as fast."""
    return torch.autocast("cpu", enabled=device().type == "cpu" and torch.cpu._is_avx512_bf16_supported())


def export(network: torch.nn.Module, example: dict[str, torch.Tensor], outputs: list[str], path: Path) -> None:
    """Save a network whose inputs are one article each, of any length."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact = Path(folder) / "exact.onnx"
        axes = {name: {1: "words"} for name in example}
        torch.onnx.export(
            network.cpu().eval(),
            tuple(example.values()),
            exact,
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=axes,
            dynamo=False,
        )
        # Seven-bit weights cannot overflow the sums on processors without VNNI, so all machines agree.
        logging.disable(logging.WARNING)  # it warns of each tensor of integers that it leaves alone
        try:
            quantize_dynamic(exact, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
