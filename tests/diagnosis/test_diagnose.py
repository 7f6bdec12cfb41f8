"""`diagnose` on models small enough that the right verdict is known exactly."""

import itertools
import json
import random
import time
import tracemalloc
import zlib

import numpy as np
import pytest
import torch

from course_utils import diagnose

EOS, SIZE = 2, 12


def make_pairs(count=60):
    draw = random.Random(0)
    sources = [[draw.randrange(3, SIZE) for _ in range(10)] for _ in range(count)]
    return [(source, [*source, EOS]) for source in sources]


PAIRS = make_pairs()


class Copier:
    """Copies its source. It errs on a share of steps: `slip` on a true prefix, else `lost`."""

    def __init__(self, slip=0.0, lost=0.0, late=0.0):
        self.slip, self.lost, self.late = slip, lost, late

    def next_token(self, source, prefix):
        t = len(prefix)
        if t >= len(source):
            return EOS
        rate = (self.slip if prefix == source[:t] else self.lost) + self.late * t
        errs = zlib.crc32(bytes([*source, t])) / 2**32 < rate
        return 3 + (source[t] - 2) % (SIZE - 3) if errs else source[t]

    def score(self, source, target):
        return 5.0 * np.eye(SIZE)[[self.next_token(source, target[:t]) for t in range(len(target))]]

    def generate(self, source, prefix):
        output = list(prefix)
        while output[-1:] != [EOS]:
            output.append(self.next_token(source, output))
        return output[len(prefix) :]


FRAGILE = Copier(slip=0.08, lost=0.9)


def verdict(score=FRAGILE.score, generate=FRAGILE.generate, pairs=PAIRS, **options):
    return diagnose(score, generate, pairs, eos=EOS, **options).verdict


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (Copier(), "healthy"),
        (Copier(slip=0.02, lost=0.02), "healthy"),
        (FRAGILE, "exposure-bias"),
        (Copier(slip=0.5, lost=0.5), "weak-model"),
        (Copier(late=0.06), "weak-model"),  # a falling curve, and the control falls with it
    ],
)
def test_sound_paths(model, expected):
    assert verdict(model.score, model.generate) == expected


@pytest.mark.parametrize(
    "score",
    [
        lambda s, y: np.eye(SIZE)[y],
        lambda s, y: FRAGILE.score(s, y) + np.eye(SIZE)[[*y[1:], EOS]],
        lambda s, y: FRAGILE.score(s, y) + np.eye(SIZE)[y].mean(0),
        lambda s, y: FRAGILE.score(s, y) + 9 * np.eye(SIZE)[[0] * (len(y) - 1) + [EOS]],
        lambda s, y: FRAGILE.score(s, y) * np.nan,
        lambda s, y, noise=np.random.default_rng(0): noise.random((len(y), SIZE)),  # noqa: B008
    ],
    ids=["unshifted", "sees the next", "pools over time", "sees the length", "NaN", "dropout"],
)
def test_a_broken_forced_path(score):
    assert verdict(score=score) == "harness"


def test_a_broken_serving_path():
    calls = itertools.count()
    assert verdict(generate=lambda s, p: [3 + next(calls) % 7, EOS]) == "harness"
    assert verdict(generate=lambda s, p: [*s, EOS][len(p) :]) == "harness"
    forced = lambda s, p: FRAGILE.score(s, [*s, EOS]).argmax(1)[len(p) :]  # noqa: E731
    assert verdict(generate=forced) == "harness"


@pytest.mark.parametrize(
    "generate",
    [
        lambda s, p: FRAGILE.generate(s[::-1], p),
        lambda s, p: FRAGILE.generate(s[:6], p),
        lambda s, p: FRAGILE.generate(s, []),
        lambda s, p: p + FRAGILE.generate(s, p),
        lambda s, p: [1, *FRAGILE.generate(s, p)],
        lambda s, p: [99, 99, EOS],
        lambda s, p: [],
    ],
    ids=["reversed", "cut", "no prefix", "echo", "start token", "other vocabulary", "silent"],
)
def test_paths_that_disagree(generate):
    assert verdict(generate=generate) == "mismatch"


@pytest.mark.parametrize(
    "form",
    [
        lambda logits: logits.tolist(),
        lambda logits: torch.tensor(logits, requires_grad=True),
        lambda logits: torch.tensor(logits).bfloat16(),
        lambda logits: np.where(logits > 0, 0, -np.inf),
    ],
)
def test_forms_of_logits(form):
    assert verdict(score=lambda s, y: form(FRAGILE.score(s, y))) == "exposure-bias"


@pytest.mark.parametrize("form", [torch.tensor, iter, lambda y: y[:-1], lambda y: [*y, 0, 0]])
def test_forms_of_output(form):
    assert verdict(generate=lambda s, p: form(FRAGILE.generate(s, p))) == "exposure-bias"


def test_evidence_that_cannot_decide():
    assert verdict(pairs=PAIRS[:5]) == "inconclusive"
    assert verdict(pairs=[(PAIRS[0][0], target) for _, target in PAIRS]) == "inconclusive"


def test_the_report_holds_the_evidence_the_plot_and_the_advice():
    report = diagnose(FRAGILE.score, FRAGILE.generate, PAIRS)
    for k, accuracy in report.probe.after.items():
        assert accuracy[k] == report.probe.forced[k]
        assert accuracy[9] < report.probe.forced[9] - 0.1
    assert "still be right" in str(report) and report.advice in str(report)
    assert "<img" in report._repr_html_()


def test_an_output_cut_off_without_an_end_is_reported():
    report = diagnose(FRAGILE.score, lambda s, p: [3] * 50, PAIRS)
    assert "have no end token" in str(report)


def test_the_report_shows_exact_match_lengths_the_worst_and_the_first_disagreement():
    sound = Copier()

    def serve(source, prefix):
        odd = source is PAIRS[7][0] or source is PAIRS[9][0]
        return [*source[:6], 1, 1, 1, EOS][len(prefix) :] if odd else sound.generate(source, prefix)

    report = diagnose(sound.score, serve, PAIRS)
    assert report.exact_match == 58 / 60 and report.target_length == 11
    assert report.output_length == pytest.approx(11 - 2 / 60)
    assert [example.pair for example in report.worst] == [7, 9]
    first = report.first_disagreement
    assert (first.pair, first.position) == (7, 6)
    assert (first.score_says, first.generate_says) == (f"token {PAIRS[7][0][6]}", "token 1")


def test_users_text_stays_text_and_the_report_is_plain_json(tmp_path):
    odd = "<img src=x> $a$ \x1b[2J é"
    pairs = [((odd, tuple(source)), target) for source, target in PAIRS]
    report = diagnose(
        lambda s, y: FRAGILE.score(list(s[1]), y),
        lambda s, p: FRAGILE.generate(list(s[1])[::-1], p),
        pairs,
        decode=lambda ids: odd,
    )
    assert "<img src=x" not in report._repr_html_() and "&lt;img src=x" in report._repr_html_()
    assert "\x1b" not in str(report) and "é" in str(report)
    report.save(tmp_path / "report.json")
    saved = json.loads((tmp_path / "report.json").read_text(), parse_constant=pytest.fail)
    assert saved["format"] == 1 and saved["worst"][0]["output"] == odd
    assert saved["findings"][0]["name"] == report.findings[0].name


def test_memory_stays_near_two_tables_of_logits():
    vocabulary, pairs = 128_000, [([n] * 30, [n] * 30 + [EOS]) for n in range(3, 5)]

    def score(source, target):
        logits = np.zeros((len(target), vocabulary), np.float32)
        logits[range(len(target)), [*source, EOS][: len(target)]] = 20
        return logits

    tracemalloc.start()
    try:
        diagnose(score, lambda s, p: [*s, EOS][len(p) :], pairs)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * 31 * vocabulary * 4


def spin(source, prefix):
    while True:
        pass


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"pairs": []}, "pairs is empty"),
        ({"pairs": [([3], [3])]}, r"pairs\[0\] must end at its only eos"),
        ({"pairs": [([3], "ab")]}, "flat list of token ids"),
        ({"pairs": [[3, 4, 2]]}, r"must be \(source, target\)"),
        ({"score": lambda s, y: np.zeros((1, len(y), SIZE))}, r"\(11, V\).*\(1, 11, 12\)"),
        ({"score": lambda s, y: np.zeros((len(y), 4))}, "4 columns"),
        ({"score": None}, "score must be a function"),
        ({"generate": lambda s, p: None}, "flat list of token ids"),
        ({"generate": lambda s, p: [[3, 2]]}, "flat list of token ids"),
        ({"generate": lambda s, p: itertools.repeat(3)}, "never ends"),
        ({"generate": spin, "timeout": 0.5}, "generate took longer than timeout = 0.5"),
        ({"score": lambda s, y: time.sleep(0.3), "timeout": 0.1}, "score took longer"),
        ({"timeout": 0}, "timeout must be"),
        ({"timeout": "30"}, "timeout must be"),
        ({"decode": {}}, "decode must be a function"),
        ({"generate_batch": lambda sources: [[EOS]]}, "one output for each source"),
        ({"pairs": [([3], [5, 1]), ([4], [6, 7, 1])]}, "try eos=1"),
        ({"pairs": [([3], [5, 1, 0, 0]), ([4], [6, 7, 8, 1])]}, "try eos=1"),
    ],
)
def test_bad_input_gets_a_message(changed, message):
    with pytest.raises((ValueError, TypeError), match=message):
        verdict(**changed)
