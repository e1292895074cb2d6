"""Fits the decoder's weights, and reports cross-validated figures. It needs the `train` extra.

    python -m tools.training.fit_decoder CORPORA EVAL [--write]

All the weights are first fitted on programmes made of written text. Then only the few dozen in
TUNED are fitted again with the evaluation sets, the folders of EVAL. Each fold leaves out a fifth
of every set, with all its variations, and of the podcasts one whole show. Text and phonemes each
get their own weights.
"""

import argparse
import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import torch

from radioseg_stream import Engine, Settings
from radioseg_stream.airtime.belief import INPUTS, KINDS, WEIGHTS_FILE
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.topics.encoder import shipped_encoder
from tools.running import report
from tools.training import crf, shows, variations, written
from tools.training.bulletins import FOLDS, airtime, five_topics, load_set, segment
from tools.training.lessons import Lessons

ROUNDS, HOURS, INTERRUPTIONS, ROUNDUPS = 3, 220, 260, 200  # of written programmes
RIDGE, TUNING_RIDGE = 35.0, 0.5
ASSEMBLED, SCRIPTED = 0.5, 2.5  # the weights of programmes that are put together, and written whole
IN_TUNING = {"phonemes": 0.75, "text": 0.3}  # of those weights; the sets have few long stories
OPENINGS = 300  # for tuning, which would otherwise forget them
OPENING_WEIGHTS = {"phonemes": 0.3, "text": 0.8}
MAIN_SETS = ("radio", "podcasts", "tv", "text", "hours", "phonemes", "10% errors")
# These are also turned into phonemes.
ALSO_SPOKEN = (
    "radio",
    "podcasts",
    "tv",
    "hours",
    "brief stories",
    "as a digest",
    "whole sentences",
)
# A name is part/feature/kinds. Without a feature, it scales the whole part.
_BOTH = """
    span/shared_words/* span/any_shared_morae/* span/age/* span/size_by_age/* span/related_words/*
    span/same_topic/* span/same_meaning/* start/after_sentence/* start/long_pause/news
    start/first_word/news start/adds_a_lead/news start/adds_in_digest/news start/first_size/news
    start/lead/news start/moves_on/news start/after_sure_closing/news end/very_short/news
    end/short/news end/briefs/news end/briefs_if_short/news end/closes/news end/closings/news
    after/news/news after/news/other after/frame/news unit//* first//* unit/size/news
    unit/log_opening/news first/log_opening/news unit/any/frame unit/lead/news
    first/log_sequel/news
"""
_PHONEMES = """
    start/after_misheard_ending/* span/shared_morae/* span/shared_morae_by_age/* unit/cost/news
    unit/sound_log_opening/news unit/sized_log_opening/news unit/unfinished/news end/not_long/news
    after/silence/news unit/leaning/news
"""
_TEXT = """
    span/nearest_meaning/* span/late_lead/news span/talk_after_lead/news start/pauses_tell/news
    first/whole_lead_odds/news span/like_last_sentence/* end/closes_by_sound/news after/talk/news
    start/adds_to_closing/news start/announced/news unit/log_frame/frame
    first/sound_log_opening/news end/leads/news span/second_lead/news span/listed_again/frame
"""
TUNED = {"phonemes": (_BOTH + _PHONEMES).split(), "text": (_BOTH + _TEXT).split()}


def heard(programmes, chance, misheard=4):
    """As phonemes. One in so many has errors."""
    spoken = enumerate(map(variations.as_phonemes, programmes))
    return [each if n % misheard else variations.misheard(each, chance) for n, each in spoken]


def written_sets(engine, corpora):
    """By input: each programme, and its weight in the fitting."""
    lessons = Lessons(corpora, random.Random(0), held_out=True)
    text = [b for style in shows.programmes(engine, lessons, ROUNDS).values() for b in style]
    text += shows.hours(engine, lessons, HOURS)
    spoken = heard(text, lessons.chance)
    noise = [variations.misheard(each, lessons.chance, 1.0) for each in spoken[-HOURS::12]]
    spoken += map(variations.as_noise, noise)
    text += shows.interruptions(engine, lessons, INTERRUPTIONS)
    text += shows.roundups(engine, Lessons(corpora, random.Random(6), held_out=True), ROUNDUPS)
    whole = list(shows.scripted(engine, lessons, written.programmes()))
    return {
        "phonemes": [(b, ASSEMBLED) for b in spoken]
        + [(b, SCRIPTED / 2) for b in heard(whole, lessons.chance, 2)],
        "text": [(b, ASSEMBLED) for b in text] + [(b, SCRIPTED) for b in whole],
    }


def unseen(engine, corpora):
    lessons = Lessons(corpora, random.Random(2), held_out=True)
    return list(shows.scripted(engine, lessons, written.programmes(held_out=True)))


def labelled_sets(folder, eight, five):
    """By input and name: the bulletins, and their weight in the fitting."""
    chance = random.Random(1)
    text, phonemes = load_set(folder / "text", eight), load_set(folder / "phonemes", five)
    brief = [variations.with_brief_stories(each, chance) for each in text]
    said = {
        "radio": (load_set(folder / "radio", eight), 6.0),
        "podcasts": (load_set(folder / "podcasts", eight), 4.0),
        "tv": (load_set(folder / "tv", eight), 4.0),
        "hours": (load_set(folder / "hours", eight), 1.0),
        "text": (text, 1.0),
        "brief stories": (brief, 0.5),
        "as a digest": ([variations.as_a_digest(each, chance) for each in text], 1.0),
        "whole sentences": (list(map(variations.in_sentences, text[1::2])), 1.5),
        "without leads": ([variations.without_leads(b, chance) for b in text[::2]], 0.4),
    }
    spoken = {
        "phonemes": (phonemes, 1.0),
        "10% errors": ([variations.misheard(each, chance) for each in phonemes], 1.5),
    } | {
        f"{name}, as phonemes": (list(map(variations.as_phonemes, bulletins)), weight / 3)
        for name, (bulletins, weight) in said.items()
        if name in ALSO_SPOKEN
    }
    return {"phonemes": spoken, "text": said}


def openings(engine, corpora):
    """By input."""
    lessons = Lessons(corpora, random.Random(5), held_out=True)
    drawn = list(shows.openings(engine, lessons, OPENINGS))
    return {
        name: [case for each in bulletins for case in crf.cases_of(each, OPENING_WEIGHTS[name])]
        for name, bulletins in (("text", drawn), ("phonemes", heard(drawn, lessons.chance)))
    }


def fitted(name, programmes, labelled, folds, hard):
    """The weights from all the cases, and then those without each fold."""
    own = [case for each, weight in programmes for case in crf.cases_of(each, weight)]
    base = crf.fit(own, RIDGE)
    own = [case._replace(weight=IN_TUNING[name] * case.weight) for case in own[::2]] + hard
    cases = [
        (bulletin.fold, case)
        for bulletins, weight in labelled.values()
        for bulletin in bulletins
        for case in crf.cases_of(bulletin, weight)
    ]
    kept = (
        [case for fold, case in cases if fold != left_out] for left_out in (None, *range(folds))
    )
    return [crf.tune(base, TUNED[name], own + each, TUNING_RIDGE) for each in kept]


def figures(bulletins, weights_of, patience):
    evaluation, found = Evaluation(), [segment(b, weights_of(b), patience) for b in bulletins]
    for bulletin, events in zip(bulletins, found, strict=True):
        if bulletin.stories:
            evaluation.add(bulletin.stories, events)
    return evaluation, airtime(bulletins, found) if bulletins[0].pieces else {}


def measure(sets, weights_of, patience):
    verdicts = []
    for name, (bulletins, _) in sets.items():
        evaluation, more = figures(bulletins, weights_of, patience)
        report(name, **evaluation.figures() | more)
        verdicts += evaluation.verdicts if name in MAIN_SETS else []
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1.01)):
        band = np.array([verdict for verdict in verdicts if low <= verdict[0] < high])
        mean, right = band.mean(axis=0).tolist()
        report(f"confidence from {low}", boundaries=len(band), mean=mean, right=right)
    for other in (0, 40):
        found = {n: figures(sets[n][0], weights_of, other)[0].figures() for n in MAIN_SETS}
        report(f"patience {other}", **{n: (f["f1"], f["delay_median"]) for n, f in found.items()})


def save(weights):
    named = {
        name: {
            part: dict(zip(rows, table.astype(float).round(3).tolist(), strict=True))
            for (part, rows), table in zip(crf.ROWS.items(), each, strict=True)
        }
        for name, each in zip(INPUTS, weights, strict=True)
    }
    text = json.dumps({"kinds": KINDS} | named, separators=(", ", ": "))
    WEIGHTS_FILE.write_text(text.replace("], ", "],\n").replace(": {", ": {\n") + "\n")


def main(corpora, folder, write):
    torch.set_num_threads(1)  # or the sums would depend on the machine
    encoder = shipped_encoder()
    encoder.read = cache(encoder.read)  # every sentence is read many times
    eight = Engine(Settings())
    own = written_sets(eight, corpora)
    labelled = labelled_sets(folder, eight, five_topics(corpora))
    hard = openings(eight, corpora)
    fits = (fitted(name, own[name], labelled[name], FOLDS, hard[name]) for name in INPUTS)
    weights, *by_fold = map(list, zip(*fits, strict=True))
    if write:
        save(weights)
    sets = labelled["text"] | labelled["phonemes"]
    sets["written, held out"] = (unseen(eight, corpora), 0)
    measure(sets, lambda bulletin: by_fold[bulletin.fold], eight.settings.patience)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    main(**vars(parser.parse_args()))
