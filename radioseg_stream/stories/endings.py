"""Ends a statement as a headline does: plainly, and without what only rounds it off."""

import re

from radioseg_stream.japanese.dictionary import Morpheme, morphemes

_DOUBTS = "考え|認識|方針|意向|見通し|見込み|見方|おそれ|恐れ|疑い|可能性|予定|姿勢|見解"
_SHORTER = [
    (re.compile(f"(?:{pattern})$"), ending)
    for pattern, ending in (
        (
            "(?:ということです|とのことです|ことが(?:、?(?:(?!ことが)[^、]){1,40}で)?、?(?:新たに)?(?:分か|わか|明らかにな)りました)",
            "",
        ),
        (
            "(?<=[一-鿿ァ-ー]{2})すること(?:に(?:しています|なりました|なっています|しました)|を決めました|が決まりました)",
            "へ",
        ),
        ("(?<=[るうくすつむぶぐ])ことにしています", "予定"),
        ("(?<=[るうくすつむぶぐ])ことになりました", ""),
        ("(?<=る)ことが決まりました", "ことに"),
        (
            f"(?<![^と]の)({_DOUBTS})(?:を(?:示し|明らかにし|強調し|固め)(?:まし)?た|です|[とに]な(?:りました|る)|があ(?:ります|る))",
            r"\1",
        ),
        ("(?<=たい)という(考え|意向|意欲)", r"\1"),
        ("(?<=[たるだ])(?:ことを|と)明らかにしました", "と明かす"),
        ("(?<=[たるだ])ことを(?=発表しました$)(.*)", r"と\1"),
        (r"(?<=[一-鿿]{2})を(?:\d+日に)?行いました|(?<=[^ぁ-ゖ]{2})が(?:行われ|開かれ)ました", ""),
        (r"(?<=[\d一-十])(年|か月)[とに]なります", r"\1"),
        ("(事故|事件|火事|火災|地震)が(?:あり|発生し)ました", r"\1"),
        ("(判決)を言い渡しました|(検査|捜索)に入りました", r"\1\2"),
        ("(通[達知]|処分|コメント|声明|[決命]令|決定)を出し(?:まし)?た", r"\1"),
        (
            "(?:(?<![ぁ-ゖ])が)?(?<!ことが)((?<=疑いで)(?:再?逮捕|書類送検|起訴)|公開|観測|確認|解除|発見|採択|可決)され(?:まし)?た",
            r"\1",
        ),
        ("(呼びかけ)(?:ました|ています)|(値[上下]がり)し(?:ました|ています)", r"\1\2"),
        ("(意欲|期待|懸念|判断|優勝|連覇)を(?:示し|果たし)ました", r"\1"),
        ("(?<=[一-鿿ァ-ー%])で(?:す|した)", ""),
        ("(?<=動き)(?:でした|となっています)", ""),
        ("(?<=[てで])いません", "いない"),
        ("(?<=[一-鿿ァ-ヶ%])とな(?:りました|っています)", "に"),
        ("が続いています", "が続く"),
        ("が相次いでいます", "が相次ぐ"),
        ("とみられています", "とみられる"),
        ("(意気込み|決意|抱負)を(?:話し|語り|述べ)ました", r"\1"),
        ("(?<=」)(?:など)?と(?:述べ|話し)(?:ました|ています)", ""),
    )
]
_DEED = re.compile("(?<=[一-鿿]{2})(?:しました|しています|いたしました|した)$")
_POLITE = re.compile("(?<!ござい)ま(?:す|した)$")
_PAST = {"く": "いた", "ぐ": "いだ", "す": "した"}
_PAST |= dict.fromkeys("うつる", "った") | dict.fromkeys("ぬぶむ", "んだ")


def shortened(statement: str) -> str:
    for pattern, ending in _SHORTER:
        statement = pattern.sub(ending, statement) or statement
    deed, polite = _DEED.search(statement), _POLITE.search(statement)
    if not (deed or polite):
        return statement
    words = [word for word in morphemes(statement) if word.lemma not in ("ます", "た")]
    if deed and morphemes(statement[: deed.start()] + "した")[-2].lemma == "する":
        return statement[: deed.start()]  # 発表しました, but not 目指しました
    if not (polite and words and words[-1].form == "連用"):
        return statement
    verb = words[-1]
    start = statement[: polite.start()].removesuffix(verb.spelling)
    if start + verb.spelling + polite[0] != statement:
        return statement
    return start + (verb.lemma if polite[0] == "ます" else _past(verb))


def _past(verb: Morpheme) -> str:
    if not verb.conjugation.startswith("五段"):
        return f"{verb.spelling}た"
    return verb.lemma[:-1] + ("った" if verb.lemma in ("行く", "いく") else _PAST[verb.lemma[-1]])
