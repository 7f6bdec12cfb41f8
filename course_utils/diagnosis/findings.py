"""Every fault that `diagnose` can name. The names are stable; docs/diagnose.md lists them."""

from dataclasses import dataclass

# name: the fault in plain words, the verdict that it brings, if any, and the advice
FAULTS: dict[str, tuple[str, str | None, str]] = {
    "not-finite": (
        "The logits are NaN or infinite",
        "harness",
        "Run the model in 32 bits. If that fixes the problem, a layer overflows in 16 bits. "
        "Otherwise look for NaN in the weights, or for a row of attention that is all masked.",
    ),
    "not-repeatable": (
        "The same input gives different results",
        "harness",
        "Put the model in evaluation mode, turn sampling off, and clear any cache or state "
        "between calls. The other checks need repeatable paths, so run this again afterwards.",
    ),
    "sees-its-own-token": (
        "Each step can see the token that it should predict",
        "harness",
        "Shift the decoder's inputs one step to the right, behind a start token. If the model "
        "was trained without the shift, it has learned to copy, and must be trained again. If "
        "the shift is there, check that the causal mask hides the very next token.",
    ),
    "mask-leaks": (
        "Later tokens have a small effect on earlier steps",
        "harness",
        "The causal mask leaks. Set the hidden attention scores to minus infinity before the "
        "softmax, because a small penalty does not hide them. If the mask is right, look for a "
        "layer that averages or normalises over the steps. Then train again.",
    ),
    "sees-the-future": (
        "A step can see later tokens",
        "harness",
        "Give the decoder a causal mask, and take out any layer that reads both ways or pools "
        "over steps. Then train again: expect a higher loss, and better outputs.",
    ),
    "target-reaches-generate": (
        "Generation is using the target",
        "harness",
        "Turn teacher forcing off in generation, and pass it no target.",
    ),
    "unknown-tokens": (
        "The targets contain unknown tokens",
        "harness",
        "The tokenizer cannot spell these labels, so the loss rewards the unknown token and the "
        "text is lost. Add the missing characters, or use a tokenizer for this language.",
    ),
    "unknown-source-tokens": (
        "The sources contain unknown tokens",
        "harness",
        "The model cannot read these sources, however well it is trained. Use smaller tokens, such "
        "as characters in place of words, or train on more pairs.",
    ),
    "predictions-displaced": (
        "Each step predicts the target of a neighbouring step",
        "harness",
        "Shift exactly once. Many libraries shift the labels for you, so a shift of your own "
        "makes two. Fix the pairing of inputs and labels, and train again if it was used there.",
    ),
    "copies-its-input": (
        "The model copies its input",
        "harness",
        "The model has learned to copy its input, which happens when the labels are not shifted "
        "in training. The label of each step must be the next token. Fix that, and train again.",
    ),
    "ignores-source": (
        "The model ignores its source",
        "harness",
        "Check that the source reaches the decoder: the encoder's output, its mask, and the "
        "cross-attention. Check too that the training pairs still match. If all is "
        "well, the model has learned only what targets look like.",
    ),
    "one-output": (
        "Most sources get the same output",
        "harness",
        "Print what the model receives for two different sources. If that is the same, fix the "
        "preprocessing. If not, follow it through the encoder to where the difference is lost.",
    ),
    "never-predicts-end": (
        "The model does not predict the end token",
        "harness",
        "Check that the training labels end in this token, that truncation does not cut it off, "
        "and that it is not masked out with the padding, as happens when the two share an id. "
        "Then train again. If the model was never meant to stop here, pass as eos the token that "
        "does end your targets.",
    ),
    "runs-past-end": (
        "Outputs continue after the end token",
        "harness",
        "Stop at the first end token. Check that the id at which serving stops is the one that "
        "ends the training labels.",
    ),
    "labels-shifted-twice": (
        "The labels are shifted twice",
        "harness",
        "The model shifts the labels itself. Take the shift out of your collator, and train again.",
    ),
    "labels-not-shifted": (
        "The labels are not shifted",
        "harness",
        "Each step is asked for the token that it reads, so the model learns to copy. Let the "
        "model shift the labels itself, and train again.",
    ),
    "labels-lack-end": (
        "The labels have no end token",
        "harness",
        "The model cannot learn to stop. End each target with the end token, after any truncation. "
        "Mask the padding by its position, since it may have the same id. Then train again.",
    ),
    "labels-count-padding": (
        "The loss includes the padding",
        "harness",
        "Set the labels of the padding to -100. Padding is easy to predict, so it makes the loss "
        "look too good.",
    ),
    "labels-empty": (
        "Some rows have no labels",
        "harness",
        "These rows teach nothing. Check that truncation leaves the answer, that the collator "
        "finds where the answer begins, and that no target in your data is empty.",
    ),
    "start-token-doubled": (
        "The start token is added twice",
        "harness",
        "Add the start token only once. If a template or the model adds it, tokenize with "
        "add_special_tokens=False. Until you train again, serve the model as it was trained.",
    ),
    "labels-count-prompt": (
        "The loss includes the prompt",
        None,
        "This can be a choice, but the loss then says little about the answers. To train on the "
        "answers alone, set the labels of the prompt to -100.",
    ),
    "prompts-differ": (
        "Training and serving use different prompts",
        "mismatch",
        "Build the prompt in one way for both training and serving, with the same template and "
        "the same special tokens.",
    ),
    "setting-changes-output": (
        "A generation setting changes the outputs",
        "mismatch",
        "Remove this setting, or make it milder.",
    ),
    "first-token-not-forced": (
        "Outputs miss the token that begins every target",
        "mismatch",
        "Force this token at the start of each output, for example with forced_bos_token_id.",
    ),
    "cut-at-one-length": (
        "Outputs are cut at a fixed length",
        "mismatch",
        "Raise the length limit of generation: max_new_tokens, or max_length, which may count "
        "the prompt too. If it is high enough, see whether serving truncates the source.",
    ),
    "end-suppressed": (
        "Serving prevents the end token",
        "mismatch",
        "Remove the minimum length, min_length or min_new_tokens, and any ban or penalty on the "
        "end token.",
    ),
    "parts-at-end-token": (
        "Serving ends the outputs too early",
        "mismatch",
        "Look at the settings that end an output: a length penalty, beam search, early stopping, "
        "and the list of stop tokens.",
    ),
    "parts-at-repeat": (
        "Serving avoids repeating tokens",
        "mismatch",
        "Turn off the settings that forbid repeats, such as repetition_penalty and "
        "no_repeat_ngram_size. The right output needs those repeats. If a doubled token "
        "comes out only once, look for code that joins equal tokens.",
    ),
    "token-suppressed": (
        "Serving never writes certain tokens",
        "mismatch",
        "Look for these tokens in suppress_tokens, bad_words_ids, a logit bias or a mask on the "
        "vocabulary.",
    ),
    "says-only-token-0": (
        "Serving keeps writing token 0",
        "mismatch",
        "Token 0 is what argmax gives for a row of NaN. Look for NaN in serving's logits, and "
        "serve in float32 or bfloat16, since float16 overflows.",
    ),
    "parts-past-one-length": (
        "The paths agree only up to a certain length",
        "mismatch",
        "Compare the lengths that each path allows: the attention window, the size of the cache, "
        "the scaling of positions, and any truncation of the source.",
    ),
    "parts-at-first-token": (
        "The paths differ at the first token",
        "mismatch",
        "Print the ids that each path feeds the model for one pair, and compare them: the start "
        "token, the prompt's template, special tokens, the vocabulary, and the preparation of the "
        "source. If they are the same, check that serving has loaded every weight and adapter.",
    ),
    "parts-from-second-token": (
        "The paths differ from the second token on",
        "mismatch",
        "Look at what the loop carries from one step to the next: the hidden state, the cache, "
        "the positions and the attention mask. Try feeding the whole prefix at every step.",
    ),
    "prefix-not-used": (
        "Serving does not use the given prefix",
        "mismatch",
        "generate must feed the prefix to the model, and return only what follows it. This is "
        "likely to be a fault of the function that you wrote for diagnose.",
    ),
    "paths-disagree": (
        "The paths choose different tokens",
        "mismatch",
        "Take the first disagreement, and print the ids that each path feeds the model there, "
        "start token and source included. If they are the same, compare the weights, the "
        "precision and the decoding settings.",
    ),
    "batch-changes-output": (
        "An output changes when it is in a batch",
        "mismatch",
        "Pass the attention mask. For a decoder-only model pad on the left, so that every row "
        "goes on from its own last token. For an RNN, take the state at each row's true length.",
    ),
    "batch-ends-together": (
        "All the outputs of a batch end together",
        "mismatch",
        "Keep a finished flag for each row, and stop the loop only when every row has ended.",
    ),
    "batch-rows-mixed": (
        "The rows of a batch are mixed up",
        "mismatch",
        "Follow the order of the rows: undo any sorting by length, and for beams repeat each "
        "source in place (a a b b), not the whole batch (a b a b).",
    ),
    "compounding": (
        "The model does not recover from its errors",
        "exposure-bias",
        "Try more training or data first, then another decoding strategy. If neither helps, "
        "let the model write its own prefixes in training, and let an expert say what should "
        "come next (lesson 18).",
    ),
    "reported-score-is-forced": (
        "The reported score comes from a forced run",
        None,
        "Your validation uses teacher forcing, so it hides what users get. Compute the score on "
        "outputs from generate, and not on the likeliest tokens of a forced run.",
    ),
    "reported-score-differs": (
        "The reported score is not the score that we measured",
        None,
        "Check that your score uses the same pairs and the same measure. If it is the highest of "
        "the three, check whether it counts padding or the prompt.",
    ),
    "slips-out-of-line": (
        "Right tokens come too early or too late",
        None,
        "Most of the gap is not compounding, so training on the model's own outputs will help "
        "little. Score outputs by edit distance, and try training for longer.",
    ),
}


@dataclass(frozen=True)
class Finding:
    name: str
    evidence: str
    advice: str
    verdict: str | None  # what this fault alone would make the verdict


def finding(name: str, evidence: str) -> Finding:
    _, verdict, advice = FAULTS[name]
    return Finding(name, evidence, advice, verdict)


def in_plain_words(found: Finding) -> str:
    """The name is for programs and for looking up, so a reader gets plain words first."""
    return f"{FAULTS[found.name][0]} (label: {found.name})"


class Broken(Exception):
    """A fault after which nothing else can be measured."""

    def __init__(self, name: str, evidence: str) -> None:
        super().__init__(evidence)
        self.finding = finding(name, evidence)
