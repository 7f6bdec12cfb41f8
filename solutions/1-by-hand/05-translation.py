# %% [markdown]
# # 05 · Translation
#
# **If the model knows the source, how can its own output mislead it?**
#
# You will calculate the loss of a translation, and compare outputs of different lengths. Then you
# will find the step at which a forced run and a self-fed run begin to differ. The lesson takes
# about <!--time 05-->35 minutes<!---->.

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
# *Case G.* A translation model turns one sequence into another, so it is a **sequence-to-sequence**
# model, or **seq2seq**. The usual design has two parts, and is called an **encoder–decoder**. The
# **encoder** reads the source, here the French *Je suis heureux*. It summarises the source in a
# list of numbers, called the **context**. The decoder starts from the context, and writes one word
# at each step.
#
# The encoder and the decoder are **neural networks**, which are models made of many simple
# calculations with weights. In this lesson, each of them is a **recurrent neural network**, or
# **RNN**. An RNN has a memory. This memory is a list of numbers, called the **hidden state**. At
# each step, the RNN calculates a new hidden state from the old hidden state and the token that it
# is fed. Every step uses the same weights.
#
# ![An encoder reads Je, suis, heureux, passing its hidden state from left to right. Its last state is the context, from which the decoder starts. The decoder is fed start, I, am, happy, and predicts I, am, happy, end.](attachment:encoder_decoder.png)
#
# On the left of the picture, you see the encoder's hidden state after each of its three steps. The
# context is a copy of the last of these states. The decoder uses the context as its starting state.
# At each step, it turns its new hidden state into probabilities, such as p(am) for the word "am".
#
# <details><summary>Going deeper: the formula of the simplest RNN</summary>
#
# Let $h_t$ be the hidden state at step $t$. Let $e_t$ be a list of numbers that represents the
# token fed at that step. Then
#
# $$h_t = \tanh(W h_{t-1} + U e_t).$$
#
# $W$ and $U$ are matrices of weights. The function $\tanh$ turns each entry of the result into a
# number between −1 and 1.
#
# </details>
#
# Here is the forced run. As before, we leave out the loss of the end token.
#
# | step | 1 | 2 | 3 |
# |---|---|---|---|
# | fed | start | I | am |
# | true word | I | am | happy |
# | $p$ | 0.9 | 0.85 | 0.95 |

# %% forecast="translation-total"
MultipleChoice(
    "In example 1, HELLO had a total loss of 0.899. Is the total loss of this sentence smaller?",
    right=1,
    choices=[
        (
            "Yes",
            "These three probabilities are the same as the last three of HELLO. HELLO has two more steps, which add to its total. So the smaller total does not prove that this model is better.",
        ),
        (
            "No, it is about the same",
            "The step losses are similar in size in both examples. But count how many steps each example has.",
        ),
        (
            "No, it is larger, because translating is harder than spelling",
            "The loss depends only on the probabilities. The formula for the loss is the same for every kind of task.",
        ),
    ],
)

# %% [markdown]
# **1. Add the step losses, as before.** Each $p$ now also depends on the context, but the chain
# rule still applies.

# %%
p = np.array([0.9, 0.85, 0.95])
losses = -np.log(p)
for step, loss in enumerate(losses, 1):
    print(f"loss at step {step}: {loss:.3f}")
print(f"total: {losses.sum():.3f}")
plots.loss_curve(p)

# %% [markdown]
# **2. Divide by the length.** Every extra token adds to the total loss, even for a good model. To
# compare targets of different lengths, use the loss per token.

# %%
per_token = losses.mean()
hello = -np.log([0.7, 0.8, 0.9, 0.85, 0.95])
print(f"per token: {per_token:.3f}")
print(f"HELLO, for each token: {hello.mean():.3f}")

# %% [markdown]
# **3. Imagine a self-fed run.** Greedy decoding takes the most likely first word, which is *I*.
# Sampling draws a different first word one time in ten.
#
# Suppose that the model draws *You*. In training, a source that began with *Je* never had a
# translation that began with *You*. So the model may now write nonsense, such as *You is*. The
# forced loss does not show this risk.
#
# Now suppose that the model writes *I am glad*. This output differs from our target, but it is a
# good translation. When many outputs are right, the target is called a **reference**. **An output
# that differs from the reference is not always wrong.**
#
# ## Perplexity
#
# The forced run above had the probabilities 0.9, 0.85 and 0.95. Multiply them, and take the cube
# root. The result is called their *geometric mean*. The next cell shows that it equals exp(−loss
# per token).

# %%
print(f"exp(-loss per token): {np.exp(-per_token):.3f}")
print(f"cube root of the product: {np.cbrt(p.prod()):.3f}")

assert np.isclose(np.exp(-per_token), np.cbrt(p.prod()))

# %% [markdown]
# Papers usually report the **perplexity**, which is 1 divided by this geometric mean. Here it is 1
# / 0.899, or about 1.11. You can also calculate it from the loss:
#
# $$\text{perplexity} = \exp(\text{forced loss per token}).$$
#
# A model that guesses among 4 equally likely tokens at every step has a perplexity of 4. The best
# possible perplexity is 1.
#
# ### Exercise: one sentence
#
# *By hand · 4 minutes · 1 point.* A forced translation has $p$ = 0.5, 0.8, 0.25, 0.4. Set
# `sentence_perplexity` to its perplexity.

# %% answer="sentence_perplexity"
### BEGIN SOLUTION
# Calculate the four losses, take their mean, and then take exp of the mean.
# By hand: exp((0.693 + 0.223 + 1.386 + 0.916) / 4) = 2.236
sentence_perplexity = np.exp(-np.log([0.5, 0.8, 0.25, 0.4]).mean())
### END SOLUTION

# %% spec="sentence_perplexity" points=1
Exercise(
    given={"p": [0.5, 0.8, 0.25, 0.4]},
    hints=[
        (
            "Where do I start?",
            "First calculate the loss of each step. Then take the mean of the losses. Finally, take exp of that mean.",
        ),
        (
            "My answer is below 1",
            "exp(−mean) is the geometric mean of the probabilities. Perplexity is exp(mean), with no minus sign, so it is never below 1.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_PERPLEXITY,
        Mistake(
            lambda p: 1 / mistakes.perplexity(p) ** len(p),
            "Your answer is the probability of the whole sentence. Calculate the loss per token, and then take its exponential.",
        ),
        Mistake(
            lambda p: step_losses(p).sum(),
            "Your answer is the total loss. Divide it by the number of tokens, and take the exponential.",
        ),
        Mistake(
            lambda p: (1 / p).mean(),
            "Your answer averages the perplexities of the steps. Average their losses first, and then take one exponential.",
        ),
        Mistake(
            lambda p: 2 ** step_losses(p).mean(),
            "Your answer is 2 to the power of the loss. Our loss uses the natural logarithm, so use `np.exp` to undo that logarithm.",
        ),
        Mistake(
            lambda p: np.exp(step_losses(p).sum()) / len(p),
            "You divided after taking the exponential. Divide the loss by the number of tokens first.",
        ),
        Mistake(lambda p: p.mean(), mistakes.AVERAGED_PROBABILITIES),
        Mistake(
            lambda p: 1 / np.cbrt(p.prod()),
            "Your answer uses a cube root, which is right only for three tokens. This sentence has four tokens.",
        ),
    ],
    also_right=np.exp((0.693 + 0.223 + 1.386 + 0.916) / 4),
    tolerance=0.003,
)

# %% [markdown]
# ### Exercise: many sentences
#
# *Code · 6 minutes · 2 points.* A *corpus* is a collection of sentences. Write `corpus_perplexity`.
# It takes a list with one numpy array for each sentence. Each array holds the $p$ of every step, so
# the arrays differ in length. Return one perplexity for the whole corpus. Use the mean loss of all its
# tokens. There may be thousands of tokens. `np.concatenate` joins arrays.


# %% answer="corpus_perplexity"
def corpus_perplexity(sentences):
    ### BEGIN SOLUTION
    # Join all the sentences first, so that every token counts equally.
    p = np.concatenate(sentences)
    return np.exp(-np.log(p).mean())
    ### END SOLUTION


# %% spec="corpus_perplexity" points=2
SENTENCES_WEIGHTED_EQUALLY = Advice(
    "Your code makes every sentence count equally, so a token in a short sentence counts too much. Take one average over all the tokens.",
    see="Perplexity",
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
            "Every token counts once. It does not matter which sentence the token is in. You need the total loss and the total number of tokens.",
        ),
        (
            "How do I get all the tokens together?",
            "`np.concatenate(sentences)` makes one long array. Use that array as if it were a single sentence.",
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
            "Your code divides the total loss by the number of sentences. Divide it by the number of tokens.",
        ),
    ],
    also_right=corpus_perplexity_another_way,
    tolerance=0.003,
    convert=lambda rows: [np.array(row) for row in rows],
)

# %% [markdown]
# ## Following an error, step by step
#
# The next task has only one right output: write the source backwards. You will train a real model
# on this task in unit 2.
#
# | | | | | | | | |
# |---|---|---|---|---|---|---|---|
# | **source** | 5 | 3 | 8 | 4 | 6 | 7 | |
# | **target** | 7 | 6 | 4 | 8 | 3 | 5 | end |
#
# Imagine a forced run and a self-fed run of one model. The model correctly writes 7 at step 1. At
# step 2 it wrongly writes 9.

# %% forecast="trace-step-three"
MultipleChoice(
    "Compare three things in the two runs: the context, the hidden state after step 2, and the token that is fed at step 3. How many of these three things differ?",
    right=2,
    choices=[
        ("None", "The forced run is fed the true token, so it is not fed the 9."),
        (
            "One",
            "Only the token fed at step 3 differs. It is 6 in the forced run, and 9 in the self-fed run. The encoder finished before step 1, so the context is the same. The hidden state is also the same, because the 9 has not yet been read.",
        ),
        (
            "Two",
            "The hidden state remembers the tokens that the decoder was fed. Writing a token does not change the hidden state. Before step 3, both runs were fed the same tokens.",
        ),
        (
            "All three",
            "The encoder read the source once, before step 1. Nothing that the decoder writes can change the context.",
        ),
    ],
)

# %% [markdown]
# Move the slider through the steps. We show only the first two outputs, and mark the later outputs
# with a question mark. **In which run can the wrong 9 cause more errors?**

# %%
explore(plots.reversal_trace, step=slider("up to step", 4, low=1, high=7, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Only in the self-fed run. In the forced run, step 3 was fed the true token 6. This is why teacher
# forcing works well in training: every step gets a correct prefix.
#
# The self-fed run was fed 9, which is not in the source. In training, the model never read a prefix
# like this. From step 3 on, the hidden state remembers the 9, so every later step has a wrong
# prefix.
#
# </details>
#
# ### Exercise: how many steps are off the track?
#
# *Code · 9 minutes · 2 points.* In a self-fed run, a step's prefix is all the tokens that the model
# wrote before that step. We call
# a step *off the track* if its prefix differs anywhere from the true prefix. Write
# `steps_off_track`, which counts these steps. It takes a self-fed `output` and its `target`, as two
# lists of the same length.


# %% answer="steps_off_track"
def steps_off_track(output, target):
    ### BEGIN SOLUTION
    # The step with the first error still had a true prefix. Every later step has a wrong prefix.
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
            "What is a step's prefix?",
            "The prefix is all the tokens written before the step. For the step with index t, the prefix is `output[:t]`, and the true prefix is `target[:t]`.",
        ),
        (
            "My count is wrong by one",
            "The step that makes the first error still has a true prefix. Every later step has a wrong prefix, even if the later tokens are right.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda out, true: steps_off_track(out, true) + (out != true),
            "Your count includes the step that made the first error. That step still had a true prefix.",
        ),
        Mistake(
            errors,
            "Your code counts the tokens that are wrong. Count the steps that have a wrong token anywhere in their prefix.",
        ),
        Mistake(
            lambda output, target: errors(output[:-1], target[:-1]),
            "Your code looks only at the previous token. The decoder remembers all the tokens that it was fed, so an older error still counts.",
        ),
        Mistake(
            lambda out, true: steps_off_track(out, true) - (out != true),
            "Your count is too small by one. Every step after the first error has that error in its prefix.",
        ),
        Mistake(
            lambda out, true: len(true) - steps_off_track(out, true) - 1 if out != true else 0,
            "Your result is the index of the first error. Count the steps that come after that error.",
        ),
        Mistake(
            lambda out, true: steps_off_track(out, true) if out != true else len(true),
            "If an output has no error, every prefix is true, so the result should be 0.",
        ),
        Mistake(
            lambda out, true: len(true) - 1 - np.argmax(np.not_equal(out, true)),
            "When there is no error, `argmax` gives 0, as if step 1 were wrong. Handle that case separately.",
        ),
        Mistake(
            lambda out, true: np.argmax(np.not_equal(out, true)[::-1]),
            "Your code counts the steps after the last error. Count the steps after the first error.",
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
        "One translation has 4 tokens and a total loss of 2. Another translation has 20 tokens and a total loss of 6. In which translation did a typical true token get a higher probability?",
        right=2,
        choices=[
            (
                "The first",
                "The first translation has a lower total because it is short. Divide each total by the length.",
            ),
            (
                "The second",
                "The loss per token is 0.3 in the second translation, and 0.5 in the first.",
            ),
            (
                "They cannot be compared",
                "You cannot compare the totals, but you can compare the losses per token.",
            ),
        ],
    ),
    MultipleChoice(
        "A model has an excellent perplexity on sentences that it was not trained on. What has not been tested?",
        right=1,
        choices=[
            (
                "What it does after its own error",
                "Perplexity comes from the forced loss, so the model never reads its own tokens in this test.",
            ),
            (
                "Whether it only memorised its training data",
                "The new sentences already test for memorising. A model that had only memorised its training data would not have a good perplexity on new sentences.",
            ),
            (
                "Whether it can predict from a true prefix",
                "Perplexity already measures how well the model predicts from a true prefix.",
            ),
        ],
    ),
    MultipleChoice(
        "In the reversal trace, what is new to the model when it is fed the 9?",
        right=3,
        choices=[
            (
                "The token 9 as an input to the decoder",
                "The model has read and written 9 many times, in other sequences.",
            ),
            (
                "The source, which was not in the training data",
                "The forced run has the same source, and the source causes no problem there.",
            ),
            (
                "This prefix together with this source",
                "In training, the prefix was always the beginning of the reversed source. This prefix contains a 9, which is not in the source.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Forced and self-fed runs have the same context. Only the tokens fed to the decoder differ.
# - Perplexity is the exponential of the forced loss per token.
# - If only one output is right, a wrong token makes every later prefix wrong. In translation, a
#   prefix that differs from the reference is often still good.
#
# ## Further reading
#
# - Sutskever, Vinyals and Le (2014, arXiv 1409.3215), *Sequence to Sequence Learning with Neural
#   Networks*, uses this encoder–decoder for real translation.
#
# The [glossary](glossary.md) explains the course's terms.
