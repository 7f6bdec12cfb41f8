"""This file runs in CPython and in the browser, and the two must print the same."""

from dataclasses import replace

from course_utils.assess.judging import judge
from course_utils.assess.running import defined, result_of
from course_utils.bank import catalog
from course_utils.bank.loading import draw_question, public_questions


def on_an_exercise(program):
    part = catalog.load(program)
    part = replace(part, cases=[*part.cases, *part.hidden])
    for answer in (part.reference, part.also_right, *(each.answer for each in part.mistakes)):
        verdict = judge(part, result_of(part, answer, part.given) if part.by_hand else answer)
        yield [verdict.state, verdict.message]


def on_the_questions(place, seed):
    for question in public_questions(place):
        for part in draw_question(question, seed)[1].parts:
            for answer in (part.reference, *(each.answer for each in part.mistakes)):
                if part.form != "words":
                    verdict = judge(part, defined(part, answer) if part.trial else answer)
                    yield [verdict.state, verdict.message, brief_key(part)]


def brief_key(part):
    return f"{part.reference:.6g}" if part.form == "number" else str(part.reference)[:20]
