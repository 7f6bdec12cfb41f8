"""The two ways in which a student is named: by a roster, and by the files that they hand in."""

from dataclasses import dataclass, field

from ..tables import Table


@dataclass(frozen=True, eq=False)
class Person:
    id: str  # as the sheets show it
    name: str
    ids: dict[str, str]  # by the kind of their column, such as "email"
    number: str = ""  # the platform's own, if the roster is its export
    groups: tuple[str, ...] = ()
    row: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Roster:
    table: Table  # from the header down
    kinds: list[str]  # what each column holds
    people: list[Person]
    platform: str = ""  # if it is that platform's own export
    notes: tuple[str, ...] = ()  # on how its file was read, for the instructor

    @property
    def header(self) -> list[str]:
        return self.table[0]


@dataclass(frozen=True)
class Sender:
    """A student or a group, as far as the names of their files tell."""

    label: str  # unique in one download
    name: str = ""
    platform: str = ""
    number: str = ""  # the platform's own
    ids: tuple[str, ...] = ()  # such as a username or an email address
