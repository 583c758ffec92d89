"""One model whose bytes must never change."""

import hashlib
from pathlib import Path

from program import gbdt

PINNED = {"rows": "140k", "features": 21, "missing": 0.05, "depth": 9, "rounds": 6, "seed": 3}
PINNED_SHA256 = "088a12657573cf4091f296c5112a1aa8cdef7e4c881c6d8f635128ff1a6e84bf"


def model_bytes(**parameters):
    gbdt(save_model="model.json", **parameters)
    return Path("model.json").read_bytes()


def model_hash(**parameters):
    return hashlib.sha256(model_bytes(**parameters)).hexdigest()
