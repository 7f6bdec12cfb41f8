from functools import cache

plastics_edits = 4.0


def edit_distance(output, target):
    @cache
    def rest(i, j):
        if i == len(output) or j == len(target):
            return len(output) - i + len(target) - j
        if output[i] == target[j]:
            return rest(i + 1, j + 1)
        return 1 + min(rest(i + 1, j), rest(i, j + 1), rest(i + 1, j + 1))

    return rest(0, 0)


def repeated_ngrams(tokens, n):
    ngrams = list(zip(*(tokens[i:] for i in range(n)), strict=False))
    return sum(ngram in ngrams[:i] for i, ngram in enumerate(ngrams))


def error_by_position(said, target):
    return [(s != t)[t > 0].mean() for s, t in zip(said.T, target.T, strict=True)]
