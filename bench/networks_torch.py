"""networks_torch.py FOLDER: writes PyTorch's answers for tests/unit/learn_networks.c (tests/data/networks).

It also lends its networks to bench/networks. They take batches of equally long token rows.
"""
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Cnn(nn.Module):
    def __init__(self, inputs: int, width: int, filters: int, widths: list[int], layers: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Embedding(inputs, width)
        self.filters = nn.ModuleList(nn.Conv1d(width, filters, taps) for taps in widths)
        self.head = head([filters * len(widths)] + [filters] * (layers - 1) + [1], dropout)

    def forward(self, tokens: Tensor) -> Tensor:
        rows = self.table(tokens).transpose(1, 2)
        sums = [bank(functional.pad(rows, (bank.kernel_size[0] - 1, 0))) for bank in self.filters]
        return self.head(torch.cat([each.max(2).values for each in sums], 1).relu())

    def in_our_order(self) -> list[Tensor]:
        banks = [bank.weight.permute(2, 0, 1) for bank in self.filters]
        return [self.table.weight, *banks, *(bank.bias for bank in self.filters), *head_weights(self.head)]


class Lstm(nn.Module):
    def __init__(self, inputs: int, width: int, units: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Embedding(inputs, width)
        self.cells = nn.LSTM(width, units, layers, batch_first=True)
        self.head = head([units, 1], dropout)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.cells(self.table(tokens))[1][0][-1])

    def in_our_order(self) -> list[Tensor]:
        """PyTorch's second bias per layer is left out."""
        layers = [weights for layer in self.cells.all_weights for weights in layer[:3]]
        return [self.table.weight, *layers, *head_weights(self.head)]


class Mlp(nn.Module):
    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.head = head(sizes, 0)

    def forward(self, rows: Tensor) -> Tensor:
        return self.head(rows)

    def in_our_order(self) -> list[Tensor]:
        return head_weights(self.head)


def head(sizes: list[int], dropout: float) -> nn.Sequential:
    layers = [[nn.ReLU(), nn.Dropout(dropout), nn.Linear(n_in, n_out)] for n_in, n_out in zip(sizes, sizes[1:])]
    return nn.Sequential(*[part for layer in layers for part in layer][1:])


def head_weights(layers: nn.Sequential) -> list[Tensor]:
    return [weights for part in layers if isinstance(part, nn.Linear) for weights in (part.weight.T, part.bias)]


def set_weights(network: Any, values: Tensor) -> None:
    with torch.no_grad():
        for weights in network.parameters():
            weights.zero_()
        for weights in network.in_our_order():
            weights.copy_(values[:weights.numel()].reshape(weights.shape))
            values = values[weights.numel():]


def answers(network: Any, examples: list[Tensor], classes: int) -> list[float]:
    """Each example's probabilities, the loss, and its gradient. The tests make the same weights and examples."""
    waves = torch.sin(0.37 * torch.arange(1000, dtype=torch.float64) ** 2 + 1)
    set_weights(network.double(), (90 * waves).round() / 128)
    margins = torch.cat([network(example[None]) for example in examples])
    if classes == 2:
        margins = functional.pad(margins, (1, 0))
    index = torch.arange(len(examples))
    loss = (functional.cross_entropy(margins, index % classes, reduction="none") * (index + 1) / 4).sum()
    loss.backward()
    for weights in network.parameters():
        weights.data = weights.grad
    probabilities = margins.softmax(1)[:, int(classes == 2):]
    return [*probabilities.flatten().tolist(), loss.item(),
            *torch.cat([weights.flatten() for weights in network.in_our_order()]).tolist()]


def main() -> None:
    tokens = [(torch.arange(length) ** 2 + 3 * length) % 7 for length in (5, 1, 9, 2, 9, 6)]
    dense = [torch.cos(torch.arange(4, dtype=torch.float64) * 1.7 + row) for row in range(6)]
    sparse = [values * ((torch.arange(4) + row) % 3 > 0) for row, values in enumerate(dense)]
    cases = {"cnn": (Cnn(7, 3, 4, [2, 3], 2, 0), tokens, 2), "lstm": (Lstm(7, 2, 3, 2, 0), tokens, 2),
             "dense": (Mlp([4, 5, 5, 3]), dense, 3), "sparse": (Mlp([4, 5, 1]), sparse, 2)}
    for name, (network, examples, classes) in cases.items():
        numbers = [f"{number:.6f}" for number in answers(network, examples, classes)]
        lines = [" ".join(numbers[first:first + 12]) + "\n" for first in range(0, len(numbers), 12)]
        Path(sys.argv[1], f"{name}.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
