import gzip
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from program import in_private_mounts, public_data, refusal, run_cases, shakedown

PLANTED = {"words": "400k", "vocabulary": 500, "dim": 24, "epochs": 3}


def word2vec(**parameters):
    (case,) = run_cases("word2vec", **parameters)
    return case


@pytest.mark.parametrize(
    ("how", "replicas"),
    [
        ({"threads": 3}, 1),
        ({"ranks": 3}, 1),
        ({"ranks": 5, "replicas": 2}, 2),
        ({"ranks": 4, "instances": 2}, 1),
    ],
)
def test_the_planted_topics_are_recovered(how, replicas):
    case = word2vec(**PLANTED, **how)
    assert case.attributes["replicas"] == replicas
    assert case.metrics["topic_recovery"] > 0.95
    assert case.metrics["trained_words"] == 3 * 400_000
    words = 1_200_000 * how.get("instances", 1)
    assert case.metrics["words_per_second"] == pytest.approx(words / case.metrics["train_seconds"])


def test_each_node_has_a_replica(cluster):
    launch = cluster.launch((2, 1, 3))
    case = word2vec(ranks=launch.pop("ranks"), launch=launch, **PLANTED)
    assert (case.attributes["replicas"], case.metrics["topic_recovery"] > 0.95) == (3, True)


def test_ranks_with_no_room_to_share_get_replicas():
    launch = {
        "outer": in_private_mounts("mount -t tmpfs -o size=100k none /dev/shm"),
        "environment": {
            "OMPI_MCA_btl_vader_backing_directory": ".",
            "OMPI_MCA_btl_sm_backing_directory": ".",
        },
    }
    case = word2vec(ranks=2, launch=launch, **PLANTED)
    assert (case.attributes["replicas"], "no_shared_memory" in case.flags) == (2, True)


def test_it_stops_at_a_loss_on_other_text():
    for name, seed in (("train.txt", 1), ("test.txt", 2)):
        shakedown(
            "generate", "word2vec", "--words=400k", "--vocabulary=500", f"--seed={seed}", "-o", name
        )
    case = word2vec(train="train.txt", test="test.txt", stop_at=3, epochs=50, ranks=2, replicas=2)
    assert case.metrics["steps"] < 5
    assert case.metrics["test_loss"] <= 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"learning_rate": 50}, "diverged"),
        ({"learning_rate": 1e-7}, "learnt nothing"),
        ({"inject": "corrupt"}, "differs"),
    ],
)
def test_a_bad_model_fails(change, cause):
    assert (
        cause in word2vec(status=1, ranks=2, replicas=2, **PLANTED, **change).attributes["message"]
    )


def sentences():
    random = np.random.default_rng(1)
    words = [f"w{i}" for i in range(300)] + ["größe", "語" * 200, "x"]
    return [list(random.choice(words, random.integers(1, 9))) for _ in range(9000)]


def model_of(text, name="corpus.txt", **parameters):
    Path(name).write_bytes(text)
    case = word2vec(train=name, threads=1, dim=10, epochs=2, save_model="model.txt", **parameters)
    return case, Path("model.txt").read_bytes()


def test_however_the_text_is_saved_the_model_is_the_same():
    lines = [" ".join(words).encode() for words in sentences()]
    _, clean = model_of(b"\n".join(lines) + b"\n")
    for text in (
        b"\n".join(lines),
        b"\xef\xbb\xbf" + b"\r\n".join(lines) + b"\r\n",
        b"\r".join(lines),
        b"\n\n" + b" \n\n\t".join(lines).replace(b" ", b" \t "),
        gzip.compress(b"\n".join(lines)),
    ):
        assert model_of(text)[1] == clean


@pytest.mark.parametrize(
    ("ranks", "between", "packed"), [(None, " ", False), (3, " ", True), (4, "\n", False)]
)
def test_every_word_is_trained_and_saved_whole(ranks, between, packed):
    counts = Counter(word for words in sentences() for word in words)
    text = between.join(" ".join(words) for words in sentences()).encode()
    case, _ = model_of(gzip.compress(text) if packed else text, ranks=ranks)
    assert case.metrics["trained_words"] == 2 * counts.total()
    in_order = sorted(counts, key=lambda word: (-counts[word], word.encode()))
    assert KeyedVectors.load_word2vec_format("model.txt").index_to_key == in_order


def test_one_line_of_200_megabytes_takes_little_memory():
    Path("line.txt").write_bytes(b"".join(b"%019d " % (i * i % 997) for i in range(10_000)) * 1000)
    case = word2vec(train="line.txt", dim=16, epochs=1, window=1, threads=2)
    assert case.metrics["trained_words"] == 10**7
    assert case.metrics["peak_rss_bytes"] < 100e6


def test_a_word_too_long_is_cut_between_characters():
    model_of(("a " + "語" * 5000 + " b\n").encode() * 5)
    assert KeyedVectors.load_word2vec_format("model.txt").index_to_key == ["a", "b", "語" * 333]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "the vocabulary is empty"),
        (b"two words\n", "lower --min-count"),
        (b"one\n" * 50, "no line of corpus.txt has two words"),
        ("a b c\n".encode("utf-16") * 9, "UTF-16"),
        ("größe maß\n".encode("latin-1") * 9, "is not UTF-8"),
        (gzip.compress(b"a b c\n" * 9000)[:-20], "cut short"),
    ],
)
def test_a_corpus_that_cannot_train_is_refused(text, cause):
    Path("corpus.txt").write_bytes(text)
    assert cause in refusal("run", "word2vec", "--train=corpus.txt", "--save-model=m.txt", ranks=2)


def test_gensim_loads_both_formats_and_gives_the_same_scores():
    random = np.random.default_rng(2)
    first, second = random.integers(0, 90, (2, 400))
    analogies = [f"W{a} w{a + 16} w{b} w{b + 16}" for a, b in zip(first, second, strict=True)]
    Path("topics.txt").write_text("\n".join([": one", *analogies, "w1 w2 w3 unknown"]))
    pairs = [
        f"w{a}\tw{b}\t{abs(a - b) % 16 // 4}" for a, b in zip(first, second, strict=True) if a != b
    ]
    Path("Pairs-1.tsv").write_text("\n".join(["# rated", *pairs]))
    Path("excel.csv").write_text(
        "\ufeffWord 1;Word 2;Mean\r\n" + "\r\n".join(pairs).replace("\t", ";").replace("\r", ",0\r")
    )
    shape = PLANTED | {"vocabulary": 128, "threads": 1}
    Path("s.toml").write_text(
        '[[case]]\nbenchmark = "word2vec"\neval = ["topics.txt", "Pairs-1.tsv", "excel.csv"]\n'
    )
    (case,) = run_cases("s.toml", save_model="model.bin", **shape)
    word2vec(save_model="model.txt", **shape)

    vectors = KeyedVectors.load_word2vec_format("model.bin", binary=True)
    rows = [
        f"{word} {''.join(f'{value:f} ' for value in vectors[word].tolist())}"
        for word in vectors.index_to_key
    ]
    assert Path("model.txt").read_text().splitlines() == ["128 24", *rows]
    accuracy = vectors.evaluate_word_analogies("topics.txt")[0]
    assert accuracy > 0.05
    assert case.metrics["topics_accuracy"] == pytest.approx(accuracy, abs=0.003)
    assert case.metrics["topics_used"] == 400
    spearman = vectors.evaluate_word_pairs("Pairs-1.tsv")[1].statistic
    assert (
        case.metrics["pairs_1_spearman"]
        == case.metrics["excel_spearman"]
        == pytest.approx(spearman, abs=1e-4)
    )

    Path("bad.txt").write_text("a b 1\nc d 2\ne f\n")
    assert "bad.txt, line 3" in refusal(
        "run", "word2vec", "--eval", "topics.txt", "--eval", "bad.txt"
    )


@pytest.fixture(scope="module")
def gcide(tmp_path_factory):
    packed = Path("/usr/share/dictd/gcide.dict.dz")
    if not packed.exists():
        pytest.skip("Debian's dict-gcide is not installed")
    entries = re.split(rb"\n\n+", gzip.decompress(packed.read_bytes()))
    lines = (
        re.sub(rb"[^a-z]+", b" ", re.sub(rb"\[[^\]]*\]|\\[^\\]*\\", b" ", entry).lower())
        for entry in entries
    )
    path = tmp_path_factory.mktemp("gcide") / "gcide.txt"
    path.write_bytes(b"\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("how", "men", "analogies"),
    [
        ({"threads": 2}, 0.565, 0.11),
        ({"threads": 48}, 0.56, 0.11),
        ({"ranks": 8, "replicas": 8, "threads": 1}, 0.55, 0.1),
    ],
)
def test_quality_on_a_dictionary(gcide, how, men, analogies):
    case = word2vec(train=gcide, eval=public_data("word2vec"), **how)
    assert (case.metrics["vocabulary_words"], case.metrics["trained_words"]) == (39035, 4 * 4015945)
    assert (case.metrics["men3000_used"], case.metrics["questions_words_used"]) == (2622, 7823)
    assert case.metrics["men3000_spearman"] >= men
    assert case.metrics["questions_words_accuracy"] >= analogies
