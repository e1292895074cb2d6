"""Draws what the models learn from, varied as it will be on air."""

import re
from collections import Counter

from radioseg_stream.japanese.reading import Kind, clean, read
from radioseg_stream.topics.model import load_model
from radioseg_stream.topics.sense import Role
from tools.training import written
from tools.training.written import Piece, Sentence

# How often a sentence outside the news is drawn from each style of passage, and of pattern.
PASSAGES = {
    **{"advert": 8, "song": 3, "verse": 0.7, "talk": 7, "comment": 2, "chat": 1.5, "speech": 1},
    **{"frame": 2.5, "announce": 1.3, "preview": 0.3, "lineup": 2, "brief": 3.5},
}
PATTERNS = {
    **{"frame": 1.3, "announce": 1.8, "preview": 0.4, "advert": 0.3, "talk": 0.7},
    **{"body": 2.2, "remark": 0.5, "warning": 0.8, "lead": 0.5},
}
ROLES = {"remark": Role.BODY, "warning": Role.FLASH}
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
NO_COMMAS, NO_STOP = 0.25, 0.2  # shares of sentences
_SUBJECT = re.compile(
    r"(?<=[はがをにで、])[一-鿿ァ-ヶー]{2,7}の[一-鿿ァ-ヶー]{2,7}(?=[はがをにで])"
)
# The same crime or storm is another topic abroad.
_AT_HOME = re.compile(
    r"(?<![一-鿿])(?:(?:北海道|東京都?|(?:大阪|京都)府?|[一-鿿]{2,3}県)の?・?)?"
    r"(?:[一-鿿ヶ]{2,6}[市区町村]|[一-鿿]{2}地方|[東西北]日本|(?<=[道都京府県]))(?=[のでにをやはと、])"
)
_OFFICES = {"気象庁|気象台": "気象当局", "警視庁|[一-鿿]{2,3}[県府]警察?": "地元の警察"}


class Lessons:
    def __init__(self, corpora, chance, held_out=False):
        self.chance, self.styles = chance, written.stories(corpora, held_out)
        self.corpus = self.styles.pop("corpus")
        self.written = [story for each in self.styles.values() for story in each]
        self.passages = written.passages(corpora, held_out)
        self.passages["brief"] = [story for story in self.written if not story.sentences[1:]]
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
        self.fillers = {"X": words, "P": names, "W": NAMES, "N": numbers} | {
            "S": [subject for lead in leads for subject in _SUBJECT.findall(lead)],
            "T": list(filter(None, map(written.heading, written.articles(corpora)))),
        }

    def stories(self, pool, count):
        """Rare topics are drawn nearly as often as common ones."""
        sizes = Counter(story.topic for story in pool)
        return self.chance.choices(pool, [sizes[story.topic] ** -0.7 for story in pool], k=count)

    def filled(self, kind):
        pattern = self.chance.choice(written.patterns()[kind])
        return clean(written.filled(pattern, self.fillers, self.chance))

    def pattern(self, kind):
        return Sentence(
            self.filled(kind), ROLES.get(kind) or Role[kind.upper()], kind == "remark" or None
        )

    def parts(self, count):
        sources = [*((True, style) for style in PASSAGES), *((False, kind) for kind in PATTERNS)]
        weights = [*PASSAGES.values(), *PATTERNS.values()]
        for is_passage, name in self.chance.choices(sources, weights, k=count):
            if is_passage:
                yield self.chance.choice(self.chance.choice(self.passages[name]).sentences)
            else:
                yield self.pattern(name)

    def abroad(self, story):
        """A domestic accident or disaster, moved to another country. Any other story stays."""
        rest, count = _AT_HOME.subn("現地", story.sentences[0].text)
        if (
            story.topic not in ("ACC", "WEA")
            or not count
            or any(w.kind == Kind.NAME for w in read(rest))
        ):
            return story
        place, sentences = self.filled("abroad"), []
        for sentence in story.sentences:
            text = sentence.text
            for office, foreign in _OFFICES.items():
                text = re.sub(office, foreign, text)
            text = _AT_HOME.sub("現地", text).replace("現地", place, not sentences)
            sentences.append(sentence._replace(text=text))
        return Piece("INT", sentences)

    def reworded(self, sentence):
        chance, text = self.chance, OPENER.sub("", sentence.text)
        if chance.random() < UNDATED:
            text = DAY.sub(lambda day: "、" * (text[: day.start()][-1:] not in "、"), text, count=1)
        if chance.random() < REWORDED:
            text = ENDING.sub(lambda end: POLITE[end[0]] + chance.choice(OTHER_ENDINGS), text)
        opener = chance.choice(OPENERS) + "、" if chance.random() < OPENED else ""
        return sentence._replace(text=opener + text)

    def repunctuated(self, text):
        """Marks give the kind away in written text. A recogniser puts them where it likes."""
        chance, body = self.chance, text.rstrip("、。!?")
        if chance.random() < NO_COMMAS:
            body = body.replace("、", chance.choice(["", "", " "]))
        if text.endswith("、") or not body:
            return body + text[-1:] * (not body or chance.random() > NO_STOP)
        mark = chance.choice(["", "、"]) if chance.random() < NO_STOP else text[len(body) :]
        return body + ("。" if "!" in mark and chance.random() < 0.8 else mark)
