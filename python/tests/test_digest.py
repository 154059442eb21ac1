import hashlib
import random
from pathlib import Path

import pytest

import holecopy

BLOCK = 64 << 10


def blkhash(data):
    hashes = (hashlib.sha256(data[at : at + BLOCK]).digest() for at in range(0, len(data), BLOCK))
    whole = hashlib.sha256(b"".join(hashes) + len(data).to_bytes(8, "little"))
    return f"blkhash-sha256:{whole.hexdigest()}"


@pytest.mark.parametrize("seed", range(40))
def test_a_digest_is_what_hashlib_gives_whatever_the_holes_and_workers(seed):
    rng = random.Random(seed)
    length = rng.choice([0, 1, BLOCK, rng.randrange(3 * BLOCK), rng.randrange(100 * BLOCK)])
    with open("sparse", "wb") as file:
        for _ in range(rng.randrange(20)):
            file.seek(rng.randrange(length + 1))
            file.write(rng.choice([rng.randbytes, bytes])(rng.randrange(2 * BLOCK)))
        file.truncate(length)
    data = Path("sparse").read_bytes()
    Path("dense").write_bytes(data)
    for name in ("sparse", "dense"):
        report = holecopy.digest(name, algorithm="sha256", workers=rng.randrange(1, 5))
        assert report.digest == blkhash(data)


def test_a_slot_of_the_wrong_type_is_named():
    with pytest.raises(TypeError, match="a slot must be"):
        holecopy.ranges_from_slots([b"\1"], 4096)
    with pytest.raises(TypeError, match="bitmap must be bytes-like"):
        holecopy.ranges_from_slots([("1", 0, 4096)], 4096)
