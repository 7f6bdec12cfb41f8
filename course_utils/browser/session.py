"""What a page asks of Python. Each request and each reply is JSON."""

import ast
import base64
import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import comm

from ..labs.feedback import latest_states
from ..support.layout import CHECK_SUFFIX, CourseError
from . import store
from .cells import Json, described, keyed
from .shell import collecting, markdown, start_shell
from .wording import for_a_page


class PageSession:
    def __init__(self, unit: str) -> None:
        self.shell, self.unit = start_shell(), unit
        self.folder, self.stored = Path(tempfile.mkdtemp()), Json()
        (self.folder / unit).mkdir()
        os.chdir(self.folder / unit)

    def answer(self, request: str) -> str:
        """A request names a method below. It brings the store along whenever that has changed."""
        name, arguments, stored = json.loads(request)
        if stored is not None:
            self.stored = stored
            store.lay_out(stored, self.folder, self.unit)
        with collecting() as reply:
            try:
                result = getattr(self, name)(*arguments) or {}
            except CourseError as error:
                result = {"problem": str(error)}
        changes = store.news(self.stored, self.folder) | result.pop("changes", {})
        return json.dumps(reply | result | {"changes": changes})

    def run(self, key: str, source: str) -> Json:
        checked = key.removesuffix(CHECK_SUFFIX)
        latest_states.pop(checked, None)
        self.shell.run_cell(source, store_history=True, cell_id=key)
        return {"state": latest_states.get(checked)}

    def prepare(self, imports: str) -> None:
        """Of a lesson that needs torch, run the imports that a browser has."""
        for statement in ast.parse(imports).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                with contextlib.suppress(ImportError):
                    exec(ast.unparse(statement), self.shell.user_ns)

    def tell(self, widget: str, message: Json) -> None:
        channel: Any = comm.get_comm_manager().get_comm(widget)
        channel.handle_msg({"content": {"data": message}, "buffers": []})

    def paper(self, name: str) -> Json:
        """A mock exam's cells, with its Markdown as HTML."""
        try:
            cells = keyed(json.loads(base64.b64decode(self.stored[f"file/{name}"])))
        except (KeyError, ValueError, TypeError):
            raise CourseError(f"This browser has no notebook called {name}.") from None
        found = [described(key, cell) for key, cell in cells.items()]
        texts = [markdown(for_a_page(cell["source"])) for cell in found]
        return {"cells": [cell | {"html": text} for cell, text in zip(found, texts, strict=True)]}

    def pack(self) -> Json:
        return store.packed(self.stored)

    def unpack(self, name: str, content: str) -> Json:
        changes, report = store.unpacked(base64.b64decode(content), name, self.stored)
        return {"changes": changes, "report": report}
