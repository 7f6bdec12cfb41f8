"""Write a molecule as a SMILES string. There is no source, and any valid molecule is right."""

import random
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files

from rdkit import Chem, rdBase

from ..tokens import END, Vocabulary
from .base import Batch, Example, Task

SYMBOLS = ("C", "N", "O", "S", "F", "Cl", "Br", "=", "#", "(", ")", "1", "2", "3", "4")
LONGEST = 40
HELD_OUT_MOLECULES = 400
MISSPELT = "cannot stand in this place"


def split(smiles: str) -> list[str]:
    """One symbol for each character, except that Cl and Br are one atom each."""
    return re.findall(r"Cl|Br|.", smiles, re.DOTALL)


def is_valid(smiles: str) -> bool:
    """Whether rdkit can read it, and no atom has too many bonds."""
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        if not smiles or molecule is None:
            return False
        # rdkit's clean-up would rewrite some overfull atoms as charged ones, and so excuse them.
        checks = Chem.SANITIZE_ALL ^ Chem.SANITIZE_CLEANUP
        return not Chem.SanitizeMol(molecule, checks, catchErrors=True)


def repair(prefix: str) -> str | None:
    """An ending that makes `prefix` valid, if there is one."""
    return next((ending for ending in _endings(prefix) if is_valid(prefix + ending)), None)


def _endings(prefix: str) -> Iterator[str]:
    """Open rings need some atom with a bond to spare: this one, or one before an open bracket."""
    depth = prefix.count("(") - prefix.count(")")
    ring_closers = "".join(f"C(C{digit})" for digit in "1234" if prefix.count(digit) % 2)
    for atom in ("", "C", "S"):  # S has bonds to spare even after a triple bond
        for closed in range(depth + 1):
            yield atom + ")" * closed + ring_closers + ")" * (depth - closed)


def point_of_no_return(symbols: Sequence[str]) -> int | None:
    """The index of the first symbol that no ending can make good; None for a valid string.

    It is `len(symbols)` if the string could still be saved, and the fault was to stop.
    """
    if is_valid("".join(symbols)):
        return None
    for index, symbol in enumerate(symbols):
        if symbol not in SYMBOLS or repair("".join(symbols[: index + 1])) is None:
            return index
    return len(symbols)


def fault(symbols: Sequence[str], index: int) -> str:
    """In words, what goes wrong at the point of no return."""
    before = "".join(symbols[:index])
    open_brackets = before.count("(") - before.count(")")
    if index == len(symbols):
        if any(before.count(digit) % 2 for digit in "1234"):
            return "stops with a ring open"
        return "stops with a bracket open" if open_brackets else "stops where an atom is due"
    if symbols[index] == ")" and not open_brackets:
        return "closes a bracket that was never opened"
    # After a dot, an atom that closes a ring needs no bond from the atoms before it.
    lost = before + symbols[index]
    ring_closers = "".join(f".C{digit}" for digit in "1234" if lost.count(digit) % 2)
    brackets = ")" * (lost.count("(") - lost.count(")"))
    closed = [lost + atom + brackets + ring_closers for atom in ("", "C")]
    if any(map(is_valid, closed)):
        return "leaves no bond free to close an open ring"
    with rdBase.BlockLogs():
        readable = any(Chem.MolFromSmiles(each, sanitize=False) for each in closed)
    return "gives an atom too many bonds" if readable else MISSPELT


class Molecules(Task):
    name = "molecules"
    source_vocabulary = Vocabulary(["molecule"])
    target_vocabulary = Vocabulary(SYMBOLS)
    max_length = LONGEST + 20
    decoding = "sample"  # with no source, greedy decoding would write one molecule for ever
    typed_name = "molecule"

    def __init__(self, seed: int = 0) -> None:
        lines = (files("rdkit") / "Data/NCI/first_5K.smi").read_text("utf-8").splitlines()
        strings = sorted({line.split()[0] for line in lines})
        kept = [
            symbols
            for symbols in map(split, strings)
            if len(symbols) <= LONGEST
            and set(symbols) <= set(SYMBOLS)
            and is_valid("".join(symbols))
        ]
        random.Random(seed).shuffle(kept)
        source = self.source_vocabulary.encode(["molecule"])
        pairs = [(source, [*self.target_vocabulary.encode(symbols), END]) for symbols in kept]
        self.held_out = Batch.of(pairs[:HELD_OUT_MOLECULES])
        self.train = Batch.of(pairs[HELD_OUT_MOLECULES:])

    def example(self, text: str) -> Example:
        smiles = "".join(text.split())
        example = super().example(" ".join(split(smiles)))
        if not is_valid(smiles):
            raise ValueError("The teacher needs a valid molecule, such as CC(=O)O.")
        return example

    def symbols(self, output: Sequence[int]) -> list[str]:
        return self.target_vocabulary.decode(token for token in output if token != END)

    def is_right(self, source: list[int], output: list[int], target: list[int]) -> bool:
        return END in output and is_valid("".join(self.symbols(output)))
