"""The words of digests and messages. They are written in English, and this is their Japanese."""

import os
from typing import Literal

Language = Literal["ja", "en"]

NAMES = {
    **{"POL": "Politics", "ECO": "Economy", "INT": "World", "SPR": "Sport", "SOC": "Society"},
    **{"ACC": "Accidents and crime", "WEA": "Weather and disasters", "SCI": "Science and culture"},
    **{"none": "No topic", "news": "News", "talk": "Talk", "advert": "Advert", "music": "Music"},
    "frame": "Announcements",
}
_JAPANESE = {
    **{
        "Politics": "政治",
        "Economy": "経済",
        "World": "国際",
        "Sport": "スポーツ",
        "Society": "社会",
    },
    **{"Accidents and crime": "事件・事故", "Weather and disasters": "気象・災害"},
    **{"Science and culture": "科学・文化", "No topic": "分野なし", "News": "ニュース"},
    **{"Talk": "トーク", "Advert": "CM", "Music": "音楽", "Announcements": "案内"},
    **{"Digest": "まとめ", "Query": "検索語", "Station": "局", "Kind": "種類", "Period": "期間"},
    **{
        "Mentions": "言及回数",
        "Time": "放送時間",
        "Share": "割合",
        "Stories": "件数",
        "Name": "名前",
    },
    **{"Total": "合計", "Undated": "日時不明", "Nothing found.": "該当する放送はありません。"},
    "Threads, by airtime": "放送時間の長い話題",
    "Airtime by topic": "分野別の放送時間",
    "Airtime by station": "局別の放送時間",
    "Airtime by query": "検索語の放送時間",
    "{} to {}": "{}〜{}",
    "{} at {}": "{} {}",
    "First on {}; airings: {}, {}": "初報: {}、放送{}回、{}",
    "New on {}: {}": "続報（{}）: {}",
    "This is all the airtime, whatever the query.": "検索語によらない全体の放送時間です。",
    "(more new sentences: {})": "（新しい文がほかに{}件）",
    "{} earlier updates are left out.": "これより前の続報{}件は省略しました。",
    "And {} more threads.": "ほかに{}件の話題があります。",
    "Update: this is what changed": "続報: 変わった部分です",
    "Only the sound matched": "音のみ一致",
    "In context: {}": "前後: {}",
    "{} has a fault": "{} に障害があります",
    "{} works again": "{} が復旧しました",
    "the fault is over": "障害は解消しました",
    "Since {}": "{} から",
}


def own_language() -> Language:
    """That of this process's locale."""
    chosen = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "ja" if chosen.startswith("ja") else "en"


def code_of(name: str) -> str:
    """Of a topic, by its name in either language. Any other name stays as it is."""
    codes = {each.casefold(): code for code, own in NAMES.items() for each in (own, _JAPANESE[own])}
    return codes.get(name.casefold(), name)


class Wording:
    def __init__(self, language: Language | None = None) -> None:
        self.language = language or own_language()

    def __call__(self, text: str, *values: object) -> str:
        return (_JAPANESE.get(text, text) if self.language == "ja" else text).format(*values)

    def name(self, code: str | None) -> str:
        """Of a topic or a kind. A model's own topics keep theirs."""
        code = code or "none"
        return self(NAMES[code]) if code in NAMES else code
