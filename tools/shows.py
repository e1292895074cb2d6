"""Programmes of several styles, put together from the written stories that trained no model."""

import random
import re

from bulletins import Bulletin
from written import kinds, spoken, written_stories

from radioseg_stream.formats.labels import Reference
from radioseg_stream.units import Unit

PACE = 5.8  # characters a second
OPENERS = {
    "digest": ("また、", "さらに、", "そして、", "一方、"),
    "casual": ("それから、", "あと、", "で、", "次なんですが、", "続いて、"),
}
BY_TOPIC = ("daily", "digest", "roundup")
# By style: the stories in a programme, and the shares of them that programmes announce.
STYLES = {
    "bulletin": (6, (0,)),
    "casual": (5, (0, 0.3)),
    "daily": (6, (0, 0.3, 1)),
    "dialogue": (3, (0, 1, 1)),
    "digest": (9, (0, 0.3)),
    "explainer": (4, (0, 1, 1)),
    "headed": (6, (0,)),
    "local": (6, (0, 0, 0.3)),
    "roundup": (8, (0, 0.2)),
    "trade": (5, (0, 1, 1)),
}


def clauses(sentence):
    """As the recogniser cuts them: at a comma, once a few seconds have passed."""
    return re.findall(r".{23,}?、(?=.{12})|.+", sentence)


def show(engine, style, stories, chance):
    announced, announcements = chance.choice(STYLES[style][1]), kinds("parts.txt")["announce"]
    units, references, time = [], [], 0.0

    def say(sentence):
        nonlocal time
        for clause in clauses(sentence):
            units.append(Unit(time, time + len(clause) / PACE, text=clause))
            time = units[-1].end
        time += 1.0

    say("おはようございます。")
    for number, story in enumerate(stories):
        opener = ""
        if chance.random() < announced:
            say(chance.choice(announcements))
        elif number and style in OPENERS and chance.random() < 0.4:
            opener = chance.choice(OPENERS[style])
        start = time
        for sentence, _ in spoken(opener + story.text):
            say(sentence)
        references.append(Reference(start, units[-1].end, (story.topic,)))
    return Bulletin(engine, units, references)


def written_shows(engine, rounds=3):
    """By style. Each round uses every story once."""
    chance, shows = random.Random(1), {}
    for style, (size, _) in STYLES.items():
        for _ in range(rounds):
            stories = written_stories(held_out=True)[style]
            chance.shuffle(stories)
            for at in range(0, len(stories) - 1, size):
                some = stories[at : at + size]
                some = sorted(some, key=lambda story: story.topic) if style in BY_TOPIC else some
                shows.setdefault(style, []).append(show(engine, style, some, chance))
    return shows
