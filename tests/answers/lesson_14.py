import numpy as np

real_accuracy = 1 - 0.15 * 80 / 30


def peeks(score, target, t):
    before = score(target)
    target[t] += 1
    return any((old != new).any() for old, new in zip(before[: t + 1], score(target), strict=False))


def accuracy_after(outputs, targets, k):
    hits = [
        position - k < len(output) and output[position - k] == target[position]
        for output, target in zip(outputs, targets, strict=True)
        for position in range(k, len(target))
    ]
    return np.mean(hits)
