"""Stored runs: one JSON file for each sweep, which `course sweep` makes again."""

import json
import math
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats
from ..support.files import write_file
from ..support.layout import CourseError
from .setups import SEEDS, SWEEPS, Setup

FORMAT = 2  # 1 lacks the aligned measures and the controls, and is otherwise the same
REPETITION_FORMAT = 1
FOLDER = Path(__file__).with_name("runs")
Runs = dict[Setup, list[dict[str, Any]]]  # each run's measures, checkpoint by checkpoint


def read(path: Path) -> Runs:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format"] not in (1, FORMAT):
            raise ValueError(f"its format, {stored['format']}, is not one from 1 to {FORMAT}")
        return {Setup(**run["setup"]): run["history"] for run in stored["runs"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{path} cannot be read: {error}. Delete it if it is there, and run `course sweep "
            f"{path.stem}`."
        ) from None


def write(path: Path, runs: Runs) -> None:
    """One run to a line. The file is replaced whole, so an interruption cannot cut it short."""
    lines = ",\n".join(
        json.dumps({"setup": asdict(setup), "history": rounded(history)}, ensure_ascii=False)
        for setup, history in runs.items()
    )
    write_file(path, f'{{"format": {FORMAT}, "runs": [\n{lines}\n]}}\n'.encode())


def curves(setup: Setup, *keys: str) -> Floats:
    """One stored measure, as (seeds, checkpoints). Several keys reach into a nested measure."""
    return np.array([[_at(point, keys) for point in run] for run in _histories(setup)], float)


def finals(setup: Setup, *keys: str) -> Floats:
    """One stored measure at the end of training, for each seed."""
    return np.array([_at(run[-1], keys) for run in _histories(setup)], float)


@cache
def stored_repetition() -> list[dict[str, Any]]:
    """DistilGPT-2's outputs, which repetition.py measures."""
    path = FOLDER / "repetition.json"
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != REPETITION_FORMAT:
            raise ValueError(f"its format is {stored['format']}, and not {REPETITION_FORMAT}")
        return stored["sentences"]
    except (OSError, ValueError, KeyError) as error:
        raise CourseError(
            f"{path} cannot be read: {error}. Run `course sweep repetition`."
        ) from None


@cache
def _sweep(name: str) -> Runs:
    return read(FOLDER / f"{name}.json")


def _histories(setup: Setup) -> list[list[dict[str, Any]]]:
    for name, setups in SWEEPS.items():
        if setup in setups:
            try:
                return [_sweep(name)[replace(setup, seed=seed)] for seed in SEEDS]
            except KeyError:
                raise CourseError(f"{setup} is not stored. Run `course sweep {name}`.") from None
    raise ValueError(f"setup must belong to a stored sweep, but is {setup}")


def _at(measures: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key not in measures:
            raise ValueError(f"the measure must be one of {', '.join(measures)}, but is {key!r}")
        measures = measures[key]
    return measures


def rounded(value: Any) -> Any:
    """Four decimals, and null for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return value
