"""Times decode steps and prefills of Llama-shaped models in bf16: llm.py CASES.csv > TIMES.csv.

CASES.csv has the first nine columns of the output, so any recorded file will do. Needs PyTorch.
"""
import sys
import torch
import torch.nn.functional as F
from gemm import record, timed

SIZES = ["layers", "hidden", "intermediate", "heads", "kv_heads", "vocab"]


def random(*shape, std=0.02):
    return torch.empty(*shape, dtype=torch.bfloat16, device="cuda").normal_(std=std)


def measure(row):
    layers, hidden, inner, heads, kv_heads, vocab = (int(row[size]) for size in SIZES)
    batch, context, decode = int(row["batch"]), int(row["context"]), row["phase"] == "decode"
    head, tokens = hidden // heads, 1 if decode else context
    widths = [hidden, kv_heads * head, kv_heads * head]
    weights = [(random(sum(widths), hidden), random(hidden, hidden), random(2 * inner, hidden), random(hidden, inner))
               for _ in range(layers)]
    caches = [[random(batch, kv_heads, context, head) for _ in "kv"] if decode else None for _ in range(layers)]
    unembedding, gain, embedded = random(vocab, hidden), random(hidden).fill_(1), random(batch * tokens, hidden, std=1)

    def project(x, qkv):
        return [part.view(batch, tokens, -1, head).transpose(1, 2) for part in F.linear(x, qkv).split(widths, -1)]

    def attend(q, k, v, cache):
        mixed = F.scaled_dot_product_attention(q, *(cache or (k, v)), is_causal=not decode, enable_gqa=True)
        return mixed.transpose(1, 2).reshape(batch * tokens, hidden)

    def forward(count=layers):
        x = embedded
        for (qkv, out, gate_up, down), cache in zip(weights[:count], caches):
            x = x + F.linear(attend(*project(F.rms_norm(x, (hidden,), gain), qkv), cache), out)
            gate, up = F.linear(F.rms_norm(x, (hidden,), gain), gate_up).chunk(2, -1)
            x = x + F.linear(F.silu(gate) * up, down)
        F.linear(x.view(batch, tokens, hidden)[:, -1], unembedding)

    def attention_alone():
        for cache in caches:
            attend(*projected, cache)

    forward(1)
    projected = project(embedded, weights[0][0])
    return {"ms": f"{timed(forward) * 1e3:.3f}", "attention_ms": f"{timed(attention_alone) * 1e3:.3f}"}


if __name__ == "__main__":
    record(sys.argv[1], [*SIZES, "phase", "batch", "context", "ms", "attention_ms"], measure)
