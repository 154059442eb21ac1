//! `read`, whose bytes have standard output to themselves.

use crate::fixture::{PAGE, Scratch};

#[test]
fn any_part_is_what_a_merge_gives() {
    let dir = Scratch::new();
    // Longer than one read of the command, and of an odd length.
    let mut expected = Vec::from_iter((0..5 << 20 | 77).map(|at: u32| (at % 251) as u8));
    dir.write("mem", &expected);
    dir.sparse("diff", ".b0");
    expected[PAGE as usize..][..PAGE as usize].fill(b'b');
    expected[2 * PAGE as usize..][..PAGE as usize].fill(0);
    let end = expected.len();
    for (flags, part) in [
        (String::new(), 0..end),
        ("--offset=4095 --length=3M".into(), 4095..4095 + (3 << 20)),
        ("--length=1".into(), 0..1),
        ("--offset=5M".into(), 5 << 20..end),
        (format!("--offset={end}"), 0..0),
    ] {
        let ran =
            dir.shell(&format!("holecopy read mem diff --allow-resize {flags} --json 2>&1 >out"));
        let report = ran.json();
        assert_eq!(
            (&report["length"], &report["bytes_written"]),
            (&end.into(), &part.len().into())
        );
        assert!(dir.read("out") == expected[part], "{flags}");
    }
}

#[test]
fn a_part_that_passes_the_end_prints_nothing() {
    let dir = Scratch::new();
    dir.sparse("mem", "ab");
    for (flags, words) in [
        ("--offset=8193", "has 8192 bytes, so --offset=8193 is past its end"),
        ("--offset=4K --length=4097", "--length can be at most 4096"),
        ("--offset=1 --length=18446744073709551615", "at most 8191"),
    ] {
        let ran = dir.run(&format!("read mem {flags} --json"));
        assert_eq!(ran.fails(2, words).fails(2, r#""kind":"invalid_argument""#).stdout, "");
    }
}

#[test]
fn it_takes_the_layers_that_a_merge_takes() {
    let dir = Scratch::new();
    dir.sparse("mem", "aaaa");
    dir.sparse("diff", ".b0.");
    dir.shell("holecopy map --json diff > map; cat diff | cat > filled").succeeds();
    dir.run("pack --image=mem --image=filled --diff=diff --diff=mem --name=other -o all")
        .succeeds();
    for layers in [
        "mem filled --ranges=map",
        "all diff --base-from-archive=mem",
        "all all --base-from-archive=mem --from-archives --member=diff",
        "mem - --from-archives --member=diff < all",
    ] {
        dir.shell(&format!("holecopy read {layers} > out")).succeeds();
        assert_eq!(dir.content("out"), "ab0a", "{layers}");
    }
    dir.shell("cat all | holecopy read - --base-from-archive=mem").fails(2, "save it first");
}
