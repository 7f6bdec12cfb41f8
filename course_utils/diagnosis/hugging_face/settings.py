"""The generation settings that apply when the model is served, and where each comes from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

SEARCH = {
    *("do_sample", "temperature", "top_k", "top_p", "top_h", "min_p", "typical_p"),
    *("epsilon_cutoff", "eta_cutoff", "penalty_alpha", "num_return_sequences"),
    *("num_beams", "num_beam_groups", "diversity_penalty", "length_penalty", "early_stopping"),
}
# These should never change a token, so plain decoding keeps them, and tests them.
MACHINERY = {
    *("use_cache", "cache_implementation", "cache_config", "adapter_names"),
    *("bos_token_id", "pad_token_id"),
}
NO_SETTING = ("_", "transformers_version", "output_", "return_dict_in_generate", "streamer")
DEFAULT_LIMIT = 20  # new tokens, when no limit is set


@dataclass(frozen=True)
class ServingSettings:
    values: dict[str, Any]
    origins: dict[str, str]
    off: dict[str, Any]  # the arguments that switch every saved setting off
    saved_ends: Any
    is_told: bool  # whether the user said what they pass to generate

    @classmethod
    def of(cls, model: Any, passed: Any, eos: list[int]) -> "ServingSettings":
        from transformers import GenerationConfig

        if isinstance(passed, GenerationConfig):
            passed = {"generation_config": passed}
        if not isinstance(passed, Mapping | None):
            raise TypeError(f"settings must be a dict of arguments, but is {passed!r:.80}")
        arguments = dict(passed or {})
        config = _set_in(arguments.pop("generation_config", None) or GenerationConfig())
        saved = _set_in(_saved_config(model))
        known = {*vars(GenerationConfig()), *saved}
        layers = {
            "in model.generation_config": saved,
            "in eos": {"eos_token_id": eos} if eos else {},
            "in your GenerationConfig": {n: value for n, value in config.items() if n in known},
            "in your settings": arguments,
        }
        defaults = GenerationConfig._get_default_generation_params()
        defaults["max_length"] = None  # a max_length of 20 counts the prompt; the default does not
        merged = {name: value for layer in layers.values() for name, value in layer.items()}
        values = {
            name: value
            for name, value in merged.items()
            if value is not None and value != defaults.get(name) and not name.startswith(NO_SETTING)
        }
        for kind in ("max", "min"):
            if f"{kind}_new_tokens" in values:  # which overrules the other
                values.pop(f"{kind}_length", None)
        origins = {name: where for where, layer in layers.items() for name in layer}
        off = {name: defaults.get(name) for name in saved if not name.startswith(NO_SETTING)}
        return cls(values, origins, off, saved.get("eos_token_id"), passed is not None)

    def has_limit(self) -> bool:
        return not self.values.keys().isdisjoint({"max_new_tokens", "max_length"})

    def among(self, names: set[str]) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if name in names}


def _set_in(config: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(config).items() if value is not None}


def _saved_config(model: Any) -> Any:
    """Of peft's wrappers, only the causal one passes its own settings down to the base model."""
    task = getattr(getattr(model, "active_peft_config", None), "task_type", None)
    if hasattr(model, "get_base_model") and task != "CAUSAL_LM":
        return model.get_base_model().generation_config
    return model.generation_config
