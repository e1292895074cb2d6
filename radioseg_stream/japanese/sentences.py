"""Where sentences end."""

import re

_POLITE = "(?:ました|ます|です|でした|ません|ください|でしょう|ましょう)(?:よね|[かねよ])?"
_CLOSERS = "」』）)"

SENTENCE = re.compile(rf"(?:「[^「」]{{0,200}}」|[^。｡!?！？])+[。｡!?！？{_CLOSERS}]*")

_STOPPED = re.compile(rf"[。｡．!?！？][{_CLOSERS}\s]*$")
_VERBLESS = re.compile("[^ぁ-ゖ」』][にへを]?。$")
_POLITE_END = re.compile(f"{_POLITE}[。、]?$")
# What follows a polite ending within a sentence (が, ので, と) is in hiragana.
_UNMARKED_END = re.compile(
    rf"({_POLITE})(?:\s+(?![がとのしけか])|(?=[一-鿿ァ-ヶA-Za-z0-9]|[こそ]の|[こそ]れ[はでに]))"
)


def has_stop(text: str) -> bool:
    return _STOPPED.search(text[-9:]) is not None


def lacks_verb(text: str) -> bool:
    """Whether it ends as a heading does."""
    return _VERBLESS.search(text[-3:]) is not None


def ends_politely(text: str) -> bool:
    return _POLITE_END.search(text[-9:]) is not None


def punctuated(text: str) -> str:
    """With a stop after each polite ending. Recognisers and captions often leave them out."""
    text = _UNMARKED_END.sub(r"\1。", text)
    return text.rstrip("、。") + "。" if ends_politely(text) else text
