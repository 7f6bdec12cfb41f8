"""Faults of the serving path that show in its outputs alone."""

from collections.abc import Callable, Iterator, Sized
from statistics import fmean

from ..support.waiting import progress
from .findings import Broken, Finding, finding
from .paths import Paths
from .probe import ProbeRun, completed

BATCH = 8


def check_no_leak(runs: list[ProbeRun]) -> None:
    """A generate that differs from score only by staying on the true path has been shown it."""
    odd = [run for run in runs if run.disagreement]
    helped = [
        run
        for run in odd
        if run.output == run.target
        or run.output[run.k :] == run.forced.best[run.k : len(run.output)]
    ]
    if len(odd) >= 3 and len(helped) > 0.9 * len(odd):
        raise Broken(
            "target-reaches-generate",
            f"In {len(helped)} runs, generate writes true tokens that the model would not choose. "
            "So it has seen the target.",
        )


def runs_past_end(paths: Paths, free: list[ProbeRun]) -> Iterator[Finding]:
    """One token said over and over after the end is padding."""
    going_on = [run for run in free if len(set(run.after_end) - {paths.eos}) > 1]
    if going_on:
        yield finding(
            "runs-past-end",
            f"In {len(going_on)} of {len(free)} outputs, generate writes the end token and goes "
            f"on. One goes on with {paths.text(going_on[0].after_end)!r}.",
        )


def batch_changes_output(paths: Paths, free: list[ProbeRun]) -> Iterator[Finding]:
    """Short sources and the longest go into one batch, in both orders."""
    ordered = sorted(free, key=lambda r: len(r.source if isinstance(r.source, Sized) else r.target))
    batch = ordered[:-1][: BATCH - 1] + ordered[-1:]
    changed = {
        run.pair: (run, output)
        for order in progress([batch[::-1], batch], "Generating in batches")
        for run, output in zip(
            order, paths.generate_together([r.source for r in order]), strict=True
        )
        if _has_changed(paths, run, output)
    }
    if not changed:
        return
    alone = sum(
        _has_changed(paths, run, paths.generate_together([run.source])[0])
        for run, _ in changed.values()
    )

    def share(test: Callable[[ProbeRun, list[int]], bool]) -> float:
        return fmean(test(run, output) for run, output in changed.values())

    name, sign = "batch-changes-output", ""
    shortest = min(len(run.output) for run in batch)
    if share(lambda _, new: any(new == run.output for run in batch)) > 0.5:
        name, sign = "batch-rows-mixed", " Most get the output of another row."
    elif share(lambda run, new: shortest - 1 <= len(new) and _begins(run, new)) == 1 and (
        len({len(new) for _, new in changed.values()}) == 1 and not alone
    ):
        name, sign = "batch-ends-together", " They begin as before, and all stop at one length."
    if alone:
        sign += f" {alone} of them also change in a batch of one."
    run, output = changed[min(changed)]
    yield finding(
        name,
        f"{len(changed)} of {len(batch)} outputs change in a batch of short and long sources."
        f"{sign} For pairs[{run.pair}], "
        f"{paths.text(run.output)!r:.120} becomes {paths.text(output)!r:.120}.",
    )


def _begins(run: ProbeRun, output: list[int]) -> bool:
    return output[:-1] == run.output[: len(output) - 1] and len(output) < len(run.output)


def _has_changed(paths: Paths, run: ProbeRun, output: list[int]) -> bool:
    """Beyond a near tie, which the rounding in a batch can tip."""
    output, _ = completed(paths, output, run.target)
    both = zip(output, run.output, run.target, strict=False)
    t = next((t for t, (new, old, _) in enumerate(both) if new != old), None)
    if t is None or run.disagreement:
        return t is not None
    return bool(
        paths.score(run.source, paths.as_target(output[:t], run.target)).ahead_of(t, output[t])
    )
