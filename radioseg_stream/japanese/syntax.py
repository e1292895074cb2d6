"""Cuts a sentence into phrases (文節) and says which later phrase each one modifies, by rule."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from radioseg_stream.japanese.dictionary import Morpheme, morphemes
from radioseg_stream.japanese.grammar import BODY, CONDITION, PERSON

_NOUNS = ("名詞", "代名詞", "接頭辞", "形状詞")
_CONJUGATED = ("動詞", "形容詞", "助動詞")
_OPENS = (*_NOUNS, "動詞", "形容詞", "副詞", "連体詞", "接続詞", "感動詞")
_LIGHT_VERB = re.compile("[さしせ]$|する|でき|いた[しす]|づけ")
# A particle and a verb that together do the work of a particle.
_LONG_PARTICLE = re.compile(
    "に(よ[っりる]|つ[いき]|対[しす]|とっ|お[いけ]|関[しす]|向け|備え$|かけ|伴[いうっ]|わた[っりる])|"
    "を(めぐ|巡|通じ|はじめ)|とい[うっ]"
)
_REASON = re.compile("として(?!い)")
_TIME = re.compile(
    "きょう|今日|きのう|昨日|けさ|今朝|昨夜|今夜|あす|明日|今年|ことし|去年|今後|現在"
)
_DATE = re.compile(
    r".*([\d年月日時分朝夜]|午[前後]|未明|早く|遅く|夕方|半|ごろ|頃|すぎ|過ぎ|今後|現在|きょう|きのう|けさ|あす|ことし|以来|結果|場合|一時|当時|間)、"
)
_ACTS_AS_VERB = re.compile(
    "(中心|対象|前|めど|きっかけ|背景|理由|条件|テーマ|機|目標|念頭|皮切り|根拠|視野|口実|拠点|舞台|契機|相手|もと|基|最後)に、?"
)  # 東京を中心に
_JOINS_CLAUSES = re.compile(
    "(ため|ところ|中|なか|あと|後|際|ほか|うえで?|上で|一方で?|ものの|.*とともに)、$"
)


class Link(Enum):
    """How a phrase is tied to the one that it modifies."""

    NOUN = auto()  # 東京の, 大きな, 走る
    TOPIC = auto()  # 政府は
    CASE = auto()  # 会議を, and adverbs
    CLAUSE = auto()  # 会議を開き、


@dataclass(eq=False)
class Phrase:
    words: list[Morpheme]
    is_predicate: bool = False
    modifiers: list["Phrase"] = field(default_factory=list)  # the nearest first

    def __post_init__(self) -> None:
        self.text = "".join([word.spelling for word in self.words])
        self.has_comma = self.text.endswith("、")
        last = self.words[-2 if self.has_comma and len(self.words) > 1 else -1]
        self.particle = last.spelling if last.part == "助詞" else ""
        self.link = self._link(last)

    @property
    def name(self) -> str:
        return self.text.rstrip("、").removesuffix(self.particle)

    @property
    def has_verb(self) -> bool:
        return self.is_predicate and any(word.part == "動詞" for word in self.words)

    @property
    def is_doer(self) -> bool:
        return self.particle == "が" and self.link is Link.CASE

    @property
    def is_subject(self) -> bool:
        return self.link is Link.TOPIC or self.is_doer

    @property
    def is_condition(self) -> bool:
        return CONDITION.search(self.text) is not None

    @property
    def is_somebody(self) -> bool:
        """A person or a body, or a name that may be one."""
        name = self.name
        is_name = self.noun.group == "固有名詞" and not name.endswith(("側", "部", "地方"))
        return is_name or name.endswith("」") or bool(PERSON.search(name) or BODY.search(name))

    @property
    def noun(self) -> Morpheme:
        """The word before its particle."""
        return self.words[-2 - self.has_comma :][0]

    def _link(self, last: Morpheme) -> Link:
        if _JOINS_CLAUSES.fullmatch(self.text):
            return Link.CLAUSE
        if self.particle in ("の", "や", "など") or last.part == "連体詞":
            return Link.NOUN
        if last.part in _CONJUGATED and last.form in ("連体", "終止"):
            return Link.NOUN
        if self.is_predicate and (last.group == "接続助詞" or last.form == "連用"):
            return Link.CLAUSE
        if last.part in ("名詞", "接尾辞") and self.has_comma and not _DATE.fullmatch(self.text):
            return Link.NOUN  # one of a list, or a title before a name
        if self.particle == "は" and self.noun.part != "助詞":
            return Link.TOPIC
        return Link.CASE


def parse(sentence: str) -> list[Phrase]:
    return phrases_of(morphemes(sentence))


def phrases_of(words: list[Morpheme]) -> list[Phrase]:
    """The last phrase is the root. Links never cross."""
    phrases = _phrases(words)
    reachable: list[Phrase] = []  # the next phrase, the one that it modifies, and so on
    for phrase in reversed(phrases):
        if reachable:
            at = next((n for n, head in enumerate(reachable) if _fits(phrase, head)), -1)
            if phrase.link is Link.TOPIC:
                at = _head_of_topic(reachable)
            elif phrase.is_doer:
                at = _head_of_doer(reachable, at % len(reachable))
            reachable = reachable[at:]
            reachable[0].modifiers.append(phrase)
        reachable.insert(0, phrase)
    return phrases


def _fits(phrase: Phrase, head: Phrase) -> bool:
    is_nominal = head.words[0].part in ("名詞", "代名詞", "接頭辞", "補助記号")
    if phrase.link is Link.NOUN:
        return is_nominal and (not head.is_predicate or head.link is not Link.NOUN)
    if phrase.particle == "を" and _ACTS_AS_VERB.fullmatch(head.text):
        return True
    if phrase.particle == "から" and head.text.rstrip("、").endswith(
        ("まで", "にかけて", "中心に")
    ):
        return True
    if not phrase.particle and not phrase.has_comma and head.words[0].part != "名詞":
        return True  # 200円高い, とても大きな
    if phrase.has_comma:
        return head.link is Link.CLAUSE and head.has_comma
    if phrase.particle == "と" and not phrase.is_predicate and not head.is_predicate:
        return is_nominal and "」" not in phrase.text  # 首相と大統領が
    taken = phrase.particle in ("が", "を") and any(
        other.particle == phrase.particle for other in head.modifiers
    )
    describes = head.link is Link.NOUN or head.words[-1].form == "連用"  # 新しい, 大きく
    return (
        head.is_predicate
        and not taken
        and (head.has_verb or not describes or phrase.particle == "が")
    )


def _head_of_topic(reachable: list[Phrase]) -> int:
    """It holds to the end of the sentence, or until the clause before the next topic."""
    later = reachable[-1].modifiers
    changes = any(
        other.link is Link.TOPIC or other.text.endswith(("では", "では、")) for other in later
    )
    return -2 if changes and len(reachable) > 1 and reachable[-2].link is Link.CLAUSE else -1


def _head_of_doer(reachable: list[Phrase], at: int) -> int:
    """Its deed is over when somebody else becomes the topic: 店が偽っていた問題で、県は…."""
    is_taken = any(p.link is Link.TOPIC and p.is_somebody for p in reachable[at].modifiers)
    verbs = [n for n, each in enumerate(reachable[:at]) if each.is_predicate]
    return verbs[-1] if is_taken and verbs else at


def _phrases(words: list[Morpheme]) -> list[Phrase]:
    groups: list[list[Morpheme]] = []
    predicates: set[int] = set()
    depth, in_particle = 0, False
    for at, word in enumerate(words):
        last = groups[-1][-1] if groups else None
        if last and word.part == "動詞" and _LONG_PARTICLE.match(last.spelling + word.spelling):
            in_particle = True
        elif last is None or (
            not depth and _opens_phrase(last, word) and not _ends_reason(words, at)
        ):
            groups.append([])
            in_particle = False
        groups[-1].append(word)
        if word.part in _CONJUGATED and not depth and not in_particle:
            predicates.add(len(groups) - 1)
        depth = max(0, depth + (word.group == "括弧開") - (word.group == "括弧閉"))
    predicates.add(len(groups) - 1)
    return [Phrase(group, at in predicates) for at, group in enumerate(groups)]


def _ends_reason(words: list[Morpheme], at: int) -> bool:
    """At the し of 足りないとして、."""
    if at < 2 or words[at].spelling != "し":
        return False
    before, *rest = words[at - 2 : at + 3]
    is_said = before.part in _CONJUGATED or before.spelling in ("」", "など")
    return is_said and _REASON.match("".join([word.spelling for word in rest])) is not None


def _opens_phrase(last: Morpheme, word: Morpheme) -> bool:
    if word.part not in _OPENS and word.group != "括弧開":
        return False
    if word.spelling in ("およそ", "約") and last.part == "名詞":
        return False
    if last.spelling in (".", ",", "ヶ", "およそ", "約") or last.spelling + word.spelling in (
        "ととも",
        "と共",
    ):
        return False
    if last.group in ("読点", "句点") or (_TIME.fullmatch(last.spelling) and word.group != "数詞"):
        return True
    if last.spelling in ("ため", "なか", "あと", "ほか", "うえ") and word.part == "名詞":
        return True
    in_noun = last.part in (*_NOUNS, "接尾辞", "補助記号", "記号", "空白")
    if word.part in _NOUNS or word.group == "括弧開":
        return not in_noun and word.group != "助動詞語幹"
    if in_noun:
        return last.part != "接頭辞" and not _LIGHT_VERB.match(word.spelling)
    is_helper = word.group == "非自立可能" and (
        last.spelling in ("て", "で", "など") or last.form == "連用"
    )
    return not (is_helper and last.group != "格助詞") and word.spelling not in ("なく", "ない")
