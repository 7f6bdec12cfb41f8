# %% [markdown]
# # 13 · Transformers
#
# **A transformer's training code has no loop over tokens and no ε. Is it teacher-forced?**
#
# The **transformer** is the network inside large language models, such as chat assistants. You will
# find the two lines of code that answer the question. Then you will adapt scheduled sampling to a
# transformer. You do not need to know the details of how a transformer works. The lesson takes
# about <!--time 13-->90 minutes<!---->.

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
# An RNN carries a hidden state from step to step, but a transformer does not. Instead, each step
# uses attention (lesson 10) to read the inputs of other steps. This is called **self-attention**.
# Our transformer has no separate encoder. We join the source and the output into one sequence, with
# the source first. The source is then called the **prompt**.
#
# In training, the teacher supplies all the inputs in advance, so all the steps can be computed at
# once. At inference, each input is the previous output, so even a transformer must write one token
# at a time.
#
# Two lines of code prepare such a training example. The first line makes the inputs, as in
# lesson 08. The second line makes a table, the *causal mask*, which says what each step may read.
# Here they are for the sounds of the word "teacher", without the prompt.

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
# **The shift** feeds each step the true previous token. This is teacher forcing, with ε = 1.
#
# **The causal mask** stops a step from reading later inputs. It has a row for each step and a
# column for each input. An entry is true if that step may read that input. The method `tril` keeps
# the lower triangle of the table, so row $t$ is true only up to column $t$. An LSTM needs no mask,
# because it reads its inputs in order.
#
# First switch off only the shift. Then switch off only the mask. **Are the targets still hidden in
# each case?**


# %%
def reading(shift, mask):
    fed = inputs if shift == "on" else target
    allowed = may_read if mask == "on" else torch.ones(steps, steps)
    return plots.reading_grid(sounds(fed), sounds(target), allowed)


explore(reading, shift=menu("shift", ["on", "off"]), mask=menu("mask", ["on", "off"]))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# No. Without the shift, a step's target is the same token as its own input. Without the mask, a
# step can read the next step's input, which is the token that it must predict.
#
# Libraries often apply the shift and the mask for you, so a training script may never mention
# teacher forcing.
#
# </details>
#
# ### Exercise: several sequences in one row
#
# *Code · 12 minutes · 2 points.* To avoid padding, training code often joins several sequences in one
# row of the batch. The 1-D tensor `owners` says which sequence each position belongs to. For example,
# `[0, 0, 1, 1, 1]` means two tokens of one sequence and then three of another.
#
# Write `packed_mask`, which returns a square table. Entry `[r, c]` is true if step `r` may read
# input `c`. The mask must be causal, and no step may read another sequence.


# %% answer="packed_mask"
def packed_mask(owners):
    ### BEGIN SOLUTION
    # This table compares the owners of every pair of positions. Keep its lower triangle.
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
            "A step may read an input only if two conditions are true. First, the input must not be later than the step. Second, the input and the step must belong to the same sequence.",
        ),
        (
            "How do I compare every pair?",
            "`owners[:, None] == owners[None, :]` is a square table that compares every pair of positions. Two nested loops also work.",
        ),
    ],
    mistakes=[
        Mistake(
            together,
            "Your mask stops a step from reading other sequences. But a step can still read later inputs of its own sequence. The mask must also be causal.",
        ),
        Mistake(
            lambda owners: torch.ones(len(owners), len(owners)).tril(),
            "Your answer is the ordinary causal mask, so a step can read the earlier sequences in the row.",
        ),
        Mistake(
            lambda owners: together(owners).tril(-1),
            "Your answer hides the diagonal of the table, but a step must read its own input. After the shift, that input is the previous token, so reading it is safe.",
        ),
        Mistake(
            lambda owners: together(owners).triu(),
            "Your answer is the upper triangle, so each step reads the later inputs instead of the earlier inputs. Rows are steps, and columns are inputs.",
        ),
        Mistake(
            lambda owners: ~together(owners).tril(),
            "True and false are swapped. In some libraries true means “hidden”, but here true means “may read”.",
        ),
        Mistake(
            lambda owners: together(owners) | torch.ones_like(together(owners)).tril(),
            "Your mask lets a step read an input when only one of two conditions is true. Both conditions must be true. The input must be in the same sequence as the step, and it must not be later than the step.",
        ),
    ],
    also_right=packed_mask_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ## One pass and the loop
#
# We train a small transformer on pronunciation.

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
# As with the LSTM, most of the gap disappears when the outputs are aligned.
#
# Now we compute the loss for "teacher" in two ways. The first way is one **pass**, which is a
# single call of the model on all the inputs. The second way is a **loop** that calls the model once
# for each step. At step $t$, the loop gives the model only the first $t$ true inputs. In the code,
# `[None]` makes a batch of one example.

# %% forecast="pass-against-loop"
MultipleChoice(
    "How do the two losses compare?",
    right=3,
    choices=[
        (
            "The single pass has a lower loss, since it is given more inputs",
            "The pass is given the later inputs, but the mask stops every step from reading them.",
        ),
        (
            "The loop has the higher loss, since its errors compound",
            "At ε = 1, the loop is fed only true tokens. It never reads its own tokens.",
        ),
        (
            "They are the same, except for rounding errors",
            "Each step reads the same inputs in both cases, so the computation is the same.",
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
# This comparison is a useful test for your own models. To show that the test can find a bug, we
# train a model without the causal mask, for half as many updates.

# %% forecast="mask-removed"
MultipleChoice(
    "Without the mask, what happens to the forced loss on held-out words?",
    right=1,
    choices=[
        (
            "It falls almost to zero",
            "Every step except the last can read its own target, because that target is the next step's input. The steps can read their targets on held-out words too.",
        ),
        (
            "It hardly changes",
            "Switch the mask off in the grid above, and see what each step can read.",
        ),
        (
            "It rises, since what the model learned fails on new words",
            "The model learns to copy the next input, and copying works on new words too.",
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
# The model learned to copy the next input. Validation does not reveal the copying, because
# validation also supplies the true inputs. At inference, there is no next input to copy.
#
# This is a bug, and not exposure bias. The loop is fed a *true* prefix, and its loss is still high.
#
# </details>
#
# ### Exercise: the shift in a chat model
#
# *Code · 15 minutes · 2 points.* A chat model is trained on a 1-D tensor `tokens`, which holds a
# prompt and then a reply. The prompt has `prompt_length` tokens (at least one). Here you get the
# inputs, and you must make the targets. Position $t$ is fed `tokens[t]`, and its target is
# `tokens[t + 1]`. We score only the targets that are part of the reply.
#
# Write `reply_labels`, which returns these targets, or *labels*, in a new tensor of the same
# length. Put −100 at all the other positions, including the last position. `cross_entropy` skips
# the value −100. Do not change `tokens`.


# %% answer="reply_labels"
def reply_labels(tokens, prompt_length):
    ### BEGIN SOLUTION
    # The prompt's last position predicts the reply's first token. The final position has no target.
    labels = torch.full_like(tokens, -100)
    labels[prompt_length - 1 : -1] = tokens[prompt_length:]
    return labels
    ### END SOLUTION


# %% spec="reply_labels" points=2
IGNORED = -100
LAST_POSITION = (
    "No token follows the last position, so that position has no target. Put −100 there."
)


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
            "Write six tokens on paper, and let the first three be the prompt. Under each token, write the token that comes next. Then cross out every target that is not part of the reply.",
        ),
        (
            "Which position predicts the reply's first token?",
            "The last position of the prompt predicts the reply's first token. That position has index `prompt_length - 1`. The last position of the whole row has nothing to predict.",
        ),
        (
            "How do I build the result?",
            "Start from `torch.full_like(tokens, -100)`. Copy the reply into that tensor. Put each token of the reply one position further left than it is in `tokens`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 0, prompt),
            "In your result, each position's target is the same token as its input, so the model would learn to copy. The target must be the next token.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 2, prompt - 1),
            "The targets are shifted twice, so each position must predict the token that is two positions later.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 1, 0),
            "The shift is right, but some of your targets are tokens of the prompt. Replace those targets with −100.",
        ),
        Mistake(
            lambda tokens, prompt: labels_with(tokens, 1, prompt),
            "Your answer leaves out the reply's first token. That token must be the target at the prompt's last position.",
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
            "Your result has 0 at the positions that have no target. But 0 is the id of a token. Put −100 at those positions.",
        ),
    ],
    also_right=reply_labels_another_way,
    convert=torch.tensor,
    observe=ids_from(
        must_not_overwrite(
            "This changes `tokens`, but the model still needs `tokens` as its input. Work on `tokens.clone()`."
        ),
    ),
)

# %% [markdown]
# ## Scheduled sampling in two passes
#
# Scheduled sampling needs the model's token from step $t$ before it can feed step $t + 1$. So it
# needs the slow loop. Mihaylova and Martins (2019) replace the loop with two passes:
#
# 1. **Guess.** Make one forced pass, without gradients. Record the model's token at every step.
# 2. **Mix.** Toss a coin for each input. With probability ε, keep the true token. Otherwise, use
#    the model's guess for that token.
# 3. **Learn.** Make a second pass on the mixed inputs, and score it against the true targets.

# %% forecast="two-pass-inputs"
MultipleChoice(
    "We run the two-pass method and the loop with the same coins, and both guess greedily. Do they feed the model the same inputs?",
    right=2,
    choices=[
        (
            "Yes, since one pass equals the loop",
            "One pass equals the loop only at ε = 1. Here the loop reads its own guesses, but the first pass reads only true tokens.",
        ),
        (
            "Only until a wrong guess is fed",
            "After a wrong guess is fed, the loop makes its guesses from a prefix with an error. The first pass made all its guesses from the true prefix.",
        ),
        (
            "No, they already differ in the first guess",
            "Both methods make their first guess from the same input, which is the start token.",
        ),
    ],
)

# %% [markdown]
# The figure compares the inputs of the two methods at ε = 0, on held-out words with eight sounds.
# We can also guess several times before we learn. In each new round, the model is fed its previous
# guesses. The slider sets the number of rounds. **How many rounds do you need to be sure that the
# first five inputs match the loop's inputs?**

# %%
# demo
# Nine tokens are eight sounds and the end token.
batch = words.held_out.take((words.held_out.target != PAD).sum(1) == 9)
true_inputs = models.shift_right(batch.target)
coins = torch.zeros_like(true_inputs, dtype=torch.bool)  # False means: use the model's guess
with torch.no_grad():
    state = model.encode(batch.source)  # the source, in the form that the model reads
from_loop = models.choose_inputs(model, state, true_inputs, coins)


def agreement(passes):
    fed = true_inputs
    for _ in range(passes):
        fed = models.choose_in_one_pass(model, state, fed, coins)
    return plots.agreement_with_loop((fed == from_loop).double().mean(0))


explore(agreement, passes=slider("rounds of guessing", 1, 1, 8, 1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Four rounds are always enough. The first input is the start token, so it always matches. Each
# round makes at least one more input match.
#
# The usual method guesses only once, so every guess comes from a *true* prefix. The guesses can be
# wrong, but one wrong guess never affects the next guess. At inference, one error often causes the
# next. So **this method never trains the model on such chains of errors.**
#
# </details>
#
# Does this difference matter? In these stored runs, ε falls from 1 to 0.5, as in lesson 12. The
# runs labelled "scheduled sampling" use the loop.

# %%
plots.transformer_verdict()

# %% [markdown]
# The loop and the two passes do about equally well. Neither gets more words right than teacher
# forcing. But words are short, and the result may differ for long outputs.
#
# ### Exercise: mix the inputs
#
# *Code · 15 minutes · 2 points.* Write the *Mix* part, for one sequence of $T$ steps.
#
# - `true_inputs`, of shape `(T,)`, is already shifted: it begins with the start token.
# - `logits`, of shape `(T, vocabulary)`, is the output of the first pass.
# - `coins`, of shape `(T,)`, is true where a step must be fed the true token.
#
# Return the inputs of the second pass, using greedy guesses. The first input is always the start
# token, whatever `coins[0]` is. Do not use `shift_right`, which expects a batch.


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
            "How do I move each guess to the right step?",
            "Shift the guesses in the same way as the targets. Put the start token in front, and drop the last guess.",
        ),
        (
            "How do I mix the guesses with the true inputs?",
            "`torch.where(coins, a, b)` takes `a` where the coin is true, and `b` elsewhere.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda true, logits, coins: torch.cat(
                [true[:1], torch.where(coins, true, logits.argmax(-1))[1:]]
            ),
            "In your result, the input of step t is the guess that step t itself made. Each step needs the guess of the previous step.",
        ),
        Mistake(
            lambda true, logits, coins: true.where(coins, logits.argmax(-1)),
            "The guesses are not shifted. First move them one step to the right, and put the start token in front.",
        ),
        Mistake(
            lambda t, logits, coins: second_pass_inputs(t, logits, ~coins),
            "The meaning of the coins is reversed. Where `coins` is true, keep the true token.",
        ),
        Mistake(
            lambda true, logits, coins: torch.where(coins, true, logits.argmax(-1).roll(1)),
            "The last guess has moved to the first position. The first input is always the start token.",
        ),
        Mistake(lambda *given: second_pass_inputs(*given).float(), mistakes.IDS_AS_FLOATS),
        Mistake(
            lambda t, logits, coins: second_pass_inputs(t, logits, coins.roll(1)),
            "Your answer shifts the coins as well as the guesses. `coins[t]` decides what step `t` is fed, so shift only the guesses.",
        ),
        Mistake(
            lambda t, logits, coins: t.where(coins, torch.cat([0 * t[:1], logits.argmax(-1)[:-1]])),
            "Your code sets the first input to 0 when `coins[0]` is false. The first input is always the start token.",
        ),
        Mistake(
            lambda t, logits, coins: torch.cat([t[:1], t.where(coins, logits.argmax(-1))[:-1]]),
            "Your answer shifts the inputs after mixing them, so the true inputs are shifted twice. Shift only the guesses, and then mix.",
        ),
    ],
    also_right=second_pass_inputs_another_way,
    convert=torch.tensor,
    observe=ids_from(lambda function, *inputs: function(*inputs), tensor_only=False),
)

# %% [markdown]
# ## A path through a star
#
# Can teacher forcing make a simple task hard to learn? Bachmann and Nagarajan (2024) found such a
# task. Look at the picture below. The numbered circles are called *nodes*, and a link between two
# nodes is called an *edge*. Chains of nodes start from one centre. We call each chain an **arm**,
# and the whole shape a **star**. Our stars have only two arms.
#
# The source lists all the edges in random order. It then names the centre and a goal node. The
# model must write the path from the centre to the goal.
#
# ![A star with the centre 4. One arm is 2, 9, 5 and the other is 7, 1, 3. The goal is 5, so the path is 4, 2, 9, 5.](attachment:star.png)
#
# Here the path is 4, 2, 9, 5. To choose between 2 and 7, the model must follow the edges back from
# the goal. The nodes get new numbers in every example, so memorising a path does not help.

# %% forecast="star-steps"
MultipleChoice(
    "We train a transformer on this task by teacher forcing. Which steps will it get right, when it is fed the true prefix?",
    right=2,
    choices=[
        (
            "All four",
            "The model learns only three of the four steps. Think about how the teacher's token helps at steps 3 and 4.",
        ),
        (
            "All except step 2, where it guesses",
            "At steps 3 and 4, the model only has to follow one edge from the teacher's token. So those steps do not teach it to choose the right arm.",
        ),
        (
            "The first two, and then it gets worse",
            "Errors cannot compound here, because every step is fed the true prefix.",
        ),
    ],
)

# %% [markdown]
# These stored runs try two changes. With *backwards*, the model writes the path from the goal to
# the centre. With *blanks*, the model still reads the source, but it is never fed a previous node.
# Instead, every step is fed one fixed token that means nothing, both in training and at inference.
# **Which changes help? How short must the arms be for ordinary training (*forwards*) to work?**

# %%
explore(
    plots.star_steps,
    teaching=menu("training", ["forwards", "backwards", "blanks"]),
    arm=slider("edges in an arm", 3, 2, 4, 1),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Ordinary training works with arms of two edges. With longer arms, the model guesses at step 2, so
# half of its paths are wrong. Its forced token accuracy still looks good, because the later steps
# are easy. At step 3, the teacher feeds the model a node on the correct arm. After that, the model
# only has to follow that arm.
#
# Both changes help. A backwards path has no hard step, because the model never has to choose an
# arm. With blanks, the model cannot read the previous node. So it must learn to follow the edges
# back from the goal. Blanks are less reliable with arms of four edges.
#
# </details>
#
# We chose these arm lengths because they show the failure clearly. Would training four times as
# long help? The next figure compares longer training with the two changes. (Backwards paths are so
# easy that we trained them for less time.)

# %%
plots.comparison("star")

# %% [markdown]
# With arms of three edges, longer training succeeded in two of five runs. With arms of four edges,
# it failed in all five runs.
#
# With blanks and arms of three edges, all five runs succeed. The network is therefore able to learn
# the task. Ordinary training fails because the teacher's tokens are a **shortcut**. They let the
# model get most steps right without learning the hard step. This harm happens in training, before
# the model reads any error of its own.
#
# ## Where the idea lives today
#
# **Teacher forcing is the default.** A large language model is trained with the shift and the mask,
# first on general text and then on example replies. Many models are then trained on their own
# outputs. Lessons [18](../4-cure/18-ask-the-expert.ipynb) and [19](../4-cure/19-reward.ipynb) show
# how.
#
# **Researchers still disagree about how much exposure bias matters.** He et al. (arXiv 1905.10617)
# gave language models both true prefixes and their own prefixes. They found that the harm was
# limited, and that it did not grow as the text got longer. Arora et al. (arXiv 2204.01171) found
# that errors do increase as the text gets longer, and that perplexity does not show this.
#
# ### Written answer: read a training script
#
# *In words · 8 minutes · 2 points.* A colleague says: "Our transformer has no exposure bias. It is
# not an RNN, and we never programmed teacher forcing." Their model uses a causal mask and the loss
# below. Reply in four or five sentences.
#
# ```python
# logits = model(tokens[:, :-1])
# loss = cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())
# ```
#
# *Rubric.* You get one point for using the code to explain what a step reads in training, and how
# inference differs. You get one point for a measurement that would show how much this difference
# matters.

# %% [markdown] written="read_a_script" points=2
# The two slices are the shift, so each position is fed a true token and is scored on the next
# token. With the causal mask, every step reads only a true prefix, which is teacher forcing. At
# inference the model reads its own tokens, so it has exposure bias even though it is not an RNN. To
# measure the harm, I would let the model continue its own prefixes and held-out true prefixes of
# the same length. I would compare the quality of the continuations, and check whether the
# difference grows with the length of the prefix.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A transformer trains on all the steps at once. Why must it generate one token at a time?",
        right=2,
        choices=[
            (
                "Generation has no causal mask",
                "The mask only hides later inputs. During generation, the later inputs do not exist yet.",
            ),
            (
                "Its inputs are not known in advance",
                "In training, the teacher supplies the inputs. In generation, each input is the output of the previous step.",
            ),
            (
                "Gradients can only be computed in parallel",
                "In unit 2, you computed gradients for a decoder that ran step by step.",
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
                "Exposure bias is about errors in earlier inputs. Here a later input has changed step 1.",
            ),
            (
                "Nothing, because attention reads the whole row",
                "A step may read the whole source, its own input and the earlier inputs. It must not read later inputs.",
            ),
        ],
    ),
    MultipleChoice(
        "Would two-pass scheduled sampling avoid the harm that lesson 12 found on the data 00 and 11?",
        right=3,
        choices=[
            (
                "Yes, because its guesses come from a true prefix",
                "The loop also makes its first guess from a true prefix, which is just the start token. That guess can still differ from the reference.",
            ),
            (
                "Yes, because the first pass has no gradients",
                "The loop's choices have no gradients either. The harm comes from inputs that do not fit their targets.",
            ),
            (
                "No. With only two tokens, both methods feed the same inputs",
                "Step 2 is still fed the model's own token, and it is still scored against the reference.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The shift is teacher forcing. With the causal mask, one pass equals the loop at ε = 1.
# - Without the shift or without the mask, the held-out forced loss *falls*, but generation fails.
# - The teacher's tokens can be a shortcut. The model may then need much longer to learn the hard
#   step.
#
# ## Further reading
#
# - Vaswani et al. (2017, arXiv 1706.03762), *Attention Is All You Need*, introduces the
#   transformer.
# - Mihaylova and Martins (2019, arXiv 1906.07651), *Scheduled Sampling for Transformers*.
# - Bachmann and Nagarajan (2024, arXiv 2403.06963), *The Pitfalls of Next-Token Prediction*.
#
# The [glossary](glossary.md) explains the course's terms.
