"""Generated files are the real thing, DLIO's are read, and damage is named."""

import shutil
import signal
import struct
import zipfile
import zlib
from pathlib import Path

import google_crc32c
import numpy as np
import pytest
from program import (
    finish,
    flags_of,
    in_private_mounts,
    public_data,
    refusal,
    run_cases,
    shakedown,
    start,
    wait_until,
)
from small_data import SHAPES, UNPACED, generate, storage, train_files


def test_numpy_reads_the_npz_files():
    generate(
        "npz", files=10, record_bytes=5e6, record_stdev=2e6, samples_per_file=2, launch={"ranks": 3}
    )
    assert [path.name for path in train_files()] == [f"img_0{i}_of_10.npz" for i in range(10)]
    for path in train_files():
        assert zipfile.ZipFile(path).testzip() is None
        with np.load(path) as arrays:
            assert (arrays["x"].dtype, arrays["x"].shape[2], list(arrays["y"])) == (
                np.uint8,
                2,
                [0, 0],
            )
            assert path.stat().st_size == arrays["x"].size + 498 + 8


def test_sizes_have_dlios_mean_and_spread():
    generate("npz", files=2000, record_bytes=10000, record_stdev=2000, subfolders=12)
    assert Path("data/train/01/img_0013_of_2000.npz").exists()
    sizes = np.array([path.stat().st_size - 498 for path in train_files()])
    assert (sizes.mean(), sizes.std()) == pytest.approx((99.5**2, 2000 / 2**0.5), rel=0.05)


def masked_crc(data):
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def records_of(path):
    data, at = path.read_bytes(), 0
    while at < len(data):
        (length,) = struct.unpack_from("<Q", data, at)
        record = data[at + 12 : at + 12 + length]
        assert data[at + 8 : at + 12] == masked_crc(data[at : at + 8])
        assert data[at + 12 + length : at + 16 + length] == masked_crc(record)
        yield at, record
        at += length + 16


def test_tfrecord_files_have_dlios_framing_and_index():
    generate("records", record_bytes=2500, samples_per_file=2000, files=1)
    records = list(records_of(Path("data/train/img_0_of_1.tfrecord")))
    assert masked_crc(struct.pack("<Q", 2537)) == struct.pack("<I", 0xE6C9EED8)
    assert [len(record) for _, record in records] == [2537] * 2000
    first = records[0][1]
    assert first[:22] == b"\n\xe6\x13\n\xd4\x13\n\x05image\x12\xca\x13\n\xc7\x13\n\xc4\x13"
    assert first[2522:] == b"\n\r\n\x04size\x12\x05\x1a\x03\n\x012"
    index = Path("data/index/train/img_0_of_1.tfrecord.idx").read_text()
    assert index == "".join(f"{at} 2553\n" for at, _ in records)


@pytest.mark.parametrize("shape", SHAPES)
def test_data_is_incompressible_unique_and_the_same_on_any_ranks(shape):
    generate(shape)
    generate(shape, data_dir="again", launch={"ranks": 3})
    contents = [path.read_bytes() for path in train_files()]
    assert contents == [path.read_bytes() for path in train_files("again")]
    whole = b"".join(contents)
    assert len(zlib.compress(whole)) > 0.97 * len(whole)
    assert len({content[1000:1032] for content in contents}) == len(contents)


def test_generation_resumes_after_an_interruption():
    arguments = [
        "generate",
        "storage",
        "--workload=retinanet",
        "--record-bytes=100",
        "--files=30k",
        "--output=data",
    ]
    process = start(*arguments)
    wait_until(lambda: any(Path("data/train").glob("*.jpeg")))
    process.send_signal(signal.SIGSTOP)
    second = shakedown(*arguments, status=None)
    process.send_signal(signal.SIGTERM)
    process.send_signal(signal.SIGCONT)
    assert "another run is generating" in second.stderr
    assert "goes on" in finish(process, status=4).stderr
    done = {path: path.stat().st_mtime_ns for path in train_files()}
    assert 0 < len(done) < 30000
    shakedown(*arguments)
    assert len(train_files()) == 30000
    assert {path: path.stat().st_mtime_ns for path in done} == done


@pytest.mark.parametrize(
    ("workload", "name", "samples"),
    [("unet3d", "img_0_of_2.npz", 1), ("bert", "img_0_of_1.tfrecord", 8)],
)
def test_it_reads_what_dlio_wrote(workload, name, samples):
    Path("data/train").mkdir(parents=True)
    copy = Path(shutil.copy(public_data("storage") / name, "data/train"))
    (case,) = run_cases(
        "storage", workload=workload, files=1, verify="all", **UNPACED | {"batch": 1}
    )
    assert (case.metrics["steps_per_epoch"], case.metrics["bytes_read"]) == (
        samples,
        copy.stat().st_size,
    )
    assert list(Path("data").rglob("*")) == [Path("data/train"), copy]


def test_it_reads_anothers_npz_files_in_subfolders():
    for index in range(12):
        Path(f"data/train/{index % 3}").mkdir(parents=True, exist_ok=True)
        np.savez(
            f"data/train/{index % 3}/vol_{index:02}_of_12.npz",
            x=np.ones((90, 100, 4), np.uint8),
            y=np.zeros(4),
        )
    (case,) = run_cases("storage", verify="all", **UNPACED)
    assert (case.attributes["samples_per_file"], case.metrics["steps_per_epoch"]) == (4, 24)
    assert "did not make" in refusal("generate", "storage", "--data-dir=data")
    assert "holds npz files" in refusal("run", "storage", "--workload=bert", "--data-dir=data")


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 + 100] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "No such file": Path.unlink,
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-7]),
    "corrupt": flip_a_bit,
    "Is a directory": lambda path: (path.unlink(), path.mkdir()),
}


def failure_of(shape, ranks=2, **changes):
    flags = flags_of(UNPACED | SHAPES[shape] | changes)
    stderr = shakedown("run", "storage", *flags, ranks=ranks, status=3).stderr
    (message,) = [line for line in stderr.splitlines() if line.startswith("shakedown: ")]
    return message


@pytest.mark.parametrize("cause", DAMAGE)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_damaged_file_is_named_and_ends_all_ranks(shape, cause):
    generate(shape)
    victim = train_files()[5]
    DAMAGE[cause](victim)
    message = failure_of(shape, io="buffered" if victim.is_dir() else "auto")
    assert str(victim) in message
    assert cause in message


@pytest.mark.parametrize("shape", ["npz", "records"])
@pytest.mark.parametrize("cause", ["truncated", "corrupt"])
def test_damage_to_anothers_file_is_caught_as_it_is_read(shape, cause):
    generate(shape)
    Path("data/shakedown-data.txt").unlink()
    victim = train_files()[5]
    DAMAGE[cause](victim)
    message = failure_of(shape, ranks=4, feeders=2, verify="all")
    assert str(victim) in message
    assert cause in message


def test_free_space_is_checked_first_and_a_full_disk_names_the_file():
    Path("data").mkdir()
    flags = ["storage", "--data-dir=data", *flags_of(SHAPES["npz"])]
    small = in_private_mounts("mount -t tmpfs -o size=500k none data")
    for command in ("run", "generate"):
        assert "of disk and has 500 KiB free" in refusal(command, *flags, outer=small).replace(
            ".0 ", " "
        )
    no_inodes = in_private_mounts("mount -t tmpfs -o nr_inodes=12 none data")
    stderr = shakedown("generate", *flags, ranks=2, outer=no_inodes, status=3).stderr
    assert "_of_24.npz.part: No space left on device" in stderr


def test_it_leaves_other_files_alone_and_keeps_its_data_sets_apart():
    Path("photos/train").mkdir(parents=True)
    Path("photos/train/cat.png").write_text("cat")
    assert "something other than a data set" in refusal("run", "storage", "--data-dir=photos")
    assert train_files("photos") == [Path("photos/train/cat.png")]

    for shape in ("npz", "jpeg", "npz", "jpeg"):
        storage(shape)
    assert storage("npz", files=10).attributes["files"] == 10
    assert sorted(path.name for path in Path("data").iterdir()) == [
        "retinanet-1",
        "shakedown-data.txt",
        "train",
        "valid",
    ]
