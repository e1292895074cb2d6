"""Programmes put together from the text that trained no language model.

Their punctuation and pauses are disturbed, so that neither gives the kind away.
"""

import re

from radioseg_stream.events import Voice
from radioseg_stream.formats.labels import Reference
from radioseg_stream.units import Unit
from tools.training.bulletins import Bulletin, Labelled
from tools.training.written import Piece

PACE = 5.8  # characters a second
OPENERS = ("また、", "さらに、", "そして、", "一方、", "続いて、", "それから、", "次に、")
BREAKING = (
    "速報です",
    "ここでニュースをお伝えします",
    "新しい情報が入ってきました",
    "臨時ニュースです",
)
BY_TOPIC = ("daily", "digest", "roundup", "industry", "trade")
# By style: the stories in a programme, and the shares of them that programmes announce.
STYLES = {
    **{"bulletin": (6, (0, 0, 0.2)), "casual": (5, (0, 0.3)), "daily": (6, (0, 0.3, 1))},
    **{"dialogue": (3, (0, 1, 1)), "digest": (9, (0, 0.3)), "explainer": (4, (0, 1, 1))},
    **{"headed": (6, (0,)), "local": (6, (0, 0, 0.3)), "roundup": (8, (0, 0.2))},
    **{"trade": (5, (0, 1, 1)), "industry": (4, (0, 0, 1)), "television": (5, (0,))},
    "long": (3, (0, 0, 0.2)),
}
# The usual pause in a sentence, after one and after a piece, in seconds; and their spread.
PAUSES = [(0.8, 0.8, 0.8, 0), (0.8, 0.8, 0.8, 0.5), (0.8, 0.8, 0.8, 0.5), (0.5, 1.2, 2.2, 0.35)]
# There is no labelled audio to learn these from, so they are assumed. By kind: the share of pieces
# with music under them, and of sentences that have another speaker than the last.
SOUNDS = {
    "news": (0.15, 0.1),
    "talk": (0.15, 0.3),
    "advert": (0.75, 0.3),
    "music": (0.9, 0.3),
    "frame": (0.4, 0.1),
}
SPOTS = 0.15  # the share of stories that follow a brief advert or jingle
REMARK = 26  # characters, under which a sentence may come before its story's lead
REFRAINS = 0.08  # the share of talk, adverts and songs that repeat themselves
SUNG = 0.5  # the share of songs that are slower than speech
# What a station's next block is, and how often.
BLOCKS = {"news": 3, "talk": 4, "advert": 2.5, "music": 1.3, "flash": 0.8, "discussed": 0.7}
TALK = {"talk": 6, "comment": 1, "chat": 1.5, "speech": 1.5}
NEWS = {"bulletin": 5, "long": 2, "corpus": 3, "television": 2, "digest": 1, "local": 1}
NEWS["forecast"] = 0.7


class Show:
    def __init__(self, engine, lessons):
        self._lessons, self._chance = lessons, lessons.chance
        self.bulletin, self._time = Bulletin(engine, [], [], pieces=[]), 0.0
        self._is_disturbed = self._chance.random() < 0.4
        self._clause = self._chance.choice([8, 15, 23, 23, 40, 200])  # the least characters
        self._pauses = self._chance.choice(PAUSES)
        self._pace = PACE * self._chance.uniform(0.65, 1.4)
        self._is_heard, self._pitch = self._chance.random() < 0.5, 0.0  # semitones

    def say(self, kind, texts, topic=None):
        units, start, chance, pieces = (
            self.bulletin.units,
            self._time,
            self._chance,
            self.bulletin.pieces,
        )
        (with_bed, turns), is_sung = SOUNDS[kind], kind == "music" and chance.random() < SUNG
        has_bed, pace = chance.random() < with_bed, self._pace * (0.4 if is_sung else 1)
        same_speaker = pieces and {kind, pieces[-1].kind} <= {"news", "frame"}
        for number, text in enumerate(texts):
            if chance.random() < (turns if number else 0.25 if same_speaker else 0.9):
                self._pitch = chance.uniform(0, 14)
            for clause in re.findall(rf".{{{self._clause},}}?、(?=.{{6}})|.+", text):
                clause = self._lessons.repunctuated(clause) if self._is_disturbed else clause
                pitch = 110 * 2 ** (chance.gauss(self._pitch, 1.2) / 12)
                voice = Voice(pitch, float(chance.random() < (0.6 if has_bed else 0.04)))
                end = self._time + len(clause) / pace * chance.lognormvariate(0, 0.2)
                units.append(
                    Unit(self._time, end, text=clause, voice=voice if self._is_heard else None)
                )
                self._pause(0)
            self._pause(1)
        self._pause(2)
        self.bulletin.pieces.append(Labelled(start, units[-1].end, kind, True))
        if kind == "news":
            self.bulletin.stories.append(Reference(start, units[-1].end, (topic,)))

    def _pause(self, level):
        pause = self._pauses[level] * self._chance.lognormvariate(0, self._pauses[-1])
        self._time = self.bulletin.units[-1].end + pause

    def story(self, piece, opener=""):
        first, *later = (sentence.text for sentence in piece.sentences[:30])
        if piece.topic == "WEA" and self._chance.random() < 0.25:
            later.append(self._lessons.filled("warning"))
        self.say("news", [opener + first, *later], piece.topic)

    def passage(self, kind, style, most=None):
        """With `most`, only so many sentences from somewhere in it."""
        texts = [each.text for each in self._drawn(style).sentences]
        first = self._chance.randrange(max(1, len(texts) - most)) if most else 0
        if kind != "frame" and self._chance.random() < REFRAINS:
            texts = texts[first:][:4] * 4 + texts
        self.say(kind, texts[first:][:most])

    def frame(self, style):
        if self._chance.random() < 0.35:
            self.say("frame", [self._lessons.pattern(style).text])
        else:
            self.passage("frame", style)

    def lineup(self, stories):
        """A written one, or the stories' own leads; or it is promised, and never comes."""
        way = self._chance.random()
        if way < (0.35 if stories else 0.7):
            self.passage("frame", "lineup")
            return self.frame(self._chance.choice(["announce", "frame"])) if way < 0.25 else None
        self.frame("preview")
        leads = sorted((each.sentences[0].text for each in stories), key=len)[:3]
        if self._chance.random() < 0.4:  # in one sentence
            clauses = [re.sub("ました。$", "、", each) for each in leads[:-1]]
            leads = ["".join(clauses + leads[-1:])] * bool(leads)
        return self.say("frame", leads) if way < 0.9 and leads else None

    def news(self, stories, announced=0.0, joined=0.0):
        for number, story in enumerate(stories):
            if number and self._chance.random() < SPOTS:
                kind, style = self._chance.choice([("advert", "advert"), ("music", "song")])
                self.passage(kind, style, self._chance.randint(2, 5))
            is_announced = self._chance.random() < announced
            if is_announced:
                self.frame("announce")
            is_joined = number and not is_announced and self._chance.random() < joined
            self.story(story, self._chance.choice(OPENERS) if is_joined else "")

    def block(self, name):
        chance, lessons = self._chance, self._lessons
        if chance.random() < 0.25:
            self.frame("frame")
        if name == "news":
            pools = lessons.styles | {"corpus": lessons.corpus}
            styles = chance.choices(list(NEWS), NEWS.values(), k=chance.choice([1, 1, 2, 3, 5]))
            self.news([chance.choice(pools[style]) for style in styles], 0.1)
        elif name == "flash":
            if chance.random() < 0.3:
                self.frame("preview")
            bare = Piece("WEA", [lessons.pattern("warning") for _ in range(chance.choice([1, 2]))])
            self.story(chance.choice(lessons.styles["flash"]) if chance.random() < 0.6 else bare)
        elif name == "discussed":
            at = chance.randrange(len(lessons.styles[name]))
            self.story(lessons.styles[name][at])
            self.say("talk", [each.text for each in lessons.passages["comment"][at].sentences])
        elif name == "talk":
            for style in chance.choices(list(TALK), TALK.values(), k=chance.choice([1, 2, 2, 3])):
                self.passage("talk", style)
        else:
            styles = ["advert"] if name == "advert" else ["song"] * 4 + ["verse"]
            for _ in range(chance.choice([1, 1, 2, 3])):
                self.passage(name, chance.choice(styles))

    def _drawn(self, style):
        return self._chance.choice(self._lessons.passages[style])


def programmes(engine, lessons, rounds):
    """Of news, by style. Each round uses every story once."""
    chance, found = lessons.chance, {}
    for style, (size, announced) in STYLES.items():
        for _ in range(rounds):
            stories = chance.sample(lessons.styles[style], len(lessons.styles[style]))
            for at in range(0, len(stories) - 1, size):
                some, show = stories[at : at + size], Show(engine, lessons)
                some = sorted(some, key=lambda story: story.topic) if style in BY_TOPIC else some
                if style == "bulletin" and chance.random() < 0.4:
                    some = [Piece(s.topic, s.sentences[: chance.choice([1, 2, 9])]) for s in some]
                for _ in range(chance.choice([0, 1, 1, 2])):
                    show.frame("frame")
                if chance.random() < 0.25:
                    show.lineup([])
                show.news(some, chance.choice(announced), 0.4 * (style in ("digest", "casual")))
                if chance.random() < 0.4:
                    show.lineup(some)
                for _ in range(chance.choice([0, 1, 1, 2])):
                    show.frame("frame")
                found.setdefault(style, []).append(show.bulletin)
    return found


def scripted(engine, lessons, programmes):
    """As they were written, with their own order and connectives."""
    for pieces in programmes:
        show = Show(engine, lessons)
        for label, texts in pieces:
            show.say(*(("news", texts, label) if label.isupper() else (label, texts)))
        yield show.bulletin


def hours(engine, lessons, count):
    """Of a station that is mostly not news. Some are short, as when it has just been tuned in."""
    for _ in range(count):
        show, chance = Show(engine, lessons), lessons.chance
        length = chance.choice([1, 1, 100, 100])
        while len(show.bulletin.units) < length:
            show.block(*chance.choices(list(BLOCKS), BLOCKS.values()))
        yield show.bulletin


def interruptions(engine, lessons, count):
    """Talk that stops for a sentence or two of news, and goes on."""
    chance = lessons.chance
    for _ in range(count):
        show, style = Show(engine, lessons), chance.choice(["flash", "flash", "bulletin", "digest"])
        show.passage("talk", "talk", 5)
        opener = chance.choice(["", "", *BREAKING])
        if opener and chance.random() < 0.5:
            opener = show.say("frame", [opener + "。"])
        topic, sentences = chance.choice(lessons.styles[style])
        show.story(
            Piece(topic, sentences[: chance.choice([1, 1, 2])]), opener + "、" if opener else ""
        )
        show.passage("talk", "talk", 3)
        yield show.bulletin


def openings(engine, lessons, count):
    """The hardest starts: brief items that nobody announces, before any habit is known; a story
    that has a remark before its lead; and a recap, which is no start at all.
    """
    chance, styles = lessons.chance, lessons.styles
    remarked = [
        Piece(story.topic, [remark, *(each for each in story.sentences[:4] if each is not remark)])
        for story in lessons.written
        for remark in story.sentences[2:]
        if len(remark.text) < REMARK
    ]
    for number in range(count):
        show = Show(engine, lessons)
        if number % 5 == 4:
            show.news(stories := chance.sample(styles["bulletin"], 2))
            show.lineup(stories)
        elif number % 2:
            items = chance.sample(styles["digest"], 3)
            show.news([Piece(item.topic, item.sentences[:2]) for item in items], joined=0.8)
        else:
            show.story(chance.choice(styles["digest"]))
            show.news([chance.choice(remarked)], announced=1)
        yield show.bulletin


def roundups(engine, lessons, count):
    """On a day of disasters, or of accidents: reports of one kind, mostly brief."""
    chance = lessons.chance
    for _ in range(count):
        show, topic = Show(engine, lessons), chance.choice(["WEA", "WEA", "ACC"])
        stories = chance.sample([each for each in lessons.written if each.topic == topic], 4)
        show.news([Piece(topic, each.sentences[: chance.choice([1, 2, 3, 9])]) for each in stories])
        yield show.bulletin
