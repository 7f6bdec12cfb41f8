# %% [markdown]
# # 15 · From an empty file
#
# **Could you build and train a sequence model yourself?**
#
# A *cure* is a method that reduces the harm of exposure bias. Each cure in this unit changes a few
# lines of training or decoding code. First you will write that code yourself, using only PyTorch.
# It has four pieces: the batch, the encoder, the decoder and the training loop. You will then
# measure how well your model does with and without teacher forcing.
#
# Look back at [lesson 08](../2-train/08-write-the-decoder.ipynb) only when you are stuck. The
# lesson takes about <!--time 15-->2 hours<!---->.

# %%
import random

import torch
from rapidfuzz.distance import Levenshtein
from torch import nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

import course_utils as course
from course_utils import explore, plots, slider, yours_or_ours

PAD, START, END = 0, 1, 2
course.keep_your_work()
torch.set_num_threads(1)  # a network this small runs best on one core

# %% for_specs=true
from course_utils.arithmetic.arguments import plain
from course_utils.assess import (
    THREE_DECIMALS,
    Advice,
    Exercise,
    Mistake,
    MultipleChoice,
    Wrong,
    mistakes,
)
from course_utils.assess.comparing import same

# %% [markdown]
# ## The data
#
# The model must read 5 to 9 letters from a to j, and write them in alphabetical order. The ids 0, 1
# and 2 are the padding, start and end tokens. The letters have the ids 3 to 12.

# %%
SYMBOLS = "_^.abcdefghij"  # padding, start, end, and the letters


def draw_pairs(count, chance):
    sources = [chance.choices(range(3, 13), k=chance.randint(5, 9)) for _ in range(count)]
    return [(source, [*sorted(source), END]) for source in sources]


def spell(ids):
    return "".join(SYMBOLS[token] for token in ids)


for source, target in draw_pairs(2, random.Random(0)):
    print(f"{spell(source):>9} → {spell(target):10} {target}")

# %% [markdown]
# ## The batch
#
# A network needs rows of equal length. PyTorch's `pad_sequence` takes a list of tensors, and adds
# zeros (our `PAD`) to the end of the short ones.

# %%
rows = [torch.tensor([5, 3, 4]), torch.tensor([7])]
print(pad_sequence(rows, batch_first=True))  # batch_first: each example is one row

# %% [markdown]
# ### Exercise: from pairs to tables
#
# *Code · 18 minutes · 2 points.* Write `make_batch`. Each item of `pairs` is a source and a target.
# Both are lists of ids, and the target ends in `END`. Return the three tensors of ids below, with
# one row for each pair. Pad the rows on the right, and add no more padding than you need.
#
# | | shape | holds |
# |---|---|---|
# | `source` | (B, S) | the sources |
# | `inputs` | (B, T) | what each step of the decoder is fed under teacher forcing |
# | `target` | (B, T) | the token that each step should predict |
#
# B is the number of pairs. S is the length of the longest source, and T is the length of the
# longest target. Where `target` is `PAD`, the token in `inputs` does not matter.


# %% answer="make_batch"
def make_batch(pairs):
    ### BEGIN SOLUTION
    def table(rows):
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    # The inputs are the targets, moved one step later. This line is the teacher forcing.
    inputs = [[START, *target[:-1]] for _, target in pairs]
    return table([s for s, _ in pairs]), table(inputs), table([t for _, t in pairs])
    ### END SOLUTION


# %% spec="make_batch" points=2
PAIRS_CHANGED = Advice(
    "Your code changes the lists in `pairs`, but those lists will be used again. Build new lists."
)


SECOND_END = Advice("The targets already end in `END`. Do not add another.")


def observe_batch(function, pairs):
    before = plain(pairs)
    tables = function(pairs)
    if not isinstance(tables, tuple | list) or len(tables) != 3:
        raise Wrong("Return three things, separated by commas: `source, inputs, target`.")
    if not all(isinstance(table, torch.Tensor) for table in tables):
        raise Wrong(mistakes.IDS_NOT_A_TENSOR)
    if any(table.is_floating_point() for table in tables):
        raise Wrong(mistakes.IDS_AS_FLOATS)
    if any(table.dtype != torch.long for table in tables):
        raise Wrong(mistakes.IDS_NOT_LONG)
    if plain(pairs) != before:
        raise Wrong(PAIRS_CHANGED)
    source, inputs, target = tables
    is_padding = make_batch(pairs)[2] == PAD
    if inputs.shape == is_padding.shape:
        inputs = inputs.masked_fill(is_padding, PAD)
    return source, inputs, target


def batch_with(fed=lambda t: [START, *t[:-1]], scored=list, **padding):
    def batch(pairs):
        sides = zip(*[(s, fed(t), scored(t)) for s, t in pairs], strict=True)
        options = {"batch_first": True} | padding
        return [pad_sequence([torch.tensor(row) for row in rows], **options) for rows in sides]

    return batch


def batch_in_place(pairs):
    tables = make_batch(pairs)
    pairs[0][1].insert(0, START)
    return tables


def make_batch_another_way(pairs):
    def table(rows):
        return torch.tensor([row + [PAD] * (max(map(len, rows)) - len(row)) for row in rows])

    source, target = map(table, zip(*pairs, strict=True))
    return source, torch.cat([torch.full((len(pairs), 1), START), target[:, :-1]], 1), target


def draw_some_pairs(d):
    def pair():
        return d.table(d.token, d.whole(1, d.size)), [*d.table(d.token, d.whole(1, d.size)), END]

    return {"pairs": d.table(pair, d.size + 1)}


Exercise(
    cases=[
        {"pairs": [([5, 3], [3, 5, END])]},
        {"pairs": [([4], [4, END]), ([9, 6, 7], [6, 7, 9, END])]},
    ],
    draw=draw_some_pairs,
    hidden=[{"pairs": [([8, 3, 12, 3], [3, 8, 2]), ([11], [5, 5, 7, 11, 2]), ([6, 4], [2])]}],
    hints=[
        (
            "Where do I start?",
            "Make three lists of rows: the sources, the inputs and the targets. Then turn each list into a table.",
        ),
        (
            "What are the inputs?",
            "The first step is fed `START`, and each later step is fed the true token of the step before. The last token of a target is never fed.",
        ),
        (
            "`pad_sequence` raises an error about a list",
            "Each row must be a tensor: `[torch.tensor(row) for row in rows]`.",
        ),
    ],
    mistakes=[
        Mistake(
            batch_with(fed=list),
            "The inputs equal the targets, so each step is fed the token that it should predict. Move the inputs one step later.",
        ),
        Mistake(
            batch_with(fed=lambda t: [START, *t]),
            "The inputs are one step too long. The last token of a target is never fed.",
        ),
        Mistake(
            batch_with(fed=lambda t: [START, *t[1:]]),
            "`START` has replaced the first token, and the other tokens have not moved. Put `START` before the first token, and drop the last token.",
        ),
        Mistake(batch_with(lambda t: [START, *t], lambda t: [*t, END]), SECOND_END),
        Mistake(
            batch_with(fed=lambda t: [START, *t], scored=lambda t: [START, *t]),
            "`START` belongs only in the inputs. Put it at the front of each input row, and drop that row's last token.",
        ),
        Mistake(
            batch_with(fed=lambda t: [*t[1:], PAD]),
            "Your code makes the inputs by moving the targets one step earlier. Move the targets one step later instead, and begin with `START`.",
        ),
        Mistake(
            batch_with(fed=lambda t: [PAD, *t[:-1]]),
            "Your inputs begin with `PAD`, but the first step must be fed `START`.",
        ),
        Mistake(
            batch_with(fed=lambda t: [t[-1], *t[:-1]]),
            "Your inputs begin with the end token, but the first step must be fed `START`.",
        ),
        Mistake(
            lambda pairs: [
                make_batch(pairs)[0],
                make_batch([(s, s) for s, _ in pairs])[1],
                make_batch(pairs)[2],
            ],
            "The inputs are made from the source. Make them from the target.",
        ),
        Mistake(
            batch_with(padding_value=END),
            "The rows are filled up with `END`. Fill them with `PAD`.",
        ),
        Mistake(
            lambda pairs: [*make_batch(pairs)[:2], batch_with(padding_value=END)(pairs)[2]],
            "The targets are filled up with `END`, so the loss would score the padding. Fill them with `PAD`.",
        ),
        Mistake(
            batch_with(padding_side="left"),
            "The padding comes before the tokens. It belongs at the end of each row.",
        ),
        Mistake(
            batch_with(batch_first=False),
            "In your tables, each example is a column. Pass `batch_first=True` to make each example a row.",
        ),
        Mistake(
            lambda pairs: [make_batch(pairs)[at] for at in (0, 2, 1)],
            "The order is `source, inputs, target`. You have swapped `inputs` and `target`.",
        ),
        Mistake(
            lambda pairs: [table.float() for table in make_batch(pairs)], mistakes.IDS_AS_FLOATS
        ),
        Mistake(lambda pairs: [table.int() for table in make_batch(pairs)], mistakes.IDS_NOT_LONG),
        Mistake(batch_in_place, PAIRS_CHANGED),
    ],
    also_right=make_batch_another_way,
    convert=list,
    observe=observe_batch,
    returns=["source", "inputs", "target"],
)

# %% [markdown]
# ## The encoder
#
# Our RNN is a **GRU** (gated recurrent unit). It is simpler than an LSTM, because its only memory
# is the hidden state. In this table of layers, V is the size of the vocabulary. W is the *width*:
# how many numbers a hidden state holds.
#
# | layer | input | output |
# |---|---|---|
# | `nn.Embedding(V, W)` | ids (B, T) | a vector for each id (B, T, W) |
# | `nn.GRU(W, W, batch_first=True)` | vectors (B, T, W), and an optional starting state (1, B, W) | two results: the hidden states of all steps (B, T, W), and the final state (1, B, W) |
# | `nn.Linear(W, V)` | hidden states (B, T, W) | logits (B, T, V) |
#
# A network is a subclass of `nn.Module`. Its `__init__` method stores each layer on `self`, where
# PyTorch finds the weights. Its `forward` method calls the layers.
#
# The encoder must summarise a source in one hidden state, called the *context*. Could we use the
# GRU's final state as the context?

# %% forecast="padded-context"
MultipleChoice(
    "A short source is padded, because its batch also holds a long source. Does the GRU reach the same final state as it would for the short source alone?",
    right=2,
    choices=[
        (
            "Yes: a GRU skips padding",
            "The GRU does not know that 0 is special. It reads `PAD` like any other token.",
        ),
        (
            "No: the GRU reads the padding too",
            "The amount of padding depends on the other rows of the batch, so the final state depends on them too. At inference, the model may get the same source alone, with no padding.",
        ),
        (
            "No: the rows of a batch are mixed",
            "Each row goes through the GRU by itself. The final state changes because the GRU reads that row's own padding.",
        ),
    ],
)

# %%
# demo: the same source, alone and padded
torch.manual_seed(0)
embed, read = nn.Embedding(13, 4), nn.GRU(4, 4, batch_first=True)
for ids in ([5, 3], [5, 3, PAD, PAD]):
    every_step, final = read(embed(torch.tensor([ids])))
    print(f"{spell(ids):4}  final state", final[0, 0].detach().numpy().round(2), end="")
    print("  after step 2", every_step[0, 1].detach().numpy().round(2))

# %% [markdown]
# ### Exercise: the encoder
#
# *Code · 21 minutes · 3 points.* Finish `Encoder`, with one embedding and one GRU. `forward` takes
# padded sources (B, S), and returns the context (1, B, W). The context of a row is the hidden state
# after its **last real token**, which is the last token that is not padding.


# %% answer="Encoder"
class Encoder(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        ### BEGIN SOLUTION
        self.embedding = nn.Embedding(vocabulary, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        ### END SOLUTION

    def forward(self, source):
        ### BEGIN SOLUTION
        hidden, _ = self.gru(self.embedding(source))  # (B, S, W)
        # A row with n real tokens has its last real token at position n - 1.
        last = (source != PAD).sum(dim=1) - 1
        return hidden[torch.arange(len(source)), last][None]
        ### END SOLUTION


# %% spec="Encoder" points=3
NO_LAYERS = Advice(
    "This network has no weights to train. Make each layer in `__init__`, and store it on `self`. A layer that is made in `forward` gets new random weights at every call.",
    see="The encoder",
)
STEPS_FIRST = Advice(
    "Without `batch_first=True`, the GRU expects the steps on the first axis and the examples on the second axis. Pass `batch_first=True` when you make the GRU.",
    see="The encoder",
)
NOT_FLOAT32 = Advice(
    "The result must have the type `torch.float32`, because the decoder's GRU needs that type. Do not convert the result.",
    see="The encoder",
)
CUT_OFF = Advice(
    "The values may be right, but no gradient can flow back through them. Look for code that stops the gradient, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`.",
    see="The encoder",
)


def with_known_weights(make, vocabulary, width, sizes):
    """Layers are found by their kind, so any names will do. `sizes` has each one's first weights."""
    network = make(vocabulary, width)
    if not isinstance(network, nn.Module):
        raise Wrong("Your class must be a subclass of `nn.Module`.")
    if not list(network.parameters()):
        code = type(network).forward.__code__
        raise Wrong(NO_LAYERS) if code.co_names else NotImplementedError
    generator = torch.Generator().manual_seed(0)
    for kind, size in sizes.items():
        layers = [layer for layer in network.modules() if isinstance(layer, kind)]
        if len(layers) != 1:
            raise Wrong(
                f"Your network needs one `nn.{kind.__name__}`, but it has {len(layers)}. Make each layer once, in `__init__`, and store it on `self`."
            )
        if next(layers[0].parameters()).shape != size:
            raise Wrong(
                f"The sizes of your `nn.{kind.__name__}` do not match the sizes in the table of layers. Use the arguments `vocabulary` and `width`."
            )
        for weights in layers[0].parameters():
            nn.init.uniform_(weights, -1, 1, generator=generator)
    return network


def called(network, want, *inputs):
    """A GRU may take the steps first, if the answer transposes for it."""
    gru = next(layer for layer in network.modules() if isinstance(layer, nn.GRU))
    if not gru.batch_first:
        gru.batch_first = True
        try:
            is_the_only_fault = same(network(*inputs), want, 1e-4)
        except Exception:
            is_the_only_fault = False
        gru.batch_first = False
        # With one row of one step, the two layouts are the same.
        if is_the_only_fault and inputs[0].numel() > 1:
            raise Wrong(STEPS_FIRST)
    return network(*inputs)


def require_gradients(result, network):
    """Each layer that a result is made from must be able to learn from it."""
    if result.dtype != torch.float32:
        raise Wrong(NOT_FLOAT32)
    if not result.requires_grad:
        raise Wrong(CUT_OFF)
    result.sum().backward(retain_graph=True)
    if any(weights.grad is None for weights in network.parameters()):
        raise Wrong(CUT_OFF)


def observe_encoder(make, vocabulary, width, source):
    sizes = {nn.Embedding: (vocabulary, width), nn.GRU: (3 * width, width)}
    want = with_known_weights(Encoder, vocabulary, width, sizes)(source)
    network = with_known_weights(make, vocabulary, width, sizes)
    context = called(network, want, source)
    if context is ...:
        raise NotImplementedError
    if not isinstance(context, torch.Tensor):
        raise Wrong("`forward` should return one tensor, the context.")
    if same(context, want, THREE_DECIMALS):
        require_gradients(context, network)
    return context


def encoder_that(returns=lambda right, hidden, final: right, batch_first=True):
    class Faulty(Encoder):
        def __init__(self, vocabulary, width):
            super().__init__(vocabulary, width)
            self.gru.batch_first = batch_first

        def forward(self, source):
            return returns(super().forward(source), *self.gru(self.embedding(source)))

    return Faulty


def picking(pick):
    class Faulty(Encoder):
        def forward(self, source):
            return pick(self.gru(self.embedding(source))[0], (source != PAD).sum(dim=1) - 1)

    return Faulty


FIRST_STATE = Advice(
    "Your answer is the state after the first token. The context is the state at the last real token."
)
AVERAGED = Advice(
    "Your answer averages the states of the steps. The context is the state at the last real token."
)
ALL_ROWS = Advice(
    "`hidden[:, last]` takes all the steps listed in `last` from every row. To take one step from each row, write `hidden[torch.arange(B), last]`."
)


class Weightless(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()

    def forward(self, source):
        return Encoder(13, 2)(source)


class EncoderAnotherWay(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        self.reader = nn.GRU(input_size=width, hidden_size=width, batch_first=True)
        self.table = nn.Embedding(vocabulary, width)

    def forward(self, source):
        return torch.cat([self.reader(self.table(row[row != PAD][None]))[1] for row in source], 1)


def draw_sources(d):
    return {"vocabulary": d.whole(7, 9), "width": d.whole(2, 4), "source": d.targets()}


Exercise(
    cases=[
        {"vocabulary": 6, "width": 2, "source": [[5, 3, 4]]},
        {"vocabulary": 7, "width": 3, "source": [[4, 6, 3, 3], [5, 3, PAD, PAD]]},
    ],
    draw=draw_sources,
    hidden=[{"vocabulary": 11, "width": 5, "source": [[9, 0, 0, 0], [4, 10, 3, 7], [6, 6, 8, 0]]}],
    hints=[
        (
            "Where do I start?",
            "In `__init__`, write two lines of the form `self.name = nn.…(…)`, using the table of layers. In `forward`, pass `source` to the embedding. Then pass the embedding's output to the GRU.",
        ),
        (
            "Which step is the last real one?",
            "`source != PAD` is True on the real tokens. Count the True values in each row to get the number of real tokens in that row. Positions are counted from 0.",
        ),
        (
            "How do I take a different step from each row?",
            "`hidden[torch.arange(B), last]` takes step `last[0]` of row 0, step `last[1]` of row 1, and so on. The result has the shape (B, W). `[None]` then adds an axis in front.",
        ),
    ],
    mistakes=[
        Mistake(
            encoder_that(lambda right, hidden, final: final),
            "Your answer is the state after the GRU has also read the padding. Take each row's state at its last real token.",
        ),
        Mistake(
            encoder_that(lambda right, hidden, final: right[0]),
            "The values are right, but the shape is (B, W). A GRU needs a state of shape (1, B, W). Add an axis in front with `[None]`.",
        ),
        Mistake(
            encoder_that(lambda right, hidden, final: hidden),
            "These are the states after every step. The context holds only one state for each row.",
        ),
        Mistake(
            encoder_that(lambda right, hidden, final: hidden[:, -1]),
            "Your code takes the state at the last position of every row. In a short row, that position is padding. The shape is also wrong: it should be (1, B, W).",
        ),
        Mistake(
            encoder_that(lambda right, hidden, final: right.transpose(0, 1)),
            "The values are right, but the shape is (B, 1, W). The extra axis goes in front: (1, B, W).",
        ),
        Mistake(encoder_that(lambda right, hidden, final: hidden[None, :, 0]), FIRST_STATE),
        Mistake(encoder_that(lambda right, hidden, final: hidden.mean(1)[None]), AVERAGED),
        Mistake(
            picking(
                lambda hidden, last: torch.stack(
                    [row[: n + 1].mean(0) for row, n in zip(hidden, last, strict=True)]
                )[None]
            ),
            AVERAGED,
        ),
        Mistake(picking(lambda hidden, last: hidden[:, last]), ALL_ROWS),
        Mistake(picking(lambda hidden, last: hidden[:, last][None]), ALL_ROWS),
        Mistake(encoder_that(lambda right, hidden, final: right.detach()), CUT_OFF),
        Mistake(encoder_that(lambda right, hidden, final: right.double()), NOT_FLOAT32),
        Mistake(encoder_that(batch_first=False), STEPS_FIRST),
        Mistake(Weightless, NO_LAYERS),
    ],
    also_right=EncoderAnotherWay,
    convert=torch.tensor,
    observe=observe_encoder,
)

# %% [markdown]
# ## The decoder
#
# In training, the decoder gets all its inputs in one call. In a self-fed run, it gets one token in
# each call. It must therefore return its state, so that the next call can continue from that state.
#
# ### Exercise: the decoder
#
# *Code · 21 minutes · 3 points.* Finish `Decoder`, with one embedding, one GRU and one linear layer.
# `forward` takes `inputs` (B, T), where T may be 1, and the `state` (1, B, W) to start from. It
# returns two things: the logits (B, T, V), and the state after the last of these inputs.


# %% answer="Decoder"
class Decoder(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        ### BEGIN SOLUTION
        self.embedding = nn.Embedding(vocabulary, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.output = nn.Linear(width, vocabulary)
        ### END SOLUTION

    def forward(self, inputs, state):
        ### BEGIN SOLUTION
        # The decoder sees the source only through the state. `cross_entropy` applies softmax later.
        hidden, state = self.gru(self.embedding(inputs), state)
        return self.output(hidden), state
        ### END SOLUTION


# %% spec="Decoder" points=3
STATE_DETACHED = Advice(
    "The values are right, but no gradient can flow back through the state. The encoder learns only through the state. Do not use `.detach()` or `.data` on the state that you receive or on the state that you return."
)


def observe_decoder(make, vocabulary, width, inputs):
    table = (vocabulary, width)
    sizes = {nn.Embedding: table, nn.GRU: (3 * width, width), nn.Linear: table}
    state = torch.arange(len(inputs) * width).sin().view(1, -1, width).requires_grad_()
    want = with_known_weights(Decoder, vocabulary, width, sizes)(inputs, state)
    network = with_known_weights(make, vocabulary, width, sizes)
    result = called(network, want, inputs, state)
    if result is ...:
        raise NotImplementedError
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong("`forward` should return two things, separated by a comma: `logits, state`.")
    if not all(isinstance(each, torch.Tensor) for each in result):
        raise Wrong("`logits` and `state` should each be one tensor, as the layers return them.")
    if same(result, want, THREE_DECIMALS):
        logits, new_state = result
        require_gradients(logits, network)
        if new_state.dtype != torch.float32:
            raise Wrong(NOT_FLOAT32)
        if state.grad is None or not new_state.requires_grad:
            raise Wrong(STATE_DETACHED)
    return result


def decoder_that(returns):
    class Faulty(Decoder):
        def forward(self, inputs, state):
            return returns(super().forward, inputs, state)

    return Faulty


def decoder_wired(returns):
    class Faulty(Decoder):
        def forward(self, inputs, state):
            return returns(self, *self.gru(self.embedding(inputs), state))

    return Faulty


FROM_STATE = Advice(
    "The logits are made from the GRU's last state alone. Apply the linear layer to the hidden state of every step, which is the GRU's first result."
)


def each_step_from_the_start(right, inputs, state):
    steps = [right(column[:, None], state) for column in inputs.T]
    return torch.cat([logits for logits, _ in steps], dim=1), steps[-1][1]


def changed_logits(change):
    return decoder_that(lambda right, *given: (change(right(*given)[0]), right(*given)[1]))


class DecoderAnotherWay(nn.Module):
    def __init__(self, vocabulary, width):
        super().__init__()
        self.head, self.table = nn.Linear(width, vocabulary), nn.Embedding(vocabulary, width)
        self.rnn = nn.GRU(width, width, batch_first=True)

    def forward(self, inputs, state):
        logits = []
        for column in inputs.T:
            _, state = self.rnn(self.table(column[:, None]), state)
            logits.append(self.head(state[0]))
        return torch.stack(logits, dim=1), state


Exercise(
    cases=[
        {"vocabulary": 4, "width": 2, "inputs": [[START]]},
        {"vocabulary": 5, "width": 4, "inputs": [[START, 4, 3], [START, 3, 3]]},
    ],
    draw=lambda d: {"vocabulary": d.whole(7, 9), "width": d.whole(2, 4), "inputs": d.targets()},
    hidden=[{"vocabulary": 11, "width": 5, "inputs": [[1, 9, 4, 4], [1, 10, 3, 7], [1, 6, 8, 5]]}],
    hints=[
        (
            "Where do I start?",
            "The data goes through the three layers in the order of the table. Ids become vectors, vectors become hidden states, and hidden states become logits.",
        ),
        (
            "Where does `state` go?",
            "Pass `state` to the GRU as its second argument. The GRU gives two results, and the second result is the state that you must return.",
        ),
    ],
    mistakes=[
        Mistake(
            decoder_that(lambda right, inputs, state: right(inputs, None)),
            "The GRU starts from zeros, so the decoder gets no information about the source. Pass `state` to the GRU.",
        ),
        Mistake(
            decoder_that(lambda right, inputs, state: (right(inputs, state)[0], state)),
            "Your decoder returns the state that it was given. Training would still work, but every step of a self-fed run would start from the same state. Return the GRU's new state.",
        ),
        Mistake(
            changed_logits(lambda logits: logits.softmax(-1)),
            "Your decoder returns probabilities. Return the logits without softmax, because `cross_entropy` applies softmax itself.",
        ),
        Mistake(
            changed_logits(lambda logits: logits.log_softmax(-1)),
            "Your decoder returns the logarithms of the probabilities. Return the output of the linear layer without changing it.",
        ),
        Mistake(
            changed_logits(lambda logits: logits[:, -1]),
            "These are the logits of the last step alone. Apply the linear layer to the hidden state of every step.",
        ),
        Mistake(
            changed_logits(torch.relu),
            "The negative logits have been replaced by 0. Return the output of the linear layer without changing it.",
        ),
        Mistake(
            decoder_that(lambda right, *given: right(*given)[::-1]),
            "The two results are swapped. The order is `logits, state`.",
        ),
        Mistake(
            decoder_wired(lambda net, hidden, state: (hidden, state)),
            "These are the GRU's hidden states. The linear layer must still turn them into logits.",
        ),
        Mistake(decoder_wired(lambda net, hidden, state: (net.output(state), state)), FROM_STATE),
        Mistake(
            decoder_wired(lambda net, hidden, state: (net.output(state.transpose(0, 1)), state)),
            FROM_STATE,
        ),
        Mistake(
            decoder_wired(lambda net, hidden, state: (net.output(hidden), hidden)),
            "You return the hidden states of all the steps as `state`. Return only the final state, which is the GRU's second result.",
        ),
        Mistake(
            decoder_that(each_step_from_the_start),
            "Every step starts from the state that was passed in. In a loop, each step must start from the state that the previous step returned.",
        ),
        Mistake(changed_logits(torch.detach), CUT_OFF),
        Mistake(
            decoder_that(lambda right, inputs, state: right(inputs, state.detach())), STATE_DETACHED
        ),
    ],
    also_right=DecoderAnotherWay,
    convert=torch.tensor,
    observe=observe_decoder,
    returns=["logits", "state"],
)

# %% [markdown]
# The next cell joins the encoder and the decoder into one model. If one of your pieces has not
# passed its check, the cell uses the course's version. Run the cell again after you fix that piece.

# %%
# demo: join the pieces
batch_of = yours_or_ours("make_batch")
new_encoder = yours_or_ours("Encoder")
new_decoder = yours_or_ours("Decoder")


class Sorter(nn.Module):
    def __init__(self, width=64):
        super().__init__()
        self.encoder = new_encoder(len(SYMBOLS), width)
        self.decoder = new_decoder(len(SYMBOLS), width)

    def forward(self, source, inputs):
        logits, _ = self.decoder(inputs, self.encoder(source))
        return logits


# %% [markdown]
# ## The training loop
#
# ### Exercise: train it
#
# *Code · 33 minutes · 3 points.* Write `train`. Each item of `batches` holds
# `source, inputs, target`, and `model(source, inputs)` gives the logits (B, T, V). Use `optimiser`
# to make one update for each batch. The loss is the mean cross-entropy over the target tokens that
# are not padding. Return a list of the losses, one for each batch, as Python floats.


# %% answer="train"
def train(model, optimiser, batches):
    ### BEGIN SOLUTION
    losses = []
    for source, inputs, target in batches:
        logits = model(source, inputs)
        loss = cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD)
        optimiser.zero_grad()  # clear the gradients of the previous batch
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
    ### END SOLUTION


# %% spec="train" points=3
class Toy(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Parameter(torch.arange(49.0).sin().view(7, 7))

    def forward(self, source, inputs):
        return self.table[inputs] + self.table[source].mean(1, keepdim=True)


class Descent:
    """Plain gradient descent. Torch's own takes seconds to load."""

    def __init__(self, model):
        self.model = model

    def zero_grad(self, set_to_none=True):
        self.model.zero_grad()

    def step(self, closure=None):
        if self.model.table.grad is not None:
            self.model.table.data -= self.model.table.grad


def observe_training(function, targets):
    model, batches = Toy(), []
    for target in map(torch.tensor, targets):
        inputs = torch.cat([torch.full((len(target), 1), START), target[:, :-1]], dim=1)
        batches.append((target.flip(1), inputs, target))
    losses = function(model, Descent(model), batches)
    if isinstance(losses, list) and any(isinstance(each, torch.Tensor) for each in losses):
        raise Wrong(LOSSES_AS_TENSORS)
    return losses


LOSSES_AS_TENSORS = Advice(
    "Your list holds tensors, but it should hold plain numbers. `loss.item()` gives the plain number."
)


def loop_with(
    calls="zero back step",
    fed=1,
    scored=2,
    ignored=PAD,
    prepare=torch.clone,
    keep=torch.Tensor.item,
    reduction="mean",
):
    def loop(model, optimiser, batches):
        losses = []
        for batch in batches:
            logits = prepare(model(batch[0], batch[fed]))
            loss = cross_entropy(
                logits.transpose(1, 2), batch[scored], ignore_index=ignored, reduction=reduction
            )
            actions = {"zero": optimiser.zero_grad, "back": loss.backward, "step": optimiser.step}
            for call in calls.split():
                actions[call]()
            losses.append(keep(loss))
        return losses

    return loop


def masked_loop(mean):
    def loop(model, optimiser, batches):
        losses = []
        for source, inputs, target in batches:
            each = cross_entropy(model(source, inputs).transpose(1, 2), target, reduction="none")
            loss = mean(each, inputs, target)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        return losses

    return loop


Exercise(
    cases=[
        {"targets": [[[3, 4, END]]]},
        {"targets": [[[3, 4, END]], [[3, 4, END]], [[3, 4, END]]]},
        {"targets": [[[5, END, PAD], [4, 6, END]], [[4, END]]]},
    ],
    draw=lambda d: {"targets": d.table(d.targets, 1 + d.size // 2)},
    hidden=[
        {"targets": [[[6, 6, 3, 2], [5, 2, 0, 0]], [[6, 3, 2]], [[5, 3, 2], [2, 0, 0]], [[6, 2]]]}
    ],
    hints=[
        (
            "Where do I start?",
            "Loop with `for source, inputs, target in batches:`. An update has four parts: compute the loss, clear the old gradients, find the new gradients, and change the weights.",
        ),
        (
            "`cross_entropy` raises an error about sizes",
            "`cross_entropy` needs one row of logits for each token, and all the true ids in a single row. Pass `logits.flatten(0, 1)` and `target.flatten()`. Use `ignore_index=` to say which id to leave out.",
        ),
        (
            "Which functions do I call for an update?",
            "`optimiser.zero_grad()`, `loss.backward()` and `optimiser.step()`, in that order.",
        ),
    ],
    mistakes=[
        Mistake(
            loop_with("back step"),
            "The gradients are never cleared, so each update also uses the gradients of all the earlier batches. Call `optimiser.zero_grad()` before `backward()`.",
        ),
        Mistake(
            loop_with("back zero step"),
            "The weights never change. Is a call missing, or are the gradients cleared between `backward()` and `step()`?",
        ),
        Mistake(
            loop_with(fed=2),
            "The model is fed `target`, so each step sees the token that it should predict. Feed the model `inputs`.",
        ),
        Mistake(
            loop_with("step back"),
            "`step()` comes before `backward()`, so it uses old gradients. The order is `zero_grad()`, `backward()`, `step()`.",
        ),
        Mistake(
            loop_with(scored=1),
            "The logits are scored against `inputs`, which teaches the model to copy. Score them against `target`.",
        ),
        Mistake(
            loop_with(reduction="sum"),
            "Your answer adds up the tokens' losses. Take their mean, which `cross_entropy` does by default.",
        ),
        Mistake(
            loop_with(ignored=END),
            "Your code sets `ignore_index` to the end token. Set it to `PAD`.",
        ),
        Mistake(
            lambda model, *rest: train(lambda source, inputs: model(inputs, source), *rest),
            "The model's two arguments are swapped. Call `model(source, inputs)`.",
        ),
        Mistake(loop_with(ignored=-1), mistakes.PADDING_COUNTED),
        Mistake(
            masked_loop(lambda each, inputs, target: (each * (target != PAD)).mean()),
            mistakes.PADDING_IN_THE_DIVISOR,
        ),
        Mistake(
            masked_loop(
                lambda each, inputs, target: (
                    (each * (target != PAD)).sum(1) / (target != PAD).sum(1)
                ).mean()
            ),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(
            masked_loop(lambda each, inputs, target: each[inputs != PAD].mean()),
            "Your code looks for padding in `inputs`, where every token comes one step later. Leave out the positions where `target` is `PAD`.",
        ),
        Mistake(
            loop_with(prepare=lambda x: x.softmax(-1)),
            "Your code applies softmax, and then `cross_entropy` applies softmax again. Pass the logits without softmax.",
        ),
        Mistake(loop_with(keep=torch.clone), LOSSES_AS_TENSORS),
        Mistake(
            lambda model, optimiser, batches: train(model, optimiser, batches[:1]),
            "Your answer stops after the first batch. Is `return` inside your loop?",
        ),
    ],
    also_right=loop_with("back step zero"),
    convert=list,
    observe=observe_training,
)

# %% [markdown]
# ## Your model's two gaps
#
# The training loss is measured with teacher forcing. To see how the model does alone, we also need
# a self-fed run, in which the decoder reads its own tokens.


# %%
def self_fed_logits(model, source, steps):
    state, fed, logits = model.encoder(source), torch.full((len(source), 1), START), []
    for _ in range(steps):
        step_logits, state = model.decoder(fed, state)
        fed = step_logits.argmax(dim=-1)  # the chosen token is the next input
        logits.append(step_logits)
    return torch.cat(logits, dim=1)


@torch.no_grad()
def measure(model, source, inputs, target):
    own = self_fed_logits(model, source, target.shape[1])
    real, results = target != PAD, {}
    for run, logits in {"forced": model(source, inputs), "self-fed": own}.items():
        right = (logits.argmax(dim=-1) == target) & real
        results[run] = {
            "loss": cross_entropy(logits[real], target[real]).item(),
            "accuracy": (right.sum() / real.sum()).item(),
            "by step": (right.sum(dim=0) / real.sum(dim=0)).tolist(),
        }
    return results


# %% forecast="sorter-gap"
MultipleChoice(
    "We train with teacher forcing only. What will the accuracy gap do during training?",
    right=3,
    choices=[
        (
            "Stay near 0, since the source decides every letter",
            "The source does decide every letter. But the previous letter makes the next letter easy to guess, so the model will rely on the previous letter.",
        ),
        (
            "Grow steadily, as the model relies more on its prefix",
            "A prefix is wrong only after the model has made an error, and errors become rarer during training.",
        ),
        (
            "Grow early, and then shrink as errors become rare",
            "The two runs differ only after the first error. If the model rarely makes an error, the gap must be small.",
        ),
    ],
)

# %%
# demo: about fifteen seconds
fit = yours_or_ours("train")
torch.manual_seed(0)
chance = random.Random(0)
held_out_pairs = draw_pairs(500, chance)
held_out = batch_of(held_out_pairs)

model = Sorter()
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
history = {0: measure(model, *held_out)}
for updates in course.progress(range(25, 501, 25)):
    fit(model, optimiser, [batch_of(draw_pairs(64, chance)) for _ in range(25)])
    history[updates] = measure(model, *held_out)
plots.two_gaps(history)

# %% [markdown]
# The shaded bands show your model's loss gap and accuracy gap.
#
# The next figure shows the accuracy at each step of the output. Move the slider through training.
# **At which step are the two runs always equal, and why? Is the gap widest when the model is
# worst?**

# %%
# demo: the gap, step by step
explore(
    lambda update: plots.accuracy_by_step(history[update]),
    update=slider("update", 50, 0, 500, step=25),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# At step 1, both runs are fed the start token, so they cannot differ.
#
# The untrained model is the worst, but it has almost no gap, because it guesses equally badly after
# any prefix. The gap is widest after a little training, when the model mainly uses the previous
# letter to guess the next letter. A wrong previous letter then does the most harm.
#
# The last step is easy, because its target is always the end token.
#
# </details>
#
# One missing letter moves all the later letters to wrong positions. How much of the gap is caused
# in this way? To find out, we align each output with its target, as in lesson 08.


# %%
# demo: read the outputs, and align them
def edits_of(outputs):  # Levenshtein distance is another name for edit distance
    return sum(Levenshtein.distance(o, t) for o, t in zip(outputs, targets, strict=True))


targets = [spell(target) for _, target in held_out_pairs]
with torch.no_grad():
    forced_ids = model(*held_out[:2]).argmax(dim=-1).tolist()
    own_ids = self_fed_logits(model, held_out[0], steps=12).argmax(dim=-1).tolist()
forced = [spell(ids)[: len(target)] for ids, target in zip(forced_ids, targets, strict=True)]
own = ["".join(spell(ids).partition(".")[:2]) for ids in own_ids]  # up to its own end token

wrong = [runs for runs in zip(targets, forced, own, strict=True) if runs[0] != runs[2]]
print(f"{len(wrong)} of 500 self-fed runs have an error.\n\n{'true':13}{'forced':13}self-fed")
for runs in wrong[:4]:
    print("".join(f"{run:13}" for run in runs))
by_position = history[500]["forced"]["accuracy"] - history[500]["self-fed"]["accuracy"]
aligned = (edits_of(own) - edits_of(forced)) / sum(map(len, targets))
print(f"\ngap by position {100 * by_position:z.1f} points, aligned {100 * aligned:z.1f} points")

# %% [markdown]
# <details><summary>What it means</summary>
#
# The usual error is one letter too many or too few. Any later letters, and the end token, are then
# in the wrong positions. After alignment, little of the gap is left. This is cause 1 of lesson 08,
# a harmless difference. A cure for exposure bias would have little to fix here.
#
# </details>
#
# ### Written answer: find the teacher
#
# *In words · 8 minutes · 2 points.* A friend reads your four pieces and says: "There is no teacher
# forcing here. The encoder and the decoder never see a target, and there is no ε." In three or four
# sentences, explain where the teacher forcing is. Then say what you would change to train at
# ε = 0.5, where each step is fed the true token with probability 0.5.
#
# *Rubric.* One point for naming the line that does the teacher forcing, with a reason. One point
# for saying what must change and what can stay.

# %% [markdown] written="find_the_teacher" points=2
# The teacher forcing is in the line of `make_batch` that builds `inputs` by moving the target one
# step later. `train` feeds these inputs to the decoder, so every step gets the true previous token
# (ε = 1). For ε = 0.5, the inputs cannot be made in advance, so `train` needs a loop like the one
# in `self_fed_logits`. At each step, that loop chooses at random between the true token and the
# model's own token. The encoder, the decoder, the targets and the loss stay as they are.

# %% [markdown]
# ## Where the cures go in
#
# Each of the next lessons changes one part of your code.
#
# | lesson | what changes | where |
# |---|---|---|
# | 16 | how a token is chosen after training | the `argmax` in `self_fed_logits` |
# | 17 | what the model is fed in training | `inputs` |
# | 18 | what the model is fed, and what it should predict | `inputs` and `target` |
# | 19 | the whole output gets one score | the loss |
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A decoder has a bug: it returns the state that it was given, instead of the new state. What do you see?",
        right=2,
        choices=[
            (
                "The training loss does not fall at all",
                "In training, one call of the decoder does all the steps. So training never uses the returned state.",
            ),
            (
                "Training works, but self-fed outputs are nonsense",
                "Only a self-fed run uses the returned state. This bug looks like exposure bias.",
            ),
            ("Python reports an error about shapes", "The two states have the same shape."),
        ],
    ),
    MultipleChoice(
        "An encoder has a bug: it returns its state after reading the padding. When does this bug do the most harm?",
        right=1,
        choices=[
            (
                "When a short source is alone in its batch",
                "In training, a short source was nearly always followed by padding. A source that is alone has no padding, so its context is different.",
            ),
            (
                "When all the sources are equally long",
                "Then there is no padding, so the bug has no effect.",
            ),
            (
                "Never, since the loss ignores padding",
                "The loss ignores padding in the target. This bug is about padding in the source.",
            ),
        ],
    ),
    MultipleChoice(
        "In training, one call of the decoder does all the steps. Why does generating an output need one call for each step?",
        right=3,
        choices=[
            (
                "No gradients are computed during generation",
                "Gradients are not the reason. Teacher-forced validation computes no gradients either, but it needs only one call.",
            ),
            (
                "Generation handles only one example at a time",
                "A batch of many self-fed runs also needs one call for each step.",
            ),
            (
                "Each input is the result of the step before",
                "Under teacher forcing all the inputs are known in advance.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The code has four short pieces: a batch, an encoder, a decoder and a training loop.
# - Teacher forcing is not in any layer. It is in the line that makes the inputs from the targets.
# - From the start of a project, measure self-fed runs as well as the forced loss.
#
# ## Further reading
#
# - Cho et al. (2014, arXiv 1406.1078), and Sutskever, Vinyals and Le (2014, arXiv 1409.3215). In
#   both papers, one RNN encodes a sequence as a vector of fixed length, and another RNN decodes
#   that vector.
#
# The [glossary](glossary.md) explains the course's terms.
