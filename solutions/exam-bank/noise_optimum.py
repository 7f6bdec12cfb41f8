"""What noise on the inputs teaches a model with one weight."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    height, noise, keeps = rng.whole(2, 4), rng.whole(6, 15) / 10, rng.number(0.7, 0.98)
    square = height**2 + noise**2
    best, wanted = keeps * height**2 / square, round(keeps * rng.number(0.5, 0.8), 2)
    needed = height * (keeps / wanted - 1) ** 0.5
    text = (
        f"A model with one weight w predicts a buoy's next height as w × its input. In the training data, the height is +{height} or −{height}, equally often. The true next height is always {keeps} × the height. Training finds the w with the lowest mean squared error.\n\n"
        "You may use this fact: if A is positive, A·w² − 2·B·w + C is smallest at w = B / A."
    )
    noisy = number(
        "weight_with_noise",
        f"We add noise to each input, and keep the targets clean. The noise is +{noise} or −{noise}, equally often, whatever the height is. Which w does training find?",
        best,
        [
            f"For the height +{height}, the inputs are {height + noise:.1f} and {height - noise:.1f}, and the target is {keeps * height:.2f}. The negative height gives the same errors",
            f"A is the mean of the squared inputs, {square:.2f}. B is the mean of input × target, {keeps * height**2:.2f}",
            f"w = {best:.3f}, which is below {keeps}. So the model shrinks any error in its input more",
        ],
        {
            "The noise averages to 0, but its square does not.": keeps,
            "You have left out that the next height is smaller than this one.": height**2 / square,
        },
        roundings=2,
    )
    targets = number(
        "weight_with_noisy_targets",
        "A colleague adds that noise to the targets instead, and keeps the inputs clean. Which w does training find now?",
        keeps,
        [
            f"The noise averages to 0 in B, and it is not in A. So w stays at {keeps}, as it is with no noise"
        ],
        {"Only noise in the inputs makes w smaller.": best},
    )
    size = number(
        "noise_for_weight",
        f"We go back to noisy inputs and clean targets, with noise of +n or −n. Which positive n makes training find w = {wanted}?",
        needed,
        [
            f"Solve {keeps * height**2:.2f} / ({height**2} + n²) = {wanted}, which gives n = {needed:.3f}"
        ],
        {"You have given n², and not n.": needed**2},
        roundings=6,
    )
    return Variant(text, [noisy, targets, size])


QUESTION = Question(
    title="What noise teaches",
    kind="by hand",
    lessons=["17"],
    minutes=8,
    judgement_points=3,
    draw=draw,
)
