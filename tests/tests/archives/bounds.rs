//! The bounds that the manual states for descriptors and for a cancel.

use holecopy::*;
use holecopy_tests::*;

use crate::{new_directory, packed};

#[test]
fn a_durable_unpack_holds_two_descriptors_a_member() {
    in_own_process(|| {
        let fs = or_skip!(EXT4.mount());
        // It is long enough to be written directly.
        let file = Model::dense(512 * KIB).create(fs.join("file"));
        let members =
            Vec::from_iter((0..40).map(|it| Member::image(&file.path).name(it.to_string())));
        let (archive, out) = (packed(&members, &PackOptions::new()), new_directory(&fs, "out"));
        let open = names_in("/proc/self/fd").len() as u64;
        let options = UnpackOptions::new().sync(SyncMode::End);
        let most = std::sync::Mutex::new(0);
        let options = options.progress(|_| {
            let mut most = most.lock().unwrap();
            *most = names_in("/proc/self/fd").len().max(*most);
        });
        unpack(&mut &archive[..], &out, &options).unwrap();
        let held = *most.lock().unwrap() as u64 - open;
        assert!((80..85).contains(&held), "{held}");
        file.assert_same(out.join("39"));
    });
}

#[test]
fn frames_that_are_compressed_in_steps_do_not_depend_on_the_workers() {
    let directory = scratch();
    let file = Model::dense(9 * MIB + 5).compressible().create(directory.path().join("file"));
    let members = [Member::image(&file.path)];
    let [one, three] = [1, 3].map(|it| packed(&members, &PackOptions::new().level(12).workers(it)));
    assert!(one == three && one.len() < 4 * MIB as usize);
    let out = new_directory(directory.path(), "out");
    unpack(&mut &one[..], &out, &UnpackOptions::new()).unwrap();
    file.assert_content(out.join("file"));
}
