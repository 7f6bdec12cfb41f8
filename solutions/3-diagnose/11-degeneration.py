# %% [markdown]
# # 11 · Degeneration
#
# **When a model's output falls apart, is its own prefix to blame?**
#
# Generated text fails in three well-known ways: it breaks a rule that spans the whole output, it
# loops, or it drifts away from its source. Exposure bias gets the blame for all three. You will
# see each one happen, and learn the experiments that test its cause. The lesson takes about <!--time 11-->80 minutes<!---->.
#
# A cell that opens with `# demo` uses a model trained here, so your numbers may differ a little
# from a neighbour's. Claims about several seeds come from *stored runs* of the same code.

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
# Long outputs go wrong more often than short ones. That alone proves nothing about exposure bias.
# Take a model that slips on 2% of its steps, whatever it was fed. An output is clean only if every
# step is: $0.98^5$ is 90%, and $0.98^{100}$ is 13%. This is mere **accumulation**.
#
# **Compounding**, cause 4 of lesson 08, is something else: an error makes the *next* error likelier, because it leads to
# a prefix that training never showed. The extreme case is a model that never finds its way back.

# %% forecast="never-recovers"
MultipleChoice(
    "A model slips on 1% of its steps. If it recovered at once, 100 steps would hold one error on average. How many do they hold if every step after the first slip is wrong?",
    right=3,
    choices=[
        ("About 2", "A single slip at step 20 already costs 81 errors."),
        (
            "About 10",
            "Nearly two runs in three slip somewhere, and each of those loses its whole tail.",
        ),
        (
            "About 40",
            "Nearly two runs in three slip somewhere, and those lose a little over half of their steps.",
        ),
        (
            "About 90",
            "More than a third of the runs never slip, and the others are right until they do.",
        ),
    ],
)

# %% [markdown]
# Step $t$ of that model is right only if none of the first $t$ steps slipped. The expected number
# of errors is the sum, over the steps, of the chance of being wrong. While slips are rare, that
# chance grows in proportion to $t$, and $1 + 2 + \dots + T$ is about $T^2 / 2$. So $T$ steps hold
# about $\text{slip} \times T^2 / 2$ errors, where accumulation alone gives $\text{slip} \times T$.
# (Papers often write ε for the chance of a slip. It is not our ε.) Ross and Bagnell (2010) proved
# that this **quadratic bound** is the worst case for a learner that sees only true prefixes.
#
# Move the slider. **Which of the two panels could tell you which model you have?**

# %%
explore(plots.error_growth, slip=slider("chance of a slip", 0.01, 0.002, 0.05, 0.002))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Only the left one. The two models are the same until their first error, so they have the same
# share of clean outputs at every length. To see compounding, look at what happens *after* an error.
#
# </details>
#
# ### Exercise: a model that sometimes recovers
#
# *Code · 11 minutes · 2 points.* Real models lie between the extremes. After a right step, this one
# is wrong with probability `slip`. After a wrong step, it is wrong again with probability `stay`.
# Step 1 follows the start token, which counts as right. Write `expected_errors`, which returns the
# expected number of wrong steps among the first `steps`.


# %% answer="expected_errors"
def expected_errors(slip, stay, steps):
    ### BEGIN SOLUTION
    # Carry the chance that the last step was wrong. There are two ways to be wrong at the next.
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
            "Loop over the steps, and keep one number: the chance that the last step was wrong. Before step 1 it is 0.",
        ),
        (
            "How do I get the next step's chance?",
            "There are two ways to be wrong: the last step was wrong and the model stays wrong, or it was right and the model slips. Add the two, each with its probability.",
        ),
        (
            "What do I return?",
            "The sum of those chances over all steps. With slip 0.1 and stay 0.7, the first two are 0.1 and 0.16.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda slip, stay, steps: slip * steps,
            "This lets every step slip at the same rate, which is accumulation alone. After a wrong step, the chance of an error is `stay`.",
        ),
        Mistake(
            lambda slip, stay, steps: expected_errors(slip, 1, steps),
            "This is the model that never recovers. Here a wrong step is followed by another only with probability `stay`.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, 1 - stay, n),
            "This takes `stay` for the chance of recovering. It is the chance of being wrong again.",
        ),
        Mistake(
            lambda *given: chances_of_error(*given)[-1],
            "This is the chance that the last step is wrong. The expected number of errors adds that chance over all the steps.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n + 1) - slip,
            "This runs one step ahead: it leaves out step 1, and counts a step after the last. Step 1 is wrong with probability `slip`.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n - 1),
            "This is one step short. The start token is right, but step 1 can already slip.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay, n + 1),
            "This counts one step too many.",
        ),
        Mistake(
            lambda slip, stay, n: n * slip / (1 - stay + slip),
            "This uses the long-run rate for every step. The first steps are better, since the start token counts as right.",
        ),
        Mistake(
            lambda slip, stay, n: expected_errors(slip, stay + slip, n),
            "This lets a step slip whatever came before. `slip` applies only after a right step, so weight it by the chance of one.",
        ),
    ],
    also_right=expected_errors_another_way,
)

# %% [markdown]
# ## Broken molecules
#
# Chemists write a molecule as a SMILES string. You need only four of its rules.
#
# | rule | example |
# |---|---|
# | Letters are atoms, each bonded to the one before. `=` is a double bond and `#` a triple one. | `CCO` is ethanol |
# | Brackets hold a side branch, and must be closed. | `CC(=O)O` is acetic acid |
# | A digit opens a ring, and the same digit must close it later. | `C1CCCCC1` is a ring of six |
# | An atom has only so many bonds: C has four, N three, O two, and F, Cl and Br one. | `CO(C)C` is no molecule |
#
# Brackets and rings are promises, to be kept many steps later. We train on real molecules from the
# US National Cancer Institute's collection, and let the chemistry library rdkit judge what the
# model writes. There is no source, so we sample; greedy decoding would always write the same
# string. `width` is the size of the hidden state.

# %%
# demo: about fifteen seconds
molecules = models.Molecules()
seed = 0
chemist = models.EncoderDecoder(molecules, width=64, seed=seed)
models.Trainer(molecules, chemist, epsilon=1.0, seed=seed).train(1000)

valid, invalid = [], []
blanks = molecules.held_out.source.repeat(3, 1)  # every source is the same, and says nothing
for output in models.generate(chemist, blanks, molecules.max_length, choice="sample"):
    pile = valid if molecules.is_right([], output, []) else invalid
    pile.append("".join(molecules.symbols(output)))
perplexity = np.exp(models.run_pass(chemist, molecules.held_out, epsilon=1.0).loss)
print(f"held-out perplexity {perplexity:.2f}; {len(valid)} valid, {len(invalid)} invalid")
plots.molecule_gallery(valid)

# %% [markdown]
# Valid means that the rules are kept, not that anyone could make the substance. Now for the
# failures. At which symbol does a string go wrong? Call it the **point of no return**: the first
# symbol after which *no* ending gives a valid molecule.

# %% forecast="no-return"
MultipleChoice(
    "A model writes `CC(CO` and then the end token. Where is the point of no return?",
    right=3,
    choices=[
        ("At the `(`", "`CC(C)O` begins the same way, and is valid."),
        ("At the `O`", "`CC(CO)C` begins the same way, and is valid."),
        (
            "At the end token",
            "Until then a `)` would have saved it. An open bracket is a promise, and is broken only by stopping.",
        ),
    ],
)

# %%
# demo: the shortest failure of each kind
plots.broken_molecules(invalid, one_of_each=True)

# %% [markdown]
# Find the rule of the table that each one breaks. Long strings break a rule far more often than
# short strings do, but accumulation alone would explain that. One fatal symbol is enough, so
# nothing that the model does afterwards can matter.
#
# ### Exercise: the point of no return
#
# *Code · 12 minutes · 2 points.* Do it for brackets alone, and ignore every other rule. Write
# `first_fatal`, which takes a string. It returns the index, from 0, of the first character after
# which no ending can balance the brackets. Count the end token as one more character, at index
# `len(text)`. If the brackets are balanced, return −1.


# %% answer="first_fatal"
def first_fatal(text):
    ### BEGIN SOLUTION
    # An open bracket can always be closed later. A ")" with no partner cannot be taken back.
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
            "Read from left to right with `enumerate(text)`, and keep count of the brackets that are open.",
        ),
        (
            "Which moments are fatal?",
            "There are two: the count falls below 0, or the text ends while it is above 0.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda text: unless_left_open(text, min),
            "This blames the bracket that was left open. It could still have been closed; what is fatal is to stop.",
        ),
        Mistake(
            lambda text: unless_left_open(text, lambda _: -1),
            "This passes a string that ends with a bracket still open. There the end token is the fatal one.",
        ),
        Mistake(
            lambda text: unless_left_open(text, lambda _: len(text) - 1),
            "This blames the last character, after which a `)` could still have come. The end token is at index `len(text)`.",
        ),
        Mistake(
            lambda text: -1 if text.count("(") == text.count(")") else first_fatal(text),
            "This passes any string with as many `(` as `)`. Order matters: a `)` that comes before its partner cannot be repaired.",
        ),
        Mistake(
            lambda text: first_fatal(text) + (first_fatal(text) >= 0),
            "This counts from 1, and the index counts from 0.",
        ),
        Mistake(
            lambda text: len(text) if first_fatal(text) < 0 else first_fatal(text),
            "This blames the end token even when the brackets are balanced. Then the answer is −1.",
        ),
    ],
    also_right=first_fatal_another_way,
)

# %% [markdown]
# ## Loops
#
# DistilGPT-2 is a real language model, trained on true prefixes of English text. Here it continues
# one sentence, first greedily and then by sampling. We forbid line breaks, because otherwise most
# of its loops are only empty lines.

# %%
sentences = models.stored_repetition()
print(f"Stored outputs of DistilGPT-2, after “{sentences[0]['sentence']}”")
for way in ("greedy", "sampled"):
    repeats = np.mean([each[way]["repeats"] for each in sentences])
    print(f"\n{way}:{fill(sentences[0][way]['text'], 90)}")
    print(f"  Over all {len(sentences)} sentences, {repeats:.0%} of the 4-grams are repeats.")

# %% [markdown]
# Why does it not get out of the loop? We can plant a repeat, and read the probabilities.

# %% forecast="repeated-sentence"
MultipleChoice(
    "The tokens of a new sentence have a mean probability of about 0.1. The model has just read that sentence twice. What is their probability the third time?",
    right=3,
    choices=[
        (
            "Lower, because people seldom repeat themselves",
            "The model has learned to copy from its prefix.",
        ),
        ("About the same", "That is so after two other sentences, but not after two copies."),
        ("Over 0.9", "One copy raises it to about 0.6, and a second copy to over 0.9."),
    ],
)

# %% [markdown]
# We wrote twelve plain sentences before trying any, and show them all. In the control, the model first
# reads *other* sentences in place of the copies. **How many copies does it take to make the next one almost certain?**

# %%
explore(plots.repetition, copies=slider("earlier copies", 0, 0, 5, 1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# It takes two copies. Other sentences change little, so **repetition feeds itself**. Xu et al.
# (2022) found the same in GPT-2.
#
# This does not show that teacher forcing is to blame. The same weights hardly repeat when we
# sample from their unchanged probabilities, so it is greedy decoding that leads the model into the loop. To blame the training, we
# would need a model that was trained in another way, and we have none.
#
# </details>
#
# To try a sentence of your own, you need `%pip install transformers`, a download of 350 MB, and
# 1 GB of memory. This cell is optional.

# %%
# demo: write a sentence between the quotes
mine = ""
if mine:
    tokenizer, gpt = models.load_pretrained()
    if gpt:
        display(plots.repetition(2, yours=models.measure_repetition(mine, tokenizer, gpt)))

# %% [markdown]
# Even a perfect model can loop. Suppose that "a" is followed by "man" with probability 0.6, and
# "man" by "a" with 0.55 and by the end token with 0.45. A model that has learned exactly this
# writes "a man a man …" for ever under greedy decoding.
#
# ### Exercise: will greedy decoding loop?
#
# *Code · 14 minutes · 2 points.* `table` is a square numpy array: `table[i, j]` is the probability
# that token `j` follows token `i`. Token 0 is the start token, and the last token is the end token.
# Write `loop_length`. It returns 0 if greedy decoding reaches the end token, and otherwise the
# number of tokens in the part that repeats: 2 for "start the a man a man …". There are no ties.


# %% answer="loop_length"
def loop_length(table):
    ### BEGIN SOLUTION
    # The next token depends only on this one, so a second visit to any token is a loop.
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
            "Walk as greedy decoding would. From token `i`, the next token is `table[i].argmax()`. The end token is `len(table) - 1`.",
        ),
        (
            "My code never stops",
            "Keep a list of the tokens that you have visited. If one comes up again, all that followed it will follow again.",
        ),
        (
            "How long is the loop?",
            "`visited.index(token)` is where the repeating part began. It runs from there to the end of the list.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda table: cycle_length(table, stops=False),
            "This goes on after the end token, and takes it for a loop. Decoding stops there, and the answer is 0.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(greedy_walk(table)) - 1,
            "This counts every token visited. Those that only lead into the loop are not part of it.",
        ),
        Mistake(
            lambda table: loop_length(table) and loop_length(table) + 1,
            "This is one too many: the token that closes the loop is counted at both of its visits.",
        ),
        Mistake(
            lambda table: max(loop_length(table) - 1, 0),
            "This is one too few. A token that follows itself is a loop of length 1.",
        ),
        Mistake(
            lambda table: min(loop_length(table), 1),
            "This says only whether there is a loop. Count the tokens in the part that repeats.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(greedy_walk(table)) - 2,
            "This counts every token that was said. Those that only lead into the loop are not part of it.",
        ),
        Mistake(
            lambda table: loop_length(table) and len(set(greedy_walk(table)[1:])),
            "This counts the tokens that only lead into the loop. Count from the first visit to the token that comes again.",
        ),
        Mistake(
            lambda table: 0 if 2 in greedy_walk(table) else loop_length(table),
            "This stops at token 2, the course's `END`. In this table the end token is the last one, `len(table) - 1`.",
        ),
    ],
    also_right=loop_length_another_way,
)

# %% [markdown]
# ## Drift
#
# The third failure is the hardest to spot, because the output reads well. Our next task is to
# describe a scene of up to six coloured shapes on a 3 × 3 grid. The model reads one token for each
# cell, in place of pixels. A caption is right if it names each object once, **in any order**. To
# name an object that is not there is a **hallucination**.
#
# This model has no attention, so it sees the scene once and has to remember it. **Look at several
# scenes. Does its grammar ever fail?**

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
# In scenes with six objects, we count the hallucinations at each place in the caption. The model
# might just be weak late in a caption, so the **control** gives it a true prefix.

# %% forecast="drift-control"
MultipleChoice(
    "At the sixth phrase, when does this model hallucinate more often?",
    right=1,
    choices=[
        (
            "After its own prefix",
            "More than twice as often, on every seed. The figure shows which part of the prefix does it.",
        ),
        (
            "After a true prefix",
            "A true prefix is the only kind that it was trained on, and it does best there.",
        ),
        (
            "Equally often: by then it has forgotten the scene either way",
            "A fair guess, and the reason for the control. But after a true prefix it hallucinates far less at the sixth phrase.",
        ),
    ],
)

# %%
plots.drift_by_place()

# %% [markdown]
# Read the figure at place 6. After five right phrases, only one object is left, which makes
# the last phrase easy. One planted hallucination takes that help away, so here one error does lead
# to another. That could be cause 3 or cause 4. At the earlier places, a planted error changes little.
#
# For the green line, the model chooses the order of the objects, and we block its errors. That
# line rises too, so much
# of the drift in the middle is not compounding.
#
# Now plant a repeat in the prefix of a captioner *with* attention.

# %% forecast="planted-repeat"
MultipleChoice(
    "The scene has six objects, and the caption so far names one of them twice. What does the trained captioner do next?",
    right=2,
    choices=[
        (
            "It repeats that phrase until it is cut off",
            "DistilGPT-2 would do that. But this model was never trained on a caption with a repeat to copy.",
        ),
        (
            "It moves on, but leaves something out",
            "It does not loop, but it stops too soon. The next cell shows how often.",
        ),
        (
            "It moves on, and names all five other objects",
            "That would take a caption of seven phrases, and it has never seen one.",
        ),
    ],
)

# %%
print("Stored runs, scenes with six objects: lowest to highest of five seeds")
for times, name in (("1", "once"), ("2", "twice")):
    for outcome in ("endless", "says it again", "names the rest"):
        shares = models.finals(models.TRIAL["captions"], "planted", times, outcome)
        print(
            f"phrase given {name + ',':6} {outcome + ':':15} {shares.min():4.0%} to {shares.max():.0%}"
        )

# %% [markdown]
# It does not loop, but it stops too soon. In training, six phrases always meant six objects. It
# seems to have learned to count phrases, which is a shortcut, or cause 3.
#
# ## What perplexity sees
#
# Perplexity is computed on true prefixes, so no self-fed token ever enters it. Here it is beside
# measures that do feed the model its own tokens, all taken at the same checkpoints. **On which task
# do the gaps stay large while nearly all the outputs become right? And does the final perplexity
# tell you how many are right?**

# %%
explore(plots.one_cadence, task=menu("task", models.TRIAL))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The gaps stay large on captions. A good caption in another order differs from the reference as
# much as a bad caption does. That is cause 1, so judge the output itself.
#
# Within a task, perplexity falls while the outputs get better. Across tasks it says little.
# Captions and pronunciation end at about the same perplexity, yet twice as many captions are right.
#
# </details>
#
# ## What makes it worse
#
# The figure tries four things that might make it worse: longer outputs, a narrower model, less
# data, and more structure. The first three panels show both gaps on pronunciation, where one output
# is right. For structure, the molecule model is handed the first ten symbols of a real molecule,
# and we group the results by how many promises those symbols leave open.

# %% forecast="wider-model"
MultipleChoice(
    "We make the pronunciation model eight times as wide, and train it for the same number of updates. What happens to its accuracy gap?",
    right=2,
    choices=[
        (
            "It grows, because a large model leans harder on the prefix",
            "It may lean on the prefix, but it also damages the prefix less often.",
        ),
        (
            "It shrinks, and some remains",
            "Fewer first errors mean fewer damaged prefixes. But some words are still misread.",
        ),
        (
            "It stays, because ε has not changed",
            "The gap opens only after an error, so it depends on how often the model errs.",
        ),
        (
            "It vanishes",
            "That would need a model that never errs, or one that never suffers from an error.",
        ),
    ],
)

# %%
gaps = {name: 100 * seeds.mean() for name, seeds in models.compared("null").items()}
print("Stored runs on pronunciation, at width 64 with all the data:")
print(
    f"aligned gap {gaps['pronunciation']:z.1f} points; its null's {gaps['pronunciation, null']:z.1f}"
)
plots.severity()

# %% [markdown]
# Read the aligned gaps, which are the full dots. They grow with the length of the word, and they
# shrink with a wider model and more data. None of them is zero.
#
# The figure shows how much is lost, and not why. The gap is about as large as its null's, and a
# molecule with more open rings and brackets is also longer. So no panel shows compounding.
#
# ### Written answer: name the cause
#
# *In words · 8 minutes · 2 points.* A colleague's summariser ends many summaries with one sentence
# said over and over. They decode greedily, and say: "Exposure bias. We need a new training
# objective." In four or five sentences, say what you would run first.
#
# *Rubric.* One point for two other explanations, each with an experiment that tests it. One point
# for an experiment that tests your colleague's explanation, with its control and the result that
# would support them.

# %% [markdown] written="name_the_cause" points=2
# The loop may come from the decoding strategy, so I would keep the weights and sample: if the loops
# go, greedy decoding was needed to make them. The model may be under-trained, so I would count
# loops at several checkpoints and see whether they are still getting rarer. To test the prefix, I
# would plant a repeated sentence in a true summary and let the model go on. The control is the same
# summary, cut at the same length, without the repeat. If the model loops far more often after the
# planted repeat, and more training does not change that, my colleague has a case.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model gets 95% of its 5-token outputs exactly right, and 37% of its 100-token outputs. What does that show about compounding?",
        right=2,
        choices=[
            ("Its errors compound", "Work out 0.99 to the power 5, and to the power 100."),
            (
                "Nothing",
                "A steady 1% of slips gives these numbers. Exact match cannot see what follows the first error.",
            ),
            (
                "Its errors do not compound",
                "A model that never recovers has just as many clean outputs as one that recovers at once.",
            ),
        ],
    ),
    MultipleChoice(
        "A model loops under greedy decoding, and stops looping when you sample from the same weights. What may you conclude?",
        right=1,
        choices=[
            (
                "The loop needs greedy decoding",
                "And no more than that. The model may be perfect, or it may be under-trained as well.",
            ),
            (
                "Sampling has removed the exposure bias",
                "Exposure bias lies in how the model was trained, and no weight has changed.",
            ),
            (
                "The sampled outputs are right",
                "Read the sampled text about the baker again. It does not loop, but it makes little sense.",
            ),
        ],
    ),
    MultipleChoice(
        "A translator makes more errors late in a sentence, and just as many there when it is given a true prefix. What is the likeliest reason?",
        right=3,
        choices=[
            (
                "Its errors compound",
                "Then a true prefix, which holds no errors, would have helped.",
            ),
            (
                "Greedy decoding has led it astray",
                "With a true prefix, its earlier choices play no part.",
            ),
            (
                "It is weak at late places, whatever it is fed",
                "The control rises too, so the prefix is not the cause.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Errors accumulate in any long output. They compound only if one makes the next likelier.
# - A symptom does not name its cause: train longer, change the decoding strategy, and plant the
#   damage.
# - Before you blame a model's own errors, plant one error, and compare with a true prefix.
#
# ## Further reading
#
# - Ross and Bagnell (2010), *Efficient Reductions for Imitation Learning*. The quadratic bound.
# - Holtzman et al. (2019, arXiv 1904.09751), *The Curious Case of Neural Text Degeneration*.
# - Xu et al. (2022, arXiv 2206.02369), *Learning to Break the Loop*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
