"""`diagnose` on models that we did not write. They need a download."""

import os

import pytest
import transformers

from course_utils import diagnose_hugging_face

pytestmark = pytest.mark.slow
ERRANDS = [
    (f"translate English to German: {who} {does}.", f"{wer} {tut}.")
    for who, wer in [("My sister", "Meine Schwester"), ("The baker", "Der Bäcker")]
    + [("Our neighbour", "Unsere Nachbarin"), ("The child", "Das Kind")]
    for does, tut in [
        ("bought a new bicycle yesterday", "hat gestern ein neues Fahrrad gekauft"),
        ("would like a glass of water", "hätte gern ein Glas Wasser"),
        ("lives in a small town", "wohnt in einer Kleinstadt"),
        ("reads a book every evening", "liest jeden Abend ein Buch"),
        ("cannot find the key", "findet den Schlüssel nicht"),
    ]
]
COUNTS = [
    (", ".join(map(str, range(first, given))) + ",", " " + ", ".join(map(str, range(given, 21))))
    for first in range(7, 12)
    for given in range(16, 20)
]


def load(name, kind, **options):
    try:
        model = getattr(transformers, kind).from_pretrained(name, **options)
    except OSError:
        if os.environ.get("HF_HUB_OFFLINE") == "1":
            pytest.skip(f"set HF_HUB_OFFLINE=0 to download {name}")
        raise
    return model, transformers.AutoTokenizer.from_pretrained(name)


def names(report):
    return [found.name for found in report.findings]


def test_an_encoder_decoder():
    t5 = model, _ = load("google-t5/t5-small", "AutoModelForSeq2SeqLM")
    sound = diagnose_hugging_face(*t5, ERRANDS, batches=True)
    assert (sound.verdict, sound.findings) == ("inconclusive", [])
    assert sound.worst[0].source.startswith("translate")
    few = ERRANDS[:5]
    for settings, fault in [
        ({"max_new_tokens": 6}, "cut-at-one-length"),
        ({"min_new_tokens": 18}, "end-suppressed"),
    ]:
        assert names(diagnose_hugging_face(*t5, few, settings=settings)) == [fault]
    assert "unknown-tokens" in names(diagnose_hugging_face(*t5, [("three rivers", "tři řeky")]))
    model.generation_config.decoder_start_token_id = 1
    assert "decoder_start_token_id=0" in diagnose_hugging_face(*t5, few).findings[0].advice
    model.train()
    assert names(diagnose_hugging_face(*t5, few)) == ["not-repeatable"]


def test_a_causal_model():
    gpt = model, tokenizer = load("distilbert/distilgpt2", "AutoModelForCausalLM")
    [eos] = tokenizer.encode(" 20")
    saved = model.generation_config
    saved.do_sample, saved.temperature = True, 0.7
    sound = diagnose_hugging_face(*gpt, COUNTS, eos=eos)
    assert (sound.verdict, sound.findings) == ("healthy", [])
    assert sound.greedy_success == 1 and model.generation_config is saved
    saved.do_sample, saved.temperature = False, None
    few = COUNTS[::3]
    for settings, fault in [
        ({"repetition_penalty": 2.0}, "parts-at-repeat"),
        ({"max_length": 23}, "cut-at-one-length"),
        ({"eos_token_id": tokenizer.eos_token_id}, "runs-past-end"),
    ]:
        assert names(diagnose_hugging_face(*gpt, few, eos=eos, settings=settings)) == [fault]
    tokenizer.pad_token = tokenizer.eos_token
    for tokenizer.padding_side, faults in [("right", ["batch-changes-output"]), ("left", [])]:
        assert names(diagnose_hugging_face(*gpt, few, eos=eos, batches=True)) == faults
    with pytest.raises(TypeError, match=r"pairs\[1\] must be two texts"):
        diagnose_hugging_face(*gpt, [COUNTS[0], ("a", [1, 2])])


def test_a_chat_model():
    chat = load("HuggingFaceTB/SmolLM2-135M-Instruct", "AutoModelForCausalLM", dtype="float32")
    capitals = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Peru": "Lima"}
    pairs = [
        (
            [{"role": "user", "content": f"What is the capital of {country}?"}],
            f"The capital of {country} is {city}.",
        )
        for country, city in capitals.items()
    ]
    assert names(diagnose_hugging_face(*chat, pairs)) == []
    bare = diagnose_hugging_face(*chat, pairs, serving_prompt=lambda said: said[0]["content"])
    assert (bare.verdict, names(bare)) == ("mismatch", ["prompts-differ"])
