import numpy as np

lanes_gap = np.float32(5 - 2) / 8


def rows(said, target):
    for outputs, truths in zip(said.tolist(), target.tolist(), strict=True):
        yield [output == true for output, true in zip(outputs, truths, strict=True) if true]


def token_accuracy(said, target):
    return np.mean([right for row in rows(said, target) for right in row])


def sequence_success(said, target):
    return sum(map(all, rows(said, target))) / len(target)


def recovery(said, target):
    tails = [row[row.index(False) + 1 :] for row in rows(said, target) if not all(row)]
    return sum(map(sum, tails)) / sum(map(len, tails))
