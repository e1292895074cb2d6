"""Fits the few dozen weights of the boundary model, and reports cross-validated figures.

    python tools/fit_boundaries.py EVAL --five FIVE_TOPIC_MODEL [--write]

EVAL holds the folders text/, phonemes/, radio/, tv/ and podcasts/. Each fold leaves out a fifth of
every set, and of the podcasts one whole show. Variations of the sets, and programmes of written
stories, are fitted too. Text and phonemes each get their own weights.
"""

import argparse
import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import variations
from bulletins import load_set, segment
from scipy.optimize import minimize
from scipy.special import logit
from shows import written_shows

from radioseg_stream import Engine, Settings
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.stories.belief import (
    KINDS,
    WEIGHT_NAMES,
    WEIGHTS_FILE,
    Belief,
    shipped_weights,
)
from radioseg_stream.stories.features import FEATURES, WINDOW, FeatureStream
from radioseg_stream.stories.programme import Programme
from radioseg_stream.topics.encoder import shipped_encoder
from radioseg_stream.topics.scorer import score
from radioseg_stream.units import Unit

FOLDS = 5
RIDGE = 0.3
GROUP = 100  # stretches of like length that are padded together
SHOWS = ("briefs", "trade", "deep")
MAIN_SETS = ("radio", "podcasts", "tv", "text", "phonemes", "10% errors")
ALSO_SPOKEN = (  # as phonemes
    *("radio", "podcasts", "tv", "brief stories", "brief stories in clauses", "as a digest"),
    *("written bulletin", "written explainer"),
)
# Evidence that adds nothing to the rest, for one kind of unit.
UNUSED = {
    "phonemes": "nearest_meaning late_lead lead_attributes lead_quotes "
    "remarks_often adds_in_digest short_story_by_density",
    "text": "shared_morae shared_morae_by_age lead_words lead_is_news after_misheard_ending "
    "refers_back sure_lead",
}


def stretches(bulletin):
    """The runs of units in stories between asides, each with whether an announcement ends it."""
    programme, found, last, end = Programme(), [[False, []]], None, None
    for unit in bulletin.units:
        if isinstance(unit, Unit):
            last = score(unit, bulletin.engine.vocabulary, end and unit.start - end, last)
            part, parts = last.morae and programme.feed(last), found[-1][1]
            if part and part.is_aside:
                del parts[max(0, len(parts) - part.earlier) :]
                found[-1][0] = part.announces
                found.append([False, []])
            elif part and any(
                s.start < (unit.start + unit.end) / 2 < s.end for s in bulletin.stories
            ):
                parts.append(part)
        end = unit.end if isinstance(unit, Unit) else None
    return found


def examples(bulletin):
    """For each stretch: each unit's features and cues to an ending, and how many units ago its
    story really began.
    """
    belief, stream = Belief(shipped_weights()), FeatureStream(bulletin.engine.vocabulary)
    for announced, parts in stretches(bulletin):
        if not parts:
            continue
        stream.restart()
        features, shortness, densities, _, _ = stream.feed(parts)
        cues, lags, morae = [], [], 0
        stories = [bulletin.story_of(part.scored.unit) for part in parts]
        for part, density, story, before in zip(
            parts, densities, stories, [None, *stories], strict=False
        ):
            lags.append(min(WINDOW, lags[-1] + 1) if story == before else 0)
            cues.append(belief.ending_cues(density))
            if before not in (None, story):
                belief.story_ended(morae, announced=False)
            morae = len(part.scored.morae) + (morae if story == before else 0)
        belief.story_ended(morae, announced)
        endings = np.repeat(np.array(cues)[:, None], WINDOW + 1, axis=1)
        endings[..., 2:] *= shortness[..., None]
        yield features, endings, np.array(lags)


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
    return -(np.log(right) * weight).sum(), gradient


def fit(cases, start, kind):
    used = np.array([name not in UNUSED[kind].split() for name in WEIGHT_NAMES])
    by_length = sorted(cases, key=lambda case: len(case[0][2]))
    groups = [stacked(by_length[at : at + GROUP]) for at in range(0, len(cases), GROUP)]

    def total(weights):
        values, slopes = zip(*(loss(weights, *group) for group in groups), strict=True)
        return sum(values) + RIDGE / 2 * weights @ weights, (sum(slopes) + RIDGE * weights) * used

    return minimize(
        total, start * used, (), "L-BFGS-B", True, options={"maxcor": 50, "ftol": 1e-8}
    ).x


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


def labelled_sets(folder, eight, five):
    """By kind and name: the bulletins, and their weight in the fitting."""
    chance, leadless = random.Random(1), random.Random(2)
    text, phonemes = load_set(folder / "text", eight), load_set(folder / "phonemes", five)
    brief = [variations.with_brief_stories(each, chance) for each in text]
    written = {
        "radio": (load_set(folder / "radio", eight), 3.0),
        "podcasts": (load_set(folder / "podcasts", eight), 4.0),
        "tv": (load_set(folder / "tv", eight), 3.0),
        "text": (text, 1.0),
        "brief stories": (brief, 0.5),
        "brief stories in clauses": (list(map(variations.in_clauses, brief[::2])), 0.5),
        "as a digest": ([variations.as_a_digest(each, chance) for each in text], 0.5),
        "whole sentences": (list(map(variations.in_sentences, text[1::2])), 0.5),
        "lost endings": ([variations.with_lost_endings(b, chance) for b in text[::2]], 0.5),
        "without leads": ([variations.without_leads(b, leadless) for b in text], 0.2),
    } | {f"written {style}": (shows, 0.5) for style, shows in written_shows(eight).items()}
    spoken = {
        "phonemes": (phonemes, 1.0),
        "10% errors": ([variations.misheard(each, chance) for each in phonemes], 1.0),
    } | {
        f"{name}, as phonemes": (list(map(variations.as_phonemes, bulletins)), weight / 3)
        for name, (bulletins, weight) in written.items()
        if name in ALSO_SPOKEN
    }
    return {"phonemes": spoken, "text": written}


def cases_of(sets):
    return [
        (fold_of(bulletin, index), stretch, weight)
        for bulletins, weight in sets.values()
        for index, bulletin in enumerate(bulletins)
        for stretch in examples(bulletin)
    ]


def fitted(cases, kind):
    """The weights from all the cases, and then those without each fold."""
    weights = fit([case[1:] for case in cases], shipped_weights()[KINDS.index(kind)], kind)
    folds = ([case[1:] for case in cases if case[0] != fold] for fold in range(FOLDS))
    return [weights, *(fit(kept, weights, kind) for kept in folds)]


def main(folder, five, write, quick):
    encoder = shipped_encoder()
    encoder.read = cache(encoder.read)  # every bulletin is read many times
    eight, chance = Engine(Settings()), random.Random(1)
    sets = labelled_sets(folder, eight, Engine(Settings(model=five)))
    weights, *by_fold = np.stack([fitted(cases_of(sets[kind]), kind) for kind in KINDS], axis=1)
    named = {
        kind: {name: weight for name, weight in zip(WEIGHT_NAMES, row, strict=True) if weight}
        for kind, row in zip(KINDS, weights.round(3).tolist(), strict=True)
    }
    print(named)
    if write:
        WEIGHTS_FILE.write_text(json.dumps(named, indent=2) + "\n")

    reported = {
        name: bulletins for name, (bulletins, _) in (sets["text"] | sets["phonemes"]).items()
    }
    timings = {
        "random pauses": {"pause": lambda: chance.uniform(0.5, 3)},
        "30% faster": {"pace": 1 / 1.3},
        "30% slower": {"pace": 1 / 0.7},
    }
    retimings = {
        name: [variations.retimed(bulletin, **timing) for bulletin in reported["text"]]
        for name, timing in timings.items()
    }
    reported |= {} if quick else retimings
    patience, verdicts = eight.settings.patience, []
    for name, bulletins in reported.items():
        evaluation = cross_validated(bulletins, by_fold, patience)
        print(name, json.dumps(evaluation.figures()))
        verdicts += evaluation.verdicts if name in MAIN_SETS else []
    for other in () if quick else (0, 10, 40):
        figures = {n: cross_validated(reported[n], by_fold, other).figures() for n in MAIN_SETS}
        print(f"patience {other}:", {n: (f["f1"], f["delay_median"]) for n, f in figures.items()})
    print("calibration (slope and offset in log odds; 1 and 0 are ideal):", calibration(verdicts))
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
