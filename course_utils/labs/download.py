"""Keep work that Binder would lose."""


def keep_your_work() -> None:
    """On Binder, remind the student to download their work."""
