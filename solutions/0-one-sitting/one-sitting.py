# %% [markdown]
# # Teacher forcing in one sitting
#
# **Why can a model pass every test in training, and then fail when you use it?**
#
# You will train a small model, watch it fail, find the reason, and cure it in two ways. You need
# some Python and logarithms, but no machine learning. The lesson takes about <!--time one-sitting-->90 minutes<!---->.
#
# Click the grey cell below and press **Shift+Enter** to run it. Go on in this way from top
# to bottom. You can skip any exercise.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, models, plots, slider

course.keep_your_work()

# %% for_specs=true
import math

from course_utils.arithmetic import sequence_loss, step_losses
from course_utils.assess import THREE_DECIMALS, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## 1. The problem
#
# A language model writes one **token** at a time. A token is a word, a letter or another small
# piece. At each **step**, the model reads the tokens so far, which are called the **prefix**. It then
# gives a probability to every token that could come next.
#
# DistilGPT-2 is a real language model that chooses among 50,000 tokens. The bars show its predictions
# for a given sentence. The first words are hard to predict, but the model often predicts the later
# words well. Then the model writes by itself: it takes its likeliest token, reads that token, and goes
# on.
# **Move the slider. What goes wrong when the model writes?**

# %%
stored = models.stored_repetition()


def show_sentence(number):
    return plots.predicts_and_writes(stored[number - 1])


explore(show_sentence, number=slider("sentence", 11, low=1, high=12, step=1))

# %% [markdown] slide=true
# ## It predicts well, and it writes badly
#
# {output}
#
# Ask: What is different about the model's input in the two halves?
#
# Notes: Minutes 0 to 5. Define token, step and prefix. A blind guess among about 50,000 tokens would give
# each one 0.00002. This is one of the better predicted of twelve stored sentences, and the model
# repeats itself after all twelve. Do not blame the training yet. We return to this at the end.

# %% [markdown]
# The model repeats itself. Predicting a true text and writing your own text are different jobs, and a
# model is usually trained for only the first.
#
# ## 2. The loss, and the teacher
#
# A model is a formula with adjustable numbers in it, called **weights**. To **train** it, we show it
# examples with known answers, and change the weights a little at a time to make a penalty smaller.
# That penalty is the **loss**.
#
# If the model gives the probability $p$ to the true next token, the loss of that step is
# $-\log p$, with the natural logarithm. **Which adds more loss: lowering $p$ from 0.9 to 0.8, or
# from 0.11 to 0.01?**

# %%
explore(plots.loss_curve, p=slider("p", 0.9, low=0.01))

# %% [markdown] slide=true
# ## The loss of a step is −log p
#
# {output}
#
# Ask: Which costs more: p falling from 0.9 to 0.8, or from 0.11 to 0.01?
#
# Notes: Minutes 5 to 9. Here p is the probability that the model gives to the true token. The second
# fall costs far more, because the curve is steep near zero. Training changes the weights to make
# the loss smaller.

# %% [markdown]
# The second change adds far more loss. The loss is large when the model is sure of a wrong token.
#
# The probability of a whole sequence is the product of the probabilities of its steps. A logarithm
# turns a product into a sum, so the loss of a sequence is the sum of the losses of its steps.
#
# ### Exercise: write the loss
#
# *Code · 5 minutes · 2 points.* `p` is a numpy array with one probability for each step. Return the
# loss of the whole sequence. `np.log(p)` takes the logarithm of every entry, and `np.sum` adds
# entries up.
#
# Replace the three dots with your answer. Then run the cell and the check below it.


# %% answer="word_loss"
def word_loss(p):
    ### BEGIN SOLUTION
    # Take minus the logarithm of each probability, and add the results.
    return np.sum(-np.log(p))
    ### END SOLUTION


# %% spec="word_loss" points=2
Exercise(
    cases=[{"p": [0.5]}, {"p": [0.9, 0.4]}, {"p": [0.6, 0.8, 0.1]}],
    draw=lambda d: {"p": d.table(d.probability, d.size)},
    hidden=[{"p": [0.35, 0.72, 0.91, 0.08]}, {"p": [1.0, 0.27]}],
    hints=[
        ("Where do I start?", "`-np.log(p)` is an array that holds the loss of each step."),
        (
            "How do I get one number?",
            "Pass the array of losses to `np.sum`, and return the result.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_TOTAL,
        Mistake(
            step_losses,
            "These are the losses of the single steps. Add them up to get the loss of the sequence.",
        ),
    ],
    also_right=lambda p: -math.log(math.prod(p)),
    tolerance=7 * THREE_DECIMALS,
)

# %% [markdown]
# We **feed** each step one token as its input. Suppose that the right output is HELLO, but the model
# says A at step 2. Which token should we feed to step 3: the true E, or the model's own A?
#
# ![Two runs of a model that should write HELLO. Both say A at step 2. The forced run goes on with L, L, O. The self-fed run goes on with P, P, Y.](attachment:teacher_forcing.png)
#
# Training normally feeds the true token, whatever the model said. This is **teacher forcing**, and
# we call the upper row a **forced** run. It has two advantages:
#
# - **Every step is useful practice.** An untrained model writes nonsense, and it would learn little
#   by continuing its own nonsense.
# - **It is fast.** All the inputs are known in advance, so no step waits for a token to be chosen.
#
# When we use the trained model, nobody knows the true tokens. The model must read its own tokens, as
# in the lower row. We call that a **self-fed** run, and papers call it *free running*. So the model
# trains on true prefixes, but later reads prefixes that it wrote itself. This mismatch is called
# **exposure bias**.

# %% [markdown] slide=true
# ## Which token do we feed to the next step?
#
# ![A forced run and a self-fed run of a model that should write HELLO](attachment:teacher_forcing.png)
#
# Ask: Why can we not use the upper row after training?
#
# Notes: Minutes 9 to 13. The upper row is a forced run, and the lower row is a self-fed run. After
# training, nobody knows the true tokens.

# %% [markdown] slide=true
# ## Teacher forcing
#
# - In training, every step is fed the **true** previous token.
# - Every step is useful practice, and no step waits for another.
# - In use, every step is fed the model's **own** previous token.
# - This mismatch is called **exposure bias**.
#
# Notes: Minutes 13 to 15. Stress that teacher forcing is the normal way to train, for good reasons.
# Every model that is trained in this way has the mismatch. How much harm it does must be measured.

# %% [markdown]
# ## 3. What one wrong token costs
#
# Here is an imagined model that spells HELLO in both kinds of run, with the same weights. In the
# self-fed run it **samples**, which means that it draws each letter at random according to its
# probabilities. At step 2 it is unlucky and draws A.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | true letter | H | E | L | L | O |
# | $p$ of the true letter, forced | 0.7 | 0.8 | 0.9 | 0.85 | 0.95 |
# | $p$ of the true letter, self-fed | 0.7 | 0.8 | 0.6 | 0.35 | 0.2 |
#
# Run the next cell, and click your guess.

# %% forecast="sitting-cascade"
MultipleChoice(
    "The forced run has a total loss of about 0.9. How large is the total loss of the self-fed run?",
    right=3,
    choices=[
        (
            "About the same",
            "Three of the five probabilities are lower, so three losses are higher.",
        ),
        (
            "About twice as large",
            "Step 5 alone costs almost twice as much as the whole forced run.",
        ),
        ("About four times as large", "The last two steps are on the steep part of the curve."),
    ],
)

# %%
p_forced = np.array([0.7, 0.8, 0.9, 0.85, 0.95])
p_self_fed = np.array([0.7, 0.8, 0.6, 0.35, 0.2])
plots.loss_bars(p_forced, p_self_fed, "HELLO")

# %% [markdown] slide=true
# ## One wrong token, read back
#
# {output}
#
# Ask: The model drew a wrong letter at step 2. Why are the two bars of step 2 equal?
#
# Notes: Minutes 15 to 21. These probabilities are imagined. Both runs were fed H at step 2, so they
# predict the same there. The wrong letter is first read at step 3. The self-fed total minus the
# forced total is the loss gap. Let the room work it out from the title.

# %% [markdown]
# The two bars of step 2 are equal, because both runs had read the same H. The wrong letter costs nothing
# extra until step 3 reads it. The model has not practised on the prefix HA, so it becomes less sure
# and makes more errors. When one error makes the next error likelier, we say that errors **compound**.
#
# To measure the harm, subtract the forced loss from the self-fed loss. We call the result the **loss gap**.

# %%
loss_of = course.yours_or_ours("word_loss")  # your function, or ours until yours is right
forced_loss, self_fed_loss = loss_of(p_forced), loss_of(p_self_fed)
print(f"loss gap: {self_fed_loss:.3f} - {forced_loss:.3f} = {self_fed_loss - forced_loss:.3f}")

# %% [markdown]
# ### Exercise: a gap by hand
#
# *By hand · 4 minutes · 1 point.* A model spells DOG. In the forced run, the three true letters have
# $p$ = 0.7, 0.9 and 0.75. In the self-fed run, they have $p$ = 0.7, 0.4 and 0.25. Set `dog_gap` to the
# loss gap, with three decimals.

# %% answer="dog_gap"
### BEGIN SOLUTION
# Subtract the total of the forced run from the total of the self-fed run.
# By hand: (0.357 + 0.916 + 1.386) - (0.357 + 0.105 + 0.288) = 1.909
dog_gap = -np.log([0.7, 0.4, 0.25]).sum() + np.log([0.7, 0.9, 0.75]).sum()
### END SOLUTION

# %% spec="dog_gap" points=1
Exercise(
    given={"p_forced": [0.7, 0.9, 0.75], "p_self_fed": [0.7, 0.4, 0.25]},
    hints=[
        (
            "Where do I start?",
            "Work out the total loss of each run. The first step costs −log 0.7 = 0.357 in both runs.",
        ),
        ("Which total do I subtract?", "The gap is the self-fed total minus the forced total."),
    ],
    mistakes=[
        *mistakes.IN_A_GAP,
        Mistake(
            lambda forced, own: sequence_loss(forced),
            "Your answer is the forced loss alone. Subtract it from the self-fed loss.",
        ),
        Mistake(
            lambda forced, own: sequence_loss(forced) + sequence_loss(own),
            "Your answer adds the two losses. The gap is their difference, so check your signs and brackets.",
        ),
    ],
    also_right=(0.916 + 1.386) - (0.105 + 0.288),
    tolerance=4 * THREE_DECIMALS,
)

# %% [markdown]
# ## 4. Taking the teacher away
#
# We could let the model practise on its own tokens during training. Before each step, we toss a coin.
# With probability **ε** (epsilon), the step is fed the true previous token. Otherwise it is fed the
# model's own previous token. So ε = 1 is teacher forcing, and ε = 0 is fully self-fed. Only the input
# changes: the loss is always measured against the true token.
#
# To toss the coin, we draw a number between 0 and 1. If the number is below ε, we feed the true token.
#
# Suppose that a step has a loss of 0.9 after the true token, and 1.6 after the model's own token. The step's
# average loss over many tosses is the **expected loss**, $\varepsilon \times 0.9 + (1 - \varepsilon)
# \times 1.6$.
# **Lower ε. The loss rises, but has the model become worse?**


# %%
def show_coins(epsilon):
    return plots.coin_tosses(epsilon, loss_if_true=0.9, loss_if_own=1.6)


explore(show_coins, epsilon=slider("ε", 0.5, step=0.05))

# %% [markdown] slide=true
# ## A coin chooses each input
#
# {output}
#
# Ask: We lower ε and the loss rises. Has the model become worse?
#
# Notes: Minutes 21 to 26. ε is the probability that a step is fed the true token. The loss is always
# measured against the true token. The model has not changed, but its task is harder. Lowering ε
# during training is called scheduled sampling.

# %% [markdown]
# The weights have not changed, so the model is no worse. Its task has become harder.
#
# People usually begin at ε = 1 and lower ε as the model improves. This method is called **scheduled
# sampling**. Here is one schedule. An *epoch* is one pass through the training examples.

# %%
for epoch in (0, 30, 50, 60):
    print(f"epoch {epoch:2}: ε = {max(0.5, 1 - 0.01 * epoch):.2f}")

# %% [markdown]
# ### Exercise: the line that decides
#
# *Code · 5 minutes · 2 points.* Return the token that the next step should be fed. The coin has already
# been tossed, so `coin` is one number between 0 and 1.


# %% answer="next_input"
def next_input(true_token, own_token, coin, epsilon):
    ### BEGIN SOLUTION
    # A random number between 0 and 1 is below epsilon with probability epsilon.
    return true_token if coin < epsilon else own_token
    ### END SOLUTION


# %% spec="next_input" points=2
def next_input_another_way(true_token, own_token, coin, epsilon):
    if coin > epsilon:
        return own_token
    return true_token


def a_toss(d):
    true_token, own_token = d.some(range(-1, 9), 2)
    # The half keeps a coin from being equal to ε, where either token would be right.
    coin = (d.whole(0, 99) + 0.5) / 100
    return {
        "true_token": true_token,
        "own_token": own_token,
        "coin": coin,
        "epsilon": d.probability(),
    }


Exercise(
    cases=[
        {"true_token": 3, "own_token": 8, "coin": 0.2, "epsilon": 0.9},
        {"true_token": 3, "own_token": 8, "coin": 0.7, "epsilon": 0.4},
        {"true_token": 5, "own_token": 2, "coin": 0.8, "epsilon": 1},
        {"true_token": 5, "own_token": 2, "coin": 0.1, "epsilon": 0},
    ],
    draw=a_toss,
    hidden=[
        {"true_token": 11, "own_token": 14, "coin": 0.63, "epsilon": 0.71},
        {"true_token": 17, "own_token": 12, "coin": 0.26, "epsilon": 0.15},
        {"true_token": 13, "own_token": 19, "coin": 0.12, "epsilon": 0.33},
    ],
    hints=[
        ("Where do I start?", "Use `if` to compare `coin` with `epsilon`."),
        (
            "Which token goes where?",
            "At ε = 1, every coin is below ε, and every step must be fed the true token.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda true, own, coin, epsilon: own if coin < epsilon else true,
            "The two tokens have changed places. A coin below ε chooses the true token.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: true,
            "Your answer always feeds the true token. A coin above ε should choose the model's own token.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: own,
            "Your answer always feeds the model's own token. A coin below ε should choose the true token.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: true if coin < 0.5 else own,
            "Your answer compares the coin with 0.5. Compare it with `epsilon`.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: true if coin < 1 - epsilon else own,
            "Your answer chooses the true token with probability 1 − ε. It should do so with probability ε.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: true if coin > 1 - epsilon else own,
            "Your answer has the right probability, but our rule is that a coin below ε chooses the true token.",
        ),
        Mistake(
            lambda true, own, coin, epsilon: epsilon * true + (1 - epsilon) * own,
            "Your answer mixes the two tokens. Return one of them, and let the coin choose which.",
        ),
    ],
    also_right=next_input_another_way,
)

# %% [markdown]
# ## 5. Train a model, and watch it fail
#
# We chose the next task because it shows the problem clearly.
#
# A camera films a traffic light in clips of 40 frames. The light is green (+1) or red (−1). From one
# frame to the next, it keeps its colour with probability 0.95. For each frame, the camera gives a
# number, called its *reading*. The reading is the true colour plus a random error, called *noise*. The
# noise has a typical size of 2. The
# model must report the colour in every frame, so each frame is a step and
# each colour is a token.
#
# The model has two weights. One says how much the model trusts the camera. The other says how much it
# trusts the *last
# token*, which is the token that it was just fed.
#
# $$\text{score} = w_\text{camera} \times \text{reading} + w_\text{last} \times \text{last token}$$
#
# A positive score means that green is likelier than red. A score of $\log n$ means that green is $n$
# times as likely. In this lesson, a **decoder** is
# a rule that picks a token. Ours is **greedy**: it picks the likelier colour.


# %%
def run_forced(camera, light, w_camera, w_last):
    said = []
    last = 0  # the first frame has no token before it
    for t in range(len(camera)):
        score = w_camera * camera[t] + w_last * last
        colour = 1 if score > 0 else -1
        said.append(colour)
        last = light[t]  # the teacher supplies the true colour
    return said


# %% [markdown]
# We train with teacher forcing, and then test on 2,000 new clips. A test on examples that training
# never saw is called **validation**. It is usually forced too. The **accuracy** is the share of frames
# that are right. We compare with a simple method, *camera alone*, which says green whenever the reading
# is positive. The figure shows three clips that we chose as typical.

# %%
weights = models.train_light(epsilon=1)
print(f"w_camera = {weights.camera:.2f}, w_last = {weights.last:.2f}")

clips = models.light_clips()
forced = np.array(
    [
        run_forced(camera, light, *weights)
        for camera, light in zip(clips.camera, clips.light, strict=True)
    ]
)
plots.light_strips(
    "In validation, the model is far better than the camera", clips, {"forced": forced}
)

# %% [markdown] slide=true
# ## A traffic light and a noisy camera
#
# {output}
#
# score = w_camera × reading + w_last × last token
#
# Notes: Minutes 26 to 31. We chose this task because it shows the problem clearly. Green is +1 and red
# is −1. The light keeps its colour with probability 0.95. The model has two weights, and reports green
# if its score is above zero. It was trained with teacher forcing. Ask whether they would ship it.

# %% [markdown]
# That looks like a good model. But on a real street there is no teacher.
#
# ### Exercise: the self-fed run
#
# *Code · 14 minutes · 2 points.* Write `run_alone`. It is like `run_forced`, but it does not get the true
# light. Each frame must be fed the colour that the model reported for the frame before. Return the
# list of reported colours.


# %% answer="run_alone"
def run_alone(camera, w_camera, w_last):
    ### BEGIN SOLUTION
    said = []
    last = 0
    for reading in camera:
        score = w_camera * reading + w_last * last
        # The model's own report becomes the input of the next frame.
        last = 1 if score > 0 else -1
        said.append(last)
    return said
    ### END SOLUTION


# %% spec="run_alone" points=2
def feeding(token_after, first=0):
    """A run in which each frame is fed `token_after(reading, score)` of the frame before."""

    def run(camera, w_camera, w_last):
        scores, last = [], first
        for reading in camera:
            scores.append(w_camera * reading + w_last * last)
            last = token_after(reading, scores[-1])
        return np.where(np.array(scores) > 0, 1, -1)

    return run


def own_colour(reading, score):
    return np.sign(score)


def a_clip(d):
    # Odd thousandths and even hundredths never make a score of exactly 0.
    camera = d.table(lambda: round(d.number(-3, 3) + 0.003, 3), d.size + 2)
    return {"camera": camera, "w_camera": d.pick([0.5, 1, 2]), "w_last": d.number(0.4, 2)}


Exercise(
    cases=[
        {"camera": [-0.4], "w_camera": 1, "w_last": 2},
        {"camera": [0.3, -1.0], "w_camera": 1, "w_last": 2},
        {"camera": [1.5, -0.5, -0.5, -3.0, 1.5, 1.5], "w_camera": 0.5, "w_last": 1},
    ],
    draw=a_clip,
    hidden=[
        {"camera": [0.2, -0.7, -0.6, -0.9, -2.4, 0.8, 0.9, 2.2], "w_camera": 1, "w_last": 1.3},
        {"camera": [-0.3, 1.1, 5.0, -2.6, -0.2, 0.1], "w_camera": 0.6, "w_last": 1.2},
    ],
    hints=[
        (
            "Where do I start?",
            "Delete the line with the dots, and paste the lines that are inside `run_forced`. Only one line has to change.",
        ),
        (
            "Which line changes?",
            "The line that uses `light[t]`. In its place, feed the colour that the model has just reported.",
        ),
    ],
    mistakes=[
        Mistake(
            feeding(lambda reading, score: 0),
            "The last token stays 0 in every frame. Inside the loop, set `last` to the reported colour.",
        ),
        Mistake(
            feeding(lambda reading, score: score),
            "Your answer feeds the score to the next frame. Feed the colour, which is 1 or −1.",
        ),
        Mistake(
            feeding(lambda reading, score: reading),
            "Your answer feeds the camera's reading to the next frame. Feed the colour that the model reported.",
        ),
        Mistake(
            feeding(lambda reading, score: np.sign(reading)),
            "Your answer feeds the sign of the camera's reading. Feed the colour that the model reported.",
        ),
        Mistake(
            feeding(own_colour, first=1),
            "The first frame is fed green. It has no token before it, so begin with `last = 0`.",
        ),
        Mistake(
            lambda camera, w_camera, w_last: run_alone(camera[:1], w_camera, w_last),
            "Your answer stops after the first frame. Put `return` after the loop, and not inside it.",
        ),
    ],
    also_right=feeding(own_colour),
)

# %% forecast="sitting-alone"
MultipleChoice(
    "The same weights now run with no teacher. How accurate will the model be?",
    right=3,
    choices=[
        (
            "Almost as accurate as in validation",
            "That would be so if it did not depend on the teacher.",
        ),
        (
            "Somewhere between the camera alone and validation",
            "That is a natural guess, because the model has the camera and a memory too. But its memory does harm.",
        ),
        ("Less accurate than the camera alone", "It is only a little better than guessing."),
    ],
)

# %% [markdown] slide=true
# ## Now take the teacher away
#
# {output}
#
# Notes: Minutes 31 to 33. Take a show of hands before you go on.

# %%
run = course.yours_or_ours("run_alone")
self_fed = np.array([run(camera, *weights) for camera in clips.camera])


def show_clips(first):
    title = "With no teacher, the same model is worse than the camera alone"
    return plots.light_strips(title, clips, {"forced": forced, "self-fed": self_fed}, first)


explore(show_clips, first=slider("first clip shown", 58, low=1, high=100, step=3))

# %% [markdown] slide=true
# ## The best in validation, the worst in use
#
# {output}
#
# Ask: What does the self-fed run do when the light changes? What does the forced run do?
#
# Notes: Minutes 33 to 38. The self-fed run keeps its first colour. The forced run misses every change
# too, but the teacher corrects it one frame later. The model has learned to copy the last token.

# %% [markdown]
# **Look at more clips. What does each run do when the light changes?**
#
# The self-fed run hardly ever changes its colour. The forced run misses the changes too, but the
# teacher corrects it one frame later, so only one frame is wrong each time.
#
# The weights explain why. After green, the score is about 0.5 × reading + 3. Only a reading below −6
# would make the model say red, and that is rare. The model has learned a **shortcut**: copy the last
# token. Copying a true token is almost always right. But a model that copies its own token only repeats
# its first guess.
#
# ### Exercise: measure the gap
#
# *Code · 5 minutes · 2 points.* All three arguments are numpy arrays of colours, of the same shape. Return
# the **accuracy gap**, which is the forced accuracy minus the self-fed accuracy.
# `np.mean(a == b)` is the share of places at which the arrays `a` and `b` agree.


# %% answer="light_gap"
def light_gap(light, forced, self_fed):
    ### BEGIN SOLUTION
    # Compare each run with the true light, and then subtract.
    return np.mean(forced == light) - np.mean(self_fed == light)
    ### END SOLUTION


# %% spec="light_gap" points=2
def three_runs(d):
    rows = d.whole(1, 3)
    return {
        name: d.table(lambda: d.pick([-1, 1]), rows, d.size + 3)
        for name in ("light", "forced", "self_fed")
    }


Exercise(
    cases=[
        {"light": [1, 1, -1, -1], "forced": [1, 1, 1, -1], "self_fed": [1, 1, 1, 1]},
        {"light": [-1, 1, 1, 1, 1], "forced": [-1, -1, 1, 1, 1], "self_fed": [1, 1, -1, -1, -1]},
    ],
    draw=three_runs,
    hidden=[
        {
            "light": [[1, 1, -1], [-1, -1, -1]],
            "forced": [[1, 1, 1], [-1, -1, -1]],
            "self_fed": [[-1, -1, -1], [1, -1, 1]],
        },
        {"light": [1, -1, 1], "forced": [-1, 1, 1], "self_fed": [1, -1, 1]},
    ],
    hints=[
        ("Where do I start?", "The accuracy of the forced run is `np.mean(forced == light)`."),
        (
            "What comes next?",
            "Find the accuracy of the self-fed run in the same way, and subtract it.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda *runs: -light_gap(*runs),
            "You subtracted in the wrong order. Take the forced accuracy minus the self-fed accuracy.",
        ),
        Mistake(
            lambda *runs: 100 * light_gap(*runs),
            "Your answer is a percentage. Keep each accuracy between 0 and 1.",
        ),
        Mistake(
            lambda light, forced, own: np.sum(forced == light) - np.sum(own == light),
            "Your answer counts the frames. An accuracy is a share of the frames, so use `np.mean`.",
        ),
        Mistake(
            lambda light, forced, own: np.mean(forced != own),
            "Your answer compares the two runs with each other. Compare each run with the true light.",
        ),
        Mistake(
            lambda light, forced, own: np.mean(forced == own),
            "Your answer is how often the two runs agree. Compare each run with the true light, and subtract.",
        ),
    ],
    also_right=lambda light, forced, own: (
        ((own != light).sum() - (forced != light).sum()) / light.size
    ),
)

# %%
gap = course.yours_or_ours("light_gap")
print(f"accuracy gap: {gap(clips.light, forced, self_fed):.3f}")

longer = models.train_light(epsilon=1, updates=3000)
print(f"after ten times the training: w_camera = {longer.camera:.2f}, w_last = {longer.last:.2f}")
print(f"log 19 = {np.log(19):.2f}")

# %% [markdown]
# More training does not help. The light is 19 times as likely to keep its colour as to change it (0.95
# against 0.05). So
# the ideal $w_\text{last}$ for a forced run is $\log 19$, and training has already found it. But the
# model's own tokens do not deserve that much trust.
#
# **Turn $w_\text{last}$ down by hand. Which value is best for the self-fed run? What happens to the
# forced run?**


# %%
def show_trust(w_last):
    runs = models.light_runs((weights.camera, w_last), clips)
    return plots.light_strips(f"The model with w_last set to {w_last:.1f}", clips, runs)


explore(show_trust, w_last=slider("w_last", 2.9, low=0, high=3, step=0.1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The self-fed accuracy is highest when $w_\text{last}$ is near 1. Training chose about three times as
# much. The larger value has the better forced accuracy, so forced validation would choose the wrong value.
#
# </details>
#
# ## 6. Two cures
#
# ### Cure 1: train on the model's own tokens
#
# Training can find the better weight too, if the model meets its own mistakes. We train again at ε = 0, with your `next_input` choosing every input.

# %%
cured = models.train_light(epsilon=0, next_input=course.yours_or_ours("next_input"))
title = f"Trained at ε = 0, the model lowers w_last from {weights.last:.2f} to {cured.last:.2f}"
plots.light_strips(title, clips, models.light_runs(cured, clips))

# %% [markdown] slide=true
# ## Cure 1: train on the model's own tokens
#
# {output}
#
# Ask: Which of our two models would forced validation choose?
#
# Notes: Minutes 38 to 42. The first model's trust in the last token was exactly right for the teacher's
# tokens, and about three times too high for its own. Longer training changes nothing. Forced validation
# would choose the first model, which is the wrong one. With a clear camera, the gap disappears.

# %% [markdown]
# Each move of the next two sliders trains a new model. **How much does ε = 0.5 help? Then set
# ε = 1 and lower the noise. When does the gap disappear?**


# %%
def train_and_show(epsilon, noise):
    w = models.train_light(epsilon, noise)
    new_clips = models.light_clips(noise=noise)
    title = f"At ε = {epsilon:.1f} and noise {noise:.1f}, training gives w_camera = {w.camera:.2f} and w_last = {w.last:.2f}"
    return plots.light_strips(title, new_clips, models.light_runs(w, new_clips))


explore(
    train_and_show,
    epsilon=slider("ε", 0.5, step=0.1, on_release=True),
    noise=slider("noise", 2, low=0.5, high=4, step=0.5, on_release=True),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Training at ε = 0.5 helps much less than training at ε = 0, because the last token is still usually
# true. At a noise of 0.5, the gap disappears. The readings are now reliable enough to correct a wrong
# last token. So teacher
# forcing does not always do harm.
#
# </details>
#
# ### Cure 2: keep both colours
#
# We can also keep the teacher-forced weights, and change the decoder. The greedy decoder turns "probably
# green" into "green", and forgets its doubt. A better decoder keeps a probability for each colour, and
# updates both at every frame. One red reading is not enough to change this decoder's answer, but
# several red readings are enough.


# %%
def p_green(reading, last):
    score = weights.camera * reading + weights.last * last
    return 1 / (1 + np.exp(-score))  # turns a score into a probability


greedy, belief = 1, 1.0  # both decoders begin sure of green
for reading in [-2] * 7:  # and then every reading suggests red
    greedy = 1 if p_green(reading, greedy) > 0.5 else -1
    belief = belief * p_green(reading, 1) + (1 - belief) * p_green(reading, -1)
    print(f"greedy says {greedy:+}, and the better decoder is {belief:.0%} sure of green")

# %% [markdown]
# We compare all the methods in five runs. We know how the clips are made,
# so we can also build the best possible method. It uses only the current and earlier readings.

# %% forecast="sitting-limit"
MultipleChoice(
    "Validation promised 94%. With no teacher, how accurate can the best possible method be?",
    right=2,
    choices=[
        (
            "It can reach 94% too",
            "The teacher tells the model the true colour of the previous frame. The camera cannot supply that.",
        ),
        (
            "It stays below 85%",
            "Part of the 94% came from the teacher's knowledge, and no method can replace that.",
        ),
    ],
)

# %%
accuracies = {}
for seed in range(5):  # a seed fixes the random numbers of one run
    test = models.light_clips(seed=seed)
    taught = models.train_light(epsilon=1, seed=seed)
    taught_longer = models.train_light(epsilon=1, seed=seed, updates=3000)
    self_taught = models.train_light(epsilon=0, seed=seed)
    methods = {
        "teacher forcing, tested with the teacher": models.light_runs(taught, test)["forced"],
        "teacher forcing, self-fed": models.light_runs(taught, test)["self-fed"],
        "ten times the training, self-fed": models.light_runs(taught_longer, test)["self-fed"],
        "the camera alone": np.sign(test.camera),
        "cure 1: trained at ε = 0": models.light_runs(self_taught, test)["self-fed"],
        "cure 2: keeping both colours": models.keep_both_colours(taught, test),
        "the best possible with no teacher": models.best_possible(test),
    }
    for name, said in methods.items():
        accuracies.setdefault(name, []).append(np.mean(said == test.light))

plots.light_results("Both cures beat the camera alone in all five repeats", accuracies)

# %% [markdown] slide=true
# ## Cure 2: keep both colours
#
# - Keep the teacher-forced weights, and change the decoder.
# - Greedy decoding turns "60% sure of green" into "green".
# - Instead, predict once after green and once after red.
# - Average the two predictions, with shares of 60% and 40%.
#
# Ask: Can this decoder get back to the validation score?
#
# Notes: Minutes 42 to 43. Greedy decoding forgets its doubt at every frame. This decoder carries the
# doubt forward, so several weak readings can add up.

# %% [markdown] slide=true
# ## Both cures work, up to a limit
#
# {output}
#
# Ask: Why can no method reach the top bar?
#
# Notes: Minutes 43 to 45. The top bar uses the true colour of the
# last frame, which the camera cannot supply. The numbers are the lowest and highest of five runs.

# %% [markdown]
# Each cure removes more than half of the gap, and cure 2 is a little better than cure 1. No method can
# reach the top bar, because only the teacher knows the true colour of the previous frame.
#
# ### What the cures cost
#
# **Cure 2 must follow every possible prefix.** Our model remembers only one token, so two cases are
# enough. A language model reads its whole prefix. With 50,000 tokens, there are already 2.5 billion
# prefixes of two tokens. **Beam search** is a cheaper form of cure 2. It keeps only the few likeliest prefixes.
#
# **Cure 1 can teach nonsense.** Suppose that half of the training texts are "New York"
# and half are "Los Angeles". In one example, the true text is "Los Angeles". The model samples "New",
# which is an equally
# good start. At ε = 0 it is fed "New", and the true next word is still "Angeles". When the model is fed
# "New", how often is the true next word "Angeles"?

# %%
rng = np.random.default_rng(0)  # we simulate 100,000 training examples
true_first = rng.choice(["New", "Los"], size=100_000)
true_second = np.where(true_first == "New", "York", "Angeles")
own_first = rng.choice(["New", "Los"], size=100_000)
coins = rng.random(100_000)

for epsilon in (1, 0.5, 0):
    fed = np.where(coins < epsilon, true_first, own_first)  # next_input, for all of them at once
    share = np.mean(true_second[fed == "New"] == "Angeles")
    print(f"ε = {epsilon:.1f}: after New, it learns to say Angeles {share:.0%} of the time")

# %% [markdown] slide=true
# ## What the cures cost
#
# **Cure 2** must follow every prefix. Beam search keeps only a few.
#
# **Cure 1** can teach nonsense. Train on "New York" and "Los Angeles":
#
# {output}
#
# Ask: Why was this no danger for the traffic light?
#
# Notes: Minutes 45 to 48. The model samples New when the true text is Los Angeles, and the loss still
# demands Angeles. The light has one right answer, whatever the model said before. A text has many
# right answers, and the right next word depends on what was written.

# %% [markdown]
# At ε = 0 the model learns to ignore its first word, so it often writes "New Angeles". This can happen
# when a task has several right outputs. The right next word then depends on the word that the model
# chose. A clip of the light
# has only one right output.
#
# ### Written answer: advise a colleague
#
# *In words · 8 minutes · 2 points.* A colleague's model reads a noisy wrist sensor, and reports every
# minute whether a person is asleep. It is also fed the previous minute's *label*, asleep or awake. With
# true labels it is
# 97% accurate, and your colleague wants to promise that to customers. Advise your colleague in three or
# four sentences.
#
# *Rubric.* One point for explaining why 97% may mislead. One point for saying what to measure, and
# what to compare it with.

# %% [markdown] written="advise_on_sleep" points=2
# People seldom fall asleep or wake up, so a model can score 97% by copying the true previous label.
# Customers have no true labels, and a model that copies its own label may stay wrong for hours. I would
# measure its accuracy in a self-fed run on new nights, and compare that with a model that uses only
# the sensor. Only the self-fed accuracy should be promised.

# %% [markdown]
# ## 7. Before you leave
#
# A gap between the forced and the self-fed result can have four causes.
#
# | cause | how to recognise it | what helps | lesson |
# |---|---|---|---|
# | A harmless difference | The output is another right answer, such as "New York". | Count it as right. | [10](../2-train/10-real-words.ipynb) |
# | Missing information | Even the best possible method has the gap. | Report the self-fed result. | [12](../3-diagnose/12-does-it-help.ipynb) |
# | A shortcut | The self-fed accuracy rises if the model ignores the last token. | Try our two cures. | [13](../3-diagnose/13-transformers.ipynb) |
# | Compounding | Insert one error. The prefix is now unfamiliar, and more errors follow. | Train on examples that recover from errors. | [18](../4-cure/18-ask-the-expert.ipynb) |
#
# And what about DistilGPT-2? Its decoder was greedy too. With sampling, the same model almost never
# repeats a phrase. So a bad output alone does not prove that the training was at fault.

# %%
for way in ("greedy", "sampled"):
    repeats = np.mean([sentence[way]["repeats"] for sentence in stored])
    print(f"stored {way} outputs: {repeats:.0%} of the four-token phrases are repeats")

# %% [markdown] slide=true
# ## Back to the language model
#
# The weights are the same. Only the decoder differs:
#
# {output}
#
# A loop does not prove that the training was at fault.
#
# Notes: Minute 48. Greedy decoding takes the likeliest token, and sampling draws one at random. Try
# another decoder before you change the training.

# %% [markdown] slide=true
# ## Measure the gap, and then find its cause
#
# | cause | what helps |
# |---|---|
# | 1. A harmless difference | judging the output itself |
# | 2. Missing information | nothing: report the self-fed score |
# | 3. A shortcut | training on its own tokens, or a better decoder |
# | 4. Compounding | teaching the model what to do after an error |
#
# Ask: Which two causes did the traffic light show?
#
# Notes: Minutes 48 to 50. The light showed missing information and a shortcut. HELLO showed
# compounding. Writing New York for Los Angeles is a harmless difference.

# %% [markdown]
# ### Self-test

# %% self_test=true
[
    MultipleChoice(
        "In training at ε = 0.8, what happens at a step?",
        right=2,
        choices=[
            (
                "It is fed the model's own token 80% of the time",
                "ε is the probability of the true token. Remember that ε = 1 is teacher forcing.",
            ),
            (
                "It is fed the true token 80% of the time",
                "The coin chooses the input, and the loss always uses the true token.",
            ),
            (
                "Its loss uses the true token 80% of the time",
                "The loss always uses the true token. The coin changes only the input.",
            ),
        ],
    ),
    MultipleChoice(
        "Model A scores 96% forced and 60% self-fed. Model B scores 90% forced and 80% self-fed. Which should you use?",
        right=2,
        choices=[
            ("Model A", "Its 96% needs the true previous tokens, and nobody has those in use."),
            (
                "Model B",
                "A model in use is self-fed, so the self-fed accuracy is the one that counts.",
            ),
        ],
    ),
    MultipleChoice(
        "For which task is training at ε = 0 more dangerous?",
        right=1,
        choices=[
            (
                "Writing stories, where many different stories are good",
                "The model may begin a different story that is also good. But the loss still uses the next word of the training story.",
            ),
            (
                "Reporting from a noisy microphone whether a machine is on",
                "This is like the light. The true answer does not depend on what the model said before.",
            ),
        ],
    ),
]

# %% [markdown]
# ### Three things to remember
#
# - Teacher forcing feeds the true previous token in training. In use, a model reads its own token.
# - Forced validation can hide a bad model, so always measure a self-fed run too.
# - Training on the model's own tokens can cure a shortcut, but it can do harm when many outputs are right.
