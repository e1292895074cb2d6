"""Whisper as ONNX graphs, with room in every attention layer for keys and values from outside."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint, Weight
from radioseg_stream.recognition.whisper.graph import Graph
from radioseg_stream.recognition.whisper.runner import HEAD

Linear = tuple[Weight, Weight]  # a weight and a bias
Factors = list[Linear]  # one after another


def write_network(model: Checkpoint, tokens: list[int], folder: Path) -> None:
    _stem(model, Graph(folder / "stem.onnx", by_row=False))
    for layer in range(model.config["encoder_layers"]):
        write_encoder_layer(model, folder, layer)
    _bridge(model, Graph(folder / "bridge.onnx", by_row=True))
    _decoder(model, Graph(folder / "decoder.onnx", by_row=True), tokens)


def _stem(model: Checkpoint, graph: Graph) -> None:
    x = graph.input("features")
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        x = graph.op(
            "Gelu", graph.op("Conv", x, *model.linear(name), strides=[stride], pads=[1, 1])
        )
    length = graph.op("Shape", x, start=2)
    places = graph.op("Slice", model["encoder.embed_positions.weight"], [0], length)
    graph.save({"y": graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), places)})


def encoder_parts(model: Checkpoint, layer: int) -> dict[str, Linear]:
    name = f"encoder.layers.{layer}"
    parts = {part: _projection(model, f"{name}.self_attn", part) for part in (*"qkv", "out")}
    return parts | {"up": model.linear(f"{name}.fc1"), "down": model.linear(f"{name}.fc2")}


def widened(linear: Linear, value: float = 0, width: int = HEAD) -> Linear:
    """With one more output for each head, which always has that value.

    ONNX Runtime's fast attention takes no bias. So in that place a query holds 1, a frame's key 0,
    and a key from outside its bias.
    """
    weight, bias = linear
    places = range(width, len(weight) + 1, width)
    return np.insert(weight, places, 0, axis=0), np.insert(bias, places, value)


def unwidened(outputs: Weight) -> Weight:
    return np.delete(outputs, np.s_[HEAD :: HEAD + 1], axis=-1)


def write_encoder_layer(
    model: Checkpoint, folder: Path, layer: int, thinned: Mapping[str, Factors] | None = None
) -> None:
    """Unless it is thinned, it also gives out what its parts are given and its attention sees."""

    def through(part: str, x: str) -> str:
        for factor in parts[part]:
            x = graph.linear(x, *factor)
        return x

    parts = thinned or _whole(encoder_parts(model, layer))
    name, graph = f"encoder.layers.{layer}", Graph(folder / f"encoder-{layer}.onnx", by_row=False)
    x = graph.input("x")
    own = {"normed": _norm(model, graph, x, f"{name}.self_attn_layer_norm")}
    own |= {part: through(part, own["normed"]) for part in "qkv"}
    own["mixed"] = graph.op(
        "MultiHeadAttention",
        own["q"],
        graph.op("Concat", own["k"], graph.input("keys"), axis=1),
        graph.op("Concat", own["v"], graph.input("values"), axis=1),
        num_heads=model.config["encoder_attention_heads"],
        scale=1.0,
        domain="com.microsoft",
    )
    x = graph.op("Add", x, through("out", own["mixed"]))
    own["fed"] = _norm(model, graph, x, f"{name}.final_layer_norm")
    form = "tanh" if thinned else "none"  # tanh is nearly twice as fast, and nearly the same
    active = graph.op("Gelu", through("up", own["fed"]), approximate=form)
    x = graph.op("Add", x, through("down", active))
    if "bypass" in parts:
        x = graph.op("Add", x, through("bypass", own["fed"]))
    graph.save({"y": x, **({} if thinned else own)})


def _whole(parts: dict[str, Linear]) -> dict[str, Factors]:
    """Values are as wide as keys, for then attention is faster."""
    weight, bias = parts["out"]
    parts |= {part: widened(parts[part], part == "q") for part in "qkv"}
    parts["out"] = widened((weight.T, bias))[0].T, bias
    return {part: [linear] for part, linear in parts.items()}


def _bridge(model: Checkpoint, graph: Graph) -> None:
    """From the encoder's output to the keys and values that each layer of the decoder looks at."""
    x = _norm(model, graph, graph.input("x"), "encoder.layer_norm")
    graph.save(
        {
            f"{part}{layer}": _project(
                model, graph, x, f"decoder.layers.{layer}.encoder_attn", part
            )
            for layer in range(model.config["decoder_layers"])
            for part in "kv"
        }
    )


def _decoder(model: Checkpoint, graph: Graph, tokens: list[int]) -> None:
    """One step, of one or more tokens."""
    embeddings = model["decoder.embed_tokens.weight"][tokens]
    words = graph.op("Gather", embeddings, graph.input("tokens", whole=True))
    places = graph.op(
        "Gather", model["decoder.embed_positions.weight"], graph.input("places", whole=True)
    )
    x, mask, outputs = graph.op("Add", words, places), graph.input("mask"), dict[str, str]()
    for layer in range(model.config["decoder_layers"]):
        name = f"decoder.layers.{layer}"
        y = _norm(model, graph, x, f"{name}.self_attn_layer_norm")
        queries, keys, values = (_project(model, graph, y, f"{name}.self_attn", p) for p in "qkv")
        keys = graph.op("Concat", graph.input(f"said_k{layer}"), keys, axis=3)
        values = graph.op("Concat", graph.input(f"said_v{layer}"), values, axis=2)
        y, _ = graph.attend(queries, keys, values, mask)
        x = graph.op("Add", x, graph.linear(y, *model.linear(f"{name}.self_attn.out_proj")))
        y = _norm(model, graph, x, f"{name}.encoder_attn_layer_norm")
        queries = _project(model, graph, y, f"{name}.encoder_attn", "q")
        y, attention = graph.attend(queries, *(graph.input(f"{part}{layer}") for part in "kvb"))
        x = graph.op("Add", x, graph.linear(y, *model.linear(f"{name}.encoder_attn.out_proj")))
        x = _feed_forward(model, graph, x, name)
        outputs |= {f"next_k{layer}": keys, f"next_v{layer}": values, f"a{layer}": attention}
    last = _norm(model, graph, graph.op("Gather", x, np.int64(-1), axis=1), "decoder.layer_norm")
    scores = graph.linear(last, embeddings, np.zeros(len(tokens), np.float32))
    graph.save({"log_chances": graph.op("LogSoftmax", scores), **outputs})


def _norm(model: Checkpoint, graph: Graph, x: str, name: str) -> str:
    return graph.op("LayerNormalization", x, *model.norm(name))


def _projection(model: Checkpoint, name: str, part: str) -> Linear:
    weight, bias = model.linear(f"{name}.{part}_proj")
    scale = np.float32(HEAD**-0.5 if part == "q" else 1)
    return weight * scale, bias * scale


def _project(model: Checkpoint, graph: Graph, x: str, name: str, part: str) -> str:
    return graph.heads(graph.linear(x, *_projection(model, name, part)), keys=part == "k")


def _feed_forward(model: Checkpoint, graph: Graph, x: str, name: str) -> str:
    y = _norm(model, graph, x, f"{name}.final_layer_norm")
    y = graph.op("Gelu", graph.linear(y, *model.linear(f"{name}.fc1")))
    return graph.op("Add", x, graph.linear(y, *model.linear(f"{name}.fc2")))
