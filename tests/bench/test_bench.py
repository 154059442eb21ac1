"""The benchmark's own instruments: a check that cannot fail would make its figures worthless."""

from __future__ import annotations

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from . import machine, manual, results, tables
from .bench import Bench, Contender
from .check import Digest
from .copies import Copy
from .race import Race
from .results import Result, Sample, Series
from .rows import ROWS
from .shell import ROOT, Failure, run
from .tools import Tools
from .volumes import Mounted, Volume, kind_of
from .workloads import MIB, PAGE, Workload


@pytest.fixture(scope="module")
def tools(tmp_path_factory: pytest.TempPathFactory) -> Tools:
    return Tools(tmp_path_factory.mktemp("tools"))


@pytest.fixture
def bench(tools: Tools, tmp_path: Path) -> Bench:
    mounted = Mounted(Volume("here", kind_of(tmp_path), 0, native=True), tmp_path, 0.005)
    mounted.open()
    return Bench(tools, mounted, 0.005, [], machine.unlimited)


def test_a_digest_sees_bytes_and_their_places_but_not_holes(bench: Bench) -> None:
    source = bench.input(Workload("comb"))
    data = source.read_bytes()

    def digest(content: bytes) -> str:
        bench.output.write_bytes(content)
        return Digest.of(bench.tools, bench.output).content

    right = Digest.of(bench.tools, source).content
    assert digest(data) == right
    swapped = data[PAGE : 2 * PAGE] + data[:PAGE] + data[2 * PAGE :]
    for wrong in (data[:-1], data + b"\0", data[:-1] + b"\1", bytes(PAGE) + data[PAGE:], swapped):
        assert digest(wrong) != right


def test_a_digest_of_layers_is_that_of_the_peers_merge(bench: Bench) -> None:
    base, diff = bench.input(Workload("dense")), bench.input(Workload("diff-busy"))
    expected = Digest.of(bench.tools, base, diff).content
    assert Digest.of(bench.tools, base).content != expected
    for name, *mode in (["rebase"], ["rebase_threads", "runs"], ["rebase_threads", "granules"]):
        bench.output.write_bytes(base.read_bytes())
        run(bench.tools.helper(name), *mode, bench.output, diff)
        assert Digest.of(bench.tools, bench.output).content == expected


def test_the_least_programs_make_every_run_and_every_file(bench: Bench) -> None:
    source, least = bench.input(Workload("comb")), bench.tools.helper("least_file")
    for action in ("write", "allocate-write", "copy"):
        assert float(run(least, action, "3", source, source, bench.output)) > 0
        with open(source) as wanted, open(bench.output) as made:
            runs = [list(machine.data_extents(file.fileno())) for file in (wanted, made)]
        assert runs[0] == runs[1]
        bench.output.unlink()

    tree = bench.volume.path / "tree"
    Workload("tree").write(tree, 0.025)
    run(bench.tools.helper("least_tree"), "copy", "3", tree, bench.output)
    assert Digest.of(bench.tools, bench.output).content == Digest.of(bench.tools, tree).content


def test_a_digest_of_a_tree_sees_names_bytes_and_metadata(bench: Bench) -> None:
    Workload("tree").write(bench.output, bench.scale)
    file, before = bench.output / "d0000/f0000007", Digest.of(bench.tools, bench.output)
    file.chmod(0o700)
    after = Digest.of(bench.tools, bench.output)
    assert after.content == before.content and after.metadata != before.metadata
    file = file.rename(file.with_name("other"))
    renamed = Digest.of(bench.tools, bench.output)
    file.write_bytes(file.read_bytes()[::-1])
    assert len({after.content, renamed.content, Digest.of(bench.tools, bench.output).content}) == 3


def test_a_command_is_shown_without_this_machines_directories() -> None:
    dd = Contender("dd", [Path("/usr/bin/dd"), "if=/in", "of=/some/where/output", "bs=64K", "a/b"])
    assert str(dd) == "dd if=in of=output bs=64K a/b"


def test_peak_memory_is_the_commands_own(bench: Bench) -> None:
    hungry = Contender("hungry", [sys.executable, "-c", f"b'x' * {100 * MIB}"])
    assert (bench.time(hungry, 0).memory or 0) > 100 * MIB
    assert 0 < (bench.time(Contender("true", ["true"]), 0).memory or 0) < 8 * MIB


def test_a_wrong_output_fails_us_and_disqualifies_a_peer(bench: Bench) -> None:
    source = bench.input(Workload("comb"))
    right = Contender("right", ["cp", source, bench.output], ours=True)
    wrong = Contender("wrong", ["truncate", "-r", source, bench.output])
    filling = Contender(
        "filling", ["cp", "--sparse=never", "--reflink=never", source, bench.output]
    )

    def race_of(*contenders: Contender) -> tuple[list[Series], dict[str, str]]:
        class Given(Copy):
            def contenders(self, bench: Bench, *, peers: bool) -> list[Contender]:
                return list(contenders)

        race = Race(Given(Workload("comb")), bench)
        race.enter(peers=True)
        race.run(1, ceiling=False)
        return [series for _, series in race.entries], race.left_out

    series, disqualified = race_of(right, wrong, filling)
    assert {s.name: s.values("keeps_holes") for s in series} == {
        "right": [True],
        "filling": [False],
    }
    assert list(disqualified) == [str(wrong)]
    for contender in (wrong, filling):
        with pytest.raises(Failure, match=r"wrong bytes|allocated"):
            race_of(replace(contender, ours=True))


def result_of(seconds: float) -> Result:
    facts = {"extents": 1234, "new_space": MIB, "cold_read": 3.0, "later_clone": 0.2}
    ours = Series("us", True, "", [Sample(seconds, facts=facts)] * 5)
    cp = Series("cp", False, "cat | cp", [Sample(1, facts=facts)] * 5)
    needs = [Series(need, False, "", [Sample(it)]) for need, it in (("a", 0.4), ("b", 0.1))]
    return Result(1, "a machine", {}, [ours, cp], {}, needs)


def test_saved_rows_are_merged_and_judged(tmp_path: Path) -> None:
    saved = tmp_path / "results.json"
    for name, seconds in (("image-cold", 9.0), ("comb-warm", 0.9), ("image-cold", 0.5)):
        results.save(saved, name, result_of(seconds))
    known = results.load(saved)
    judged = [tables.verdicts(row, known)[0][0] for row in ROWS if row.name in known]
    assert judged == ["met", "MISSED"]

    known["comb-warm"].needs[0].samples = [Sample(0.85)]
    assert tables.state(known["comb-warm"]) == "done"
    known["comb-warm"].needs[0].samples = [Sample(0.95)]
    assert tables.state(known["comb-warm"]) == "wrong ceiling"


def test_the_manual_takes_only_a_run_of_all_main_rows(tmp_path: Path) -> None:
    known = {row.name: result_of(0.9 if row.name == "comb-warm" else 0.5) for row in ROWS}
    (tmp_path / "docs").mkdir()
    for page in manual.PAGES:
        shutil.copy(ROOT / page, tmp_path / page)

    manual.write(tmp_path, known)
    readme, short, long = ((tmp_path / page).read_text() for page in manual.PAGES)
    assert readme.count("| 0.50 s | `cp` | 2.00 |") == len(manual.HEADLINES)
    assert readme.endswith((ROOT / "README.md").read_text().split("<!-- /bench:headlines -->")[1])
    assert "| 0.50 s | 1,234 | 1.0 MiB | 3.00 s | 0.20 s |" in short
    assert "2.00x | a 0.40 s | 80% |\n" in long
    assert "`cat \\| cp`" in long
    drawn = ElementTree.parse(tmp_path / "docs/benchmarks.svg").getroot()
    assert "2.00x cp, 80%" in drawn.itertext()

    known["comb-warm"].ours.samples.pop()
    with pytest.raises(Failure, match="too few runs"):
        manual.write(tmp_path, known)
    del known["comb-warm"], known["image-cold"]
    with pytest.raises(Failure, match=r"no result: image-cold$"):
        manual.write(tmp_path, known)
