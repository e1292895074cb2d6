"""Makes data/default.model from the corpus and training/stories/.

python tools/build_model.py CORPUS.jsonl
"""

import sys
from pathlib import Path

from written import written_news

from radioseg_stream.formats.corpora import read_corpus
from radioseg_stream.topics.model import DEFAULT_MODEL
from radioseg_stream.topics.training import train

COPIES = 2  # of each written report, which is far shorter than an article

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    articles = read_corpus(Path(sys.argv[1])) + written_news() * COPIES
    train(articles, None).save(DEFAULT_MODEL, overwrite=True)
