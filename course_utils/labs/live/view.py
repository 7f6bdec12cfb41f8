"""The lab's controls. Each hands a chore to the worker, which alone touches the state."""

import base64
import html
import math
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...experiments.running import make_task
from ...models.lanes import Lanes
from ...models.saving import as_bytes
from ...models.tasks.base import FileTask, Task
from ...plots.lanes import NO_MATH, STYLE, LanesTable
from ...plots.live_curves import as_image, curves_without_gaps, live_curves
from ...plots.training import run_curves
from ...support.kernel import is_colab, is_grading
from ..explore import FULL_LABEL, slider
from ..panel import Panel, button, notice, prose
from .export import runs_as_csv, save_as_new_file
from .menu import COURSE_TASKS, TaskMenu, size_guard
from .readouts import about_task, readouts, readouts_without_gaps
from .state import BY_HAND, SCHEDULES, LabState, history
from .worker import ClickWorker, Worker, pause_all

STRETCH = 3000  # the lab pauses by itself at each multiple of this many steps
FAINT_RUNS = 4
REDRAW_SECONDS = 0.5
STILL_STEPS = 100
PACES = {"10": 10, "25": 25, "60": 60, "most": math.inf}
PACE = 25
LARGEST_SEED = 9999
ON_COLAB = (
    f"On Colab, each press trains for {ClickWorker.STEPS} updates. Change ε between two presses."
)
MODEL_LABELS = {"lstm": "LSTM", "attention": "LSTM with attention", "transformer": "transformer"}
# A preset's setting of ε, and what it costs.
PRESETS: dict[str, tuple[float | str, str]] = {
    "Teacher forcing": (
        1.0,
        "Each update is fast, but the model never practises on its own mistakes.",
    ),
    "Scheduled sampling": (
        "linear",
        "The model sees some of its own mistakes. Updates are slower, and the loss is not a "
        "likelihood.",
    ),
    "No teacher": (
        0.0,
        "The model trains on its own tokens, as at inference. An early error spoils the later "
        "steps.",
    ),
}


class LiveLab(Panel):
    def __init__(self, task: Task | str, seed: int = 0, model: str = "lstm") -> None:
        self.state = state = LabState(
            make_task(task) if isinstance(task, str) else task, seed, model
        )
        self.worker = (ClickWorker if is_colab() else Worker)(
            self._step, self._draw, self._show_error
        )
        self.worker.pace, self.drawn_at = PACE, 0.0

        self.train_button = self._button("Train", self._train, button_style="primary", icon="play")
        self.train_button.layout.width = "96px"
        self.pause_button = self._button("Pause", self._pause, icon="pause")
        self.reset_button = self._button("Reset", self._reset, icon="undo")
        self.progress = widgets.IntProgress(max=STRETCH, layout={"flex": "1", "width": "60px"})
        self.status = widgets.HTML(layout={"width": "215px"})
        self.pace = self._dial("updates/s", PACES, PACE, partial(setattr, self.worker, "pace"), 200)

        self.epsilon = slider("ε", 1.0).add_class("tf-epsilon")
        self.epsilon.layout = {"flex": "1", "min_width": "240px"}
        self._on_change(self.epsilon, self._steer)
        self.presets = {
            name: self._button(name, partial(self._preset, setting), tooltip=cost)
            for name, (setting, cost) in PRESETS.items()
        }
        self.schedule = self._toggles("schedule", [BY_HAND, *SCHEDULES], self._preset, BY_HAND)
        feedback = partial(setattr, state, "feedback")
        self.feedback = self._toggles("feedback", ["argmax", "sample"], feedback, state.feedback)
        self.seed = widgets.BoundedIntText(
            seed, 0, LARGEST_SEED, description="seed", style=FULL_LABEL, layout={"width": "92px"}
        )
        self._on_change(self.seed, self._reseed)
        self.export_button = self._button(
            "CSV", self._export, icon="download", tooltip="Export all runs"
        )

        self.menu = TaskMenu(task, self._set_task, self._on_change)
        models = [(label, name) for name, label in MODEL_LABELS.items()]
        self.model = self._toggles("model", models, self._set_model, model)
        self.save_button = self._button("Save model", self._save_model, icon="save")

        self.typed = widgets.Text(
            placeholder="type, then Enter",
            continuous_update=False,
            style=FULL_LABEL,
            layout={"flex": "1", "min_width": "172px"},
        )
        self._on_change(self.typed, self._type)
        self.another = self._button("Next example", partial(self._next_example, False))
        self.find_error = self._button("Next with an error", partial(self._next_example, True))
        self.plant = self._dial("plant a mistake at", {"no step": 0}, 0, self._plant, 330)
        self.plant.add_class("tf-plant")

        self.cost, self.about, self.message, self.tiles, self.curves, self.lanes, self.refusal = (
            widgets.HTML() for _ in range(7)
        )
        css = Path(__file__).with_name("lab.css").read_text(encoding="utf-8")
        buttons = [self.train_button, self.pause_button, self.reset_button]
        rows = [
            widgets.HTML(f"<style>{css}</style>{STYLE}", layout={"display": "none"}),
            widgets.HBox([*buttons, self.progress, self.status, self.pace]),
            widgets.HBox([self.epsilon, *self.presets.values()]),
            self.cost,
            widgets.HBox([self.schedule, self.feedback, self.seed, self.export_button]),
            widgets.HBox([self.menu.tasks, self.model]).add_class("tf-task"),
            widgets.HBox([self.menu.upload, *self.menu.by, self.save_button]),
            self.menu.hint,
            self.menu.columns,
            self.about,
            self.menu.refusal,
            self.message,
            self.tiles,
            self.curves,
            widgets.HBox([self.typed, self.another, self.find_error, self.plant]),
            self.refusal,
            self.lanes,
            size_guard(),
        ]
        if is_colab():
            self.pause_button.layout.display = self.pace.layout.display = "none"
            rows.insert(1, widgets.HTML(ON_COLAB))
        super().__init__(rows, "The live lab: steer ε while a model trains")
        self.add_class("tf-lab")
        self.worker.submit(self._follow_task)  # any chore ends with a drawing
        self.worker.wait()

    def _button(self, text: str, chore: Callable[[], Any], **options: Any) -> widgets.Button:
        return button(text, partial(self.worker.submit, chore), **options)

    # No dropdowns: in a notebook, JupyterLab takes the keys that would work them.
    def _toggles(
        self, label: str, options: list[Any], chore: Callable[[Any], Any], value: Any
    ) -> widgets.Widget:
        style = FULL_LABEL | {"button_width": "auto"}
        toggles = widgets.ToggleButtons(
            options=options, value=value, description=label, style=style
        )
        self._on_change(toggles, chore)
        return toggles

    def _dial(
        self,
        label: str,
        options: dict[str, Any],
        value: Any,
        chore: Callable[[Any], Any],
        width: int,
    ) -> widgets.Widget:
        dial = widgets.SelectionSlider(
            options=list(options.items()), value=value, description=label, style=FULL_LABEL
        )
        dial.layout.width = f"{width}px"
        self._on_change(dial, chore)
        return dial

    def _on_change(self, control: widgets.Widget, chore: Callable[[Any], Any]) -> None:
        def changed(change: Any) -> None:
            if not self.worker.is_calling():  # the worker moves controls too
                self.worker.submit(partial(chore, change.new))

        control.observe(changed, "value")

    def _train(self) -> None:
        pause_all(but=self.worker)  # there may be only one core
        self.worker.running, self.message.value = True, ""

    def _pause(self) -> None:
        self.worker.running = False

    def _reset(self) -> None:
        self.worker.running, self.message.value = False, ""
        self.state.reset()

    def _reseed(self, seed: int) -> None:
        self.state.seed = seed
        self._reset()

    def _set_model(self, model: str) -> None:
        self.state.model = model
        self._reset()

    def _set_task(self, task: Task) -> None:
        self.worker.running, self.message.value = False, ""
        left = self.state.run
        self.state.set_task(task)
        self._follow_task()
        self._move_slider()
        if left.record.steps and left is not self.state.run:
            heading = f"Your run of {left.record.steps:,} updates is kept."
            words = "To go on with it, choose its task or its file again, with the same settings."
            self.message.value = notice("not attempted", heading, words)

    def _follow_task(self) -> None:
        task = self.state.task
        self.about.value = about_task(task, self.state.has_gaps)
        self.save_button.layout.display = None if isinstance(task, FileTask) else "none"
        self.feedback.value = self.state.feedback
        self.typed.description, self.typed.value, self.refusal.value = task.typed_name, "", ""
        longest = max(task.train.target.shape[1], task.held_out.target.shape[1])
        self.plant.options = [("no step", 0), *((f"step {n}", n) for n in range(1, longest + 1))]
        self.plant.value = 0

    def _steer(self, epsilon: float) -> None:
        if self.state.schedule != BY_HAND:  # the schedule may have moved the slider back since
            self.epsilon.value = epsilon
        self.state.set_epsilon(epsilon)

    def _preset(self, setting: float | str) -> None:
        if isinstance(setting, str):
            self.state.set_schedule(setting)
        else:
            self.state.set_epsilon(setting)
        self._move_slider()

    def _move_slider(self) -> None:
        # The browser would round a finer value and send it back, as if a hand had moved it.
        self.epsilon.value = round(self.state.epsilon, 2)

    def _type(self, text: str) -> None:
        try:
            self.state.type_example(text)
        except ValueError as error:
            self.refusal.value = notice("wrong", "", html.escape(str(error)))
        else:
            self.state.plant, self.plant.value = None, 0
            self.refusal.value = ""

    def _next_example(self, with_error: bool) -> None:
        self.state.next_example(with_error)
        self.typed.value, self.refusal.value, self.plant.value = "", "", 0

    def _plant(self, step: int) -> None:
        try:
            self.state.set_plant(step or None)
            self.refusal.value = ""
        except ValueError as error:
            self.refusal.value = notice("wrong", "", prose(str(error)))
            self.plant.value = self.state.plant or 0

    def _export(self) -> None:
        if not history:
            self.message.value = notice("not attempted", "There is no run yet.", "Press Train.")
            return
        self._offer(runs_as_csv(history).encode(), ".csv", "text/csv")

    def _save_model(self) -> None:
        saved = as_bytes(self.state.run.trainer.model, self.state.task)
        self._offer(saved, ".model", "application/zip")

    def _offer(self, content: bytes, suffix: str, media_type: str) -> None:
        data = f"data:{media_type};base64," + base64.b64encode(content).decode()
        try:
            name = save_as_new_file(content, Path.cwd(), suffix).name
            outcome = "right", f"Saved {name} beside this notebook."
        except OSError as error:
            name, outcome = f"two-lanes{suffix}", ("wrong", f"Could not save it: {error.strerror}.")
        words = f'<a href="{data}" download="{name}"><u>Download {name}</u></a>.'
        if suffix == ".model":
            words += prose(f' To use it, run `model, task = models.load_model("{name}")`.')
        self.message.value = notice(*outcome, words)

    def _step(self) -> None:
        self.state.step()
        steps = self.state.steps
        is_due = time.monotonic() - self.drawn_at > REDRAW_SECONDS
        if steps % STRETCH == 0:
            self.worker.running = False
            heading = f"The lab pauses by itself every {STRETCH:,} updates."
            self.message.value = notice("not attempted", heading, "Resume goes on.")
            self._draw()
        elif steps % self.state.run.every == 0 and is_due:
            self._draw()
        elif steps % 5 == 0 and self.worker.pace < math.inf:
            self._draw_controls()

    def _draw(self) -> None:
        state, task = self.state, self.state.task
        state.run.take_reading()  # so that the curves and the CSV have whatever the screen shows
        self._draw_controls()
        lanes, how_chosen = state.lanes()
        self.lanes.value = _caption(task, lanes, how_chosen) + LanesTable(task, lanes).html()
        if state.has_gaps:
            self.tiles.value, curves = readouts(state.run, state.epsilon), live_curves
        else:
            self.tiles.value, curves = readouts_without_gaps(state.run), curves_without_gaps
        self.curves.value = curves(state.run.record, state.earlier(FAINT_RUNS), state.epsilon_at)
        if (state.steps or not self.still) and not self.worker.running:
            about = f'<p class="{NO_MATH}">{self.about.value}</p>'
            self.keep(about + as_image(self.curves.value) + STYLE + self.lanes.value)
        self.drawn_at = time.monotonic()

    def _draw_controls(self) -> None:
        state, running = self.state, self.worker.running
        self.train_button.description = "Resume" if state.steps and not running else "Train"
        self.train_button.button_style = "" if running else "primary"
        self.pause_button.button_style = "primary" if running else ""
        stop = STRETCH * (state.steps // STRETCH + 1)
        self.progress.value = state.steps % STRETCH
        word = "Training" if running else "Paused" if state.steps else "Ready"
        self.status.value = f"<b>{word}</b>: update {state.steps:,} of {stop:,}"
        self.schedule.value = state.schedule
        if state.schedule != BY_HAND:
            self._move_slider()
        regime = "Scheduled sampling"
        if state.schedule == BY_HAND and state.epsilon in (0, 1):
            regime = "Teacher forcing" if state.epsilon else "No teacher"
        self.cost.value = f'<span class="tf-note"><b>{regime}.</b> {PRESETS[regime][1]}</span>'

    def _show_error(self, error: Exception) -> None:
        words = prose(
            f"{type(error).__name__}: {error}. Reset starts a new run and keeps this one."
        )
        self.message.value = notice("crashed", "Training has stopped.", words)
        self._draw_controls()


def live_lab(
    seed: int = 0, *, task: Task | str = "reversal", model: str | None = None
) -> LiveLab | None:
    """Open a lab. Any other lab is paused, and its runs on this task show here as faint lines.

    task: a `Task`, or "reversal", "pronunciation", "captions" or "molecules".
    model: "lstm", "attention" (the LSTM with attention) or "transformer". By default it is
        "lstm" for "reversal", as in lesson 08, and otherwise "attention".
    """
    if is_grading():
        return None
    if type(seed) is not int or not 0 <= seed <= LARGEST_SEED:
        raise ValueError(f"seed must be a whole number from 0 to {LARGEST_SEED}, but is {seed!r}")
    if not isinstance(task, Task) and task not in COURSE_TASKS:
        raise ValueError(
            f"task must be a Task, such as Task.from_file(path), or one of "
            f"{', '.join(COURSE_TASKS)}, but is {task!r:.80}"
        )
    if model is None:
        model = "lstm" if task == "reversal" else "attention"
    if model not in list(MODEL_LABELS):
        raise ValueError(f"model must be one of {', '.join(MODEL_LABELS)}, but is {model!r:.80}")
    for worker in pause_all():
        worker.wait(5)
    lab = LiveLab(task, seed, model)
    if (task, model) == ("reversal", "lstm"):
        lab.still = _still()
    return lab


def _caption(task: Task, lanes: Lanes, how_chosen: str) -> str:
    order = "With no source, write any right output"
    if task.has_source:
        order = f"{html.escape(task.verb)} <b>{html.escape(task.source_text(lanes.source))}</b>"
    note = f'<span class="tf-note">({how_chosen})</span>'
    return f'<div class="{NO_MATH}">{order} {note}</div>'


@cache
def _still() -> dict[str, str]:
    """For a reader who has no kernel: a short run, kept out of the history."""
    state = LabState(make_task("reversal"))
    record = state.run.train(STILL_STEPS)
    title = f"A saved view of the lab after a real run of {STILL_STEPS} updates"
    picture = run_curves(title, {"teacher forcing": record})
    png = picture.png()
    lanes = LanesTable(state.task, state.lanes()[0])
    markup = f"{picture.img(png)}{STYLE}<p>An example chosen for its error:</p>{lanes.html()}"
    return {"image/png": png, "text/html": markup}
