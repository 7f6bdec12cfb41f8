"""Batches from real collators, and from collators with the usual faults."""

import pytest
import transformers

from course_utils import diagnose_hugging_face

from . import tiny
from .tiny import BOS, EOS, PROMPTS, TEXTS

TOKENIZER = tiny.tokenizer()
PAIRS = [
    (TOKENIZER(prompt).input_ids, [*TOKENIZER(target.strip()).input_ids[1:], EOS])
    for prompt, target in PROMPTS[:6]
]


@pytest.fixture(scope="module")
def gpt():
    return tiny.causal([prompt + target for prompt, target in PAIRS])


@pytest.fixture(scope="module")
def t5():
    config = transformers.T5Config(
        d_model=8, d_ff=8, num_layers=1, num_heads=1, decoder_start_token_id=0, **tiny.IDS
    )
    return transformers.T5ForConditionalGeneration(config).eval()


def faults(model, batch, tokenizer=TOKENIZER):
    pairs = TEXTS[:1] if model.config.is_encoder_decoder else PROMPTS[:1]
    report = diagnose_hugging_face(model, tokenizer, pairs, training_batch=batch)
    found = {f.name: f.verdict for f in report.findings if f.name.startswith(("labels", "start"))}
    assert ("batch are sound" in str(report)) == (not found)
    assert report.verdict == "harness" or "harness" not in found.values()
    return found


def causal_batch(labels=lambda row: row, pairs=PAIRS):
    rows = [labels([-100] * len(prompt) + target) for prompt, target in pairs]
    return tiny.collated([prompt + target for prompt, target in pairs], rows)


CAUSAL = {
    "labels-shifted-twice": causal_batch(lambda row: [*row[1:], -100]),
    "labels-not-shifted": causal_batch(lambda row: [-100, *row[:-1]]),
    "labels-lack-end": causal_batch(lambda row: [*row[:-1], -100]),
    "labels-count-padding": causal_batch(lambda row: row + [tiny.PAD] * (15 - len(row))),
    "labels-empty": causal_batch(lambda row: [-100] * len(row)),
    "start-token-doubled": causal_batch(pairs=[([BOS, *p], t) for p, t in PAIRS]),
}


@pytest.mark.parametrize("fault", CAUSAL)
def test_a_fault_in_a_causal_models_labels(gpt, fault):
    assert faults(gpt, CAUSAL[fault]) == {fault: "harness"}


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("pad", ["<pad>", "</s>"])
def test_the_librarys_collators(gpt, pad, side):
    tokenizer = tiny.tokenizer()
    tokenizer.pad_token, tokenizer.padding_side = pad, side
    rows = [{"input_ids": p + t, "labels": [-100] * len(p) + t} for p, t in PAIRS]
    assert faults(gpt, transformers.DataCollatorForSeq2Seq(tokenizer)(rows), tokenizer) == {}
    collator = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)
    batch = collator([{"input_ids": row["input_ids"]} for row in rows])
    masked = {"labels-lack-end": "harness"} if pad == "</s>" else {}
    assert faults(gpt, batch, tokenizer) == {"labels-count-prompt": None, **masked}


def test_the_labels_of_an_encoder_decoder(t5):
    def batch(change=lambda target: target, **options):
        collator = transformers.DataCollatorForSeq2Seq(TOKENIZER, **options)
        return collator([{"input_ids": p, "labels": change(t)} for p, t in PAIRS])

    sound = batch(model=t5)
    assert faults(t5, sound) == faults(t5, batch()) == {}
    read, labels = sound["decoder_input_ids"], sound["labels"]
    for faulty, fault in [
        (batch(label_pad_token_id=tiny.PAD), "labels-count-padding"),
        (batch(lambda target: target[:-1]), "labels-lack-end"),
        (batch(lambda target: [EOS]), "labels-empty"),
        (batch(lambda target: [tiny.PAD, *target]), "start-token-doubled"),
        ({**sound, "decoder_input_ids": labels.clamp(min=0)}, "labels-not-shifted"),
        (
            {**sound, "decoder_input_ids": read[:, :-1], "labels": labels[:, 1:]},
            "labels-shifted-twice",
        ),
    ]:
        assert list(faults(t5, faulty)) == [fault]
