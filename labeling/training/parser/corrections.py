"""Mends the teacher's commonest mistakes with names, by a BERT model's second opinion and by consistency."""

import random
from collections import Counter, defaultdict

import torch
from tqdm import tqdm

from labeling.training.networks import fast_arithmetic
from labeling.training.parser.teacher import Lesson

SECOND_TEACHER = "dslim/bert-base-NER"
NAMES_ASKED = 7000
CONTEXT_WORDS = 7
BERT_TYPES = {"PER": "PERSON", "ORG": "ORG", "LOC": "PLACE"}
Name = tuple[str, ...]
Mention = tuple[Lesson, int, int, str]


def _mentions(lessons: list[Lesson]) -> dict[Name, list[Mention]]:
    mentions = defaultdict(list)
    for lesson in lessons:
        for start, end, kind in lesson.spans:
            if kind not in ("DATE", "NUMBER"):
                mentions[tuple(lesson.words[start:end])].append((lesson, start, end, kind))
    return mentions


def second_opinions(lessons: list[Lesson]) -> dict[Name, set[str]]:
    """The types that BERT gives each short or disputed name, in two of its contexts. "MISC" is any other type."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SECOND_TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(SECOND_TEACHER).eval()
    mentions = _mentions(lessons)
    disputed = [name for name, seen in mentions.items() if len(name) == 1 or len({m[3] for m in seen}) > 1]
    disputed = sorted((n for n in disputed if len(mentions[n]) > 1), key=lambda name: -len(mentions[name]))
    chance, questions = random.Random(0), []
    for name in disputed[:NAMES_ASKED]:
        for lesson, start, end, _ in chance.sample(mentions[name], 2):
            before = lesson.words[max(0, start - CONTEXT_WORDS) : start]
            questions.append((name, len(before), before + lesson.words[start : end + CONTEXT_WORDS]))
    questions.sort(key=lambda question: len(tokenizer.tokenize(" ".join(question[2]))))

    opinions = defaultdict(set)
    for at in tqdm(range(0, len(questions), 64), "second opinions"):
        batch = questions[at : at + 64]
        inputs = tokenizer([q[2] for q in batch], is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.no_grad(), fast_arithmetic():
            answers = model(**inputs).logits.argmax(-1).tolist()
        for row, (name, position, _) in enumerate(batch):
            if (pieces := inputs.word_to_tokens(row, position)) and answers[row][pieces.start]:
                label = model.config.id2label[answers[row][pieces.start]][2:]
                opinions[name].add(BERT_TYPES.get(label, "MISC"))
    return dict(opinions)


def correct(lessons: list[Lesson], opinions: dict[Name, set[str]], countries: set[str]) -> None:
    """Retype names in place, and mark the capitalised words that are a name elsewhere but were missed here."""
    votes = {name: Counter(mention[3] for mention in seen) for name, seen in _mentions(lessons).items()}
    capitalised = Counter(word for lesson in lessons for word in lesson.words if word[0].isupper())

    def settled(name: Name, kind: str) -> str:
        if " ".join(name) in countries and kind != "PERSON":
            return "PLACE"
        allowed = opinions.get(name)
        if not allowed:
            commonest, count = votes[name].most_common(1)[0]
            return commonest if count >= 0.7 * votes[name].total() else kind
        if "MISC" in allowed:
            allowed = allowed - {"MISC"} | {"GROUP", "EVENT", "PRODUCT", "WORK", "LAW"}
        if kind in allowed:
            return kind
        best = max(sorted(allowed), key=lambda other: votes[name][other])
        return best if votes[name][best] or "GROUP" not in allowed else kind

    for lesson in lessons:
        words = lesson.words
        spans = [
            (s, e, settled(n, kind) if (n := tuple(words[s:e])) in votes and kind not in ("DATE", "NUMBER") else kind)
            for s, e, kind in lesson.spans
        ]
        surnames = {words[e - 1] for s, e, kind in spans if kind == "PERSON" and e - s > 1} - countries
        spans = [(s, e, "PERSON" if e - s == 1 and words[s] in surnames else kind) for s, e, kind in spans]
        covered = {at for start, end, _ in spans for at in range(start, end)}
        for at, word in enumerate(words):
            if at in covered or not word[0].isupper() or not lesson.penn_tags[at].startswith("NNP"):
                continue
            seen = votes.get((word,))
            if word in surnames:
                spans.append((at, at + 1, "PERSON"))
            elif seen and seen.total() >= max(2, 0.25 * capitalised[word]) and (word,) in opinions:
                spans.append((at, at + 1, settled((word,), seen.most_common(1)[0][0])))
        lesson.spans = sorted(spans)
