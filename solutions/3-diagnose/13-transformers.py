# %% [markdown]
# # 13 · Transformers
#
# **A transformer's training code has no loop over tokens and no coin. Is it teacher-forced?**
#
# You will find the two lines that answer this, break one of them, and see what scheduled sampling
# has to give up to work without a loop. Afterwards you can spot the forcing in the training script
# of a **large language model**, a very large decoder that is trained to continue any text. You need
# not know how a transformer works inside. The lesson takes about <!--time 13-->90 minutes<!---->.

# %%
import torch
from torch.nn.functional import cross_entropy

import course_utils as course
from course_utils import explore, menu, models, plots, slider
from course_utils.models import PAD, START

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import Exercise, Mistake, MultipleChoice, mistakes
from course_utils.assess.observing import ids_from, must_not_overwrite

# %% [markdown]
# ## The shift and the mask
#
# An RNN carries a hidden state from step to step. A transformer has none. It uses the attention of
# lesson 10 on its own inputs, which is called **self-attention**: each step scores the other steps,
# and reads a blend of them. So all the steps can be computed at once. In ours the source comes
# first in the same row, as a **prompt**, the text that a model is asked to continue. Every step may
# read all of it, so the pictures below leave it out.
#
# To compute all the steps at once, we need all their inputs before the model has said anything.
# They can only come from the teacher. At inference each input is the output before it, so even a
# transformer must then go one token at a time. Here are the two lines, on the sounds of the word
# "teacher".

# %%
words = models.Pronunciation()
source, target = map(torch.tensor, words.pair("teacher"))
steps = len(target)

inputs = torch.cat([torch.tensor([START]), target[:-1]])  # line 1: the shift
may_read = torch.ones(steps, steps, dtype=torch.bool).tril()  # line 2: the causal mask

sounds = words.target_vocabulary.decode
print("inputs: ", *(f"{sound:8}" for sound in sounds(inputs)))
print("targets:", *(f"{sound:8}" for sound in sounds(target)))

# %% [markdown]
# **The shift** feeds each step the true token before its own. That is ε = 1, with no coin in sight.
#
# **The causal mask** says what each step may read. `tril` keeps the lower triangle of a table, so
# row $t$ is true up to column $t$ and false after it. An LSTM needs no mask, since it reads its
# inputs in order, and so cannot know the later ones. In the course's own code these two lines are
# `shift_right`, in `models/forcing.py`, and `causal_mask`, in `models/transformer.py`.
#
# Switch each line off in turn. **Is either one enough by itself to hide the answers?**


# %%
def reading(shift, mask):
    fed = inputs if shift == "on" else target
    allowed = may_read if mask == "on" else torch.ones(steps, steps)
    return plots.reading_grid(sounds(fed), sounds(target), allowed)


explore(reading, shift=menu("shift", ["on", "off"]), mask=menu("mask", ["on", "off"]))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Neither. Without the shift, a step's answer is its own input. Without the mask, it is the next
# step's input. Libraries often apply both for you, which is why a training script can be
# teacher-forced without ever saying so.
#
# </details>
#
# ### Exercise: several sequences in one row
#
# *Code · 12 minutes · 2 points.* To waste no space on padding, a large model's training often packs
# several sequences into one row. `owners` is a 1-D tensor that gives the sequence of each position,
# such as `[0, 0, 1, 1, 1]`. Write `packed_mask`, which returns a square table. Entry `[r, c]` is
# true if step `r` may read input `c`. Each sequence must see just what it would see in a row of its
# own.


# %% answer="packed_mask"
def packed_mask(owners):
    ### BEGIN SOLUTION
    # Comparing a column with a row gives every pair. Of those, keep the lower triangle.
    same_sequence = owners[:, None] == owners[None, :]
    return same_sequence.tril()
    ### END SOLUTION


# %% spec="packed_mask" points=2
def together(owners):
    return owners.unsqueeze(1) == owners


def packed_mask_another_way(owners):
    places = range(len(owners))
    return [[int(c <= r and owners[c] == owners[r]) for c in places] for r in places]


Exercise(
    cases=[{"owners": [0, 0]}, {"owners": [0, 0, 1]}, {"owners": [0, 1, 1, 1, 2, 2]}],
    draw=lambda d: {
        "owners": [owner for owner in range(1 + d.size // 2) for _ in range(d.whole(1, 3))]
    },
    hidden=[{"owners": [0, 0, 0, 1, 2, 2, 3, 3]}, {"owners": [0, 0, 0, 0]}],
    hints=[
        (
            "Where do I start?",
            "A step may read an input if two things hold: the input is not later than the step, and both belong to one sequence.",
        ),
        (
            "How do I compare every pair?",
            "`owners[:, None] == owners[None, :]` is a square table. Two nested loops would do as well.",
        ),
    ],
    mistakes=[
        Mistake(
            together,
            "This keeps the sequences apart, but lets a step read the later inputs of its own. The mask must still be causal.",
        ),
        Mistake(
            lambda owners: torch.ones(len(owners), len(owners)).tril(),
            "This is the plain causal mask, so a step can read the sequences that were packed before its own.",
        ),
        Mistake(
            lambda owners: together(owners).tril(-1),
            "This hides the diagonal. A step must read its own input: after the shift, that is the token before its target.",
        ),
        Mistake(
            lambda owners: together(owners).triu(),
            "This is the upper triangle, so each step reads the future and not the past. Rows are steps, and columns are inputs.",
        ),
        Mistake(
            lambda owners: ~together(owners).tril(),
            "True and false have changed places. Some libraries do mark what is hidden; here true means “may read”.",
        ),
        Mistake(
            lambda owners: together(owners) | torch.ones_like(together(owners)).tril(),
            "This allows a place if either condition holds. It must be in the same sequence, and also not later.",
        ),
    ],
    also_right=packed_mask_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ## One pass and the loop
#
# We train a transformer of two layers on pronunciation, with the same trainer as every LSTM so far.

# %%
# demo: about fifteen seconds
model = models.Transformer(words)
models.Trainer(words, model, epsilon=1.0).train(600)
scores = models.evaluate(model, words)
print(f"accuracy: {scores.forced_accuracy:.0%} forced, {scores.self_fed_accuracy:.0%} self-fed")
print(
    f"gap: {100 * scores.accuracy_gap:z.1f} points by position, {100 * scores.aligned_gap:z.1f} aligned"
)

# %% [markdown]
# It has a gap, as the LSTM had, and once more most of it is misalignment. Now score "teacher" in
# two ways. The first is one parallel pass. The second is the loop of lesson 08 at ε = 1: step $t$
# is run with only the first $t$ inputs, so the later ones do not even exist. As in lesson 08,
# `[None]` adds an axis in front, which here makes a batch of one.

# %% forecast="pass-against-loop"
MultipleChoice(
    "How do the two losses compare?",
    right=3,
    choices=[
        (
            "The parallel pass has the lower loss, since it is given more",
            "It is given the later inputs, but the mask lets no step read them.",
        ),
        (
            "The loop has the higher loss, since its errors compound",
            "At ε = 1 the loop is fed true tokens. None of its own is read back.",
        ),
        (
            "They are the same, up to rounding",
            "Each step reads the same inputs either way, so it is the same computation.",
        ),
    ],
)


# %%
# demo
@torch.no_grad()
def compare(model):
    at_once = model(source[None], inputs[None])[0]
    one_by_one = torch.stack(
        [model(source[None], inputs[None, : t + 1])[0, -1] for t in range(steps)]
    )
    print(f"loss in one pass: {cross_entropy(at_once, target):.4f}")
    print(f"loss in the loop: {cross_entropy(one_by_one, target):.4f}")
    print(f"largest difference in a logit: {(at_once - one_by_one).abs().max():.6f}")


compare(model)

# %% [markdown]
# This comparison makes a good test for any model of your own. To see what it catches, train the
# same model without its causal mask, for half as long.

# %% forecast="mask-removed"
MultipleChoice(
    "Without the mask, what happens to the forced loss on held-out words?",
    right=1,
    choices=[
        (
            "It falls almost to zero",
            "Every step but the last can read its answer, in held-out words as in any others.",
        ),
        (
            "It hardly changes",
            "Switch the mask off in the grid above, and see what each step could read.",
        ),
        (
            "It rises, since a trick learned in training fails on new words",
            "Copying the next input works on any word, seen or not.",
        ),
    ],
)

# %%
# demo: about ten seconds
unmasked = models.Transformer(words, causal=False)
models.Trainer(words, unmasked, epsilon=1.0).train(300)

for name, each in (("with the mask", model), ("without it", unmasked)):
    scores = models.evaluate(each, words)
    said = sounds(models.generate(each, source[None], words.max_length)[0])
    print(
        f"{name}: held-out forced loss {scores.forced_loss:.3f}, {scores.success:.0%} of words right"
    )
    print("   teacher →", *said)
print("\nwithout the mask:")
compare(unmasked)

# %% [markdown]
# <details><summary>What happened</summary>
#
# The model learned to copy the next input. Held-out data does not expose it, because validation
# hands over the answers in the same way. At inference there is no next input to copy.
#
# This is a bug, and not exposure bias: the loop does badly even on a *true* prefix. Lesson 14 uses
# that difference to tell the two apart.
#
# </details>
#
# ### Exercise: the shift in a chat model
#
# *Code · 15 minutes · 2 points.* A chat model is tuned on one row of `tokens`: a prompt of
# `prompt_length` tokens, at least one, and then the reply. The row is fed as it stands, so the
# shift moves to the targets: the output at each position is scored against the token that comes
# next. Only the reply's tokens are to be predicted.
#
# Write `reply_labels`. It takes a 1-D tensor, and returns one of the same length with each
# position's target, leaving `tokens` as it is. Where there is nothing to score put −100, which
# torch's `cross_entropy` skips.


# %% answer="reply_labels"
def reply_labels(tokens, prompt_length):
    ### BEGIN SOLUTION
    # The prompt's last position predicts the reply's first token. Nothing follows the row's last.
    labels = torch.full_like(tokens, -100)
    labels[prompt_length - 1 : -1] = tokens[prompt_length:]
    return labels
    ### END SOLUTION


# %% spec="reply_labels" points=2
IGNORED = -100
LAST_POSITION = "No token follows the last position, so it has nothing to score. Put −100 there."


def labels_with(tokens, shift, unscored):
    shifted = torch.cat([tokens[shift:], torch.full((shift,), IGNORED)])
    return shifted.masked_fill(torch.arange(len(tokens)) < unscored, IGNORED)


def reply_labels_another_way(tokens, prompt_length):
    return torch.tensor([-100] * (prompt_length - 1) + tokens.tolist()[prompt_length:] + [-100])


Exercise(
    cases=[
        {"tokens": [7, 4, 2], "prompt_length": 1},
        {"tokens": [7, 8, 9, 4, 5, 2], "prompt_length": 3},
    ],
    draw=lambda d: {
        "tokens": d.table(lambda: d.whole(2, 30), d.size + 2),
        "prompt_length": d.whole(1, d.size + 1),
    },
    hidden=[
        {"tokens": [11, 5, 5, 30, 8, 17, 5, 2], "prompt_length": 4},
        {"tokens": [6, 9, 2], "prompt_length": 2},
        {"tokens": [3, 12, 12, 2], "prompt_length": 1},
    ],
    see="The shift and the mask",
    hints=[
        (
            "Where do I start?",
            "Write a row of six tokens on paper, with a prompt of three. Under each, write the token that comes next. Then cross out those that are not in the reply.",
        ),
        (
            "Which position predicts the reply's first token?",
            "The last position of the prompt, at index `prompt_length - 1`. And the last position of the row has nothing to predict.",
        ),
        (
            "How do I build it?",
            "Start from `torch.full_like(tokens, -100)`, and copy the reply into it, one place to the left.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 0, prompt),
            "Each position is scored against the token that it was fed, so the model would learn to copy. Its target is the next token.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 2, prompt - 1),
            "The targets are shifted twice: each position is asked for the token after next.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 1, 0),
            "The shift is right, but the prompt's own tokens are among the targets. Put −100 in their place.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 1, prompt),
            "The reply's first token is never a target. It is predicted at the prompt's last position, so that position must be scored.",
        ),
        Mistake(lambda *given: reply_labels(*given).float(), mistakes.IDS_AS_FLOATS),
        Mistake(
            lambda tokens, prompt: torch.cat([reply_labels(tokens, prompt)[:-1], tokens[:1]]),
            LAST_POSITION,
        ),
        Mistake(
            lambda tokens, prompt: torch.cat([reply_labels(tokens, prompt)[:-1], tokens[-1:]]),
            LAST_POSITION,
        ),
        Mistake(
            lambda *given: reply_labels(*given).clamp(min=0),
            "The places with nothing to score hold 0, which is a token. Put −100 there.",
        ),
    ],
    also_right=reply_labels_another_way,
    convert=torch.tensor,
    observe=ids_from(
        must_not_overwrite(
            "This changes `tokens`, which still has to be fed. Work on `tokens.clone()`."
        ),
    ),
)

# %% [markdown]
# ## Scheduled sampling in two passes
#
# Scheduled sampling needs the model's own token from step $t$ before it can feed step $t + 1$. That
# brings back the loop, one decoder call for each token, which a transformer was built to avoid.
# Mihaylova and Martins (2019, arXiv 1906.07651) get round it with two passes. In its plainest form:
#
# 1. **Guess.** Make one forced pass, without gradients, and take the model's token at every step.
# 2. **Mix.** Toss a coin for each input. Keep the true token, or put in the model's guess at it.
# 3. **Learn.** Make a second pass on the mixed inputs, and score it against the true targets.
#
# That is two calls, however long the sequence. Is anything lost?

# %% forecast="two-pass-inputs"
MultipleChoice(
    "With greedy guesses and the same coins, do two passes feed the model the same inputs as the loop?",
    right=2,
    choices=[
        (
            "Yes, since one pass equals the loop",
            "That holds at ε = 1. Here the loop reads its own guesses, and the first pass does not.",
        ),
        (
            "Only until a wrong guess is fed",
            "From then on the loop guesses from a damaged prefix, while the first pass guessed from the true one.",
        ),
        (
            "No, they already differ in the first guess",
            "Both make their first guess from the start token alone.",
        ),
    ],
)

# %% [markdown]
# We take the held-out words of eight sounds, set ε = 0 so that every input is the model's own, and
# compare these inputs with the loop's. The slider repeats the guessing pass on its own result.
# **How many guessing passes make the first $k$ inputs the loop's, in every word?**

# %%
# demo
batch = words.held_out.take((words.held_out.target != PAD).sum(1) == 9)  # eight sounds and the end
true_inputs = models.shift_right(batch.target)
coins = torch.zeros_like(true_inputs, dtype=torch.bool)  # never the teacher
with torch.no_grad():
    state = model.encode(batch.source)  # for a transformer, just the source as it has read it
from_loop = models.choose_inputs(model, state, true_inputs, coins)


def agreement(passes):
    fed = true_inputs
    for _ in range(passes):
        fed = models.choose_in_one_pass(model, state, fed, coins)
    return plots.agreement_with_loop((fed == from_loop).double().mean(0))


explore(agreement, passes=slider("guessing passes", 1, 1, 8, 1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# At most $k - 1$: the start token is free, and each pass settles at least one more input. Most
# words settle sooner, but only as many passes as the loop has can guarantee them all.
#
# After one pass, every guess was made from a *true* prefix. So the model meets its own single
# slips, but never the errors that a slip leads to. **Two passes give up the cascade.**
#
# </details>
#
# These stored runs use the model above and the schedule of lesson 12. The middle column chooses its
# inputs in the loop, and the last in two passes. Does the shortcut cost anything here?

# %%
plots.transformer_verdict()

# %% [markdown]
# We can see no cost. Neither way gets more words right than teacher forcing does. But words are
# short, so do not carry this result over to long outputs without a test.
#
# ### Exercise: mix the inputs
#
# *Code · 15 minutes · 2 points.* Write the *Mix* part, for one sequence of $T$ steps.
#
# - `true_inputs`, of shape `(T,)`, is already shifted: it begins with the start token.
# - `logits`, of shape `(T, vocabulary)`, is what the first pass gave for those inputs.
# - `coins`, of shape `(T,)`, is true where a step is to be fed the true token.
#
# Return the inputs of the second pass, with greedy guesses. The first input is always the start
# token, whatever its coin says. (`shift_right` takes a batch, so it does not fit these shapes.)


# %% answer="second_pass_inputs"
def second_pass_inputs(true_inputs, logits, coins):
    ### BEGIN SOLUTION
    # The guess made at step t is the input of step t + 1, so the guesses need the shift too.
    guesses = logits.argmax(-1)
    own_inputs = torch.cat([true_inputs[:1], guesses[:-1]])
    return torch.where(coins, true_inputs, own_inputs)
    ### END SOLUTION


# %% spec="second_pass_inputs" points=2
def second_pass_inputs_another_way(true_inputs, logits, coins):
    for t in range(1, len(coins)):
        if not coins[t]:
            true_inputs[t] = logits[t - 1].argmax()
    return true_inputs


def draw_first_pass(d):
    steps = d.size + 1
    return {
        "true_inputs": [1, *d.table(d.token, d.size)],
        "logits": [d.shuffled([-4.0, -2, -1, 0, 0.5, 1, 2]) for _ in range(steps)],
        "coins": d.table(lambda: d.random() < 0.4, steps),
    }


Exercise(
    cases=[
        {
            "true_inputs": [1, 3],
            "logits": [[0.0, 0, 0, 1, 2], [0, 0, 3, 0, 1]],
            "coins": [True, False],
        },
        {
            "true_inputs": [1, 3, 3, 4],
            "logits": [[0.0, 0, 0, 1, 2], [0, 0, 0, 1, 3], [0, 0, 0, 2, 1], [0, 0, 3, 0, 1]],
            "coins": [False, True, False, False],
        },
    ],
    draw=draw_first_pass,
    hidden=[
        {
            "true_inputs": [1, 5, 6, 7, 3, 4],
            "logits": torch.eye(8)[[4, 3, 5, 6, 7, 2]] - 3,
            "coins": [False, False, True, False, False, True],
        },
        {"true_inputs": [1, 3, 4], "logits": torch.eye(6)[[5, 3, 2]], "coins": [True, True, False]},
    ],
    hints=[
        (
            "Where do I start?",
            "`logits.argmax(-1)` gives the model's guess at each step. Which step is fed the guess that was made at step 1?",
        ),
        (
            "How do I line them up?",
            "Shift the guesses as the targets were shifted: the start token in front, and the last guess dropped.",
        ),
        (
            "How do I mix them?",
            "`torch.where(coins, a, b)` takes `a` where the coin is true, and `b` elsewhere.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda true, logits, coins: torch.cat(
                [true[:1], torch.where(coins, true, logits.argmax(-1))[1:]]
            ),
            "Each step is fed the guess that it made itself, which is a guess at its own target. It needs the guess of the step before.",
        ),
        Mistake(
            lambda true, logits, coins: true.where(coins, logits.argmax(-1)),
            "The guesses are mixed in where they were made. Shift them one step to the right first, behind the start token.",
        ),
        Mistake(
            lambda t, logits, coins: second_pass_inputs(t, logits, ~coins),
            "The coins are read backwards. A true coin keeps the true token.",
        ),
        Mistake(
            lambda true, logits, coins: torch.where(coins, true, logits.argmax(-1).roll(1)),
            "The last guess has wrapped round into the first place. The first input is always the start token.",
        ),
        Mistake(lambda *given: second_pass_inputs(*given).float(), mistakes.IDS_AS_FLOATS),
        Mistake(
            lambda t, logits, coins: second_pass_inputs(t, logits, coins.roll(1)),
            "The coins have moved along with the guesses. Coin t decides what step t is fed, so shift only the guesses.",
        ),
        Mistake(
            lambda t, logits, coins: t.where(coins, torch.cat([0 * t[:1], logits.argmax(-1)[:-1]])),
            "The first input is 0 when its coin is false. It is always the start token.",
        ),
        Mistake(
            lambda t, logits, coins: torch.cat([t[:1], t.where(coins, logits.argmax(-1))[:-1]]),
            "The mixture is shifted as a whole, so the true inputs move twice. Shift only the guesses, and then mix.",
        ),
    ],
    also_right=second_pass_inputs_another_way,
    convert=torch.tensor,
    observe=ids_from(lambda function, *inputs: function(*inputs), tensor_only=False),
)

# %% [markdown]
# ## A path through a star
#
# Can teacher forcing make a simple task hard to learn? Bachmann and Nagarajan (2024) built
# a task where it does. The model reads the edges of a star in random order, and then its centre and
# a goal. It must write the path from the centre to the goal.
#
# ![A star with the centre 4. One arm is 2, 9, 5 and the other is 7, 1, 3. The goal is 5, so the path is 4, 2, 9, 5.](attachment:star.png)
#
# Here the path is 4, 2, 9, 5. To choose 2 and not 7, the model must trace the goal back along its
# arm. The nodes get new numbers in every example, so the model cannot memorise a path.

# %% forecast="star-steps"
MultipleChoice(
    "We train a transformer on this task by teacher forcing. Which steps will it get right, when it is fed the true prefix?",
    right=2,
    choices=[
        (
            "All four",
            "It gets three of them. Think about what the teacher's token gives away at steps 3 and 4.",
        ),
        (
            "All but step 2, where it guesses",
            "Once the teacher has named the arm, each later node follows from one edge. So those steps teach nothing about tracing a path.",
        ),
        (
            "The first two, and then it gets worse",
            "Errors cannot build up here, because every step is fed the true prefix.",
        ),
    ],
)

# %% [markdown]
# These are stored runs. You can write the path *backwards*, from the goal, or feed the model
# *blanks* in place of the teacher's tokens. **Which changes let it find the path? How short must
# the arms be for ordinary training to work?**

# %%
explore(
    plots.star_steps,
    teaching=menu("taught", ["forwards", "backwards", "blanks"]),
    arm=slider("edges in an arm", 3, 2, 4, 1),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# With arms of three or four edges, ordinary training guesses at step 2, so half of its paths are
# wrong. Its token accuracy still looks good. With arms of two edges, it succeeds.
#
# Backwards, each node follows from the one before, so there is no hard step. With blanks, the hard
# step stays, but the model must work out the later nodes too, and that teaches it to trace the
# path. Blanks are less reliable with arms of four edges.
#
# </details>
#
# We chose this task and these sizes because they showed the failure in a first trial. The runs use
# five other seeds. Could *more forcing*, with four times the updates, find the path? Could a *beam*,
# which keeps several prefixes while it decodes?

# %%
plots.comparison("star")

# %% [markdown]
# With arms of three edges, more training finds the path on two seeds of five. So there the failure
# is a long delay. We then tried arms of four edges, and no seed found it in that time. Written
# backwards, the path is learned with a twentieth of the updates.
#
# The blanks show that the same network can learn the task. So the teacher's tokens were a
# **shortcut**, which is cause 3. The damage is done in training, before any error is fed back.
#
# ## Where the idea lives today
#
# **Teacher forcing is the default.** A large language model is pre-trained with the shift and the
# mask. Tuning on example replies is the same, with your `reply_labels`. Many models are then trained
# on their own outputs, with targets from a larger model ([lesson 18](../4-cure/18-ask-the-expert.ipynb))
# or with a reward ([lesson 19](../4-cure/19-reward.ipynb)).
#
# **How much exposure bias matters is still disputed.** He et al. (arXiv 1905.10617) gave language
# models true prefixes and their own, and found that the harm was limited and did not build up.
# Arora et al. (arXiv 2204.01171) found that errors do build up, and that perplexity misses it.
#
# ### Written answer: read a training script
#
# *In words · 8 minutes · 2 points.* A colleague says: "Our transformer has no exposure bias. It is
# not recurrent, and we never wrote any teacher forcing." Their loss is below, and their
# model applies a causal mask. Reply in four or five sentences.
#
# ```python
# logits = model(tokens[:, :-1])
# loss = cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())
# ```
#
# *Rubric.* One point for using the code to say what each step reads in training, and comparing that
# with generation. One point for a measurement that would show how much it matters for their model.

# %% [markdown] written="read_a_script" points=2
# The two slices are the shift: each position is fed the true token and scored on the next. With the
# causal mask, every step reads a true prefix and nothing else, so this one pass equals the loop at
# ε = 1. In generation the model reads its own tokens, so the mismatch is there, with or without
# recurrence. Whether it does harm is another matter. On held-out data, I would compare the quality
# of what the model writes after its own prefix with what it writes after a true prefix of the same
# length, and see whether the difference grows with that length.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why can a transformer train on all the steps at once, and yet must generate one token at a time?",
        right=2,
        choices=[
            (
                "Generation has no causal mask",
                "The mask only hides later inputs. In generation those do not exist yet.",
            ),
            (
                "In training, every input is known beforehand",
                "The teacher supplies them. In generation each input is the output before it.",
            ),
            (
                "Gradients can only be taken in parallel",
                "You took gradients through a decoder that ran step by step in unit 2.",
            ),
        ],
    ),
    MultipleChoice(
        "You change the last input of a forced pass, and the logits of step 1 change. Nothing in the model is random. What have you found?",
        right=1,
        choices=[
            ("A missing or broken mask", "Step 1 must not depend on any later input."),
            (
                "Exposure bias",
                "That is about what a step does after an error in an earlier input. Here a later one reached it.",
            ),
            (
                "Nothing: attention reads the whole row",
                "It may read the whole source, but of the decoder's inputs only its own and the earlier ones.",
            ),
        ],
    ),
    MultipleChoice(
        "Would two-pass scheduled sampling avoid the harm that lesson 12 found on the data 00 and 11?",
        right=3,
        choices=[
            (
                "Yes, because its guesses come from a true prefix",
                "The first guess comes from the start token, in the loop too. It can still disagree with the target.",
            ),
            (
                "Yes, because no gradient flows through the first pass",
                "None flows through the loop's choices either. The harm is in the pairs of input and target.",
            ),
            (
                "No: on two tokens it is the same method",
                "Step 2 is still fed the model's token and scored on the reference's.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The shift is the teacher forcing. With the causal mask, one parallel pass equals the loop at ε =
#   1.
# - Drop either one, and the forced loss gets *better* while generation fails.
# - The teacher's tokens can offer a shortcut, and then the hard step may be learned very late.
#
# ## Further reading
#
# - Vaswani et al. (2017, arXiv 1706.03762), *Attention Is All You Need*. The transformer, with its
#   shift and its mask.
# - Mihaylova and Martins (2019, arXiv 1906.07651), *Scheduled Sampling for Transformers*.
# - Bachmann and Nagarajan (2024, arXiv 2403.06963), *The Pitfalls of Next-Token Prediction*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
