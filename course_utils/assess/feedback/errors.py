"""What the common exceptions of torch, numpy and Python mean, and where to look."""

import linecache
import re
import traceback

from ..parts import Verdict

_AMBIGUOUS = r"truth value of an array|Boolean value of Tensor"

# A pattern in the error, one in the student's line, and the explanation. The first fit counts.
# fmt: off
_EXPLANATIONS = [
    (r"^(Type|ZeroDivision|Value)Error|bitwise_xor", r"\^", "A power is written `**` in Python."),
    (r"^TypeError|AxisError", r"np\.(max|min)\(.*,",
     "`np.max` and `np.min` take one array. For two numbers, use `max(a, b)` or `min(a, b)`."),
    (_AMBIGUOUS + r"|bitwise_|for [&|]", r"[=<>][^()]*[&|]|[&|][^()]*[=<>]",
     "Python works out `&` and `|` before `==` and `!=`. Put each comparison in brackets: "
     "`(a == b) & (c != d)`."),
    (_AMBIGUOUS, r"\b(and|or|not)\b",
     "`and`, `or` and `not` take one truth value. For whole arrays use `&`, `|` and `~`, with each "
     "comparison in brackets."),
    (_AMBIGUOUS, r"(?<![.\w])(max|min|all|any)\(",
     "Python's own `max`, `min`, `all` and `any` cannot handle a whole table. Use the array's "
     "method, as in `x.all(1)`, or `np.maximum` to compare entry by entry."),
    (_AMBIGUOUS, "",
     "A condition needs one truth value, and this has one for each entry. Use `.any()` or "
     "`.all()`, or choose entry by entry with `where`."),
    (r"Expected target size|Expected input batch_size|target tensor expected|Target \d+ is out of",
     "", "`cross_entropy` wants logits of shape (tokens, vocabulary) and targets of shape "
     "(tokens,). Flatten the batch and the steps into one axis, in both."),
    (r"^(Runtime|Value|Index|Type)Error", r"cross_entropy\(|nll_loss\(",
     "The loss takes float logits of shape (tokens, vocabulary) first, and then integer targets of "
     "shape (tokens,). Print the shape and `dtype` of both."),
    (r"Module \[\w+\] is missing|before Module.__init__", "",
     "A network needs `super().__init__()` before its layers, and a method called `forward`."),
    (r"Expected hidden size|hx should", "",
     "A GRU's state has the shape (1, rows, width). Print its shape, and check that the GRU has "
     "`batch_first=True`."),
    (r"mat1 and mat2|input.size\(-1\) must be|input must have the type|dtype .* does not match", "",
     "A layer got an input that it was not made for. Check which result goes into which layer."),
    (r"must be Tensor, not tuple|'tuple' object has no attribute|tuple indices", r"self\.|hidden",
     "A GRU returns two things: the hidden state of every step, and its last state. Give them two "
     "names, as in `hidden, state = self.gru(x)`."),
    (r"backward through the graph a second time", "",
     "`backward` runs twice over the same operations. Call it once for each batch, on that "
     "batch's own loss."),
    (r"grad can be implicitly created only", "",
     "`backward` needs one number, and this loss has many. Take its mean first."),
    (r"does not require grad", "",
     "This value is cut off from the weights. Look for `.item()`, `.detach()`, `argmax`, "
     "`torch.no_grad()` or `torch.tensor(...)` on the way to it."),
    (r"expected Tensor as element", "",
     "This can join only tensors, and one piece is a plain list or a number. `torch.tensor` makes "
     "a tensor from a list, and `torch.full` makes one from a number."),
    (r"zero-dimensional (tensor|arrays)", "",
     "One piece is a single number with no axis, so it cannot be joined. The slice `x[:1]` keeps "
     "the axis that `x[0]` drops."),
    (r"same number of dimensions|Sizes of tensors must match|dimensions except for the conc", "",
     "Pieces that are joined must have the same shape, except along the axis that joins them. "
     "Print their shapes, and look at which axis you join."),
    (r"^TypeError: (cat|stack|concatenate)\(|only integer scalar arrays", r"cat|stack",
     "The pieces to be joined go in one list, as in `torch.cat([a, b], dim=1)`."),
    (r"^TypeError: (rand|bernoulli)\w*\(", r"_like\(",
     "A function that ends in `_like` takes a tensor and not a shape. Use `torch.rand`."),
    (r"^TypeError: (rand|bernoulli)\w*\(", r"^(?!.*generator *=).*generator",
     "The generator must be passed by name, as in `generator=generator`."),
    (r"^TypeError: bernoulli", "",
     "`torch.bernoulli` takes a tensor with a chance in each place. `torch.full` makes one."),
    (r"Generator' object", "",
     "A torch generator draws nothing by itself. Pass it to `torch.rand`, as `generator=`."),
    (r"unexpected keyword argument '(dim|keepdim)'", "",
     "This is a numpy array. numpy says `axis=` and `keepdims=` where torch says `dim=` and "
     "`keepdim=`."),
    (r"(sum|max|min|any|all)\(\) (takes no keyword|got an unexpected)|invalid keyword arg", "",
     "Python's built-in takes no axis. Use the array's method, as in `x.sum(axis=1)`."),
    (r"mean\(\).*(dtype|floating)", "",
     "torch takes a mean only of floats. Turn truth values or integers into floats first, with "
     "`.float()`."),
    (r"invalid combination of arguments", r"np\.",
     "A numpy function was given a tensor. Use the tensor's own method, as in `x.sum()`."),
    (r"numpy\(\) on Tensor that requires grad", "",
     "numpy cannot carry a gradient. Use torch's functions on the logits."),
    (r"boolean subtract|boolean negative|Subtraction, the|Negation, the", "",
     "Truth values cannot be subtracted. `~x` negates them, and `1 * x` makes them numbers."),
    (r"where expected condition|only supports boolean masks|bitwise_|for [&|]", "",
     "This needs truth values, and was given numbers. Make the mask with a comparison, and put "
     "each comparison in brackets."),
    (r"view size is not compatible", "", "`view` cannot rearrange this tensor. Use `reshape`."),
    (r"cannot reshape|is invalid for input of size", "",
     "The new shape must hold as many entries as the old one. Print the old shape."),
    (r"AxisError|Dimension out of range|too many indices|at least 2 dimensions|invalid index to "
     r"scalar|invalid index of a 0-dim", "",
     "This asks for an axis that the array does not have. Axes count from 0; print its shape."),
    (r"shape of the mask|boolean index did not match", "",
     "A mask must have the shape of the axes that it selects from. Print both shapes."),
    (r"broadcast|must match the (size|existing)|shape mismatch|Size does not match", "",
     "Two arrays on this line have shapes that do not fit together. Print the shape of each, and "
     "look at your slices and axes."),
    (r"inhomogeneous|expected sequence of length|with a sequence", "",
     "The rows have different lengths, so they cannot form a table. Loop over them, or join them "
     "end to "
     "end."),
    (r"(arrays|tensors) can be converted to|cannot be converted to Scalar|array of size 1|single "
     r"element can be converted", "",
     "This needs one number, and was given a whole array. `math`, `int` and `float` take one "
     "number; numpy's and torch's functions take arrays."),
    (r"unhashable type", "",
     "A list or an array cannot go in a set or be a key. Turn it into a tuple first."),
    (r"indices must be|as indices|valid indices|interpreted as an integer|dtype int64", "",
     "An index or a count must be a whole number. `/` always gives a float, and a list takes only "
     "one index at a time."),
    (r"math domain error|expected a positive input", "",
     "This takes the log or root of a number that is 0 or negative. Look at the sign, at any "
     "count or share that can be 0, and at any long product that may have rounded to 0."),
    (r"^ZeroDivisionError", "",
     "This divides by 0. Look for a count that is 0 for this input, or for a long product of "
     "probabilities, which rounds to 0: add their logs instead."),
    (r"^OverflowError", "", "A number grew too large for a float. Look at what goes into `exp`."),
    (r"^RecursionError", "",
     "The function calls itself without end. Each call must get a smaller input, and the smallest "
     "must return at once."),
    (r"name 'ln'|attribute 'ln'", "", "The natural logarithm is `np.log`."),
    (r"name '(log\w*|exp|sqrt|e|cumsum|mean)'", "",
     "That name belongs to numpy, so write `np.` before it."),
    (r"name '(true|false)'", "", "Python writes `True` and `False` with a capital letter."),
    (r"name '(math|F|nn|np|numpy|torch|Counter)'", "",
     "That name has not been imported. Import it in your answer's cell."),
    (r"^NameError", "",
     "Python does not know that name. Check its spelling, and that it is defined before use."),
    (r"^UnboundLocalError", "",
     "The variable is read before it has a value. Give it one before the loop or the `if`."),
    (r"'ellipsis'", "", "A `...` is still in the place of a value. Replace it."),
    (r"'NoneType'", "",
     "A value here is `None`. That comes from a function with no `return`, or from a method such "
     "as `append` or `sort`, which changes its list and returns nothing."),
    (r"'(builtin_function_or_method|method|function)'", "",
     "A function is used here as if it were its result. Call it with round brackets."),
    (r"not callable", "",
     "Round brackets call a function, but this value is not a function. Write `*` to multiply and "
     "`[ ]` to index, "
     "and do not give a variable the name of a function."),
    (r"torch.return_types", "",
     "With a `dim`, torch's `max` and `min` return both values and indices. Take `.values`, or use "
     "`argmax`."),
    (r"unpack", r"^for \w+, *\w+ in (?!.*items)\w+\(",
     "Each item of this loop does not have two parts. A loop over a dictionary gives only its "
     "keys, and `.items()` gives the pairs."),
    (r"'tuple' object has no|unpack", "",
     "The number of values is not what this line expects. A function that returns two needs two "
     "names, as in `a, b = f(x)`."),
    (r"'numpy\.\w+' object has no attribute", "",
     "This is a numpy value, and it has no such method. In numpy, use `.copy()`, "
     "`.astype(float)` and functions such as `np.log(x)`."),
    (r"'Tensor' object has no attribute", "",
     "This is a tensor, and it has no such method. In torch, use `.clone()`, "
     "`.float()` and `torch.cat`."),
    (r"^(Attribute|Type)Error(?!.*Tensor).*('list'|concatenate list|multiply sequence)", "",
     "This is a plain list, which does not act on all its entries at once. Loop over it. A list "
     "of tensors becomes one with `torch.stack`, and a flat list of numbers with `np.array`."),
    (r"not iterable|not subscriptable|has no len|0-d|unsized|'(int|float|bool)' object has no", "",
     "This is a single value, and the line treats it as a list or an array. To count up to `n`, "
     "loop over `range(n)`; `==` on two lists gives just one truth value."),
    (r"not support item assignment", "", "A tuple or a string cannot be changed. Use a list."),
    (r"must be Tensor|must be tuple of ints|invalid combination of arguments", "",
     "A torch function got the wrong kind of argument. Data must be a tensor, and a shape is a "
     "tuple, such as `(2, 1)`."),
    (r"positional argument", "",
     "A function gets too many or too few arguments. Keep the `def` line as it was given, and look "
     "at the commas in your calls."),
    (r"empty sequence|argument is empty|zero-size array|empty list|not in list|substring not", "",
     "This looks for something that is not there for this input. Handle that case first."),
    (r"^IndexError: (string|list|tuple) index", r"\[-1\]",
     "`[-1]` asks for the last entry, and an empty string or list has none. Handle that case, or "
     "use the slice `[-1:]`."),
    (r"^IndexError", "",
     "An index is past the end. The last index is one less than the length, so look at how "
     "this line's index is made."),
    (r"^KeyError", "",
     "The dictionary has no such key yet. Fill that entry before you read it, and look at where "
     "your loops start and end."),
    (r"^(Indentation|Tab)Error", "",
     "The lines of a block must all start with the same number of spaces, four more than the line "
     "that opens it."),
    (r"^SyntaxError: invalid character", "",
     "That character is not Python. Type `-`, `*` and `/` on the keyboard, and do not paste them."),
    (r"^SyntaxError", "",
     "Python could not read the cell, so none of it ran. Look for a missing bracket, colon, comma "
     "or `*` on this line or the one before."),
    (r"^AttributeError", "", "The name after the dot does not exist. Check its spelling."),
    (r"^TypeError", "",
     "A value on this line has the wrong type for the operation. Print each `type`."),
]
# fmt: on


def crash(error: BaseException, given: str = "") -> Verdict:
    """`given` says which inputs the function had."""
    line = failing_line(error)
    text = f"{type(error).__name__}: {error}"
    message = text.partition("\n")[0][:400]  # torch goes on to list every form of the function
    if meaning := _meaning(text, line):
        sentence = message if message.endswith("?") else message.rstrip(" .,:") + "."
        message = f"{sentence} {meaning}"
    where = f"it stops at this line: {line}" if line else ""
    return Verdict("crashed", message, None, f"{given}\n{where}".strip())


def failing_line(error: BaseException) -> str:
    """The student's own line, and none of ours."""
    if isinstance(error, SyntaxError):
        return (error.text or "").strip()
    line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            line = linecache.getline(frame.f_code.co_filename, number).strip()
    return "" if line.startswith(("course.check(", "course.mark(")) else line


def _meaning(error: str, line: str) -> str:
    """`error` is the exception's type, a colon and its text."""
    code = line.partition("#")[0]
    for in_error, in_code, explanation in _EXPLANATIONS:
        if re.search(in_error, error) and re.search(in_code, code):
            return explanation
    return ""
