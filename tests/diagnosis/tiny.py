"""Real transformers classes, made tiny and trained until they know 24 pairs by heart."""

import random

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, processors

SPECIAL = ["<pad>", "<s>", "</s>", "<unk>", "<user>", "<bot>", "<end>", "<de>", "<fr>"]
PAD, BOS, EOS, UNK, USER, BOT, END_OF_TURN, GERMAN, FRENCH = range(len(SPECIAL))
LETTERS = "abcdefghijkl"
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ '<user>' if m.role == 'user' else '<bot>' }}"
    "{{ m.content }}<end>{% endfor %}{% if add_generation_prompt %}<bot>{% endif %}"
)
PIECES = [*SPECIAL, "▁", "▁=", *LETTERS, *(f"▁{letter}" for letter in LETTERS)]
IDS = {"vocab_size": len(PIECES), "pad_token_id": PAD, "bos_token_id": BOS, "eos_token_id": EOS}
WORDS = [random.Random(n).choices(LETTERS, k=3 + n % 4) for n in range(24)]
TEXTS = [(" ".join(word), " ".join(word[::-1])) for word in WORDS]
PROMPTS = [(f"{source} =", f" {target}") for source, target in TEXTS]
CHATS = [
    [{"role": "user", "content": source}, {"role": "assistant", "content": target}]
    for source, target in TEXTS
]


def tokenizer(around="<s> $A"):
    """Like SentencePiece, it puts a space in front of any text that it is given."""
    pieces = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], UNK))
    pieces.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    pieces.decoder = decoders.Metaspace()
    pieces.post_processor = processors.TemplateProcessing(
        single=around, special_tokens=[(token, id) for id, token in enumerate(SPECIAL)]
    )
    names = dict(zip(["pad_token", "bos_token", "eos_token", "unk_token"], SPECIAL, strict=False))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, extra_special_tokens=SPECIAL[4:], **names
    )


def padded(rows, filler):
    return torch.tensor([row + [filler] * (max(map(len, rows)) - len(row)) for row in rows])


def collated(inputs, labels):
    return {
        "input_ids": padded(inputs, PAD),
        "attention_mask": padded([[1] * len(row) for row in inputs], 0),
        "labels": padded(labels, -100),
    }


def trained(kind, config, batch, steps=120):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = kind(config).eval()  # which turns dropout off
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(steps):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    return model


def causal(rows):
    config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=4, n_positions=64, **IDS)
    return trained(transformers.GPT2LMHeadModel, config, collated(rows, rows))


def translator(family, sources, labels, **ids):
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    config = getattr(transformers, f"{family}Config")(
        d_model=32,
        max_position_embeddings=64,
        forced_eos_token_id=None,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
        **IDS,
        **ids,
    )
    kind = getattr(transformers, f"{family}ForConditionalGeneration")
    return trained(kind, config, collated(sources, labels), steps=80)
