"""The live lab, driven through its widgets with no browser."""

import csv
import datetime
import math
import re
import threading
import time
from dataclasses import replace

import ipywidgets
import pytest
import torch

from course_utils.labs.live import live_lab, state, view
from course_utils.labs.live.worker import pause_all
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.runs import Record
from course_utils.models.tasks.twins import Twins
from course_utils.models.trainer import Pieces, Trainer
from course_utils.models.transformer import Transformer
from course_utils.plots.live_curves import live_curves


@pytest.fixture
def live():
    state.history.clear()
    opened = live_lab()
    opened.pace.value = math.inf
    settle(opened)
    yield opened
    for worker in pause_all():
        assert worker.wait(30)


def training_threads():
    return [thread for thread in threading.enumerate() if thread.name == "live-lab"]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def go_on(lab, steps=3):
    goal = lab.state.steps + steps
    until(lambda: lab.state.steps >= goal)


def settle(lab):
    assert lab.worker.wait(60)


def press(lab, button):
    button.click()
    settle(lab)


def train(lab, steps=3):
    lab.train_button.click()
    go_on(lab, steps)
    press(lab, lab.pause_button)


def test_the_slider_acts_on_the_very_next_step(live):
    in_step, moved = threading.Event(), threading.Event()

    def held_up(target):
        in_step.set()
        assert moved.wait(60)
        return Pieces().shift_right(target)

    live.state.run.trainer.pieces = Pieces(shift_right=held_up)
    live.train_button.click()
    assert in_step.wait(60)
    live.epsilon.value = 0.3
    moved.set()
    until(lambda: live.state.steps >= 3)
    assert list(live.state.run.record.epsilons[:3]) == [1, 0.3, 0.3]


def test_pausing_and_playing_with_the_lanes_leave_the_run_of_a_script(live):
    live.epsilon.value, live.feedback.value = 0.5, "sample"
    train(live)
    live.typed.value, live.plant.value = "538467", 2
    train(live)
    task, record = live.state.task, live.state.run.record
    script = Trainer(task, EncoderDecoder(task), epsilon=0.5, feedback="sample")
    assert list(record.losses) == [step.loss for step in script.train(record.steps)]


def test_a_schedule_counts_from_its_choice_and_yields_to_the_slider(live):
    train(live)
    start = live.state.steps
    live.presets["Scheduled sampling"].click()
    train(live)
    assert live.state.run.record.epsilons[start : start + 3].tolist() == [1, 0.999, 0.998]
    assert (live.schedule.value, live.epsilon.value) == ("linear", round(live.state.epsilon, 2))
    live.epsilon.value = 0.2
    settle(live)
    assert (live.schedule.value, live.state.epsilon) == ("by hand", 0.2)


def test_train_twice_then_reset_leaves_no_thread_and_keeps_the_run(live):
    live.train_button.click()
    live.train_button.click()
    go_on(live)
    assert len(training_threads()) == 1
    press(live, live.reset_button)
    until(lambda: not training_threads())
    [(kept, _)] = state.history
    assert kept.steps >= 3 and live.state.steps == 0
    assert "faint lines: 1" in live.curves.value
    assert "Thin lines marked " in live.curves.value and ", seed 0, ε " in live.curves.value


def test_only_one_lab_trains_and_each_sees_the_runs_of_the_other(live):
    live.train_button.click()
    go_on(live)
    second = live_lab()
    assert not live.worker.running and "faint lines: 1" in second.curves.value
    second.train_button.click()
    go_on(second)
    live.train_button.click()
    settle(second)
    assert "Paused" in second.status.value and len(state.history) == 2


def test_it_stops_by_itself_and_can_go_on(live, monkeypatch):
    monkeypatch.setattr(view, "STRETCH", 7)
    for steps in (7, 14):
        press(live, live.train_button)
        assert live.state.steps == steps and "pauses by itself" in live.message.value


def test_seeded_results_elsewhere_do_not_change_while_it_trains(live):
    def elsewhere(wait):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            wait()
            task = live.state.task
            return torch.rand(3).tolist(), Trainer(task, EncoderDecoder(task), epsilon=0.5).train(3)

    alone = elsewhere(lambda: None)
    live.train_button.click()
    assert elsewhere(lambda: go_on(live)) == alone


def test_a_nan_loss_is_shown_and_reset_recovers(live):
    train(live)
    live.state.run.trainer.model.output.bias.data[0] = torch.nan
    press(live, live.train_button)
    assert "the loss is nan" in live.message.value and "Paused" in live.status.value
    press(live, live.reset_button)
    train(live)
    assert live.message.value == "" and len(state.history) == 2


def test_an_error_in_training_is_shown_as_text(live):
    def broken(target):
        raise RuntimeError("<b>no</b>")

    live.state.run.trainer.pieces = Pieces(shift_right=broken)
    press(live, live.train_button)
    assert "RuntimeError: &lt;b&gt;no" in live.message.value


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("", "1 to 12 digits; this has 0"),
        ("1" * 13, "this has 13"),
        ("1,2", "and not &#x27;,&#x27;"),
        ("<i>1", "and not &#x27;&lt;&#x27;"),
    ],
)
def test_a_bad_example_gets_a_sentence_and_the_last_one_stays(live, text, sentence):
    live.typed.value = "123"
    live.typed.value = text
    settle(live)
    assert sentence in live.refusal.value and "<b>1 2 3</b>" in live.lanes.value


def test_a_mistake_cannot_be_planted_past_the_end(live):
    live.typed.value, live.plant.value = "123", 5
    settle(live)
    assert "only 4 steps" in live.refusal.value and live.plant.value == 0


def test_an_example_said_to_have_an_error_has_one(live):
    class RightOnTheFirstExample(torch.nn.Module):
        encode = staticmethod(lambda source: 0)

        def decode(self, inputs, step):
            said = torch.tensor([*first, *[2] * 20])[step : step + inputs.shape[1]]
            logits = torch.nn.functional.one_hot(said, 13).float().expand(len(inputs), -1, -1)
            return logits, step + inputs.shape[1]

    first = live.state.example()[1]
    live.state.run.trainer.model = RightOnTheFirstExample()
    assert live.state.lanes()[1] == "held-out example 2, chosen because it has an error"


def test_at_epsilon_zero_the_false_gap_vanishes_and_the_true_one_stays(live):
    def gaps():
        settle(live)
        return re.findall(r">([−\d.]+) pts", live.tiles.value)

    train(live, 40)
    above, gap, aligned = gaps()
    live.epsilon.value = 0
    assert above == gap != "0.0" and gaps() == ["0.0", gap, aligned]


def test_export_has_every_step_and_overwrites_nothing(live, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    press(live, live.export_button)
    assert "no run yet" in live.message.value
    (tmp_path / "two-lanes-1.csv").write_text("mine")
    live.epsilon.value, live.seed.value = 0.25, 3
    train(live, 26)
    press(live, live.export_button)
    rows = list(csv.DictReader((tmp_path / "two-lanes-2.csv").read_text().splitlines()))
    record = live.state.run.record
    assert [int(row["step"]) for row in rows] == list(range(record.steps + 1))
    assert [rows[1][key] for key in ("format", "seed", "epsilon", "success")] == [
        "2",
        "3",
        "0.25",
        "",
    ]
    assert rows[25]["loss_gap"] and 'download="two-lanes-2.csv"' in live.message.value
    assert (tmp_path / "two-lanes-1.csv").read_text() == "mine"


def test_the_reading_on_screen_at_a_pause_is_in_the_curves_and_the_file(live, monkeypatch):
    monkeypatch.setattr(view, "STRETCH", 32)
    press(live, live.train_button)
    last = list(csv.DictReader(view.runs_as_csv(state.history).splitlines()))[-1]
    shown = re.findall(r">([−\d.]+) pts", live.tiles.value.replace("−", "-").replace(">-", ">"))
    assert last["step"] == "32" and " 32 the accuracy" in live.curves.value
    for column, points in zip(("accuracy_gap", "aligned_gap"), shown[1:], strict=True):
        assert abs(100 * float(last[column])) == pytest.approx(float(points), abs=0.051)


def test_ten_times_the_steps_draw_no_more_and_make_no_widgets(live):
    def size(steps):
        first = live.state.run.record.readings[0]
        record = Record([replace(first, step=step) for step in range(0, steps + 1, 25)])
        record.epsilons.extend([0.5] * steps)
        return len(live_curves(record, [], lambda step: 0.5))

    assert size(15_000) < 2 * size(1_500) and size(150_000) < 2 * size(1_500)
    widgets = len(ipywidgets.widgets.widget._instances)
    train(live, 30)
    assert len(ipywidgets.widgets.widget._instances) == widgets


def test_a_reader_with_no_kernel_gets_a_labelled_still(live):
    bundle = live._repr_mimebundle_()
    assert "a real run of 100 updates" in bundle["text/html"] and bundle["image/png"]
    assert not state.history


DOUBLES = "".join(f"{n},{2 * n}\n" for n in range(60))


def upload(lab, content, name="pairs.csv"):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content.encode())}
    lab.menu.upload.value = [file | {"last_modified": datetime.datetime.now(datetime.UTC)}]
    settle(lab)


def choose(lab, control, value):
    control.value = value
    settle(lab)


@pytest.mark.parametrize(
    ("task", "label", "typed", "shown", "refused", "has_gaps"),
    [
        ("pronunciation", "word", "Cat", "Pronounce <b>cat</b>", "c4t", True),
        ("captions", "objects", "red star and blue circle", "red star, blue circle", "red", False),
        ("molecules", "molecule", "CCCl", ">Cl<", "C(C", False),
    ],
)
def test_the_labels_and_typed_examples_follow_the_task(
    live, task, label, typed, shown, refused, has_gaps
):
    live.typed.value, live.plant.value = "123", 2
    choose(live, live.menu.tasks, task)
    assert (live.typed.description, live.typed.value, live.plant.value) == (label, "", 0)
    assert ("gaps mean nothing" not in live.about.value) == has_gaps == ("pts" in live.tiles.value)
    assert ("Loss gap" in live.curves.value) == has_gaps == ("tf-chip error" in live.lanes.value)
    choose(live, live.typed, typed)
    assert shown in live.lanes.value and "Training" in live.lanes.value and not live.refusal.value
    choose(live, live.typed, refused)
    assert live.refusal.value and shown in live.lanes.value and not live.message.value


def test_a_sampled_task_is_sampled_in_the_lanes():
    lab, outputs = live_lab(task=Twins()), set()
    lab.state.run.held_out = lab.state.task.held_out.take([0] * 8)
    for _ in range(8):
        press(lab, lab.another)
        outputs.add(tuple(moment.said for moment in lab.state.lanes()[0].inference))
    assert len(outputs) > 1 and lab.feedback.value == "sample" and "no source" in lab.about.value


def test_only_runs_on_the_same_pairs_are_drawn_together(live):
    train(live)
    for content, name, faint in [(DOUBLES, "a", 0), (DOUBLES + "x,1", "a", 0), (DOUBLES, "b", 1)]:
        upload(live, content, name)
        assert f"faint lines: {faint}" in live.curves.value and live.menu.tasks.value == "yours"
        train(live)
    choose(live, live.model, "transformer")
    assert isinstance(live.state.run.trainer.model, Transformer)
    train(live)
    choose(live, live.menu.tasks, "reversal")
    assert "faint lines: 1" in live.curves.value
    assert "Thin lines marked " in live.curves.value and ", seed 0, ε " in live.curves.value
    rows = csv.DictReader(view.runs_as_csv(state.history).splitlines())
    starts = [row for row in rows if row["step"] == "0"]
    assert [row["task"] for row in starts] == ["reversal", "a", "a", "b", "b"]
    assert len({row["task_id"] for row in starts}) == 3 and starts[-1]["model"] == "transformer"


def test_a_bad_upload_loses_nothing_and_can_be_read_again_by_words(live):
    train(live)
    run = live.state.run
    upload(live, DOUBLES + "long " * 30 + ",1")
    assert "Line 61" in live.menu.refusal.value and live.state.run is run
    assert live.menu.tasks.value == "reversal" and "yours" not in live.menu.tasks.options
    choose(live, live.menu.by[0], "words")
    assert "by words" in live.about.value and not live.menu.refusal.value


def test_a_run_waits_while_its_file_is_read_another_way(live):
    upload(live, DOUBLES)
    choose(live, live.epsilon, 0.5)
    train(live)
    run, steps = live.state.run, live.state.steps
    choose(live, live.menu.by[1], "words")
    assert live.state.steps == 0 and "by characters, and targets by words" in live.about.value
    assert "is kept" in live.message.value
    choose(live, live.epsilon, 0.2)
    choose(live, live.menu.by[1], "characters")
    assert (live.state.run, live.state.steps, live.epsilon.value) == (run, steps, 0.5)
    train(live)
    assert set(run.record.epsilons) == {0.5} and run.record.steps > steps


def test_read_by_leaves_a_run_on_another_task_alone(live):
    upload(live, DOUBLES)
    choose(live, live.menu.tasks, "reversal")
    train(live)
    run = live.state.run
    choose(live, live.menu.by[0], "words")
    assert live.state.run is run and live.menu.tasks.value == "reversal"
    choose(live, live.menu.tasks, "yours")
    assert "Sources are read by words" in live.about.value
    choose(live, live.menu.tasks, "reversal")
    assert live.state.run is run


def test_a_refused_file_does_not_displace_the_good_one(live):
    upload(live, DOUBLES, "good.csv")
    upload(live, "a,b\n,c\nd,e", "bad.csv")
    choose(live, live.menu.by[0], "words")
    assert "good.csv" in live.about.value and "read by words" in live.about.value
    assert live.menu.refusal.value.count("bad.csv could not be used") == 1


@pytest.mark.parametrize(
    ("box", "text", "words"),
    [
        (0, "x", "no column"),
        (1, "1, 2", "one column"),
        (2, "0", "one number"),
        (2, "x", "one number"),
    ],
)
def test_a_bad_choice_of_columns_loses_nothing(live, box, text, words):
    upload(live, DOUBLES)
    task = live.state.task
    choose(live, live.menu.boxes[box], text)
    assert words in live.menu.refusal.value and live.state.task is task


def test_a_source_with_no_known_answer_has_no_teacher(live):
    upload(live, DOUBLES)
    choose(live, live.typed, "21")
    assert "Training" in live.lanes.value
    live.typed.value, live.plant.value = "9?", 1
    settle(live)
    assert "Training" not in live.lanes.value and "no known answer" in live.refusal.value


def test_a_users_text_stays_text(live):
    for toggles in live.menu.by:
        choose(live, toggles, "words")
    upload(live, "".join(f"<i> {n},<i> <end>\n" for n in range(10)), "=<i>.csv")
    train(live)
    upload(live, "a,b\nc,d\n<i>", "<i>")
    for page in (live.about, live.lanes, live.menu.refusal):
        assert "&lt;i&gt;" in page.value and "<i>" not in page.value
    assert "&lt;end&gt;" in live.lanes.value and ",'=<i>.csv," in view.runs_as_csv(state.history)


@pytest.mark.parametrize("bad", [{"task": "pairs.tsv"}, {"model": "gru"}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        live_lab(**bad)
