"""How much Whisper's words hang on each value inside its encoder.

It is the fitted runner's network again, in torch, for the sake of its gradients.
"""

import numpy as np
import torch
from torch.nn import functional

from radioseg_stream.recognition.whisper.fitted import REST_FILE, FittedRunner
from radioseg_stream.recognition.whisper.runner import HEAD, most_tokens
from radioseg_stream.recognition.whisper.tokens import START

TEMPERATURE = 2.5  # so that the tokens that it is sure of count too


class Replica:
    """`folder` has the model, prepared whole."""

    def __init__(self, model, folder):
        self.model, self.runner, self._tables = model, FittedRunner(folder), {}
        with np.load(folder / REST_FILE) as rest:
            self._rest = {name: torch.from_numpy(table) for name, table in rest.items()}
        self._kept = model.japanese_tokens()
        self._numbers = {model.tokenizer.id_to_token(n): at for at, n in enumerate(self._kept)}

    def trace(self, clip, squeeze):
        """For each layer, by name: the inputs of its parts, and the gradients of their outputs.

        The runner's queries are scaled already, and the gradients are theirs.
        """
        x = torch.from_numpy(self.runner.embed(clip, squeeze)[0]).requires_grad_()
        inputs, outputs = [], []
        for layer, rest in enumerate(self.runner.encoder_rest):
            name, own = f"encoder.layers.{layer}", {}
            normed = self._norm(x, f"{name}.self_attn_layer_norm")
            for part in "qkv":
                own[part] = self._linear(normed, f"{name}.self_attn.{part}_proj")
            keys, values = (
                torch.tensor(np.concatenate(rest)).unflatten(2, (-1, HEAD + 1)).transpose(1, 2)
            )
            mixed = _attend(*own.values(), keys[..., :-1], values[..., :-1], keys[:, None, :, -1])
            del own["v"]  # which is never split
            own["out"] = x = x + self._linear(mixed, f"{name}.self_attn.out_proj")
            fed = self._norm(x, f"{name}.final_layer_norm")
            own["down"] = x = x + self._feed_forward(fed, name)
            inputs.append({"normed": normed, "mixed": mixed, "fed": fed})
            outputs.append(own)
        encoded = self.runner.bridge.run(None, {"x": x.detach().numpy()[None]})
        (draft,) = self.runner.decode([encoded], [most_tokens(clip)], squeeze)
        scores = self._decode(self._norm(x, "encoder.layer_norm"), draft.tokens)
        chances = (scores.detach() / TEMPERATURE).softmax(1)
        scores = scores - (scores * chances).sum(1, keepdim=True)
        probe = (scores * chances.sqrt() * torch.randn_like(scores)).sum()
        slopes = iter(torch.autograd.grad(probe, [y for own in outputs for y in own.values()]))
        return [
            {name: table.detach().numpy() for name, table in given.items()}
            | {name: next(slopes).numpy() * (HEAD**0.5 if name == "q" else 1) for name in own}
            for given, own in zip(inputs, outputs, strict=True)
        ]

    def _decode(self, encoded, tokens):
        embeddings = self._table("decoder.embed_tokens.weight")[self._kept]
        x = embeddings[[self._numbers[token] for token in (*START, *tokens)]]
        x = x + self._table("decoder.embed_positions.weight")[: len(x)]
        for layer, keys in enumerate(self._rest["keys"]):
            name = f"decoder.layers.{layer}"
            rest = keys[0].mT, self._rest["values"][layer, 0], self._rest["bias"][layer, 0]
            for part, source, more in (("self_attn", None, ()), ("encoder_attn", encoded, rest)):
                y = self._norm(x, f"{name}.{part}_layer_norm")
                sources = (y, *[y if source is None else source] * 2)
                own = (
                    self._linear(each, f"{name}.{part}.{letter}_proj")
                    for each, letter in zip(sources, "qkv", strict=True)
                )
                x = x + self._linear(_attend(*own, *more), f"{name}.{part}.out_proj")
            x = x + self._feed_forward(self._norm(x, f"{name}.final_layer_norm"), name)
        return self._norm(x[len(START) - 1 :], "decoder.layer_norm") @ embeddings.T

    def _feed_forward(self, x, name):
        return self._linear(functional.gelu(self._linear(x, f"{name}.fc1")), f"{name}.fc2")

    def _table(self, name):
        if name not in self._tables:
            self._tables[name] = torch.from_numpy(self.model[name])
        return self._tables[name]

    def _linear(self, x, name):
        bias = None if name.endswith("k_proj") else self._table(f"{name}.bias")
        return functional.linear(x, self._table(f"{name}.weight"), bias)

    def _norm(self, x, name):
        weights = self._table(f"{name}.weight"), self._table(f"{name}.bias")
        return functional.layer_norm(x, x.shape[1:], *weights)


def _attend(queries, keys, values, rest_keys=None, rest_values=None, rest_bias=None):
    """Without the rest, it is the decoder's attention to its own past."""
    queries, keys, values = (
        each.unflatten(1, (-1, HEAD)).transpose(0, 1) for each in (queries, keys, values)
    )
    bias = None
    if rest_keys is not None:
        bias = functional.pad(rest_bias, (keys.shape[1], 0))[None]
        keys, values = torch.cat([keys, rest_keys], 1), torch.cat([values, rest_values], 1)
    mixed = functional.scaled_dot_product_attention(
        queries[None], keys[None], values[None], bias, is_causal=bias is None
    )
    return mixed[0].transpose(0, 1).flatten(1)
