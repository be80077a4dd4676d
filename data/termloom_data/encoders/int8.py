"""An encoder's linear layers in 8-bit integers, for x86 processors.

Plain int8 costs alignment quality, because a few of BERT's channels are far larger than the rest. So each
channel's range is evened out between the inputs and the weights, as in SmoothQuant (Xiao et al.), and each
token gets a scale of its own. A token's rounding therefore doesn't depend on its batch.
"""

from collections.abc import Callable

import torch
from torch import nn

_LARGEST_WEIGHT = 63
"""AVX2 adds two products in 16 bits, which full-range weights would overflow."""
_ZERO_POINT = 128
_TINY = 1e-6


class Int8Linear(nn.Module):
    """A linear layer that multiplies in int8. `ranges` [inputs] is the usual size of each input channel."""

    def __init__(self, linear: nn.Linear, ranges: torch.Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()  # [outputs, inputs]
        self.smoothing = (weight.abs().amax(dim=0).clamp(min=_TINY) / ranges.clamp(min=0.1 * ranges.mean())).sqrt()
        weight = weight / self.smoothing
        self.scales = weight.abs().amax(dim=1).clamp(min=_TINY) / _LARGEST_WEIGHT
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().char(), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2) * self.smoothing
        largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
        steps = largest.clamp(min=_TINY) / (_ZERO_POINT - 1)
        # Flipping the top bit adds the zero point, and is faster than any cast from floats to unsigned bytes.
        rounded = rows.mul_(1 / steps).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(_ZERO_POINT)
        sums = torch.ops.onednn.qlinear_pointwise(
            rounded,
            1.0,
            _ZERO_POINT,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(self.bias, sums, steps, out=sums).unflatten(0, inputs.shape[:-1])


@torch.no_grad()
def quantise(network: nn.Module, probe: Callable[[], object]) -> None:
    """Replace the network's linear layers with int8 ones.

    `probe` runs the network once, to show the size of each channel. A layer that it doesn't reach stays as it is.
    """
    ranges: dict[nn.Module, torch.Tensor] = {}

    def measure(linear: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        ranges[linear] = inputs[0].flatten(0, -2).abs().amax(dim=0).clamp(min=_TINY)

    linears = {name: module for name, module in network.named_modules() if isinstance(module, nn.Linear)}
    for linear in linears.values():
        linear.register_forward_pre_hook(measure)
    probe()
    for name, linear in linears.items():
        if linear in ranges:
            network.set_submodule(name, Int8Linear(linear, ranges[linear]))
