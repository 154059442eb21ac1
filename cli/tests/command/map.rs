use serde_json::Value;

use crate::fixture::{PAGE, Scratch, has};

fn rows(table: &str) -> Vec<(u64, u64)> {
    let numbers = |line: &str| {
        let (offset, length) = line.trim().split_once(' ')?;
        Some((offset.parse().ok()?, length.trim().parse().ok()?))
    };
    table.lines().filter_map(numbers).collect()
}

#[test]
fn the_table_lists_the_data_and_says_how_good_the_map_is() {
    let dir = Scratch::new();
    dir.sparse("a", ".x0..y..");
    let ran = dir.run("map a");
    assert_eq!(rows(&ran.stdout), [(PAGE, 2 * PAGE), (5 * PAGE, PAGE)]);
    ran.says("\n2 extents, 12.00 KiB of data in 32.00 KiB; the map is exact\n");
    dir.run("map /proc/version").says("the map is unknown: ");
}

#[test]
fn a_window_clips_the_table() {
    let dir = Scratch::new();
    dir.sparse("a", ".xx..y..");
    let window = |options: &str| rows(dir.run(&format!("map a {options}")).succeeds());
    assert_eq!(window("--offset=8K --length=13K"), [(2 * PAGE, PAGE), (5 * PAGE, 1024)]);
    assert_eq!(window("--length=0"), []);
    assert_eq!(window("--offset=18446744073709551615 --length=1T"), []);
}

#[test]
fn json_agrees_with_qemu_img_and_a_merge_takes_either() {
    let dir = Scratch::new();
    dir.sparse("diff", ".x0..y..");
    dir.sparse("mem", "aaaaaaaa");
    let theirs = dir.shell("sync diff; qemu-img map -f raw --output=json diff > map; cat map");
    if has("qemu-img", theirs.code == Some(0)) {
        let essence = |map: Value| -> Vec<_> {
            let keys = ["start", "length", "data", "zero", "present", "offset"];
            map.as_array().unwrap().iter().map(|entry| keys.map(|key| entry[key].clone())).collect()
        };
        assert_eq!(essence(dir.run("map --json diff").json()), essence(theirs.json()));
        dir.run("merge mem diff --ranges=map --in-place").succeeds();
        assert_eq!(dir.pages("mem").replace('.', "0"), "ax0aayaa");
    }
}

#[test]
fn a_map_that_a_merge_would_refuse_is_saved_only_on_demand() {
    let dir = Scratch::new();
    dir.sparse("filled", "x00y");
    assert_eq!(dir.run("map --json filled").fails(1, "filled").stdout, "");
    let ran = dir.run("map --json --allow-inexact filled");
    assert_eq!((ran.code, &ran.json()[0]["length"]), (Some(0), &Value::from(4 * PAGE)));
}
