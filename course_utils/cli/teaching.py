"""The options of `course grade` and `course exam`."""

import argparse
from pathlib import Path
from typing import Any

_MANY: dict[str, Any] = {"action": "append", "default": []}


def add_grade_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("submissions", nargs="?", type=Path, metavar="SUBMISSIONS", help="none, to regrade DIR")
    add("--out", type=Path, required=True, metavar="DIR")
    _add_roster_options(command, is_required=False)
    add("--lessons", nargs="+", default=(), help="such as 02 or 1-by-hand")
    add("--due", metavar="TIME", help='their deadline, such as "2027-03-15 17:00"')
    add("--accept-late", **_MANY, metavar="STUDENT", help="count their late work, with no penalty")
    add("--exam", **_MANY, type=Path, metavar="DIR", help="the folder that `exam` wrote")
    add("--paper-marks", **_MANY, type=Path, metavar="FILE", help="an exam's sheet, filled in")
    add(
        "--question",
        **_MANY,
        nargs=3,
        metavar=("EXAM", "NUMBER", "RULE"),
        help="drop a question, give it to everybody, or count it again: such as midterm 3 drop",
    )
    add("--column", metavar="NAME", help="the column of Canvas's export to fill")
    add("--forget", **_MANY, metavar="STUDENT", help="remove their results")
    add("--drop", **_MANY, metavar="LESSON", help="stop counting it")
    add("--timeout", type=float, default=30, help="seconds for a cell (30)")
    add("--jobs", type=int, help="notebooks to run at once (one for each core)")


def add_exam_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    _add_roster_options(command, is_required=True)
    add("--out", type=Path, required=True, metavar="DIR")
    add("--name", help="its name on the papers and in the results, such as midterm (exam)")
    add("--lessons", nargs="+", default=(), help="what it covers (everything)")
    add("--minutes", type=int, help="how long it takes, at most (90)")
    add(
        "--avoid",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="DIR",
        help="earlier exams, whose questions it must not ask",
    )
    add("--resit-of", type=Path, metavar="DIR", help="the exam at which it is a second attempt")
    add("--reply-to", type=Path, metavar="ZIP", help="a download from Canvas, to hand out on")


def _add_roster_options(command: argparse.ArgumentParser, is_required: bool) -> None:
    add, about = command.add_argument, "the class list, CSV or .xlsx; one for each section"
    add("--roster", **_MANY, type=Path, required=is_required, metavar="FILE", help=about)
    add("--encoding", metavar="NAME", help="of a CSV file whose names look wrong, such as gbk")


def grade(arguments: argparse.Namespace) -> None:
    from .. import grading

    grading.grade(
        arguments.submissions,
        arguments.out,
        arguments.roster,
        arguments.lessons,
        arguments.timeout,
        arguments.jobs,
        column=arguments.column,
        forget=arguments.forget,
        drop=arguments.drop,
        exam=arguments.exam,
        due=arguments.due,
        accept_late=arguments.accept_late,
        questions=arguments.question,
        paper_marks=arguments.paper_marks,
        encoding=arguments.encoding,
    )


def exam(arguments: argparse.Namespace) -> None:
    from ..authoring.exam import issue

    issue(
        arguments.roster,
        arguments.out,
        arguments.lessons,
        arguments.minutes,
        arguments.reply_to,
        name=arguments.name,
        avoid=arguments.avoid,
        resit_of=arguments.resit_of,
        encoding=arguments.encoding,
    )
