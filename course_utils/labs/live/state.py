"""What a lab knows: its task, its run, its ε, and the example in its lanes. No widgets."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...arithmetic import exponential_decay, inverse_sigmoid_decay, linear_decay
from ...experiments.running import make_model
from ...models.decoding import generate
from ...models.lanes import Lanes, run_lanes
from ...models.runs import Record, Run
from ...models.tasks.base import Choice, Example, Task
from ...models.trainer import Trainer

BY_HAND = "by hand"
SCHEDULES: dict[str, Callable[[int], Any]] = {
    "linear": partial(linear_decay, rate=1 / 1000),
    "exponential": partial(exponential_decay, base=0.998),
    "inverse sigmoid": partial(inverse_sigmoid_decay, delay=110),
}
WIDTH = {"lstm": 64, "attention": 64, "transformer": 48}
MOST_TRIES = 10  # to find an example with an error

# Every run that any lab in this kernel has begun, with its seed. It outlives the lab.
history: list[tuple[Record, int]] = []


class KeptRun(NamedTuple):
    """A run that waits for its task to be chosen again, with its setting of ε."""

    run: Run
    by_hand: float
    schedule: str
    schedule_start: int


class LabState:
    run: Run
    schedule_start: int

    def __init__(self, task: Task, seed: int = 0, model: str = "lstm") -> None:
        self.seed, self.model = seed, model
        self.by_hand, self.schedule = 1.0, BY_HAND
        self.kept: dict[tuple[str | int, ...], KeptRun] = {}
        self._begin(task)
        self._start_on(task.decoding)

    def set_task(self, task: Task) -> None:
        """The run so far is kept, and goes on when its task, model and seed come back."""
        key, left = self._key(), KeptRun(self.run, self.by_hand, self.schedule, self.schedule_start)
        self._begin(task)  # first, so that a task which cannot run changes nothing
        if left.run.record.steps:
            self.kept[key] = left
        if kept := self.kept.pop(self._key(), None):
            self.run, self.by_hand, self.schedule, self.schedule_start = kept
        self._start_on(self.run.trainer.feedback if kept else task.decoding)

    def _key(self) -> tuple[str | int, ...]:
        return self.task.name, self.run.record.about["task_id"], self.model, self.seed

    def _start_on(self, feedback: Choice) -> None:
        self.feedback = feedback
        self.row, self.seeks_error = 0, True
        self.typed: Example | None = None
        self.plant: int | None = None

    def reset(self) -> None:
        self._begin(self.task)

    def _begin(self, task: Task) -> None:
        model = make_model(self.model, task, WIDTH[self.model], self.seed)
        run = Run(Trainer(task, model, epsilon=1.0, seed=self.seed))
        run.trainer.epsilon = self.epsilon_at
        run.record.about = {"task": task.name, "task_id": _task_id(task), "model": self.model}
        self.task, self.run, self.schedule_start = task, run, 0

    @property
    def has_gaps(self) -> bool:
        """Whether it means anything to hold an output against its one reference."""
        return self.task.open_share < 0.5

    @property
    def steps(self) -> int:
        return self.run.record.steps

    @property
    def epsilon(self) -> float:
        """The ε of the next step."""
        return self.epsilon_at(self.steps)

    def epsilon_at(self, step: int) -> float:
        if self.schedule == BY_HAND:
            return self.by_hand
        return float(SCHEDULES[self.schedule](step - self.schedule_start))

    def set_epsilon(self, epsilon: float) -> None:
        self.by_hand, self.schedule = epsilon, BY_HAND

    def set_schedule(self, name: str) -> None:
        """A schedule counts from now, so choosing one late does not drop ε at a stroke."""
        self.by_hand = round(self.epsilon, 2)  # as the slider shows it
        self.schedule, self.schedule_start = name, self.steps

    def step(self) -> None:
        self.run.trainer.feedback = self.feedback
        self.run.step()
        if self.steps == 1:
            self.run.record.about |= {"run": str(len(history) + 1), "seed": str(self.seed)}
            history.append((self.run.record, self.seed))

    def earlier(self, count: int) -> list[Record]:
        """Only runs on the same data can be compared."""
        now = self.run.record
        others = (record for record, _ in history if record is not now)
        return [each for each in others if each.about["task_id"] == now.about["task_id"]][-count:]

    def type_example(self, text: str) -> None:
        self.typed, self.seeks_error = self.task.example(text), False

    def next_example(self, with_error: bool) -> None:
        self.row = (self.row + 1) % len(self.run.held_out)
        self.typed, self.seeks_error, self.plant = None, with_error, None

    def example(self) -> Example:
        return self.typed or self.run.held_out.take([self.row]).pairs()[0]

    def set_plant(self, step: int | None) -> None:
        steps = len(self.example()[1] or [])
        if step is not None and not steps:
            raise ValueError("This example has no known answer, so no token is known to be wrong.")
        if step is not None and step > steps:
            raise ValueError(f"This example has only {steps} steps.")
        self.plant, self.seeks_error = step, False

    def lanes(self) -> tuple[Lanes, str]:
        """The lanes as the weights now stand, and how their example was chosen."""
        lanes = self._run_lanes()
        if self.typed:
            no_teacher = "; its answer is not known, so there is no teacher"
            return lanes, "typed by you" + (no_teacher if lanes.target is None else "")
        if self.seeks_error and lanes.is_right(self.task):
            wrong = self._wrong_rows()
            if not wrong:
                return lanes, f"held-out example {self.row + 1}; none has an error"
            # A sampled output may be right the next time, so one try is not always enough.
            for row in sorted(wrong, key=lambda row: row <= self.row)[:MOST_TRIES]:
                self.row = row
                if not (lanes := self._run_lanes()).is_right(self.task):
                    break
        has_error = self.seeks_error and not lanes.is_right(self.task)
        why = ", chosen because it has an error" if has_error else ""
        return lanes, f"held-out example {self.row + 1}{why}"

    def _wrong_rows(self) -> list[int]:
        task, batch = self.task, self.run.held_out
        said = generate(self.run.trainer.model, batch.source, task.max_length, choice=task.decoding)
        pairs = enumerate(batch.pairs())
        return [row for row, (source, true) in pairs if not task.is_right(source, said[row], true)]

    def _run_lanes(self) -> Lanes:
        source, target = self.example()
        model, task, plant = self.run.trainer.model, self.task, self.plant
        return run_lanes(
            model, task, source, target, self.epsilon, plant, self.feedback, self.row, task.decoding
        )


def _task_id(task: Task) -> str:
    """The same for the same pairs, whatever their file is called."""
    digest = hashlib.sha256(type(task).__name__.encode())
    for vocabulary in (task.source_vocabulary, task.target_vocabulary):
        digest.update(repr(vocabulary.symbols).encode())
    for batch in (task.train, task.held_out):
        for ids in (batch.source, batch.target):
            digest.update(ids.numpy().tobytes())
    return "t" + digest.hexdigest()[:8]  # a spreadsheet would read 1234e567 as a number
