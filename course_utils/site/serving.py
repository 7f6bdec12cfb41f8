"""Serve a built site on this computer, as a static host would. For the tests and the benchmark."""

import contextlib
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


class _Handler(SimpleHTTPRequestHandler):
    server: "Host"

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "max-age=600")  # as on GitHub Pages
        super().end_headers()

    def copyfile(self, source: Any, outputfile: Any) -> None:
        content = source.read()
        self.server.sent.append((self.path, len(content)))
        with contextlib.suppress(ConnectionError):  # the reader has left the page
            outputfile.write(content)

    def log_message(self, *_: Any) -> None:
        """`Host.sent` is the log."""


class Host(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(folder.parent)))
        self.address = f"http://127.0.0.1:{self.server_port}/{folder.name}/"
        self.sent: list[tuple[str, int]] = []  # each path, and its bytes


@contextlib.contextmanager
def served(folder: Path) -> Iterator[Host]:
    """Under a sub-path, which is the folder's name."""
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
