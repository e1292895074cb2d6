"""Takes from a lead what only speech needs: its connective, its day and its source."""

import re

_WHEN = (
    r"(?:日本時間の?|現地時間の?)?(?:きょう|今日|本日|きのう|昨日|けさ|今朝|昨夜|今夜|先ほど|このほど|先月|今月|"
    r"[\d一二三四五六七八九十]+[月日時分]|午[前後]|正午|未明|早く|朝|あさ|昼|夜|よる|夕方|半|ごろ|頃|すぎ|過ぎ|前|の)+"
)
_FILLERS = (
    r"(?:^|(?<=、))(?:続いて|次に|まず|最後に|さて|また|そして|さらに|一方|ところで|それから|あと|えー|で|"
    rf"{_WHEN}|[^、]{{1,14}}によ(?:りますと|ると))は?、",
    r"^(?:(?:トピック|ニュース|その)\d|[\d一二三四五六七八九][つ本件]目は?)、",
    rf"^(?:また|さらに|そして|次に|続いて|(?=き[ょの]う|けさ)(?>{_WHEN})(?<!の))(?=[^ぁ-ゖ、])",
    rf"(?<=[^ぁ-ゖ][はが])(?=\d){_WHEN}(?=、.*した。?$)",
    r"(?<=.)\([^()]{1,8}\)",
)
_FILLER = re.compile("|".join(_FILLERS))


def trimmed(sentence: str) -> str:
    text = sentence if re.search(r"\d,\d", sentence) else sentence.replace(",", "、")
    text = re.sub(r"およそ(?=\d)", "約", _FILLER.sub("", text))
    return text.strip("、。!? ") or sentence.strip("。")
