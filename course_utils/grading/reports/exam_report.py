"""What only the instructor is told of an exam: how its questions did, and what was alike."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...assess.judging import YOURS
from ..answers.exam import IssuedExam
from ..marks.folder import ResultsFolder
from ..marks.results import Transcript
from ..marks.term import Term
from ..text import some

_LEAST_ALIKE = 3  # wrong numbers, and at least half of them, that are right on one other paper
_LEAST_IN_GROUP, _STANDARD_ERRORS = 5, 3


@dataclass(frozen=True)
class QuestionFigures:
    number: int
    title: str
    kind: str
    students: int
    share: float | None  # of its points, on average
    separation: float | None  # its correlation with the rest of the paper
    harder: list[str]


def add_notes(exam: IssuedExam, folder: ResultsFolder, transcripts: list[Transcript]) -> None:
    right_on = defaultdict(list)
    for key, paper in exam.papers.items():
        for part in (each for each in paper.parts.values() if each.form == "number"):
            for hundredths in {
                round(100 * (part.reference + s * part.tolerance)) for s in (-1, 0, 1)
            }:
                right_on[part.name, hundredths].append((key, part))
    for each in transcripts:
        student, entry = each.student, each.student.entries.get(exam.name)
        if not entry or not entry.notebook:
            continue
        notes = each.results[exam.name].for_instructor
        own, found = exam.whose(
            student.key, folder.notebook(student.key, exam.name, entry.notebook)
        )
        if found and found != own:
            against = "their own" if own else "that one, since none was issued under this name"
            notes.append(
                f"This is the paper of {exam.name_of(found)}. It was marked against {against}."
            )
            continue
        wrong = dict(_wrong_numbers(folder.verdicts_of(student, exam.name).get("verdicts", {})))
        alike = defaultdict(list)
        for name, value in wrong.items():
            for key, part in right_on.get((name, round(100 * value)), []):
                if abs(value - part.reference) <= part.tolerance:
                    alike[key].append(name)
        for key, names in alike.items():
            if len(names) >= max(_LEAST_ALIKE, len(wrong) / 2):
                notes.append(
                    f"{len(names)} of the {len(wrong)} wrong numbers here are right on the paper "
                    f"of {exam.name_of(key)}: {some(names)}. This does not say how that came about."
                )


def question_figures(
    exam: IssuedExam, transcripts: list[Transcript], term: Term
) -> Iterator[QuestionFigures]:
    """Among those who sat it. A written answer counts once it is marked."""
    sat = [
        (exam.papers[exam.issued_to[each.student.key]], each.results[exam.name].marks)
        for each in transcripts
        if each.student.key in exam.issued_to
        and each.results[exam.name].status in ("graded", "damaged")
    ]
    ruled_out = term.rulings.get(exam.name, {}).keys()
    for index, question in enumerate(exam.first_paper.questions):
        names = {part.name for part in question.parts} - ruled_out
        shares, rests, variants = [], [], []
        for paper, marks in sat if names else ():
            if not any(marks[name].is_waiting for name in names):
                shares.append(
                    sum(marks[n].score for n in names) / sum(marks[n].points for n in names)
                )
                rests.append(
                    sum(m.score for n, m in marks.items() if not (n in names or m.is_written))
                )
                variants.append(paper.questions[index].variant)
        varies = len(shares) >= _LEAST_IN_GROUP and len(set(shares)) > 1 and len(set(rests)) > 1
        yield QuestionFigures(
            index + 1,
            question.title if names else f"{question.title} (not marked)",
            question.kind,
            len(shares),
            statistics.fmean(shares) if shares else None,
            statistics.correlation(shares, rests) if varies else None,
            list(harder_variants(shares, rests, variants)),
        )


def harder_variants(shares: list[float], rests: list[float], variants: list[str]) -> Iterator[str]:
    """Each student's share is first set against what the rest of their paper would predict."""
    slope = statistics.linear_regression(rests, shares).slope if len(set(rests)) > 1 else 0
    earned = np.array(shares)
    surplus = earned - slope * np.array(rests)
    for variant, count in Counter(variants).items():
        if min(count, len(variants) - count) < _LEAST_IN_GROUP:
            continue
        had_it = np.array(variants) == variant
        error = surplus.std(ddof=1) * math.sqrt(1 / count + 1 / (len(variants) - count))
        if surplus[~had_it].mean() - surplus[had_it].mean() > _STANDARD_ERRORS * error + 1e-9:
            theirs, others = earned[had_it].mean(), earned[~had_it].mean()
            yield f"{variant}: {theirs:.0%} for {count} students, against {others:.0%}"


def _wrong_numbers(verdicts: dict[str, dict[str, str]]) -> Iterator[tuple[str, float]]:
    for name, verdict in verdicts.items():
        first_line = verdict["evidence"].partition("\n")[0]
        try:
            number = float(first_line.removeprefix(YOURS))
        except ValueError:
            continue
        if verdict["state"] == "wrong" and abs(number) < 1e9:
            yield name, number
