"""Find out whose each file of a download is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ...exam.folder import EXAM
from ...work.packing import MANIFEST
from ..answers.lessons import Lesson
from ..answers.recognition import Recogniser
from ..people.matching import match
from ..people.names import Roster, Sender
from ..people.platforms import PLATFORMS
from ..people.platforms.base import Origin
from ..text import naming
from .contents import kind_of, unpack
from .listing import File

_PAPERS = {".csv", ".tsv", ".xlsx", ".txt", ".md", ".log"}


@dataclass
class Submission:
    sender: Sender
    files: list[File] = field(default_factory=list)  # as the student named them
    is_late: bool = False
    feedback_name: str = ""
    note: str = ""


def by_sender(
    files: list[File], source: Path, course: Sequence[Lesson], roster: Roster | None = None
) -> tuple[list[Submission], list[str]]:
    """The submissions, and remarks on how they were found."""
    course_names = [name for lesson in course for name in (lesson.id, lesson.unit)]
    course_names += [EXAM] * any(lesson.is_exam for lesson in course)  # as platforms hand it out
    whole = source.resolve().name if source.is_dir() else source.stem
    students_own = _students_own_names(course_names)
    remarks = []
    while wrapper := _wrapper(files, whole, students_own):
        if _is_a_student(wrapper, files, course, roster):
            break
        remarks.append(f"Took what is in the folder {wrapper!r} to be the class.")
        files = _inside(wrapper, files)
    if _is_one_students(files, students_own):
        return [Submission(Sender(whole), [file for file in files if file.read])], []

    origins, submissions = _origins(files), dict[str, Submission]()
    for file in files:
        origin = origins.get(file.top)
        if origin is None and _is_paper(file) and not kind_of(file):
            remarks.append(f"Ignored {file.top!r}: it is no notebook, and in no student's folder.")
            continue
        if origin is None:
            label = _label_in(file.top, course_names) if file.is_loose else file.top
            origin = Origin((Sender(label),))
        for sender in origin.senders:
            _add(submissions.setdefault(sender.label, Submission(sender)), file, origin)
    return [submissions[label] for label in sorted(submissions)], remarks


def _add(submission: Submission, file: File, origin: Origin) -> None:
    submission.is_late |= origin.is_late
    submission.feedback_name = submission.feedback_name or origin.feedback_name
    if file.is_loose:
        path = PurePosixPath(origin.file_name if origin.file_name.strip(".") else file.top)
        submission.files.append(replace(file, path=path, attempt=origin.attempt))
    elif file.read:
        path = file.path.relative_to(file.top)
        submission.files.append(replace(file, path=path, attempt=origin.attempt))


def _origins(files: list[File]) -> dict[str, Origin]:
    origins: dict[str, Origin] = {}
    for platform in PLATFORMS.values():
        origins |= platform.origins([file for file in files if file.top not in origins])
    return origins


def _students_own_names(course_names: Sequence[str]) -> re.Pattern[str]:
    """What one student calls the things in their own folder."""
    ours = "|".join(map(re.escape, course_names))
    return re.compile(rf"({ours})( ?\(\w+\))?(\.|$)|(work|notebooks)$|untitled|copy of ", re.I)


def _is_one_students(files: list[File], students_own: re.Pattern[str]) -> bool:
    """A pack, or lessons under the course's own names of which none occurs twice."""
    if any(file.top == MANIFEST for file in files):
        return True
    tops = {file.top for file in files if not (file.is_loose and file.path.suffix == ".py")}
    numbers = [file.top[:2] for file in files if len(file.path.parts) == 1 and file.top in tops]
    return bool(tops) and all(map(students_own.match, tops)) and len(numbers) == len(set(numbers))


def _wrapper(files: list[File], whole: str, students_own: re.Pattern[str]) -> str | None:
    """The folder that holds the class, if the students are not at the top."""
    tops = {file.top for file in files if not _is_paper(file)}
    if "submitted" in tops and tops & {"nbgrader_config.py", "gradebook.db"}:
        return "submitted"
    if len(tops) != 1 or _origins(files):
        return None
    (top,) = tops
    inside = _inside(top, files)
    if _origins(inside):
        return top
    folders = {file.top for file in inside if not file.is_loose}
    children = folders | {file.top for file in inside if file.path.suffix in (".ipynb", ".zip")}
    strangers = {child for child in children if not students_own.match(child)}
    if children and top.lower() in ("submitted", "submissions"):
        return top
    is_zip_of_itself = top == whole and strangers & folders
    return top if is_zip_of_itself or len(strangers) > max(1, len(children) / 2) else None


def _is_a_student(
    folder: str, files: list[File], course: Sequence[Lesson], roster: Roster | None
) -> bool:
    """A lone late student's folder looks like a class, if they have renamed their notebooks."""
    if roster:
        return bool(match(roster, [Sender(folder)]))
    inside = _inside(folder, files)
    if len(inside) > 2 * len(course) or _origins(inside) or not all(f.is_loose for f in inside):
        return False
    contents = unpack(inside)
    return len(Recogniser(course).recognise(contents).works) == len(contents.notebooks) > 1


def _inside(folder: str, files: list[File]) -> list[File]:
    held = [file for file in files if file.top == folder and len(file.path.parts) > 1]
    return [replace(file, path=file.path.relative_to(folder)) for file in held]


def _is_paper(file: File) -> bool:
    """Such as a roster that lies beside the submissions."""
    return file.is_loose and file.path.suffix.lower() in _PAPERS


def _label_in(file_name: str, course_names: Sequence[str]) -> str:
    """ann, from ann.zip or from ann_02-cascade-and-gap.ipynb."""
    endings = r"(\.(ipynb|json|txt|zip|pdf|html|py|tar|gz|tgz|rar|7z))+$"
    stem = re.sub(endings, "", file_name, flags=re.IGNORECASE)
    for lesson in course_names:
        rest = naming(lesson).sub("", stem).strip(" _-")
        if naming(lesson).search(stem) and not re.fullmatch(
            r"(\(\d+\)|copy ?\d*)?", rest, re.IGNORECASE
        ):
            return rest
    return stem or file_name
