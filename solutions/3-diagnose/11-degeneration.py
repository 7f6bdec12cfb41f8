# %% [markdown]
# # 11 · Degeneration
#
# **When a model writes a bad output, is its own prefix the cause?**
#
# Generated text can break a rule, repeat itself in a loop, or drift away from its source. Such
# failures are called **degeneration**. You will see all three, and test whether exposure bias
# causes them. The lesson takes about <!--time 11-->85 minutes<!---->.
#
# Cells marked `# demo` train a model here, so your numbers may differ a little.

# %%
from textwrap import fill

import numpy as np
from IPython.display import display

import course_utils as course
from course_utils import explore, menu, models, plots, slider

course.keep_your_work()

# %% for_specs=true
import itertools

from course_utils.assess import Exercise, Mistake, MultipleChoice

# %% [markdown]
# ## Accumulation and compounding
#
# Long outputs go wrong more often than short outputs, for two possible reasons.
#
# Suppose that each step has a 2% chance of an error, whatever the prefix is. An output of 100 steps
# then has only a 13% chance of being entirely right, because $0.98^{100} = 0.13$. This is
# **accumulation**, and it happens even without exposure bias.
#
# In **compounding**, an error leads to an unfamiliar prefix, which makes the *next* error more
# likely. In the worst case, the model never recovers.

# %% forecast="never-recovers"
MultipleChoice(
    "A model has a 1% chance of an error at each step. If it always recovers at once, it makes one error in 100 steps on average. Now suppose that every step after its first error is wrong too. How many errors does it make in 100 steps, on average?",
    right=3,
    choices=[
        ("About 2", "A first error at step 20 already makes 81 steps wrong."),
        (
            "About 10",
            "Nearly two thirds of the outputs have a first error, and every step after that error is wrong.",
        ),
        (
            "About 40",
            "Nearly two thirds of the outputs have a first error. In those outputs, a little over half of the steps are wrong.",
        ),
        (
            "About 90",
            "More than a third of the outputs have no error at all. The other outputs are right until their first error.",
        ),
    ],
)

# %% [markdown]
# We call a model's first error a **slip**. Suppose that each step has a 1% chance of a slip, and
# that the model never recovers. Step 10 is wrong if the slip came at any of the first 10 steps. The
# chance of this is about 10%. For step 20, the chance is about twice as large.
#
# So a longer output has more steps, and its steps are also more often wrong. As long as errors are
# rare, doubling the length $T$ gives about four times as many errors. With accumulation alone, it
# gives only twice as many.
#
# Ross and Bagnell (2010) studied models trained on true prefixes. In the worst case, the number of
# errors grows like $T^2$. This result is the **quadratic bound**.
#
# Move the slider. **Which of the two panels shows whether a model recovers from its errors?**

# %%
explore(plots.error_growth, slip=slider("chance of a slip", 0.01, 0.002, 0.05, 0.002))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Only the left panel shows it. The two models behave in the same way until their first error. So
# they are equally likely to write an output with no error. To see compounding, look at what happens
# *after* an error.
#
# </details>
#
# ### Exercise: a model that sometimes recovers
#
# *Code · 11 minutes · 2 points.* Real models recover from some of their errors. After a right step,
# this model is wrong with probability `slip`. After a wrong step, it is wrong again with
# probability `stay`. Step 1 is wrong with probability `slip`. Write `expected_errors`, which
# returns the expected number of errors in an output of length `steps`.


# %% answer="expected_errors"
def expected_errors(slip, stay, steps):
    ### BEGIN SOLUTION
    # `wrong` is the chance that the previous step was wrong. This step can be wrong in two ways, so add both chances.
    wrong, total = 0.0, 0.0
    for _ in range(steps):
        wrong = wrong * stay + (1 - wrong) * slip
        total += wrong
    return total
    ### END SOLUTION


# %% spec="expected_errors" points=2
def chances_of_error(slip, stay, steps):
    chances = [0.0]  # the start token
    for _ in range(steps):
        chances.append(chances[-1] * stay + (1 - chances[-1]) * slip)
    return chances[1:]


def expected_errors_another_way(slip, stay, steps):
    moves = np.array([[1 - slip, slip], [1 - stay, stay]])
    return sum(np.linalg.matrix_power(moves, t)[0, 1] for t in range(1, steps + 1))


Exercise(
    cases=[
        {"slip": 0.1, "stay": 0.7, "steps": 1},
        {"slip": 0.1, "stay": 0.7, "steps": 2},
        {"slip": 0.05, "stay": 0.8, "steps": 20},
        {"slip": 0.3, "stay": 1.0, "steps": 4},
    ],
    draw=lambda d: {"slip": d.number(0.01, 0.4), "stay": d.probability(), "steps": d.size},
    hidden=[
        {"slip": 0.03, "stay": 0.85, "steps": 40},
        {"slip": 0.2, "stay": 0.1, "steps": 7},
        {"slip": 0.02, "stay": 1.0, "steps": 30},
    ],
    hints=[
        (
            "Where do I start?",
            "Loop over the steps, and keep one number: the chance that the previous step was wrong. Before step 1, that chance is 0.",
        ),
        (
            "How do I get the next step's chance?",
            "A step can be wrong in two ways. In the first case, the previous step was wrong, and the model is wrong again. In the second case, the previous step was right, and the model makes a new error. Add the probabilities of the two cases.",
        ),
        (
            "What do I return?",
            "Add up every step's chance of being wrong. With `slip` = 0.1 and `stay` = 0.7, the first two chances are 0.1 and 0.16.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda slip, stay, steps: slip * steps,
            "Your answer gives every step the same chance of an error, which is accumulation alone. After a wrong step, the chance of an error is `stay`.",
        ),
        Mistake(
            lambda slip, stay, steps: expected_errors(slip, 1, steps),
            "Your answer is the model that never recovers. In this exercise, the step after a wrong step is wrong only with probability `stay`.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, 1 - stay, n),
            "Your answer treats `stay` as the chance of recovering. But `stay` is the chance of being wrong again.",
        ),
        Mistake(
            lambda *given: chances_of_error(*given)[-1],
            "Your answer is the chance that the last step is wrong. To get the expected number of errors, add up the chances of all the steps.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n + 1) - slip,
            "Your answer leaves out step 1, and counts an extra step at the end. Step 1 is wrong with probability `slip`.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n - 1),
            "Your answer counts one step too few. The start token is right, but step 1 can already be wrong.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n + 1),
            "Your answer counts one step too many.",
        ),
        Mistake(
            lambda slip, stay, n: n * slip / (1 - stay + slip),
            "Your answer gives every step the error rate that the model reaches after many steps. The first steps have different error rates. At step 1, the error rate is `slip`.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay + slip, n),
            "Your code uses `slip` after every step. But `slip` is the chance of an error only after a right step. Multiply `slip` by the chance that the previous step was right.",
        ),
    ],
    also_right=expected_errors_another_way,
)

# %% [markdown]
# ## Broken molecules
#
# Chemists write molecules in a notation called SMILES. You need only four of its rules.
#
# | rule | example |
# |---|---|
# | Letters are atoms. Neighbouring atoms are joined by one *bond*. An equals sign means two bonds, and `#` means three. | `CC=O` is a chain of three atoms |
# | Brackets hold a side branch, and must be closed. | In `CC(N)O`, both N and O are joined to the second C |
# | Digits come in pairs. Each digit belongs to the atom before it. Those two atoms are joined, which makes a *ring*. The first digit opens the ring, and the second closes it. | `C1CCCCC1` is a ring of six atoms |
# | Each atom has a maximum number of bonds: 4 for C, 3 for N, 2 for O, 6 for S, and 1 for F, Cl and Br. | `CO(C)C` gives O too many bonds |
#
# We train on real molecules from the US National Cancer Institute. The chemistry library rdkit
# checks whether each output is **valid**, which means that it follows the rules.
#
# This task has no source, so greedy decoding would always write the same string. We therefore use
# sampling. In the code, the model's `width` is the size of its hidden state.

# %%
# demo: about fifteen seconds
molecules = models.Molecules()
seed = 0
chemist = models.EncoderDecoder(molecules, width=64, seed=seed)
models.Trainer(molecules, chemist, epsilon=1.0, seed=seed).train(1000)

valid, invalid = [], []
blanks = molecules.held_out.source.repeat(3, 1)  # the sources are identical and hold no information
for output in models.generate(chemist, blanks, molecules.max_length, choice="sample"):
    pile = valid if molecules.is_right([], output, []) else invalid
    pile.append("".join(molecules.symbols(output)))
perplexity = np.exp(models.run_pass(chemist, molecules.held_out, epsilon=1.0).loss)
print(f"held-out perplexity {perplexity:.2f}; {len(valid)} valid, {len(invalid)} invalid")
plots.molecule_gallery(valid)

# %% [markdown]
# Where does an invalid string go wrong? Its **point of no return** is the first token, or *symbol*,
# that makes a valid molecule impossible, whatever comes next.

# %% forecast="no-return"
MultipleChoice(
    "A model writes `CC(CO` and then the end token. Where is the point of no return?",
    right=3,
    choices=[
        ("At the `(`", "`CC(C)O` begins the same way, and is valid."),
        ("At the `O`", "`CC(CO)C` begins the same way, and is valid."),
        (
            "At the end token",
            "Before the end token, a `)` could still have made the string valid. An open bracket becomes an error only when the model stops.",
        ),
    ],
)

# %%
# demo: the shortest failure of each kind
plots.broken_molecules(invalid, one_of_each=True)

# %% [markdown]
# One bad symbol is enough to make a string invalid, so a long string has more chances to fail.
#
# ### Exercise: the point of no return
#
# *Code · 12 minutes · 2 points.* Write `first_fatal`, which finds the point of no return in the
# string `text`. Return its index, counting from 0. Use only the rule about brackets. The end token
# counts as an extra character at index `len(text)`. If the brackets are balanced, return −1.


# %% answer="first_fatal"
def first_fatal(text):
    ### BEGIN SOLUTION
    # An open bracket can always be closed later. A ")" with no "(" before it cannot be fixed.
    depth = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return index
    return len(text) if depth else -1
    ### END SOLUTION


# %% spec="first_fatal" points=2
def open_brackets(text):
    """Where the unclosed "(" are, and where the first ")" with no partner is."""
    opened = []
    for index, character in enumerate(text):
        if character == "(":
            opened.append(index)
        elif character == ")":
            if not opened:
                return opened, index
            opened.pop()
    return opened, None


def unless_left_open(text, instead):
    return instead(open_brackets(text)[0]) if first_fatal(text) == len(text) else first_fatal(text)


def first_fatal_another_way(text):
    depths = list(itertools.accumulate((c == "(") - (c == ")") for c in text))
    if -1 in depths:
        return depths.index(-1)
    return len(text) if depths[-1] else -1


Exercise(
    cases=[
        {"text": text}
        for text in ("C(O)C", "C)", "C(O", "C)O(C", "C(C(O)C", "C(O))C)", "CO", ")(", "((C))(O)")
    ],
    draw=lambda d: {"text": "".join(d.table(lambda: "(()C)O"[d.whole(0, 5)], d.size + 1))},
    hidden=[
        {"text": text}
        for text in ("CC(=O)N)C(C", "NC(C(=O)O", "CC(C(F)F)(N)O", ")C(", "CCO", "C(C)C))", "CC(")
    ],
    hints=[
        (
            "Where do I start?",
            "Read from left to right with `enumerate(text)`, and count how many brackets are open so far.",
        ),
        (
            "When is it too late to balance the brackets?",
            "There are two cases. Either the count of open brackets falls below 0, or the text ends while the count is above 0.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda text: unless_left_open(text, min),
            "Your answer returns the index of the bracket that was left open. That bracket could still have been closed, so the point of no return is the end token.",
        ),
        Mistake(
            lambda text: unless_left_open(text, lambda _: -1),
            "Your answer accepts a string that ends with a bracket still open. In such a string, the point of no return is the end token.",
        ),
        Mistake(
            lambda text: unless_left_open(text, lambda _: len(text) - 1),
            "Your answer returns the index of the last character, but a `)` could still have followed that character. The end token is at index `len(text)`.",
        ),
        Mistake(
            lambda text: -1 if text.count("(") == text.count(")") else first_fatal(text),
            "Your answer accepts any string with as many `(` as `)`. The order matters too: a `)` that comes before its `(` cannot be fixed.",
        ),
        Mistake(
            lambda text: first_fatal(text) + (first_fatal(text) >= 0),
            "Your answer counts from 1, but the index must count from 0.",
        ),
        Mistake(
            lambda text: len(text) if first_fatal(text) < 0 else first_fatal(text),
            "Your answer returns the index of the end token even when the brackets are balanced. For balanced brackets, return −1.",
        ),
    ],
    also_right=first_fatal_another_way,
)

# %% [markdown]
# ## Loops
#
# DistilGPT-2 is a real *language model*: it predicts the next token of a text. It was trained by
# teacher forcing. Here it continues a sentence,
# first greedily and then by sampling. We forbid line breaks, because otherwise it often just repeats
# empty lines. A **4-gram** is four tokens in a row.

# %%
sentences = models.stored_repetition()
print(f"Stored outputs of DistilGPT-2, after “{sentences[0]['sentence']}”")
for way in ("greedy", "sampled"):
    repeats = np.mean([each[way]["repeats"] for each in sentences])
    print(f"\n{way}:{fill(sentences[0][way]['text'], 90)}")
    print(f"  Over all {len(sentences)} sentences, {repeats:.0%} of the 4-grams are repeats.")

# %% [markdown]
# Why does the loop continue? To find out, we **plant** a repeat, which means that we put it into
# the prefix ourselves.

# %% forecast="repeated-sentence"
MultipleChoice(
    "The model gives the tokens of a new sentence a mean probability of about 0.1. Now we let it read that sentence twice. What mean probability does it give to the tokens of a third copy?",
    right=3,
    choices=[
        (
            "Lower, because people seldom repeat themselves",
            "The probability does not fall, because the model has learned to copy from its prefix.",
        ),
        (
            "About the same",
            "The probability stays about the same if the model first reads two different sentences. But it changes a lot if the model reads the same sentence twice.",
        ),
        (
            "Over 0.9",
            "After the model has read one copy, the probability is about 0.6. After two copies, it is over 0.9.",
        ),
    ],
)

# %% [markdown]
# The left panel shows the probability of each token in one sentence. We repeated the test with
# twelve sentences, and the right panel shows the average. As a **control** (a run for comparison),
# the model reads *different* sentences instead of copies. **After how many copies is another copy
# almost certain?**

# %%
explore(plots.repetition, copies=slider("earlier copies", 0, 0, 5, 1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Two copies are enough. Reading different sentences hardly changes the probability. So **repetition
# makes more repetition likely**.
#
# This does not show that teacher forcing is the cause. The same model rarely repeats when we
# sample, so it is greedy decoding that starts the loop. To test the effect of teacher forcing, we
# would need a model that was trained in another way. We do not have such a model.
#
# </details>
#
# The next cell is optional. It repeats the experiment with a sentence of your own. To use it, first
# run `%pip install transformers` in a new cell. The model needs a download of 350 MB, and 1 GB of
# memory.

# %%
# demo: write a sentence between the quotes
mine = ""
if mine:
    tokenizer, gpt = models.load_pretrained()
    if gpt:
        display(plots.repetition(2, yours=models.measure_repetition(mine, tokenizer, gpt)))

# %% [markdown]
# Even a perfect model can loop. Suppose that, in the data, the likeliest token after "a" is "man",
# and the likeliest token after "man" is "a". Greedy decoding then writes "a man a man …" for ever.
#
# ### Exercise: will greedy decoding loop?
#
# *Code · 14 minutes · 2 points.* In the square numpy array `table`, `table[i, j]` is the
# probability that token `j` follows token `i`. Token 0 is the start token, and the last token is
# the end token. Each row has a single largest entry.
#
# Write `loop_length`. Return 0 if greedy decoding reaches the end token. Otherwise, return the
# number of tokens in the part that repeats. For "the a man a man …", that number is 2.


# %% answer="loop_length"
def loop_length(table):
    ### BEGIN SOLUTION
    # The next token depends only on the current token, so a second visit to a token means a loop.
    visited, token = [], 0
    while token != len(table) - 1:
        if token in visited:
            return len(visited) - visited.index(token)
        visited.append(token)
        token = table[token].argmax()
    return 0
    ### END SOLUTION


# %% spec="loop_length" points=2
def greedy_walk(table, stops=True):
    """From token 0, until the last token of the table or a token's second visit."""
    walk = [0]
    while walk[-1] not in walk[:-1] and not (stops and walk[-1] == len(table) - 1):
        walk.append(int(table[walk[-1]].argmax()))
    return walk


def cycle_length(table, stops=True):
    walk = greedy_walk(table, stops)
    return len(walk) - 1 - walk.index(walk[-1])


def loop_length_another_way(table):
    after, token = table.argmax(1), 0
    for _ in table:
        token = after[token]
    if token == len(table) - 1:
        return 0
    cycle = {token}
    for _ in table:
        token = after[token]
        cycle.add(token)
    return np.int64(len(cycle))


def draw_table(d):
    """Each token has one favourite. None leads back to the start, and the end leads to itself."""
    last = d.size + 2
    favourites = [*d.table(lambda: d.whole(1, last), last), last]
    return {"table": (0.6 * np.eye(last + 1)[favourites] + 0.4 / (last + 1)).tolist()}


Exercise(
    cases=[
        {"table": [[0, 0.3, 0.7], [0, 0.6, 0.4], [0, 0, 1]]},
        {"table": [[0, 0.8, 0.2], [0, 0.6, 0.4], [0, 0, 1]]},
        {"table": [[0, 1, 0, 0], [0, 0.1, 0.9, 0], [0, 0.55, 0, 0.45], [0, 0, 0, 1]]},
        {"table": [[0, 0, 1, 0], [0, 0.7, 0, 0.3], [0, 0.6, 0.1, 0.3], [0, 0, 0, 1]]},
        {"table": [[0, 1, 0], [0.7, 0, 0.3], [0, 0, 1]]},
        {"table": np.eye(14)[[*range(1, 13), 2, 13]]},
    ],
    draw=draw_table,
    hidden=[
        {"table": 0.6 * np.eye(len(successors))[successors] + 0.4 / len(successors)}
        for successors in ([3, 4, 1, 2, 2, 5], [2, 1, 3, 4, 4], [1, 2, 3, 3, 4], [1, 2, 0, 3])
    ],
    hints=[
        (
            "Where do I start?",
            "Start at token 0, and follow greedy decoding. After token `i`, the next token is `table[i].argmax()`. The end token is `len(table) - 1`.",
        ),
        (
            "My code never stops",
            "Keep a list of the tokens that you have visited. If you reach one of them again, you have found the loop.",
        ),
        (
            "How long is the loop?",
            "`visited.index(token)` is the position where the repeating part begins. That part continues to the end of the list.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda table: cycle_length(table, stops=False),
            "Your answer continues after the end token, and counts the end token as a loop. Decoding stops at the end token, and then the answer is 0.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(greedy_walk(table)) - 1,
            "Your answer counts every token that was visited. Do not count the tokens that come before the loop begins.",
        ),
        Mistake(
            lambda table: loop_length(table) and loop_length(table) + 1,
            "Your result is too large by 1. The first token of the loop is visited twice, but it must be counted only once.",
        ),
        Mistake(
            lambda table: max(loop_length(table) - 1, 0),
            "Your result is too small by 1. A token that follows itself is a loop of length 1.",
        ),
        Mistake(
            lambda table: min(loop_length(table), 1),
            "Your answer says only whether there is a loop. Count the tokens in the part that repeats.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(greedy_walk(table)) - 2,
            "Your answer counts every token that was written. Do not count the tokens that come before the loop begins.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(set(greedy_walk(table)[1:])),
            "Your answer includes the tokens that come before the loop begins. Find the token that is visited twice, and count from its first visit.",
        ),
        Mistake(
            lambda table: 0 if 2 in greedy_walk(table) else loop_length(table),
            "Your code stops at token 2. Token 2 is the end token in the other lessons, but not in this exercise. In this table, the end token is `len(table) - 1`.",
        ),
    ],
    also_right=loop_length_another_way,
)

# %% [markdown]
# ## Drift
#
# An output **drifts** when it stops matching its source. Drift is hard to notice, because the
# output still looks like good text.
#
# In the next task, the model writes a **caption** for a scene of up to six coloured shapes on a 3 ×
# 3 grid. The source has one token for each grid cell. A right caption names each object once, **in
# any order**, with a phrase such as "red star". Naming an object that is not there is a
# **hallucination**.
#
# This model has no attention, so it reads the scene once and must then remember it. **Look at
# several scenes. Which is wrong more often, the grammar or the objects?**

# %%
# demo: about ten seconds
scenes = models.Captions()
forgetful = models.EncoderDecoder(scenes, width=48, attention=False)
models.Trainer(scenes, forgetful, epsilon=1.0).train(600)


def caption(scene):
    example = scenes.held_out.take([scene])
    [said] = models.generate(forgetful, example.source, scenes.max_length)
    captions = {"the reference": example.target[0].tolist(), "the model, greedy": said}
    return plots.captioned_scene(scenes, example.source[0], captions)


explore(caption, scene=slider("scene", 4, 0, 49, 1))

# %% [markdown]
# The grammar is nearly always right, but the objects are often wrong. In scenes with six objects,
# we now count how often each of the six phrases is a hallucination. Late phrases might simply be
# harder, whatever the prefix is. So in the control, the model writes each phrase after a true
# prefix.

# %% forecast="drift-control"
MultipleChoice(
    "At the sixth phrase, when does this model hallucinate more often?",
    right=1,
    choices=[
        (
            "After its own prefix",
            "In every run, the model hallucinates more than twice as often after its own prefix as after a true prefix. The figure compares four kinds of prefix.",
        ),
        (
            "After a true prefix",
            "The model was trained only on true prefixes, and it hallucinates least after a true prefix.",
        ),
        (
            "Equally often, because it has forgotten the scene in both cases",
            "That is a reasonable guess, and the control tests it. But after a true prefix, the model hallucinates far less at the sixth phrase.",
        ),
    ],
)

# %%
plots.drift_by_place()

# %% [markdown]
# The orange line is the self-fed run. From the fourth phrase on, about half of its objects are
# hallucinations. The blue line is the control, and it stays much lower. So the model's own prefix
# does harm. The other two lines test whether *errors* cause that harm.
#
# For the purple line, we plant one hallucination at the start of a true prefix. The planted error
# changes little until the sixth phrase. At that phrase, the blue line drops, but the purple line
# stays high. So one error can lead to another.
#
# For the green line, the prefix names only real objects, but in the order that the model prefers.
# In the middle of the caption, this line is above the blue line. So errors are not the only cause.
#
# Why does the planted error matter? Perhaps the model is confused by a prefix that it never saw in
# training. That would be compounding (cause 4 of lesson 08). Or the model may remember the scene
# poorly, and need five true objects to work out the sixth. That would be a **shortcut** (cause 3).
# This experiment cannot tell us which explanation is right.
#
# Next we use a caption model *with* attention. We give it a prefix that has one phrase twice. In
# the control, the prefix has that phrase once.

# %% forecast="planted-repeat"
MultipleChoice(
    "The scene has six objects. The caption so far names one object twice. What does the model do next?",
    right=2,
    choices=[
        (
            "It repeats that phrase until it reaches the length limit",
            "DistilGPT-2 would repeat the phrase. But the caption model never saw a repeated phrase in training.",
        ),
        (
            "It continues, but leaves out an object",
            "The model does not loop, but it stops too soon. The next cell shows that the model rarely names all the other objects.",
        ),
        (
            "It names all five other objects",
            "That caption would have seven phrases, and the model has never seen such a long caption.",
        ),
    ],
)

# %%
print("Stored runs, scenes with six objects: lowest to highest of five seeds")
outcomes = {"endless": "never stops", "names the rest": "names all the other objects"}
for times, name in (("1", "once"), ("2", "twice")):
    print(f"If the prefix has the phrase {name}, the model")
    for outcome, meaning in outcomes.items():
        shares = models.finals(models.TRIAL["captions"], "planted", times, outcome)
        print(f"  {meaning} in {shares.min():.0%} to {shares.max():.0%} of the scenes")

# %% [markdown]
# After a repeat, the model does not loop, but it leaves something out. It seems to stop after six
# phrases, even if two of them are the same. In training, a scene with six objects always had six
# phrases, so the model could learn to stop by counting. This is another shortcut.
#
# ## What perplexity sees
#
# Perplexity is computed only on true prefixes. The figure shows how perplexity changes during
# training. It also shows the fraction of right outputs, the loss gap and the accuracy gap.
#
# Choose each task in the menu. **On which task do the gaps stay large, although most outputs become
# right? Does the final perplexity tell you how many outputs are right?**

# %%
explore(plots.one_cadence, task=menu("task", models.TRIAL))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The gaps stay large on captions, because a right caption can use a different order from the
# reference. This difference is harmless.
#
# Within one task, perplexity falls as the outputs improve. But perplexity is a poor way to compare
# different tasks. Captions and pronunciation end at about the same perplexity, although the
# captions are right twice as often.
#
# </details>
#
# ## What makes it worse
#
# The first three panels of the next figure show the accuracy gap on pronunciation. They vary the
# length of the word, the width of the model, and the amount of training data.
#
# In the fourth panel, the molecule model continues from the first ten symbols of a real molecule.
# We group the results by how many rings and brackets are still open after those ten symbols.

# %% forecast="wider-model"
MultipleChoice(
    "We make the pronunciation model eight times as wide, and train it for the same number of updates. What happens to its accuracy gap?",
    right=2,
    choices=[
        (
            "It grows, because a large model relies more on the prefix",
            "The wider model may rely on the prefix, but it also puts fewer errors into the prefix.",
        ),
        (
            "It shrinks, but some gap remains",
            "The wider model makes fewer first errors, so fewer prefixes are wrong. But it still gets some words wrong.",
        ),
        (
            "It stays the same, because ε has not changed",
            "A gap appears only after an error, so its size depends on how often the model makes errors.",
        ),
        (
            "It disappears",
            "The gap would disappear only if the model made no errors, or if its errors never affected later steps.",
        ),
    ],
)

# %%
gaps = {name: 100 * seeds.mean() for name, seeds in models.compared("null").items()}
print("Stored runs on pronunciation, at width 64 with all the data:")
print(
    f"aligned gap {gaps['pronunciation']:z.1f} points; "
    f"aligned gap of the null model {gaps['pronunciation, null']:z.1f} points"
)
plots.severity()

# %% [markdown]
# The gap grows with longer words, especially when we count by position. It is also larger when the
# model is very narrow, or has little data.
#
# These gaps do not prove that errors compound, because even a perfect model can have a gap. For the
# model of width 64, the cell also printed the null model's aligned gap, which is about the same.
#
# In the fourth panel, more open rings and brackets lead to more invalid molecules. But molecules
# with many open rings are also longer, so the cause could be accumulation.
#
# ### Written answer: name the cause
#
# *In words · 8 minutes · 2 points.* A colleague's model writes summaries with greedy decoding. Many
# summaries end in a loop. Your colleague says: "This is exposure bias. We need a new training
# objective." In four or five sentences, say which experiments you would run first.
#
# *Rubric (how the answer is graded).* You get one point for giving two other explanations, each
# with an experiment that tests it. You get one point for an experiment that tests your colleague's
# explanation. Describe the control for that experiment, and say which result would support your
# colleague.

# %% [markdown] written="name_the_cause" points=2
# The decoding strategy may cause the loops, so I would sample from the same model and see whether
# they disappear. The model may need more training, so I would check whether loops are still
# becoming rarer from one checkpoint to the next. To test the prefix, I would plant a repeated
# sentence in a true summary and let the model continue. The control is a true prefix of the same
# length, without the repeat. My colleague may be right if the model loops far more often after the
# planted repeat, even with longer training.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model gets 95% of its 5-token outputs exactly right, and 37% of its 100-token outputs. What do these two results show about compounding?",
        right=2,
        choices=[
            (
                "Its errors compound",
                "Calculate 0.99 to the power 5. Then calculate 0.99 to the power 100. Compare your results with the two percentages.",
            ),
            (
                "Nothing",
                "A model gets these results if every step has a 1% chance of an error. Exact match does not measure what happens after the first error.",
            ),
            (
                "Its errors do not compound",
                "A model that never recovers has the same exact match as a model that recovers at once.",
            ),
        ],
    ),
    MultipleChoice(
        "A model loops under greedy decoding, and stops looping when you sample from the same weights. What can you conclude?",
        right=1,
        choices=[
            (
                "The loop depends on greedy decoding",
                "The experiment shows only that the decoding strategy matters. The model's probabilities may be perfect, or the model may need more training.",
            ),
            (
                "Sampling has removed the exposure bias",
                "Exposure bias comes from the way that the model was trained, and sampling changes no weights.",
            ),
            (
                "The sampled outputs are right",
                "Read the sampled text about the baker again. It does not loop, but it makes little sense.",
            ),
        ],
    ),
    MultipleChoice(
        "A translation model makes more errors late in a sentence than early. It makes just as many late errors when it is given a true prefix. What is the likeliest reason?",
        right=3,
        choices=[
            (
                "Its errors compound",
                "If its errors compounded, a true prefix would help, because a true prefix has no errors.",
            ),
            (
                "Greedy decoding chose bad tokens earlier",
                "With a true prefix, the model never reads its earlier choices.",
            ),
            (
                "Late steps are simply harder",
                "The errors also increase after a true prefix, so the model's own prefix is not the cause.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Errors accumulate in any long output. They compound only if one error makes the next error more
#   likely.
# - A failure can have several causes. First try longer training and another decoding strategy.
# - To test whether one error leads to more errors, plant an error, and compare the result with a
#   run on the true prefix.
#
# ## Further reading
#
# - Ross and Bagnell (2010), *Efficient Reductions for Imitation Learning*. The quadratic bound.
# - Holtzman et al. (2019, arXiv 1904.09751), *The Curious Case of Neural Text Degeneration*.
# - Xu et al. (2022, arXiv 2206.02369), *Learning to Break the Loop*.
#
# The [glossary](glossary.md) explains the course's terms.
