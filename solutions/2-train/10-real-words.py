# %% [markdown]
# # 10 · Real words
#
# **Should validation be teacher-forced?**
#
# **Validation** means scoring a model on held-out data during training. You will train a model to
# pronounce English words. Then you will score it in two ways. The first way is perplexity, which
# uses a forced run. The second way is to check the model's own outputs. The lesson takes
# about <!--time 10-->85 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import models, plots, word_lab
from course_utils.models import PAD

course.keep_your_work()

# %% for_specs=true
from collections import Counter
from functools import cache
from itertools import zip_longest

from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, mistakes
from course_utils.models.tokens import END

# %% [markdown]
# ## From letters to sounds
#
# Our data is the Pronouncing Dictionary of American English from Carnegie Mellon University (CMU).
# It writes each word as a list of sounds, called **phonemes**. For example, "tough" is T AH F. AH
# is the vowel in "cup", IY is the vowel in "see", and OW is the vowel in "go". Many of its words
# are names, so some will look strange.

# %%
# demo: load the dictionary
task = models.Pronunciation(examples=40_000)
print(f"{len(task.train):,} words to train on, and {len(task.held_out):,} held out")
for word in ("though", "through", "tough", "teacher"):
    print(f"{word:>8}:", *task.target_vocabulary.decode(task.pair(word)[1]))

# %% [markdown]
# ## Attention
#
# One sound can be spelt with several letters, so the decoder must keep track of its position in the
# word. In lesson 08, the decoder saw the source only through the context. The context always has 64
# numbers, even when the source is long. This limit is called the *bottleneck*.
#
# **Attention** lets the decoder look at the source again at every step. We keep the encoder's
# hidden state $m_i$ for each letter $i$. The decoder's hidden state at step $t$ is $h_t$. Each of
# these is a **vector**, which is a list of numbers.
#
# ![The decoder's hidden state gives an attention weight to each letter of the word phone. The letter o gets the largest weight. The logits are computed from the decoder's hidden state and the weighted mean of the encoder's hidden states.](attachment:attention.png)
#
# $$s_i = h_t \cdot m_i \qquad\quad a_i = \frac{e^{s_i}}{\sum_j e^{s_j}} \qquad\quad c_t = \sum_i a_i \, m_i$$
#
# 1. Each letter gets a **score** $s_i$. We multiply each number in $h_t$ by the matching number in
#    $m_i$, and add the results. This is the *dot product*. The score is large when these two
#    vectors are similar.
# 2. Softmax turns the scores into **attention weights** $a_i$, which add up to 1. Unlike the
#    network's weights, they are computed again at every step.
# 3. We multiply each $m_i$ by its attention weight, and add the results. This *weighted mean* is
#    the **context vector** $c_t$. Unlike the context of lesson 08, it changes at every step. The
#    logits are computed from $c_t$ and $h_t$.
#
# Papers describe attention as a search. They call $h_t$ the *query*, because it says what to look
# for. Each $m_i$ is both a *key*, which is compared with the query, and a *value*, which is
# returned.
#
# The next cell computes attention for three letters. `m @ h` gives the dot product of each row of
# `m` with `h`. **Change `h` so that the last letter gets the most attention.**

# %%
m = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])  # a row for each letter
h = np.array([0.5, 2.0])

s = m @ h
a = np.exp(s) / np.exp(s).sum()
print("scores:", s, " attention weights:", a.round(2), " context vector:", (a @ m).round(2))

# %% [markdown]
# Attention does not change which token a step is fed, so teacher forcing works exactly as before.
#
# ## Train it
#
# We train with teacher forcing, which takes about 20 seconds. During training, we score the model
# ten times on 500 held-out words.


# %%
# demo: train
def train_and_score(task, updates, seed=0):
    model = models.EncoderDecoder(task, attention=True, seed=seed)
    trainer, scores = models.Trainer(task, model, epsilon=1.0, seed=seed), {}
    for update in course.progress(range(1, updates + 1)):
        trainer.train(1)
        if update % (updates // 10) == 0:
            scores[update] = models.evaluate(model, task, task.held_out.take(slice(500)))
    print(f"held-out perplexity: {scores[updates].perplexity:.2f}")
    return model, scores


model, scores = train_and_score(task, updates=1000)

# %% [markdown]
# Type a long English word, and press Enter. Each column of the picture shows the attention weights
# of one self-fed step. **When the model makes an error, is it looking at the right letter?**

# %%
# demo: pronounce any word
word_lab(model, task)

# %% [markdown]
# ## Perplexity, and what the model says
#
# A perplexity of 1 is perfect. There are about 40 phonemes, so pure guessing would give a
# perplexity of about 40. Our model's perplexity is close to 1. You will see below that its forced
# token accuracy is about 90%.

# %% forecast="words-wholly-right"
MultipleChoice(
    "A word has about seven tokens. About what fraction of the held-out words will the model pronounce with no error at all?",
    right=2,
    choices=[
        (
            "A tenth",
            "The model is better than that. Most steps are easy, and it gets about nine steps in ten right.",
        ),
        (
            "Half",
            "About nine steps in ten are right. A word has about seven steps, and all of them must be right.",
        ),
        (
            "Three quarters",
            "All seven tokens must be right. The probability of seven right tokens is about 0.9 to the power 7, which is about one half.",
        ),
        (
            "Nearly all",
            "The perplexity is near 1, but perplexity describes only one typical token. A word is right only if all its tokens are right.",
        ),
    ],
)

# %% [markdown]
# The next cell scores all 2,000 held-out words, and prints two new measures. *Edit distance* is the
# number of edits that an output needs. A *3-gram* is three tokens in a row.

# %%
# demo: forced and self-fed scores
final = models.evaluate(model, task)
true_length = np.mean([len(target) - 1 for _, target in task.held_out.pairs()])
print("Forced")
print(f"  perplexity                {final.perplexity:.2f}")
print(f"  token accuracy            {final.forced_accuracy:.1%}")
print("Self-fed")
print(f"  token accuracy            {final.self_fed_accuracy:.1%}")
print(f"  aligned accuracy          {final.self_fed_aligned_accuracy:z.1%}")
print(f"  exact match               {final.success:.1%}")
print(f"  edit distance per word    {final.edit_distance:.2f}")
print(f"  phonemes per word         {final.mean_length:.2f} (true: {true_length:.2f})")
print(f"  has a repeated 3-gram     {final.repeats:.1%}")
print(
    f"Gap: {100 * final.accuracy_gap:z.1f} points by position, {100 * final.aligned_gap:z.1f} aligned"
)
print(
    f"The null model's aligned gap: {100 * models.evaluate_null(model, task).aligned_gap:z.1f} points"
)

# %% [markdown]
# The self-fed numbers describe what a user would get.
#
# **About three quarters of the accuracy gap disappears when the outputs are aligned.** That part of
# the gap is a harmless difference, which is cause 1 in lesson 08. The remaining gap is about as
# large as the null model's gap. So even a perfect model could have this gap, and nothing here shows
# that errors compound.
#
# ## Edit distance
#
# Suppose that the model leaves out one sound of "street". Every later sound then comes one step
# early.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | true | S | T | R | IY | T |
# | said | S | R ✗ | IY ✗ | T ✗ | ✗ |
#
# By position, four steps are wrong. But inserting one T corrects the whole output. The **edit
# distance** is the smallest number of edits that turn the output into the target. An edit inserts,
# deletes or substitutes (replaces) one token. Here the edit distance is 1.
#
# Edit distance divided by the target's length is the *phoneme error rate*. When the tokens are
# words, as in speech recognition, the rate is called the *word error rate*.
#
# ### Exercise: count the edits
#
# *By hand · 4 minutes · 1 point.* The word is "plastics", P L AE S T IH K S. The model says
# P AE S T AH K S IH Z. Set `plastics_edits` to the edit distance.

# %% answer="plastics_edits"
### BEGIN SOLUTION
# Insert L, turn AH into IH, and delete the last two sounds.
plastics_edits = 1 + 1 + 2
### END SOLUTION

# %% spec="plastics_edits" points=1
STEP_BY_STEP_MISMATCHES = Advice(
    "Your answer compares the tokens by position, so one missing token makes all the later tokens wrong. Remember that an edit can also insert or delete a token.",
    see="Edit distance",
)
SUBSTITUTION_COSTS_TWO = Advice(
    "Your answer counts two edits for replacing a token: one to delete the old token, and one to insert the new token. Replacing a token is only one edit.",
    see="Edit distance",
)
LENGTH_DIFFERENCE = Advice(
    "Your answer is only the difference between the lengths of the output and the target. Each wrong token needs an edit too.",
    see="Edit distance",
)


def faulty_distance(output, target, swap=1, border=1):
    row = [border * j for j in range(len(target) + 1)]
    for i, said in enumerate(output, 1):
        above, row = row, [border * i]
        for j, wanted in enumerate(target, 1):
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + swap * (said != wanted)))
    return row[-1]


EDIT_MISTAKES = [
    Mistake(lambda *lists: sum(a != b for a, b in zip_longest(*lists)), STEP_BY_STEP_MISMATCHES),
    Mistake(lambda output, target: faulty_distance(output, target, swap=2), SUBSTITUTION_COSTS_TWO),
    Mistake(lambda output, target: abs(len(output) - len(target)), LENGTH_DIFFERENCE),
]
Exercise(
    given={
        "output": ["P", "AE", "S", "T", "AH", "K", "S", "IH", "Z"],
        "target": ["P", "L", "AE", "S", "T", "IH", "K", "S"],
    },
    hints=[
        (
            "Where do I start?",
            "Write the output above the target. Leave empty spaces in either row to bring equal sounds into the same column. Match as many sounds as you can.",
        ),
        (
            "What do I count?",
            "Put the matching P, AE, S, T, K and S in the same columns. Each empty space is one edit. Each column with two different sounds is also one edit.",
        ),
    ],
    mistakes=[
        *EDIT_MISTAKES,
        Mistake(
            lambda output, target: 3,
            "Your answer leaves out one edit. Write the output above the target, and count each sound that is left out, changed or added.",
        ),
    ],
    also_right=4.0,
    convert=list,
)

# %% [markdown]
# To compute the edit distance, we first compare the beginnings of the two lists. Let $d(i, j)$ be
# the edit distance between the first $i$ output tokens and the first $j$ target tokens. To turn $i$
# tokens into an empty list, we delete them all, so $d(i, 0) = i$. In the same way, $d(0, j) = j$.
#
# Otherwise, we have three choices. We take the one with the lowest *cost*, or number of edits:
#
# - Delete output token $i$. The total cost is $d(i-1, j) + 1$.
# - Insert target token $j$. The total cost is $d(i, j-1) + 1$.
# - Change output token $i$ into target token $j$. The total cost is $d(i-1, j-1) + 1$. If the two
#   tokens are already equal, this edit is free, so leave out the $+ 1$.
#
# Fill a table of $d(i, j)$, row by row. Its last entry is the edit distance of the whole lists.
#
# ### Exercise: edit distance
#
# *Code · 17 minutes · 3 points.* Write `edit_distance` for two lists of tokens. Either list may be
# empty.


# %% answer="edit_distance"
def edit_distance(output, target):
    ### BEGIN SOLUTION
    # Fill in a table of d(i, j). Each entry uses only the entries above it and to its left.
    d = {}
    for i in range(len(output) + 1):
        for j in range(len(target) + 1):
            if i == 0 or j == 0:
                d[i, j] = i + j
            else:
                c = output[i - 1] != target[j - 1]
                d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + c)
    return d[len(output), len(target)]
    ### END SOLUTION


# %% spec="edit_distance" points=3
def edit_distance_another_way(output, target):
    @cache
    def rest(i, j):
        if i == len(output) or j == len(target):
            return len(output) - i + len(target) - j
        if output[i] == target[j]:
            return rest(i + 1, j + 1)
        return 1 + min(rest(i + 1, j), rest(i, j + 1), rest(i + 1, j + 1))

    return rest(0, 0)


Exercise(
    cases=[
        {"output": ["K"], "target": ["T"]},
        {"output": [], "target": ["AY", "S"]},
        {"output": ["S", "IY"], "target": ["S", "IY"]},
        {"output": ["AE", "T"], "target": ["K", "AE", "T"]},
        {"output": ["S", "T", "AA", "P", "S"], "target": ["T", "IH", "P"]},
        {"output": ["S", "K"], "target": []},
        {"output": [], "target": []},
        {"output": ["S", "K"], "target": ["K", "S"]},
    ],
    draw=lambda d: {
        name: d.table(lambda: "KATS"[d.whole(0, 3)], d.whole(d.size // 2, min(d.size, 5)))
        for name in ("output", "target")
    },
    hidden=[
        {"output": list("ZZABCDF"), "target": list("ABXDEF")},
        {"output": list("BCA"), "target": list("ABC")},
        {"output": list("ABC"), "target": []},
    ],
    hints=[
        (
            "Where do I start?",
            "Make a table of d(i, j), with `len(output) + 1` rows and `len(target) + 1` columns. Row 0 and column 0 are for an empty prefix, so both hold 0, 1, 2, …",
        ),
        (
            "I get an IndexError, or my result is wrong by 1",
            "Python counts from 0, so output token i is `output[i - 1]`. Fill the table row by row. The answer is its last entry.",
        ),
    ],
    mistakes=[
        *EDIT_MISTAKES,
        Mistake(
            lambda out, target: faulty_distance(out, target, border=0),
            "Your code skips tokens at the start without counting an edit. Row 0 and column 0 of the table should both hold 0, 1, 2, …",
        ),
        Mistake(
            lambda out, target: faulty_distance(out, target) / max(len(target), 1),
            "Your code divides by the length of the target, which gives an error rate. The edit distance is the number of edits.",
        ),
        Mistake(
            lambda out, target: faulty_distance(out, target, border=0 if out and target else 1),
            "Row 0 and column 0 of your table hold only zeros. This row and this column are for an empty prefix, so both should hold 0, 1, 2, …",
        ),
    ],
    also_right=edit_distance_another_way,
    convert=list,
)

# %% [markdown]
# ## Loops and lengths
#
# A self-fed run can stop too early, continue for too long, or repeat itself in a loop. To find
# loops, we look for repeated n-grams. An **n-gram** is a sequence of $n$ neighbouring tokens. For
# example, B AH N AH N AH has five 2-grams: (B AH), (AH N), (N AH), (AH N) and (N AH). The last two
# are repeats.
#
# ### Exercise: count the repeats
#
# *Code · 6 minutes · 2 points.* Write `repeated_ngrams`. Return the number of n-grams in `tokens`
# that repeat an earlier n-gram. If the list is shorter than `n`, return 0.


# %% answer="repeated_ngrams"
def repeated_ngrams(tokens, n):
    ### BEGIN SOLUTION
    # Each different n-gram has one first occurrence. All other occurrences are repeats.
    ngrams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
    return len(ngrams) - len(set(ngrams))
    ### END SOLUTION


# %% spec="repeated_ngrams" points=2
def ngram_counts(tokens, n, stride=1):
    starts = range(0, len(tokens) - n + 1, stride)
    return list(Counter(tuple(tokens[i : i + n]) for i in starts).values())


def repeated_ngrams_another_way(tokens, n):
    ngrams = list(zip(*(tokens[i:] for i in range(n)), strict=False))
    return sum(ngram in ngrams[:i] for i, ngram in enumerate(ngrams))


Exercise(
    cases=[
        {"tokens": ["L", "L"], "n": 1},
        {"tokens": ["L"], "n": 2},
        {"tokens": ["L", "L", "L", "L"], "n": 2},
        {"tokens": ["M", "AA", "M", "AA", "M", "AA", "M"], "n": 3},
        {"tokens": ["L"], "n": 4},
        {"tokens": [], "n": 1},
    ],
    draw=lambda d: {
        "tokens": d.table(lambda: "LMN"[d.whole(0, 2)], 3 * d.size),
        "n": d.whole(1, 4),
    },
    hidden=[
        {"tokens": list("XABCABCABCA"), "n": 3},
        {"tokens": list("ABBABB"), "n": 1},
        {"tokens": list("AA"), "n": 4},
    ],
    hints=[
        (
            "How do I list the n-grams?",
            "The n-gram that starts at position i is `tokens[i : i + n]`. N-grams overlap, and there are `len(tokens) - n + 1` of them.",
        ),
        (
            "I cannot put a list into a set",
            "Turn each n-gram into a `tuple` first. Then compare the number of all n-grams with the number of different n-grams.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda tokens, n: repeated_ngrams(tokens[:-1], n),
            "Your code leaves out the last n-gram. The number of n-grams in the list is `len(tokens) - n + 1`.",
        ),
        Mistake(
            lambda *given: sum(c > 1 for c in ngram_counts(*given)),
            "Your code counts each repeated n-gram only once. An n-gram that occurs three times should count as two repeats.",
        ),
        Mistake(
            lambda *given: sum(c for c in ngram_counts(*given) if c > 1),
            "Your code also counts the first time that an n-gram appears. An n-gram is a repeat only when it appears again.",
        ),
        Mistake(
            lambda t, n: sum(c - 1 for c in ngram_counts(t, n, stride=n)),
            "Your code cuts the list into separate blocks. N-grams overlap, so move forward by only one token each time.",
        ),
        Mistake(
            lambda *given: len(ngram_counts(*given)),
            "Your code counts how many different n-grams there are. Subtract that count from the number of all n-grams.",
        ),
        Mistake(
            lambda *given: sum(c * (c - 1) // 2 for c in ngram_counts(*given)),
            "Your code counts every pair of equal n-grams. An n-gram that occurs three times should count as only two repeats.",
        ),
        Mistake(
            lambda t, n: sum(t[i : i + n] == t[i + 1 : i + n + 1] for i in range(len(t) - n)),
            "Your code compares each n-gram only with its neighbour. Compare each n-gram with all the earlier n-grams.",
        ),
    ],
    also_right=repeated_ngrams_another_way,
    convert=list,
)

# %% [markdown]
# Our model seldom loops, because words are short and attention helps it to move through the
# letters. Its mean output length is also about right. But a mean can hide a mixture of long and
# short outputs, so we also plot each output's length minus its target's length.

# %%
# demo: lengths
outputs = models.generate(model, task.held_out.source, task.max_length)
targets = [target for _, target in task.held_out.pairs()]
plots.output_lengths(outputs, targets)

# %% [markdown]
# ## Errors by position and by length
#
# Are errors more common at the start of a word or at its end?

# %% forecast="errors-along-a-word"
MultipleChoice(
    "We plot the fraction of wrong tokens at each step, counted by position. One line is for the forced run, and one is for the self-fed run. What will the two lines do?",
    right=3,
    choices=[
        (
            "The self-fed line will be higher by the same amount at every step",
            "What is each run fed at step 1?",
        ),
        (
            "The lines will start at different heights, and then come closer",
            "Both runs are fed the start token first, so the two lines must start at the same height.",
        ),
        (
            "The lines will start at the same height, and then move apart",
            "Step 1 is the same in both runs. At later steps, the self-fed run is more and more likely to have an error in its prefix.",
        ),
    ],
)

# %%
# demo: the error rate at each step
forced = models.run_pass(model, task.held_out, epsilon=1.0)
self_fed = models.run_pass(model, task.held_out, epsilon=0.0)
plots.by_position(forced, self_fed, outputs, targets)

# %% [markdown]
# The forced line is our baseline. It shows how hard each step is when the prefix is true. With a
# true prefix, late steps are easy.
#
# By position, the self-fed line rises far above the baseline, as if errors were compounding. The
# figure also has a line marked *aligned*, which shows the errors at each step after alignment. It
# stays much closer to the baseline. Most of the rise therefore comes from right sounds that are in
# the wrong position, because an earlier sound was left out or added.
#
# Next we group the words by length. The left panel shows the share of words with an error. The right
# panel shows the edits per phoneme.

# %%
# demo: short words and long words
plots.by_length(outputs, targets)

# %% [markdown]
# Long words have an error more often than short words. But the edits per phoneme hardly rise with
# length. So the main reason that long words fail is **accumulation**: more steps give more chances
# to make an error. If errors were compounding strongly, the line in the right panel would rise
# steeply too.
#
# ### Exercise: the error rate at each step
#
# *Code · 6 minutes · 2 points.* Write `error_by_position`. `said` holds the output ids, and
# `target` holds the true ids, padded with `PAD`. Both are numpy arrays of shape (words, steps). For
# each step, return the number of wrong tokens divided by the number of real tokens. Leave the
# padding out of both counts. Every step has at least one real token.


# %% answer="error_by_position"
def error_by_position(said, target):
    ### BEGIN SOLUTION
    # In each column, divide the number of wrong real tokens by the number of real tokens.
    real = target != PAD
    return ((said != target) & real).sum(axis=0) / real.sum(axis=0)
    ### END SOLUTION


# %% spec="error_by_position" points=2
def error_by_position_another_way(said, target):
    return [(s != t)[t > 0].mean() for s, t in zip(said.T, target.T, strict=True)]


Exercise(
    cases=[
        {"said": [[7, 5, END]], "target": [[7, 4, END]]},
        {
            "said": [[7, 4, 4], [8, END, 6], [5, 5, END]],
            "target": [[7, 4, END], [9, END, PAD], [5, 5, END]],
        },
    ],
    draw=lambda d: d.said_and_target(),
    hidden=[
        {
            "said": [[8, 3, 5, 9, 7], [5, 2, 7, 7, 0], [4, 6, 2, 0, 3], [9, 9, 9, 9, 9]],
            "target": [[8, 3, 6, 9, 2], [5, 2, 0, 0, 0], [6, 4, 2, 0, 0], [9, 8, 7, 2, 0]],
        }
    ],
    hints=[
        (
            "What shape should the result have?",
            "Return one number for each column. `.sum(axis=0)` counts the True entries in each column.",
        ),
        (
            "My results for the late steps look wrong",
            "At late steps, short words have only padding. At those steps, leave the short words out of the count of errors. Also leave them out of the number that you divide by.",
        ),
    ],
    mistakes=[
        Mistake(lambda said, target: (said != target).mean(0), mistakes.PADDING_COUNTED),
        Mistake(lambda s, t: ((s != t) & (t != PAD)).mean(0), mistakes.PADDING_IN_THE_DIVISOR),
        Mistake(lambda s, t: (s != t).sum(0) / (t != PAD).sum(0), mistakes.PADDING_COUNTED),
        Mistake(
            lambda said, target: 1 - error_by_position(said, target),
            "Your code returns the fraction of tokens that are right. Return the fraction that are wrong.",
        ),
        Mistake(
            lambda said, target: error_by_position(said.T, target.T),
            "Your code gives one number for each word. A step is a column, so count along `axis=0`.",
        ),
        Mistake(
            lambda said, target: ((said != target) & (target != PAD)).sum(0),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda s, t: ((s != t) & (t != PAD)).sum(0) / (t != PAD).sum(),
            "Your code divides by the number of real tokens in the whole array. Divide by the number of real tokens at each step, using `axis=0`.",
        ),
        Mistake(
            lambda s, t: ((s != t) & (s != PAD)).sum(0) / (s != PAD).sum(0),
            "Your code looks for padding in `said`. Use `target` to find which positions are padding.",
        ),
    ],
    also_right=error_by_position_another_way,
)

# %% [markdown]
# ## Choosing a checkpoint
#
# A **checkpoint** is the model as it was after a certain update. We use validation to choose which
# checkpoint to keep. People usually choose by perplexity, because it is quick to compute. Would
# edit distance choose the same checkpoint?
#
# We have both measures for ten checkpoints of our model. Now we train a second model on only 1,000
# words, which it can memorise. Its held-out perplexity will first fall, and then rise. Such a rise
# is called **overfitting**. People usually stop training when the rise begins.

# %% forecast="perplexity-turns"
MultipleChoice(
    "While the held-out perplexity rises from its lowest value, what will happen to the edit distance of the self-fed outputs?",
    right=1,
    choices=[
        (
            "It will stay about the same",
            "The model becomes too confident in its wrong answers, which raises the perplexity. But its likeliest token is right about as often as before.",
        ),
        (
            "It will rise as fast as the perplexity",
            "The edit distance would rise if the outputs were getting worse. But perplexity can rise while the likeliest token stays the same.",
        ),
        (
            "It will rise much faster, because errors compound",
            "Compounding can start only after a first error. Perplexity can rise without any new errors, if the model makes the same errors with more confidence.",
        ),
    ],
)

# %%
# demo: the same training on little data
_, scarce_scores = train_and_score(models.Pronunciation(examples=1_000), updates=500)
plots.validation_curves({"40,000 words": scores, "1,000 words": scarce_scores})

# %% [markdown]
# <details><summary>So should validation be teacher-forced?</summary>
#
# Partly. With 40,000 words, the two measures fall together, so perplexity is a useful guide. With
# 1,000 words, the perplexity rises, although the outputs do not get worse. The model makes about as
# many errors as before. But at each error it now gives the true token a much lower probability, and
# this raises the perplexity.
#
# Keep measuring perplexity, because it reveals both overfitting and too little training. But it
# does not tell you how many words are right. You should also **decode some held-out examples, with your
# users' decoding strategy**. Choose the checkpoint whose outputs are best.
#
# </details>
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "You double every logit of a trained model. What can change?",
        right=2,
        choices=[
            (
                "Its greedy outputs, but not its perplexity",
                "After you double the logits, the same token still has the largest logit. So greedy decoding chooses the same token.",
            ),
            (
                "Its perplexity, but not its greedy outputs",
                "The probabilities change, so the perplexity can change. The likeliest token stays the same, so the greedy outputs stay the same.",
            ),
            (
                "Neither, because softmax gives the same probabilities",
                "Adding the same number to every logit leaves the probabilities unchanged. But doubling every logit changes the probabilities.",
            ),
        ],
    ),
    MultipleChoice(
        "A model's self-fed token accuracy is low when counted by position, but its edit distance is small. What kind of error would cause this?",
        right=3,
        choices=[
            (
                "A wrong last token",
                "A wrong last token counts as one wrong step, and it needs one edit. So the two measures agree.",
            ),
            (
                "A long loop",
                "Each extra token in the loop would need one edit, so the edit distance would be large.",
            ),
            (
                "A missing token near the start",
                "One edit corrects this error. But every later token comes one step early, so those tokens count as wrong by position.",
            ),
        ],
    ),
    MultipleChoice(
        "Exact match falls as outputs get longer. Does this show that exposure bias is doing harm?",
        right=1,
        choices=[
            (
                "No, a constant error rate per step has the same effect",
                "More steps give more chances to make an error. To look for harm, first align the outputs. Then compare the results with the results of the forced run and of the null model.",
            ),
            (
                "Yes, the errors must be compounding",
                "Exact match depends only on whether there is a first error. Compounding happens after that error, so it cannot change exact match.",
            ),
            (
                "Yes, if the model was trained with teacher forcing",
                "Exact match would fall as the outputs get longer, for a model trained at any ε.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# These practice questions cover all of unit 2, with new numbers each time. They are not graded.

# %%
course.Drills(unit=2)

# %% [markdown]
# ## Three lines to remember
#
# - Perplexity comes from a forced run. It scores the model's probabilities, not its outputs.
# - Also measure the self-fed outputs: their edit distance, exact match, lengths and repeats.
# - Long outputs fail more often even if errors never compound. Align the outputs, and compare them
#   with the forced run.
#
# ## Further reading
#
# - Bahdanau, Cho and Bengio (2014, arXiv 1409.0473) introduced attention for translation.
# - Luong, Pham and Manning (2015, arXiv 1508.04025) describe the dot-product attention that we use.
#
# The [glossary](glossary.md) explains the course's terms.
