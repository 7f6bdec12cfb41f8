"""Each fault that `diagnose` names, put into a model made of rules."""

import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest

from course_utils import diagnose
from course_utils.diagnosis.findings import FAULTS, finding
from course_utils.diagnosis.report import Report
from course_utils.support import layout

EOS, UNKNOWN, SIZE, LIMIT = 2, 3, 40, 30


def examples(seed=0, symbols=range(10, SIZE)):
    chance = random.Random(seed)
    sources = [chance.choices(symbols, k=chance.randint(7, 14)) for _ in range(30)]
    return [(source, [*source[::-1], EOS]) for source in sources]


class Spelled(list):
    """A source that prints as text, in which 10 is the unknown token."""

    def __str__(self):
        return " ".join("<unk>" if token == 10 else f"w{token}" for token in self)


def luck(*things):
    return random.Random(repr(things))


def reverser(source, said):
    """The token that it prefers."""
    return source[-1 - len(said)] if len(said) < len(source) else EOS


def row_for(token):
    row = np.linspace(0, 0.1, SIZE)
    row[4 + token % 5], row[token] = 4, 9
    return row


def scoring(rule, change=lambda row: row):
    return lambda source, target: [
        change(row_for(rule(source, target[:t]))) for t in range(len(target))
    ]


def serving(rule, banned=lambda said: [], limit=lambda source, prefix: LIMIT, stop=EOS):
    def generate(source, prefix):
        said = list(prefix)
        while stop not in said and len(said) < limit(source, prefix):
            row = row_for(rule(source, said))
            row[banned(said)] = -np.inf
            said.append(int(row.argmax()))
        return said[len(prefix) :]

    return generate


def model(rule):
    return {"score": scoring(rule), "generate": serving(rule)}


def served(rule=reverser, **settings):
    return {"generate": serving(rule, **settings)}


def examine(pairs=None, **changed):
    return diagnose(**{**model(reverser), **changed}, pairs=pairs or examples())


def names(report):
    return [found.name for found in report.findings]


def erring(rate, seed=0):
    """Its errors have nothing to do with its prefix."""

    def rule(source, said):
        chance = luck(seed, source, len(said))
        errs = len(said) < len(source) and chance.random() < rate
        return chance.randrange(10, SIZE) if errs else reverser(source, said)

    return rule


def derailed(source, said):
    on_track = said == source[::-1][: len(said)] and (len(said) != 2 or source[0] % 2)
    return reverser(source, said) if on_track or len(said) >= len(source) else 9


def skipper(source, said):
    skips = source[0] % 2 and len(said) >= 2 and said[2:3] != [source[-3]]
    return reverser(source, [0, *said] if skips else said)


def paraphraser(source, said):
    """It often opens with two words of its own, in place of the reference's three."""
    if source[0] % 4 and said[:1] in ([], [8]):
        return 8 if len(said) < 2 else reverser(source, [0, *said])
    return reverser(source, said)


def is_paraphrase(source, output, target):
    return output in (target, [8, 8, *target[3:]])


def forgetful(source, prefix):
    said = [reverser(source, prefix)]
    while EOS not in said and len(said) < LIMIT:
        said.append(reverser(source, []))
    return said


def seen_after(said, n):
    grams = zip(*(said[i:] for i in range(n)), strict=False)
    return [gram[-1] for gram in grams if list(gram[:-1]) == said[len(said) - n + 1 :]]


def no_end(row):
    return row - 20 * (np.arange(SIZE) == EOS)


def chatters(source, said):
    return 10 + len(said) % 7 if EOS in said else reverser(source, said)


def batched(change):
    alone = serving(reverser)
    return {"generate_batch": lambda sources: change(sources, [alone(s, []) for s in sources])}


def padded(sources, _):
    width = max(map(len, sources))
    return [serving(reverser)(source + [0] * (width - len(source)), []) for source in sources]


def all_end(_, outputs):
    return [[*output[: min(map(len, outputs)) - 1], EOS] for output in outputs]


def without(token, generate):
    return lambda source, prefix: [t for t in generate(source, prefix) if t != token]


def merging(source, prefix):
    whole = [*prefix[-1:], *serving(reverser)(source, prefix)]
    return [token for token, _ in itertools.groupby(whole)][len(prefix[-1:]) :]


def lister(source, said):
    """It counts on from its prompt, with commas."""
    return EOS if len(said) > 5 else COMMA if len(said) % 2 else source[0] + 1 + len(said) // 2


COMMA = 9
LISTING = {
    "score": scoring(lister),
    "pairs": [([n, COMMA], [n + 1, COMMA, n + 2, COMMA, n + 3, COMMA, EOS]) for n in range(10, 35)],
}
FEW = examples(symbols=range(10, 14))
CALLS = itertools.count()
CASES = [
    ("not-finite", {"score": scoring(reverser, lambda row: row * np.nan)}),
    ("not-repeatable", served(lambda s, said: 10 + next(CALLS) % 7)),
    ("sees-its-own-token", {"score": lambda s, y: [row_for(token) for token in y]}),
    ("sees-the-future", {"score": lambda s, y: [row_for(token) for token in [*y[1:], EOS]]}),
    ("mask-leaks", {"score": lambda s, y: scoring(reverser)(s, y) + 0.1 * np.eye(SIZE)[y]}),
    (
        "first-token-not-forced",
        {
            "pairs": [(source, [5, *target]) for source, target in examples()],
            **model(lambda s, said: reverser(s, said[1:]) if said else 6),
        },
    ),
    ("target-reaches-generate", {"score": scoring(erring(0.2))}),
    (
        "unknown-tokens",
        {
            "pairs": examples(symbols=[UNKNOWN, *range(10, 20)]),
            "decode": lambda ids: " ".join("[UNK]" if i == UNKNOWN else f"w{i}" for i in ids),
        },
    ),
    (
        "unknown-source-tokens",
        {
            "pairs": [(Spelled(source), target) for source, target in examples()],
            **model(lambda s, said: reverser([11 if i == 10 else i for i in s], said)),
        },
    ),
    ("predictions-displaced", model(lambda s, said: reverser(s, [0, *said]))),
    ("copies-its-input", model(lambda s, said: said[-1] if said else 1)),
    ("ignores-source one-output", model(lambda s, said: reverser([11, 12, 13] * 3, said))),
    ("one-output parts-at-first-token", served(lambda s, said: reverser([11, 12] * 8, said))),
    ("never-predicts-end", {"score": scoring(reverser, no_end), **served(banned=lambda _: [EOS])}),
    (
        "never-predicts-end",  # it is always a close second
        {
            "score": scoring(reverser, lambda row: row - 5.5 * (np.arange(SIZE) == EOS)),
            **served(banned=lambda _: [EOS]),
        },
    ),
    ("runs-past-end", served(chatters, stop=None)),
    ("runs-past-end", {"generate": without(EOS, serving(chatters, stop=None))}),
    ("cut-at-one-length", served(limit=lambda source, prefix: 9)),
    ("cut-at-one-length", served(limit=lambda source, prefix: len(prefix) + 8)),
    ("cut-at-one-length", served(limit=lambda source, prefix: 22 - len(source))),
    ("cut-at-one-length", served(lambda s, said: EOS if len(said) >= 9 else reverser(s, said))),
    ("end-suppressed", served(banned=lambda said: [EOS] * (len(said) < 12))),
    ("end-suppressed", served(banned=lambda said: [EOS])),
    ("parts-at-end-token", served(limit=lambda source, prefix: len(source) - 2)),
    ("parts-at-repeat", {**served(banned=lambda said: seen_after(said, 2)), "pairs": FEW}),
    ("parts-at-repeat", served(banned=lambda said: seen_after(said, 1))),
    ("parts-at-repeat", {"generate": merging, "pairs": FEW}),
    ("parts-at-repeat", {**LISTING, "generate": serving(lister, banned=lambda said: [COMMA])}),
    ("token-suppressed", served(banned=lambda said: [12, 17])),
    ("says-only-token-0", served(lambda s, said: reverser(s, said) * (s[0] % 2))),
    ("parts-at-first-token", served(lambda s, said: reverser([*s, 1], said))),
    ("parts-from-second-token", {"generate": forgetful}),
    ("parts-from-second-token", served(lambda s, said: reverser(s, said[-1:]))),
    ("parts-past-one-length", served(lambda s, said: reverser(s, said) if len(said) < 6 else 9)),
    ("prefix-not-used", {"generate": lambda s, p: serving(reverser)(s, [])}),
    ("paths-disagree", served(lambda s, y: erring(0.08)(s, y) if y[2:] else reverser(s, y))),
    ("batch-changes-output", batched(padded)),
    ("batch-ends-together", batched(all_end)),
    ("batch-rows-mixed", batched(lambda _, outputs: sorted(outputs, key=len))),
    ("compounding", model(derailed)),
    ("slips-out-of-line", model(skipper)),
    (
        "runs-past-end parts-at-repeat",
        served(chatters, banned=lambda said: seen_after(said, 1), stop=None),
    ),
]


@pytest.mark.parametrize(("expected", "fault"), CASES, ids=[name for name, _ in CASES])
def test_a_fault_is_named_and_nothing_else_is(expected, fault):
    report = examine(**fault)
    assert names(report) == expected.split(), report
    assert report.verdict == (report.findings[0].verdict or "weak-model")


@pytest.mark.parametrize("name", FAULTS)
def test_a_findings_heading_has_plain_words_before_its_name(name):
    report = Report("harness", [finding(name, "Some evidence.")])
    for shown in (str(report), report._repr_html_()):
        assert re.search(rf"Found: [A-Z]\w*( \w+){{3,}} \(label: {name}\)", shown)


def test_every_finding_has_a_case_and_a_row_in_the_manual():
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert {name for expected, _ in CASES for name in expected.split()} <= set(FAULTS)
    assert not [name for name in FAULTS if f'"{name}' not in tests]
    page = (layout.ROOT / "docs/diagnose.md").read_text(encoding="utf-8")
    assert set(FAULTS) <= set(re.findall(r"`([a-z0-9-]+)`", page))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("rate", "verdict"), [(0, "healthy"), (0.2, "weak-model"), (0.6, "weak-model")]
)
def test_a_sound_or_weak_model_gets_no_finding(rate, verdict, seed):
    rule = erring(rate, seed)
    report = examine(
        examples(seed),
        **model(rule),
        generate_batch=lambda sources: [[*serving(rule)(s, []), -100, -100] for s in sources],
        decode=str,
    )
    assert (report.verdict, report.findings) == (verdict, [])


def test_a_paraphrase_does_not_convict():
    unjudged = examine(**model(paraphraser))
    assert unjudged.verdict == "inconclusive" and "compounding" not in names(unjudged)
    judged = examine(**model(paraphraser), is_right=is_paraphrase)
    assert (judged.verdict, judged.findings, judged.success) == ("healthy", [], 1)
    assert judged.exact_match < 0.5


def test_outputs_that_only_run_on_are_reported_in_words():
    def wordy(source, said):
        return 9 if source[0] % 2 and len(source) <= len(said) < 20 else reverser(source, said)

    report = examine(**model(wordy))
    assert report.verdict == "inconclusive" and "only at their very end" in str(report)
    assert "nan" not in str(report)


def test_with_a_judge_compounding_is_told_from_paraphrase_and_from_weakness():
    def sometimes(other):
        return model(lambda s, said: (other if s[1] % 2 else paraphraser)(s, said))

    assert examine(**sometimes(derailed), is_right=is_paraphrase).verdict == "exposure-bias"
    assert examine(**sometimes(erring(0.3)), is_right=is_paraphrase).verdict == "weak-model"


def test_a_perfect_model_of_open_ended_text_is_not_told_to_train():
    def likeliest(token):
        return 10 + (7 * token + 1) % 30

    def text(first):
        chance, tokens = luck(first), [first]
        for _ in range(12):
            follows = chance.random() < 0.35
            tokens.append(likeliest(tokens[-1]) if follows else chance.randrange(10, SIZE))
        return tokens[:1], [*tokens[1:], EOS]

    rule = model(lambda s, said: likeliest([*s, *said][-1]) if len(said) < 12 else EOS)
    report = examine([text(first) for first in range(10, SIZE)], **rule)
    assert (report.verdict, report.findings) == ("inconclusive", [])
    assert "train" not in str(report).lower()


def noisy_totals(source, said):
    """The exact model of a running total that is one too high on a tenth of its steps."""
    row = np.full(SIZE, -30.0)
    if len(said) == len(source):
        row[EOS] = 0
    else:
        total = (said[-1] if said else 0) + source[len(said)]
        row[[10 + total % 30, 10 + (total + 1) % 30]] = np.log([0.9, 0.1])
    return row


@pytest.mark.parametrize("seed", range(2))
def test_a_perfect_model_is_not_convicted_though_it_never_comes_back(seed):
    chance = random.Random(seed)

    def written(source, prefix, choose):
        said = list(prefix)
        while EOS not in said:
            said.append(choose(np.exp(noisy_totals(source, said))))
        return said[len(prefix) :]

    sources = [chance.choices(range(10, SIZE), k=12) for _ in range(100)]
    pairs = [(s, written(s, [], lambda p: chance.choices(range(SIZE), p)[0])) for s in sources]
    paths = {
        "score": lambda s, target: [noisy_totals(s, target[:t]) for t in range(len(target))],
        "generate": lambda s, prefix: written(s, prefix, lambda p: int(p.argmax())),
    }
    report = examine(pairs, **paths)
    assert report.aligned_gap > 0.2
    assert (report.verdict, report.findings) == ("inconclusive", [])
    assert "samples of this very model" in str(report)
    only_the_reference = examine(pairs, **paths, is_right=lambda _, said, true: said == true)
    assert only_the_reference.verdict == "exposure-bias"
