"""What is lost when a sentence's first phrases are cut off, as a share of a title's terms."""

import re
from itertools import takewhile

from radioseg_stream.japanese.grammar import BODY, CONTRAST, FORMAL, is_role, is_vague
from radioseg_stream.japanese.syntax import Link, Phrase

# The rest is false or broken; it is hard to follow. Finer losses are left to `grading`.
NEEDED, BOUND = 1.0, 0.1

_CASES = ("を", "が", "に", "と")
_ARGUMENT = re.compile("(?:[にとへ]|から)[はも]?$")
_LIMITS = re.compile(
    "(?:一時|誤って|[一-鿿]後に|[しっ]ては|より|ほど|よう|でも|だけ.?|のみ.?|(?:疑い|容疑|罪)で)、?$"
)
_EXCEPTS = re.compile("しか(?![しっ])|以外|除[いきく]|のぞ[いきく]|事実で?は(?:な|あり)")
# After each of these, the rest would pass for all.
_LISTS = re.compile("(?:それに|および|少なくとも|最大で?|ただ|.*[ただ]り|.*[^ぁ-ゖ」][とや])、?")
_PAIRS = re.compile(".*[^ぁ-ゖ」\\d]と")
_COUNTS, _COUNTED = re.compile(r"\d\D{1,2}(?:から|、)$"), re.compile(r"\D{0,4}\d+\D{1,2}の")
_FIGURE = re.compile(r"\d(?:[ァ-ー]{2,}|[人円度%棟戸件]|世帯)、$")  # 港で1メートル、岬で90センチ
_SCOPE = re.compile(
    r"で\|(?:最|いちばん|一番|初|唯一)|に\|[\d一]+[度回人]|以内に\||\|どうか|(?:」と|に向けて?、?)\|「"
)
_WHOM = re.compile("(?:人|者|世帯|家庭|企業|会社|[県市国])$")  # who is paid, or must pay
_ENABLES = re.compile("でき|られる|[えけせてめ]るよう")  # only in that way
_SAYS = re.compile("[たるいだ」](?:など)?と、?$")
_JUDGES = re.compile("批判|非難|反論|謝罪|陳謝|抗議")  # these tell enough without the words
_UNREAL = re.compile("(?:偽|にせ|うそ|架空|虚偽|仮|当初|かつて|元|前|次|別|すべて|全て|ほか)の")
_SOME = re.compile("(?:以上|以下|未満)$")  # 3時間以上使う生徒 are not all pupils
_HOW_MANY = re.compile(r"(?:\d[人件割%]|分の\d)余?り?の$")
_NEGATION = re.compile("ない|なか|なく|ません|[せれえ]ず")
# What is compared or counted is only that which was described.
MEASURES = re.compile(
    r"人に比べ|リスク|割合|傾向|増[え加]|減[っり少]|[件人円].{0,3}に[上の]|件以上|\d回発生|"
    r"[割%倍].{0,3}(?:に上|を超|を占)"
)
_PART = re.compile(
    r"(?:分の\d|\d割[^引]|少なくとも|一部[ので]|最大で)[^、]*(?:(?<=[では])、)?$|\d割では"
)
_SEVERAL = re.compile(r"\dつの|など")
FIRST_OF_TWO = re.compile("[^ぁ-ゖ」\\d円人%]と、$")
_COMPARES = re.compile("比べて?、?$")
_TELLS_WHAT = re.compile("と(?:いう|する|の)$")


def cost_of_cutting(dropped: list[Phrase], kept: list[Phrase]) -> float:
    return NEEDED if tears(dropped, kept) else cost_of_clean_cut(dropped, kept, [])


def cost_of_clean_cut(dropped: list[Phrase], kept: list[Phrase], shown: list[Phrase]) -> float:
    """Of one that tears nothing. Those `shown` are dropped, but stand in the label."""
    if not dropped:
        return 0.0
    cost = _edge_loss(dropped[-1], kept, shown)
    for head in kept:
        cases = {each.particle for each in head.modifiers if each in kept}
        for each in (each for each in head.modifiers if each not in kept):
            is_next = each is dropped[-1] and head is kept[0]
            if _TELLS_WHAT.search(each.text) or (each.text == "する" and head.particle == "を"):
                cost += NEEDED
            elif each.link is Link.NOUN:
                cost += _noun_loss(each, kept) if is_next else 0.0
            elif each not in shown or (is_next and head is not kept[-1]):
                cost += _verb_loss(each, head, is_next, cases)
    return cost


def tears(dropped: list[Phrase], kept: list[Phrase]) -> bool:
    kinds = (_tears_a_phrase, _tears_a_list, _loses_a_bound, _loses_an_object)
    return bool(dropped) and any(each(dropped, kept) for each in kinds)


def _loses_a_bound(dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """The rest holds only for some, or over some time."""
    said, last = "".join([each.text for each in dropped]), dropped[-1]
    is_one_case = last.text.endswith("は") and last.link is not Link.TOPIC
    return bool(
        _EXCEPTS.search(said)
        or _PART.search(said)
        or "る代わりに" in said + kept[0].text
        or (last.particle == "から" and "まで" in kept[0].text)
        or (is_one_case and CONTRAST.search("".join([each.text for each in kept])))
        or (last.text.endswith("合わせて") and kept[0].text[0].isdigit() and _SEVERAL.search(said))
    )


def _loses_an_object(dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """It was shared with the clause before: 古着を集めて、仕立て直して売る事業."""
    verb = next((each for each in kept if each.is_predicate), kept[-1])
    is_bare = all(each.particle not in ("を", "が") for each in verb.modifiers)
    if dropped[-1].link is not Link.CLAUSE or not (is_bare and verb.has_verb):
        return False
    is_shared = verb is kept[0] or (verb.link is Link.NOUN and verb is not kept[-1])
    return is_shared and any(each.particle == "を" for each in dropped[-1].modifiers)


def _tears_a_list(dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """Then the rest of it would pass for all."""
    last, first = dropped[-1], kept[0]
    owned = next((p for p in reversed(dropped) if p.particle != "の" or p.has_comma), last)
    clause = takewhile(lambda each: each.link is not Link.TOPIC, reversed(dropped))
    figures = takewhile(lambda each: not each.is_predicate, reversed(dropped))
    is_listed = last.has_comma and last.link is Link.NOUN
    return bool(
        _LISTS.fullmatch(last.text)
        or _PAIRS.fullmatch(owned.text)
        or (is_listed and any(_PAIRS.fullmatch(p.text) for p in last.modifiers))  # 県と市、町は
        or (last.particle == "から" and last.words[0].use == first.words[0].use == "地名")
        or (_COUNTS.search(last.text) and _COUNTED.match(first.text))  # 20代から30代の4人
        or any(FIRST_OF_TWO.search(each.text) and not each.is_predicate for each in clause)
        or any(each.link is Link.NOUN and _FIGURE.search(each.text) for each in figures)
    )


def _tears_a_phrase(dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """Whatever the parse says."""
    last, first = dropped[-1], kept[0]
    is_owner = last.particle == "の" and not CONTRAST.search(last.text)
    if is_owner and any(CONTRAST.search(each.text) for each in dropped[-2:] + kept):
        return True  # it tells the two cases apart
    if last.has_comma:
        return False
    is_stem = last.has_verb and len(last.words) == 1 and last.link is Link.CLAUSE
    return bool(
        last.words[-1].part in ("副詞", "連体詞")  # ほぼすべて
        or _SCOPE.search(f"{last.text}|{first.text}")
        or (last.text[-1] >= "ァ" and last.words[-1].use != "副詞可能" and first.text >= "一")
        or FORMAL.fullmatch(first.words[0].spelling)  # 逮捕も視野に
        or (is_stem and all(p.particle not in ("が", "を") for p in last.modifiers))  # 売り注文
    )


def _edge_loss(last: Phrase, kept: list[Phrase], shown: list[Phrase]) -> float:
    if last in shown:  # only a speaker reads well with a colon for its particle
        return 0.0 if last.link is Link.TOPIC and last.is_somebody else BOUND
    is_torn = (kept[0].is_predicate and len(kept) > 1) or last.text.endswith(("が", "を", "も"))
    return is_torn * (BOUND if last.has_comma else NEEDED)


def _holds_only_so(modifier: Phrase, kept: list[Phrase]) -> bool:
    """What is denied or compared: 重い副作用はなかった, よく眠る人はリスクが低い."""
    verb = next((each for each in kept[1:] if each.is_predicate), kept[0])
    is_compared = modifier.has_verb and MEASURES.search("".join([p.text for p in kept[1:]]))
    return bool(is_compared) or _NEGATION.search(verb.text) is not None


def _noun_loss(modifier: Phrase, kept: list[Phrase]) -> float:
    head = kept[0]
    name, first = head.name, head.words[0]
    if _holds_only_so(modifier, kept):
        return NEEDED
    if FORMAL.fullmatch(first.spelling) or FORMAL.fullmatch(modifier.text[:-1]):
        return NEEDED
    # 目の of 不自由な男性; and without 外務省の, a label beside 報道官 would say whose.
    is_unnamed = BODY.search(name) and all(word.group != "固有名詞" for word in head.words)
    if modifier.particle == "の" and (is_role(name, head.words) or is_unnamed or head.is_predicate):
        return NEEDED
    if modifier.text.endswith("への") and head.noun.use.startswith("サ変"):
        return NEEDED  # a label would be read as where it went
    if modifier.words[0].part in ("形容詞", "形状詞") and is_vague(head.words):
        return NEEDED  # 冷静な行動
    if _UNREAL.fullmatch(modifier.text) or any(_SOME.search(p.text) for p in modifier.modifiers):
        return NEEDED
    # A name is the same without it, but エンジン車の販売 is not 販売.
    is_named = any(word.group == "固有名詞" for word in head.words)
    return 0.0 if is_named and not _HOW_MANY.search(modifier.text) else BOUND


def _verb_loss(modifier: Phrase, head: Phrase, is_next: bool, cases: set[str]) -> float:
    """`is_next` if the cut is between the two. `cases` are the particles that the head keeps."""
    if modifier.particle == "が" and modifier.link is Link.CLAUSE:
        return BOUND / 2  # it means "but"
    if modifier.particle == "が" and "が" in cases:
        return 0.0  # it is some other verb's
    is_whom = modifier.particle == "に" and _WHOM.search(modifier.name) and "を" in cases
    if modifier.particle in ("を", "が") or modifier.is_condition or is_whom:
        return NEEDED * (1 + is_next)
    is_content = _SAYS.search(modifier.text) and not ("を" in cases or _JUDGES.match(head.text))
    if is_content or _LIMITS.search(modifier.text):
        return NEEDED
    if _COMPARES.search(modifier.text) and any(word.part == "形容詞" for word in head.words):
        return NEEDED
    if not modifier.has_comma and modifier.link is Link.CASE and _NEGATION.search(head.text):
        return NEEDED  # it is only denied so
    if is_next and (not modifier.has_comma or head.link is Link.NOUN):
        return BOUND if modifier.particle == "で" and not _ENABLES.search(head.text) else NEEDED
    is_argument = FORMAL.fullmatch(modifier.text[:-1]) or _ARGUMENT.search(modifier.text)
    return BOUND if is_argument and cases.isdisjoint(_CASES) else 0.0
