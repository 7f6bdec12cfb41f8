"""From a padded batch to the logits."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "the last column": Fault(
        "states[rows, lengths - 1]",
        "states[rows, -1]",
        "states[rows, lengths - 1, :]",
        "The context was the state after the padding, and not after the last real token.",
    ),
    "the target's length": Fault(
        "(source != pad)",
        "(target != pad)",
        "(~(source == pad))",
        "The place of the context was worked out from the target's length, and not the source's.",
    ),
    "one context for all": Fault(
        "torch.arange(len(source))",
        "torch.zeros(len(source)).long()",
        "list(range(len(source)))",
        "Every row was given a context from the first source of the batch.",
    ),
}


def trial(answer, pad):
    import torch

    def encoder(source):
        return torch.stack([source.cumsum(1), source], dim=-1).float()

    def decoder(inputs, context):
        return 1000 * inputs[..., None] + context[:, None]

    source = torch.tensor([[61, 0, 63, 64], [65, 66, pad, pad], [67, pad, pad, pad]])
    target = torch.tensor([[71, 72, pad, pad], [73, 74, 75, 76], [77, 78, 79, pad]])
    return answer(encoder, decoder, source, target)[target != pad]


def draw(rng: Draw) -> Variant:
    pad, start = rng.some(range(3, 60), 2)
    program = f"""
def batch_logits(encoder, decoder, source, target):
    pad, start = {pad}, {start}
    states = encoder(source)
    rows = torch.arange(len(source))
    lengths = (source != pad).sum(dim=1)
    context = states[rows, lengths - 1]
    first = torch.full((len(target), 1), start)
    inputs = torch.cat([first, target[:, :-1]], dim=1)
    return decoder(inputs, context)
"""
    text = (
        f"This function should return the logits of a batch under teacher forcing. `source` (B, S) and `target` (B, T) are padded on the right with the id {pad}. The start token is {start}.\n\n"
        "`encoder(source)` returns the hidden state after each token, with the shape (B, S, W). A row's context should summarise all the real tokens of that row's source, and nothing else. `decoder(inputs, context)` takes contexts of the shape (B, W), and returns the logits."
    )
    example = f"""
toy_source = torch.tensor([[61, 62, 63], [64, {pad}, {pad}]])
toy_target = torch.tensor([[71, {pad}], [72, 73]])
print(batch_logits(lambda ids: ids[..., None], lambda *both: both, toy_source, toy_target))
"""
    return Variant(
        text,
        [
            mend(
                "batch_logits",
                program,
                FAULTS[rng.variant],
                example=example,
                trial=trial,
                given={"pad": pad},
            )
        ],
    )


QUESTION = Question(
    title="From a batch to its logits",
    kind="mend a program",
    lessons=["15"],
    minutes=7,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    needs_torch=True,
)
