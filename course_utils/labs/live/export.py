"""Runs as CSV. docs/lab.md describes the format."""

import csv
import io
import itertools
import math
from collections.abc import Sequence
from pathlib import Path

from ...models.runs import Record
from ...support.text import without_formulas

FORMAT = 2
MEASURES = [
    "forced_loss",
    "self_fed_loss",
    "loss_gap",
    "forced_accuracy",
    "self_fed_accuracy",
    "accuracy_gap",
    "forced_recovery",
    "self_fed_recovery",
    "success",
    "forced_aligned_accuracy",
    "self_fed_aligned_accuracy",
    "aligned_gap",
    "forced_aligned_recovery",
    "self_fed_aligned_recovery",
]
ABOUT = ["task", "task_id", "model"]
COLUMNS = ["format", "run", "seed", "step", "epsilon", "feedback", "training_loss"]
COLUMNS += [*MEASURES, *ABOUT]


def runs_as_csv(runs: Sequence[tuple[Record, int]]) -> str:
    """`runs` holds each record with its seed."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for number, (record, seed) in enumerate(runs, 1):
        readings = {reading.step: reading for reading in record.readings}
        about = [without_formulas(" ".join(record.about.get(key, "").split())) for key in ABOUT]
        for step in range(record.steps + 1):
            trained: list[object] = ["", "", ""]  # step 0 is the untrained model
            if step:
                feedback = "sample" if record.sampled[step - 1] else "argmax"
                trained = [record.epsilons[step - 1], feedback, _cell(record.losses[step - 1])]
            measured = [_cell(getattr(readings.get(step), name, math.nan)) for name in MEASURES]
            writer.writerow([FORMAT, number, seed, step, *trained, *measured, *about])
    return text.getvalue()


def save_as_new_file(content: bytes, folder: Path, suffix: str) -> Path:
    for number in itertools.count(1):
        path = folder / f"two-lanes-{number}{suffix}"
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            continue
        break
    return path


def _cell(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.6g}"
