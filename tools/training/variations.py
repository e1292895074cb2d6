"""Bulletins varied to show the boundary model what the labelled sets lack."""

from dataclasses import replace
from itertools import groupby

from radioseg_stream.formats.labels import Reference
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import Kind, read, reading_of
from radioseg_stream.japanese.sentences import has_stop
from radioseg_stream.units import Unit
from tools.training.bulletins import Labelled
from tools.training.corrupt_phonemes import corrupt
from tools.training.written import filled, patterns


def as_phonemes(bulletin):
    def spoken(unit):
        return Unit(unit.start, unit.end, tuple(to_phonemes(reading_of(unit.text)).split()))

    return replace(
        bulletin, units=[spoken(u) if isinstance(u, Unit) else u for u in bulletin.units]
    )


def misheard(bulletin, generator, rate=0.1):
    units = [
        replace(u, phonemes=tuple(corrupt(u.phonemes, rate, generator))) for u in bulletin.units
    ]
    return replace(bulletin, units=units)


def as_noise(bulletin):
    """What a phoneme recogniser makes of music."""
    return replace(
        bulletin, stories=[], pieces=[Labelled(0, bulletin.units[-1].end, "music", False)]
    )


def sentences_of(bulletin):
    """For each story, its sentences, each a list of units."""
    for _, units in groupby(bulletin.units, key=bulletin.story_of):
        sentences = [[]]
        for unit in units:
            sentences[-1].append(unit)
            if has_stop(unit.text):
                sentences.append([])
        yield [sentence for sentence in sentences if sentence]


def rebuilt(bulletin, stories):
    units, references, time = [], [], 0.0
    for story, reference in zip(stories, bulletin.stories, strict=True):
        start = time
        for unit in story:
            units.append(replace(unit, start=time, end=time + unit.end - unit.start))
            time = units[-1].end + 0.8
        references.append(Reference(start, units[-1].end, reference.topics))
    return replace(bulletin, units=units, stories=references)


def with_brief_stories(bulletin, generator):
    lengths = (1, 1, 2, 3, *[99] * generator.choice((1, 4, 12)))
    kept = [story[: generator.choice(lengths)] for story in sentences_of(bulletin)]
    return rebuilt(bulletin, [[u for sentence in story for u in sentence] for story in kept])


def without_leads(bulletin, generator):
    """Half of the stories start at their second sentence, as reports do without a presenter."""
    kept = [s[len(s) > 2 and generator.random() < 0.5 :] for s in sentences_of(bulletin)]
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
        remark = filled(generator.choice(patterns()["remark"]), {"X": nouns, "P": nouns}, generator)
        second = [[Unit(0, len(remark) / 6.5, text=remark)]] * 3 + others[-1:] + others[:1] + [[]]
        stories.append(
            [replace(lead[0], text=opener + lead[0].text), *lead[1:], *generator.choice(second)]
        )
    return rebuilt(bulletin, stories)


def in_sentences(bulletin):
    def whole(units):
        return Unit(units[0].start, units[-1].end, text="".join(unit.text for unit in units))

    return rebuilt(bulletin, [map(whole, story) for story in sentences_of(bulletin)])
