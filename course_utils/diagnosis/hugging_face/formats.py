"""In what form was the model trained? Where the user cannot say, its own loss tells us."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ...models.tokens import Prompt
from ..pairs import HeldOut, UserPair, flaw
from .calls import Pretrained
from .encoding import AnsweredSource, Tokenizing, as_chat

TRIED = 6  # pairs on which the forms are compared
MUCH_LOWER = 0.7  # a guess must bring the loss below this share of the stated form's loss


class TwoPrompts(Prompt):
    """A prompt's ids in training, with the user's own source and its ids in serving."""

    def __init__(self, given: Any, ids: list[int], served: list[int]) -> None:
        super().__init__(given if isinstance(given, str) else given[-1]["content"], ids)
        self.given, self.served = given, served


@dataclass(frozen=True, eq=False)
class TrainingForm:
    prompt: Callable[[Any], Any]
    encode: Callable[[Any, str], tuple[list[int], list[int]]]
    start: int | None  # of the decoder
    guess: str = ""  # how this differs from what the user stated


@dataclass(frozen=True)
class Encoded:
    held_out: HeldOut
    start: int | None
    guess: str
    is_stated: bool  # whether the user gave a function for either prompt

    def targets(self) -> list[list[int]]:
        return [target for _, target in self.held_out.usable.values()]


def encode_as_trained(
    calls: Pretrained,
    tokenizing: Tokenizing,
    texts: list[AnsweredSource],
    training_prompt: Callable[[Any], Any] | None,
    serving_prompt: Callable[[Any], Any] | None,
) -> Encoded:
    served = [tokenizing.ids((serving_prompt or tokenizing.asking)(s)) for s, _ in texts]

    def held_out(form: TrainingForm, places: list[int]) -> HeldOut:
        usable: dict[int, UserPair] = {}
        dropped = {}
        for index in places:
            given, answer = texts[index]
            ids, target = form.encode(form.prompt(given), answer)
            if why := _flaw(calls, tokenizing, [ids, served[index]], target):
                dropped[index] = why
            else:
                usable[index] = TwoPrompts(given, ids, served[index]), target
        return HeldOut(usable, dropped)

    @cache
    def loss(form: TrainingForm) -> float:
        try:
            return _loss(replace(calls, start=form.start), held_out(form, tried), len(tried))
        except ValueError:  # no pair can be put into this form
            return float("inf")

    everywhere = list(range(len(texts)))
    prompt = training_prompt or tokenizing.before_answer
    start = None if tokenizing.is_causal else _decoder_start(calls, texts)
    forms = [TrainingForm(prompt, encode, start) for encode in _encoders(calls, tokenizing)]
    tried = list(held_out(forms[0], everywhere).usable)[:TRIED]
    form = min(forms, key=loss)
    if not training_prompt:
        source = texts[tried[0]][0]
        guesses = [guess for each in forms for guess in _guesses(each, tokenizing, source)]
        guess = min(guesses, key=loss, default=form)
        form = guess if loss(guess) < MUCH_LOWER * loss(form) - 0.1 else form
    is_stated = bool(training_prompt or serving_prompt)
    return Encoded(held_out(form, everywhere), form.start, form.guess, is_stated)


def _encoders(calls: Pretrained, tokenizing: Tokenizing) -> list[Callable[..., Any]]:
    """The usual ways to tokenize a pair."""
    if tokenizing.is_causal:
        return [tokenizing.joined, tokenizing.apart]
    tag: Any = calls.serving.values.get("forced_bos_token_id")

    def tagged(prompt: Any, answer: str) -> tuple[list[int], list[int]]:
        source, target = tokenizing.apart(prompt, answer)
        has_one = len(target) > 1 and target[0] in tokenizing.tokenizer.all_special_ids
        return source, [tag, *target[has_one:]]

    return [tokenizing.apart] if tag is None else [tokenizing.apart, tagged]


def _guesses(form: TrainingForm, tokenizing: Tokenizing, source: Any) -> Iterator[TrainingForm]:
    """Forms that a model may have been trained in without its user knowing."""
    tokenizer = tokenizing.tokenizer
    start = tokenizer.bos_token_id
    if not tokenizing.is_causal:
        for other in {start, tokenizer.eos_token_id, tokenizer.pad_token_id} - {form.start, None}:
            yield replace(form, start=other, guess=f"the start token {tokenizing.name(other)}")
        return
    if start is not None and tokenizing.ids(form.prompt(source))[:1] != [start]:
        yield replace(
            form,
            prompt=lambda given: [start, *tokenizing.ids(form.prompt(given))],
            guess=f"the start token {tokenizing.name(start)}",
        )
    if tokenizer.chat_template and isinstance(source, str):
        yield replace(
            form,
            prompt=lambda given: tokenizing.before_answer(as_chat(given)),
            guess="its chat template",
        )


def _decoder_start(calls: Pretrained, texts: list[AnsweredSource]) -> int:
    """The token that the model puts in front of its labels when it is trained."""
    import torch

    shift = getattr(calls.model, "prepare_decoder_input_ids_from_labels", None)
    if shift and texts:
        return int(shift(torch.tensor([calls.tokenizer(text_target=texts[0][1]).input_ids]))[0, 0])
    if (start := getattr(calls.model.config, "decoder_start_token_id", None)) is None:
        raise ValueError("Set model.config.decoder_start_token_id, as it was set in training.")
    return start


def _flaw(
    calls: Pretrained, tokenizing: Tokenizing, prompts: list[list[int]], target: list[int]
) -> str | None:
    if not all(prompts):
        return "its source has no tokens"
    source = max(map(len, prompts))
    length = source + len(target) if tokenizing.is_causal else max(source, len(target))
    if length > calls.positions:
        return f"it is longer than the {calls.positions} tokens that the model can read"
    return flaw(target, tokenizing.ends)


def _loss(calls: Pretrained, held_out: HeldOut, wanted: int) -> float:
    """The mean loss of a whole target. A forced first token costs nothing."""
    if len(held_out.usable) < wanted:
        return float("inf")
    total, is_forced = 0.0, "forced_bos_token_id" in calls.serving.values
    for source, target in held_out.usable.values():
        log_p = calls.score(source, target).float().log_softmax(1)
        is_tag = is_forced and target[0] in calls.tokenizer.added_tokens_decoder
        is_tag |= is_forced and target[0] == calls.serving.values["forced_bos_token_id"]
        total -= float(log_p[range(len(target)), target][int(is_tag) : -1].sum())
        total -= float(log_p[-1, calls.ends].max())
    return total / wanted
