"""Makes data/encoder.onnx from MiniLM, the corpora and training/. It needs the `train` extra.

    python -m tools.training.train_encoder CORPORA

MiniLM keeps only its Japanese tokens, and learns four things at once: which of a batch of pieces
a unit goes on with, the role of its sentence, whether that closes a story, and a story's topic.
"""

import argparse
import json
import math
import random
import re
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.nn import functional
from transformers import BertModel

from radioseg_stream.recognition.proofreading import bert
from radioseg_stream.recognition.whisper.graph import Graph
from radioseg_stream.topics import encoder
from radioseg_stream.topics.sense import Role
from tools.training import minilm
from tools.training.lessons import Lessons

FROZEN = 4  # of the twelve layers, to save time
STEPS, RATE, HEAD_RATE, WARM_UP = 2400, 1.3e-4, 1e-3, 20
# A batch: stories of the corpus and written ones, each mixed and then of one topic (which are
# hard to tell apart); passages of talk; and sentences of the other parts of a programme.
MIXED, ALIKE, WRITTEN_MIXED, WRITTEN_ALIKE, TALKS, PARTS = 4, 7, 9, 8, 3, 44
SHARPNESS, TOPIC_SHARPNESS = 14, 6  # on cosines
LOSS_WEIGHTS = (1, 1.5, 0.5, 0.7)
MISHEARD, ABROAD = 0.04, 0.25  # shares of tokens, and of domestic accidents and disasters
CHUNK = 12  # units of like length that are padded together
HALVES = torch.backends.cpu.get_cpu_capability() == "AVX512"  # elsewhere bfloat16 is slower


class Network(torch.nn.Module):
    def __init__(self, kept, topics):
        super().__init__()
        options = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        self.bert = BertModel.from_pretrained(minilm.folder(), add_pooling_layer=False, **options)
        words = self.bert.embeddings.word_embeddings.weight[kept].detach()
        self.bert.embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(words)
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:FROZEN].requires_grad_(False)
        self.head = torch.nn.Linear(minilm.WIDTH, encoder.WIDTH + len(Role) + 1)
        torch.nn.init.orthogonal_(self.head.weight[: encoder.WIDTH])
        self.topics = torch.nn.Linear(encoder.WIDTH, topics, bias=False)
        torch.nn.init.zeros_(self.topics.weight)

    def forward(self, units):
        """For each pair of earlier and own tokens: its vector, and its sentence's scores."""
        order, results = np.argsort([len(earlier + own) for earlier, own in units]), []
        for chunk in np.array_split(order, math.ceil(len(order) / CHUNK)):
            rows = [torch.tensor(units[n][0] + units[n][1]) for n in chunk]
            tokens = torch.nn.utils.rnn.pad_sequence(rows, True, encoder.PADDING)
            said = tokens != encoder.PADDING
            starts = torch.tensor([[len(units[n][0])] for n in chunk])
            own = said & (torch.arange(tokens.shape[1]) >= starts)
            others = torch.randint_like(tokens, self.bert.get_input_embeddings().num_embeddings)
            tokens = torch.where(torch.rand(tokens.shape) < MISHEARD, others, tokens)
            with torch.autocast("cpu", torch.bfloat16, enabled=HALVES):
                states = self.bert(tokens, said).last_hidden_state
            vectors, scores = self.head(states.float()).split(encoder.WIDTH, dim=-1)
            mean = (scores * said[..., None]).sum(1) / said.sum(1, keepdim=True)
            results.append(torch.cat([(vectors * own[..., None]).sum(1), mean], dim=-1))
        return torch.cat(results)[np.argsort(order)].split(encoder.WIDTH, dim=-1)


def as_heard(sentence, lessons, whole=False):
    """A unit of it: the text before it, its own text, and what can be known of it."""
    chance, text = lessons.chance, sentence.text
    cuts = (
        [] if whole else [m.end() for m in re.finditer("、", text) if 5 < m.end() < len(text) - 4]
    )
    end = chance.choice(cuts[:2]) if cuts and chance.random() < 0.5 else len(text)
    starts = [cut for cut in cuts if cut < end]
    start = chance.choice(starts) if starts and chance.random() < 0.25 else 0
    earlier, own = lessons.repunctuated(text[:start]), lessons.repunctuated(text[start:end])
    return earlier, own, sentence if end == len(text) else sentence._replace(closes=None)


def excerpt(story, lessons):
    """Two to four units of it, in order, mostly from its lead on."""
    chance = lessons.chance
    start = 0 if chance.random() < 0.6 else chance.randrange(len(story.sentences) - 1)
    said = story.sentences[start : start + 8]
    first, *later = map(lessons.reworded, said) if story.topic else said
    places = sorted(chance.sample(range(len(later)), min(chance.choice((1, 2, 2, 3)), len(later))))
    return [
        as_heard(first, lessons, chance.random() < 0.5),
        *(as_heard(later[at], lessons) for at in places),
    ]


def matching_loss(vectors, stories):
    """Each unit is to pick out the sum of those before it in its story, and that sum the unit."""
    units = functional.normalize(torch.cat([each[1:] for each in vectors]))
    sums = functional.normalize(torch.cat([each.cumsum(0)[:-1] for each in vectors]))
    owners = torch.tensor(
        [id(s) for s, each in zip(stories, vectors, strict=True) for _ in each[1:]]
    )
    also_right = (owners[:, None] == owners) & ~torch.eye(len(owners), dtype=torch.bool)
    scores = (units @ sums.T * SHARPNESS).masked_fill(also_right, -1e4)
    right = torch.arange(len(owners))
    return (functional.cross_entropy(scores, right) + functional.cross_entropy(scores.T, right)) / 2


def losses(network, tokenizer, lessons, topics):
    chance, topic = lessons.chance, lessons.chance.choice(lessons.written).topic
    written = [story for story in lessons.written if story.sentences[1:]]
    stories = [
        *lessons.stories(lessons.corpus, MIXED),
        *lessons.stories([story for story in lessons.corpus if story.topic == topic], ALIKE),
        *lessons.stories(written, WRITTEN_MIXED),
        *lessons.stories([story for story in written if story.topic == topic], WRITTEN_ALIKE),
    ]
    stories = [lessons.abroad(s) if chance.random() < ABROAD else s for s in stories]
    talks = [each for each in lessons.passages["talk"] if each.sentences[1:]]
    pieces = [*stories, *chance.sample(talks, TALKS)]
    groups = [excerpt(piece, lessons) for piece in pieces]
    groups.append([as_heard(part, lessons) for part in lessons.parts(PARTS)])
    units = [unit for group in groups for unit in group]
    vectors, scores = network(
        [encoder.tokens_of(tokenizer, own, earlier) for earlier, own, _ in units]
    )
    by_story = vectors.split([len(group) for group in groups])[:-1]
    known = [n for n, (*_, sentence) in enumerate(units) if sentence.closes is not None]
    so_far = [each[: chance.choice((1, 2, 4, 4, 4))].sum(0) for each in by_story[:-TALKS]]
    return (
        matching_loss(by_story, pieces),
        functional.cross_entropy(
            scores[:, :-1],
            torch.tensor([sentence.role for *_, sentence in units]),
            label_smoothing=0.01,
        ),
        functional.binary_cross_entropy_with_logits(
            scores[known, -1], torch.tensor([float(units[n][2].closes) for n in known])
        ),
        functional.cross_entropy(
            network.topics(functional.normalize(torch.stack(so_far)) * TOPIC_SHARPNESS),
            torch.tensor([topics.index(story.topic) for story in stories]),
            label_smoothing=0.05,
        ),
    )


def export(network, tokenizer, topics, path):
    """In 8-bit integers, with the tokenizer and the topics' directions inside."""
    weights = {name: value.numpy() for name, value in network.bert.state_dict().items()}
    words, places, types = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    places = places[: 1 + encoder.MOST_EARLIER + encoder.MOST_OWN] + types[0]
    with tempfile.TemporaryDirectory() as scratch:
        graph = Graph(Path(scratch, "encoder.onnx"), by_row=True)
        x = bert.add_embeddings(graph, graph.input("tokens", whole=True), words, places)
        matrix, bias = (each.detach().numpy() for each in network.head.parameters())
        rows = graph.op(
            "Add", graph.op("MatMul", bert.add_layers(graph, x, weights), matrix.T), bias
        )
        model = onnx.load(graph.save({"rows": rows}))
    directions = (network.topics.weight.detach() * TOPIC_SHARPNESS).double().round(decimals=3)
    named = json.dumps(dict(zip(topics, directions.tolist(), strict=True)))
    onnx.helper.set_model_props(model, {"tokenizer": tokenizer.to_str(), "topics": named})
    onnx.save(model, path)


def main(corpora, steps, out):
    torch.manual_seed(0)
    torch.set_num_threads(1)  # or the sums would depend on the machine
    lessons = Lessons(corpora, random.Random(0))
    stories = (*lessons.corpus, *lessons.written)
    pieces = (*stories, *(piece for each in lessons.passages.values() for piece in each))
    text = "".join(sentence.text for piece in pieces for sentence in piece.sentences)
    kept, tokenizer = bert.japanese_tokens(minilm.folder(), text.__contains__)
    topics = sorted({story.topic for story in stories})
    network = Network(kept, len(topics)).train()
    heads = {"params": [*network.head.parameters(), *network.topics.parameters()], "lr": HEAD_RATE}
    optimiser = torch.optim.AdamW([{"params": network.bert.parameters()}, heads], RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP, 1 - step / steps)
    )
    recent = []
    for step in range(1, steps + 1):
        each = torch.stack(losses(network, tokenizer, lessons, topics))
        (each @ torch.tensor(LOSS_WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent.append(each.tolist())
        if step % 100 == 0 or step == steps:
            print(step, np.mean(recent[-100:], axis=0).round(3), flush=True)
            export(network, tokenizer, topics, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=encoder.ENCODER_FILE)
    main(**vars(parser.parse_args()))
