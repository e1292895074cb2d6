"""What the encoder and the light model learn from: stories, and the other parts of a programme."""

import re
from collections import Counter
from typing import NamedTuple

from written import filled, kinds, sentences_of, spoken, written_news

from radioseg_stream.formats.corpora import read_corpus
from radioseg_stream.japanese.reading import Kind, clean
from radioseg_stream.topics.model import load_model
from radioseg_stream.topics.sense import Role

# How often each kind of kinds.txt is drawn.
SHARES = {
    "frame": 3.5,
    "announce": 4,
    "preview": 0.7,
    "advert": 1.8,
    "talk": 2.3,
    "body": 2,
    "remark": 0.5,
}
NATURAL = 0.45  # the share that comes from parts.txt, where that has the kind
NAMES = "佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 林 森あかり 石川健".split()
# These open a brief item as often as they go on with a story, so they are dealt out to both alike.
OPENERS = "また また さらに そして 一方 一方 続いて 次に 最後に まず さて".split()
OPENER, OPENED = re.compile(f"^({'|'.join(OPENERS)})(で?、|(?=[^ぁ-ゖ]))"), 0.12


class Sentence(NamedTuple):
    text: str
    role: Role
    closes: bool | None = None  # whether it ends its story, if it has one


class Story(NamedTuple):
    topic: str
    sentences: list[Sentence]


def _story(topic, said):
    return Story(
        topic,
        [
            Sentence(
                text, Role.TALK if is_voice else Role.BODY if at else Role.LEAD, at == len(said) - 1
            )
            for at, (text, is_voice) in enumerate(said)
        ],
    )


class Lessons:
    def __init__(self, corpus, chance):
        self.chance = chance
        articles = [
            (a.topic, [(text, False) for text in sentences_of(a)]) for a in read_corpus(corpus)
        ]
        self.corpus = [_story(topic, said) for topic, said in articles if len(said) > 1]
        self.written = [_story(article.topic, spoken(article.text)) for article in written_news()]
        language = load_model().language
        self.entries = list(
            zip(language.spellings, language.entry_kind, language.entry_count, strict=True)
        )
        words, names = (
            [s for s, k, n in self.entries if k == kind and n > 4 and len(s) > 1]
            for kind in (Kind.NOUN, Kind.NAME)
        )
        numbers = list(map(str, [*range(1, 13), *range(1, 31)]))
        self._fillers, self._patterns = {"X": words, "P": names, "W": NAMES, "N": numbers}, kinds()
        self._natural = {
            kind: [text for line in lines for text, _ in spoken(line)]
            for kind, lines in kinds("parts.txt").items()
        }

    def stories(self, pool, count):
        """Rare topics are drawn nearly as often as common ones."""
        sizes = Counter(story.topic for story in pool)
        return self.chance.choices(pool, [sizes[story.topic] ** -0.7 for story in pool], k=count)

    def parts(self, count):
        for kind in self.chance.choices(list(SHARES), SHARES.values(), k=count):
            if kind in self._natural and self.chance.random() < NATURAL:
                text = self.chance.choice(self._natural[kind])
            else:
                text = filled(self.chance.choice(self._patterns[kind]), self._fillers, self.chance)
            yield Sentence(clean(text), Role.__members__.get(kind.upper(), Role.BODY))

    def reopened(self, sentence):
        opener = self.chance.choice(OPENERS) + "、" if self.chance.random() < OPENED else ""
        return sentence._replace(text=opener + OPENER.sub("", sentence.text))
