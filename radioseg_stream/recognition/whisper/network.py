"""Whisper as ONNX graphs, with room in every attention layer for keys and values from outside."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint, Weight
from radioseg_stream.recognition.whisper.graph import Graph
from radioseg_stream.recognition.whisper.runner import HEAD
from radioseg_stream.recognition.whisper.thinning import LayerPlan, Spread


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


def write_encoder_layer(
    model: Checkpoint,
    folder: Path,
    layer: int,
    plan: LayerPlan | None = None,
    heard: Mapping[str, Spread] | None = None,
) -> None:
    """With a plan it is thinned, by what its parts have `heard`: its outputs `normed` and `mixed`.

    ONNX Runtime's fast attention takes no bias. So each head is made one wider: there a query
    holds 1, a frame's key 0, and a key from outside its bias.
    """

    def project(x: str, part: str, weight: Weight, bias: Weight) -> str:
        factors = [(weight, bias)]
        if plan and heard and part in plan.ranks:
            spread = heard["mixed" if part == "out" else "normed"]
            factors = spread.factors(weight, bias, plan.ranks[part])
        for factor in factors:
            x = graph.linear(x, *factor)
        return x

    name, graph = f"encoder.layers.{layer}", Graph(folder / f"encoder-{layer}.onnx", by_row=False)
    x = graph.input("x")
    own = {"normed": _norm(model, graph, x, f"{name}.self_attn_layer_norm")}
    for part in "qkv":
        weight, bias = _projection(model, f"{name}.self_attn", part)
        own[part] = project(own["normed"], part, _widened(weight), _widened(bias, part == "q"))
    own["mixed"] = graph.op(
        "MultiHeadAttention",
        own["q"],
        graph.op("Concat", own["k"], graph.input("keys"), axis=1),
        graph.op("Concat", own["v"], graph.input("values"), axis=1),
        num_heads=model.config["encoder_attention_heads"],
        scale=1.0,
        domain="com.microsoft",
    )
    weight, bias = model.linear(f"{name}.self_attn.out_proj")
    x = graph.op("Add", x, project(own["mixed"], "out", _widened(weight.T).T, bias))
    graph.save({"y": _feed_forward(model, graph, x, name, plan), **({} if plan else own)})


def _widened(rows: Weight, value: float = 0) -> Weight:
    return np.insert(rows, range(HEAD, len(rows) + 1, HEAD), value, axis=0)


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


def _projection(model: Checkpoint, name: str, part: str) -> tuple[Weight, Weight]:
    weight, bias = model.linear(f"{name}.{part}_proj")
    scale = np.float32(HEAD**-0.5 if part == "q" else 1)
    return weight * scale, bias * scale


def _project(model: Checkpoint, graph: Graph, x: str, name: str, part: str) -> str:
    return graph.heads(graph.linear(x, *_projection(model, name, part)), keys=part == "k")


def _feed_forward(
    model: Checkpoint, graph: Graph, x: str, name: str, plan: LayerPlan | None = None
) -> str:
    (up, before), (down, after) = model.linear(f"{name}.fc1"), model.linear(f"{name}.fc2")
    if plan:
        up, before, down = up[plan.neurons], before[plan.neurons], down[:, plan.neurons]
        after = after + plan.bias
    y = graph.linear(_norm(model, graph, x, f"{name}.final_layer_norm"), up, before)
    return graph.op("Add", x, graph.linear(graph.op("Gelu", y), down, after))
