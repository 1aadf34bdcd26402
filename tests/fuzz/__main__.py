"""`python -m tests.fuzz TARGET [FOLDER…] [libFuzzer's options]`. The folders hold further samples.

The corpus, and an input for each distinct fault, are kept in build/fuzz/TARGET/.
"""

import os
import sys
import traceback
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["ledger", "consumers", "projections"]):
    from tests.fuzz.mutating import documents_of, mutated, places
    from tests.fuzz.seeds import SEEDS
    from tests.fuzz.targets import TARGETS

name, *arguments = sys.argv[1:]
corpus, faults = Path("build/fuzz", name, "corpus"), Path("build/fuzz", name, "faults")
members, met = [], set()


def mutate(data, most, seed):
    random = Random(seed)
    if name != "statement" and random.random() < (0.3 if name == "reading" else 0.9):
        with suppress(ValueError, RecursionError):
            return mutated(data, random, members)[:most]
    return atheris.Mutate(data, most)


def run(data):
    """Goes on after a fault, so that one run finds them all."""
    try:
        TARGETS[name](data)
    except Exception as error:
        last = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(os.getcwd())][-1]
        if (place := f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}") not in met:
            met.add(place)
            (faults / place).write_bytes(data)
            print(f"FAULT {faults / place}", traceback.format_exc()[-2000:], sep="\n", flush=True)


for folder in (corpus, faults):
    folder.mkdir(parents=True, exist_ok=True)
samples = [path.read_bytes() for folder in arguments if folder[0] != "-" for path in Path(folder).iterdir()]
for sample in [*SEEDS[name](), *samples]:
    (corpus / sha1(sample).hexdigest()).write_bytes(sample)
    with suppress(ValueError):
        members += ((key, holder[key]) for holder, key in places(documents_of(sample)) if isinstance(key, str))
options = [each for each in arguments if each[0] == "-"]
atheris.Setup(
    [sys.argv[0], str(corpus), f"-artifact_prefix={faults}/", "-timeout=20", "-max_len=65536", *options],
    run,
    custom_mutator=mutate,
)
atheris.Fuzz()
