"""The tasks on which many outputs are right: captions, molecules and twins."""

import itertools
import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from course_utils.experiments import symptoms
from course_utils.experiments.running import make_task
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.network import Network
from course_utils.models.tasks import molecules
from course_utils.models.tasks.captions import OBJECTS, Captions
from course_utils.models.tasks.molecules import Molecules, is_valid, point_of_no_return, split
from course_utils.models.tasks.twins import Twins
from course_utils.models.tokens import END, PAD, START
from course_utils.plots import outputs

SCENES = Captions(examples=2000)
SCENE = SCENES.source_vocabulary.encode(["red star", "empty", "blue circle"] + ["empty"] * 6)


@pytest.fixture(scope="module")
def chemistry():
    return Molecules()


@pytest.mark.parametrize(
    ("text", "ends", "shown"),
    [
        ("red star and blue circle", True, "right"),
        ("blue circle and red star", True, "right"),
        ("blue circle and red star", False, "never ends"),
        ("red star", True, "1 left out"),
        ("red star and blue circle and red star", True, "1 repeated"),
        ("red circle and blue star", True, "2 hallucinated, 2 left out"),
        ("red star blue circle", True, "2 left out, 1 garbled"),
        ("red star and blue circle and", True, "1 left out, 1 garbled"),
    ],
)
def test_a_caption_names_each_object_once_in_any_order(text, ends, shown):
    output = SCENES.target_vocabulary.encode(text.split()) + [END] * ends
    assert SCENES.is_right(SCENE, output, []) == (shown == "right")
    picture = outputs.captioned_scene(SCENES, torch.tensor(SCENE), {"it": output})
    assert picture.alt.endswith(f"it: {shown}.")


@pytest.mark.parametrize("name", ["captions", "molecules", "twins"])
def test_every_reference_is_right(name, chemistry):
    task = {"captions": SCENES, "molecules": chemistry, "twins": Twins()}[name]
    assert all(task.is_right(source, target, target) for source, target in task.held_out.pairs())


def test_nothing_held_out_is_trained_on(chemistry):
    for task, side in ((SCENES, 0), (chemistry, 1)):
        train, held_out = (
            {tuple(pair[side]) for pair in batch.pairs()} for batch in (task.train, task.held_out)
        )
        assert not train & held_out


@pytest.mark.parametrize(
    ("smiles", "index", "fault"),
    [
        ("CC(CO", 5, "bracket open"),
        ("C1CC", 4, "ring open"),
        ("CC=", 3, "atom is due"),
        ("", 0, "atom is due"),
        ("CC)C(C", 2, "never opened"),
        ("CO(C)C", 5, "too many bonds"),
        ("CClC", 2, "too many bonds"),
        ("C1CCF", 4, "close an open ring"),
        ("O=C1NNC(N)=O", 11, "close an open ring"),
        ("CN1N=C2C=CC=NC2=C1O3", 19, "close an open ring"),
        ("CO1", 2, "close an open ring"),
        ("CF1", 2, "too many bonds"),
        ("C1CCO=CC1", 5, "too many bonds"),
        ("C==C", 2, "cannot stand"),
        ("C()C", 2, "cannot stand"),
    ],
)
def test_the_point_of_no_return(smiles, index, fault):
    assert point_of_no_return(split(smiles)) == index
    assert fault in molecules.fault(split(smiles), index)


def test_the_lessons_examples():
    for smiles in ("CCO", "CC(=O)O", "C1CCCCC1", "CC(C)O", "CC(CO)C"):
        assert point_of_no_return(split(smiles)) is None
    assert point_of_no_return(["C", "<pad>", "C"]) == 1


def test_every_prefix_of_a_real_molecule_can_be_repaired(chemistry):
    for _, target in chemistry.held_out.pairs()[:150]:
        symbols = chemistry.symbols(target)
        for end in range(len(symbols)):
            assert molecules.repair("".join(symbols[:end])) is not None, symbols[:end]


@given(st.lists(st.sampled_from("CCCNOF=#()1"), min_size=1, max_size=9))
def test_no_short_ending_saves_a_string_past_its_point_of_no_return(symbols):
    symbols = ["C", *symbols]
    index = point_of_no_return(symbols)
    if index is not None and index < len(symbols):
        lost = "".join(symbols[: index + 1])
        for length in range(5):
            for ending in itertools.product("CS()1", repeat=length):
                assert not is_valid(lost + "".join(ending))


@given(st.lists(st.sampled_from("CCCNOOF=#()12"), min_size=1, max_size=9))
def test_too_many_bonds_is_said_only_where_rdkit_finds_the_atom(symbols):
    symbols = ["C", *symbols]
    index = point_of_no_return(symbols)
    if index is None or index == len(symbols):
        return
    lost = "".join(symbols[: index + 1]) + "*" * (symbols[index] in "=#(")
    lost += ")" * (lost.count("(") - lost.count(")"))
    lost += "".join(f".*{digit}" for digit in "12" if lost.count(digit) % 2)  # * bonds to anything
    read = Chem.MolFromSmiles(lost, sanitize=False)
    overfull = read is not None and any(
        atom.GetAtomicNum()
        and sum(bond.GetBondTypeAsDouble() for bond in atom.GetBonds())
        > max(Chem.GetPeriodicTable().GetValenceList(atom.GetAtomicNum()))
        for atom in read.GetAtoms()
    )
    assert ("too many bonds" in molecules.fault(symbols, index)) == overfull


def test_only_molecules_need_rdkit():
    code = (
        "import sys, course_utils.experiments.running, course_utils.plots.outputs,"
        "course_utils.plots.failures; sys.exit('rdkit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


class Scripted(Network):
    """Says the scene's objects in reading order, after `edit` has changed the list."""

    def __init__(self, edit):
        super().__init__()
        self.edit = edit

    def encode(self, source):
        texts = [" and ".join(self.edit(SCENES.objects(row))) for row in source.tolist()]
        rows = [[*SCENES.target_vocabulary.encode(text.split()), END] for text in texts]
        return torch.tensor([row + [PAD] * (60 - len(row)) for row in rows])

    def decode(self, inputs, script):
        steps = inputs.shape[1]
        return 50 * torch.eye(len(SCENES.target_vocabulary))[script[:, :steps]], script[:, steps:]


def invent_last(objects):
    return [*objects[:-1], next(name for name in OBJECTS if name not in objects)]


@pytest.mark.parametrize(
    ("edit", "found"),
    [
        (list, {"right"}),
        (lambda objects: objects + objects[:1], {"repeats"}),
        (lambda objects: objects[:1] * 15, {"repeats", "endless"}),
        (invent_last, {"invents"}),
    ],
)
def test_each_caption_fault_is_counted_as_itself(edit, found):
    faults = symptoms.caption_faults(Scripted(edit), SCENES, "argmax")
    assert faults == {name: float(name in found) for name in faults}


def test_drift_finds_the_place_of_an_invention():
    last = [0, 0, 0, 0, 0, 1]
    drift = symptoms.drift(Scripted(invent_last), SCENES)
    assert drift == {"self-fed": last, "forced": last, "fluent": [1] * 6}


def test_the_flawless_prefix_has_the_true_objects_in_the_models_own_order(monkeypatch):
    monkeypatch.setattr(symptoms, "_invented_after", lambda model, task, batch: batch)
    for source, caption in symptoms.flawless_drift(Scripted(list), SCENES).pairs():
        assert SCENES.phrases(caption) == SCENES.objects(source)
    for source, caption in symptoms.flawless_drift(Scripted(invent_last), SCENES).pairs():
        assert SCENES.is_right(source, caption, [])


def test_ordered_captions_differ_only_in_their_order():
    ordered = make_task("ordered_captions")
    assert ordered.held_out.source.equal(SCENES.held_out.source)
    for source, caption in ordered.held_out.pairs():
        assert ordered.phrases(caption) == [
            each for each in OBJECTS if each in ordered.objects(source)
        ]


def test_the_joint_of_twins_is_the_chain_rule():
    twins = Twins()
    model = EncoderDecoder(twins, width=8)
    zero, one = twins.target_vocabulary.encode("01")
    q = model(twins.train.source[:1], torch.tensor([[START, one]]))[0].softmax(-1)
    assert twins.joint(model)[1, 0].item() == pytest.approx((q[0, one] * q[1, zero]).item())
