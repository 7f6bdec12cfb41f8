"""The training loop as tutorials write it. Tests and benchmarks hold the trainer against it."""

import torch
from torch import Tensor

from .forcing import masked_loss, pick, shift_right, toss_coins
from .tasks.base import Batch
from .trainer import Trainer


class PlainTrainer(Trainer):
    def loss(self, batch: Batch, epsilon: float) -> Tensor:
        """One differentiable decoder call for each token."""
        state, true_inputs = self.model.encode(batch.source), shift_right(batch.target)
        coins = toss_coins(true_inputs.shape, epsilon, self.coin_generator)
        all_logits: list[Tensor] = []
        for t in range(true_inputs.shape[1]):
            fed = true_inputs[:, t : t + 1]
            if t > 0 and epsilon < 1:
                own = pick(all_logits[-1].detach(), self.feedback, self.coin_generator)
                fed = torch.where(coins[:, t : t + 1], fed, own)
            logits, state = self.model.decode(fed, state)
            all_logits.append(logits)
        return masked_loss(torch.cat(all_logits, dim=1), batch.target)
