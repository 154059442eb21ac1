"""Each program in examples/rust does what it says, and so does its like in the other languages."""

import os
import sys

import pytest
from tests.bench.shell import ROOT, run
from tests.kernels.ram import saved_ram
from tests.programs import build_c, build_go
from tests.samples import DIFF, DIFF2, DISK, HOSTNAME, MEMORY, PAGE, digest_of


def packed(file):
    return b"".join(data for _, data in sorted(file.pages.items()))


# The arguments, a file with what it then holds, and a part of what is printed.
EXAMPLES = {
    "copy_file": ("disk.raw new", "new", DISK, "written"),
    "copy_fd": ("disk.raw mem", "mem", DISK, "reset"),
    "copy_ranges": (
        "disk.raw new",
        "new",
        packed(DISK),
        f"{8 * PAGE} bytes belong at {512 * PAGE}",
    ),
    "copy_tree": ("rootfs new", "new/etc/hostname", HOSTNAME, "2 files, 1 excluded, 0 skipped"),
    "extents": ("mem.diff2", "mem.diff2", DIFF2, f"exact\n{2 * PAGE} bytes at {2 * PAGE}\n"),
    "merge": ("mem mem.diff mem.diff2 new", "new", MEMORY + DIFF + DIFF2, "5 runs"),
    "merge_in_place": ("mem mem.diff", "mem", MEMORY + DIFF, f"{5 * PAGE} bytes"),
    "open_image": ("mem mem.diff", "mem", MEMORY, "511 pages are not zeros"),
    "seal": ("mem mem.diff", "mem.diff", DIFF, "4 runs, 256 check pages"),
    "ranges_from_bitmap": ("mem pages dirty.bits new", "new", MEMORY + DIFF, "5 dirty pages"),
    "write_map": ("mem.diff", "mem.diff", DIFF, f'"start": {PAGE}, "length": {2 * PAGE},'),
}

# These are called in the same way in every language. Each language's own tests run its others.
ALIKE = {
    "make_diff": ("mem mem.later dirty.bits new", "new", DIFF, f"4 runs, {5 * PAGE} bytes"),
    "fold": ("new mem.diff mem.diff2", "new", DIFF + DIFF2, f"5 runs, {7 * PAGE} bytes"),
    "compare": ("mem mem.later", "mem", MEMORY, f"{digest_of(MEMORY)}\nthey differ at {PAGE}"),
    "dig_holes": ("disk.raw", "disk.raw", DISK, f"{4 * PAGE} bytes of zeros, {24 * PAGE} alloc"),
    "pack": ("disk.raw mem.diff it rootfs", "rootfs/mem.diff", DIFF, "raw: image\nmem.diff: diff"),
    # Its standard input is disk.raw.
    "copy_stream": (f"{DISK.length} new", "new", DISK, f"{24 * PAGE} bytes written"),
}
# Their result is a diff, which has a seal after its pages.
SEALING = {"seal", "make_diff", "fold", "pack"}
# The page server needs a guest, and has a test of its own.
RUST = sorted({path.stem for path in ROOT.glob("examples/rust/*.rs")} - {"page_server"})
CASES = [("rust", name) for name in RUST] + [(it, n) for it in ("c", "go", "python") for n in ALIKE]


def command(language, name, built, staged, program):
    source = ROOT / "examples" / language / name
    if language == "c":
        return [build_c(source.with_suffix(".c"), program, staged)]
    if language == "go":
        return [build_go((source / "main.go").read_text(), program, staged)]
    return [sys.executable, source.with_suffix(".py")] if language == "python" else [built[name]]


@pytest.mark.parametrize(("language", "name"), CASES)
def test_example(language, name, built, staged, samples, tmp_path):
    (samples / "pages").write_bytes(packed(DIFF))
    arguments, result, content, printed = {**EXAMPLES, **ALIKE}[name]
    program = command(language, name, built, staged, tmp_path / "program")
    words = ["sh", "-c", 'cat disk.raw | "$@"', "sh", *program, *arguments.split()]
    assert printed in run(*words, cwd=samples, env=staged)
    found = (samples / result).read_bytes()
    if name in SEALING:
        assert found.endswith(b"\x89HCSEAL\n")
        found = found[: content.length]
    is_right = found == bytes(content)
    assert is_right


@pytest.mark.parametrize("language", ["go", "python"])
def test_memory_is_shipped_over_http(language, built, staged, samples, tmp_path):
    """`make stress` ships the RAM of a real guest."""
    old, new = saved_ram()[1:] if os.environ.get("HOLECOPY_STRESS") else ("mem", "mem.later")
    program = command(language, "ship", built, staged, tmp_path / "program")
    assert "checked the result" in run(*program, old, new, "new", cwd=samples, env=staged)
    run("cmp", new, "new", cwd=samples)
    (samples / "new").unlink()
