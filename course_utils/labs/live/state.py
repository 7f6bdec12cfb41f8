"""What a lab knows: its run, its setting of ε, and the example in its lanes. No widgets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...arithmetic import exponential_decay, inverse_sigmoid_decay, linear_decay
from ...models.lanes import Lanes, run_lanes
from ...models.lstm import EncoderDecoder
from ...models.metrics import run_pass
from ...models.runs import Record, Run
from ...models.tasks.base import Choice, Pair
from ...models.tasks.reversal import Reversal
from ...models.trainer import Trainer

BY_HAND = "by hand"
SCHEDULES: dict[str, Callable[[int], Any]] = {
    "linear": partial(linear_decay, rate=1 / 1000),
    "exponential": partial(exponential_decay, base=0.998),
    "inverse sigmoid": partial(inverse_sigmoid_decay, delay=110),
}

# Every run that any lab in this kernel has begun, with its seed. It outlives the lab.
history: list[tuple[Record, int]] = []


class LabState:
    def __init__(self, task: Reversal, seed: int = 0) -> None:
        self.task, self.seed = task, seed
        self.by_hand, self.schedule = 1.0, BY_HAND
        self.feedback: Choice = "argmax"
        self.row, self.seeks_error = 0, True
        self.typed: Pair | None = None
        self.plant: int | None = None
        self.reset()

    def reset(self) -> None:
        model = EncoderDecoder(self.task, seed=self.seed)
        self.run = Run(Trainer(self.task, model, epsilon=1.0, seed=self.seed))
        self.run.trainer.epsilon = self.epsilon_at
        self.schedule_start = 0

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
            history.append((self.run.record, self.seed))

    def earlier(self, count: int) -> list[Record]:
        return [record for record, _ in history if record is not self.run.record][-count:]

    def type_example(self, text: str) -> None:
        self.typed, self.seeks_error = self.task.pair(text), False

    def next_example(self, with_error: bool) -> None:
        self.row = (self.row + 1) % len(self.run.held_out)
        self.typed, self.seeks_error, self.plant = None, with_error, None

    def example(self) -> Pair:
        return self.typed or self.run.held_out.take([self.row]).pairs()[0]

    def set_plant(self, step: int | None) -> None:
        steps = len(self.example()[1])
        if step is not None and step > steps:
            raise ValueError(f"This example has only {steps} steps.")
        self.plant, self.seeks_error = step, False

    def lanes(self) -> tuple[Lanes, str]:
        """The lanes as the weights now stand, and how their example was chosen."""
        lanes = self._run_lanes()
        if self.typed:
            return lanes, "typed by you"
        if not self.seeks_error:
            return lanes, f"held-out example {self.row + 1}"
        if [moment.said for moment in lanes.inference] == lanes.target:
            scored = run_pass(self.run.trainer.model, self.run.held_out, 1.0)
            wrong = (~scored.right & scored.scored).any(1).nonzero()[:, 0].tolist()
            if not wrong:
                return lanes, f"held-out example {self.row + 1}; none has an error"
            self.row = next((row for row in wrong if row > self.row), wrong[0])
            lanes = self._run_lanes()
        return lanes, f"held-out example {self.row + 1}, chosen because it has an error"

    def _run_lanes(self) -> Lanes:
        source, target = self.example()
        model, plant = self.run.trainer.model, self.plant
        return run_lanes(
            model, self.task, source, target, self.epsilon, plant, self.feedback, seed=self.row
        )
