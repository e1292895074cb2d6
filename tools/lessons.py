"""What the encoder and the light model learn from: stories, and the other parts of a programme."""

import re
from collections import Counter
from typing import NamedTuple

from written import filled, kinds, sentences_of, spoken, written_news

from radioseg_stream.formats.corpora import read_corpus
from radioseg_stream.japanese.reading import Kind, clean
from radioseg_stream.topics.model import load_model
from radioseg_stream.topics.sense import Role

# How often each kind is drawn; and the share of that from parts.txt, not kinds.txt.
SHARES = {
    "frame": 3.5,
    "announce": 4,
    "preview": 0.7,
    "advert": 4.5,
    "song": 3,
    "talk": 3,
    "body": 2.5,
    "remark": 0.5,
    "warning": 1,
    "lead": 0.8,
}
NATURAL = {"frame": 0.5, "announce": 0.45, "preview": 0.45, "talk": 0.45, "advert": 0.8, "song": 1}
ROLES = {"song": Role.ADVERT, "remark": Role.BODY, "warning": Role.BODY}
NAMES = "佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 林 森あかり 石川健".split()
# These open a brief item as often as they go on with a story, so they are dealt out to both alike.
OPENERS = [
    *"また さらに そして 一方".split() * 3,
    *"続いて 次に 最後に まず さて それから あと で 次ですが 2つ目".split(),
]
OPENER, OPENED = re.compile(f"^({'|'.join(set(OPENERS) - {'で'})})(で?、|(?=[^ぁ-ゖ]))"), 0.13
# Nor does a lead always give the day, or end as a newsreader's does.
DAY, UNDATED = re.compile(r"(\d+年)?(\d+月)?\d+日(午[前後]|\d+[時分]|ごろ|頃|未明|夜|に)*、"), 0.5
POLITE = {"ました。": "た", "ります。": "る", "ています。": "ている", "します。": "する"}
ENDING = re.compile(r"(?<=[しれめ])ました。$|ります。$|ています。$|(?<=[一-鿿]{2})します。$")
OTHER_ENDINGS, REWORDED = ("そうです。", "んです。", "んですね。", "とのことです。", "。"), 0.12
HEADED = 0.1  # the share of the corpus's stories that open with their title
_SUBJECT = re.compile(
    r"(?<=[はがをにで、])[一-鿿ァ-ヶー]{2,7}の[一-鿿ァ-ヶー]{2,7}(?=[はがをにで])"
)


class Sentence(NamedTuple):
    text: str
    role: Role
    closes: bool | None = None  # whether it ends its story, if it has one


class Story(NamedTuple):
    topic: str
    sentences: list[Sentence]


def _story(topic, said, is_headed):
    """A heading is a lead, and so is the sentence after it."""

    def role(at, is_voice):
        return Role.TALK if is_voice else Role.BODY if at > is_headed else Role.LEAD

    return Story(
        topic,
        [
            Sentence(text, role(at, is_voice), at == len(said) - 1)
            for at, (text, is_voice) in enumerate(said)
        ],
    )


def _heading(article):
    title = re.split(r"[-—−―\s]", clean(article.title))[0]
    return title if 10 <= len(title) <= 32 else ""


class Lessons:
    def __init__(self, corpus, chance):
        self.chance = chance
        articles, self.corpus = read_corpus(corpus), []
        for article in articles:
            heading, texts = _heading(article), sentences_of(article)
            is_headed = bool(heading) and chance.random() < HEADED
            if is_headed:
                texts.insert(0, heading + "。")
            if len(texts) > 1:
                said = [(text, False) for text in texts]
                self.corpus.append(_story(article.topic, said, is_headed))
        self.written = [_story(a.topic, spoken(a.text), "【" in a.text) for a in written_news()]
        language = load_model().language
        self.entries = list(
            zip(language.spellings, language.entry_kind, language.entry_count, strict=True)
        )
        words, names = (
            [s for s, k, n in self.entries if k == kind and n > 4 and len(s) > 1]
            for kind in (Kind.NOUN, Kind.NAME)
        )
        numbers = list(map(str, [*range(1, 13), *range(1, 31)]))
        leads = (story.sentences[0].text for story in (*self.corpus, *self.written * 4))
        self._patterns = kinds()
        self._fillers = {"X": words, "P": names, "W": NAMES, "N": numbers} | {
            "S": [subject for lead in leads for subject in _SUBJECT.findall(lead)],
            "T": list(filter(None, map(_heading, articles))),
        }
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
            if self.chance.random() < NATURAL.get(kind, 0):
                text = self.chance.choice(self._natural[kind])
            else:
                text = filled(self.chance.choice(self._patterns[kind]), self._fillers, self.chance)
            yield Sentence(clean(text), ROLES.get(kind) or Role[kind.upper()])

    def reworded(self, sentence):
        chance, text = self.chance, OPENER.sub("", sentence.text)
        if chance.random() < UNDATED:
            text = DAY.sub(lambda day: "、" * (text[: day.start()][-1:] not in "、"), text, count=1)
        if chance.random() < REWORDED:
            text = ENDING.sub(lambda end: POLITE[end[0]] + chance.choice(OTHER_ENDINGS), text)
        opener = chance.choice(OPENERS) + "、" if chance.random() < OPENED else ""
        return sentence._replace(text=opener + text)
