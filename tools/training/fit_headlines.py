"""Makes data/titles.json: which of a story's words its editors put in the title.

python -m tools.training.fit_headlines CORPORA
"""

import json
import sys
from pathlib import Path

from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.terms import WEIGHTS_FILE, compounds_of, features_of
from tools.training import logistic, written

RIDGE, LEAST_USES, SMALLEST = 3.0, 8, 0.05  # a smaller weight is dropped
SENTENCES = 13


def main(corpora):
    rows, kept = [], []
    for article in written.articles(corpora):
        sentences = SENTENCE.findall(written.read_out(article))[:SENTENCES]
        for word, facts in features_of(list(compounds_of(sentences))).items():
            rows.append(facts)
            kept.append(word in clean(article.title))
    found = logistic.fit(rows, kept, RIDGE, LEAST_USES)
    weights = {name: weight for name, weight in found.items() if abs(weight) >= SMALLEST}
    WEIGHTS_FILE.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
