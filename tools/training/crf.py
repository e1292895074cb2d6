"""The decoder's forward pass for many programmes at once, with gradients, and its fitting.

The loss has two parts: minus the log chance of the true path, which teaches hindsight, and minus
the log belief in the true state after each unit, which is what the tracker acts on at the time.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
import torch

from radioseg_stream.airtime.belief import KINDS, NEWS, Weights
from radioseg_stream.airtime.features import END, SPAN, START, UNIT, WINDOW, Features
from radioseg_stream.topics.scorer import score
from radioseg_stream.units import Unit

ROWS = {"unit": UNIT, "first": UNIT, "span": SPAN, "start": START, "end": END}
ROWS["after"] = (*KINDS, "silence")
SIZES = [len(rows) for rows in ROWS.values()]
GROUP = 12_000  # units, with padding, that are worked on together
FITTING_STEPS, TUNING_STEPS = 150, 45
ROLE_PRIOR, HINDSIGHT = 2.0, 0.8
# How far a weight may stray: by part, or by the start of a feature's name. Then the same for what
# all the kinds have in common.
SPREAD = {"unit": 0.5, "first": 0.5, "span": 3, "start": 3, "end": 3, "after": 6, "listed": 15}
SHARED_SPREAD = {"span": 4, "end": 2, "after_sentence": 4, "after_misheard": 4, "long_pause": 4}
RUNS = ("advert", "music", "frame")  # one of these never follows its own kind: they are one piece


class Case(NamedTuple):
    columns: list  # of Evidence, less the topics; then the states that may be true
    weight: float


def cases_of(bulletin, weight):
    """One for each stretch between long silences."""
    vocabulary, starts = bulletin.engine.vocabulary, [piece.start for piece in bulletin.labels]
    features, stretches = Features(vocabulary), []
    last, end, before, lag, morae = None, None, None, 0, 0
    for unit in bulletin.units:
        if not isinstance(unit, Unit):
            end = None
            continue
        if last is None or unit.start - last.unit.end >= bulletin.engine.settings.close_after:
            features.restart()
            stretches.append([])
            last = before = None
        scored = score(unit, vocabulary, end and unit.start - end, last)
        if scored.morae:
            middle = (unit.start + unit.end) / 2
            piece = bulletin.labels[max(0, bisect_right(starts, middle) - 1)]
            piece = piece if piece.start <= middle <= piece.end else None
            runs_on = piece and before and piece.kind == before.kind and piece.kind in RUNS
            lag = min(WINDOW, lag + 1) if runs_on or (piece and piece is before) else 0
            stretches[-1].append((*features.feed(scored)[:-1], _truth(piece, lag)))
            if piece is not before and before and before.kind == "news":
                features.story_ended(morae)
            morae = len(scored.morae) + morae * (piece is before)
            last, end, before = scored, unit.end, piece
    return [Case([np.array(each) for each in zip(*s, strict=True)], weight) for s in stretches if s]


def _truth(piece, lag):
    kinds = np.arange(len(KINDS)) != NEWS if piece is None else np.array(KINDS) == piece.kind
    starts = np.arange(WINDOW + 1) == lag if piece and piece.is_one else np.ones(WINDOW + 1, bool)
    return starts[:, None] & kinds


def _groups(cases):
    """Tensors of time × programme, padded, and last each unit's weight in the loss."""
    cases = sorted(cases, key=lambda case: -len(case.columns[0]))
    while cases:
        steps = len(cases[0].columns[0])
        count = min(GROUP // steps, sum(len(c.columns[0]) > steps // 2 for c in cases))
        some, cases = cases[:count], cases[count:]
        rows = [(*case.columns, np.full(len(case.columns[0]), case.weight)) for case in some]
        yield [
            torch.nn.utils.rnn.pad_sequence([torch.tensor(each).float() for each in column])
            for column in zip(*rows, strict=True)
        ]


def _loss(flat, unit, earlier, span, start, end, truth, weight):
    w = Weights(*flat.split(SIZES))
    lags = torch.arange(WINDOW + 1)
    scores = span @ w.span + (unit @ w.unit)[:, :, None]
    scores = scores + (lags <= earlier[..., None])[..., None] * (unit @ w.first)[:, :, None]
    scores = scores + (lags == 0)[:, None] * (start @ w.start)[:, :, None]
    fits = (scores - scores.detach().amax((2, 3), keepdim=True)).clamp(min=-40).exp()
    after, beliefs, totals = w.after.exp(), [], []
    fits = torch.stack([fits, fits * (truth + 1e-9)], 1)  # all paths, and the true ones
    states = torch.zeros_like(fits[0])
    for fit, ending in zip(fits, (end @ w.end).clamp(-30, 30).exp(), strict=True):
        entering = (states * ending).sum(2) @ after[:-1] if beliefs else states[:, :, 0] + after[-1]
        oldest = states[:, :, -2:].sum(2, keepdim=True)
        states = torch.cat([entering[:, :, None], states[:, :, :-2], oldest], 2) * fit + 1e-30
        totals.append(states.sum((2, 3), keepdim=True))
        states = states / totals[-1]
        beliefs.append(states[0])
    at_once = ((torch.stack(beliefs) * truth).sum((2, 3)) + 1e-7).log()
    every, true = torch.stack(totals)[..., 0, 0].log().unbind(1)
    return -(((1 - HINDSIGHT) * at_once + HINDSIGHT * 2 * (true - every)) * weight).sum()


def _minimise(weights_of, size, cases, ridge, steps):
    torch.set_flush_denormal(True)
    groups, free = list(_groups(cases)), torch.zeros(size, requires_grad=True)
    optimiser = torch.optim.LBFGS([free], max_iter=steps, line_search_fn="strong_wolfe")

    def total():
        optimiser.zero_grad()
        value = 0.0
        for group in (None, *groups):
            part = _loss(weights_of(free), *group) if group else ridge / 2 * free.square().sum()
            part.backward()
            value += part.item()
        return value

    optimiser.step(total)
    return weights_of(free).detach()


def fit(cases, ridge):
    """All the weights, as one table."""

    def spread(of):
        def one(part, row):
            named = (of[name] for name in of if name not in ROWS and row.startswith(name))
            return next(named, of.get(part, 0.0))

        return torch.tensor([[one(part, row)] for part, rows in ROWS.items() for row in rows])

    own, shared = spread(SPREAD), spread(SHARED_SPREAD)
    start = torch.zeros(sum(SIZES), len(KINDS))
    start[-SIZES[-1] :] = -4
    start[sum(SIZES[:3]) + START.index("goes_on")] = -4  # too rare for the data to say
    for column, kind in enumerate(KINDS):  # before any data, a kind goes with its own roles
        for source in ("", "sound_"):
            start[UNIT.index(f"{source}log_{kind}"), column] = ROLE_PRIOR
        start[column - SIZES[-1], column] -= 30 * (kind in RUNS)

    def weights_of(free):
        return start + free[:, 1:] * own + free[:, :1] * shared

    return _minimise(weights_of, (sum(SIZES), 1 + len(KINDS)), cases, ridge, FITTING_STEPS)


def tune(base, names, cases, ridge):
    """`base`, moved in only the named directions."""
    ways = torch.stack([_direction(base, *name.split("/")) for name in names], dim=-1)
    tuned = _minimise(lambda free: base + ways @ free, len(names), cases, ridge, TUNING_STEPS)
    return Weights(*(part.numpy() for part in tuned.split(SIZES)))


def _direction(base, part, feature, kinds):
    rows = [p == part and feature in ("", row) for p, each in ROWS.items() for row in each]
    columns = [kinds in ("*", kind) or (kinds == "other" and kind != "news") for kind in KINDS]
    cells = (torch.tensor(rows)[:, None] & torch.tensor(columns)).float()
    assert cells.any(), (part, feature, kinds)
    return cells if feature else cells * base / 4
