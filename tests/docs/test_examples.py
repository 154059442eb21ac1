"""Each program in examples/rust does what it says."""

import pytest
from tests.bench.shell import ROOT, run
from tests.samples import DIFF, DIFF2, DISK, HOSTNAME, MEMORY, PAGE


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
    "ranges_from_bitmap": ("mem pages bitmap new", "new", MEMORY + DIFF, "5 dirty pages"),
    "write_map": ("mem.diff", "mem.diff", DIFF, f'"start": {PAGE}, "length": {2 * PAGE},'),
}


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("examples/rust/*.rs")))
def test_example(name, built, samples):
    (samples / "pages").write_bytes(packed(DIFF))
    (samples / "bitmap").write_bytes(sum(1 << page for page in DIFF.pages).to_bytes(64, "little"))
    arguments, result, content, printed = EXAMPLES[name]
    assert printed in run(built[name], *arguments.split(), cwd=samples)
    is_right = (samples / result).read_bytes() == bytes(content)
    assert is_right
