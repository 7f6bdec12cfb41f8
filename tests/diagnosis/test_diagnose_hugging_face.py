"""The wrapper, on real classes of transformers and peft. Nothing is downloaded."""

import copy
import json
import random

import peft
import pytest
import torch
import transformers

from course_utils import diagnose_hugging_face

from . import tiny
from .tiny import BOS, CHATS, END_OF_TURN, EOS, FRENCH, GERMAN, PAD, PROMPTS, TEXTS

FEW = PROMPTS[:8]


def chat_tokenizer():
    tokenizer = tiny.tokenizer()
    tokenizer.chat_template = tiny.TEMPLATE
    return tokenizer


@pytest.fixture(scope="module")
def trained():
    """One causal model knows the pairs as plain text, and another as chats."""
    tokenizer = chat_tokenizer()
    texts = [[*tokenizer(prompt + target).input_ids, EOS] for prompt, target in PROMPTS]
    chats = [tokenizer.apply_chat_template(chat)["input_ids"] for chat in CHATS]
    return {"plain": tiny.causal(texts), "chat": tiny.causal(chats)}


@pytest.fixture
def model(trained):
    return copy.deepcopy(trained["plain"])


@pytest.fixture
def chat_model(trained):
    model = copy.deepcopy(trained["chat"])
    model.generation_config.eos_token_id = [EOS, END_OF_TURN]
    return model


def examine(model, pairs=FEW, **options):
    return diagnose_hugging_face(model, tiny.tokenizer(), pairs, **options)


def names(report):
    return [found.name for found in report.findings]


def outcome(report):
    return report.verdict, names(report), report.success


def test_a_sound_model_whose_tokenizer_splits_the_join_differently(model):
    tokenizer, (prompt, target) = tiny.tokenizer(), PROMPTS[0]
    apart = tokenizer(prompt).input_ids + tokenizer(target, add_special_tokens=False).input_ids
    assert apart != tokenizer(prompt + target).input_ids
    assert outcome(examine(model, PROMPTS)) == ("healthy", [], 1)


def test_a_model_that_was_trained_on_the_two_texts_apart_is_sound_too(model):
    report = examine(model, [(prompt, target.strip()) for prompt, target in FEW])
    assert (names(report), report.success, report.forced_accuracy) == ([], 1, 1)


def test_a_saved_min_length_is_named_and_the_report_shows_what_users_get(model):
    model.generation_config.update(min_length=13, repetition_penalty=1.01, max_length=40)
    tokenizer = tiny.tokenizer()
    right = 0
    for prompt, target in PROMPTS:
        output = model.generate(**tokenizer(prompt, return_tensors="pt"))[0].tolist()
        right += output == [*tokenizer(prompt + target).input_ids, EOS]
    report = examine(model, PROMPTS)
    assert 0 < right < 20 and outcome(report) == ("mismatch", ["end-suppressed"], right / 24)
    assert "min_length=13 (in model.generation_config)" in report.findings[0].evidence
    assert "min_length" in report.advice and "repetition_penalty" not in str(report)
    assert report.greedy_success == 1 == json.loads(report.to_json())["format"]


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("max_new_tokens", 3, "cut-at-one-length"),
        ("max_length", 8, "cut-at-one-length"),
        ("no_repeat_ngram_size", 1, "parts-at-repeat"),
        ("suppress_tokens", list(range(23, 29)), "token-suppressed"),
        ("eos_token_id", PAD, "runs-past-end"),
        ("eos_token_id", [EOS, *range(23, 29)], "parts-at-end-token"),
        ("sequence_bias", [[[25], 30.0]], "setting-changes-output"),
    ],
)
def test_a_harmful_setting_is_named_even_beside_sampling(model, name, value, fault):
    model.generation_config.update(do_sample=True, temperature=0.7)
    report = examine(model, settings={name: value})
    assert names(report) == [fault] and report.success < report.greedy_success == 1
    assert f"{name}={value} (in your settings)" in report.findings[0].evidence


def test_a_model_that_relies_on_a_setting_is_healthy():
    """It never learned to end, and serving stops it at a mark."""
    pairs = [(prompt, f"{target} =") for prompt, target in PROMPTS]
    model = tiny.causal([tiny.tokenizer()(f"{a}{b} a b c").input_ids for a, b in pairs])

    def stop(ids, scores):
        return torch.tensor([ids[0].tolist().count(tiny.PIECES.index("▁=")) == 2])

    report = examine(model, pairs, settings={"stopping_criteria": [stop]})
    assert outcome(report) == ("healthy", [], 1) and report.greedy_success == 0


def test_two_harmful_settings_are_both_named(model):
    report = examine(model, settings={"max_new_tokens": 3, "no_repeat_ngram_size": 1})
    assert sorted(names(report)) == ["cut-at-one-length", "parts-at-repeat"]


def test_sampling_is_no_fault_but_its_cost_is_shown(model):
    model.generation_config.update(do_sample=True, temperature=3.0)
    report = examine(model)
    assert (names(report), report.greedy_success) == ([], 1)
    assert report.success < 0.7 and "temperature=3.0" in str(report)


def test_beam_search_is_no_fault_but_its_length_penalty_can_be(model):
    beams = {"num_beams": 3, "num_return_sequences": 2, "return_dict_in_generate": True}
    report = examine(model, settings=beams)
    assert (names(report), report.success) == ([], 1)
    report = examine(model, settings={"num_beams": 3, "length_penalty": 30.0})
    assert report.verdict == "mismatch" and "length_penalty=30.0" in report.findings[0].evidence


def test_the_limit_in_a_users_generation_config_is_kept(model):
    config = transformers.GenerationConfig(max_new_tokens=3, return_dict_in_generate=True)
    report = examine(model, settings={"generation_config": config})
    assert names(report) == ["cut-at-one-length"] and "your GenerationConfig" in str(report)
    assert config.max_new_tokens == 3 and config.return_dict_in_generate


def test_the_librarys_default_limit_is_a_fault_only_if_we_know_that_it_applies():
    words = [random.Random(n).choices(tiny.LETTERS, k=22) for n in range(4)]
    pairs = [(f"{tiny.LETTERS[n]} =", " " + " ".join(word)) for n, word in enumerate(words)]
    model = tiny.causal([[*tiny.tokenizer()(a + b).input_ids, EOS] for a, b in pairs])
    assert outcome(examine(model, pairs, settings={})) == ("mismatch", ["cut-at-one-length"], 0)
    assert outcome(examine(model, pairs)) == ("inconclusive", ["cut-at-one-length"], 1)


def test_a_chat_model_with_a_list_of_end_tokens(chat_model):
    report = diagnose_hugging_face(chat_model, chat_tokenizer(), CHATS)
    assert outcome(report) == ("healthy", [], 1)
    pairs = [(chat[:1], chat[1]["content"]) for chat in CHATS[:8]]
    report = diagnose_hugging_face(chat_model, chat_tokenizer(), pairs, eos=[EOS, END_OF_TURN])
    assert (names(report), report.success) == ([], 1)


def test_a_chat_model_that_does_not_stop_at_the_end_of_its_turn(chat_model):
    chat_model.generation_config.update(eos_token_id=EOS, suppress_tokens=[END_OF_TURN + 2])
    chat_model.generation_config.pad_token_id = tiny.UNK
    report = diagnose_hugging_face(chat_model, chat_tokenizer(), CHATS[:8])
    assert names(report) == ["runs-past-end"] and f"[{END_OF_TURN}, {EOS}]" in report.advice


def templated(messages):
    return chat_tokenizer().apply_chat_template(
        messages, tokenize=False, add_generation_prompt=True
    )


@pytest.mark.parametrize(
    ("pairs", "prompts", "served"),
    [
        (CHATS, {"serving_prompt": lambda messages: messages[0]["content"]}, "'▁"),
        (CHATS, {"serving_prompt": lambda m: tiny.tokenizer()(templated(m))}, "'<s>'"),
        (TEXTS, {"training_prompt": lambda text: f"<s><user>{text}<end><bot>"}, "'▁"),
        (TEXTS, {}, "'▁"),
    ],
    ids=["no template", "two start tokens", "stated", "not stated"],
)
def test_the_first_token_at_which_the_prompts_differ(chat_model, pairs, prompts, served):
    report = diagnose_hugging_face(chat_model, chat_tokenizer(), pairs[:8], **prompts)
    assert (report.verdict, names(report)) == ("mismatch", ["prompts-differ"])
    assert "differ at token 1," in str(report) and report.greedy_success == 1 > report.success
    assert f"Training has '<user>' there, and serving has {served}" in str(report)


def test_a_prompt_that_holds_its_start_token_gets_no_second(chat_model):
    pairs = [(templated(chat[:1]), chat[1]["content"]) for chat in CHATS[:8]]
    report = diagnose_hugging_face(chat_model, chat_tokenizer(), pairs)
    assert (names(report), report.success) == ([], 1)
    assert "add_special_tokens=False" in str(report)


def test_a_tokenizer_that_has_lost_its_start_token(model):
    report = diagnose_hugging_face(model, tiny.tokenizer("$A"), FEW)
    assert names(report) == ["prompts-differ"] and "Training has '<s>'" in str(report)


def translator(family, around, **ids):
    tokenizer = tiny.tokenizer(around)
    sources, labels = ([tokenizer(t).input_ids for t in side] for side in zip(*TEXTS, strict=True))
    return tiny.translator(family, sources, labels, **ids), tokenizer


def test_mbart_whose_labels_end_in_a_language_tag():
    model, tokenizer = translator("MBart", "$A </s> <de>")
    right = {"decoder_start_token_id": GERMAN}
    report = diagnose_hugging_face(model, tokenizer, TEXTS, settings=right, batches=True)
    assert outcome(report) == ("healthy", [], 1)
    report = diagnose_hugging_face(model, tokenizer, TEXTS[:8])
    assert f"decoder_start_token_id={GERMAN}" in report.findings[0].advice


def test_a_start_token_that_was_changed_after_training():
    model, tokenizer = translator("Bart", "$A </s>", decoder_start_token_id=EOS)
    model.config.decoder_start_token_id = model.generation_config.decoder_start_token_id = BOS
    report = diagnose_hugging_face(model, tokenizer, TEXTS[:12])
    assert report.verdict == "mismatch" and f"decoder_start_token_id={EOS}" in report.advice


def test_a_model_that_needs_a_forced_first_token():
    """Its first token chooses the language. French is commoner, and keeps the order."""
    tokenizer = tiny.tokenizer("$A </s>")
    sources, german = ([tokenizer(t).input_ids for t in side] for side in zip(*TEXTS, strict=True))
    labels = [[GERMAN, *ids] for ids in german] + [[FRENCH, *ids] for ids in sources] * 2
    model = tiny.translator("Bart", sources * 3, labels, decoder_start_token_id=EOS)
    tagged = [(source, f"<de>{target}") for source, target in TEXTS]
    assert names(diagnose_hugging_face(model, tokenizer, tagged[:8])) == ["first-token-not-forced"]
    model.generation_config.forced_bos_token_id = GERMAN
    assert outcome(diagnose_hugging_face(model, tokenizer, TEXTS)) == ("healthy", [], 1)
    model.generation_config.forced_bos_token_id = FRENCH
    wrong = diagnose_hugging_face(model, tokenizer, tagged[:8])
    assert wrong.verdict == "mismatch" and f"forced_bos_token_id={GERMAN}" in wrong.advice


def state(model):
    attributes = [{name: id(value) for name, value in vars(m).items()} for m in model.modules()]
    weights = [weight.tolist() for weight in model.parameters()]
    settings = [model.generation_config.to_dict(), model.config.to_dict()]
    return attributes, weights, settings, torch.get_rng_state().tolist()


@pytest.mark.parametrize("task_type", ["CAUSAL_LM", None])
def test_a_lora_model_is_examined_and_left_as_it_was(model, task_type):
    model.generation_config.update(do_sample=True, temperature=2.0, min_new_tokens=7)
    config = peft.LoraConfig(task_type=task_type, target_modules=["c_attn"], fan_in_fan_out=True)
    lora = peft.get_peft_model(model, config).eval()
    before = state(lora)
    assert names(examine(lora)) == ["end-suppressed"]
    assert state(lora) == before
    with pytest.raises(ZeroDivisionError):
        examine(lora, is_right=lambda *texts: 1 / 0)
    assert state(lora) == before and model.generation_config.min_new_tokens == 7


def test_dropout_that_is_left_on_and_padding_on_the_wrong_side(model):
    assert names(examine(model, batches=True)) == ["batch-changes-output"]
    assert names(examine(model.train())) == ["not-repeatable"] and model.training


def test_near_ties_in_bfloat16_are_no_mismatch(model):
    """Large logits are coarse in 16 bits. Here each path rounds them in its own way."""

    def rounded(_, inputs, logits):
        return (logits / 8 + 100 + 0.2 * (logits.shape[1] == 1)).bfloat16().float()

    model.lm_head.register_forward_hook(rounded)
    unseen = [(f"{source} a =", target) for source, target in TEXTS[:12]]
    assert examine(model, unseen).verdict not in ("harness", "mismatch")


def test_a_reported_score_is_computed_from_texts(model):
    def same(outputs, targets):
        assert targets[0].strip() == TEXTS[0][1]
        return 100 * sum(map(str.__eq__, outputs, targets)) / len(targets)

    report = examine(model, settings={"max_new_tokens": 3}, reported=99.5, metric=same)
    assert names(report) == ["cut-at-one-length", "reported-score-is-forced"]


def test_an_unusable_pair_is_named_with_its_reason(model):
    report = examine(model, [*PROMPTS[:19], ("a " * 70, " b")])
    assert "pairs[19] was left out, because it is longer than the 64 tokens" in str(report)
    assert "needs 20 usable pairs, and there are only 19" in str(report)


def test_a_speech_model_is_pointed_to_diagnose():
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    sizes = {f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()}
    config = transformers.WhisperConfig(d_model=8, **sizes, **tiny.IDS)
    with pytest.raises(TypeError, match=r"input_features.*diagnose\(score, generate, pairs\)"):
        examine(transformers.WhisperForConditionalGeneration(config))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"pairs": []}, "pairs is empty"),
        ({"pairs": [PROMPTS[0], ("a", [1, 2])]}, r"pairs\[1\] must be two texts"),
        ({"pairs": [CHATS[0][:1]]}, "end with the assistant's"),
        ({"pairs": CHATS}, "no chat_template"),
        ({"pairs": [("a " * 70, "b")]}, "No pair can be used.*longer than"),
        ({"eos": "</s>"}, "eos must be an id"),
        ({"settings": 20}, "settings must be a dict"),
        ({"serving_prompt": "Q: {}"}, "serving_prompt must be a function"),
        ({"serving_prompt": lambda source: None}, "a prompt that is not a text"),
        ({"training_batch": {"input_ids": [[1]]}}, "with 'labels' in it"),
        ({"training_batch": {"input_ids": [1], "labels": [1]}}, "one row of ids"),
        ({"training_batch": {"input_ids": [[1, 2]], "labels": [[1]]}}, "shape of the input_ids"),
    ],
)
def test_bad_input_gets_a_short_message(model, changed, message):
    with pytest.raises((TypeError, ValueError), match=message) as error:
        examine(model, **changed)
    assert len(str(error.value)) < 300
