"""Lesson 08 trains with the student's pieces, the checks judge fairly, and the word lab copes."""

import random
import sys
from collections import Counter

import numpy as np
import pytest
import torch

from course_utils.labs.checks import verdict_on
from course_utils.labs.words import word_lab
from course_utils.lessons.source import read_source
from course_utils.lessons.specs import kind_of
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.tasks.pronunciation import Pronunciation
from course_utils.models.tokens import END, START
from course_utils.support import layout
from tests.bank.test_exercises import whole

PIECES = ["shift_right", "masked_loss", "toss_coins", "free_run"]


def run_lesson_08(answers):
    """The lesson's own cells, with these answers and three steps of training on short examples."""
    lesson = read_source(layout.lessons(layout.SOLUTIONS, ".py")["08-write-the-decoder"])
    namespace = {"__name__": "__main__"}
    for cell in lesson.cells:
        if cell.id in PIECES:
            namespace[cell.id] = answers[cell.id]
        elif cell.cell_type == "code" and "course.check" not in cell.source and not kind_of(cell):
            source = cell.source.replace("train(1000)", "train(3)").replace(
                "range(201)", "range(2)"
            )
            exec(source.replace("held_out.pairs()", "held_out.pairs()[:20]"), namespace)
    return namespace


@pytest.mark.long
def test_training_calls_the_pieces_of_the_student(capsys):
    calls = Counter()

    def watched(name):
        def function(*inputs):
            frame, callers = sys._getframe(), set()
            while frame := frame.f_back:
                callers.add(frame.f_code.co_qualname)
            if "judge" not in callers:
                calls[name, "Trainer.__next__" in callers] += 1
            return whole(name).also_right(*inputs)

        return function

    run_lesson_08({name: watched(name) for name in PIECES})
    assert [calls[name, True] for name in PIECES[:3]] == [3, 3, 3]
    assert calls["free_run", False] == 20
    assert capsys.readouterr().out.count(": using your version\n") == 4


def test_a_piece_that_fails_is_replaced_and_the_lesson_says_so(capsys):
    answers = {
        "shift_right": lambda target: target,
        "masked_loss": lambda logits, target: 1 / 0,
        "toss_coins": whole("toss_coins").also_right,
        "free_run": lambda step, state, target: ...,
    }
    record = run_lesson_08(answers)["record"]
    printed = capsys.readouterr().out
    for name, state in zip(PIECES, ["wrong", "raising", None, "not written"], strict=True):
        assert (f"{name}: using the course's version, because yours is {state}" in printed) == bool(
            state
        )
    right = run_lesson_08({name: whole(name).also_right for name in PIECES})["record"]
    assert record.losses == pytest.approx(right.losses)


def verdict(name, answer):
    return verdict_on(name, {name: answer})


rng, dice = np.random.default_rng(0), random.Random(0)


@pytest.mark.parametrize(
    "toss",
    [
        lambda shape, e, g: torch.rand(shape, generator=g) >= 1 - e,
        lambda shape, e, g: torch.empty(shape).bernoulli_(e, generator=g).bool(),
        lambda shape, e, g: torch.randint(1000, shape, generator=g) < 1000 * e,
        lambda shape, e, g: (torch.rand(shape, generator=g) < e).tolist(),
    ],
)
def test_any_fair_way_of_drawing_the_coins_passes(toss):
    assert verdict("toss_coins", toss).state == "right"


@pytest.mark.parametrize(
    ("toss", "words"),
    [
        (lambda shape, e, g: dice.random() < e, "whole batch"),
        (lambda shape, e, g: rng.binomial(1, e, shape), "the same seed"),
        (lambda shape, e, g: torch.rand(1, generator=g) < e, "whole batch"),
        (lambda shape, e, g: torch.rand(shape[0], 1, generator=g) < e, "for each row"),
        (lambda shape, e, g: torch.rand(shape[0], generator=g) < e, "for each row"),
        (lambda shape, e, g: torch.rand(shape[1], generator=g) < e, "each step"),
        (lambda shape, e, g: torch.rand(shape, generator=g), "True or False"),
        (lambda shape, e, g: torch.rand(shape, generator=g) < e * e, "about 75% should be"),
        (lambda shape, e, g: torch.full(shape, e > 0.5), "about 75% should be"),
    ],
)
def test_unfair_coins_get_their_reason(toss, words):
    assert words in verdict("toss_coins", toss).message


def test_a_free_run_that_would_never_end_is_stopped_and_named():
    def endless(step, state, target):
        token, output = START, []
        while token != END:
            logits, state = step(token, state)
            output.append(token := logits.argmax().item())
        return output

    assert verdict("free_run", endless).message.startswith(
        "The model in this check never writes `END`"
    )


def test_the_forced_run_handed_in_unchanged_is_named():
    def forced_run(step, state, target):
        output = []
        for token in [START, *target[:-1]]:
            logits, state = step(token, state)
            output.append(int(logits.argmax()))
        return output

    assert verdict("free_run", forced_run).message.startswith(
        "After the model made an error, your loop fed it"
    )


@pytest.fixture(scope="module")
def words():
    task = Pronunciation(examples=50)
    return word_lab(EncoderDecoder(task, width=16, attention=True), task)


def test_the_word_lab_says_where_a_word_comes_from(words):
    words.another.click()
    assert "the model pronounces it wrongly" in words.view.value
    words.typed.value = f" {words.task.train_words[0].upper()} "
    assert "is in the training set" in words.view.value and "<b>Training</b>" in words.view.value
    words.typed.value = "blorptastic"
    assert "not in our dictionary" in words.view.value and "<b>Training</b>" not in words.view.value
    assert "Where each self-fed step looked" in words.view.value


@pytest.mark.parametrize(
    ("text", "sentence"),
    [("", "this has 0"), ("a" * 15, "this has 15"), ("café", "é"), ("<img src=x>", "&lt;")],
)
def test_the_word_lab_refuses_in_a_sentence(words, text, sentence):
    words.typed.value = "cat"
    words.typed.value = text
    assert sentence in words.refusal.value and "<img" not in words.refusal.value
    assert "<b>cat</b>" in words.view.value
