"""A model of your own pairs: tried on text, saved today and loaded tomorrow."""

import io
import json
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

from course_utils import models
from course_utils.models import saving
from tests.helpers.copies import run

ENDS = {"past": "ed", "now": "s"}
STEMS = [a + b for a in "abcé" for b in "abcé"]
VERBS = "".join(f"{stem},{stem}{end},{tag}\n" for stem in STEMS for tag, end in ENDS.items())
KINDS = {
    "lstm": lambda task: models.EncoderDecoder(task, width=10, seed=3),
    "attention": lambda task: models.EncoderDecoder(task, width=16, attention=True, seed=3),
    "transformer": lambda task: models.Transformer(task, width=8, seed=3),
    "no mask": lambda task: models.Transformer(task, width=8, seed=3, causal=False),
}


def task_of(folder, content=VERBS, **options):
    (folder / "verbs.csv").write_text(content, encoding="utf-8")
    return models.Task.from_file(folder / "verbs.csv", **{"source": [1, 3], "target": 2} | options)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    task = task_of(tmp_path_factory.mktemp("verbs"), seed=5)
    model = KINDS["attention"](task)
    models.Trainer(task, model, learning_rate=0.03).train(120)
    return model, task


@pytest.fixture
def path(trained, tmp_path):
    models.save_model(*trained, tmp_path / "my.model")
    return tmp_path / "my.model"


def test_text_goes_in_and_comes_out_of_both_lanes(trained):
    model, task = trained
    source, target = task.corpus.train[0]
    for typed in (source, source.replace("|", " | "), source.split("|")):
        lanes = models.run_text(model, task, typed)
        assert (lanes.target, lanes.forced, lanes.self_fed) == (target, target, target)
    assert f"self-fed: {target}" in repr(lanes) and "do not have" not in repr(lanes)
    misled = models.run_text(model, task, source, target="s")
    assert (misled.forced[0], misled.self_fed) == (target[0], target) and misled.forced != target


def test_an_unknown_token_is_named_and_only_then(trained):
    lanes = models.run_text(*trained, "zz|past")
    assert (lanes.unknown, lanes.target, lanes.forced) == (["z"], None, None)
    assert "do not have 'z'" in repr(lanes) and "no target to feed" in repr(lanes)
    assert models.run_text(*trained, "e\u0301|past").unknown == []


def test_an_output_that_never_ends_says_so(trained):
    model, task = KINDS["lstm"](trained[1]), trained[1]
    model.output.bias.data[task.target_vocabulary.ids["a"]] = 99
    assert repr(models.run_text(model, task, "a|now")).endswith(
        "a" * task.max_length + " (cut off)"
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([""], "Type 1 to 7 characters"),
        (["a" * 9 + "|now"], "this has 13"),
        (["ab"], r"Put \| between the columns"),
        ([12], "quotation marks"),
        (["ab|now", "a" * 30], "as the target; this has 30"),
    ],
)
def test_bad_text_gets_a_sentence(trained, given, words):
    with pytest.raises((TypeError, ValueError), match=words):
        models.run_text(*trained, *given)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_measures_and_trains_as_the_saved_one(kind, tmp_path):
    task = task_of(tmp_path, VERBS + "ab,abd,past\n", by=("characters", "words"), seed=5)
    model = KINDS[kind](task)
    models.save_model(model, task, tmp_path / "new folder" / "my.model")
    (tmp_path / "verbs.csv").unlink()
    again, its_task = models.load_model(str(tmp_path / "new folder" / "my.model"))
    assert its_task.held_out.pairs() == task.held_out.pairs() and its_task.answers == task.answers
    assert models.Trainer(its_task, again).train(3) == models.Trainer(task, model).train(3)


@pytest.mark.kernel
def test_it_comes_back_in_a_new_process(trained, path):
    code = (
        "import sys; from course_utils import models; model, task = models.load_model(sys.argv[1]);"
        "print(models.run_text(model, task, 'ab|past'), models.evaluate(model, task).forced_loss)"
    )
    today = f"{models.run_text(*trained, 'ab|past')} {models.evaluate(*trained).forced_loss}"
    assert run(sys.executable, "-c", code, str(path)).strip() == today


def test_a_file_of_format_1_opens():
    """Never make this file again. It is the model of `trained`, as format 1 saved it."""
    model, task = models.load_model(Path(__file__).with_name("format_1.model"))
    assert (len(task.train), len(task.held_out)) == (26, 6)
    assert models.run_text(model, task, ["ab", "past"]).self_fed == "abed"


def test_another_seeds_vocabulary_is_not_used_in_silence(tmp_path):
    content = "".join(f"w{n},{n % 2},x\n" for n in range(20))
    task, same, other = (task_of(tmp_path, content, by="words", seed=seed) for seed in (0, 0, 1))
    model = KINDS["lstm"](task)
    with warnings.catch_warnings(action="error"):
        models.evaluate(model, same)
    for use in (models.evaluate, lambda model, task: models.Trainer(task, model)):
        with pytest.warns(UserWarning, match="another vocabulary"):
            use(model, other)
    for use, last in ((models.run_text, "w1|x"), (models.save_model, tmp_path / "my.model")):
        with pytest.raises(ValueError, match="another vocabulary"):
            use(model, other, last)


def test_saving_replaces_only_a_model_and_only_with_one_that_loads(trained, path, tmp_path):
    task = task_of(tmp_path)
    with pytest.raises(FileExistsError, match="not a saved model"):
        models.save_model(*trained, tmp_path / "verbs.csv")
    assert (tmp_path / "verbs.csv").read_text("utf-8") == VERBS
    before, changed = path.read_bytes(), KINDS["lstm"](task)
    changed.extra = torch.nn.Linear(1, 1)
    for given, words in [
        ((changed, task), "layers differ"),
        ((task, changed), "must be an EncoderDecoder"),
        ((KINDS["lstm"](task), models.Twins()), "must come from Task.from_file"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            models.save_model(*given, path)
    assert path.read_bytes() == before
    models.save_model(KINDS["transformer"](task), task, path)
    assert isinstance(models.load_model(path)[0], models.Transformer)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(files[saving.ABOUT])
    change(about, files)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {saving.ABOUT: json.dumps(about)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda about, _: about.update(format=2, task=None), "has format 2.* Update the course"),
        (lambda about, _: about["model"].update(width=10**6), "the limit is 1,024"),
        (lambda about, _: about["task"].update(max_length=10**9), "max_length outside"),
        (lambda about, _: about["task"]["vocabularies"][1].pop(), "is damaged"),
        (lambda _, files: files.pop("output.bias.npy"), "is damaged"),
    ],
    ids=["later format", "too wide", "too long", "short vocabulary", "missing weights"],
)
def test_a_file_that_cannot_be_used_says_why(path, change, words):
    rewrite(path, change)
    with pytest.raises(ValueError, match=words):
        models.load_model(path)


def test_a_file_past_the_limit_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr(saving, "MOST_UNPACKED_BYTES", 1000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(ValueError, match="more than the limit"):
        models.load_model(path)


def test_a_foreign_or_cut_file_is_named(trained, path):
    checkpoint = io.BytesIO()
    torch.save(trained[0].state_dict(), checkpoint)
    for content in (b"", VERBS.encode(), checkpoint.getvalue(), path.read_bytes()[:-200]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="my.model was not written by save_model, or only"):
            models.load_model(path)


def test_a_changed_byte_never_gives_another_model(trained, path):
    whole, refused = path.read_bytes(), 0
    for at in range(0, len(whole), len(whole) // 40):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            model, _ = models.load_model(path)
        except ValueError as error:
            refused += "my.model" in str(error)
        else:
            assert all(map(torch.equal, model.parameters(), trained[0].parameters()))
    assert refused > 30


def test_loading_runs_no_code(path, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    pickled = io.BytesIO()
    np.save(pickled, np.array([Touches()]))
    rewrite(path, lambda _, files: files.update({"output.bias.npy": pickled.getvalue()}))
    with pytest.raises(ValueError, match="is damaged"):
        models.load_model(path)
    assert not (tmp_path / "ran").exists()
