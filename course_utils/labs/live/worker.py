"""The thread that does all of a lab's work, so that no control ever waits or races with a step."""

import atexit
import contextlib
import signal
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any

from IPython import get_ipython

Chore = Callable[[], Any]


class Worker:
    """Runs chores in order and, while `running`, calls `step` between them at `pace` a second.

    The thread exists only while there is work. Only chores and steps may change `running`.
    """

    def __init__(
        self, step: Chore, after_chores: Chore, on_error: Callable[[Exception], None]
    ) -> None:
        self.step, self.after_chores, self.on_error = step, after_chores, on_error
        self.running, self.pace = False, float("inf")
        self._chores: deque[Chore] = deque()
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        _workers.add(self)
        _watch_the_kernel()

    def submit(self, chore: Chore) -> None:
        with self._changed:
            self._chores.append(chore)
            self._changed.notify_all()
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="live-lab", daemon=True)
                self._thread.start()

    def pause(self) -> None:
        self.submit(lambda: setattr(self, "running", False))

    def wait(self, seconds: float | None = None) -> bool:
        """Block until there is nothing left to do, and say whether that time came."""
        with self._changed:
            return self._changed.wait_for(lambda: self._thread is None, seconds)

    def is_calling(self) -> bool:
        return threading.current_thread() is self._thread

    def _work(self) -> None:
        due = time.monotonic()
        while True:
            with self._changed:
                if not (self._chores or self.running):
                    self._thread = None
                    self._changed.notify_all()
                    return
                self._changed.wait_for(lambda: self._chores, due - time.monotonic())
                chores = [self._chores.popleft() for _ in range(len(self._chores))]
            for chore in [*chores, self.after_chores] if chores else []:
                self._attempt(chore)
            if self.running and (now := time.monotonic()) >= due:
                # Make up for a slow step, but not for a long hold-up.
                due = max(due, now - 0.2) + 1 / self.pace
                self._attempt(self.step)

    def _attempt(self, chore: Chore) -> None:
        try:
            chore()
        except Exception as error:  # nobody would see it in a thread
            self.running = False
            with contextlib.suppress(Exception):  # the thread must live to take the next chore
                self.on_error(error)


class ClickWorker(Worker):
    """For Colab, which shows nothing that a thread draws: each click does its work at once.

    No other click is heard meanwhile, so it stops after a few steps.
    """

    STEPS = 100
    _is_working = False

    def submit(self, chore: Chore) -> None:
        self._is_working = True
        try:
            self._attempt(chore)
            for _ in range(self.STEPS):
                if self.running:
                    self._attempt(self.step)
        finally:
            self.running = False
            self._attempt(self.after_chores)
            self._is_working = False

    def is_calling(self) -> bool:
        return self._is_working


_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


def pause_all(but: Worker | None = None) -> list[Worker]:
    busy = [worker for worker in list(_workers) if worker is not but and not worker.wait(0)]
    for worker in busy:
        worker.pause()
    return busy


def _finish() -> None:
    """Python aborts if it exits while a thread is inside torch."""
    for worker in pause_all():
        worker.wait(5)


@cache
def _watch_the_kernel() -> None:
    """Ending or interrupting the kernel pauses every lab, whether or not a cell is running."""
    atexit.register(_finish)
    shell = get_ipython()
    if shell is None:
        return

    def after_cell(result: Any) -> None:
        if result is not None and isinstance(result.error_in_exec, KeyboardInterrupt):
            pause_all()

    shell.events.register("post_run_cell", after_cell)
    # Between cells ipykernel puts back this handler, which by default ignores the signal.
    kernel = getattr(shell, "kernel", None)
    if kernel is not None and getattr(kernel, "saved_sigint_handler", None) == signal.SIG_IGN:
        kernel.saved_sigint_handler = lambda *_: pause_all()
