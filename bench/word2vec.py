"""Times word2vec beside gensim and pSGNScc, on the same text and cores, with each one's quality."""

import argparse
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from common import Figures, interleave_all, print_heading, print_row, run_shakedown
from gensim.models import KeyedVectors, Word2Vec


def ours(options: argparse.Namespace) -> Figures:
    shape = {name: getattr(options, name) for name in ("dim", "epochs", "min_count", "threads")}
    scored = {"eval": options.pairs} if options.pairs else {}
    return run_shakedown("word2vec", 1, train=options.corpus, **shape | scored)


def figures_of(name: str, seconds: float, vectors: KeyedVectors, pairs: Path | None) -> Figures:
    scored = (
        {f"{name} score": vectors.evaluate_word_pairs(pairs, delimiter=None)[1].statistic}
        if pairs
        else {}
    )
    return {f"{name} seconds": seconds} | scored


def time_ours(options: argparse.Namespace) -> Figures:
    found = ours(options)
    scores = [value for name, value in found.items() if name.endswith("_spearman")]
    scored = {"Shakedown score": scores[0]} if scores else {}
    return {"Shakedown seconds": found["train_seconds"], "words": found["trained_words"]} | scored


def time_gensim(options: argparse.Namespace) -> Figures:
    model = Word2Vec(
        sg=1, vector_size=options.dim, min_count=options.min_count, workers=options.threads
    )
    model.build_vocab(corpus_file=str(options.corpus))
    start = time.perf_counter()
    model.train(
        corpus_file=str(options.corpus), total_words=model.corpus_total_words, epochs=options.epochs
    )
    return figures_of("gensim", time.perf_counter() - start, model.wv, options.pairs)


def time_psgnscc(options: argparse.Namespace) -> Figures:
    """It times its own training, and leaves that in a file."""
    flags = {
        "train": options.corpus.resolve(),
        "output": "vectors.bin",
        "binary": 1,
        "size": options.dim,
        "window": 5,
        "negative": 5,
        "sample": 1e-3,
        "threads": options.threads,
        "iter": options.epochs,
        "min-count": options.min_count,
        "batch-size": 11,
        "C": 8,
        "T": 500_000,
        "debug": 0,
    }
    with tempfile.TemporaryDirectory() as folder:
        words = [word for name, value in flags.items() for word in (f"-{name}", str(value))]
        huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        subprocess.run(
            [options.psgnscc.resolve(), *words],
            cwd=folder,
            env=os.environ | huge_pages,
            check=True,
            capture_output=True,
        )
        seconds = float(Path(folder, "pSGNScc_time").read_text().split()[1])
        vectors = KeyedVectors.load_word2vec_format(f"{folder}/vectors.bin", binary=True)
    return figures_of("pSGNScc", seconds, vectors, options.pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--psgnscc", type=Path, help="its program")
    parser.add_argument("--pairs", type=Path, help="rated word pairs to score all on")
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    contenders = {"Shakedown": time_ours, "gensim": time_gensim} | (
        {"pSGNScc": time_psgnscc} if options.psgnscc else {}
    )
    found = interleave_all(
        [partial(measure, options) for measure in contenders.values()], options.repeats
    )
    print_heading(["", "M words/s", "Shakedown over it", "Spearman"])
    for name in contenders:
        seconds = found[f"{name} seconds"]
        score = f"{found[f'{name} score']:.3f}" if options.pairs else ""
        print_row(
            [
                name,
                f"{found['words'] / seconds / 1e6:.2f}",
                f"{seconds / found['Shakedown seconds']:.2f}",
                score,
            ]
        )


if __name__ == "__main__":
    main()
