"""The papers, named as Moodle, Canvas and nbgrader's exchange need them."""

import shutil
from pathlib import Path

from ..exam.folder import ONE_EACH
from ..grading.marks.term import safe_key
from ..grading.people.matching import match, require_fit
from ..grading.people.names import Person, Roster
from ..grading.people.platforms import PLATFORMS
from ..grading.reports.uploads import zipped
from ..grading.submissions.listing import listed
from ..grading.text import some, words
from ..support.files import write_file
from ..support.layout import CourseError

_ACCOUNTS = ("username", "login", "sisloginid", "netid")


def canvas_names(download: Path, roster: Roster) -> dict[Person, str]:
    """Canvas returns a file only in reply to one that the student handed in."""
    with listed(download) as files:
        origins = [o for o in PLATFORMS["canvas"].origins(files).values() if o.feedback_name]
    names = {each.senders[0]: each.feedback_name for each in origins}
    if not names:
        raise CourseError(f"{download} holds no file that is named as in a download from Canvas.")
    require_fit(roster, list(names))
    return {
        people[0]: names[sender].removesuffix("feedback.html") + "exam.ipynb"
        for sender, people in match(roster, list(names)).items()
        if len(people) == 1
    }


def write_handouts(
    out: Path, papers: dict[Person, bytes], roster: Roster, in_canvas: dict[Person, str], exam: str
) -> list[str]:
    """Returns what the instructor should know."""
    shutil.rmtree(out / "hub", ignore_errors=True)
    write_file(out / "hub" / exam / ONE_EACH, b"Each student fetches only their own paper.\n")
    taken: set[str] = set()
    for person, paper in papers.items():
        account = next(filter(None, map(person.ids.get, _ACCOUNTS)), person.id)
        write_file(out / "hub" / exam / f"{safe_key(account.casefold(), taken)}.ipynb", paper)
    if in_canvas:
        platform, names = "canvas", in_canvas
    elif roster.platform == "moodle":
        platform, names = "moodle", {person: _in_moodle(person) for person in papers}
    else:
        return ["For a zip that Canvas can return, give --reply-to."] * (
            roster.platform == "canvas"
        )
    path = out / f"handout-{platform}.zip"
    write_file(path, zipped({name: papers[person] for person, name in names.items()}))
    lines = [f"{path.name} has {len(names)} papers."]
    if left_out := [person.name or person.id for person in papers if person not in names]:
        lines.append(f"Not in that download, so send their papers yourself: {some(left_out, 20)}.")
    return lines


def _in_moodle(person: Person) -> str:
    """Moodle reads only the number, and splits the folder's name at its underscores."""
    name = " ".join(words(person.name)) or "participant"
    return f"{name}_{person.number}_assignsubmission_file/exam.ipynb"
