"""Both paths of a Hugging Face model. Every setting is an argument, so the model keeps its own."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

from .settings import MACHINERY, ServingSettings

SPARE = 8  # tokens that an output may have beyond the longest target


def check_model(model: Any) -> None:
    name = type(model).__name__
    if not hasattr(model, "generate") or not hasattr(model, "config"):
        raise TypeError(
            f"model must be a Hugging Face model that can generate, but is a {name}. For a "
            "pipeline, pass its .model. For any other model, use diagnose."
        )
    if (reads := model.main_input_name) != "input_ids":
        raise TypeError(
            f"{name} reads {reads}, and diagnose_hugging_face takes only text. For speech or "
            "images, write the two paths yourself and call diagnose(score, generate, pairs)."
        )


@contextlib.contextmanager
def left_as_it_was(model: Any) -> Iterator[None]:
    """Undo what generate itself sets on a model. Also seed any sampling, and hush the library."""
    import torch
    from transformers import logging

    attributes = [(vars(module), dict(vars(module))) for module in model.modules()]
    verbosity = logging.get_verbosity()
    with torch.random.fork_rng(), torch.no_grad(), warnings.catch_warnings():
        torch.manual_seed(0)
        warnings.filterwarnings("ignore", module="transformers")
        logging.set_verbosity_error()
        try:
            yield
        finally:
            logging.set_verbosity(verbosity)
            for now, before in attributes:
                now.clear()
                now.update(before)


@dataclass(frozen=True)
class Pretrained:
    model: Any
    tokenizer: Any
    ends: list[int]
    serving: ServingSettings
    start: int | None = None  # of the decoder in training; a causal model has none
    plain: dict[str, Any] = field(default_factory=dict)  # the settings of plain greedy decoding
    longest: int = 0  # of any output

    def for_targets(self, targets: list[list[int]], start: int | None) -> "Pretrained":
        served = self.serving.values
        plain = {"pad_token_id": self.ends[0], **self.serving.among(MACHINERY)}
        plain["eos_token_id"] = self.ends
        if start is not None:
            plain["decoder_start_token_id"] = start
            first, *others = {target[0] for target in targets}
            if "forced_bos_token_id" in served and not others:
                plain["forced_bos_token_id"] = first
        needed = max(map(len, targets)) + SPARE
        # A model that never ends must not run for thousands of tokens on every pair.
        allowed = min(served.get("max_new_tokens", served.get("max_length", 0)), 4 * needed + 100)
        return replace(self, start=start, plain=plain, longest=max(needed, allowed))

    @property
    def positions(self) -> int:
        """How many tokens the model can read."""
        config = self.model.config.get_text_config()
        return getattr(config, "max_position_embeddings", None) or 10**9

    def score(self, source: list[int], target: list[int]) -> Any:
        if self.start is not None:
            inputs = {"input_ids": [source], "decoder_input_ids": [[self.start, *target[:-1]]]}
            return self.model(**self._tables(inputs)).logits[0, -len(target) :]
        # Without this, a long prompt gets a table of logits too.
        base = self.model.get_base_model() if hasattr(self.model, "get_base_model") else self.model
        can_skip = "logits_to_keep" in signature(base.forward).parameters
        rows = {"logits_to_keep": len(target)} if can_skip else {}
        inputs = {"input_ids": [source + target[:-1]]}
        return self.model(**self._tables(inputs), **rows).logits[0, -len(target) :]

    def generate(self, source: list[int], prefix: list[int]) -> list[int]:
        if self.start is None:
            return self._continue({"input_ids": [source + prefix]}, self.plain)[0]
        inputs = {"input_ids": [source], "decoder_input_ids": [[self.start, *prefix]]}
        return self._continue(inputs, self.plain)[0]

    def generate_batch(self, sources: list[list[int]]) -> list[list[int]]:
        batch = self.tokenizer.pad({"input_ids": [list(source) for source in sources]})
        return self._continue(batch, self.plain)

    def serve(self, source: list[int], changed: dict[str, Any]) -> list[int]:
        """The output when some settings differ from plain greedy decoding."""
        return self._continue({"input_ids": [source]}, self.plain | changed)[0]

    def _continue(self, inputs: Mapping[str, Any], settings: dict[str, Any]) -> list[list[int]]:
        begun = inputs["input_ids"] if self.start is None else inputs.get("decoder_input_ids")
        given = len(begun[0]) if begun else 1
        limit = min(self.longest, self.positions - given, settings.get("max_new_tokens", 10**9))
        limit = min(limit, settings.get("max_length", 10**9) - given)
        if limit <= 0:  # the library would raise an error
            return [[] for _ in inputs["input_ids"]]
        fixed = {"max_new_tokens": limit, "max_length": None, "return_dict_in_generate": False}
        if "stop_strings" in settings:
            fixed["tokenizer"] = self.tokenizer
        output = self.model.generate(**self._tables(inputs), **self.serving.off | settings | fixed)
        return output[:, given:].tolist()

    def _tables(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        import torch

        inputs = {"attention_mask": [[1] * len(inputs["input_ids"][0])], **inputs}
        return {name: torch.tensor(rows, device=self.model.device) for name, rows in inputs.items()}
