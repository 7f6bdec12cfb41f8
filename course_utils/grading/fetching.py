"""For nbgrader's `ExchangeFactory.fetch_assignment`, on a hub. docs/hub.md has the setting."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeFetchAssignment
from nbgrader.utils import get_username

from ..exam.folder import EXAM, ONE_EACH
from ..exam.paper import notebook_file, text_cell
from ..support.files import write_file

NO_PAPER = "There is no paper for you.ipynb"


class FetchOwnPaper(ExchangeFetchAssignment):
    """The exchange gives everybody the same files. Of an exam's, take only the student's own."""

    def do_copy(self, src: str, dest: str) -> None:
        exam = self.coursedir.assignment_id
        if exam != EXAM and not Path(src, ONE_EACH).exists():
            super().do_copy(src, dest)
            return
        account = get_username()
        paper, own = Path(src, f"{account.casefold()}.ipynb"), Path(dest, f"{exam}.ipynb")
        if own.exists():
            return
        if paper.is_file():
            write_file(own, paper.read_bytes())
            Path(dest, NO_PAPER).unlink(missing_ok=True)
            return
        # Assignment List shows no error from a fetch, but it does list the notebooks that came.
        reason = (
            f"Your account, `{account}`, is not on the list for this exam. Tell your instructor. "
            f"When they have added you, delete the folder `{exam}` and click *Fetch* again."
        )
        self.log.warning(reason)
        write_file(Path(dest, NO_PAPER), notebook_file([text_cell("no-paper", reason)]))
