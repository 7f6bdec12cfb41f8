"""Each whole lesson in a fresh kernel, against a kernel that only loads its libraries."""

from collections.abc import Sequence

import nbformat

from ..support import layout
from .kernels import fresh_kernel
from .rows import Row
from .startup import BARE

MOST_SECONDS, MOST_MEGABYTES = 45, 1000
TORCH = "import torch\ntorch.optim.Adam([torch.zeros(1, requires_grad=True)]);"
# The optional pretrained model is not on Binder, whose limits these are.
AS_ON_BINDER = "import sys\nsys.modules['transformers'] = None"
USAGE = """
import sys, time, psutil
if sys.platform == "linux":  # getrusage would count the parent's memory from before the exec
    peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
else:
    memory = psutil.Process().memory_info()
    peak = getattr(memory, "peak_wset", memory.rss)
time.process_time(), peak / 1e6
"""


def usage(cells: Sequence[str]) -> list[float]:
    """The kernel's seconds of processor time, and its peak memory in megabytes."""
    with fresh_kernel() as run:
        for cell in (AS_ON_BINDER, *cells):
            run(cell)
        return [float(value) for value in run(USAGE)["text/plain"].strip("()").split(",")]


def compare() -> list[Row]:
    by_hand, with_torch, rows = usage(BARE), usage([*BARE, TORCH]), []
    for lesson, path in layout.lessons().items():
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        bare = by_hand if path.parent.name in ("0-one-sitting", "1-by-hand") else with_torch
        limits = {"s": MOST_SECONDS, "MB": MOST_MEGABYTES}
        for (unit, limit), baseline, ours in zip(limits.items(), bare, usage(cells), strict=True):
            rows.append(
                Row(
                    name=f"{lesson}, at most {limit} {unit}",
                    baseline=baseline,
                    ours=ours,
                    unit=unit,
                    ratio=ours / baseline,
                    target=round(limit / baseline, 1),
                    met=ours <= limit,
                )
            )
    return rows
