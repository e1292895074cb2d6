"""Copies a folder of phoneme bulletins with a recogniser's errors added, repeatably.

    python -m tools.training.corrupt_phonemes FOLDER OUT [--rate 0.1] [--seed 0]

Each phoneme is, with the given chance, substituted, dropped or followed by an extra one, in equal
shares. Wrong phonemes are drawn evenly from the usual ones, not from similar sounds.
"""

import argparse
import json
import random
import shutil
from pathlib import Path

from radioseg_stream.japanese.morae import CONSONANTS, VOWELS

INVENTORY = (*VOWELS, "N", "cl", *CONSONANTS[: CONSONANTS.index("ry") + 1])


def corrupt(phonemes, rate, generator):
    heard = []
    for phoneme in phonemes:
        if generator.random() >= rate:
            heard.append(phoneme)
            continue
        wrong = generator.choice([each for each in INVENTORY if each != phoneme])
        heard += generator.choice(([wrong], [], [phoneme, wrong]))
    return heard


def corrupt_folder(folder, out, rate, seed):
    out.mkdir(parents=True)
    for path in sorted(folder.glob("*.jsonl")):
        generator = random.Random(f"{seed}/{path.name}")
        with (out / path.name).open("w", encoding="utf-8") as file:
            for unit in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
                unit["phonemes"] = " ".join(corrupt(unit["phonemes"].split(), rate, generator))
                print(json.dumps(unit), file=file)
    for labels in folder.glob("*.labels"):
        shutil.copyfile(labels, out / labels.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rate", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    corrupt_folder(**vars(parser.parse_args()))
