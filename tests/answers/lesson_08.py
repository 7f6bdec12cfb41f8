import torch

from course_utils.models.tokens import END, PAD, START


def shift_right(target):
    return [[START, *row[:-1]] for row in target.tolist()]


def masked_loss(logits, target):
    losses = logits.logsumexp(-1) - logits.gather(-1, target.unsqueeze(-1)).squeeze(-1)
    return (losses * (target != PAD)).sum() / (target != PAD).sum()


def toss_coins(shape, epsilon, generator):
    return 1 - torch.bernoulli(torch.full(shape, 1 - epsilon), generator=generator)


def free_run(step, context, target):
    """Replays the whole prefix at each step, and keeps its tokens as tensors."""
    output = []
    while END not in output and len(output) < 2 * len(target):
        state = context
        for token in [START, *output]:
            logits, state = step(token, state)
        output.append(logits.softmax(-1).argmax())
    return output
