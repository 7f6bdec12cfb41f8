"""Texts and chat messages as token ids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from ...arithmetic.arguments import plain
from ..pairs import end_tokens, token_ids
from .settings import ServingSettings

PLACEHOLDER = "WHERE-THE-ANSWER-GOES"
AnsweredSource = tuple[Any, str]  # the source is a text or a list of messages


class Templated(str):
    """A prompt from the chat template, which already holds every special token that it needs."""

    closing = ""  # what the template puts between the answer and its end token


def read_pair(index: int, pair: Any) -> AnsweredSource:
    if _is_chat(pair) and len(pair) > 1 and pair[-1]["role"] == "assistant":
        return list(pair[:-1]), pair[-1]["content"]
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[1], str)
    if is_pair and (isinstance(pair[0], str) or _is_chat(pair[0])):
        return pair[0], pair[1]
    raise TypeError(
        f"pairs[{index}] must be two texts, or chat messages that end with the assistant's "
        f"answer, but is {pair!r:.80}"
    )


def as_chat(source: Any) -> list[Any]:
    return [{"role": "user", "content": source}] if isinstance(source, str) else list(source)


def _is_chat(value: Any) -> bool:
    if not isinstance(value, tuple | list) or not value:
        return False
    return all(
        isinstance(each, Mapping) and "role" in each and isinstance(each.get("content"), str)
        for each in value
    )


@dataclass(frozen=True)
class Tokenizing:
    tokenizer: Any
    ends: list[int]
    is_causal: bool

    @classmethod
    def of(
        cls,
        model: Any,
        tokenizer: Any,
        texts: list[AnsweredSource],
        eos: list[int],
        serving: ServingSettings,
    ) -> "Tokenizing":
        if not tokenizer.chat_template and any(not isinstance(s, str) for s, _ in texts):
            raise ValueError(
                "The pairs are chat messages, but the tokenizer has no chat_template. Set the one "
                "that you trained with, or pass pairs of texts."
            )
        # A stop token that occurs inside the answers is a setting to test, and no end token.
        inside = {t for _, a in texts for t in tokenizer(a, add_special_tokens=False).input_ids}
        stops = [*end_tokens(serving.saved_ends), *end_tokens(serving.values.get("eos_token_id"))]
        stops = [stop for stop in stops if stop not in inside]
        ends = eos or [*_end_of_turn(tokenizer), *end_tokens(tokenizer.eos_token_id), *stops]
        if not ends:
            raise ValueError("The model has no end token. Pass the id that ends a target as eos.")
        return cls(tokenizer, list(dict.fromkeys(ends)), not model.config.is_encoder_decoder)

    def ids(self, prompt: Any) -> list[int]:
        if not isinstance(prompt, str):
            ids = plain(prompt["input_ids"] if isinstance(prompt, Mapping) else prompt)
            is_batch = isinstance(ids, list) and len(ids) == 1 and isinstance(ids[0], list)
            return list(token_ids(ids[0] if is_batch else ids, "a prompt that is not a text"))
        ids = self.tokenizer(prompt, add_special_tokens=not isinstance(prompt, Templated)).input_ids
        return ids[1:] if self._gets_second_start(prompt) else ids

    def text(self, ids: Iterable[int]) -> str:
        return self.tokenizer.decode([token for token in ids if token not in self.ends])

    def name(self, token: int) -> str:
        return repr(self.tokenizer.convert_ids_to_tokens(token))

    def asking(self, source: Any) -> str:
        """The prompt as the library builds it for generation."""
        if isinstance(source, str):
            return source
        chat = self.tokenizer.apply_chat_template
        return Templated(chat(list(source), tokenize=False, add_generation_prompt=True))

    def before_answer(self, source: Any) -> str:
        """The text in front of the answer in training."""
        if isinstance(source, str) or not self.is_causal:
            return self.asking(source)
        before, after = _around_answer(self.tokenizer, source)
        prompt = Templated(before)
        end = self.tokenizer.decode(_end_of_turn(self.tokenizer)) or self.tokenizer.eos_token
        prompt.closing = after.partition(end)[0] if end and end in after else ""
        return prompt

    def apart(self, prompt: Any, answer: str) -> tuple[list[int], list[int]]:
        """The ids of a prompt and a target that are tokenized one at a time."""
        target = self.tokenizer(text_target=answer, add_special_tokens=not self.is_causal).input_ids
        if not self.is_causal and target[-2:-1] == [self.tokenizer.eos_token_id]:
            target.pop()  # mBART's language tag, which its decoder reads first
        return self.ids(prompt), self._ended(target)

    def joined(self, prompt: Any, answer: str) -> tuple[list[int], list[int]]:
        """The same when they are one text, in which the tokens at the join may be different."""
        text = prompt if isinstance(prompt, str) else self.text(self.ids(prompt))
        whole = self.ids(type(text)(text + answer + getattr(prompt, "closing", "")))
        shared = len(commonprefix([self.ids(text), whole]))
        if not shared:
            return self.apart(prompt, answer)
        source = whole[:shared] if isinstance(prompt, str) else self.ids(prompt)
        return source, self._ended(whole[shared:])

    def notes(self, texts: list[AnsweredSource], serving_prompt: Any) -> list[str]:
        prompt = serving_prompt(texts[0][0]) if serving_prompt else texts[0][0]
        if not (isinstance(prompt, str) and self._gets_second_start(prompt)):
            return []
        return [
            f"Your prompt begins with {self.tokenizer.bos_token!r}, and the tokenizer adds a "
            "second start token. We left that one out. Check that your serving code passes "
            "add_special_tokens=False."
        ]

    def _gets_second_start(self, prompt: str) -> bool:
        start = self.tokenizer.bos_token
        if isinstance(prompt, Templated) or not start or not prompt.startswith(start):
            return False
        return self.tokenizer("").input_ids[:1] == [self.tokenizer.bos_token_id]

    def _ended(self, target: list[int]) -> list[int]:
        while target and target[-1] in (*self.ends, self.tokenizer.eos_token_id):
            target = target[:-1]
        return [*target, self.ends[0]]


def _around_answer(tokenizer: Any, source: Any) -> tuple[str, str]:
    messages = [*as_chat(source), {"role": "assistant", "content": PLACEHOLDER}]
    whole = tokenizer.apply_chat_template(messages, tokenize=False)
    before, _, after = whole.rpartition(PLACEHOLDER)
    return before, after


def _end_of_turn(tokenizer: Any) -> list[int]:
    """The special token that the chat template puts after an answer, if there is one."""
    if not tokenizer.chat_template:
        return []
    after = tokenizer(_around_answer(tokenizer, "Hello")[1], add_special_tokens=False).input_ids
    added = tokenizer.added_tokens_decoder
    return [token for token in after if token in added and added[token].content.strip()][:1]
