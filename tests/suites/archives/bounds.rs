//! The bounds that the manual states for descriptors and for a cancel.

use holecopy::*;
use holecopy_tests::*;

use crate::{new_directory, packed};

#[test]
fn a_durable_unpack_holds_one_descriptor_a_member() {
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
        assert!((40..45).contains(&held), "{held}");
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

#[test]
fn a_named_pipe_is_not_written_a_page_at_a_time() {
    let home = scratch();
    let (image, fifo) =
        (Model::dense(8 * MIB).create(home.path().join("image")), home.path().join("fifo"));
    make_fifo(&fifo);
    let writes = || proc_number("/proc/thread-self/io", "syscw");
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| std::fs::read(&fifo).unwrap());
        let (pipe, before) = (std::fs::File::create(&fifo).unwrap(), writes());
        let members = [holecopy::Member::image(&image.path)];
        let report = holecopy::pack(&members, &pipe, &holecopy::PackOptions::new()).unwrap();
        let pages = report.bytes_written / PAGE;
        assert!(writes() - before < pages / 2, "{} writes for {pages} pages", writes() - before);
        drop(pipe);
        assert_eq!(reader.join().unwrap().len() as u64, report.bytes_written);
    });
}
