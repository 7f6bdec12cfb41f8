"""Models with no end token or with several, forced first tokens, and reported scores."""

import sys
import tomllib
from importlib.metadata import packages_distributions

import numpy as np
import pytest
from packaging.requirements import Requirement

from course_utils import diagnose
from course_utils.support import layout
from tests.helpers.copies import run

from .test_diagnose_findings import (
    EOS,
    SIZE,
    derailed,
    erring,
    examine,
    examples,
    model,
    names,
    reverser,
    row_for,
    scoring,
    served,
    serving,
)

FIXED = [(source[:7], source[:7][::-1]) for source, _ in examples()]


def fixed_length(rule, limit=7):
    def score(source, target):
        assert len(target) == 7
        return scoring(rule)(source, target)

    return {"score": score, "generate": serving(rule, limit=lambda *_: limit), "eos": None}


@pytest.mark.parametrize(
    ("paths", "verdict", "found"),
    [
        (fixed_length(reverser), "healthy", []),
        (fixed_length(derailed), "exposure-bias", ["compounding"]),
        (fixed_length(erring(0.4)), "weak-model", []),
        (fixed_length(reverser, limit=4), "mismatch", ["cut-at-one-length"]),
    ],
)
def test_a_model_with_no_end_token(paths, verdict, found):
    def together(sources):
        return [paths["generate"](source, []) for source in sources]

    report = examine(FIXED, **paths, generate_batch=together)
    assert (report.verdict, names(report)) == (verdict, found)
    assert report.target_length == 7 and report.output_length in (4, 7)
    assert "-1" not in str(report)


def test_any_of_several_end_tokens_ends_an_output():
    def rule(source, said):
        token = reverser(source, said)
        return 1 if token == EOS and source[0] % 2 else token

    def generate(source, prefix):
        return [rule(source, [0] * t) for t in range(len(prefix), len(source) + 1)]

    mixed = [(source, [*target[:-1], 1 + source[1] % 2]) for source, target in examples()]
    for pairs in (examples(), mixed):
        report = examine(pairs, score=scoring(rule), generate=generate, eos=np.array([1, EOS]))
        assert (report.verdict, report.success) == ("healthy", 1)
    goes_on = examine(**model(lambda s, y: 10 + len(y) % 7 if 1 in y else rule(s, y)), eos=[1, EOS])
    assert names(goes_on) == ["runs-past-end"]


@pytest.mark.parametrize("tags", [lambda s: [5], lambda s: [5 + s[0] % 2], lambda s: [5, 6, 7]])
@pytest.mark.parametrize(("rule", "verdict"), [(reverser, "healthy"), (derailed, "exposure-bias")])
def test_first_tokens_that_serving_forces_are_no_fault(tags, rule, verdict):
    def tagged(source, said):
        given = len(tags(source))
        return rule(source, said[given:]) if len(said) >= given else 4

    def generate(source, prefix):
        forced = tags(source)[len(prefix) :]
        return forced + serving(tagged)(source, prefix + forced)

    pairs = [(source, tags(source) + target) for source, target in examples()]
    report = examine(pairs, score=scoring(tagged), generate=generate)
    assert (report.verdict, report.forced_accuracy > 0.9) == (verdict, True)


def test_a_wrong_token_that_serving_forces_is_named():
    report = examine(**served(lambda source, said: reverser(source, said) if said else 6))
    assert report.verdict == "mismatch" and "always writes token 6" in str(report)


@pytest.mark.parametrize("size", [0.003, 0.05, 1])
@pytest.mark.parametrize("ahead", [0, 1])
def test_a_mask_that_leaks_a_little(size, ahead):
    def score(source, target):
        seen = np.eye(SIZE)[[*target, EOS][ahead:][: len(target)]]
        return scoring(reverser)(source, target) + size * seen

    report = examine(examples(symbols=range(25, SIZE)), score=score)
    assert names(report) == ["mask-leaks"] and "minus infinity" in report.advice


def test_a_missing_mask_is_not_taken_for_a_missing_shift():
    def score(source, target):
        return np.array([row_for(token) for token in target]) + 0.1 * np.eye(SIZE)[target].sum(0)

    assert names(examine(score=score)) == ["sees-the-future"]


def test_one_step_of_bfloat16_is_a_tie_but_the_same_gap_in_32_bits_is_not():
    def score(offset):
        def logits(source, said):
            row = np.round(2 * row_for(reverser(source, said))) / 2 + np.arange(SIZE) % 3
            row[9] = row.max() + 0.5 * (len(said) == 2) - 0.5 * (len(said) != 2)
            return row + 100 + offset

        return lambda source, target: [logits(source, target[:t]) for t in range(len(target))]

    assert examine(score=score(0)).verdict not in ("harness", "mismatch")
    assert examine(score=score(0.001)).verdict in ("harness", "mismatch")


def test_a_reported_score_is_matched_with_the_forced_or_the_self_fed_one():
    truth = examine(**model(derailed))
    for reported, found, words in [
        (truth.forced_accuracy - 0.01, ["reported-score-is-forced"], "matches the forced token"),
        (truth.self_fed_accuracy + 0.01, [], "matches the self-fed token accuracy"),
        (truth.exact_match, [], "exact match"),
        (0.1, ["reported-score-differs"], "matches neither"),
    ]:
        report = examine(**model(derailed), reported=reported)
        assert names(report) == ["compounding", *found] and words in str(report)
    assert "matches both" in str(examine(reported=1))
    with pytest.raises(ValueError, match="Write 93% as 0.93"):
        examine(reported=93)


def test_an_unusable_pair_is_left_out_and_the_others_keep_their_numbers():
    pairs = examples()[:20]
    pairs[0] = pairs[0][0], pairs[0][1][:-1]
    report = examine(pairs, **model(lambda s, y: 9 if s is pairs[5][0] else reverser(s, y)))
    assert "pairs[0] was left out, because its target has no end token" in str(report)
    assert "needs 20 usable pairs, and there are only 19" in str(report)
    assert [wrong.pair for wrong in report.worst] == [5]


def test_targets_with_no_common_end_get_a_hint():
    with pytest.raises(ValueError, match="eos=None"):
        diagnose(**model(reverser), pairs=FIXED)


def test_diagnose_needs_only_the_packages_that_its_page_names():
    code = (
        "import sys; from course_utils import diagnose, diagnose_hugging_face\n"
        "pairs = [(n, [2]) for n in range(20)]\n"
        "diagnose(lambda s, y: [[0, 0, 1]], lambda s, p: [2], pairs)._repr_html_()\n"
        "print(*sys.modules)"
    )
    owners = packages_distributions()
    used = {name for m in run(sys.executable, "-c", code).split() for name in owners.get(m, [])}
    project = tomllib.loads((layout.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    ours = {Requirement(line).name for line in project["dependencies"]}
    page = (layout.ROOT / "docs/diagnose.md").read_text("utf-8")
    assert f"pip install {' '.join(sorted(used & ours, key=str.lower))}\n" in page
