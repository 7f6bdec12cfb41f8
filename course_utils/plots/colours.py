"""The course's colours."""

# One meaning, one colour. A line style, a hatch or a symbol always says the same thing.
FORCED = "#0072B2"  # solid lines
SELF_FED = "#C77700"  # dashed lines, hatched bars
MIXED = "#8C5AA8"  # ε itself, and whatever is fed under 0 < ε < 1
TEACHER = "#56B4E9"  # a token that the teacher supplied
CORRECT = "#00855F"  # with ✓
ERROR = "#C1121F"  # with ✗; also the loss curve, which is the price of an error
INK = "#222222"
FAINT = "#8A8A8A"
