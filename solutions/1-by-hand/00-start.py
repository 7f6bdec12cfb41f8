# %% [markdown]
# # 00 · Start here
#
# **Why can a program do well on its practice examples, and then write nonsense when you use it?**
#
# You will learn what teacher forcing is, and how the course works. You need some Python and
# logarithms. The lesson takes about <!--time 00-->20 minutes<!---->. The times in this course are
# estimates. We have not yet measured them with students.
#
# Click the grey cell below and press **Shift+Enter** to run it. Run every lesson's cells in this
# way, from top to bottom.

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
# A **model** is a program that makes predictions. **Training** improves the model by showing it
# examples with known answers. This way of making programs is called *machine learning*.
#
# A **decoder** is a model that writes a sequence one **token** at a time. A token may be a letter
# or a word. At each **step**, the decoder reads the previous token as its input. We say that it is
# **fed** that token. The decoder remembers all the tokens fed so far, which are called the
# **prefix**. It then predicts the next token. Predicting each token from the earlier tokens is
# called **autoregressive** prediction.
#
# The first step is fed a special *start* token. The last step predicts a special *end* token.
# (Papers call them BOS and EOS, for beginning and end of sequence.)
#
# The sequence that the decoder should write is the **target**, or **ground truth**. We call its
# tokens the *true* tokens. Here is an imagined decoder with the target HELLO, run in two ways.
#
# ![Two runs of a decoder that should write HELLO. Both say A at step 2. The forced run goes on with L, L, O. The self-fed run goes on with P, P, Y.](attachment:teacher_forcing.png)
#
# The upper row shows **teacher forcing**: each step is fed the true previous token, as if a teacher
# corrected every error. We call this a **forced** run. In the lower row, each step is fed the
# model's own previous token. We call this a **self-fed** run, and papers call it *free running*.
#
# The next cell asks for a **forecast**, which is your guess about a result. Forecasts are not
# graded. Guessing first helps you to remember the answer.

# %% forecast="flawless-outputs"
MultipleChoice(
    "A decoder gets the next token right 98% of the time, if its prefix has no error. The decoder writes many self-fed outputs of 100 tokens each. What fraction of these outputs have no error at all?",
    right=3,
    choices=[
        (
            "Nearly all",
            "A single step is nearly always right. But an output with no error needs 100 right steps in a row.",
        ),
        ("About half", "Half of the outputs already contain an error after about 35 steps."),
        (
            "About one in eight",
            "The probability of 100 right steps is 0.98 to the power 100, which is 0.13. So most outputs contain an error. The quality of such an output depends on what the decoder does after the error.",
        ),
    ],
)

# %% [markdown]
# Most decoders are trained with teacher forcing. Using a trained model is called **inference**. At
# inference nobody knows the true tokens, so the model must be self-fed.
#
# So the model trains on true prefixes, but later reads prefixes that it wrote itself. This
# difference is called **exposure bias**. It is one kind of **distribution shift**, which means that
# a model's inputs at inference are unlike its inputs in training.
#
# Exposure bias can do much harm, or almost none. It does harm when the model's own errors cause
# more errors. This course teaches you to measure the harm.
#
# | unit | you will | time |
# |---|---|---|
# | 1 · By hand, lessons 00 to 07 | solve eight small examples with a calculator | <!--time 1-by-hand-->4 hours<!----> |
# | 2 · Train, lessons 08 to 10 | build and train a model | <!--time 2-train-->5 hours<!----> |
# | 3 · Diagnose, lessons 11 to 14 | make models fail, and find the causes | <!--time 3-diagnose-->6 hours<!----> |
# | 4 · Cure, lessons 15 to 22 | write and test methods that fix the failures | <!--time 4-cure-->14 hours<!----> |
#
# ## Choose a route
#
# | route | what you do | time |
# |---|---|---|
# | **One sitting** | Learn the main idea in [one notebook](../0-one-sitting/one-sitting.ipynb). | <!--time one-sitting-->90 minutes<!----> |
# | **Unit 1 only** | Solve small problems by hand, in lessons 00 to 07. | <!--time 1-by-hand-->4 hours<!----> |
# | **The whole course** | Take all four units in order. | <!--time course-->29 hours<!----> |
#
# ## Check that everything works
#
# This tiny decoder counts by adding 1 to the number that it is fed. We make it write one wrong
# number. Move the slider, and check that the picture changes. **At which step does the error do the
# least harm to the self-fed run?**


# %%
def count_with_an_error(error_at):
    target = np.arange(1, 7)
    forced, self_fed = [], []
    for step in target:
        error = 2 if step == error_at else 0
        true_previous = step - 1
        own_previous = self_fed[-1] if self_fed else 0
        forced.append(true_previous + 1 + error)
        self_fed.append(own_previous + 1 + error)
    errors = np.sum(forced != target), np.sum(self_fed != target)
    title = f"Wrong tokens: {errors[0]} when forced, {errors[1]} when self-fed"
    return plots.two_runs(title, target, forced, self_fed)


explore(count_with_an_error, error_at=slider("error at step", 2, low=1, high=6, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# An error at the last step does the least harm, because no later step reads it.
#
# </details>
#
# If you see no slider, run the cells above again. A slider needs a running **kernel**, which is the
# Python process that runs the cells. If the kernel restarts, it forgets all your variables. To
# continue the lesson, choose **Run → Run All Above Selected Cell**.
#
# ## How an exercise works
#
# An exercise has an answer cell and a check cell. Replace the three dots with your answer, and run
# both cells. The check says *not attempted*, *crashed*, *wrong* or *right*, and explains common
# mistakes. Below the check, you can open hints and then the solution.
#
# - Type numbers with a decimal point and no quotes, such as `1.5`. You may also type a calculation.
# - Keep three decimal places in your calculations.
# - A function must `return` its result. Printing the result is not enough.
# - The lessons use numpy arrays, but you may write plain loops.
# - No exercise needs an earlier answer, so you can always continue.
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
            "Each letter written is one step, even if the same letter came earlier. Predicting the end token takes one more step.",
        ),
    ],
    mistakes=[
        Mistake(
            len,
            "Your answer leaves out the end token. Predicting the end token is a step too.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(word) + 2,
            "Your answer counts the start token. The model is fed the start token, but never predicts it.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(set(word)) + 1,
            "Your answer counts each different letter once, but a repeated letter takes a step each time.",
            see="Teacher forcing in one picture",
        ),
        Mistake(
            lambda word: len(set(word)),
            "Your answer counts each different letter once. A repeated letter takes a step each time, and the end token takes one more step.",
        ),
    ],
    also_right=float(len([*"BALLOON", "end"])),
)

# %% [markdown]
# Save your notebooks with Ctrl+S (⌘S on a Mac). Your answers to forecasts and to the self-test
# questions below are saved automatically. If the course is on your own computer, the terminal
# command `python start.py check` lists what you have finished.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why can we not use teacher forcing at inference?",
        right=3,
        choices=[
            (
                "Looking up the true tokens would be too slow",
                "Speed is not the problem. Think about where the true tokens came from in training.",
            ),
            (
                "The model has stopped learning",
                "The model has stopped learning, but we could still feed it any token. What information is missing?",
            ),
            (
                "Nobody knows the true tokens",
                "We use the model because we do not have the true tokens. The only previous token that we have is the one that the model wrote.",
            ),
        ],
    ),
    MultipleChoice(
        "A model is trained only with teacher forcing. What does it never practise?",
        right=1,
        choices=[
            (
                "Continuing after its own error",
                "In training, every prefix came from the ground truth, so no prefix contained an error by the model.",
            ),
            (
                "Predicting the first token of a sequence",
                "The model predicts the first token in every training example. The first step is fed the start token, both in training and at inference.",
            ),
            (
                "Making a wrong prediction",
                "The model often predicts a wrong token in training. But that wrong token is never fed to the next step.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - With teacher forcing, each step is fed the true previous token.
# - At inference, each step is fed the model's own previous token.
# - This difference is exposure bias: the model never practises continuing after its own errors.
#
# ## Further reading
#
# - Williams and Zipser (1989), *A Learning Algorithm for Continually Running Fully Recurrent Neural
#   Networks*, describes teacher forcing.
# - Ranzato et al. (2015), *Sequence Level Training with Recurrent Neural Networks*, gave exposure
#   bias its name. It is number 1511.06732 on arXiv, a website of research papers.
#
# The [glossary](glossary.md) explains the course's terms, and shows which terms we invented.
