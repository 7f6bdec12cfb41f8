"""What the marker and the student are shown, in the sheets and in real pages."""

import re
import shutil
import warnings

import pytest
from bs4 import BeautifulSoup
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from playwright.sync_api import expect

from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.exam.paper import notebook_file
from course_utils.grading.answers.finding import find_work
from course_utils.grading.reports.rendering import TEMPLATES
from course_utils.grading.run import Grading
from course_utils.grading.submissions.notebooks import read_notebook
from course_utils.support import layout
from tests.grading.test_term import mark_by_hand
from tests.helpers.browsing import Lab
from tests.helpers.classroom import FILE, LESSON, RIGHT, Paper, lessons_of
from tests.helpers.copies import module
from tests.helpers.exam_room import Room, with_cell

pytestmark = pytest.mark.kernel
WORDS = "It reads its own errors"


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


@pytest.mark.parametrize("place", ["above the button", "below the button", "in the button's cell"])
@pytest.mark.parametrize(
    ("kind", "form"),
    [("markdown", "{}"), ("code", "{}"), ("code", "# {}"), ("code", 'answer = """{}"""')],
)
def test_a_written_answer_is_found_wherever_it_is_near_its_question(place, kind, form):
    lesson = lessons_of(layout.ROOT)["11-degeneration"]
    button, following = lesson.cells[lesson.position("name_the_cause") + 1 :][:2]
    paper, text = Paper(layout.ROOT, lesson.id), form.format(WORDS)
    if place == "in the button's cell":
        paper.edit(button.id, source=f"{button.source}\n{text}")
    else:
        paper.add(text, (button if place == "above the button" else following).id, kind)
    paper.add("x = np.log(2)", button.id)
    (answer,) = find_work(read_notebook(bytes(paper), ""), lesson).written.values()
    assert WORDS in answer and "model_answer" not in answer and "np.log" not in answer


def test_the_sheets_and_pages_of_an_exam(room):
    exam = room.set("exam")
    ann = with_cell(room.cells(exam, "ann"), "why", f"# {WORDS}")
    rows = room.grade({"ann.ipynb": notebook_file(ann)}, exam=exam)
    assert "2 waiting" in rows["ann", "exam"]["note"] and WORDS in room.page("ann")
    assert re.findall(r"Question (\S+)", room.page("ann")) == ["1(a)", "1(b)", "2(a)", "2(b)", "3"]
    absent = BeautifulSoup(room.page(), "html.parser").select("#not-handed-in li")
    assert [each.text for each in absent] == ["Bob Leebob (bob): exam"]
    with warnings.catch_warnings(action="ignore"):
        formgrader = NbGraderAPI(CourseDirectory(root=str(room.out), course_id="teacher-forcing"))
        assert formgrader.get_assignment("exam")["num_submissions"] == 1
        assert formgrader.get_autograded_students("exam") == {"ann"}

    mark_by_hand(room.out, "ann", "exam", "exam", "why", 20, r"Use $-\log p_t$.")
    note = room.grade()["ann", "exam"]["note"]
    assert "why was given 20, but is worth 2" in note and r"Use $-\log p_t$." in note
    comment = BeautifulSoup(room.page("ann"), "html.parser").select_one(".comment")
    assert comment.select_one("math msub").text == "pt" and "$" not in comment.text


@pytest.mark.parametrize(
    "comment",
    [
        r"$\text{<script>1</script>}$",
        r"$\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:1}{x}$",
        r"$\style{position:fixed}{x}$",
        r"$\frac{<b>$",
        "$$\n<script>1</script>\n$$",
    ],
)
def test_a_formula_in_a_comment_stays_a_formula(comment):
    page = BeautifulSoup(TEMPLATES.filters["markdown"](comment), "html.parser")
    assert not page.select("script, img, b, [href], [style*=position]")


def test_the_list_of_changed_marks_survives_a_kill_and_the_next_run(room, monkeypatch, capsys):
    room.grade({f"ann/{FILE}": Paper(room.root, **RIGHT)})

    def killed(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Grading, "write", killed)
        room.grade({f"ann/{FILE}": Paper(room.root, **RIGHT | {"cat_gap": "cat_gap = 7"})})
    capsys.readouterr()
    for is_news in (True, False):
        room.grade()
        assert ("cat_gap: 1 to 0" in capsys.readouterr().out) == is_news
        assert "cat_gap: 1 to 0" in room.page()


@pytest.mark.long
def test_validate_does_not_call_an_exam_a_success(room, tmp_path):
    paper = room.paper(room.set("exam"), "ann")
    answers = {name: part.reference for name, part in paper.parts.items()}
    (tmp_path / "paper.ipynb").write_bytes(notebook_file(paper.answered(answers)))
    said = module("nbgrader", "validate", "paper.ipynb", cwd=tmp_path)
    assert "Success" not in said and "ON 1 CELL" in said and "Validate cannot tell you" in said


@pytest.mark.long
def test_the_pages_in_a_browser(browser, room):
    shutil.copy(layout.ROOT / PRIVATE_BANK / "error_curves.py", room.root / PRIVATE_BANK)
    exam = room.set("exam", ["10", "11"], 90)
    files = {"ann/a.ipynb": room.sit(exam, "ann"), "ann/b.pdf": b"%PDF"}
    room.grade(files | {f"ann/{FILE}": Paper(room.root, **RIGHT)}, names=[LESSON], exam=exam)
    with browser.new_page(viewport={"width": 360, "height": 700}) as phone:
        phone.goto((room.out / "class.html").as_uri())
        phone.locator("summary").click()
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    with Lab(browser, room.out) as lab:
        page = lab.page
        page.route(
            lambda url: url.startswith("http") and not url.startswith(lab.url), lambda r: r.abort()
        )
        page.goto(f"{lab.url}/lab/tree/class.html?token={lab.token}")
        viewer = page.frame_locator(".jp-HTMLViewer iframe")
        viewer.locator("summary").click()
        expect(viewer.get_by_text(RIGHT["cat_gap"])).to_be_visible()
        assert viewer.locator("a").count() == 0
        page.goto(f"{lab.url}/formgrader/gradebook/exam/exam?token={lab.token}")
        page.get_by_role("link", name="Submission #1").click()
        assert (
            page.locator(".rendered_html img").evaluate(
                "img => img.decode().then(() => img.naturalWidth)"
            )
            > 300
        )


@pytest.mark.long
@pytest.mark.parametrize("size", ["A4", "Letter"])
def test_printed_on_both_sides_no_sheet_is_shared(browser, tmp_path, size):
    room = Room(tmp_path, ["ann", "bob", "cy"])
    shutil.copytree(layout.ROOT / PRIVATE_BANK, room.root / PRIVATE_BANK, dirs_exist_ok=True)
    for minutes in (10, 1000):
        exam = room.set(f"exam-{minutes}", (), minutes)
        with browser.new_page() as page:
            page.goto((exam / "print/papers.html").as_uri())
            pages = [each.locator(".page").count() for each in page.locator("article").all()]
            printed = len(re.findall(rb"/Type /Page\b", page.pdf(format=size)))
        assert len(pages) == 3 and all(count and count % 2 == 0 for count in pages)
        assert printed == sum(pages)
