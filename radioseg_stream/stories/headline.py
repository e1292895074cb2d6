"""A headline as editors write one: a label of names and subjects, and then a short clause."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.stories.clauses import BARE, LENGTH, NEEDED, PERSON, Clause, clauses_of
from radioseg_stream.stories.terms import Compound, chances, compounds_of

_LEAST, _LONGEST = 12, 300  # characters of a lead
_SENTENCES = 12  # that are read
_LABELS = 5  # at most
_TAIL = 4  # characters of a label; if another has them too, the two name one thing
_PRICE = 0.031  # of a character, in words that an editor would keep
_SPACE = 2.0  # characters that one more label is taken to cost the reader
_DOUBTED = -1.5  # the worth of a word that may be misspelled
_WHEN = (
    r"(?:日本時間の?|現地時間の?)?(?:きょう|今日|本日|きのう|昨日|けさ|今朝|昨夜|今夜|先ほど|このほど|先月|今月|"
    r"[\d一二三四五六七八九十]+[月日時分]|午[前後]|正午|未明|早く|朝|夜|夕方|半|ごろ|頃|すぎ|過ぎ|前|の)+"
)
_FILLER = re.compile(
    rf"(?:^|(?<=、))(?:続いて|次に|まず|最後に|さて|また|そして|さらに|一方|ところで|それから|あと|えー|で|{_WHEN}|[^、]{{1,14}}によ(?:りますと|ると))は?、"
    r"|^(?:(?:トピック|ニュース|その)\d|[\d一二三四五六七八九][つ本件]目は?)、"
    r"|^(?:きょう|きのう|けさ)(?:よる|あさ|夜|朝)?(?=[一-鿿ァ-ヶ]{2})(?!午[前後]|未明|早朝|夕方)"
    r"|^(?:また|さらに|そして|次に|続いて)(?=[^ぁ-ゖ])"
)
_HEADING = re.compile("[一-鿿ァ-ヶー]$")  # it has no verb, so an editor wrote it as a headline
_UNDONE = re.compile("見送|中止|否定|断念|撤回|延期|回避|避け|せず|ない|ません|なし|なく")
# After a deed, which is somebody's that a label would not name; and after what is only hoped for.
_NO_LABEL = re.compile("し[たて]|され|する|を(?:目指|めざ|ねら|狙)|がかか|に(?:迫|挑)")
_PIECE = re.compile("[A-Za-z]ー?\0|・\0[(]|\0・[ァ-ヶ]")  # around a label, for which \0 stands
_DATED = re.compile(r"\d+[年月日]")
_SUPPOSED = re.compile("想定|仮定")
_STATUS = re.compile("容疑者|被告|^[元前]")  # a name is not shown without it
_NEAR = 12  # characters after a deed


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
    inside = {label: {word for word in worths if word in label} for label in labels}
    choices = [_labelled(clause, inside, worths) for clause in clauses_of(text)]
    return max(choices).text if choices else _beginning(text)


def _beginning(lead: str) -> str:
    return lead if len(lead) <= LENGTH else f"{lead[: LENGTH - 1]}…"


def _labels(compounds: list[Compound], sentences: Sequence[str]) -> list[str]:
    """Names and subjects, in the order in which they were said: compounds, their ends, and pairs
    that の joins. A bare deed such as 逮捕 is none, as it would stick to the name beside it.
    """
    found, whole = list[str](), "".join(sentences)

    def stands_alone(parts: Sequence[Morpheme]) -> list[str]:
        text = "".join([part.spelling for part in parts])
        if len(parts) > 1 or parts[0].group == "固有名詞":
            return [text]
        is_subject = len(text) > BARE or whole.count(text) > BARE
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
        if compound.sentence and PERSON.search(text) and text not in sentences[0]:
            continue  # it would be read as who did or said it
        if parts[0].part == "接尾辞" or parts[-1].part == "接頭辞" or parts[-1].group == "数詞":
            continue
        if f"{text}の疑い" in sentence:
            found.append(f"{text}の疑い")
            continue
        if (
            before
            and before.parts[0].part == "名詞"
            and text[1:]
            and f"{before.text}の{text}" in sentence
        ):
            found.append(f"{before.text}の{text}")
        found += stands_alone(parts)
        for at in range(1, len(parts) * (not _STATUS.search(text))):
            left, right = parts[at - 1], parts[at]
            if all(len(p.spelling) > 1 and p.group.endswith("名詞") for p in (left, right)):
                found += stands_alone(parts[:at]) * all(p.use == "地名" for p in parts[:at])
                found += stands_alone(parts[at:]) * (left.use != "人名")
    # What the lead lacks and the rest says only once is a detail.
    return [each for each in dict.fromkeys(found) if each in sentences[0] or whole.count(each) > 1]


def _labelled(clause: Clause, labels: dict[str, set[str]], worths: dict[str, float]) -> _Choice:
    """`labels` have the words that they hold. The subject comes last, next to its clause."""
    subject = [clause.subject] if 0 < len(clause.subject) < LENGTH - len(clause.text) else []
    chosen, said = list[str](), " ".join([*subject, clause.text])
    known = {word for word in worths if word in said}
    while len(chosen + subject) < _LABELS:
        gains = {
            each: sum([worths[word] for word in words - known])
            for each, words in labels.items()
            if len(each) + len(said) < LENGTH
            if not any(each[-_TAIL:] in other or other in each for other in chosen + subject)
            if not (clause.is_open and PERSON.search(each))
        }
        rates = ((gain / (len(each) + _SPACE), each) for each, gain in gains.items())
        rate, best = max(rates, default=(0.0, ""))
        if rate <= _PRICE:
            break
        chosen, said, known = [*chosen, best], f"{best} {said}", known | labels[best]
    shown = sorted(chosen, key=list(labels).index) + subject
    cost = clause.cost + NEEDED * (bool(clause.subject) and not subject)
    cost += _PRICE * (len(said) + (_SPACE - 1) * len(shown))
    text = f"{' '.join(shown)}：{clause.text}" if shown else clause.text
    return _Choice(sum([worths[word] for word in known]) - cost, text)


def _trimmed(sentence: str) -> str:
    text = _FILLER.sub(
        "", sentence.replace(",", "、") if not re.search(r"\d,\d", sentence) else sentence
    )
    return text.strip("、。!? ") or sentence.strip("。")
