"""What the grader needs to know about a learning platform."""

from dataclasses import dataclass

from ...submissions.listing import File
from ...tables import SheetRow, Table
from ..names import Person, Roster, Sender


@dataclass(frozen=True)
class Origin:
    """What a download says about one of the files or folders at its top."""

    senders: tuple[Sender, ...] = ()  # none, for a page of the platform's own
    file_name: str = ""  # as the student had it
    attempt: str = ""
    is_late: bool = False
    feedback_name: str = ""  # under which the platform takes a page of feedback back


@dataclass(frozen=True)
class Target:
    """The column of an export that marks go into."""

    header: str
    index: int | None = None  # None if the platform will have to make it
    maximum: float | None = None


class Platform:
    name: str

    def origins(self, files: list[File]) -> dict[str, Origin]:
        """For each name at the top of the download that is one of this platform's."""
        raise NotImplementedError

    def kinds(self, table: Table, guessed: list[str]) -> list[str] | None:
        """What each column holds, if the table is this platform's export."""
        return None

    def is_student(self, person: Person) -> bool:
        """Its export may have rows that are nobody's."""
        return bool(person.number)

    def is_from(self, person: Person, sender: Sender) -> bool:
        """Whether a file that bears a person's number is theirs."""
        return True

    def target(self, roster: Roster, title: str) -> Target:
        raise NotImplementedError

    def upload(
        self, roster: Roster, target: Target, marks: dict[Person, float], points: float
    ) -> list[SheetRow]:
        """A sheet that changes these people's marks, and nothing else."""
        raise NotImplementedError

    def advice(self, roster: Roster) -> list[str]:
        """What to know before that sheet is uploaded."""
        return []
