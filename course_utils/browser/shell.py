"""IPython with no Jupyter around it. It collects what a cell shows, and what its widgets say."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import comm
import mistune
from comm.base_comm import BaseComm
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ..labs.saving import STILL_ID
from ..labs.stills import WIDGET_VIEW
from ..support import kernel
from .cells import Json
from .wording import for_a_page

MOST_CHARACTERS = 20_000  # that one call may print
MOST_OUTPUTS = 200
markdown = mistune.create_markdown(escape=True, plugins=["table"])
outputs: list[Json] = []
widget_states: dict[str, Json] = {}


def as_output(data: Json) -> Json:
    if WIDGET_VIEW in data:
        return {"widget": data[WIDGET_VIEW]["model_id"]}
    if "text/markdown" in data:
        return {"html": markdown(data["text/markdown"])}
    if "text/html" in data:
        return {"html": for_a_page(data["text/html"])}
    return {"text": data.get("text/plain")}


def _show(output: Json) -> None:
    if len(outputs) < MOST_OUTPUTS or "error" in output:
        outputs.append(output)


class _Printer(io.TextIOBase):
    room = MOST_CHARACTERS

    def write(self, text: str) -> int:
        if self.room > 0:
            if not (outputs and "printed" in outputs[-1]):
                _show({"printed": ""})
            cut = "\n… The rest is not shown." * (len(text) >= self.room)
            outputs[-1]["printed"] = outputs[-1].get("printed", "") + text[: self.room] + cut
            self.room -= len(text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Json, metadata: Json | None = None, *_: Any, **__: Any) -> None:
        if STILL_ID not in (metadata or {}):  # a page shows the widget itself
            _show(as_output(data))


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A page has no `Out[1]:`."""

    def write_format_data(self, format_dict: Json, md_dict: Any = None) -> None:
        _show(as_output(format_dict))


class _Channel(BaseComm):
    def publish_msg(self, msg_type: str, data: Any = None, *_: Any, **__: Any) -> None:
        state = dict((data or {}).get("state", {}))
        if not state or data.get("method") == "echo_update":
            return
        if isinstance(state.get("value"), str):
            state["value"] = for_a_page(state["value"])
        if "outputs" in state:
            state["outputs"] = [as_output(each.get("data", {})) for each in state["outputs"]]
        widget_states.setdefault(self.comm_id, {}).update(state)


class PageShell(InteractiveShell):
    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        _show({"error": "\n".join(stb).strip()})


def start_shell() -> InteractiveShell:
    settings = {"colors": "nocolor", "xmode": "Plain", "separate_out": "", "separate_out2": ""}
    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": settings})
    shell = PageShell.instance(
        config=config, display_pub_class=_Publisher, displayhook_class=_LastValue
    )
    comm.create_comm = _Channel
    kernel.install_hooks()
    return shell


@contextlib.contextmanager
def collecting() -> Iterator[Json]:
    """Gives a dictionary, which has the "outputs" and the changed "widgets" afterwards."""
    reply: Json = {}
    printer: Any = _Printer()
    with contextlib.redirect_stdout(printer), contextlib.redirect_stderr(printer):
        yield reply
    reply |= {"outputs": list(outputs), "widgets": dict(widget_states)}
    outputs.clear()
    widget_states.clear()
