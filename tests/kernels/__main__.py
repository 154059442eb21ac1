"""Runs the Rust suites on Debian's kernels, under emulation."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.shell import ROOT, Failure, Unavailable

from . import debian, left_out, suites
from .guest import Guest
from .images import KERNELS, builder
from .suites import Test


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.kernels", description=__doc__)
    add = parser.add_argument
    add("tests", nargs="*", help="parts of names, such as merge::exact_maps (default: all)")
    add("--kernel", action="append", choices=KERNELS, help="may be repeated (default: all)")
    add("--guests", type=int, default=2, help="how many run at once (default: 2)")
    add("--cache", type=Path, default=ROOT / "build/kernels", help="where images are kept")
    add("--workspace", action="store_true", help="reuse what `cargo test --workspace` built")
    return parser.parse_args()


def run_guest(guest: Guest, chosen: Sequence[Test]) -> tuple[bool, str]:
    """Prints each result as it comes. Gives whether all passed, and a summary."""
    version = guest.kernel.version

    def say(text: str) -> None:
        print(f"[{version}] {text}\n", end="", flush=True)

    reasons = left_out.reasons(left_out.TESTS, version)
    tests = [test for test in chosen if str(test) not in reasons]
    for name in map(str, chosen):
        if name in reasons:
            say(f"LEFT OUT {name}: {reasons[name]}")

    passed, failed = 0, []
    for result in guest.run(tests):
        say(f"{'ok' if result.passed else 'FAILED'} {result.test} ({result.seconds:.0f} s)")
        if result.passed:
            passed += 1
            for line in dict.fromkeys(result.output.splitlines()):
                if line.startswith("LEFT OUT"):
                    say(f"    {line}")
        else:
            failed.append(f"\n    FAILED {result.test}")
            say(result.output)

    summary = f"Linux {guest.kernel.release}: {passed} passed, {len(failed)} failed, "
    summary += f"{len(chosen) - len(tests)} left out{''.join(failed)}"
    if missed := tests[passed + len(failed) :]:
        summary += f"\n    The guest died before {missed[0]} ended. See {guest.console}"
    return passed == len(tests), summary


def main() -> bool:
    options = arguments()
    debian.sources(debian.DEBIAN_12)  # On another system, this says so before anything is built.
    built = suites.needed(options.tests)
    tests = suites.build(built, options.workspace)
    listed = {entry.name for entry in left_out.TESTS if entry.name.split("::")[0] in built}
    if stale := listed - set(map(str, tests)):
        raise Failure(f"left_out.py names tests that do not exist: {sorted(stale)}")
    chosen = suites.select(tests, options.tests) if options.tests else tests
    with builder(options.cache.resolve()) as parts:
        guests = [
            Guest(parts.system, parts.kernel(version), ROOT / "build/kernel-logs" / version)
            for version in dict.fromkeys(options.kernel or KERNELS)
        ]
    with ThreadPoolExecutor(options.guests) as pool:
        outcomes = list(pool.map(lambda guest: run_guest(guest, chosen), guests))
    print(*(summary for _, summary in outcomes), sep="\n")
    return all(passed for passed, _ in outcomes)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except Failure as failure:
        sys.exit(str(failure))
    except Unavailable as reason:
        if os.environ.get("CI") == "true":
            sys.exit(f"CI may not skip the tests in a guest: {reason}")
        print(f"SKIPPED the tests in a guest: {reason}", file=sys.stderr)
