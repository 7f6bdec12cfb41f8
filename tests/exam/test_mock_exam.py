"""Drawing a mock exam, sitting it and being marked."""

import json
import os
from collections import Counter

import pytest
from playwright.sync_api import expect

from course_utils.assess.questions import KINDS
from course_utils.assess.running import defined
from course_utils.authoring.publish import publish
from course_utils.bank.loading import public_questions
from course_utils.exam.folder import read_paper
from course_utils.exam.mock import mock_paper, write_mock
from course_utils.exam.paper import as_answer
from course_utils.grading import grade
from course_utils.labs.mock_exam import mark_mock_exam, report
from course_utils.support import layout
from course_utils.work.packing import pack
from tests.exam.test_choosing import UNITS, fills, worst_unit
from tests.helpers.browsing import Binder
from tests.helpers.classroom import FILE, RIGHT, make_course, read_rows, write_files
from tests.helpers.classroom import Paper as LessonCopy


def right_answers(paper):
    parts = [part for part in paper.parts.values() if part.form != "words"]
    return {p.name: defined(p, p.reference) if p.form == "function" else p.reference for p in parts}


@pytest.mark.parametrize("seed", range(5))
def test_the_report_has_the_mark_the_working_and_the_lessons(seed):
    paper = mock_paper(seed)
    answers, first = right_answers(paper), paper.questions[0]
    total = sum(paper.points[name] for name in answers)
    assert (
        f"{total} of {total}" in (page := report(paper, answers)) and "no lesson to revisit" in page
    )
    assert f"Your mark: 0 of {total}" in report(paper, {})
    page = report(paper, answers | {first.parts[-1].name: -123})
    assert f"{total - 1} of {total}" in page and page.count("<details open>") == 1
    assert f"points: {first.lessons[0]} · " in page and "An example answer" in page


def test_each_mock_is_fresh_and_none_is_overwritten(tmp_path):
    first, second = write_mock(tmp_path), write_mock(tmp_path)
    assert (first.name, second.name) == ("mock-exam-1.ipynb", "mock-exam-2.ipynb")
    assert first.read_bytes() != second.read_bytes()
    assert "mock-keys" in mark_mock_exam(str(tmp_path / "moved.json")).summary


def written_in(folder, seed):
    write_mock(folder, seed)
    return read_paper(folder / f"mock-keys/{seed:x}.json")


def shared(first, second):
    """The larger share of either paper's points whose templates are on the other too."""
    ids = {question.id for question in first.questions}
    points = sum(p.points for each in second.questions if each.id in ids for p in each.parts)
    return points / min(sum(paper.points.values()) for paper in (first, second))


def test_two_mocks_in_a_row_share_at_most_a_third(tmp_path):
    papers = [written_in(tmp_path / str(seed // 12), seed) for seed in range(60)]
    assert all(shared(papers[at - 1], papers[at]) <= 1 / 3 for at in range(60) if at % 12)
    bank = {question.id: question for question in public_questions("mock")}
    for paper in papers:
        questions = [bank[question.id] for question in paper.questions]
        assert {question.kind for question in questions} == set(KINDS)
        assert fills(questions, 75) and worst_unit(questions, UNITS) <= 0.05
    asked = Counter(question.id for paper in papers for question in paper.questions)
    assert max(asked.values()) <= 0.8 * len(papers)


def test_the_last_mock_is_found_after_files_are_copied_moved_or_damaged(tmp_path):
    _, second = written_in(tmp_path, 1), written_in(tmp_path, 2)
    (tmp_path / "mock-exam-1.ipynb").unlink()
    os.utime(tmp_path / "mock-keys/2.json", (0, 0))  # a copy need not keep the order of times
    third = written_in(tmp_path, 3)
    assert shared(second, third) <= 1 / 3
    for number in (2, 3):
        (tmp_path / f"mock-exam-{number}.ipynb").rename(tmp_path / f"done-{number}.ipynb")
    os.utime(tmp_path / "mock-keys/1.json", (0, 0))
    assert shared(third, written_in(tmp_path, 4)) <= 1 / 3
    (tmp_path / "mock-keys/4.json").write_text("{")
    assert write_mock(tmp_path).name == "mock-exam-2.ipynb"


@pytest.mark.kernel
def test_a_mock_in_a_pack_is_kept_and_is_nothing_to_the_grader(tmp_path):
    root, work = make_course(tmp_path / "course"), tmp_path / "work"
    write_files(work, {FILE: LessonCopy(root, **RIGHT)})
    write_mock(work, seed=1)
    packed = pack(work)
    assert {"mock-exam-1.ipynb", "mock-keys/1.json"} < set(packed.files)
    grade(write_files(tmp_path / "in", {"ann.zip": packed.content}), tmp_path / "marks", root=root)
    assert [(row["score"], row["note"]) for row in read_rows(tmp_path / "marks/grades.csv")] == [
        ("4", "")
    ]


@pytest.mark.kernel
@pytest.mark.long
def test_in_a_published_copy_with_binders_settings(browser, tmp_path):
    publish(tmp_path / "students")
    binder = Binder(browser, tmp_path / "work")
    binder.env["PYTHONPATH"] = str(tmp_path / "students")
    with binder as lab:
        page = lab.run_all("22-mock-exam")
        assert str(tmp_path / "students") in lab.run("print(course.__file__)")
        page.get_by_role("button", name="Create a mock exam").click()
        link = page.get_by_role("link", name="mock-exam-1.ipynb")
        expect(link).to_be_visible()

        folder = layout.lessons(lab.folder)["22-mock-exam"].parent
        paper, path = read_paper(next(folder.glob("mock-keys/*"))), folder / "mock-exam-1.ipynb"
        notebook, (skipped, *answered) = json.loads(path.read_bytes()), paper.parts.values()
        sources = {part.name: as_answer(part, part.reference) for part in answered}
        for cell in notebook["cells"]:
            cell["source"] = sources.get(cell["id"], cell["source"])
        path.write_text(json.dumps(notebook), encoding="utf-8")

        link.click()
        lab.wait_for_kernel("4-cure/mock-exam-1.ipynb")
        lab.command("notebook:run-all-cells")
        finish = page.get_by_role("button", name="Finish, and mark my paper")
        result = lab.controls("Finish, and mark my paper")
        lab.command("docmanager:save")
        finish.dblclick()
        expect(result).to_contain_text(f"No answer to {skipped.name}.")
        expect(result).not_to_contain_text("Your mark")

        # An answer that is changed and not run is neither marked nor passed over in silence.
        page.locator(".cm-content", has_text=f"{skipped.name} = ...").fill(f"{skipped.name} = -7")
        lab.command("docmanager:save")
        result.get_by_role("button", name="Mark these answers").click()
        expect(result).to_contain_text(f"differs from what was run: {skipped.name}.")
        expect(result).not_to_contain_text("Your mark")
        lab.command("notebook:run-all-cells")
        lab.command("docmanager:save")
        finish.click()
        result.get_by_role("button", name="Mark these answers").click()
        total = sum(part.points for part in paper.parts.values() if part.form != "words")
        expect(result).to_contain_text(f"Your mark: {total - 1} of {total}")
        expect(result).to_contain_text("Lessons to revisit")
