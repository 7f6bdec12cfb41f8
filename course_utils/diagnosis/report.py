"""What `diagnose` found: as text, as a page, and as JSON."""

import html
import json
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path

from ..plots.style import Picture
from ..support.files import write_file
from .findings import Finding, in_plain_words
from .plot import probe_curves
from .probe import Probe
from .verdict import ADVICE

FORMAT = 1
BUGS = {  # the graver one is first
    "harness": "The code around the model has a bug.",
    "mismatch": "The model is run in one way in training, and in another way in serving.",
}
CAVEAT = "An output can differ from its target and still be right."


@dataclass(frozen=True)
class WrongOutput:
    pair: int
    source: str
    target: str
    output: str

    def __str__(self) -> str:
        texts = (f"  {name}: {getattr(self, name)!r}" for name in ("source", "target", "output"))
        return "\n".join([f"pairs[{self.pair}]", *texts])


@dataclass(frozen=True)
class Disagreement:
    pair: int
    position: int  # from 0
    prefix: str
    score_says: str
    generate_says: str

    def __str__(self) -> str:
        where = f"after {self.prefix!r}" if self.position else "at the first token"
        return (
            f"pairs[{self.pair}], {where}\n  score says {self.score_says}\n"
            f"  generate says {self.generate_says}"
        )


@dataclass(frozen=True, repr=False)
class Report:
    """Print it, or leave it at the end of a cell to see it with its plot."""

    verdict: str
    findings: list[Finding] = field(default_factory=list)  # the one behind the verdict comes first
    checks: list[str] = field(default_factory=list)
    # The rest stays empty when a path is found broken before the probe can run.
    forced_accuracy: float | None = None
    self_fed_accuracy: float | None = None
    aligned_gap: float | None = None
    exact_match: float | None = None
    success: float | None = None  # by is_right; without it, the exact match
    output_length: float | None = None
    target_length: float | None = None
    worst: list[WrongOutput] = field(default_factory=list)
    first_disagreement: Disagreement | None = None
    probe: Probe | None = None
    reason: str = ""  # for a verdict that is not a bug
    summary: list[str] = field(default_factory=list)  # the checks that are printed
    greedy_success: float | None = None  # of a Hugging Face model, without its settings

    def saying(self, *lines: str) -> "Report":
        return replace(self, checks=[*self.checks, *lines], summary=[*self.summary, *lines])

    def judged(self, verdict: str, reason: str) -> "Report":
        checks = [line for line in [*self.checks, reason] if line not in ("", self.reason)]
        return replace(self, verdict=verdict, reason=reason, checks=checks)

    def with_findings(self, more: list[Finding]) -> "Report":
        """A bug overrules any other verdict, and the findings that came with it."""
        found = [*self.findings, *more]
        for verdict in BUGS:
            if any(each.verdict == verdict for each in found):
                found = [each for each in found if each.verdict in (*BUGS, None)]
                found.sort(key=lambda each: (each.verdict != verdict, each.verdict is None))
                return replace(self.judged(verdict, ""), findings=found)
        return replace(self, findings=found)

    @property
    def evidence(self) -> list[str]:
        return [*self.checks, *(found.evidence for found in self.findings)]

    @property
    def advice(self) -> str:
        return ADVICE.get(self.verdict) or self.findings[0].advice

    def plot(self) -> Picture:
        if self.probe is None:
            raise ValueError(f"There is no probe to plot. {self.evidence[-1]}")
        title = f"Forced, {self.forced_accuracy:.0%} right; self-fed, {self.self_fed_accuracy:.0%}"
        if self.greedy_success not in (None, self.success):
            title = "With plain greedy decoding"
        return probe_curves(self.probe, title)

    def to_json(self) -> str:
        fields = {"format": FORMAT, **asdict(self), "advice": self.advice}
        # JSON has no NaN, which stands in the probe where there is no measurement.
        return json.dumps(json.loads(json.dumps(fields), parse_constant=lambda _: None), indent=1)

    def save(self, path: str | PathLike[str]) -> None:
        write_file(Path(path), self.to_json().encode())

    def _sections(self) -> list[tuple[str, list[str], bool]]:
        """Each has a heading and items, and says whether their line breaks matter."""
        shown = 1 if self.verdict in BUGS else None
        sections = [
            *(
                (f"Found: {in_plain_words(f)}", [f.evidence, f"What to do: {f.advice}"], False)
                for f in self.findings
            ),
            ("First disagreement", [str(d) for d in [self.first_disagreement] if d], True),
            ("Measured", self.summary, False),
            ("What to do next", [self.advice] * (self.verdict in ADVICE), False),
            # After a bug, one example is enough. Otherwise the reader must judge the outputs.
            ("Furthest from the target", list(map(str, self.worst[:shown])), True),
        ]
        return [section for section in sections if section[1]]

    def _meaning(self) -> str:
        return BUGS.get(self.verdict) or f"No bug was found. {self.reason}"

    def _caveat(self) -> list[str]:
        return [CAVEAT] if self.worst and self.verdict not in BUGS else []

    def __repr__(self) -> str:
        parts = [f"Verdict: {self.verdict}\n{self._meaning()}"]
        for heading, items, _ in self._sections():
            parts.append("\n".join([heading, *(f"- {item}" for item in items)]))
        return "\n\n".join(parts + self._caveat())

    def _repr_html_(self) -> str:
        page = f"<p><b>Verdict: {self.verdict}</b><br>{html.escape(self._meaning())}</p>"
        for heading, items, is_verbatim in self._sections():
            texts = [html.escape(item) for item in items]
            if is_verbatim:
                body = '<pre style="white-space:pre-wrap">' + "\n".join(texts) + "</pre>"
            else:
                body = "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"
            page += f'<p style="margin:0.6em 0 0"><b>{heading}</b></p>{body}'
        page += "".join(f"<p>{line}</p>" for line in self._caveat())
        if self.probe:
            page += self.plot().img()
        # The classes keep a dollar sign in a user's text from opening a formula.
        return f'<div class="mathjax_ignore tex2jax_ignore" style="line-height:1.5">{page}</div>'
