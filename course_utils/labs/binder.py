"""Keep work that Binder or Colab would lose."""

import os

from ..support.kernel import is_colab, is_grading

BINDER_VARIABLES = ("BINDER_REPO_URL", "BINDER_LAUNCH_HOST", "BINDER_SERVICE_HOST")
ON_COLAB = """To keep your work, choose File ▸ Save a copy in Drive now, and work in that copy.
To hand it in, choose File ▸ Download ▸ Download .ipynb."""


def keep_your_work() -> None:
    """On Binder or Colab, tell the student how to keep their work. Anywhere else, do nothing."""
    if is_grading():
        return
    if is_colab():
        print(ON_COLAB)
    elif any(map(os.environ.get, BINDER_VARIABLES)):
        from .work_buttons import show_buttons

        show_buttons()
