import math
from statistics import fmean

perfect_gap = (0.8 - 0.5) * math.log(0.8 / 0.2)


def best_second_step(joint, epsilon):
    alone = [sum(column) for column in zip(*joint, strict=True)]
    return [
        [epsilon * p / sum(row) + (1 - epsilon) * q for p, q in zip(row, alone, strict=True)]
        for row in joint
    ]


def paired_change(before, after):
    changes = sorted(a - b for b, a in zip(before, after, strict=True))
    return [fmean(after) - fmean(before), changes[0], changes[-1]]
