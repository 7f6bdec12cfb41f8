# %% [markdown]
# # 22 · Mock exam
#
# **What can you do with no hints, and no check that says Right?**
#
# A mock exam covers all four units. It has sums by hand, results to read, functions to write,
# programs to mend, and a claim to answer. Each one that you draw has new numbers and another mix of
# questions. The lesson takes about <!--time 22-->75 minutes<!---->, and keep a calculator at hand.
#
# 1. Run the two cells below, and press the button. It writes a new notebook beside this one.
# 2. Sit that paper with the lessons closed. Its checks tell you only whether an answer has the
#    right form.
# 3. Press the button at its foot. You get your mark, the working for every answer, and the lessons
#    to revisit.
#
# Nobody else sees the result. The answers are in the folder `mock-keys`, so leave that closed, and
# leave it beside the paper.

# %%
import course_utils as course

course.keep_your_work()

# %%
course.mock_exam()

# %% [markdown]
# Revisit the lessons that it names, wait a few days, and then draw another. For shorter practice,
# use the drills of lessons [07](../1-by-hand/07-self-test.ipynb),
# [10](../2-train/10-real-words.ipynb), [14](../3-diagnose/14-clinic.ipynb) and
# [19](19-reward.ipynb).
