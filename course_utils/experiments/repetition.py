"""Does repetition feed itself in a real language model? Measured once, and stored."""

import json
from pathlib import Path
from typing import Any

import torch

from ..models.metrics import repeated_ngrams
from ..support.files import write_file
from ..support.layout import CourseError
from .pretrained import NAME, load_pretrained
from .store import REPETITION_FORMAT, rounded

MOST_COPIES, NEW_TOKENS, SAMPLES = 5, 60, 5
# Written before any of them was tried, and all are reported.
SENTENCES = (
    "The baker opened his shop before sunrise.",
    "A cold wind blew across the empty square.",
    "Our train was delayed by an hour.",
    "The children built a bridge out of sticks.",
    "She found an old coin in the garden.",
    "The museum is closed on Mondays.",
    "He forgot to bring his umbrella again.",
    "Two doctors argued about the results.",
    "The river rose quickly after the storm.",
    "My neighbour plays the violin at night.",
    "Prices fell for the third month in a row.",
    "Somebody left a ladder against the wall.",
)


@torch.no_grad()
def measure_repetition(sentence: str, tokenizer: Any, model: Any) -> dict[str, Any]:
    """For 0 to MOST_COPIES earlier sentences, the probability of each token of this one."""
    ids = tokenizer(" " + sentence.strip()).input_ids
    if not sentence.strip() or len(ids) > 100:
        raise ValueError("sentence must have from 1 to 100 tokens")

    def after(earlier: list[str]) -> list[float]:
        context = tokenizer("".join(" " + each.strip() for each in earlier)).input_ids
        row = torch.tensor([tokenizer.bos_token_id, *context, *ids])
        p = model(row[None]).logits[0, :-1].softmax(-1)  # position t predicts token t + 1
        return p.gather(1, row[1:, None])[-len(ids) :, 0].tolist()

    others = [each for each in SENTENCES if each != sentence]
    counts = range(MOST_COPIES + 1)
    return {
        "sentence": sentence,
        "tokens": [tokenizer.decode([token]) for token in ids],
        "after_copies": [after([sentence] * count) for count in counts],
        "after_others": [after(others[:count]) for count in counts],  # the control
    }


def continuations(sentence: str, tokenizer: Any, model: Any) -> dict[str, Any]:
    """A greedy continuation and a sampled one, with each way's share of repeated 4-grams."""
    prompt = tokenizer(sentence, return_tensors="pt")
    # Otherwise most greedy loops are only empty lines.
    line_breaks = [[token] for token in range(len(tokenizer)) if "\n" in tokenizer.decode([token])]
    lengths = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    ways = {
        "greedy": {},
        "sampled": {"do_sample": True, "top_k": 0, "num_return_sequences": SAMPLES},
    }
    found = {}
    for way, options in ways.items():
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(SENTENCES.index(sentence))
            rows = model.generate(
                **prompt, **lengths, **options, bad_words_ids=line_breaks, pad_token_id=0
            )
        written = rows[:, -NEW_TOKENS:].tolist()
        repeats = sum(repeated_ngrams(row, 4) for row in written) / len(written)
        found[way] = {"text": tokenizer.decode(written[0]), "repeats": repeats / (NEW_TOKENS - 3)}
    return found


def measure_and_store(path: Path) -> None:
    tokenizer, model = load_pretrained()
    if model is None:
        raise CourseError(f"`course sweep repetition` needs the transformers package and {NAME}.")
    sentences = [
        measure_repetition(each, tokenizer, model) | continuations(each, tokenizer, model)
        for each in SENTENCES
    ]
    stored = {"format": REPETITION_FORMAT, "model": NAME, "sentences": rounded(sentences)}
    write_file(path, f"{json.dumps(stored)}\n".encode())
