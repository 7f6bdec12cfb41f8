# %% [markdown]
# # 00 · Start here
#
# **Why can a model that scores well in training write nonsense when you use it?**
#
# By the end of this page you can say what teacher forcing is, and you will know how the course
# works. You need a little Python and to have met a logarithm. The lesson takes about <!--time 00-->20 minutes<!---->.
#
# Click the grey cell below and press **Shift+Enter**. That runs it and moves on. Go down every
# lesson this way, one cell at a time.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import Exercise, Mistake, MultipleChoice

# %% [markdown]
# ## Teacher forcing in one picture
#
# A **decoder** is a model that writes a sequence one **token** at a time. A token may be a letter,
# a word or a sound, and each place in the sequence is a **step**. At each step the decoder is fed
# the previous token, and predicts the next. A model that builds on its own earlier tokens in this
# way is called **autoregressive**.
#
# The first step is fed a special *start* token, and the decoder stops by predicting an *end* token.
# (Elsewhere they are called BOS or SOS, and EOS.) It remembers all that it has been fed so far,
# which we call the **prefix**. The sequence that it should write is the **target**, or the **ground
# truth**; a *true* token is a token of the ground truth.
#
# Here is an imagined decoder that should write HELLO, run in two ways.
#
# ![Two runs of a decoder that should write HELLO. Both say A at step 2. The forced run goes on with L, L, O. The self-fed run goes on with P, P, Y.](attachment:teacher_forcing.png)
#
# Study the two rows, then commit to an answer. A forecast is never marked. It is there because a
# guess, right or wrong, makes the answer stick.

# %% forecast="flawless-outputs"
MultipleChoice(
    "In the upper row, a decoder gets each step right with a chance of 98%. Run as in the lower row, how many of its outputs of 100 tokens will be flawless?",
    right=3,
    choices=[
        (
            "Nearly all",
            "That is the score of one step, and a flawless output needs a hundred of them in a row.",
        ),
        ("About half", "It is down to a half after some 35 steps."),
        (
            "About one in eight",
            "0.98 multiplied by itself 100 times is 0.13. So most outputs have a slip somewhere, and what the decoder does after a slip decides how good they are.",
        ),
    ],
)

# %% [markdown]
# The upper row is **teacher forcing**: each step is fed the ground truth, whatever the model said.
# That is how most sequence models are trained. The lower row is **inference**, the use of a trained
# model, when nobody has the ground truth. We call the two kinds of run *forced* and *self-fed*;
# papers call the second *free running*.
#
# So the model is trained on one kind of prefix and used on another. Any such difference between
# training and inference is a **distribution shift**, and this one is called **exposure bias**.
#
# Every teacher-forced model has this difference. Does it do harm? Sometimes a lot and sometimes
# hardly at all, and this course teaches you to tell which. When people say that a model *suffers
# from* exposure bias, they mean that it does: one error of its own brings on more.
#
# | unit | you will | time |
# |---|---|---|
# | 1 · By hand, lessons 00 to 07 | work eight small examples with a calculator | <!--time 1-by-hand-->4 hours<!----> |
# | 2 · Train, lessons 08 to 10 | build and train a network, and take the teacher away while it learns | <!--time 2-train-->5 hours<!----> |
# | 3 · Diagnose, lessons 11 to 14 | make the failures happen, put scheduled sampling on trial, and find faults in models | <!--time 3-diagnose-->6 hours<!----> |
# | 4 · Cure, lessons 15 to 22 | write a model and then its cures, from beam search to rewards, and test each | <!--time 4-cure-->14 hours<!----> |
#
# ## Choose a route
#
# | route | what you do | time |
# |---|---|---|
# | **One sitting** | Meet the whole idea in [one notebook](../0-one-sitting/one-sitting.ipynb). You train a small model, watch it fail, and cure it. | <!--time one-sitting-->90 minutes<!----> |
# | **The drill sheet** | Work eight examples by hand. This is unit 1, which begins on this page. | <!--time 1-by-hand-->4 hours<!----> |
# | **The whole course** | Take all four units in order. | <!--time course-->29 hours<!----> |
#
# ## Check that everything works
#
# This toy decoder knows one rule: say the digit after the one that you were fed. We make it slip
# once. If you see a slider, and the picture changes when you move it, you are set up.
# **Where does a slip do the least harm to the self-fed run?**


# %%
def count_with_a_slip(slip_at):
    target = np.arange(1, 7)
    forced, self_fed = [], []
    for step in target:
        slip = 2 if step == slip_at else 0
        true_previous = step - 1
        own_previous = self_fed[-1] if self_fed else 0
        forced.append(true_previous + 1 + slip)
        self_fed.append(own_previous + 1 + slip)
    errors = np.sum(forced != target), np.sum(self_fed != target)
    title = f"Wrong tokens: {errors[0]} when forced, {errors[1]} when self-fed"
    return plots.two_runs(title, target, forced, self_fed)


explore(count_with_a_slip, slip_at=slider("slip at step", 2, low=1, high=6, step=1))

# %% [markdown]
# No slider? A control needs a running kernel, the Python process behind the page. When you come
# back to a lesson, the kernel is new and has forgotten everything: choose **Run → Run All Above
# Selected Cell** to carry on.
#
# ## How an exercise works
#
# An exercise has an answer cell and a check cell. Replace the three dots with your answer, run that
# cell, then run the check. It says *not attempted*, *crashed*, *wrong* or *right*. If you made a
# common mistake it names it. Under it are hints, one at a time, and last the worked solution.
#
# - Type a number with a decimal point and no quotes, such as `1.5`. Arithmetic is fine too.
# - Keep three decimals throughout your working.
# - A function must `return` its result. Printing it is not enough.
# - The lessons use numpy arrays, which act on all their entries at once. A plain loop is fine too.
# - No exercise needs an earlier answer, so you can always go on.
#
# ### Exercise: count the steps
#
# *By hand · 4 minutes · 1 point.* A decoder writes BALLOON letter by letter, and stops. Set
# `steps_needed` to the number of steps that it takes. Try a wrong answer first, to see what
# happens.

# %% answer="steps_needed"
### BEGIN SOLUTION
# Seven letters, and one more step to predict the end token.
steps_needed = 7 + 1
### END SOLUTION

# %% spec="steps_needed" points=1
Exercise(
    given={"word": "BALLOON"},
    hints=[
        (
            "What do I type?",
            "In the answer cell, delete the three dots, type a number in their place, and press Shift+Enter. Then run the check cell again.",
        ),
        (
            "What counts as a step?",
            "Each letter written is one step, and a letter that occurs twice is written twice. The end token is one more.",
        ),
    ],
    mistakes=[
        Mistake(
            len,
            "That leaves out the end token. Saying “stop” is a step too.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(word) + 2,
            "That counts the start token, which is fed to the model but never predicted by it.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(set(word)) + 1,
            "That counts each different letter once, but a repeated letter takes a step each time.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(set(word)),
            "That counts each different letter once. Every letter takes a step, and so does the end token.",
        ),
    ],
    also_right=float(len([*"BALLOON", "end"])),
)

# %% [markdown]
# Your notebooks are the only record of your work, so save them (Ctrl+S, or ⌘S on a Mac). To see
# what is done and what is next, run `python start.py check` in the course's folder, or
# `course check` in a terminal inside JupyterLab.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why can the teacher not help at inference?",
        right=3,
        choices=[
            (
                "Looking up the true tokens would be too slow",
                "Speed is not the obstacle. Think about where the true tokens came from in training.",
            ),
            (
                "The weights no longer change",
                "They do not, but feeding a token needs no change of weights. What is missing?",
            ),
            (
                "Nobody knows the true tokens",
                "Producing them is the model's job, so the only previous token to hand is the model's own.",
            ),
        ],
    ),
    MultipleChoice(
        "What does a model trained only with teacher forcing never get to practise?",
        right=1,
        choices=[
            (
                "Carrying on after a mistake of its own",
                "Every prefix that it was trained on was a true one.",
            ),
            (
                "Predicting the first token, with no prefix to go on",
                "The first step is fed the start token in training and at inference alike.",
            ),
            (
                "Being wrong",
                "It is wrong all the time in training, and pays for it in loss. It just never sees what comes of it.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Under teacher forcing, each step is fed the previous token of the ground truth.
# - At inference, each step is fed the model's own.
# - Exposure bias is that difference: the model never practises on its own mistakes.
#
# ## Further reading
#
# - Williams and Zipser (1989), *A Learning Algorithm for Continually Running Fully Recurrent Neural
#   Networks*. It describes the method, and calls it teacher forcing.
# - Ranzato et al. (2015, arXiv 1511.06732), *Sequence Level Training with Recurrent Neural
#   Networks*. It gave exposure bias its name.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
