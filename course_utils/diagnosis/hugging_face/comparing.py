"""Serve the pairs with one difference from greedy decoding at a time, to find the harmful one."""

from dataclasses import dataclass, replace
from math import sqrt
from os.path import commonprefix
from typing import Any

from rapidfuzz.distance import Levenshtein

from ...support.waiting import progress
from ..findings import Finding, finding
from ..pairs import end_tokens
from ..paths import Paths
from ..probe import ProbeRun, completed
from ..verdict import SMALL, is_right
from .calls import Pretrained
from .encoding import Tokenizing
from .formats import Encoded
from .settings import DEFAULT_LIMIT, MACHINERY, SEARCH

PROMPT = "the prompt"  # a difference like any setting
RETRIED = 8  # damaged outputs on which each difference is tried alone
FAULT_OF = {
    **dict.fromkeys(["max_length", "max_new_tokens"], "cut-at-one-length"),
    **dict.fromkeys(["min_length", "min_new_tokens"], "end-suppressed"),
    **dict.fromkeys(["repetition_penalty", "no_repeat_ngram_size"], "parts-at-repeat"),
    **dict.fromkeys(["suppress_tokens", "bad_words_ids"], "token-suppressed"),
    **dict.fromkeys(["forced_bos_token_id", "decoder_start_token_id"], "parts-at-first-token"),
    **dict.fromkeys(["eos_token_id", "stop_strings", "length_penalty"], "parts-at-end-token"),
}


@dataclass(frozen=True)
class Comparer:
    paths: Paths
    calls: Pretrained
    tokenizing: Tokenizing
    encoded: Encoded

    def differences(self, greedy: list[ProbeRun]) -> dict[str, Any]:
        """Everything but the search that serving does differently from plain decoding."""
        serving, plain = self.calls.serving, self.calls.plain
        served = {n: v for n, v in serving.values.items() if n not in SEARCH | MACHINERY}
        stops = served.pop("eos_token_id", None)
        if set(end_tokens(stops)) != set(self.paths.ends):
            served["eos_token_id"] = stops
        start = served.pop("decoder_start_token_id", serving.values.get("bos_token_id"))
        if self.calls.start is not None and start is not None:
            served["decoder_start_token_id"] = start
        if serving.is_told and not serving.has_limit():
            served["max_new_tokens"] = DEFAULT_LIMIT
        if any(run.source.served != run.source for run in greedy):
            served[PROMPT] = True
        return {n: value for n, value in served.items() if n not in plain or plain[n] != value}

    def served(self, runs: list[ProbeRun], changed: dict[str, Any]) -> list[ProbeRun]:
        return [self._served(run, changed) for run in progress(runs, "Serving")]

    def _served(self, run: ProbeRun, changed: dict[str, Any]) -> ProbeRun:
        settings = {name: value for name, value in changed.items() if name != PROMPT}
        with self.paths.time_limit("generate"):
            ids = self.calls.serve(run.source.served if PROMPT in changed else run.source, settings)
        ids = self.paths.one_end(
            ids[1:] if ids[:1] == [self.calls.start] != run.target[:1] else ids
        )
        filler = (self.paths.eos, self.calls.plain["pad_token_id"])
        while self.paths.eos in ids[:-1] and ids[-1] in filler:
            ids.pop()
        # Users see only the text, and two lists of tokens can spell the same one.
        text = self.tokenizing.text(ids).strip()
        for same in (run.output, run.target):
            if text == self.tokenizing.text(same).strip():
                return replace(run, output=same)
        output, supplied = completed(self.paths, ids, run.target)
        return replace(run, output=output, end_supplied=supplied)

    def right(self, runs: list[ProbeRun]) -> int:
        return sum(is_right(self.paths, run) for run in runs)

    def drop(self, before: ProbeRun, after: ProbeRun) -> float:
        """How much worse the second output is, from -1 to 1."""
        if lost := self.right([before]) - self.right([after]):
            return lost
        if self.paths.is_right:
            return 0
        similarity = Levenshtein.normalized_similarity
        return similarity(before.output, before.target) - similarity(after.output, after.target)

    def is_worse(self, before: list[ProbeRun], after: list[ProbeRun]) -> bool:
        """Beyond chance: any change makes some of an imperfect model's outputs a little worse."""
        drops = [
            self.drop(b, a) for b, a in zip(before, after, strict=True) if b.output != a.output
        ]
        lost = self.right(before) - self.right(after)
        if lost >= min(2, len(before) / 10) and lost > len(drops) / 2:
            return True
        worse, better = sum(drop > 0 for drop in drops), sum(drop < 0 for drop in drops)
        return worse - better >= 2 * sqrt(worse + better) and sum(drops) >= SMALL * len(before)

    def causes(
        self, greedy: list[ProbeRun], served: list[ProbeRun], differences: dict[str, Any]
    ) -> list[str]:
        """The differences that do the damage on their own, the worst first."""
        damaged = [g for g, s in zip(greedy, served, strict=True) if self.drop(g, s) > 0]
        damaged = damaged[:: len(damaged) // RETRIED + 1]
        damage = {
            name: sum(map(self.drop, damaged, self.served(damaged, {name: value})))
            for name, value in differences.items()
        }
        guilty = [name for name in damage if damage[name] > max(0, max(damage.values()) / 3)]
        return sorted(guilty, key=lambda name: -damage[name]) or list(differences)

    def blame(self, name: str, value: Any, effect: str, served: list[ProbeRun]) -> Finding:
        if name == PROMPT:
            return finding("prompts-differ", f"{self._where_prompts_differ(served)} {effect}")
        origin = self.calls.serving.origins.get(name, "the library's default")
        fault = FAULT_OF.get(name, "setting-changes-output")
        advice = f"Remove {name}, or make it milder."
        if fault == "cut-at-one-length":
            longest = max(len(run.target) for run in served)
            advice = f"Raise the length limit. These targets need max_new_tokens={longest} or more."
        elif name in self.calls.plain:
            kind = "end token" if name == "eos_token_id" else "start token"
            advice = f"Serve with {name}={self.calls.plain[name]}, to use the {kind} of training."
        if name == "eos_token_id" and any(self.paths.eos in run.output[:-1] for run in served):
            fault = "runs-past-end"
        if name == "decoder_start_token_id":
            effect = f"{self._guess()}{effect}"
        found = finding(fault, f"Serving uses {name}={value!r:.60} ({origin}). {effect}")
        return replace(found, advice=advice)

    def _guess(self) -> str:
        guess = self.encoded.guess
        return f"The model seems trained with {guess}, because its loss is then lower. " * bool(
            guess
        )

    def _where_prompts_differ(self, runs: list[ProbeRun]) -> str:
        run = next(run for run in runs if run.source.served != run.source)
        t = len(commonprefix([list(run.source), run.source.served]))
        trained, served = (
            self.tokenizing.name(ids[t]) if t < len(ids) else "nothing more"
            for ids in (run.source, run.source.served)
        )
        return (
            f"{self._guess()}The prompts of pairs[{run.pair}] first differ at token {t}, counted "
            f"from 0. Training has {trained} there, and serving has {served}."
        )
