"""The networks in plain PyTorch: the peers of bench/networks.py, and the tests' reference."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

COUNTS, SLOTS = 13, 26


class Forecaster(nn.Module):
    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, layers)
        self.head = nn.Linear(hidden, 1)

    def forward(self, windows: Tensor) -> Tensor:
        """`windows` are by time step, then sample."""
        predictions: Tensor = self.head(self.lstm(windows)[0][-1])
        return predictions[:, 0]

    def optimisers(self, rate: float) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), rate, fused=True)]


def cheap_dropout(units: Tensor) -> Tensor:
    """Drops half, with eight units to each random number."""
    words = torch.empty(units.numel() // 8, dtype=torch.int64, device=units.device)
    kept = words.random_().view(torch.uint8).view(units.shape).bitwise_and_(2)
    return units * kept.to(units.dtype)


def linear_layers(widths: Sequence[int]) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths))


class ClickModel(nn.Module):
    """All slots are in one table. `dropout` is "none", "stock" or "cheap"."""

    pairs: Tensor

    def __init__(
        self,
        model: str,
        rows: int,
        wide_rows: int,
        dim: int,
        hidden: Sequence[int],
        dropout: str = "none",
        sparse: bool = True,
    ) -> None:
        super().__init__()
        self.model, self.dropout = model, dropout
        self.embedding = nn.Embedding(rows, dim, sparse=sparse)
        nn.init.uniform_(self.embedding.weight, -0.05, 0.05)
        features = SLOTS * dim + COUNTS
        if model == "wdl":
            self.wide = nn.Embedding(wide_rows, 1, sparse=sparse)
            nn.init.uniform_(self.wide.weight, -0.05, 0.05)
        elif model == "dcn":
            self.cross = nn.ParameterDict(
                {
                    "weight": torch.randn(6, features) / features**0.5,
                    "bias": torch.zeros(6, features),
                    "output_weight": torch.randn(1, features) / features**0.5,
                }
            )
        else:
            self.bottom = linear_layers([COUNTS, 512, 256, dim])
            lower, upper = torch.tril_indices(SLOTS + 1, SLOTS + 1, -1)
            self.register_buffer("pairs", lower * (SLOTS + 1) + upper, persistent=False)
            features = dim + len(lower)
        self.top = linear_layers([features, *hidden, 1])

    def forward(self, counts: Tensor, rows: Tensor, wide_rows: Tensor) -> Tensor:
        embedded = self.embedding(rows)
        if self.model == "dlrm":
            for layer in self.bottom:
                counts = layer(counts).relu_()
            vectors = torch.cat([counts[:, None], embedded.to(counts.dtype)], 1)
            dots = torch.bmm(vectors, vectors.transpose(1, 2)).flatten(1)
            return self.tower(torch.cat([counts, dots.index_select(1, self.pairs)], 1))
        features = torch.cat([embedded.flatten(1), counts], 1)
        if self.model == "wdl":
            return torch.add(self.tower(features), self.wide(wide_rows).sum((1, 2)))
        crossed = features
        for weight, bias in zip(self.cross["weight"], self.cross["bias"], strict=True):
            crossed = torch.addcmul(crossed + bias, features, crossed @ weight[:, None])
        return torch.add(self.tower(features), crossed @ self.cross["output_weight"][0])

    def tower(self, units: Tensor) -> Tensor:
        *hidden, last = self.top
        for layer in hidden:
            units = layer(units).relu_()
            if self.dropout != "none":
                units = (
                    cheap_dropout(units)
                    if self.dropout == "cheap"
                    else torch.dropout(units, 0.5, True)
                )
        logits: Tensor = last(units)
        return logits[:, 0]

    def optimisers(self, rate: float) -> list[torch.optim.Optimizer]:
        """The dense layers' first."""
        if self.model == "dlrm":
            return [torch.optim.SGD(self.parameters(), rate)]
        tables = [part.weight for part in self.children() if isinstance(part, nn.Embedding)]
        dense = [one for one in self.parameters() if not any(one is table for table in tables)]
        of_tables = torch.optim.SparseAdam if self.embedding.sparse else torch.optim.Adam
        return [
            torch.optim.Adam(dense, rate, eps=1e-7, fused=True),
            of_tables(tables, rate, eps=1e-7),
        ]


def learn(loss: Tensor, optimisers: Sequence[torch.optim.Optimizer]) -> None:
    torch.autograd.backward(loss)
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()
