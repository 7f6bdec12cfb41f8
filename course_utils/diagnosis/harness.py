"""Can the paths be measured at all? Each check raises Broken, or returns what it saw."""

from collections.abc import Iterator

from ..support.waiting import progress
from .findings import Broken
from .pairs import UserPair
from .paths import Paths
from .ranking import Ranking

SAMPLE = 12  # a broken path shows on nearly any pair, so a few are enough
# Inputs of one shape give the same bits, but another length may round differently in 16 bits.
SAME_SHAPE, OTHER_LENGTH = 0.01, 0.5
FAINTEST = 0.001  # the smallest leak that is looked for


def check_repeatable(paths: Paths, pairs: list[UserPair]) -> str:
    """The second round runs backwards, so that state left over from another call shows too."""
    pairs = pairs[:SAMPLE]
    first = [
        (source, target, paths.score(source, target), paths.generate(source, [])[0])
        for source, target in progress(pairs, "Calling each path")
    ]
    for source, target, scores, output in progress(first[::-1], "Calling each path again"):
        if paths.score(source, target).distance(scores, len(target)) > SAME_SHAPE:
            raise Broken(
                "not-repeatable",
                "score gives different logits for the same input. "
                "Suspect dropout left on, or state kept between calls.",
            )
        if paths.generate(source, [])[0] != output:
            raise Broken(
                "not-repeatable",
                "generate gives different outputs for the same input. "
                "Suspect sampling, dropout left on, or state kept between calls.",
            )
    return "Both paths are repeatable."


def check_blind_to_future(paths: Paths, pairs: list[UserPair]) -> str:
    """Row t predicts target[t], so it must not move when target[t] or a later token does."""
    tokens = sorted({token for _, target in pairs for token in target})
    faint, first = 0.0, None
    for source, target in progress(pairs[:SAMPLE], "Changing the targets"):
        scores = paths.score(source, target)
        noise = paths.score(source, target).distance(scores, len(target))
        for t, changed, fault in _changes(paths, target, [*tokens, *range(scores.vocabulary)[:3]]):
            after = paths.score(source, changed)
            least = FAINTEST + 10 * noise if len(changed) == len(target) else OTHER_LENGTH
            if (moved := after.distance(scores, t + 1)) <= max(least, scores.rounding):
                continue
            first = first or fault  # with no mask, the future may show less than a row's own token
            if not _is_faint(moved, scores, after, t + 1):
                raise first
            faint = max(faint, moved)
    if faint:
        raise Broken(
            "mask-leaks",
            "score sees a little of the tokens that it should predict. When we changed them, a "
            f"log-probability moved by up to {faint:.2g}, but the likeliest token stayed the same.",
        )
    return "The forced path cannot see the future."


def _changes(
    paths: Paths, target: list[int], tokens: list[int]
) -> Iterator[tuple[int, list[int], Broken]]:
    """Targets that must leave rows 0 to t as they are, each with the fault if it does not."""
    end = target[-1:] if paths.ends else []
    spare = [token for token in tokens if token not in paths.ends]
    body = target[: len(target) - len(end)]
    other = [next((new for new in spare if new != old), old) for old in body]
    for t in sorted({0, len(other) // 2, len(other) - 1}) if other else []:
        later = f"score sees the future: rows 0 to {t} change with the tokens after target[{t}]."
        own = f"score sees the token that it predicts: row {t} changes with target[{t}]."
        length = "score sees the future: its rows change with the target's length."
        yield t, [*target[: t + 1], *other[t + 1 :], *end], Broken("sees-the-future", later)
        yield t, [*target[:t], other[t], *target[t + 1 :]], Broken("sees-its-own-token", own)
        if end:
            yield t, [*target[:t], *end], Broken("sees-the-future", length)


def _is_faint(moved: float, before: Ranking, after: Ranking, rows: int) -> bool:
    """A leak that changes no choice, and is small beside the model's own preferences."""
    spread = max(max(row.values()) - min(row.values()) for row in before.top[:rows])
    changes_a_choice = any(after.ahead_of(t, best) for t, best in enumerate(before.best[:rows]))
    return moved < spread / 4 and not changes_a_choice
