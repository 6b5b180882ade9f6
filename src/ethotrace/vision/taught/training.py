"""Fitting the student's weights."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ethotrace.model import Array
from ethotrace.vision.taught.network import LAYERS, Network, forward

SHARPNESS = 3  # a factor on the answer, so that a few steps are enough to become sure
LEARNING_RATE = 0.015  # at the peak of each round


class Student(nn.Module):
    """The network while it learns. Each round of `learn` goes on from the last."""

    def __init__(self) -> None:
        super().__init__()
        with torch.random.fork_rng():
            torch.manual_seed(0)
            self.convolutions = nn.ModuleDict(
                {
                    name: nn.Conv2d(
                        x.inputs, x.outputs, 3, padding=x.dilation, dilation=x.dilation, bias=False
                    )
                    for name, x in LAYERS.items()
                }
            )
            self.norms = nn.ModuleDict({name: nn.BatchNorm2d(x.outputs) for name, x in LAYERS.items()})
            self.answer = nn.Conv2d(LAYERS["fine_out"].outputs, 1, 1)
        nn.init.constant_(self.answer.bias, -1.0)
        self.to(memory_format=torch.channels_last)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        last = forward(
            x.contiguous(memory_format=torch.channels_last),
            lambda name, x: self.norms[name](self.convolutions[name](x)).relu_(),
            lambda x: functional.avg_pool2d(x, 2),
            lambda x: functional.interpolate(x, scale_factor=2),
        )
        return SHARPNESS * self.answer(last)[:, 0]

    def learn(self, batches: Iterable[tuple[Array, Array, Array]], steps: int) -> Network:
        """Each of the `steps` batches has the inputs, the body's share of each pixel, and each pixel's weight."""
        self.train()
        optimiser = torch.optim.AdamW(self.parameters(), LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.15)
        for batch in batches:
            x, share, weight = map(torch.from_numpy, batch)
            loss = functional.binary_cross_entropy_with_logits(self(x), share, weight)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        return self.network()

    def network(self) -> Network:
        self.eval()
        weights = {
            "answer": SHARPNESS * self.answer.weight.flatten(),
            "answer_bias": SHARPNESS * self.answer.bias,
        }
        for name in LAYERS:
            fused = fuse_conv_bn_eval(self.convolutions[name], self.norms[name])
            weights |= {name: fused.weight, f"{name}_bias": fused.bias}
        return Network({name: np.array(x.detach().numpy(), order="C") for name, x in weights.items()})
