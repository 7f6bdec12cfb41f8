"""Give the package the versions in requirements.txt, so that they are written once."""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class ReadRequirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        lines = Path(self.root, "requirements.txt").read_text(encoding="utf-8-sig").splitlines()
        pins = [line.partition("#")[0].strip() for line in lines]
        metadata["dependencies"] = [pin for pin in pins[: pins.index("-e .")] if pin]
