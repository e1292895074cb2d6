"""Fits the few dozen weights of the boundary model, and reports cross-validated figures.

    python tools/fit_boundaries.py EVAL --five FIVE_TOPIC_MODEL [--write]

EVAL holds the folders text/, phonemes/, radio/, tv/ and podcasts/. Each fold leaves out a fifth of
every set, and of the podcasts one whole show. The bulletins are also varied, to show the model what
the sets lack: misheard phonemes, stories of one or two sentences, and text cut at every comma or
only at sentence ends.
"""

import argparse
import json
import random
import re
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from bulletins import Bulletin, load_set, segment
from corrupt_phonemes import corrupt
from scipy.optimize import minimize
from scipy.special import logit
from written import filled, kinds

from radioseg_stream import Engine, Settings
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.formats.labels import Reference
from radioseg_stream.japanese.reading import Kind, read
from radioseg_stream.stories.belief import WEIGHT_NAMES, WEIGHTS_FILE, Belief, shipped_weights
from radioseg_stream.stories.features import FEATURES, WINDOW, FeatureStream
from radioseg_stream.stories.programme import Programme
from radioseg_stream.topics.scorer import score
from radioseg_stream.units import Unit

FOLDS = 5
RIDGE = 0.3
SHOWS = ("briefs", "trade", "deep")


def misheard(bulletin, generator):
    units = [
        replace(u, phonemes=tuple(corrupt(u.phonemes, 0.1, generator))) for u in bulletin.units
    ]
    return replace(bulletin, units=units)


def sentences_of(bulletin):
    """For each story, its sentences, each a list of units."""
    for _, units in groupby(bulletin.units, key=bulletin.story_of):
        sentences = [[]]
        for unit in units:
            sentences[-1].append(unit)
            if score(unit, bulletin.engine.vocabulary).ends_sentence:
                sentences.append([])
        yield [sentence for sentence in sentences if sentence]


def rebuilt(bulletin, stories, pause=lambda: 0.8, pace=1.0):
    units, references, time = [], [], 0.0
    for story, reference in zip(stories, bulletin.stories, strict=True):
        start = time
        for unit in story:
            units.append(replace(unit, start=time, end=time + (unit.end - unit.start) * pace))
            time = units[-1].end + pause()
        references.append(Reference(start, units[-1].end, reference.topics))
    return Bulletin(bulletin.engine, units, references)


def with_brief_stories(bulletin, generator):
    lengths = (1, 1, 2, 3, *[99] * generator.choice((1, 4, 12)))
    kept = [story[: generator.choice(lengths)] for story in sentences_of(bulletin)]
    return rebuilt(bulletin, [[u for sentence in story for u in sentence] for story in kept])


def as_a_digest(bulletin, generator):
    """Each story as its lead and perhaps one more sentence, the way daily podcasts have them."""
    stories = []
    for lead, *others in sentences_of(bulletin):
        opener = generator.choice(["また、", "さらに、", "そして、", "一方、", *[""] * 8])
        words = read("".join(unit.text for unit in lead))
        nouns = [word.spelling for word in words if word.kind >= Kind.NOUN] + [
            "地域",
            "安定",
            "生活",
            "対応",
        ]
        remark = filled(generator.choice(kinds()["remark"]), {"X": nouns, "P": nouns}, generator)
        second = [[Unit(0, len(remark) / 6.5, text=remark)]] * 3 + others[-1:] + others[:1] + [[]]
        stories.append(
            [replace(lead[0], text=opener + lead[0].text), *lead[1:], *generator.choice(second)]
        )
    return rebuilt(bulletin, stories)


def in_sentences(bulletin):
    def whole(units):
        return Unit(units[0].start, units[-1].end, text="".join(unit.text for unit in units))

    return rebuilt(bulletin, [map(whole, story) for story in sentences_of(bulletin)])


def in_clauses(bulletin):
    def clauses(unit):
        parts = re.findall(r"[^、]+、?", unit.text)
        share = (unit.end - unit.start) / len(unit.text)
        return [Unit(0, len(part) * share, text=part) for part in parts]

    stories = groupby(bulletin.units, key=bulletin.story_of)
    cut = [[clause for unit in units for clause in clauses(unit)] for _, units in stories]
    return rebuilt(bulletin, cut, pause=lambda: 0.5)


def retimed(bulletin, **timing):
    stories = [list(units) for _, units in groupby(bulletin.units, key=bulletin.story_of)]
    return rebuilt(bulletin, stories, **timing)


def examples(bulletin):
    """For each stretch between asides: each unit's features and cues to an ending, and how many
    units ago its story really began.
    """
    vocabulary, belief = bulletin.engine.vocabulary, Belief(shipped_weights())
    programme, stream, stretches, last = Programme(), FeatureStream(vocabulary), [[]], None
    for unit in bulletin.units:
        if (
            isinstance(unit, Unit)
            and (scored := score(unit, vocabulary, last and unit.start - last)).morae
        ):
            part = programme.feed(scored)
            if part.is_aside:
                del stretches[-1][max(0, len(stretches[-1]) - part.earlier) :]
                stretches.append([])
            elif any(s.start < (unit.start + unit.end) / 2 < s.end for s in bulletin.stories):
                stretches[-1].append(part)
        last = unit.end if isinstance(unit, Unit) else None
    for parts in filter(None, stretches):
        brevities, lags, morae = [], [], 0
        stories = [bulletin.story_of(part.scored.unit) for part in parts]
        for part, story, before in zip(parts, stories, [None, *stories], strict=False):
            lags.append(min(WINDOW, lags[-1] + 1) if story == before else 0)
            brevities.append([belief.brevity])
            if before not in (None, story):
                belief.story_ended(morae)
            morae = len(part.scored.morae) + (morae if story == before else 0)
        belief.story_ended(morae)
        stream.restart()
        features, shortness, _, _ = stream.feed(parts)
        endings = np.broadcast_arrays(brevities, shortness, shortness * brevities)
        yield features, np.stack(endings, axis=-1), np.array(lags)


def fold_of(bulletin, index):
    show = bulletin.name.partition("-")[0]
    return SHOWS.index(show) if show in SHOWS else index % FOLDS


def stacked(cases):
    """Arrays of time × bulletin, padded, and each unit's weight in the loss."""
    steps = max(len(columns[2]) for columns, _ in cases)

    def padded(column):
        return np.pad(column, [(0, steps - len(column))] + [(0, 0)] * (column.ndim - 1))

    rows = [(*columns, np.full(len(columns[2]), weight)) for columns, weight in cases]
    return [np.stack([padded(row[i]) for row in rows], axis=1) for i in range(4)]


def loss(weights, features, cues, truth, weight):
    """Minus the log belief in the true start after each unit, and its gradient."""
    flat = features.reshape(-1, features.shape[-1])
    of_features, of_cues = np.split(weights, [len(FEATURES)])
    scores = (flat @ of_features.astype(np.float32)).reshape(features.shape[:-1]).astype(float)
    gains, endings = np.exp(scores.clip(-40, 40)), np.exp(cues @ of_cues)
    beliefs, totals = np.zeros_like(gains), np.ones(truth.shape)
    beliefs[0, :, 0] = 1
    for step in range(1, len(beliefs)):
        before, now = beliefs[step - 1], beliefs[step]
        now[:, 0], now[:, 1:] = (before * endings[step]).sum(axis=1), before[:, :-1]
        now[:, -1] += before[:, -1]
        now *= gains[step]
        totals[step] = now.sum(axis=1)
        now /= totals[step][:, None]
    right = np.take_along_axis(beliefs, truth[..., None], 2)[..., 0] + 1e-9
    by_score, by_belief, by_cues = np.zeros_like(beliefs), np.zeros_like(beliefs[0]), 0.0
    for step in range(len(beliefs) - 1, 0, -1):
        by_belief[np.arange(truth.shape[1]), truth[step]] -= weight[step] / right[step]
        centred = by_belief - (by_belief * beliefs[step]).sum(axis=1, keepdims=True)
        by_score[step] = centred * beliefs[step]
        by_prior = centred * gains[step] / totals[step][:, None]
        by_belief = by_prior[:, :1] * endings[step]
        by_cues += np.tensordot(by_belief * beliefs[step - 1], cues[step], 2)
        by_belief[:, :-1] += by_prior[:, 1:]
        by_belief[:, -1] += by_prior[:, -1]
    gradient = np.append(by_score.astype(np.float32).ravel() @ flat, by_cues)
    value = -(np.log(right) * weight).sum() + RIDGE / 2 * weights @ weights
    return value, gradient + RIDGE * weights


def fit(cases, start):
    options = {"maxiter": 150, "maxcor": 30}
    return minimize(loss, start, tuple(stacked(cases)), "L-BFGS-B", True, options=options).x


def cross_validated(bulletins, by_fold, patience):
    evaluation = Evaluation()
    for index, bulletin in enumerate(bulletins):
        evaluation.add(
            bulletin.stories, segment(bulletin, by_fold[fold_of(bulletin, index)], patience)
        )
    return evaluation


def calibration(verdicts):
    chances, right = np.array(verdicts).T
    odds = logit(chances.clip(1e-3, 1 - 1e-3))
    cost = lambda line: np.logaddexp(0, (1 - 2 * right) * (line[0] * odds + line[1])).sum()  # noqa: E731
    return minimize(cost, [1, 0]).x.round(2)


def main(folder, five, write, quick):
    eight, five = Engine(Settings()), Engine(Settings(model=five))
    generator = random.Random(1)
    text, phonemes = load_set(folder / "text", eight), load_set(folder / "phonemes", five)
    sets = {
        "radio": (load_set(folder / "radio", eight), 3.0),
        "tv": (load_set(folder / "tv", eight), 3.0),
        "podcasts": (load_set(folder / "podcasts", eight), 5.0),
        "text": (text, 1.0),
        "phonemes": (phonemes, 1.0),
        "phonemes, 10% errors": ([misheard(each, generator) for each in phonemes], 1.0),
        "text, brief stories": ([with_brief_stories(each, generator) for each in text], 1.0),
        "text, brief stories in clauses": (
            [in_clauses(with_brief_stories(b, generator)) for b in text],
            0.5,
        ),
        "text, as a digest": ([as_a_digest(each, generator) for each in text], 0.7),
        "text, whole sentences": ([in_sentences(each) for each in text], 0.5),
    }
    cases = [
        (fold_of(bulletin, index), stretch, weight)
        for bulletins, weight in sets.values()
        for index, bulletin in enumerate(bulletins)
        for stretch in examples(bulletin)
    ]
    weights = fit([case[1:] for case in cases], np.zeros(len(WEIGHT_NAMES)))
    by_fold = [fit([c[1:] for c in cases if c[0] != fold], weights) for fold in range(FOLDS)]
    named = dict(zip(WEIGHT_NAMES, weights.round(3).tolist(), strict=True))
    print(named)
    if write:
        WEIGHTS_FILE.write_text(json.dumps(named, indent=2) + "\n")

    reported = {name: bulletins for name, (bulletins, _) in sets.items()}
    retimings = {
        "text, random pauses": [retimed(b, pause=lambda: generator.uniform(0.5, 3)) for b in text],
        "text, 30% faster": [retimed(bulletin, pace=1 / 1.3) for bulletin in text],
        "text, 30% slower": [retimed(bulletin, pace=1 / 0.7) for bulletin in text],
    }
    reported |= {} if quick else retimings
    patience, verdicts = eight.settings.patience, []
    for name, bulletins in reported.items():
        evaluation = cross_validated(bulletins, by_fold, patience)
        print(name, json.dumps(evaluation.figures()))
        verdicts += evaluation.verdicts if name in list(sets)[:6] else []
    for other in () if quick else (0, 10, 25, 40):
        figures = {
            n: cross_validated(reported[n], by_fold, other).figures() for n in list(sets)[:6]
        }
        print(f"patience {other}:", {n: (f["f1"], f["delay_median"]) for n, f in figures.items()})
    print("calibration, on top of the present one:", calibration(verdicts))
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1.01)):
        band = np.array([verdict for verdict in verdicts if low <= verdict[0] < high])
        print(
            f"confidence from {low}: {len(band)} boundaries, mean and right", band.mean(0).round(3)
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--five", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--quick", action="store_true", help="skip the variations in timing")
    main(**vars(parser.parse_args()))
