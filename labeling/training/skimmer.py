"""Trains the skimmer, which guesses the sentence model's vector from a weighted sum of a text's word pieces."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from labeling.learned.model_files import SKIMMER
from labeling.text.vectors import MOST_CHARACTERS, MOST_TOKENS, SentenceEncoder, opening
from labeling.training.corpus import kept, read
from labeling.training.linking.background import DATA_SET, FIRST_DEV_DAY
from labeling.training.networks import export

# How many of each file's longest texts are taken.
SOURCES = {
    "train-guardian": 20_000,
    "unmapped-sky": 9000,
    "unmapped-us-outlets": 12_000,
    "train-bbc": 2000,
    "train-publishers": 7000,
    "train-specialists": 3000,
    "train-current-events": 5000,
    "unmapped-inshorts": 3000,
}
WIDTH, TABLE_WIDTH, SKETCH_WIDTH, CONTEXT_WIDTH, HIDDEN_WIDTH = 384, 320, 32, 64, 1024
TABLE_SCALE = 20  # gives the table's numbers about the size that the layers after it expect
WIDEST = 5  # standard deviations: a rare larger number would coarsen the whole table's rounding to a byte
BATCH, EPOCHS, RIDGE = 256, 8, 0.5
LEAST_VARIANCE = 1e-5  # in a direction that is hardly used


@dataclass(frozen=True)
class Demonstrations:
    """What the sentence model made of many texts."""

    pieces: torch.Tensor  # a row a text, padded with zeros
    vectors: torch.Tensor
    meanings: torch.Tensor  # a row a word piece: what it means alone, and what it adds to the texts that have it


def _openings(data: Path) -> list[str]:
    rows = []
    for name, count in SOURCES.items():
        found = read(data, f"categories/{name}")
        rows += sorted(found, key=lambda row: -min(MOST_CHARACTERS, len(row.get("text") or "")))[:count]
    rows += [row for row in read(data, DATA_SET) if row["published"] < FIRST_DEV_DAY]
    texts = [opening(row.get("text") or "", row.get("title") or "") for row in rows]
    random.Random(0).shuffle(texts)
    return texts


def demonstrate(texts: list[str]) -> Demonstrations:
    encoder = SentenceEncoder()
    size, (start, end) = encoder.tokenizer.get_vocab_size(), encoder.pieces("")[0]
    pieces, vectors = np.zeros((len(texts), MOST_TOKENS), np.int64), np.zeros((len(texts), WIDTH), np.float32)
    added, uses = np.zeros((size, WIDTH), np.float32), np.zeros((size, 1), np.float32)
    for row, text in enumerate(tqdm(texts, "sentence vectors")):
        [ids] = encoder.pieces(text)
        [states] = encoder.states(ids[None])
        pieces[row, : len(ids)], vectors[row] = ids, states.mean(axis=0)
        added[ids] += states - vectors[row]
        uses[ids] += 1
    lone = np.array([(start, piece, end) for piece in range(size)])
    alone = np.vstack([encoder.states(part).mean(axis=1) for part in np.array_split(lone, size // 128)])
    meanings = torch.cat([_standard(torch.tensor(part)) for part in (alone, added / (uses + 2))], 1)
    return Demonstrations(torch.tensor(pieces), functional.normalize(torch.tensor(vectors)), meanings)


def _standard(table: torch.Tensor) -> torch.Tensor:
    return (table - table.mean(0)) / table.std()


def _weighted_sum(pieces: torch.Tensor, table: torch.Tensor, worth: torch.Tensor) -> torch.Tensor:
    """Of each text's rows of the table. `worth` has the logarithm of each piece's weight."""
    weights = worth.masked_fill(pieces == 0, -1e4).softmax(1)
    if torch.onnx.is_in_onnx_export():
        return (weights[:, None] @ functional.embedding(pieces, table))[:, 0]
    return functional.embedding_bag(pieces, table, per_sample_weights=weights, mode="sum")  # far quicker to train


def _linear(given: int, width: int, weights: torch.Tensor | None = None) -> nn.Linear:
    """A layer that starts from these weights, or else from zeros."""
    layer = nn.Linear(given, width)
    layer.weight.data = torch.zeros(width, given) if weights is None else weights.contiguous()
    return layer


class Skimmer(nn.Module):
    """Weighs each piece by itself, its place, its neighbours and the text's subject, then sums and corrects.

    It starts as the ridge regression from the pieces' meanings, with rare and early pieces weighing most.
    """

    def __init__(self, shown: Demonstrations) -> None:
        super().__init__()
        counts = torch.bincount(shown.pieces.flatten(), minlength=len(shown.meanings))
        self.rarity = nn.Parameter(1.5 * (counts.sum() / (counts + 20)).log().clamp(min=0.5).log()[:, None] - 3)
        self.earliness = nn.Parameter((1 + 1.5 * torch.exp(-torch.arange(MOST_TOKENS) / 25)).log())
        with torch.no_grad():
            sums = _weighted_sum(shown.pieces, shown.meanings, self.rarity[shown.pieces, 0] + self.earliness)
        centred, usual = sums - sums.mean(0), shown.vectors.mean(0)
        covariance = centred.T @ centred + RIDGE * torch.eye(sums.shape[1])
        regression = torch.linalg.solve(covariance, centred.T @ (shown.vectors - usual))
        axes = torch.linalg.eigh(shown.vectors.T.cov()).eigenvectors[:, -TABLE_WIDTH:]
        self.table = nn.Parameter(TABLE_SCALE * (shown.meanings - sums.mean(0)) @ regression @ axes)
        self.widen = _linear(TABLE_WIDTH, WIDTH, axes)
        self.widen.bias.data = TABLE_SCALE * usual
        self.correct = nn.Sequential(
            nn.Dropout(0.05), nn.Linear(TABLE_WIDTH, HIDDEN_WIDTH), nn.GELU(), _linear(HIDDEN_WIDTH, WIDTH)
        )
        self.sketches = nn.Parameter(_standard(shown.meanings @ torch.pca_lowrank(shown.meanings, SKETCH_WIDTH)[2]))
        self.places = nn.Parameter(torch.zeros(MOST_TOKENS, CONTEXT_WIDTH))
        self.describe = nn.Linear(SKETCH_WIDTH + 3, CONTEXT_WIDTH)
        self.subject = nn.Linear(TABLE_WIDTH, CONTEXT_WIDTH)
        self.compare = nn.Linear(4 * CONTEXT_WIDTH, CONTEXT_WIDTH)
        self.weigh = _linear(CONTEXT_WIDTH, 1)
        self.spread = _linear(WIDTH, WIDTH, torch.eye(WIDTH)).requires_grad_(False)
        self.spread.bias.zero_()

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        length, rarity = pieces.shape[1], functional.embedding(pieces, self.rarity)[..., 0]
        worth = rarity + self.earliness[:length]
        subject = self.subject(_weighted_sum(pieces, self.table.detach(), worth.detach()))
        same = (pieces[:, :, None] == pieces[:, None]).float()
        facts = torch.stack([same.sum(-1).log(), same.tril(-1).amax(-1), rarity], -1)  # its count; whether it is new
        described = self.describe(torch.cat([functional.embedding(pieces, self.sketches), facts], -1))
        state = (described + self.places[:length]).relu()
        padded = functional.pad(state, (0, 0, 1, 1))
        state = (
            state + self.compare(torch.cat([padded[:, :-2], state, padded[:, 2:], state * subject[:, None]], -1)).relu()
        )
        summed = _weighted_sum(pieces, self.table, worth + self.weigh(state)[..., 0])
        return functional.normalize(self.spread(functional.normalize(self.widen(summed) + self.correct(summed))))


def _power(covariance: torch.Tensor, exponent: float, least: float = LEAST_VARIANCE) -> torch.Tensor:
    values, axes = torch.linalg.eigh(covariance)
    return axes * values.clamp(min=least) ** exponent @ axes.T


@torch.no_grad()
def spread_out(network: Skimmer, shown: Demonstrations) -> None:
    """A guess keeps close to its subject's average, so two guesses are more alike than the true vectors are.

    This gives them the true ones' mean and covariance, by the linear map that moves them least (Olkin and Pukelsheim,
    1982). Cosines then mean the same, whichever model made the vectors.
    """
    guesses = torch.cat([network.eval()(pieces) for pieces in shown.pieces.split(BATCH)])
    root, inverse_root = (_power(guesses.T.cov().double(), exponent) for exponent in (0.5, -0.5))
    between = inverse_root @ _power(root @ shown.vectors.T.cov().double() @ root, 0.5, 0) @ inverse_root
    network.spread.weight.copy_(between)
    network.spread.bias.copy_(shown.vectors.mean(0) - between.float() @ guesses.mean(0))


def fit(shown: Demonstrations, epochs: int = EPOCHS) -> Skimmer:
    torch.manual_seed(0)
    network = Skimmer(shown)
    rates = {"table": 0.04, "rarity": 0.01, "sketches": 0.01, "widen.weight": 3e-4}
    groups: list[dict[str, Any]] = [
        {"params": [weights], "lr": rates.get(name, 3e-3)} for name, weights in network.named_parameters()
    ]
    optimizer, steps = torch.optim.Adam(groups, eps=3e-6, fused=True), len(shown.pieces) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [one["lr"] for one in groups], epochs * steps, pct_start=0.1, anneal_strategy="linear"
    )
    for _ in tqdm(range(epochs), "skimmer"):
        for chosen in torch.randperm(len(shown.pieces))[: steps * BATCH].view(-1, BATCH):
            (1 - (network(shown.pieces[chosen]) * shown.vectors[chosen]).sum(1)).mean().backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    limit = WIDEST * network.table.data.std()
    network.table.data.clamp_(-limit, limit)
    return network


def train_skimmer(data: Path, work: Path, folder: Path) -> None:
    shown = kept(work / "skimmer.pickle", partial(demonstrate, _openings(data)))
    network = fit(shown)
    spread_out(network, shown)
    export(network, {"pieces": shown.pieces[:1]}, ["vector"], folder / SKIMMER)
