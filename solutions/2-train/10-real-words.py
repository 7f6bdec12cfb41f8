# %% [markdown]
# # 10 · Real words
#
# **Should validation be teacher-forced?**
#
# **Validation** is scoring a model on held-out data while it trains. You will train a model to
# pronounce English words, try it on words of your own, and score it in two ways: by perplexity, and
# by what it really says. Then you will see when the two agree. The lesson takes about <!--time 10-->80 minutes<!---->.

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
# The CMU Pronouncing Dictionary writes American English in **phonemes**, one symbol for each sound.
# We keep each word's first pronunciation, and drop the stress marks. The held-out words are never
# trained on. Many entries are names, so expect some odd ones.

# %%
# demo: load the dictionary
task = models.Pronunciation(examples=40_000)
print(f"{len(task.train):,} words to train on, and {len(task.held_out):,} held out")
for word in ("though", "through", "tough", "teacher"):
    print(f"{word:>8}:", *task.target_vocabulary.decode(task.pair(word)[1]))

# %% [markdown]
# ## Attention
#
# Letters and sounds do not pair off one to one, so the decoder has to keep its place in the word.
# In lesson 08 it had only the context to go by: 64 numbers, however long the source, which is known
# as the *bottleneck*. **Attention** lets it look at the source again at every step. We keep the
# encoder's hidden state $m_i$ at each letter $i$, and at step $t$ the decoder reads a blend of
# them.
#
# ![The decoder's hidden state sets a weight for each letter of the word phone, most of it on the o. The weighted mean of the encoder's hidden states joins the decoder's hidden state to give the logits.](attachment:attention.png)
#
# $$s_i = h_t \cdot m_i \qquad\quad a_i = \frac{e^{s_i}}{\sum_j e^{s_j}} \qquad\quad c_t = \sum_i a_i \, m_i$$
#
# 1. **Score** each letter against the decoder's hidden state $h_t$. The dot product multiplies two
#    lists entry by entry and adds up, so it is large when they are alike.
# 2. **Softmax** turns the scores into **attention weights** $a_i$, which add up to 1. Unlike the
#    network's own weights, they are worked out afresh at each step.
# 3. **Blend** the letters' hidden states in those shares. The blend $c_t$ is a fresh context for
#    this step, the *context vector*, and the logits are made from it and $h_t$ together.
#
# Papers call $h_t$ the *query*. The $m_i$ are the *keys* when they are scored, and the *values*
# when they are blended.
#
# Here it is for three letters, with two numbers in each state. In Python `@` is the dot product,
# taken for each row of a table at once. **Change `h` so that the last letter gets the most
# attention.**

# %%
m = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])  # a row for each letter
h = np.array([0.5, 2.0])

s = m @ h
a = np.exp(s) / np.exp(s).sum()
print("scores:", s, " attention weights:", a.round(2), " blend:", (a @ m).round(2))

# %% [markdown]
# Attention changes what a step can *read*. It does not change what a step is *fed*, so a model with
# attention is teacher-forced just as before.
#
# ## Train it
#
# We train with teacher forcing, and score 500 of the held-out words ten times along the way. This
# takes about 20 seconds.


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
# Type any word and press Enter: try your name, or one that you make up. In the picture, each column
# shows where one self-fed step looked. **When the model goes wrong, has it picked a wrong sound for
# the right letter, or has it lost its place?**

# %%
# demo: pronounce any word
word_lab(model, task)

# %% [markdown]
# ## Perplexity, and what the model says
#
# A perplexity of 1 is perfect, and a blind guess among the phonemes would score about 40. Look at
# the perplexity that training printed.

# %% forecast="words-wholly-right"
MultipleChoice(
    "With that perplexity, about what share of the held-out words will the model pronounce with no error at all?",
    right=2,
    choices=[
        (
            "A tenth",
            "The model is better than that: most steps are easy, and it gets about nine in ten right.",
        ),
        ("Half", "About nine steps in ten are right, and a word needs some seven in a row."),
        (
            "Three quarters",
            "That is a little over 1 / perplexity, the typical p of one token. A word has about seven.",
        ),
        (
            "Nearly all",
            "The perplexity is near 1, but it is a figure for one token, and a word needs all of its tokens.",
        ),
    ],
)

# %%
# demo: forced beside free-running
final = models.evaluate(model, task)
true_length = np.mean([len(target) - 1 for _, target in task.held_out.pairs()])
print("Teacher-forced")
print(f"  perplexity                {final.perplexity:.2f}")
print(f"  token accuracy            {final.forced_accuracy:.1%}")
print("Free-running")
print(f"  token accuracy            {final.self_fed_accuracy:.1%}")
print(f"  the same, aligned         {final.self_fed_aligned_accuracy:z.1%}")
print(f"  exact match               {final.success:.1%}")
print(f"  edit distance, a word     {final.edit_distance:.2f}")
print(f"  phonemes, a word          {final.mean_length:.2f} (true: {true_length:.2f})")
print(f"  has a repeated 3-gram     {final.repeats:.1%}")
print(
    f"Gap: {100 * final.accuracy_gap:z.1f} points by position, {100 * final.aligned_gap:z.1f} aligned"
)
print(f"The null's aligned gap: {100 * models.evaluate_null(model, task).aligned_gap:z.1f} points")

# %% [markdown]
# No self-fed token enters the first two numbers. The rest describe what a user would get. Look at
# the gaps: **about three quarters of the accuracy gap is gone once the outputs are aligned.** That
# is cause 1 of lesson 08. The null has about as much as the rest, so nothing here shows
# compounding.
#
# ## Edit distance
#
# As in lesson 08, a count by position is harsh on a dropped sound: all that follows is out
# of line, and counts as wrong.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | true | S | T | R | IY | T |
# | said | S | R ✗ | IY ✗ | T ✗ | ✗ |
#
# Four steps are wrong, yet putting in one T mends them all. The **edit distance** is the least
# number of insertions, deletions and substitutions that turn the output into the target. Here it
# is 1. Divided by the target's length it is the *phoneme error rate*, or for speech recognisers the
# *word error rate*. Our aligned accuracy is 1 minus that rate. (Translation has a free-running
# score of its own, *BLEU*, which counts the short runs of words that an output shares with a
# reference.)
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
    "This compares step with step, so one missing token counts against all the rest. Allow insertions and deletions.",
    see="Edit distance",
)
SUBSTITUTION_COSTS_TWO = Advice(
    "This counts a substitution as a deletion and an insertion. It is one edit.",
    see="Edit distance",
)
LENGTH_DIFFERENCE = Advice(
    "This is only the difference in length. Wrong tokens cost edits too.", see="Edit distance"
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
            "Write one above the other, and leave gaps so that as many sounds as possible line up.",
        ),
        (
            "What do I count?",
            "Line up P, AE, S, T, K and S. Each gap in either row is one edit, and so is each pair that differs.",
        ),
    ],
    mistakes=[
        *EDIT_MISTAKES,
        Mistake(
            lambda output, target: 3,
            "One edit is missing. Line the two up, and count each sound that is dropped, changed or added.",
        ),
    ],
    also_right=4.0,
    convert=list,
)

# %% [markdown]
# To compute it, let $d(i, j)$ be the distance from the first $i$ tokens of the output to the first
# $j$ of the target. If either is empty, it is the length of the other. Otherwise the last move was
# a deletion, an insertion, or a pairing of the two last tokens:
#
# $$d(i, j) = \min\big(\,d(i-1, j) + 1,\;\; d(i, j-1) + 1,\;\; d(i-1, j-1) + c\,\big)$$
#
# Here $c$ is 0 if those two tokens are the same, and 1 if they differ.
#
# ### Exercise: edit distance
#
# *Code · 17 minutes · 3 points.* Write `edit_distance` for two lists of tokens. Either may be
# empty.


# %% answer="edit_distance"
def edit_distance(output, target):
    ### BEGIN SOLUTION
    # Fill in a table of d(i, j). Each entry needs only those above it and to its left.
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
            "Make a table with `len(output) + 1` rows and `len(target) + 1` columns. Row 0 and column 0 stand for the empty list, and count up 0, 1, 2, …",
        ),
        (
            "I get an IndexError, or I am one off",
            "The last of the first i tokens is `output[i - 1]`. Fill the table row by row; the answer is its last entry.",
        ),
    ],
    mistakes=[
        *EDIT_MISTAKES,
        Mistake(
            lambda out, target: faulty_distance(out, target, border=0),
            "Tokens at the front are skipped for free. In row 0 and column 0 of the table, the distance is the length of the other list.",
        ),
        Mistake(
            lambda out, target: faulty_distance(out, target) / max(len(target), 1),
            "This divides by the length, which gives an error rate. The distance is the number of edits.",
        ),
        Mistake(
            lambda out, target: faulty_distance(out, target, border=0 if out and target else 1),
            "Row 0 and column 0 of your table stay at 0. They stand for an empty list, so they count up 0, 1, 2, …",
        ),
    ],
    also_right=edit_distance_another_way,
    convert=list,
)

# %% [markdown]
# ## Loops and lengths
#
# A free run can fail in ways that a forced run cannot: it can stop too soon, run on, or go round in
# a loop. An **n-gram** is a stretch of $n$ tokens in a row, and a loop shows as n-grams that come
# again. The 2-grams of B AH N AH N AH are B AH, AH N, N AH, AH N and N AH. The last two are
# repeats.
#
# ### Exercise: count the repeats
#
# *Code · 6 minutes · 2 points.* Write `repeated_ngrams`. For a list of tokens, return how many of
# its n-grams have already occurred earlier in it. A list shorter than `n` has none.


# %% answer="repeated_ngrams"
def repeated_ngrams(tokens, n):
    ### BEGIN SOLUTION
    # Each different n-gram is new exactly once, so all the others are repeats.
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
            "The one that starts at i is `tokens[i : i + n]`. They overlap, and there are `len(tokens) - n + 1` of them.",
        ),
        (
            "A set will not take a list",
            "Turn each n-gram into a `tuple` first. Then compare how many there are with how many different ones there are.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda tokens, n: repeated_ngrams(tokens[:-1], n),
            "This misses the last n-gram. A list has `len(tokens) - n + 1` of them.",
        ),
        Mistake(
            lambda *given: sum(c > 1 for c in ngram_counts(*given)),
            "This counts each repeated n-gram once, however often it comes back. Count every time that it does.",
        ),
        Mistake(
            lambda *given: sum(c for c in ngram_counts(*given) if c > 1),
            "This counts an n-gram's first occurrence too. Only the later ones are repeats.",
        ),
        Mistake(
            lambda t, n: sum(c - 1 for c in ngram_counts(t, n, stride=n)),
            "This cuts the list into blocks. N-grams overlap: one starts at every token.",
        ),
        Mistake(
            lambda *given: len(ngram_counts(*given)),
            "This counts the different n-grams. The repeats are all the others.",
        ),
        Mistake(
            lambda *given: sum(c * (c - 1) // 2 for c in ngram_counts(*given)),
            "This counts every pair of equal n-grams. An n-gram is one repeat, however often it came before.",
        ),
        Mistake(
            lambda t, n: sum(t[i : i + n] == t[i + 1 : i + n + 1] for i in range(len(t) - n)),
            "This compares each n-gram only with its neighbour. A repeat may come anywhere later.",
        ),
    ],
    also_right=repeated_ngrams_another_way,
    convert=list,
)

# %% [markdown]
# Our model seldom loops: words are short, and attention keeps it moving. A right mean length can
# hide outputs that are too long and too short, though, so look at the spread as well.

# %%
# demo: lengths
outputs = models.generate(model, task.held_out.source, task.max_length)
targets = [target for _, target in task.held_out.pairs()]
plots.output_lengths(outputs, targets)

# %% [markdown]
# ## Errors by position and by length
#
# Now we ask where in a word the errors fall.

# %% forecast="errors-along-a-word"
MultipleChoice(
    "We plot the error rate at each step, by position, forced and self-fed. What will the two lines do?",
    right=3,
    choices=[
        (
            "Run side by side, with self-fed higher by the same amount at each step",
            "What is each run fed at step 1?",
        ),
        (
            "Start apart, and meet as the model finds its place",
            "Both runs are fed the start token first, so they cannot start apart.",
        ),
        (
            "Start together, and then part",
            "Step 1 is the same in both. The later the step, the likelier it is that a self-fed run has an error behind it.",
        ),
    ],
)

# %%
# demo: the error rate at each step
forced = models.run_pass(model, task.held_out, epsilon=1.0)
self_fed = models.run_pass(model, task.held_out, epsilon=0.0)
plots.by_position(forced, self_fed, outputs, targets)

# %% [markdown]
# The forced line is the control. It shows how hard each step is in itself, for the same words; late
# steps are easy, and are often just the end token. By position, the self-fed line climbs far above
# it, which looks like a cascade.
#
# It is mostly not one. The aligned line counts the very same outputs in edits, and stays much
# nearer to the control. What grows along a word is chiefly the chance that a sound has been dropped
# or added earlier, which puts the rest out of line.
#
# Next we group the words by length. Compare how often a word is wrong with how wrong each of its
# sounds is.

# %%
# demo: short words and long
plots.by_length(outputs, targets)

# %% [markdown]
# Long words fail more often, but they do not need many more edits for each phoneme. So most of this
# is **accumulation**: more steps give more chances to slip. If errors were **compounding** badly,
# with each one bringing on more, the right-hand panel would climb steeply as well.
#
# ### Exercise: the error rate at each step
#
# *Code · 6 minutes · 2 points.* Write `error_by_position`. `said` and `target` are numpy arrays of
# ids, of shape (words, steps), and `target` is padded with `PAD`. For each step, return the share
# that are wrong among the words that have a real token there. Every step has at least one such
# word.


# %% answer="error_by_position"
def error_by_position(said, target):
    ### BEGIN SOLUTION
    # Count down each column: the real tokens that are wrong, over all the real tokens.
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
            "What shape comes out?",
            "One number for each column. `.sum(axis=0)` counts the True entries down each column.",
        ),
        (
            "My late steps look wrong",
            "Short words have ended by then. Leave them out of both counts: the errors, and the number that you divide by.",
        ),
    ],
    mistakes=[
        Mistake(lambda said, target: (said != target).mean(0), mistakes.PADDING_COUNTED),
        Mistake(lambda s, t: ((s != t) & (t != PAD)).mean(0), mistakes.PADDING_IN_THE_DIVISOR),
        Mistake(lambda s, t: (s != t).sum(0) / (t != PAD).sum(0), mistakes.PADDING_COUNTED),
        Mistake(
            lambda said, target: 1 - error_by_position(said, target),
            "This is the share that are right, and the question asks for the share that are wrong.",
        ),
        Mistake(
            lambda said, target: error_by_position(said.T, target.T),
            "This gives one number for each word. A step is a column, so count along `axis=0`.",
        ),
        Mistake(
            lambda said, target: ((said != target) & (target != PAD)).sum(0),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda s, t: ((s != t) & (t != PAD)).sum(0) / (t != PAD).sum(),
            "This divides by the real tokens of all the steps. Divide each step by its own count, with `axis=0`.",
        ),
        Mistake(
            lambda s, t: ((s != t) & (s != PAD)).sum(0) / (s != PAD).sum(0),
            "This finds the padding in `said`. It is the target that says which places are real.",
        ),
    ],
    also_right=error_by_position_another_way,
)

# %% [markdown]
# ## Choosing a checkpoint
#
# We use validation to choose: which model to keep, and when to stop. Perplexity is cheap, so it is
# the usual guide. Does it choose as a free-running measure would?
#
# A **checkpoint** is the model as it stood after some update, and we have both measures for ten of
# them. For a harder test we train again on only 1,000 words, few enough to learn by heart. Held-out
# perplexity will then fall at first, and later rise. That is **overfitting**, and the usual sign to
# stop.

# %% forecast="perplexity-turns"
MultipleChoice(
    "While held-out perplexity climbs from its best value, what will the edit distance of the free runs do?",
    right=1,
    choices=[
        (
            "Stay about level",
            "The model grows too sure of its wrong answers, which perplexity punishes. Its likeliest token is no worse for that.",
        ),
        (
            "Climb in step with it",
            "It would if the model were changing its answers for the worse. But perplexity can rise with no change in the likeliest token.",
        ),
        (
            "Climb much faster, because errors compound",
            "That needs more first errors. Perplexity can rise without any, if the same errors are made with more confidence.",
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
# Partly. With plenty of data the two measures fall together, and perplexity is a fair guide. With
# little, it rightly warns that the model is growing too sure of itself, but the outputs do not get
# worse with it: greedy decoding asks only which token is likeliest, not how likely it is.
#
# And in neither run does perplexity tell you how often a word comes out right. So keep it, since it
# is cheap and catches both too little training and overfitting. Whenever you log it, also **decode
# some held-out examples in the way that your users will**, and choose by that score.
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
                "The largest logit is still the largest.",
            ),
            (
                "Its perplexity, but not its greedy outputs",
                "The probabilities sharpen, and their order stays. So the two kinds of measure can move apart.",
            ),
            (
                "Neither, since softmax cancels it",
                "Softmax cancels a number added to every logit, but not a factor.",
            ),
        ],
    ),
    MultipleChoice(
        "A model's self-fed token accuracy is poor, but its edit distance is small. What kind of error would do that?",
        right=3,
        choices=[
            (
                "A wrong last token",
                "That is one wrong step and one edit, so the two measures agree.",
            ),
            ("A long loop", "Each extra token would cost an edit."),
            (
                "A token dropped early on",
                "One edit mends it, but until then every later step is out of line.",
            ),
        ],
    ),
    MultipleChoice(
        "Exact match falls as outputs get longer. Does that show exposure bias?",
        right=1,
        choices=[
            (
                "No: a steady error rate at each step would do the same",
                "More steps give more chances to slip. Align the outputs, and compare with the forced run and the null.",
            ),
            (
                "Yes: errors must be compounding",
                "Exact match is settled by the first error, before anything can compound.",
            ),
            (
                "Yes, if the model was trained with teacher forcing",
                "It would fall for a model trained at any ε.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# New numbers for as long as you like, on all of unit 2. Nothing here is marked.

# %%
course.Drills(unit=2)

# %% [markdown]
# ## Three lines to remember
#
# - Perplexity is teacher-forced. It scores the probabilities, not the outputs.
# - Beside it, log free-running measures: edit distance, exact match, lengths and repeats.
# - Long outputs fail more often even if errors never compound. Align them, and take the forced run
#   as your control.
#
# ## Further reading
#
# - Bahdanau, Cho and Bengio (2014, arXiv 1409.0473), which brought attention to translation.
# - Luong, Pham and Manning (2015, arXiv 1508.04025), whose dot-product form we use.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
