"""Reads of a chain that is not merged, and a restore from an object store. Files are cached."""

from __future__ import annotations

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from . import ceilings, machine
from .bench import Bench, Contender, Job, Way, note_traffic
from .chains import Chain
from .results import Sample
from .shell import Word, run
from .snapshots import made_once
from .store import serving
from .workloads import PAGE

# The store's port takes the place of this word.
PORT = "PORT"
# The archives follow its first five arguments, the base's first.
DOWNLOAD = """set -e -o pipefail
get() { "$download" "$port" "$1"; }
download=$1 holecopy=$2 port=$3 output=$4 digest=$5 base=$6; shift 6
mkdir "$output.base"
get "$base" | "$holecopy" unpack - -C "$output.base"
for name; do exec {fd}< <(get "$name"); pipes+=("/dev/fd/$fd"); done
"$holecopy" merge "$output.base"/* "${pipes[@]}" -o "$output" \
    --from-archives --expect-digest="$digest"
"""


def self_timed(bench: Bench, contender: Contender) -> Sample:
    """The reader says how long its reads took, and then holds what it has read against a file."""
    sample = bench.time(replace(contender, command=[*contender.command, "--json"]), 0)
    return replace(sample, seconds=sample.facts.pop("seconds"))


@dataclass(frozen=True)
class FromStore(Job):
    """Opens the chain and reads so many random pages or, with none, restores all of it durably. The
    peer downloads each archive whole, unpacks the base, and merges with an expected digest."""

    chain: Chain
    pages: int = 0
    has_peer: bool = True

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        reader, archives = bench.tools.page_reader, self.chain.archives(bench)
        words: list[Word] = [reader, "restore", PORT, bench.output]
        if self.pages:
            words = [reader, "pages", PORT, self.chain.merged(bench), str(self.pages)]
        ours = Contender("holecopy", [*words, *archives], ours=True)
        return [ours, self.of_other_build(bench)] if peers and self.has_peer else [ours]

    def of_other_build(self, other: Bench) -> Contender:
        holecopy, script = other.tools.holecopy, other.volume.path / "download.sh"
        script.write_text(DOWNLOAD)
        digest = json.loads(run(holecopy, "digest", "--json", self.chain.merged(other)))["digest"]
        words: list[Word] = [other.tools.helper("download"), holecopy, PORT, other.output, digest]
        return Contender("download+merge", ["bash", script, *words, *self.chain.archives(other)])

    def run(self, bench: Bench, contender: Contender) -> Sample:
        bench.settle()
        for word in contender.command:
            if isinstance(word, Path) and word.name.endswith(".tar.zst"):
                machine.load(word)
        reads_pages = self.pages and contender.ours
        with serving(bench.tools) as store:
            words = [str(store.port) if it == PORT else it for it in contender.command]
            asking = replace(contender, command=words)
            sample = self_timed(bench, asking) if reads_pages else bench.time(asking, 1 << 30)
        sample.facts.update(fetched=sum(store.sent), requests=len(store.sent))
        if not reads_pages:
            expected = self.chain.expected(bench)
            found = bench.verify(contender, bench.output, expected, expected.allocated)
            sample.facts["bytes_written"] = found.allocated
            note_traffic(sample, cold=False, durable=True)
        bench.output.unlink(missing_ok=True)
        shutil.rmtree(bench.output.with_suffix(".base"), ignore_errors=True)
        return sample

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return ceilings.on_disk(bench, ours)


@dataclass(frozen=True)
class CachedPage(Job):
    """The time for one page, of the same 512 pages that are not zeros, in random order."""

    chain: Chain

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        reader, merged = bench.tools.page_reader, self.chain.merged(bench)
        ours = Contender("holecopy", [reader, "cached", merged, *self.chain.archives(bench)], True)
        return [ours, Contender("pread", [reader, "cached", merged])][: 1 + peers]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        return self_timed(bench, contender)

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return []


@dataclass(frozen=True)
class LocalPages(Job):
    """Each reads the same pages, a long and odd step apart, on all cores."""

    chain: Chain
    count: int = 20_000

    def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
        base, qemu = self.chain.base(bench), bench.tools.peer("qemu-img")
        step = str((int(base.stat().st_size * 0.382) // PAGE | 1) * PAGE)
        words: list[Word] = [base, str(self.count), step, self.chain.archives(bench)[0]]
        ours = Contender("holecopy", [bench.tools.page_reader, "steps", *words], ours=True)
        if not peers:
            return [ours]
        image = base.with_name(f"{base.name}.qcow2")
        flags = ["convert", "-c", "-f", "raw", "-O", "qcow2", "-o", "compression_type=zstd"]
        made_once(image, qemu, *flags, base, image)
        flags = f"bench -f qcow2 -c {self.count} -s {PAGE} -S {step} -d".split()
        return [
            ours,
            *(Contender("qemu-img", [qemu, *flags, it, image]) for it in ("1", "8", "64")),
        ]

    def run(self, bench: Bench, contender: Contender) -> Sample:
        machine.load(Path(contender.command[-1]))
        return self_timed(bench, contender) if contender.ours else bench.time(contender, 0)

    def ceiling(self, bench: Bench, ours: Sample) -> list[Way]:
        return []
