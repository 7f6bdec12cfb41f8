"""What a check says of answers that no spec lists, of endless ones, and of cells that failed."""

import sys
import time

import numpy as np
import pytest
import torch

from course_utils.assess import Exercise, judging
from course_utils.bank import catalog
from course_utils.labs import checking
from course_utils.labs.checking import verdict_on
from tests.bank.test_exercises import run


def verdict(name, body):
    exercise = catalog.exercise(name)
    arguments = ", ".join(exercise.cases[0]) if exercise.cases else ""
    arguments += ", generator" * (name == "toss_coins")
    code = f"{name} = {body}" if exercise.by_hand else f"def {name}({arguments}): return {body}"
    known = {"np": np, "torch": torch, "START": 1, "PAD": 0, "right": exercise.reference}
    return verdict_on(name, run(code, {"__name__": "__main__", **known}))


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        (
            "sequence_success",
            "((said == target) | (target == 0)).all(dim=0).float().mean()",
            "axis",
        ),
        ("toss_coins", "torch.rand(shape) < epsilon", "same seed"),
        (
            "corpus_perplexity",
            "(1 / (p := np.concatenate(sentences)).prod()) ** (1 / len(p))",
            "long product",
        ),
        ("shift_right", "torch.cat([torch.ones(len(target), 1), target[:, :-1]], 1)", "floats"),
        ("shift_right", "right(target).tolist()", "not a tensor"),
        ("peeks", "not right(score, target, t)", "`False` exchanged"),
        ("perfect_gap", "0", "perfect model can still"),
        ("first_fatal", "-right(text)", "sign is wrong"),
        ("running_gap", "right(p_forced, p_self_fed)[::-1]", "reverse order"),
        ("running_gap", "right(p_forced, p_self_fed)[-1]", "only the last"),
        ("best_second_step", "right(joint, epsilon).T", "Rows and columns"),
        ("token_accuracy", "1 - right(said, target)", "opposite event"),
        ("edit_distance", "right(output, target) + 1", "wrong by exactly 1"),
        ("expected_errors", "right(slip, stay, steps) / 3", "same factor"),
        ("expected_errors", "right(stay, slip, steps)", "`slip` and `stay` have changed places"),
        ("expected_errors", "right(slip, 0.7, steps)", "never uses `stay`"),
        ("batch_losses", "-np.log(p)", "still have to be added up"),
        ("accuracy_after", "right(outputs[:1], targets[:1], k)", "only the first row"),
        ("epsilon_for", "(loss_own - wanted) / (loss_own + loss_truth)", "one sign wrong"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(name, body, words):
    found = verdict(name, body)
    assert found.state == "wrong" and words in found.message


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("masked_loss", "torch.nn.functional.cross_entropy(logits, target)", "Flatten"),
        ("token_accuracy", "said == target & target != PAD", "comparison in brackets"),
        ("token_accuracy", "(said == target) and (target != PAD)", "use `&`"),
        ("token_accuracy", "(said == target).mean()", "`.float()`"),
        ("shift_right", "torch.cat([START, target[:, :-1]])", "join only tensors"),
        ("shift_right", "target.copy()", "`.clone()`"),
        ("toss_coins", "torch.rand(shape, generator) < epsilon", "by name"),
        ("batch_losses", "-np.log(p).sum(dim=1)", "numpy says `axis=`"),
        ("batch_losses", "-ln(p).sum(1)", "`np.log`"),
        ("steps_off_track", "output[len(target)]", "past the end"),
        ("repeated_ngrams", "len({tokens[:n]})", "tuple"),
    ],
)
def test_an_exception_is_explained(name, body, words):
    found = verdict(name, body)
    assert found.state == "crashed" and words in found.message and body in found.evidence


def test_the_smallest_drawn_case_that_fails_is_shown():
    exercise = Exercise(reference=abs, cases=[{"n": 0}], draw=lambda d: {"n": d.size})
    assert judging.judge(exercise, lambda n: min(n, 3)).evidence.startswith("With n = 4\n")


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while True:\n        try: table.argmax()\n        except Exception: pass",
    ],
)
def test_an_endless_answer_is_stopped(monkeypatch, loop):
    monkeypatch.setattr(checking, "SECONDS", 0.05)
    namespace = run(f"def loop_length(table):\n    {loop}", {"__name__": "__main__"})
    found = verdict_on("loop_length", namespace)
    assert (found.state, found.message) == ("crashed", judging.NEVER_ENDS)
    assert sys.gettrace() is None


def test_time_spent_waiting_for_the_processor_stops_nothing(monkeypatch):
    def kept_waiting(n):
        time.sleep(0.3)
        return sum(1 for _ in range(n))

    monkeypatch.setattr(checking, "SECONDS", 0.2)
    exercise = Exercise(reference=abs, cases=[{"n": 500}])
    assert verdict_on("f", {"f": kept_waiting}, exercise).state == "right"


def test_a_grader_keeps_its_own_time_limit(monkeypatch):
    monkeypatch.setattr(checking, "SECONDS", -1)
    exercise, slow = Exercise(reference=abs, cases=[{"n": 500}]), lambda n: sum(1 for _ in range(n))
    assert verdict_on("f", {"f": slow}, exercise).state == "crashed"
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert verdict_on("f", {"f": slow}, exercise).state == "right"


BLANK, RIGHT = "def base_for(e, k):\n    return ...", "def base_for(e, k):\n    return e ** (1 / k)"


@pytest.mark.parametrize(
    ("name", "cells", "state"),
    [
        ("floor_epoch", ["floor_epoch = 32", "floor_epoch = 32 +"], "crashed"),
        ("floor_epoch", ["floor_epoch = 32", "floor_epoch = 0.8 / rate"], "crashed"),
        ("floor_epoch", ["floor_epoch = 32", "rate = typo\nfloor_epoch = 32"], "crashed"),
        ("floor_epoch", ["floor_epoch = (", "rate, floor_epoch = 0.025, 32"], "right"),
        ("floor_epoch", ["\n\nfloor_epoch = 32\nprint(typo)"], "right"),
        ("floor_epoch", ["floor_epoch = 32", "floor_epoch == typo +"], "right"),
        ("base_for", [RIGHT, RIGHT.replace(":", "")], "crashed"),
        ("base_for", [RIGHT + "\nbase_for(typo)"], "right"),
        ("base_for", [BLANK, "base_for(0.5, typo)"], "not attempted"),
        ("base_for", [BLANK, "base_for(0.5, 2"], "not attempted"),
    ],
)
def test_a_check_speaks_of_the_answer_on_the_page(shell, name, cells, state):
    for cell in cells:
        shell.run_cell(cell)
    assert verdict_on(name, shell.user_ns).state == state


def test_an_answer_cell_is_known_by_its_id_when_its_name_is_mangled(shell):
    shell.run_cell("floor_epoch = 32", cell_id="floor_epoch")
    shell.run_cell("floor epoch = 32", cell_id="floor_epoch")
    assert verdict_on("floor_epoch", shell.user_ns).state == "crashed"
