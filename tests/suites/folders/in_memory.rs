//! Members that are bytes in memory, on their way in and out.

use std::sync::Mutex;

use super::*;

type Taken = Vec<(String, Vec<u8>)>;

/// Unpacks an archive, and gives what came to memory even if that fails.
fn take(
    archive: &[u8],
    out: &Path,
    names: &[&str],
    options: UnpackOptions<'_>,
) -> (Result<UnpackReport>, Taken) {
    let taken = Mutex::new(Vec::new());
    let result = {
        let keep =
            |it: &MemberBytes<'_>| taken.lock().unwrap().push((escape(it.name), it.bytes.to_vec()));
        let options = options.in_memory(names.iter().map(Into::into).collect()).on_bytes(keep);
        restore(archive, out, &options)
    };
    (result, taken.into_inner().unwrap())
}

#[test]
fn bytes_come_back_as_bytes_or_as_a_private_sparse_file() {
    let home = or_skip!(TMPFS.mount());
    let mut lengths = [0, 1, PAGE, 9 * PAGE + 1, 2 * MIB + 513].into_iter().cycle();
    for_seeds(5, |random| {
        let model = Model::random(random, lengths.next().unwrap());
        let (bytes, file) = (model.read(0, model.length()), model.create(home.join("file")));
        let members =
            [Member::bytes("a/bytes", bytes.clone()), Member::image(&file.path).name("b/file")];
        let (mut archive, out) = (Vec::new(), new_directory(&home, "out"));
        let report = pack(&members, &mut archive, &PackOptions::new()).unwrap();
        assert_eq!((report.files, report.length), (2, 2 * model.length()));

        let both = ["a/bytes", "b/file"];
        let (result, taken) = take(&archive, &out, &both, UnpackOptions::new().verify(true));
        assert_eq!(result.map(|it| (it.files, it.bytes_written)).unwrap(), (2, 0));
        assert!(taken == both.map(|name| (name.to_owned(), bytes.clone())));

        let (result, taken) = take(&archive, &out, &both[1..], UnpackOptions::new());
        assert_eq!((result.unwrap().files, taken.len()), (2, 1));
        assert_eq!(listing(&out), ["a/", "a/bytes"]);
        model.without_zeros().assert_same(out.join("a/bytes"));
        assert_eq!(mode_of(out.join("a/bytes")), 0o600);
    });
}

#[test]
fn another_tools_member_comes_to_memory_too() {
    let out = scratch();
    let (result, taken) = take(&theirs(&["./a/x", "y"]), out.path(), &["a/x"], foreign());
    assert_eq!((result.unwrap().files, taken), (2, vec![("a/x".to_owned(), b"./a/x".to_vec())]));
    assert_eq!(listing(out.path()), ["y"]);
}

#[test]
fn nothing_is_handed_over_from_an_archive_that_is_refused() {
    let home = or_skip!(TMPFS.mount());
    let (out, whole) = (new_directory(&home, "out"), ours(&["state", "a/x"]));
    let diff = Model::new(MIB).data(0, PAGE).create(home.join("diff"));
    let huge = Model::new(256 * MIB).create(home.join("huge"));
    let (members, mut mixed) = (
        [Member::bytes("state", "x"), Member::diff(diff.diff()), Member::image(&huge.path)],
        Vec::new(),
    );
    pack(&members, &mut mixed, &PackOptions::new()).unwrap();
    for (archive, name, kind, word) in [
        (&whole[..whole.len() - 600], "a/x", ErrorKind::InvalidArchive, ""),
        (&whole, "missing", ErrorKind::NotFound, "missing"),
        (&theirs(&["state", "a/x"]), "missing", ErrorKind::NotFound, "missing"),
        (&mixed, "diff", ErrorKind::WrongType, "lose its map"),
        (&mixed, "huge", ErrorKind::InvalidArchive, "256 MiB"),
    ] {
        let (result, taken) = take(archive, &out, &["state", name], foreign());
        assert_mentions(&assert_fails(result, kind), &[word]);
        assert!(taken.is_empty() && listing(&out).is_empty());
    }
    let alone = UnpackOptions::new().in_memory(vec!["state".into()]);
    assert_fails(restore(&whole, &out, &alone), ErrorKind::InvalidArgument);
}
