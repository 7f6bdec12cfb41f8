"""`diagnose` for a Hugging Face model: once with plain greedy decoding, and once as served."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from ..examination import check_arguments, examine, finished
from ..pairs import MOST_PAIRS, end_tokens
from ..paths import Paths
from ..report import Report
from ..reported import Metric, check_reported
from .as_served import compare_with_serving
from .calls import Pretrained, check_model, left_as_it_was
from .encoding import Tokenizing, read_pair
from .formats import encode_as_trained
from .labels import check_labels
from .settings import ServingSettings


def diagnose_hugging_face(
    model: Any,
    tokenizer: Any,
    pairs: Iterable[Any],
    *,
    eos: int | Iterable[int] | None = None,
    settings: Mapping[str, Any] | None = None,
    training_prompt: Callable[[Any], Any] | None = None,
    serving_prompt: Callable[[Any], Any] | None = None,
    training_batch: Mapping[str, Any] | None = None,
    batches: bool = False,
    is_right: Any = None,
    reported: float | None = None,
    metric: Metric | None = None,
    timeout: float = 30,
) -> Report:
    """`diagnose` for an encoder–decoder or a causal model. It changes nothing in the model.

    pairs: each is two texts, or chat messages that end with the assistant's answer.
    eos: the id or ids that end a target, if they are not the model's own end tokens.
    settings: what you pass to `model.generate` when serving. The saved settings apply too.
    training_prompt(source), serving_prompt(source): the text or ids that your code gives the model.
    training_batch: one batch from your collator, whose labels are then checked.
    batches: also test batches, padded as the tokenizer is set to pad them.
    is_right(source, output, target): judges an output's text, where many outputs are right.
    reported: your own validation score, to test whether it was measured with teacher forcing.
    metric(outputs, targets): computes that score from texts, if it is not an accuracy.
    """
    check_model(model)
    prompts = {"training_prompt": training_prompt, "serving_prompt": serving_prompt}
    check_arguments({}, prompts | {"is_right": is_right, "metric": metric}, timeout)
    check_reported(reported, metric)
    texts = [read_pair(index, pair) for index, pair in enumerate(islice(pairs, MOST_PAIRS))]
    serving = ServingSettings.of(model, settings, end_tokens(eos))
    tokenizing = Tokenizing.of(model, tokenizer, texts, end_tokens(eos), serving)
    labels = [] if training_batch is None else check_labels(training_batch, model, tokenizing)

    def judge(source: Any, output: list[int], target: list[int]) -> Any:
        return is_right(source.given, tokenizing.text(output), tokenizing.text(target))

    def measure(*columns: list[list[int]]) -> float:
        assert metric
        return metric(*([tokenizing.text(ids) for ids in column] for column in columns))

    with left_as_it_was(model):
        calls = Pretrained(model, tokenizer, tokenizing.ends, serving)
        encoded = encode_as_trained(calls, tokenizing, texts, training_prompt, serving_prompt)
        calls = calls.for_targets(encoded.targets(), encoded.start)
        paths = Paths(
            *(calls.score, calls.generate, tokenizing.ends, timeout),
            generate_batch=calls.generate_batch if batches else None,
            decode=tokenizer.decode,
            is_right=is_right and judge,
        )
        examined = examine(paths, encoded.held_out)
        if examined.free:
            examined = compare_with_serving(examined, calls, tokenizing, encoded)
    report = examined.report.saying(*tokenizing.notes(texts, serving_prompt))
    if training_batch is not None and not labels:
        report = report.saying("The labels of your training batch are sound.")
    # A fault in the labels is the cause of what the model then does, so it comes first.
    report = replace(report, findings=[]).with_findings([*labels, *report.findings])
    return finished(replace(examined, report=report), reported, measure if metric else None)
