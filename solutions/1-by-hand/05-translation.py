# %% [markdown]
# # 05 · Translation
#
# **If the model can always look at the source, how can its own output lead it astray?**
#
# You will score a translation, learn to compare outputs of different lengths, and trace the exact
# step at which a forced run and a self-fed run part. The lesson takes about <!--time 05-->35 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
import math

from course_utils.arithmetic import step_losses
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## Example 7: a translation
#
# *Case G of the matrix.* A translator turns one sequence into another, so it is a
# **sequence-to-sequence** model, or **seq2seq**. The usual design is an **encoder–decoder**. The
# **encoder** reads the source $x$, here the French *Je suis heureux*, and sums it up in a list of
# numbers called the **context**. The decoder starts from that context and writes the target $y$,
# one word at each step.
#
# ![An encoder reads Je, suis, heureux, passing its hidden state from left to right. Its last state is the context, from which the decoder starts. The decoder is fed start, I, am, happy, and predicts I, am, happy, end.](attachment:encoder_decoder.png)
#
# Each half is a **recurrent neural network**, or **RNN**. An RNN keeps a list of numbers, its
# **hidden state**, as a memory of what it has read. At each step it makes a new hidden state from
# the old one and the token that it is fed, always with the same weights. So each row of boxes is
# one network, drawn once for each step. The context is the encoder's last hidden state. In the
# plainest RNN, with $e_t$ a list of numbers that stands for the token fed at step $t$, the new
# hidden state is
#
# $$h_t = \tanh(W h_{t-1} + U e_t).$$
#
# $W$ and $U$ are tables of weights, each of which turns a list into weighted sums of its entries,
# and $\tanh$ squeezes every sum to between −1 and 1.
#
# The decoder turns each of its hidden states into probabilities for the next word, and $p$ is
# $P(y_t \mid y_{<t}, x)$. As before, we leave the end token unscored.
#
# | step | 1 | 2 | 3 |
# |---|---|---|---|
# | fed | start | I | am |
# | true word | I | am | happy |
# | $p$ | 0.9 | 0.85 | 0.95 |

# %% forecast="translation-total"
MultipleChoice(
    "HELLO, in example 1, had a total loss of 0.899. Is this sentence's total less?",
    right=1,
    choices=[
        (
            "Yes",
            "These three probabilities are the last three of HELLO, so it pays the same for them and has two steps fewer. Whether that makes it a better model is another matter.",
        ),
        ("No, it is about the same", "The steps are of a similar size, but count them."),
        (
            "No, it is more: translating is harder than spelling",
            "The loss knows nothing of the task. It sees only the probabilities.",
        ),
    ],
)

# %% [markdown]
# **1. Score the forced run as before.** The context is one more thing that each $p$ depends on,
# and the chain rule holds just the same.

# %%
p = np.array([0.9, 0.85, 0.95])
losses = -np.log(p)
for step, loss in enumerate(losses, 1):
    print(f"loss at step {step}: {loss:.3f}")
print(f"total: {losses.sum():.3f}")
plots.loss_curve(p)

# %% [markdown]
# **2. Divide by the length,** because every extra token adds to a total, however good the model.
# To compare how well a model fits targets of different lengths, use the loss per token.

# %%
per_token = losses.mean()
hello = -np.log([0.7, 0.8, 0.9, 0.85, 0.95])
print(f"per token: {per_token:.3f}")
print(f"HELLO, for each token: {hello.mean():.3f}")

# %% [markdown]
# **3. Take the teacher away,** to see what that score leaves out. The model must now choose its own
# tokens, by one of the two decoding strategies of lesson 02. **Greedy** decoding takes the
# likeliest, which here is *I*. **Sampling** draws one by its probability, so one time in ten the
# first word is something else.
#
# Say that it draws *You*. Step 2 now has a context that says "first person" and a prefix that says
# "second person". Training never showed the two together, so anything may come out, such as *You
# is*. None of that appears in the forced loss.
#
# But suppose that it writes *I am glad*, or begins with *I'm*. It has left our target, and yet
# training showed it many such sentences, so nothing need go wrong. Where many outputs are right,
# the target is only one **reference**, and **to leave the reference is not always an error.**
#
# **Verify.** Undoing the log of the mean loss should give the *geometric mean* of the
# probabilities: for three of them, the cube root of their product.

# %%
print(f"exp(-per token): {np.exp(-per_token):.3f}")
print(f"cube root of the product: {np.cbrt(p.prod()):.3f}")

assert np.isclose(np.exp(-per_token), np.cbrt(p.prod()))

# %% [markdown]
# So a typical step gives the true word this probability. (That it looks like the total of example 1
# is a coincidence.)
#
# Papers report 1 divided by that probability, and call it the **perplexity**:
#
# $$\text{perplexity} = \exp(\text{forced loss per token}).$$
#
# A perplexity of 4 means that the model is as unsure as if it chose among 4 equally likely tokens
# at every step. The best possible is 1.
#
# ### Exercise: one sentence
#
# *By hand · 4 minutes · 1 point.* A forced translation has $p$ = 0.5, 0.8, 0.25, 0.4. Set
# `sentence_perplexity` to its perplexity.

# %% answer="sentence_perplexity"
### BEGIN SOLUTION
# The four losses, their mean, then exp.
# By hand: exp((0.693 + 0.223 + 1.386 + 0.916) / 4) = 2.236
sentence_perplexity = np.exp(-np.log([0.5, 0.8, 0.25, 0.4]).mean())
### END SOLUTION

# %% spec="sentence_perplexity" points=1
Exercise(
    given={"p": [0.5, 0.8, 0.25, 0.4]},
    hints=[
        ("Where do I start?", "Three moves: the loss of each step, their mean, then exp of that."),
        (
            "My answer is below 1",
            "exp(−mean) is the typical p. Perplexity is exp(+mean), so it is never below 1.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_PERPLEXITY,
        Mistake(
            lambda p: 1 / mistakes.perplexity(p) ** len(p),
            "This is the probability of the whole sentence. Take the loss per token, and then its exponential.",
        ),
        Mistake(
            lambda p: step_losses(p).sum(),
            "This is the total loss. Divide it by the number of tokens, and take the exponential.",
        ),
        Mistake(
            lambda p: (1 / p).mean(),
            "This averages the perplexities of the steps. Average their losses first, and take one exponential.",
        ),
        Mistake(
            lambda p: 2 ** step_losses(p).mean(),
            "This raises 2 to a loss in nats. Undo a natural logarithm with `np.exp`.",
        ),
        Mistake(
            lambda p: np.exp(step_losses(p).sum()) / len(p),
            "This divides after the exponential. Divide the loss by the number of tokens first.",
        ),
        Mistake(lambda p: p.mean(), mistakes.AVERAGED_PROBABILITIES),
        Mistake(
            lambda p: 1 / np.cbrt(p.prod()),
            "The cube root was for three tokens. This sentence has four.",
        ),
    ],
    also_right=np.exp((0.693 + 0.223 + 1.386 + 0.916) / 4),
    tolerance=0.003,
)

# %% [markdown]
# ### Exercise: many sentences
#
# *Code · 6 minutes · 2 points.* Write `corpus_perplexity`. It takes a list of numpy arrays, one for
# each sentence, holding the $p$ of its steps. The lengths differ. It returns one perplexity for
# them all, in which every token counts equally. There may be thousands of tokens. `np.concatenate`
# joins arrays end to end.


# %% answer="corpus_perplexity"
def corpus_perplexity(sentences):
    ### BEGIN SOLUTION
    # Pool the tokens first, so that a long sentence weighs more than a short one.
    p = np.concatenate(sentences)
    return np.exp(-np.log(p).mean())
    ### END SOLUTION


# %% spec="corpus_perplexity" points=2
SENTENCES_WEIGHTED_EQUALLY = Advice(
    "This gives each sentence the same weight, so a token of a short one counts for more. Average over all the tokens at once.",
    see="Example 7: a translation",
)


def on_all_tokens(function):
    return lambda sentences: function(np.concatenate(sentences))


def corpus_perplexity_another_way(sentences):
    return 2 ** (-sum(math.log2(p.prod()) for p in sentences) / sum(map(len, sentences)))


Exercise(
    cases=[
        {"sentences": [[0.5, 0.2]]},
        {"sentences": [[0.1], [0.9, 0.8, 0.7]]},
        {"sentences": [[0.6, 0.3], [0.95], [0.4, 0.5, 0.8, 0.9]]},
        {"sentences": [[0.3, 0.1, 0.45, 0.2] * 3] * 150},
    ],
    draw=lambda d: {"sentences": [d.table(d.probability, d.whole(1, 6)) for _ in range(d.size)]},
    hidden=[
        {"sentences": [[0.15, 0.4], [0.88, 0.72, 0.93, 0.61, 0.8]]},
        {"sentences": [[0.97], [0.33, 0.52, 0.29], [0.7, 0.64]]},
        {"sentences": [[0.25, 0.05, 0.4] * 5] * 100},
    ],
    hints=[
        (
            "The sentences differ in length",
            "Every token counts once, whichever sentence it is in. You need the total loss and the total number of tokens.",
        ),
        (
            "How do I get all the tokens together?",
            "`np.concatenate(sentences)` makes one long array. Treat it as a single sentence.",
        ),
    ],
    mistakes=[
        *(Mistake(on_all_tokens(each.answer), each.says) for each in mistakes.IN_A_PERPLEXITY),
        Mistake(
            lambda rows: np.mean([mistakes.perplexity(p) for p in rows]), SENTENCES_WEIGHTED_EQUALLY
        ),
        Mistake(
            lambda rows: np.exp(np.mean([step_losses(p).mean() for p in rows])),
            SENTENCES_WEIGHTED_EQUALLY,
        ),
        Mistake(
            lambda rows: np.concatenate(rows).prod() ** (-1 / sum(map(len, rows))),
            mistakes.LONG_PRODUCT,
        ),
        Mistake(
            lambda rows: np.exp(np.mean([step_losses(p).sum() for p in rows])),
            "This divides the total loss by the number of sentences. Divide it by the number of tokens.",
        ),
    ],
    also_right=corpus_perplexity_another_way,
    tolerance=0.003,
    convert=lambda rows: [np.array(row) for row in rows],
)

# %% [markdown]
# ## The reversal trace
#
# Here is a translation with just one right output: write the source backwards. You will train a
# real model on it in unit 2.
#
# | | | | | | | | |
# |---|---|---|---|---|---|---|---|
# | **source** | 5 | 3 | 8 | 4 | 6 | 7 | |
# | **target** | 7 | 6 | 4 | 8 | 3 | 5 | end |
#
# We run one model twice, forced and self-fed. It gets step 1 right, and at step 2 it wrongly says
# 9.

# %% forecast="trace-step-three"
MultipleChoice(
    "Step 3 of the decoder uses the context, its hidden state after being fed start and 7, and the token that it is fed now. How many of these three differ between the runs?",
    right=2,
    choices=[
        ("None", "One run has the teacher, who does not pass on the 9."),
        (
            "One",
            "Only the token fed: 6 in one run and 9 in the other. The encoder finished before step 1, and saying 9 leaves no trace in the hidden state until it is fed back.",
        ),
        (
            "Two",
            "The hidden state holds what the decoder was fed, not what it said. Up to here that is the same in both runs.",
        ),
        (
            "All three",
            "The encoder read the source once, before step 1. Nothing that the decoder says can reach the context.",
        ),
    ],
)

# %% [markdown]
# Walk through the steps. A question mark is an output that we cannot know without a real model.
# **If both runs go wrong at step 3, which of the two errors can you blame on step 3 alone?**

# %%
explore(plots.reversal_trace, step=slider("up to step", 4, low=1, high=7, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The forced one. It was fed 6, as it should be, so an error there is that step's own fault. This is
# why teacher forcing trains so well: each step gets a fair question.
#
# The self-fed run was fed 9, which is not in the source. The model knows the digit 9 from other
# sequences, but it has never seen a prefix that contradicts its source. And the hidden state
# remembers, so steps 3 to 7 all run on a prefix that does not fit the source, even if they come out
# right.
#
# </details>
#
# ### Exercise: how many steps are off the track?
#
# *Code · 9 minutes · 2 points.* Write `steps_off_track`. It takes a self-fed `output` and its
# `target`, as two lists of the same length. It returns how many steps ran on a prefix that differs,
# anywhere, from the true prefix. A step's prefix is all the tokens that came out before it.


# %% answer="steps_off_track"
def steps_off_track(output, target):
    ### BEGIN SOLUTION
    # The step that errs first still had a true prefix. Every step after it has not.
    for step in range(1, len(target) + 1):
        if output[step - 1] != target[step - 1]:
            return len(target) - step
    return 0
    ### END SOLUTION


# %% spec="steps_off_track" points=2
def errors(output, target):
    return sum(said != true for said, true in zip(output, target, strict=True))


def steps_off_track_another_way(output, target):
    return (np.cumsum(np.array(output) != target)[:-1] > 0).sum()


def draw_output(d):
    target = d.table(d.token, d.size + 1)
    return {"output": d.with_slips(target), "target": target}


Exercise(
    cases=[
        {"output": [4, 1], "target": [4, 1]},
        {"output": [4, 9], "target": [4, 1]},
        {"output": [9, 1, 3], "target": [4, 1, 3]},
        {"output": [2, 9, 5, 9, 8, 1], "target": [2, 7, 5, 3, 8, 1]},
    ],
    draw=draw_output,
    hidden=[
        {"output": [3, 3, 0, 6, 1, 2, 7, 7], "target": [3, 3, 5, 6, 1, 4, 7, 7]},
        {"output": [8, 2, 6, 6], "target": [8, 2, 6, 6]},
        {"output": [1, 5, 5, 0], "target": [1, 5, 5, 3]},
    ],
    hints=[
        (
            "What is a step's history?",
            "Everything that came out before it. For the step with index t that is `output[:t]`, and training showed `target[:t]`.",
        ),
        (
            "I am off by one",
            "The step that makes the first error still had a true history. Every step after it does not, even if the later tokens are right.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda out, true: steps_off_track(out, true) + (out != true),
            "This includes the step that made the first error. That step still had a true history.",
        ),
        Mistake(
            errors,
            "This counts the wrong tokens. The question is how many steps have a wrong token somewhere behind them.",
        ),
        Mistake(
            lambda output, target: errors(output[:-1], target[:-1]),
            "This looks only at the token just fed. The decoder remembers all of them, so an old error still counts.",
        ),
        Mistake(
            lambda out, true: steps_off_track(out, true) - (out != true),
            "This is one step short. Every step after the first error has that error in its prefix.",
        ),
        Mistake(
            lambda out, true: len(true) - steps_off_track(out, true) - 1 if out != true else 0,
            "This is the place of the first error. The question is how many steps come after it.",
        ),
        Mistake(
            lambda out, true: steps_off_track(out, true) if out != true else len(true),
            "An output with no error never leaves the track, so none of its steps count.",
        ),
        Mistake(
            lambda out, true: len(true) - 1 - np.argmax(np.not_equal(out, true)),
            "With no error at all, `argmax` gives 0, as if step 1 were wrong. Handle that case by itself.",
        ),
        Mistake(
            lambda out, true: np.argmax(np.not_equal(out, true)[::-1]),
            "This counts from the last error. The prefix is off the track from the first one.",
        ),
    ],
    also_right=steps_off_track_another_way,
    convert=list,
)

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "One translation has a total loss of 2 over 4 tokens. Another has 6 over 20. On which was the model surer of each token?",
        right=2,
        choices=[
            ("The first", "Its total is lower because it is short. Divide by the length."),
            ("The second", "0.3 a token against 0.5."),
            ("They cannot be compared", "The totals cannot, but one division mends that."),
        ],
    ),
    MultipleChoice(
        "A model has an excellent perplexity on sentences that it was not trained on. What has not been tested?",
        right=1,
        choices=[
            (
                "What it does after a mistake of its own",
                "Perplexity comes from the forced loss. No self-fed token ever enters it.",
            ),
            (
                "Whether it merely memorised its training data",
                "Sentences that it was not trained on test just that.",
            ),
            (
                "Whether it can predict from a true prefix",
                "That is the very thing that perplexity measures.",
            ),
        ],
    ),
    MultipleChoice(
        "In the reversal trace, what is new to the model when it is fed the 9?",
        right=3,
        choices=[
            (
                "The token 9 as an input to the decoder",
                "It has read and written 9 many times, in other sequences.",
            ),
            (
                "The source, which is held out",
                "The forced run has the same source, and is in no trouble.",
            ),
            (
                "This prefix with this source",
                "In training, the prefix was always the start of the reversed source.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The encoder's context is the same in both runs. Only the tokens fed to the decoder differ.
# - Compare losses per token. Perplexity is the exponential of the forced one.
# - Where one output is right, a wrong token leaves every later step with a prefix that does not fit
#   the source. In translation, a prefix that leaves the reference is often still a good one.
#
# ## Further reading
#
# - Sutskever, Vinyals and Le (2014, arXiv 1409.3215), *Sequence to Sequence Learning with Neural
#   Networks*. This encoder–decoder, used on real translation.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
