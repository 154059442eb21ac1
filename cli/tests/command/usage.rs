use crate::fixture::Scratch;

#[test]
fn a_wrong_call_exits_with_2_names_the_mistake_and_does_nothing() {
    let dir = Scratch::new();
    dir.sparse("a", "aa");
    dir.sparse("diff", ".b");
    dir.write("tree/file", "");
    for (arguments, words) in [
        ("copy a", "<DST>"),
        ("copy a b --sparse=sometimes", "auto, always, exact, never"),
        ("copy a b --preserve=colour", "hardlinks"),
        ("copy a b --rate-limit=1.5M", "whole number"),
        ("copy a b --rate-limit=0", "at least 1"),
        ("copy a b --workers=0", "at least 1"),
        ("copy a b --mode=u+x", "octal"),
        ("copy a b --mode=17777", "permission bits"),
        ("copy a b --reflink=always --sparse=never", "contradicts"),
        ("copy a b --strategy=runs", "--strategy"),
        ("copy a b --exclude=x", "needs -r"),
        ("copy a b --xattr-exclude=user.a", "needs -r"),
        ("copy a b --on-error=stop", "needs -r"),
        ("copy a b --one-file-system", "needs -r"),
        ("copy -r a b --follow-symlinks", "a is a file"),
        ("copy -r tree b --mode=600", "only to a file"),
        ("copy -r tree b --exclude=[x", "--exclude"),
        ("merge a diff", "--in-place"),
        ("merge a --in-place", "<DIFF>"),
        ("merge a diff --in-place --output=b", "cannot be used with"),
        ("merge a diff --in-place --overwrite", "does not apply"),
        ("merge a diff --in-place --sparse=always", "--sparse"),
        ("merge a diff -o b --granule=1000", "multiple of 4 KiB"),
        ("merge a diff diff -o b --ranges=map", "once per diff"),
        ("merge a --base-from-archive --in-place", "cannot be used with"),
        ("merge - - --base-from-archive --from-archives -o b", "only one file"),
        ("merge a diff -o b --requests=2", "unexpected argument"),
        ("seal diff --parent-from-archive", "name the archive with --parent=FILE"),
        ("seal diff diff --parent=a --parent=diff", "multiple times"),
        ("seal diff diff --ranges=map", "once per diff"),
        ("seal diff diff --bitmap=a --page-size=4K", "for one diff"),
        ("diff a a --parent=a --bare -o b", "--parent contradicts --bare"),
        ("pack --diff=diff --parent-from-archive -o b", "must follow the --parent"),
        ("merge a -o b", "needs none, with --base-from-archive"),
        ("merge a diff --member=x -o b", "--base-from-archive=MEMBER"),
        ("seal diff -o b", "fold makes a sealed copy"),
        ("unpack a --in-memory=x", "--to-stdout"),
        ("rebase -m a", "--diff-file"),
        ("rebase -m a -d diff --diff-path diff", "multiple times"),
        ("diff a --ranges=one --ranges=two -o b", "multiple times"),
    ] {
        assert_eq!(dir.run(arguments).fails(2, words).stdout, "");
        let ran = dir.run(&format!("{arguments} --json"));
        assert_eq!(ran.fails(2, words).json()["error"]["kind"], "invalid_argument");
    }
    for (arguments, words) in [
        ("", "Usage"),
        ("read a --from-archives", "--base-from-archive"),
        ("read a --json --offset=x", "whole number"),
        ("read a -o b", "merge makes a file"),
        ("map a --allow-inexact", "--json"),
        ("map a --json --offset=1", "cannot be used with"),
    ] {
        assert_eq!(dir.run(arguments).fails(2, words).stdout, "");
    }
    assert_eq!((dir.list("."), dir.pages("a")), ("a diff tree tree/file".into(), "aa".into()));
}

#[test]
fn the_examples_in_every_help_work() {
    let definition = holecopy_cli::definition();
    for job in definition.get_subcommands().map(|it| it.get_name()).chain([""]) {
        let dir = Scratch::new();
        dir.sparse("disk.raw", "x0..");
        dir.sparse("mem", "aaaa");
        dir.sparse("mem.later", "ab0a");
        dir.write("dirty.bits", [0b110]);
        dir.sparse("mem.diff", ".b..");
        dir.sparse("mem.diff2", "..c.");
        dir.write("rootfs/etc/hostname", "guest");
        let help = dir.run(&format!("{job} --help"));
        let examples = help.succeeds().lines().filter(|line| line.starts_with("  holecopy "));
        let script = examples.collect::<Vec<_>>().join("\n");
        assert_ne!(dir.shell(&script).succeeds(), "", "{job} --help has no examples");
    }
}

#[test]
fn the_version_is_the_librarys() {
    let ran = Scratch::new().run("--version");
    assert_eq!(ran.succeeds(), format!("holecopy {}\n", holecopy::VERSION));
}

#[test]
fn a_wrong_call_prints_its_arguments_as_text() {
    let dir = Scratch::new();
    for (call, argument, shown) in [
        ("compare a b", "\x1b]0;title\x07", r"\x1b]0;title\x07"),
        ("copy a b", "--rate-limit=4M\r", r"4M\x0d"),
        ("copy a b", "--\x1b[2J", r"--\x1b[2J"),
        ("", "co\npy", r"co\x0apy"),
    ] {
        let stderr = dir.command(call).arg(argument).output().unwrap().stderr;
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(stderr.contains(shown) && !stderr.contains(argument), "{stderr:?}");
    }
}
