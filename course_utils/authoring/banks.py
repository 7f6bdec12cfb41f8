"""The two banks of a checkout: the public one in the package, and the exam's private one."""

from pathlib import Path

from ..assess.questions import Question
from ..bank import catalog
from ..bank.loading import PUBLIC, load_bank
from ..exam.paper import draw_paper
from ..support import layout
from ..support.layout import CourseError
from .exercises import try_question

PRIVATE_BANK = Path("solutions", "exam-bank")
PUBLIC_BANK = PUBLIC.relative_to(layout.ROOT)


def exam_questions(root: Path) -> dict[Path, Question]:
    """Each question that an exam may ask, by its file."""
    found: dict[Path, Question] = {}
    for bank in (PRIVATE_BANK, PUBLIC_BANK):
        for question in load_bank(root / bank):
            file = root / bank / f"{question.id}.py"
            if bank == PRIVATE_BANK and set(question.asked_in) != {"exam"}:
                raise CourseError(
                    f"Students do not get {file}, so it cannot be a drill or a mock question. "
                    f"Move it to {PUBLIC_BANK}."
                )
            if "exam" not in question.asked_in:
                continue
            if any(file.name == other.name for other in found):
                raise CourseError(f"Both banks have a question called {question.id}. Rename one.")
            require_lessons(question)
            found[file] = question
    return found


def try_banks(root: Path) -> None:
    """A fault in the public bank would reach every student. `course exam` tries the others."""
    public = load_bank(root / PUBLIC_BANK)
    for question in public:
        require_lessons(question)
        try_question(question, range(3))
    everything = [*load_bank(root / PRIVATE_BANK), *public]
    draw_paper("", [(question, 0) for question in everything])  # it refuses a name that is taken
    if public:
        print(f"Tried the {len(public)} questions in {PUBLIC_BANK.as_posix()}.")


def require_lessons(question: Question) -> None:
    if not question.lessons or not set(question.lessons) <= catalog.by_number().keys():
        raise CourseError(f"The question {question.id} needs lessons such as ['02', '08'].")
