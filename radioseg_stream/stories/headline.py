"""A headline as editors write one: a label of names and subjects, and then a short clause.

The clause is an unbroken stretch of the lead, so no subject is joined to a predicate that was not
its own. It runs to the end, where Japanese puts a negation or a doubt, unless none follows.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.japanese.syntax import Link, Phrase, parse
from radioseg_stream.stories.endings import shortened
from radioseg_stream.stories.terms import Compound, chances, compounds_of

LENGTH = 54  # characters at most

_LEAST, _LONGEST = 12, 300  # characters of a lead
_SENTENCES = 12  # that are read
_LABELS, _SHORTEST_CLAUSE = 5, 7  # at most; and characters
_PRICE = 0.031  # of a character, in words that an editor would keep
_SPACE = 2.0  # characters that one more label is taken to cost the reader
_DOUBTED = -1.5  # the worth of a word that may be misspelled
# What it costs to cut a phrase off from the one that it modifies.
_NEEDED, _NARROWS, _MISSED = 6.0, 0.6, 0.1
_WHEN = (
    r"(?:日本時間の?|現地時間の?)?(?:きょう|今日|本日|きのう|昨日|けさ|今朝|昨夜|今夜|先ほど|このほど|先月|今月|"
    r"[\d一二三四五六七八九十]+[月日時分]|午[前後]|正午|未明|早く|朝|夜|夕方|半|ごろ|頃|すぎ|過ぎ|前|の)+"
)
_FILLER = re.compile(
    rf"(?:^|(?<=、))(?:続いて|次に|まず|最後に|さて|また|そして|さらに|一方|ところで|それから|あと|えー|で|{_WHEN}|[^、]{{1,14}}によ(?:りますと|ると))は?、"
    r"|^(?:(?:トピック|ニュース|その)\d|[\d一二三四五六七八九][つ本件]目は?)、"
    r"|^(?:また|さらに|そして|次に|続いて)(?=[^ぁ-ゖ])"
)
_HEADING = re.compile("[一-鿿ァ-ヶー]$")  # it has no verb, so an editor wrote it as a headline
_STATES = re.compile(
    "(?:(?<=[一-鿿]{2})し|(?<=[まで][すた])が|(?<=ました)が)、$"
)  # a clause that may end one
_HEDGE = re.compile(
    "疑|として|見通し|見込|おそれ|恐れ|可能性|方針|予定|計画|[うる]こと|考え|意向|ない|なか|ません|[せれ]ず|否定|"
    "と(?:述|話|み|見|い|の|す|発表|主張)|よう|べき|かどうか|[^い]ます$"
)
_MODIFIES = re.compile("[たる][一-鿿ァ-ヶ]")  # a later verb whose noun the clause may belong to
_UNDONE = re.compile("見送|中止|否定|断念|撤回|延期|回避|避け|せず|ない|ません|なし|なく")
# Nouns that mean nothing without what comes before them.
_FORMAL = re.compile(
    "こと|もの|ため|ところ|中|うち|点|方針|考え|見通し|見込み|恐れ|おそれ|疑い|認識|意向|予定|計画|可能性|結果|方向|"
    "姿勢|動き|取り組み|状況|状態|必要|影響|場合|際|前|後|あと|間|一部|ほう|方|罪|声|場所|分野|問題|中心|とき|よう|ほか|上|うえ|一方"
)
_CONDITION = re.compile("(?:[れけせばえて]ば|たら|なら|場合.?|れば|限り)、?$")
_ABOUT = re.compile("(?:については?|をめぐり|をめぐって)、?$")  # it stands for a missing object
# After a deed, which is somebody's that a label would not name; and after what is only hoped for.
_NO_LABEL = re.compile("し[たて]|され|する|を(?:目指|めざ|ねら|狙)|がかか")
_PIECE = re.compile("[A-Za-z]ー?\0|・\0[(]|\0・[ァ-ヶ]")  # around a label, for which \0 stands
_DATED = re.compile(r"\d+[年月日]")
_SUPPOSED = re.compile("想定|仮定")
_REFERS = re.compile("[こそ][のれこ]|同")
_COMPLETES = re.compile("(?:[をにとへ]|よう|く|から|まで|より|ほど|て)$")
_STATUS = re.compile("容疑者|被告|^[元前]")  # a name is not shown without it
_PERSON = re.compile("(?:[者員官長相臣氏男女人性手領告事問]|さん|幹部|トップ)ら?$")
_NEAR, _BARE = 12, 2  # characters: after a deed, and of a name that says too little


class _Clause(NamedTuple):
    text: str
    subject: str  # that it leaves out
    is_open: bool  # whether it has none of its own, so that a label may be read as that
    cost: float


class _Choice(NamedTuple):
    worth: float
    text: str


def headline_of(lead: Sequence[str], story: Sequence[str] = (), sure: str | None = None) -> str:
    """`lead` are the sentences that may give the clause, and `story` those after them. If they were
    recognised, `sure` is as much of them as the recogniser was sure of.
    """
    trimmed = [_trimmed(sentence) for sentence in lead]
    text = next((t for t in trimmed if len(t) >= _LEAST), max(trimmed, key=len, default=""))
    if _LEAST <= len(text) <= LENGTH and _HEADING.search(text):
        return text
    text = text[-_LONGEST:]
    compounds = list(compounds_of([text, *(each[:_LONGEST] for each in story[:_SENTENCES])]))
    worths = chances(compounds)
    if sure is not None:
        worths = {word: worth if word in sure else _DOUBTED for word, worth in worths.items()}
    labels = _labels(compounds, [text, *story])
    clauses = [clause for statement in _statements(text) for clause in _clauses(statement)]
    inside = {label: {word for word in worths if word in label} for label in labels}
    choices = [_labelled(clause, inside, worths) for clause in clauses]
    return max(choices).text if choices else _beginning(text)


def _beginning(lead: str) -> str:
    return lead if len(lead) <= LENGTH else f"{lead[: LENGTH - 1]}…"


def _statements(lead: str) -> Iterator[str]:
    """It, and each of its beginnings that holds whatever follows."""
    yield shortened(lead)
    done, phrases = "", parse(lead) if lead else []
    for phrase in phrases:
        done += phrase.text
        is_main = phrase in phrases[-1].modifiers and not _MODIFIES.search(lead, len(done))
        is_sure = done.endswith("が、") or (is_main and not _HEDGE.search(lead, len(done)))
        if phrase.link is not Link.CLAUSE or not is_sure:
            continue
        if _STATES.search(done):
            yield shortened(done[:-2])
        elif phrase.has_comma and lead.endswith("ました") and _is_a_stem(phrase.words[-2:][0]):
            yield shortened(f"{done[:-1]}ました")  # it has the tense of the whole


def _is_a_stem(word: Morpheme) -> bool:
    return word.form == "連用" and (word.part == "動詞" or word.lemma in ("れる", "られる"))


def _clauses(statement: str) -> Iterator[_Clause]:
    """Each of its ends."""
    phrases = parse(statement) if statement else []
    for at in range(len(phrases)):
        text, dropped, kept = "".join([p.text for p in phrases[at:]]), phrases[:at], phrases[at:]
        if len(text) > LENGTH or (
            at and (len(text) < _SHORTEST_CLAUSE or kept[0].words[0].spelling == "こと")
        ):
            continue
        cuts = [(each, head) for head in kept for each in head.modifiers if each in dropped]
        cost = sum(_loss(each, head, each is dropped[-1]) for each, head in cuts)
        cost += _NEEDED * bool(at and _REFERS.match(text))
        subjects = list(filter(_is_subject, dropped))
        own = [each for each in subjects if each in phrases[-1].modifiers]
        is_open = not any(_is_subject(each) and each in kept for each in phrases[-1].modifiers)
        if is_open and not own:  # the parse is unsure whose deed it is
            own, cost = subjects, cost + _NEEDED * (len(subjects) > 1)
        has_object = any(p.particle == "を" and not _FORMAL.fullmatch(p.text[:-1]) for p in kept)
        about = [each for each, _ in cuts if _ABOUT.search(each.text) and not has_object]
        matters = (each for each in map(_matter, about[:1]) if not _FORMAL.fullmatch(each))
        needed = [*map(_named, own[-1:]), *matters]
        yield _Clause(text, " ".join(needed), is_open, cost)


def _matter(phrase: Phrase) -> str:
    """窓口負担の引き上げ, of …の窓口負担の引き上げについて."""
    name = _ABOUT.sub("", phrase.text)
    owners = [each.text for each in phrase.modifiers[:1] if each.particle == "の"]
    return "".join(owners) + name


def _named(subject: Phrase) -> str:
    """With what it cannot do without: 車の男, and not 男, if that is short."""
    name, nearest = subject.text.rstrip("、")[:-1], subject.modifiers[:1]
    is_bare = len(name) <= _BARE or _FORMAL.fullmatch(name) or name.endswith("ら")
    return "".join([each.text for each in nearest if is_bare and each.particle == "の"]) + name


def _is_subject(phrase: Phrase) -> bool:
    return phrase.link is Link.TOPIC or (phrase.particle == "が" and phrase.link is Link.CASE)


def _loss(modifier: Phrase, head: Phrase, is_next: bool) -> float:
    if _CONDITION.search(modifier.text) or modifier.particle == "を":
        return _NEEDED
    if modifier.link is Link.NOUN:
        is_bound = _FORMAL.fullmatch(head.words[0].spelling) or _FORMAL.fullmatch(
            modifier.text[:-1]
        )
        is_whose = modifier.particle == "の" and _PERSON.search(head.text.rstrip("、はがも"))
        return _MISSED if not is_next else _NEEDED if is_bound or is_whose else _NARROWS
    if modifier.has_comma or not is_next:
        return _MISSED * (head.link is Link.NOUN and not modifier.has_comma)
    is_needed = _COMPLETES.search(modifier.text) or modifier.particle in ("が", "も", "は")
    return _NEEDED if is_needed else _MISSED


def _labels(compounds: list[Compound], sentences: Sequence[str]) -> list[str]:
    """Names and subjects, in the order in which they were said: compounds, their ends, and pairs
    that の joins. A bare deed such as 逮捕 is none, as it would stick to the name beside it.
    """
    found, whole = list[str](), "".join(sentences)

    def stands_alone(parts: Sequence[Morpheme]) -> list[str]:
        text = "".join([part.spelling for part in parts])
        if len(parts) > 1 or parts[0].group == "固有名詞":
            return [text]
        is_subject = len(text) > _BARE or whole.count(text) > _BARE
        return [text] * (is_subject and not parts[0].use.startswith("サ変"))

    for compound, before in zip(compounds, [None, *compounds], strict=False):
        parts, text, sentence = compound.parts, compound.text, sentences[compound.sentence]
        if parts[-1].use.startswith("サ変") and _UNDONE.search(sentence.partition(text)[2][:_NEAR]):
            continue  # 追加利下げ is no label for 追加利下げを見送った
        if _SUPPOSED.search(sentence.partition(text)[2]) or _UNDONE.search(text):
            continue
        if _PIECE.search(sentence.replace(text, "\0", 1)):
            continue  # a piece of a name
        if _NO_LABEL.match(sentence.partition(text)[2]) or _DATED.match(text):
            continue
        if compound.sentence and _PERSON.search(text) and text not in sentences[0]:
            continue  # it would be read as who did or said it
        if parts[0].part == "接尾辞" or parts[-1].part == "接頭辞" or parts[-1].group == "数詞":
            continue
        if before and before.parts[0].part == "名詞" and f"{before.text}の{text}" in sentence:
            found.append(f"{before.text}の{text}")
        found += stands_alone(parts)
        for at in range(1, len(parts) * (not _STATUS.search(text))):
            left, right = parts[at - 1], parts[at]
            if all(len(p.spelling) > 1 and p.group.endswith("名詞") for p in (left, right)):
                found += stands_alone(parts[:at]) * (left.use == "地名")
                found += stands_alone(parts[at:]) * (left.use != "人名")
    # What the lead lacks and the rest says only once is a detail.
    return [each for each in dict.fromkeys(found) if each in sentences[0] or whole.count(each) > 1]


def _labelled(clause: _Clause, labels: dict[str, set[str]], worths: dict[str, float]) -> _Choice:
    """`labels` have the words that they hold. The subject comes last, next to its clause."""
    subject = [clause.subject] if 0 < len(clause.subject) < LENGTH - len(clause.text) else []
    chosen, said = list[str](), " ".join([*subject, clause.text])
    known = {word for word in worths if word in said}
    while len(chosen + subject) < _LABELS:
        gains = {
            each: sum([worths[word] for word in words - known])
            for each, words in labels.items()
            if len(each) + len(said) < LENGTH
            if not any(each in other or other in each for other in chosen + subject)
            if not (clause.is_open and _PERSON.search(each))
        }
        rates = ((gain / (len(each) + _SPACE), each) for each, gain in gains.items())
        rate, best = max(rates, default=(0.0, ""))
        if rate <= _PRICE:
            break
        chosen, said, known = [*chosen, best], f"{best} {said}", known | labels[best]
    shown = sorted(chosen, key=list(labels).index) + subject
    cost = clause.cost + _NEEDED * (bool(clause.subject) and not subject)
    cost += _PRICE * (len(said) + (_SPACE - 1) * len(shown))
    text = f"{' '.join(shown)}：{clause.text}" if shown else clause.text
    return _Choice(sum([worths[word] for word in known]) - cost, text)


def _trimmed(sentence: str) -> str:
    text = _FILLER.sub(
        "", sentence.replace(",", "、") if not re.search(r"\d,\d", sentence) else sentence
    )
    return text.strip("、。!? ") or sentence.strip("。")
