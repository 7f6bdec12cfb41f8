import numpy as np

gap_with_end = np.float32(np.log(0.95 / 0.4))
clamped_total = 0.693 + 9 * 2.303


def loss_from_logits(logits, true_index):
    total = -np.inf
    for logit in logits:
        total = np.logaddexp(total, logit - logits[true_index])
    return total
