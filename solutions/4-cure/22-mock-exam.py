# %% [markdown]
# # 22 · Mock exam
#
# **What can you do without hints or feedback?**
#
# This practice exam covers all four units. You will calculate by hand, interpret results, write and
# fix code, and reply to a claim. Most questions change from one exam to the next. You need a
# calculator. The lesson takes about <!--time 22-->75 minutes<!---->.
#
# 1. Run the two cells below, and press the button to create an exam notebook.
# 2. Answer its questions with the lessons closed. Its checks tell you only whether an answer has
#    the right format.
# 3. **Save the exam notebook**, and press *Finish* at the bottom. If you changed a cell but did not
#    run it, *Finish* warns you. Run the cell, save, and press
#    *Finish* again.
# 4. A new button, *Mark these answers*, appears. Press it. You get your mark, the solutions,
#    and a list of lessons to review.
#
# Nobody else sees your result. The folder `mock-keys` holds the answers, so do not open it. Keep
# that folder beside the exam notebook.

# %%
import course_utils as course

course.keep_your_work()

# %%
course.mock_exam()

# %% [markdown]
# Review the listed lessons, wait a few days, and then try another exam. For shorter practice, use
# the drills in lessons [07](../1-by-hand/07-self-test.ipynb), [10](../2-train/10-real-words.ipynb),
# [14](../3-diagnose/14-clinic.ipynb) and [19](19-reward.ipynb).
