import math

import numpy as np

sentence_perplexity = (0.5 * 0.8 * 0.25 * 0.4) ** -0.25


def corpus_perplexity(sentences):
    return math.prod(p.prod() for p in sentences) ** (-1 / sum(map(len, sentences)))


def steps_off_track(output, target):
    return (np.cumsum(np.array(output) != target)[:-1] > 0).sum()
