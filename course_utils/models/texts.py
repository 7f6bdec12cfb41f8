"""Try a model on text, and read both of its lanes as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..support.pair_files import JOIN
from .lanes import run_lanes
from .network import Network
from .tasks.base import Task, require_length, with_its_file
from .tokens import END


@dataclass(frozen=True, repr=False)
class TextLanes:
    source: str
    target: str | None  # None if you gave none, and the file has none
    forced: str | None  # what each step says when it is fed the target's tokens
    self_fed: str
    is_cut_off: bool  # the self-fed run never wrote the end token
    unknown: list[str]  # the tokens of the source and the target that the model has never seen

    def __repr__(self) -> str:
        lines = [f"source:   {self.source}"]
        if self.target is None:
            lines.append("forced:   (there is no target to feed)")
        else:
            lines += [f"target:   {self.target}", f"forced:   {self.forced}"]
        lines.append(f"self-fed: {self.self_fed}" + (" (cut off)" if self.is_cut_off else ""))
        if self.unknown:
            lines.append(f"The training pairs do not have {', '.join(map(repr, self.unknown))}.")
        return "\n".join(lines)


def run_text(
    model: Network, task: Task, source: str | Sequence[str], target: str | None = None
) -> TextLanes:
    """`source` may be a list, with a text for each column. The target defaults to the file's."""
    task = with_its_file(model, task)
    corpus = task.corpus
    parts: Any = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(text, str) for text in [*parts, "" if target is None else target]):
        raise TypeError('The source and the target must be text in quotation marks, such as "12".')
    if len(parts) > 1 and not corpus.source.is_joined:
        raise ValueError(f"A source of this task is one text, but you gave {len(parts)}.")
    source = corpus.source.as_read(JOIN.join(parts))
    source_ids, target_ids = task.example(source)
    if target is None:
        target = min(corpus.targets.get(source, []), default=None)
    else:
        target = corpus.target.as_read(target)
        _, target_ids = corpus.encode(source, target)
        require_length(target_ids[:-1], task.max_length - 1, f"{corpus.target.by} as the target")

    lanes = run_lanes(model, task, source_ids, target_ids)
    forced = [moment.said for moment in lanes.training]
    self_fed = [moment.said for moment in lanes.inference]
    unknown = [s for s in corpus.source.symbols(source) if s not in task.source_vocabulary.ids]
    unknown += [
        s for s in corpus.target.symbols(target or "") if s not in task.target_vocabulary.ids
    ]
    return TextLanes(
        source,
        target,
        forced=task.target_text(forced) if forced else None,
        self_fed=task.target_text(self_fed),
        is_cut_off=self_fed[-1] != END,
        unknown=list(dict.fromkeys(unknown)),
    )
