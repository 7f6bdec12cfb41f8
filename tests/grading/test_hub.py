"""The routine of docs/hub.md on a real JupyterHub, in a browser, with three Unix accounts."""

import json
import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from course_utils.bench.sample_class import right_answers
from course_utils.exam.folder import EXAM, issued_file, read_paper
from course_utils.exam.paper import as_answer
from course_utils.support import layout
from tests.helpers.classroom import FILE, LESSON, UNIT, lessons_of, read_rows
from tests.helpers.hub import INSTRUCTOR, PEOPLE, STUDENTS, running_hub, wait_until, why_not

pytestmark = [
    pytest.mark.slow,
    pytest.mark.kernel,
    pytest.mark.skipif(bool(why_not()), reason=why_not()),
]

LESSONS = [name for name, path in layout.lessons().items() if path.parent.name == UNIT]
WRONG_GAP = "cat_gap = -2.773"
BOBS_FUNCTION = "def running_gap(forced, own):\n    return np.log(forced / own)  # by Bob"
COMMENT = "Right at each step, but it has to add up."
SUBMIT_EXAM = "{}/opt/course/bin/nbgrader submit exam"
FETCH_FEEDBACK = "{}/opt/course/bin/nbgrader fetch_feedback exam"


class Person:
    """Somebody logged in to the hub, in a browser of their own."""

    def __init__(self, browser, hub, name):
        self.hub, self.name, self.account = hub, name, hub.accounts[name]
        self.url, self.folder = f"{hub.url}/user/{self.account}", hub.home(name) / UNIT
        self.context = browser.new_context(viewport={"width": 1280, "height": 900})
        self.context.set_default_timeout(120_000)
        self.page = self.context.new_page()
        self.page.goto(hub.url)
        self.page.get_by_label("Username").fill(self.account)
        self.page.get_by_label("Password").fill(hub.password)
        self.page.get_by_role("button", name="Sign in").click()
        expect(self.page.locator(".jp-Launcher")).to_be_visible()

    def menu(self, *labels):
        self.page.locator(".lm-MenuBar").get_by_text(labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu").get_by_text(label, exact=True).click()

    def photograph(self, title, page=None):
        if folder := os.environ.get("COURSE_SCREENSHOTS"):
            (page or self.page).screenshot(path=Path(folder, f"{self.name}-{title}.png"))


class Instructor(Person):
    def open_terminal(self):
        self.menu("File", "New", "Terminal")
        expect(self.page.get_by_role("tab", name=self.account)).to_be_visible()  # the shell's title
        self.follow("The routine")

    def follow(self, heading):
        """Type the guide's commands into the terminal, and return what they printed."""
        log, status = (self.hub.home(self.name) / name for name in ("log", "status"))
        printed = ""
        for command in "".join(self.hub.blocks(heading)).splitlines():
            status.unlink(missing_ok=True)
            self.page.locator(".jp-Terminal").click()
            self.page.keyboard.type(f"{{ {command}\n}} > ~/log 2>&1; echo $? > ~/status\n")
            wait_until(lambda: status.exists() and status.read_text(), command)
            printed += log.read_text("utf-8")
            assert status.read_text() == "0\n", f"{command}\n{printed}"
        return printed

    def totals(self):
        rows = read_rows(self.hub.checkout / "upload.csv")
        return {row["student"]: float(row["total"]) for row in rows}

    def mark(self, student, exercise, points, comment):
        """In Formgrader, which the hub lets into a tab of the browser but not one of JupyterLab."""
        with self.page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            self.menu("Nbgrader", "Formgrader")
        self.photograph("menu")
        self.page.get_by_role("tab", name=self.account).click()
        with self.context.new_page() as page:
            page.route(lambda url: not url.startswith(self.hub.url), lambda route: route.abort())
            page.goto(f"{self.url}/formgrader")
            expect(page.get_by_role("row", name=UNIT)).to_contain_text("released")
            page.get_by_role("link", name="Manage Students").click()
            for name in STUDENTS:
                expect(page.get_by_role("row", name=self.hub.accounts[name])).to_be_visible()
            self.photograph("class", page)
            page.get_by_role("row", name=student.account).get_by_role("link").first.click()
            for link in (UNIT, LESSON):
                page.get_by_role("link", name=link).click()
            for part in ("grades", "comments"):
                page.wait_for_function(f"window.formgrader?.{part}?.loaded")
            expect(page.get_by_text("# by Bob")).to_be_visible()
            for field, value in {
                f"{exercise}-check": points,
                f"{exercise}-comment": comment,
            }.items():
                with page.expect_response(lambda reply: reply.request.method == "PUT") as saved:
                    page.locator(f"#{field}").fill(str(value))
                    page.locator(f"#{field}").blur()
                assert saved.value.ok
            self.photograph("formgrader", page)


class Student(Person):
    def assignment_list(self):
        self.page.goto(f"{self.url}/lab?reset")
        expect(self.page.locator(".jp-Launcher")).to_be_visible()
        self.menu("Nbgrader", "Assignment List")
        return self.page.locator("#submitted_assignments_list")

    def fetch(self, unit=UNIT):
        self.folder = self.folder.with_name(unit)
        self.assignment_list()
        self.page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        expect(self.page.locator("#fetched_assignments_list")).to_contain_text(unit)

    def answer(self, lesson, answers):
        path = self.folder / f"{lesson}.ipynb"
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        nbformat.write(notebook, path)

    def mend(self, old, new):
        """Change an answer in the open notebook, as the student would, run the lesson and save."""
        self.page.goto(f"{self.url}/lab/tree/{UNIT}/{FILE}?reset")
        expect(self.page.get_by_text("| Idle")).to_be_visible()
        cell = self.page.locator(".cm-content", has_text=old)
        self.page.locator(".jp-Notebook").hover()
        # Cells off the screen are not in the page.
        wait_until(lambda: cell.is_visible() or self.page.mouse.wheel(0, 300), "the cell")
        cell.fill(new)
        self.menu("Run", "Run All Cells")

        def is_saved_with_its_verdicts():
            self.page.keyboard.press("Control+s")
            self.page.wait_for_timeout(2000)
            cells = nbformat.read(self.folder / FILE, 4).cells
            checks = [cell for cell in cells if cell.id.endswith(layout.CHECK_SUFFIX)]
            return all("Right" in str(cell.outputs) for cell in checks)

        wait_until(is_saved_with_its_verdicts, "each check to say Right")

    def submit(self, times):
        submitted = self.assignment_list()
        self.page.get_by_role("button", name="Submit").click()
        expect(submitted.get_by_text(re.compile(r"\d:\d\d.* UTC"))).to_have_count(times)

    def feedback(self, lesson=LESSON):
        """Fetch the latest submission's feedback, open a page of it, and return what it says."""
        submitted = self.assignment_list()
        latest = submitted.locator(".nested_list_item").last
        expect(latest).to_contain_text("feedback available to fetch")
        self.photograph("offered")
        submitted.get_by_role("button", name="Fetch Feedback").click()
        latest.get_by_text("view feedback").click()
        files = self.page.locator(".jp-DirListing-content")
        files.get_by_text(f"{lesson}.html").dblclick()
        body = self.page.frame_locator(".jp-HTMLViewer iframe").locator("body")
        expect(body).to_contain_text(lesson)
        self.photograph("feedback")
        return body.inner_text()

    def pages(self):
        latest = max((self.folder / "feedback").iterdir())
        return {page.stem: page.read_text("utf-8") for page in latest.glob("*.html")}


@pytest.fixture
def people(browser):
    with running_hub() as hub:
        kinds = {name: Instructor if name == INSTRUCTOR else Student for name in PEOPLE}
        everybody = [kind(browser, hub, name) for name, kind in kinds.items()]
        yield everybody
        for person in everybody:
            person.context.close()


def assert_kept_apart(student, other):
    hub = student.hub
    exchange = hub.root / "srv/exchange/teacher-forcing"
    assert hub.shell(student.name, f"ls {student.folder} {exchange}/outbound").returncode == 0
    for path in (other.folder, hub.checkout, exchange / "inbound", exchange / "feedback"):
        assert "Permission denied" in hub.shell(student.name, f"ls {path}").stderr, path
    lesson = f"files/{UNIT}/{FILE}"
    with student.context.new_page() as page:
        assert not page.goto(f"{other.url}/{lesson}").ok
    assert not any(other.account in page for page in student.pages().values())


def sit_an_exam(ida, ann, bob):
    """Ann answers her paper, and Bob copies her answers into his."""
    exam, before = ida.hub.checkout / "exam", ida.totals()
    (ida.hub.checkout / "class.csv").write_text(f"id\n{ann.account}\n{bob.account}\n")
    ida.follow("Release an exam")
    parts = read_paper(issued_file(exam, ann.account)).parts.values()
    marked = [part for part in parts if part.form != "words"]
    for student in (ann, bob):
        student.fetch(EXAM)
        (paper,) = student.folder.iterdir()
        assert paper.read_bytes() == (exam / f"papers/{student.account}.ipynb").read_bytes()
        assert "Permission denied" in ida.hub.shell(student.name, f"ls {exam}").stderr
        student.answer(EXAM, {part.name: as_answer(part, part.reference) for part in marked})
        assert not student.hub.shell(student.name, SUBMIT_EXAM.format(ida.hub.root)).returncode
    ida.follow("Grade an exam")
    full = sum(part.points for part in marked)
    earned = {account: total - before[account] for account, total in ida.totals().items()}
    assert earned[ann.account] == full and earned[bob.account] < full / 2
    assert not ann.hub.shell("ann", FETCH_FEEDBACK.format(ida.hub.root)).returncode
    assert f"{full} of {sum(part.points for part in parts)}" in ann.pages()[EXAM]


def test_the_guides_routine_takes_a_unit_out_and_brings_marks_back(people):
    ida, ann, bob = people
    lessons = [each for each in lessons_of(layout.ROOT).values() if each.unit == UNIT]
    full = sum(sum(each.points.values()) for each in lessons)

    ida.open_terminal()
    ida.follow("Release")
    for student in (ann, bob):
        student.fetch()
        assert sorted(path.stem for path in student.folder.iterdir()) == [*LESSONS, "glossary"]

    for lesson in lessons:
        ann.answer(lesson.id, right_answers(lesson))
    ann.answer(LESSON, {"cat_gap": WRONG_GAP})
    bob.answer(LESSON, {"world_loss": "world_loss = 1.442", "running_gap": BOBS_FUNCTION})
    stray = json.dumps(nbformat.v4.new_notebook())
    bob.hub.shell("bob", f"cd {UNIT}; echo '{stray}' > Untitled.ipynb; echo 'x = 1' > helper.py")
    ann.submit(times=1)
    bob.submit(times=1)

    printed = ida.follow("Collect and grade")
    assert printed.count("Collecting submission") == 2 and "cheating" not in printed
    assert "bubblewrap" not in printed or not shutil.which("bwrap")
    assert (ida.hub.checkout / "submitted" / bob.account / UNIT / "helper.py").exists()
    assert ida.totals() == {ann.account: full - 1, bob.account: 1}
    ida.follow("Return the feedback")
    page = ann.feedback()
    assert "3 of 4" in page and "in the wrong order" in page
    page = bob.feedback()
    assert "1 of 4" in page and "# by Bob" in page and COMMENT not in page
    assert sorted(ann.pages()) == LESSONS
    assert sorted(bob.pages()) == [*LESSONS, "Untitled"]

    ann.mend(WRONG_GAP, "cat_gap = 2.773")
    ann.submit(times=2)
    printed = ida.follow("Collect and grade")
    assert "cheating" not in printed
    assert ida.totals() == {ann.account: full, bob.account: 1}

    ida.mark(bob, "running_gap", 1.5, COMMENT)
    ida.follow("Mark")
    assert ida.totals() == {ann.account: full, bob.account: 2.5}
    ida.follow("Return the feedback")
    page = ann.feedback()
    assert "4 of 4" in page and "in the wrong order" not in page
    page = bob.feedback()
    assert "2.5 of 4" in page and COMMENT in page and "1 of 4" not in page
    assert not any(COMMENT in page or "# by Bob" in page for page in ann.pages().values())
    assert_kept_apart(ann, bob)
    assert_kept_apart(bob, ann)

    ours = bob.pages()
    ida.follow("nbgrader's own pages")
    page = bob.feedback()
    assert "Score: 2.5 / 4.0" in page and COMMENT in page
    assert [name for name, page in bob.pages().items() if page == ours[name]] == ["Untitled"]
    assert not any("HIDDEN TESTS" in page for page in bob.pages().values())
    sit_an_exam(ida, ann, bob)
