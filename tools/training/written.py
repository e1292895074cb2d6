"""The training text: the project's own, and the corpora as an announcer would read them.

Every fourth piece trains no language model, so that the decoder can be fitted on text that is as
new to them as the air will be.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.formats.corpora import Article, read_corpus
from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.topics.sense import Role

FOLDER = Path(__file__).parents[2] / "training"
NEWS, KINDS = "wikinews-ja.jsonl", "kinds-ja.jsonl"  # in the folder of corpora
HELD_OUT, HELD_OUT_ARTICLES, HELD_OUT_PROGRAMMES = 4, 8, 5  # one in so many
HEADED = 10  # one in so many of the corpus's stories opens with its title
REAL = {"real-persona": "chat", "Diet": "speech", "koniwa": "chat", "JMA": "forecast"}  # or verse
_RESIDUE = re.compile(
    r"\([^()]*\)|([^、。]{1,8}(新聞|通信|スポーツ)、)*[^、。]{0,30}(新聞|通信|NHK|ニュース|報道|ロイター|スポーツ|報知|CNN|BBC|各紙)[^、。]{0,12}(によると|によれば)、?"
)
_POLITE = [
    *(
        ("ている", "ています"),
        ("でいる", "でいます"),
        ("ていた", "ていました"),
        ("ていない", "ていません"),
    ),
    *(("という", "ということです"), ("となった", "となりました"), ("になった", "になりました")),
    *(
        ("だった", "でした"),
        ("であった", "でした"),
        ("である", "です"),
        ("があった", "がありました"),
    ),
    *(("分かった", "分かりました"), ("わかった", "わかりました"), ("行った", "行いました")),
    *(("語った", "語りました"), ("まった", "まりました"), ("した", "しました"), ("する", "します")),
    *(("なる", "なります"), ("ある", "あります"), ("だ", "です")),
]


class Sentence(NamedTuple):
    text: str
    role: Role
    closes: bool | None = None  # whether it ends its story, if it has one


class Piece(NamedTuple):
    topic: str | None
    sentences: list[Sentence]


def lines_of(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def share(items, held_out, every=HELD_OUT):
    return [item for n, item in enumerate(items, 1) if (n % every == 0) == held_out]


def written_news(held_out=False):
    """By style. After a ｜, a story may have the talk that follows it."""
    return {
        path.stem: [Article(topic, "", text) for topic, text in share(rows, held_out)]
        for path in sorted((FOLDER / "stories").iterdir())
        if (rows := [line.split(" ", 1) for line in lines_of(path)])
    }


def stories(corpora, held_out=False):
    """By style, the corpus's too."""
    found = {
        style: [story(a.topic, a.text.partition("｜")[0], style == "flash") for a in articles]
        for style, articles in written_news(held_out).items()
    }
    found["forecast"] = [story("WEA", text) for text in _real(corpora, held_out)["forecast"]]
    texts = (
        (a.topic, f"【{heading(a)}。】" * (n % HEADED == 0 and bool(heading(a))) + read_out(a))
        for n, a in enumerate(share(articles(corpora), held_out, HELD_OUT_ARTICLES))
    )
    found["corpus"] = [each for topic, text in texts if (each := story(topic, text)).sentences[1:]]
    return found


def passages(corpora, held_out=False):
    """All that is not news, by style."""
    texts = {p.stem: share(lines_of(p), held_out) for p in sorted((FOLDER / "passages").iterdir())}
    texts["comment"] = [a.text.partition("｜")[2] for a in written_news(held_out)["discussed"]]
    texts |= {
        style: each for style, each in _real(corpora, held_out).items() if style != "forecast"
    }
    roles = {"lineup": Role.ENTRY, "verse": Role.SONG}

    def piece(style, text):
        role = roles.get(style, Role.__members__.get(style.upper(), Role.TALK))
        said = [Sentence(each, role) for each in SENTENCE.findall(clean(text))]
        return Piece(
            None, [said[0]._replace(role=Role.PREVIEW), *said[1:]] if style == "lineup" else said
        )

    return {style: [piece(style, text) for text in each] for style, each in texts.items()}


def programmes(held_out=False):
    """Whole ones, for the decoder alone: for each piece its kind or topic, and its sentences."""

    def pieces(programme):
        rows = (line.split(" ", 1) for line in programme.splitlines() if line[:1] not in "#")
        return [(label, SENTENCE.findall(clean(text))) for label, text in rows]

    texts = (path.read_text(encoding="utf-8") for path in sorted((FOLDER / "programmes").iterdir()))
    whole = [each for text in texts for each in map(pieces, text.split("\n\n")) if each]
    return share(whole, held_out, HELD_OUT_PROGRAMMES)


def story(topic, text, is_flash=False):
    """《》 holds a recorded voice. A heading, in 【】, is a lead, and so is the next sentence."""
    said = [
        (sentence, number % 2)
        for number, part in enumerate(re.split("[《》]", clean(re.sub("[【】]", "", text))))
        for sentence in SENTENCE.findall(part)
    ]

    def role(at, is_voice):
        if is_flash or is_voice:
            return Role.FLASH if is_flash else Role.VOICE
        return Role.BODY if at > text.startswith("【") else Role.LEAD

    last = len(said) - 1
    return Piece(topic, [Sentence(s, role(at, v), at == last) for at, (s, v) in enumerate(said)])


@cache
def articles(corpora):
    return read_corpus(corpora / NEWS)


def reports(fields=None):
    """The title and the text of each."""
    paths = [p for p in sorted((FOLDER / "titles").iterdir()) if p.stem in (fields or [p.stem])]
    return [line.split("\t") for path in paths for line in lines_of(path)]


def every_story():
    """The sentences of each of the project's own."""
    yield from (SENTENCE.findall(clean(text)) for _, text in reports())
    for held_out in (False, True):
        for article in (each for style in written_news(held_out).values() for each in style):
            yield SENTENCE.findall(clean(re.sub("[《》【】]|｜.*", "", article.text)))
        for label, said in (piece for each in programmes(held_out) for piece in each):
            if label.isupper():
                yield SENTENCE.findall(re.sub("[《》【】]", "", "".join(said)))


def heading(article):
    title = re.split(r"[-—−―\s]", clean(article.title))[0]
    return title if 10 <= len(title) <= 32 else ""


def read_out(article):
    """Without its sources, and with polite endings where a rule can give them."""
    text = _RESIDUE.sub("", clean(article.text))
    return "".join(_polite(each) + "。" for each in text.split("。") if 8 < len(each) < 160)


def _real(corpora, held_out):
    texts = {}
    for row in map(json.loads, lines_of(corpora / KINDS)):
        style = next((REAL[name] for name in REAL if row["source"].startswith(name)), "verse")
        texts.setdefault(style, []).append(row["text"])
    return {style: share(each, held_out) for style, each in texts.items()}


def _polite(sentence):
    for plain, polite in _POLITE:
        if sentence.endswith(plain) and not sentence.endswith(("ました", "でした")):
            return sentence.removesuffix(plain) + polite
    sentence = re.sub(
        r"(?<=[れめけべえげせ])[たる]$", lambda m: "ました" if m[0] == "た" else "ます", sentence
    )
    return re.sub(r"(?<=[一-鿿])$", "です", sentence)


@cache
def patterns():
    """Each kind's patterns."""
    found = {}
    for line in lines_of(FOLDER / "patterns.txt"):
        if line.startswith("["):
            section = found.setdefault(line.strip("[]"), [])
        else:
            section.append(line)
    return found


def filled(pattern, fillers, chance):
    text, count = pattern, 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", lambda m: chance.choice(m[1].split("|")), text)
    return re.sub(
        r"(?<![A-Z])[XSPTW](?![A-Z])|N(?!HK)", lambda m: chance.choice(fillers[m[0]]), text
    )
