def packed_mask(owners):
    places = range(len(owners))
    return [[int(c <= r and owners[c] == owners[r]) for c in places] for r in places]


def reply_labels(tokens, prompt_length):
    return [-100] * (prompt_length - 1) + tokens.tolist()[prompt_length:] + [-100]


def second_pass_inputs(true_inputs, logits, coins):
    for t in range(1, len(coins)):
        if not coins[t]:
            true_inputs[t] = logits[t - 1].argmax()
    return true_inputs
