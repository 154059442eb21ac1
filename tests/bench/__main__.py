"""Runs holecopy beside its peers, checks every output, and says which floors are met.

Results are kept for each row, so a row can be run again alone. A missed floor is printed;
only a failure or a wrong output makes the exit status 1. Most rows need root.
"""

from __future__ import annotations

import argparse
import fnmatch
import itertools
import shlex
import signal
import sys
import time
from pathlib import Path

from . import machine, manual, results, tables
from .bench import Bench
from .race import Race
from .results import RUNS, Result
from .rows import MAIN_ROWS, ROWS, Row
from .shell import ROOT, Failure, Unavailable
from .tools import Tools
from .volumes import Mounted


def parse() -> tuple[argparse.Namespace, list[Row]]:
    parser = argparse.ArgumentParser(prog="python3 -m tests.bench", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="names or globs (default: the main rows)")
    add("--list", action="store_true", help="list the rows with their floors, and run nothing")
    add("--show", action="store_true", help="print the saved results, and run nothing")
    add("--runs", type=int, default=RUNS, help=f"runs of each contender (default: {RUNS})")
    add("--scale", type=float, default=1.0, help="multiplies every size (default: 1)")
    add("--directory", type=Path, default=ROOT / "build/bench", help="for inputs and results")
    add("--write-docs", action="store_true", help="update the manual's figures and chart")
    add = parser.add_argument_group(
        "tuning (--alone, --flags and --against save no results)"
    ).add_argument
    add("--alone", action="store_true", help="run only holecopy, against the peers' saved times")
    add("--flags", default="", help="more flags for holecopy, as in --flags='--workers=4'")
    add("--binary", type=Path, help="use this holecopy command, and build none")
    add("--against", type=Path, help="run this build of the command too, beside ours")
    add("--keep", action="store_true", help="keep the last row's inputs for the next time")
    args = parser.parse_args()

    if args.runs < 1 or not 0 < args.scale < 1000:
        parser.error("--runs and --scale must be above 0, and --scale below 1000")
    args.is_tuning = bool(args.alone or args.flags or args.against)
    if args.write_docs and args.is_tuning:
        parser.error("--write-docs takes only saved results, so not --alone, --flags or --against")
    names = [row.name for row in ROWS]
    chosen: set[str] = set()
    for pattern in args.rows or (["*"] if args.list or args.show else MAIN_ROWS):
        chosen.update(fnmatch.filter(names, pattern) or parser.error(f"no row is like {pattern}"))
    return args, [row for row in ROWS if row.name in chosen]


class Session:
    """One invocation, which runs rows."""

    def __init__(self, args: argparse.Namespace, saved: Path) -> None:
        self.args, self.saved, self.results = args, saved, results.load(saved)
        self.work = args.directory.resolve() / "work"
        self.work.mkdir(parents=True, exist_ok=True)
        self.tools = Tools(ROOT / "build/tools", args.binary and args.binary.resolve())
        self.machine = machine.describe(self.work)
        self.finished: list[Row] = []
        self.problems: list[str] = []
        self.failed = False
        print(self.machine)

    def run(self, rows: list[Row]) -> None:
        for volume, group in itertools.groupby(rows, lambda row: row.volume):
            # Together, the volumes that were kept would fill the disk.
            for other in {row.volume for row in ROWS} - {volume}:
                Mounted(other, self.work, self.args.scale).close(keep=False)
            mounted, opened = Mounted(volume, self.work, self.args.scale), False
            try:
                for row in group:
                    print(f"\n{row.name}: {row.title}", flush=True)
                    try:
                        if not opened:
                            mounted.open()
                            opened = True
                        self.run_row(row, mounted)
                    except (Unavailable, Failure) as problem:
                        self.note(row, problem)
            finally:
                mounted.close(keep=self.args.keep)

    def note(self, row: Row, problem: Exception) -> None:
        failed = isinstance(problem, Failure)
        self.failed |= failed
        self.problems.append(f"  {row.name} {'FAILED' if failed else 'skipped'}: {problem}")
        print(self.problems[-1])

    def run_row(self, row: Row, mounted: Mounted) -> None:
        args, started = self.args, time.monotonic()
        flags = shlex.split(args.flags)
        bench = Bench(self.tools, mounted, args.scale, flags, row.limit)
        race = Race(row.job, bench, {name for floor in row.floors for name in floor.peers})
        race.enter(peers=not args.alone, against=args.against)
        race.run(args.runs * row.runs, ceiling=not args.alone)
        series, needs = [it for _, it in race.entries], [it for _, it in race.ways]
        earlier = self.results.get(row.name)
        if args.alone and earlier and earlier.scale == args.scale:
            series += [saved for saved in earlier.series if not saved.ours]
            needs = earlier.needs
        versions = dict(self.tools.versions)
        result = Result(args.scale, self.machine, versions, series, race.left_out, needs)
        self.results[row.name] = result
        if not args.is_tuning:
            results.save(self.saved, row.name, result)
        self.finished.append(row)
        print(tables.for_terminal(row, self.results))
        print(f"  (the row took {time.monotonic() - started:.0f} s)", flush=True)


def main() -> int:
    args, rows = parse()
    saved, failed = args.directory / "results.json", False
    if args.list:
        for row in rows:
            print(f"{row.name:16}{row.title}", *(floor.wanted for floor in row.floors), sep="; ")
    elif args.show:
        known = results.load(saved)
        rows = [row for row in rows if row.name in known]
        for row in rows:
            print(f"{row.name}: {row.title}\n{tables.for_terminal(row, known)}\n")
        print(tables.summary(rows, known))
    else:
        session = Session(args, saved)
        session.run(rows)
        print("", tables.summary(session.finished, session.results), *session.problems, sep="\n")
        failed = session.failed
    if args.write_docs:
        manual.write(ROOT, results.load(saved))
    return int(failed)


if __name__ == "__main__":
    # So that a kill, like Ctrl-C, unmounts what was mounted.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main())
    except (Failure, Unavailable, OSError) as problem:
        sys.exit(f"bench: {problem}")
    except KeyboardInterrupt:
        sys.exit(130)
