"""A model and its task in one file. docs/own-pairs.md describes the format.

The file holds only JSON and arrays of numbers, so loading it runs no code.
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..support.files import write_file
from .corpus import MOST_TOKENS, Corpus, tokenizers
from .lstm import EncoderDecoder
from .network import Network
from .tasks.base import FileTask, Task, with_its_file
from .tokens import Vocabulary
from .transformer import Transformer

FORMAT = 1
ABOUT = "course-model.json"
MOST_WIDTH = 1024
MOST_UNPACKED_BYTES = 200_000_000


def save_model(model: Network, task: Task, path: str | Path) -> None:
    """It replaces an earlier model at `path`, but no other kind of file."""
    path, content = Path(path).expanduser(), as_bytes(model, task)
    if path.exists() and not _is_ours(path):
        raise FileExistsError(f"{path} exists, and is not a saved model. Choose another name.")
    write_file(path, content)


def load_model(path: str | Path) -> tuple[Network, Task]:
    """The model, and the task that it was saved with: the same pairs, split and vocabularies."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        if not _is_ours(path):
            raise ValueError(f"{path} was not written by save_model, or only part of it is there.")
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except _Refused as reason:
            raise ValueError(f"{path} {reason}") from None
        except Exception as error:  # zipfile, json, numpy and torch each have errors of their own
            raise ValueError(f"{path} is damaged. Use another copy, or save it again.") from error


def as_bytes(model: Network, task: Task) -> bytes:
    if type(model) not in (EncoderDecoder, Transformer):
        kind = type(model).__name__
        raise TypeError(f"model must be an EncoderDecoder or a Transformer, but is a {kind}")
    about = {"format": FORMAT, "model": _about_model(model), "task": _about_task(model, task)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(ABOUT, json.dumps(about))
        for name, weights in model.state_dict().items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, weights.float().cpu().numpy(), allow_pickle=False)
    try:  # better to hear of it now than tomorrow
        _read(zipfile.ZipFile(buffer))
    except _Refused as reason:
        raise ValueError(f"The model was not saved, because it {reason}") from None
    except (KeyError, ValueError) as error:
        raise ValueError(
            "The model was not saved, because its layers differ from a new model's for this task."
        ) from error
    return buffer.getvalue()


class _Refused(Exception):
    """The rest of a sentence about a file that is whole, but cannot be used."""


def _is_ours(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return ABOUT in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def _about_model(model: Any) -> dict[str, Any]:
    width = model.output.in_features
    if isinstance(model, Transformer):
        return {"kind": "transformer", "width": width, "causal": model.causal}
    return {"kind": "lstm", "width": width, "attention": model.combine is not None}


def _about_task(model: Network, task: Task) -> dict[str, Any]:
    corpus = with_its_file(model, task).corpus
    vocabularies = corpus.source_vocabulary, corpus.target_vocabulary
    return {
        "name": task.name,
        "by": [corpus.source.by, corpus.target.by],
        "joined": corpus.source.is_joined,
        "vocabularies": [each.symbols[len(each.special) :] for each in vocabularies],
        "targets": {source: sorted(targets) for source, targets in corpus.targets.items()},
        "train": corpus.train,
        "held_out": corpus.held_out,
        "max_length": task.max_length,
    }


def _read(archive: zipfile.ZipFile) -> tuple[Network, Task]:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise _Refused(f"holds more than the limit of {MOST_UNPACKED_BYTES // 10**6} MB.")
    about = json.loads(archive.read(ABOUT))
    if about["format"] > FORMAT:
        raise _Refused(
            f"has format {about['format']}, and this version of the course reads format {FORMAT}. "
            "Update the course."
        )
    task = _task(about["task"])
    model = _model(about["model"], task)
    for name, weights in model.state_dict().items():
        saved = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
        if saved.shape != weights.shape:
            raise ValueError(f"{name} has the shape {saved.shape}, and not {tuple(weights.shape)}")
        weights.copy_(torch.from_numpy(saved))
    if len(archive.namelist()) != len(model.state_dict()) + 1:
        raise ValueError("there are weights that the model has no place for")
    task.max_length = about["task"]["max_length"]
    return model, task


def _task(about: dict[str, Any]) -> FileTask:
    source, target = tokenizers(about["by"], about["joined"])
    train, held_out = ([(s, t) for s, t in about[part]] for part in ("train", "held_out"))
    for line, (source_text, target_text) in enumerate(train + held_out, 1):
        source.checked(source_text, line)
        target.checked(target_text, line)
    if not 0 < about["max_length"] <= 10 * MOST_TOKENS[target.by]:
        raise _Refused(f"has a max_length outside 1 to {10 * MOST_TOKENS[target.by]}.")
    targets = {text: set(answers) for text, answers in about["targets"].items()}
    sources_own, targets_own = (Vocabulary(s, with_unknown=True) for s in about["vocabularies"])
    corpus = Corpus(source, target, targets, train, held_out, sources_own, targets_own)
    return FileTask(about["name"], corpus)


def _model(about: dict[str, Any], task: Task) -> Network:
    if about["width"] > MOST_WIDTH:
        raise _Refused(f"has a width of {about['width']:,}, and the limit is {MOST_WIDTH:,}.")
    if about["kind"] == "transformer":
        return Transformer(task, about["width"], causal=about["causal"])
    return EncoderDecoder(task, about["width"], about["attention"])
