"""A training loop."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "no shift": Fault(
        "target[:, :-1]",
        "target[:, 1:]",
        "target.roll(1, dims=1)[:, 1:]",
        "Each step after the first was fed the token that it had to predict.",
    ),
    "padding is scored": Fault(
        "ignore_index=pad",
        "ignore_index=start",
        "weight=(torch.arange(20) != pad).float()",
        "The loss left out the start token, and scored the padding.",
    ),
    "stale gradients": Fault(
        "        optimiser.zero_grad()\n",
        "",
        "        model.zero_grad()\n",
        "The gradients were never cleared, so each update repeated all the earlier ones.",
    ),
    "softmax twice": Fault(
        "model(inputs)",
        "model(inputs).softmax(dim=-1)",
        "model(inputs).log_softmax(dim=-1)",
        "The loss was given probabilities, and applied its softmax to them again.",
    ),
    "cleared too soon": Fault(
        "        optimiser.zero_grad()\n        loss.backward()\n",
        "        loss.backward()\n        optimiser.zero_grad()\n",
        "        model.zero_grad()\n        loss.backward()\n",
        "The gradients were cleared before the update could use them, so nothing was learned.",
    ),
}


def trial(answer, pad, start):
    import torch

    model = torch.nn.Embedding.from_pretrained(torch.arange(400.0).sin().view(20, 20), freeze=False)

    class Descent:
        def zero_grad(self, set_to_none=True):
            model.zero_grad()

        def step(self):
            if model.weight.grad is not None:
                model.weight.data -= model.weight.grad

    ids = torch.tensor([each for each in range(20) if each not in (pad, start)])
    batches = [ids[(torch.arange(15) * 5 + first) % 18].view(3, 5) for first in range(45)]
    for target in batches:
        target[0, -2:] = pad
    return answer(model, Descent(), batches), model.weight


def draw(rng: Draw) -> Variant:
    (pad, start), updates = rng.some(range(2, 20), 2), rng.whole(5, 40)
    program = f"""
def forced_updates(model, optimiser, batches):
    pad, start, updates = {pad}, {start}, {updates}
    losses = []
    for target in batches[:updates]:
        first = torch.full((len(target), 1), start)
        inputs = torch.cat([first, target[:, :-1]], dim=1)
        scores = model(inputs)
        loss = cross_entropy(scores.flatten(0, 1), target.flatten(), ignore_index=pad)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
"""
    text = (
        f"This function trains by teacher forcing. It makes one update on each of the first {updates} "
        "`batches`, and returns their losses. A batch is a padded tensor of targets (B, T), with no "
        f"start token. There are 20 ids: padding is {pad}, and the start token {start}.\n\n`model(inputs)` "
        "gives logits (B, T, V). A batch's loss is the mean cross-entropy of its real tokens."
    )
    example = f"""
toy = torch.nn.Embedding(20, 20)
batch = torch.tensor([[0, 1, 1], [1, {pad}, {pad}]])
print(forced_updates(toy, torch.optim.SGD(toy.parameters(), lr=1), [batch] * 5))
"""
    part = mend(
        "forced_updates",
        program,
        FAULTS[rng.variant],
        example=example,
        trial=trial,
        given={"pad": pad, "start": start},
    )
    return Variant(text, [part])


QUESTION = Question(
    title="A training loop that goes wrong",
    kind="mend a program",
    lessons=["08"],
    minutes=8,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    needs_torch=True,
)
