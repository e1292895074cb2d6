"""The project's own training text, and the corpus as an announcer would read it."""

import re
from pathlib import Path

from radioseg_stream.formats.corpora import Article
from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE

FOLDER = Path(__file__).parent.parent / "training"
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


def lines_of(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def written_stories(held_out=False):
    """By style. Every fourth trains no model, so that the boundary weights can be fitted on it."""
    return {
        path.stem: [
            Article(topic, "", text)
            for number, (topic, text) in enumerate(line.split(" ", 1) for line in lines_of(path))
            if (number % 4 == 3 and path.stem != "subjects") == held_out
        ]
        for path in sorted((FOLDER / "stories").iterdir())
    }


def written_news():
    return [article for articles in written_stories().values() for article in articles]


def spoken(text):
    """The sentences of written text, and for each whether it is a recorded voice."""
    return [
        (sentence, bool(number % 2))
        for number, part in enumerate(re.split("[《》]", clean(re.sub("[【】]", "", text))))
        for sentence in SENTENCE.findall(part)
    ]


def sentences_of(article):
    """Without its sources, and with polite endings where a rule can give them."""
    text = _RESIDUE.sub("", clean(article.text))
    return [_polite(sentence) + "。" for sentence in text.split("。") if 8 < len(sentence) < 160]


def _polite(sentence):
    for plain, polite in _POLITE:
        if sentence.endswith(plain) and not sentence.endswith(("ました", "でした")):
            return sentence.removesuffix(plain) + polite
    sentence = re.sub(
        r"(?<=[れめけべえげせ])[たる]$", lambda m: "ました" if m[0] == "た" else "ます", sentence
    )
    return re.sub(r"(?<=[一-鿿])$", "です", sentence)


def kinds(name="kinds.txt"):
    """Each kind's patterns."""
    patterns = {}
    for line in lines_of(FOLDER / name):
        if line.startswith("["):
            section = patterns.setdefault(line.strip("[]"), [])
        else:
            section.append(line)
    return patterns


def filled(pattern, fillers, chance):
    text = re.sub(r"\(([^()]*)\)", lambda m: chance.choice(m[1].split("|")), pattern)
    return re.sub(
        r"(?<![A-Z])[XSPTW](?![A-Z])|N(?!HK)", lambda m: chance.choice(fillers[m[0]]), text
    )
