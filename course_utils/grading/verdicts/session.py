"""One notebook's run inside a worker: a shell that behaves as the student's kernel did."""

import ast
import builtins
import contextlib
import io
import os
import signal
import sys
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...assess.feedback.errors import crash
from ...assess.judging import RIGHT
from ...assess.parts import Verdict
from ...labs.checks import CheckFailed
from ...support import kernel
from .. import limits

# A package, a keyboard, a file, the network or a magic that the student had, and the grader lacks.
_LACKS = (ImportError, EOFError, OSError, UsageError)


class TimeIsUp(BaseException):
    """Not an Exception, so that neither a check nor `except Exception` swallows it."""


class SilentDisplay(DisplayHook):
    """Keeps a cell's value in `_` and `Out`, and spends no time on showing it."""

    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}


class Shell(InteractiveShell):
    """Runs magics as a kernel does, and spends no time on showing errors."""

    skipped: BaseException | None = None

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement of a cell. If it fails for what the grader lacks, the cell goes on."""
        has_failed = await super().run_code(code_obj, result, async_=async_)
        error = result.error_in_exec if has_failed and result else None
        if isinstance(error, _LACKS) or (self.skipped and isinstance(error, NameError)):
            self.skipped, result.error_in_exec = self.skipped or error, None
            return False
        return has_failed

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    showsyntaxerror = showtraceback


def new_shell() -> Shell:
    config = Config(HistoryManager={"enabled": False})
    shell = Shell.instance(config=config, displayhook_class=SilentDisplay)
    shell.events.register("post_run_cell", kernel.remember_cell)
    return shell


class ShortOutput(io.StringIO):
    """Stands for both `sys.stdout` and `sys.stderr`, and has what a kernel's have."""

    encoding, name = "UTF-8", "stdout"

    def write(self, text: str) -> int:
        super().write(text[: max(0, limits.OUTPUT_CHARACTERS - self.tell())])
        return len(text)

    def fileno(self) -> int:
        return 1  # the worker has pointed it at the null device


class Session:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.imports: dict[str, Any] = {}
        ours = [module for name, module in sys.modules.items() if name.startswith("course_utils")]
        public = sys.modules["course_utils"]
        self.public = vars(public)
        self.public.update(check=public.check, mark=public.mark)
        self.pristine = [(vars(module), dict(vars(module))) for module in [*ours, builtins]]

    def place(self, files: dict[str, str], folder: str) -> None:
        for name, data in files.items():
            with contextlib.suppress(OSError, ValueError):  # whatever opens it will say so
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(b64decode(data))
        with contextlib.suppress(OSError, ValueError):
            Path(folder).mkdir(parents=True, exist_ok=True)
            os.chdir(folder)
        sys.path.append("")  # as in a kernel, a file beside the notebook can be imported
        sys.dont_write_bytecode = True  # a file that is written twice in a second looks unchanged

    def run(self, step: dict[str, Any]) -> dict[str, Any]:
        printed, role = ShortOutput(), step["role"]
        error: BaseException | None = None
        said: Any = None
        self.shell.skipped = None
        try:
            with (
                contextlib.redirect_stdout(printed),
                contextlib.redirect_stderr(printed),
                _time_limit(step["seconds"]),
            ):
                if role == "test":
                    said = self._test(step["source"], step["name"])
                else:
                    error = self._cell(step["source"], step["count"])
        except BaseException as raised:
            error = raised
        for namespace, original in self.pristine:  # a check that was patched counts for nothing
            namespace.update(original)
        if not self.imports:  # the lesson's first cell, which must run whole
            self.imports, error = dict(self.shell.user_ns), error or self.shell.skipped
        verdict = said if isinstance(said, Verdict) else _verdict(error, role)
        return {
            "state": "stopped" if isinstance(error, TimeIsUp) else verdict.state,
            "message": verdict.message[: limits.OUTPUT_CHARACTERS],
            "mistake": verdict.mistake.says if verdict.mistake else "",
            "evidence": verdict.evidence[: limits.OUTPUT_CHARACTERS],
            "doubt": verdict.doubt[: limits.OUTPUT_CHARACTERS],
            "output": "" if role == "test" or printed.closed else printed.getvalue(),
            "skipped": crash(self.shell.skipped).message if self.shell.skipped else "",
        }

    def _cell(self, source: str, count: int) -> BaseException | None:
        # In a kernel a check never stops a cell. Here, a test that follows the cell stands for it.
        self.public["check"] = lambda name: None
        self.shell.execution_count = count
        result = self.shell.run_cell(source, store_history=True)
        return result.error_before_exec or result.error_in_exec

    def _test(self, source: str, name: str) -> Any:
        """A test sees the lesson's imports, whatever the student has called `course` or `np`.

        It fails by raising or by being False. An exam's ends in a verdict, which is returned.
        """
        value = None
        namespace = self.shell.user_ns | {k: v for k, v in self.imports.items() if k != name}
        for statement in ast.parse(source).body:
            if not isinstance(statement, ast.Expr):
                exec(compile(ast.Module([statement], []), "<test>", "exec"), namespace)
                continue
            value = eval(compile(ast.Expression(statement.value), "<test>", "eval"), namespace)
            if value is False:
                raise AssertionError
        return value


def _verdict(error: BaseException | None, role: str) -> Verdict:
    if error is None:
        return RIGHT
    if isinstance(error, CheckFailed):
        return error.verdict
    if role == "test" and isinstance(error, AssertionError):
        return Verdict("wrong", "It fails a hidden test.")
    return crash(error)


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the cell and keep what it has defined. If that fails, the grader ends us."""

    def interrupt(*_: Any) -> None:
        raise TimeIsUp

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
