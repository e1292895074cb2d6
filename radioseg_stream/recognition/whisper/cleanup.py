"""Removes what Whisper makes up."""

import re

# Learnt from the subtitles of online videos, and produced on music and silence.
_INVENTED = re.compile(
    r"(最後まで)?ご(視聴|清聴|覧)(いただき|頂き|くださり)?(まして)?、?(本当に)?ありがとうございま(した|す)[。!！]*"
    r"|チャンネル登録[^。]{0,20}(お願い(いた)?します|してね|ください)[。!！]*"
    r"|(また)?次(回|の動画)でお会いしましょう[。!！]*"
    r"|^(おやすみなさい|お疲れ様でした|おわり|ありがとうございました|音楽)[。!！]*$"
    r"|[(（\[【][^)）\]】]{0,8}(音楽|拍手|笑|BGM)[^)）\]】]{0,4}[)）\]】]|[♪♫\ufffd]"
)
_LOOP = re.compile(r"(\D{1,4}?)(?:[、。\s]*\1){3,}|(.{5,}?)(?:[、。\s]*\2)+|([1-9])\3{7,}")
_JAPANESE = re.compile(r"[ぁ-ヶ一-鿿0-9]")


def clean_transcript(text: str) -> str:
    text = _INVENTED.sub("", text.strip()).strip()
    while loop := _LOOP.search(text):
        phrase, rest = loop[1] or loop[2] or loop[3], text[loop.end() :]
        if phrase.startswith(rest.lstrip("、。 ")):  # the loop ran into the length limit
            rest = "。" * rest.startswith("。")
        text = text[: loop.start()] + phrase + rest
    return text if _JAPANESE.search(text) else ""
