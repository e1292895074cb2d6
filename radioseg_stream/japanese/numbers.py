"""Numbers, in digits, kanji or both."""

import re
from decimal import Decimal

_DIGITS = str.maketrans("〇零一二三四五六七八九点・", "00123456789..", ",")
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "億": 10**8, "兆": 10**12}
_ARABIC = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30})(?:[.点]\d{1,9}|・\d{1,9}(?=%|パーセント|$))?"
_KANJI = r"[〇零一二三四五六七八九]{1,30}(?:[点・][〇零一二三四五六七八九]{1,9})?"
_RUN = f"(?:{_ARABIC}|{_KANJI})"

NUMBER = re.compile(
    f"(?=[\\d〇零一二三四五六七八九十百千])(?:{_RUN}?[十百千万億兆]){{0,20}}{_RUN}?", re.ASCII
)

_PART = re.compile(f"({_RUN})?([十百千万億兆])?", re.ASCII)


def value_of(number: str) -> Decimal:
    """For a match of NUMBER, such as 23, 二十三, 二〇二五 or 1万5,000."""
    total = group = Decimal(0)
    for run, unit in _PART.findall(number):
        digits = Decimal(run.translate(_DIGITS) or 0)
        if unit in _SMALL:
            group += (digits if run else 1) * _SMALL[unit]
        elif unit:
            total, group = (
                (total + (group + digits) * _LARGE[unit] if run or group else total * _LARGE[unit]),
                Decimal(0),
            )
        else:
            group += digits
    return total + group
