import math
from decimal import Decimal

one_step_loss = 1.514
p_from_loss = Decimal("0.247")


def batch_losses(table):
    return [sum(math.log(1 / p) for p in row) for row in table]
