"""The parser's network, and its training on the teacher's lessons."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from labeling.learned.model_files import PARSER, PARSER_WORDS
from labeling.text.parse import SPAN_TYPES, WordClass
from labeling.text.parser import BEGIN, CASE_HINTS, INSIDE, LAST, SPELLING_BUCKETS, UNIT, WordFeatures
from labeling.training.networks import export, fast_arithmetic
from labeling.training.parser.teacher import Lesson
from labeling.training.stock import load_stock

VOCABULARY_SIZE, WORD_WIDTH, SPELLING_WIDTH, WIDTH = 60_000, 64, 24, 128
DILATIONS = (1, 2, 1, 3)
BATCH, WINDOW, EPOCHS = 24, 96, 5
IGNORED = -100
HEADS = {"classes": len(WordClass), "starts": 2, "edges": 5, "types": len(SPAN_TYPES)}
PENN_CLASSES = {
    "NN": WordClass.NOUN,
    "NNS": WordClass.PLURAL,
    **dict.fromkeys(["NNP", "NNPS"], WordClass.PROPER),
    **dict.fromkeys(["JJ", "JJR", "JJS"], WordClass.ADJECTIVE),
    **dict.fromkeys(["VB", "VBD", "VBP", "VBZ"], WordClass.VERB),
    **dict.fromkeys(["VBG", "VBN"], WordClass.PARTICIPLE),
    "CD": WordClass.NUMBER,
    **dict.fromkeys([".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "_SP"], WordClass.PUNCTUATION),
}
SMALL_IN_TITLES = frozenset("a an and as at but by for if in of on or the to vs".split())


class Network(nn.Module):
    """Embeddings of each word and its spelling, residual convolutions, and four answers for each word."""

    def __init__(self, word_vectors: torch.Tensor) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(word_vectors, freeze=False, sparse=True)
        self.spelling = nn.Embedding(SPELLING_BUCKETS, SPELLING_WIDTH)
        self.hints = nn.Embedding(CASE_HINTS, 8)
        nn.init.normal_(self.spelling.weight, std=0.1)
        self.mix = nn.Linear(WORD_WIDTH + 4 * SPELLING_WIDTH + 8, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in DILATIONS)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.heads = nn.Linear(WIDTH, sum(HEADS.values()))

    def forward(self, features: torch.Tensor) -> list[torch.Tensor]:
        parts = [
            self.words(features[..., 0]),
            self.spelling(features[..., 1:5]).flatten(2),
            self.hints(features[..., 5]),
        ]
        state = self.mix(torch.cat(parts, -1)).relu()
        for reach, norm, layer in zip(DILATIONS, self.norms, self.layers, strict=True):
            here = norm(state)
            padded = functional.pad(here, (0, 0, reach, reach))
            state = state + layer(torch.cat([padded[:, : -2 * reach], here, padded[:, 2 * reach :]], -1)).relu()
        return [part.log_softmax(-1) for part in self.heads(state).float().split(list(HEADS.values()), -1)]


def _word_vectors(lessons: list[Lesson]) -> tuple[list[str], torch.Tensor]:
    """The commonest words, each starting from the main components of the teacher's vector for it."""
    counts = Counter(word for lesson in lessons for word in lesson.words)
    spelled = {word.lower(): word for word, _ in reversed(counts.most_common())}
    totals: Counter[str] = Counter()
    for word, count in counts.items():
        totals[word.lower()] += count
    known = load_stock("en_core_web_md").vocab
    vocabulary = [w for w, count in totals.most_common() if count > 1 or known.has_vector(spelled[w])][:VOCABULARY_SIZE]
    vectors = functional.normalize(torch.tensor(np.array([known.get_vector(spelled[word]) for word in vocabulary])))
    reduced = vectors @ torch.pca_lowrank(vectors, WORD_WIDTH)[2]
    return vocabulary, torch.cat([torch.zeros(1, WORD_WIDTH), 0.5 * reduced / reduced.std()])


def _examples(lesson: Lesson, features: WordFeatures, chance: random.Random) -> np.ndarray:
    """A row a word: the network's input, then its four right answers."""
    words = list(lesson.words)
    body_start = words.index("\n") + 1 if lesson.has_headline and "\n" in words else 0
    if not lesson.has_headline and len(words) < 32 and chance.random() < 0.25:
        body_start = len(words)  # a short abstract stands in for a headline
    if chance.random() < 0.5:
        for at, word in enumerate(words[:body_start]):
            if word not in SMALL_IN_TITLES and word != "n't":
                words[at] = word[0].upper() + word[1:]
    answers = np.zeros((len(words), 4), np.int64)
    answers[:, 0] = [PENN_CLASSES.get(tag, WordClass.OTHER) for tag in lesson.penn_tags]
    answers[:, 1], answers[:, 3] = lesson.sentence_starts, IGNORED
    for start, end, kind in lesson.spans:
        answers[start:end, 2] = [UNIT] if end - start == 1 else [BEGIN, *[INSIDE] * (end - start - 2), LAST]
        answers[start:end, 3] = SPAN_TYPES.index(kind)
        if start < body_start + 3 and kind == "PLACE" and chance.random() < 0.2:  # a dateline
            words[start:end] = map(str.upper, words[start:end])
    return np.hstack([features(words, body_start), answers]).astype(np.int32)


def round_before_widening(path: Path) -> None:
    """Each layer sets a word's state beside its neighbours', and rounds all three to bytes. The other way round gives
    the same bytes for a third of the rounding and a quarter of the copying."""
    model = onnx.load(path)
    nodes = list(model.graph.node)
    for pad in [node for node in nodes if node.op_type == "Pad"]:
        state = pad.input[0]
        [joining] = [node for node in nodes if node.op_type == "Concat" and state in node.input]
        [rounding] = [node for node in nodes if joining.output[0] in node.input]
        joining.output[0], rounded = rounding.output[0], f"{state} in bytes"
        rounding.input[0], rounding.output[0] = state, rounded
        pad.input[0], pad.input[2], joining.input[1] = rounded, rounding.output[2], rounded
        nodes.remove(rounding)
        nodes.insert(nodes.index(pad), rounding)
    for product in (node for node in nodes if node.op_type == "MatMulInteger"):
        del product.input[3]  # the weights' zero points, which are all 0 and would still be corrected for
    model.graph.CopyFrom(
        onnx.helper.make_graph(nodes, "parser", model.graph.input, model.graph.output, model.graph.initializer)
    )
    onnx.save(model, path)


def train_student(lessons: list[Lesson], folder: Path, epochs: int = EPOCHS) -> None:
    torch.manual_seed(0)
    chance = random.Random(0)
    vocabulary, vectors = _word_vectors(lessons)
    features, network = WordFeatures(vocabulary), Network(vectors)
    dense = [weight for name, weight in network.named_parameters() if not name.startswith("words")]
    optimizers = [torch.optim.AdamW(dense, fused=True), torch.optim.SparseAdam(network.words.parameters())]
    steps = sum(len(lesson.words) for lesson in lessons) // (BATCH * WINDOW)
    schedules = [
        torch.optim.lr_scheduler.OneCycleLR(o, 4e-3, epochs * steps, pct_start=0.05, cycle_momentum=False)
        for o in optimizers
    ]
    # Hiding rarer words now and then teaches the network to tell a new name by its spelling and context.
    hidden_share = (0.5 * torch.arange(len(vectors)) / len(vectors)).sqrt().clamp(0.02, 0.45)
    for epoch in range(epochs):
        chance.shuffle(lessons)
        rows = np.vstack([_examples(lesson, features, chance) for lesson in lessons])[: steps * BATCH * WINDOW]
        windows = torch.from_numpy(rows).view(-1, WINDOW, rows.shape[1])
        progress, recent = tqdm(torch.randperm(len(windows)).view(-1, BATCH), f"parser, pass {epoch + 1}"), 0.0
        for chosen in progress:
            inputs, answers = windows[chosen].long().split([6, 4], -1)
            inputs[..., 0] *= torch.rand(BATCH, WINDOW) > hidden_share[inputs[..., 0]]
            with fast_arithmetic():
                outputs = network(inputs)
            losses = [
                functional.nll_loss(output.flatten(0, 1), answer.flatten(), reduction="sum") / (BATCH * WINDOW)
                for output, answer in zip(outputs, answers.unbind(-1), strict=True)
            ]
            loss = 0.5 * losses[0] + 0.5 * losses[1] + losses[2] + losses[3]
            loss.backward()
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
            recent += 0.01 * (loss.item() - recent)
            progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
    export(network, {"features": inputs[:1]}, list(HEADS), folder / PARSER)
    round_before_widening(folder / PARSER)
    (folder / PARSER_WORDS).write_text(json.dumps(vocabulary, ensure_ascii=False, separators=(",", ":")), "utf-8")
