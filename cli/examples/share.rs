//! Writes the man pages and shell completions below a `share` directory, for `make install`.

use std::fs;
use std::io;
use std::path::Path;

use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions/holecopy"),
    (Shell::Zsh, "zsh/site-functions/_holecopy"),
    (Shell::Fish, "fish/vendor_completions.d/holecopy.fish"),
];

fn main() -> io::Result<()> {
    let share = std::env::args_os().nth(1).ok_or(io::Error::other("usage: share DIRECTORY"))?;
    write_all(share.as_ref())
}

fn write_all(share: &Path) -> io::Result<()> {
    let write = |name: &str, content: Vec<u8>| {
        let path = share.join(name);
        fs::create_dir_all(path.parent().unwrap_or(share))?;
        fs::write(path, content)
    };
    for (shell, name) in COMPLETIONS {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut holecopy_cli::definition(), "holecopy", &mut script);
        write(name, script)?;
    }
    let mut root = holecopy_cli::definition().disable_help_subcommand(true);
    root.build();
    for command in root.get_subcommands().chain([&root]) {
        // An empty date needs its quotes, or the next field takes its place.
        // The synopsis that is made by default lists each option without its value.
        let usage = command.clone().render_usage().to_string().replacen("Usage: ", "", 1);
        let man = Man::new(command.clone().after_help(None::<&str>).override_usage(usage))
            .date("\"\"")
            .source(format!("holecopy {}", holecopy::VERSION));
        let mut page = Vec::new();
        man.render(&mut page)?;
        let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        sections(&after).to_writer(&mut page)?;
        see_also(&root, command).to_writer(&mut page)?;
        write(&format!("man/man1/{}", man.get_filename()), page)?;
    }
    Ok(())
}

fn see_also(root: &clap::Command, command: &clap::Command) -> Roff {
    let others = [root].into_iter().chain(root.get_subcommands());
    let pages = others
        .filter(|it| it.get_name() != command.get_name())
        .map(|it| format!("{}(1)", it.get_display_name().unwrap_or(it.get_name())));
    let mut roff = Roff::new();
    roff.control("SH", ["SEE ALSO"]).control("fi", []);
    roff.text([roman(pages.collect::<Vec<_>>().join(", "))]);
    roff
}

/// The text that ends `--help`, with each "Heading:" as a section and its lines left as they are.
fn sections(text: &str) -> Roff {
    let mut roff = Roff::new();
    for line in text.lines() {
        match line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            Some(heading) => roff.control("SH", [&*heading.to_uppercase()]).control("nf", []),
            None => roff.text([roman(line.trim_start())]),
        };
    }
    roff
}

#[test]
fn every_option_is_in_its_man_page_and_in_each_completion() {
    let share = tempfile::tempdir().unwrap();
    write_all(share.path()).unwrap();
    let read = |name: &str| fs::read_to_string(share.path().join(name)).unwrap();
    assert!(read("man/man1/holecopy.1").contains(".SH \"EXIT STATUS\""));
    let mut root = holecopy_cli::definition().disable_help_subcommand(true);
    root.build();
    for command in root.get_subcommands() {
        let page = read(&format!("man/man1/holecopy-{}.1", command.get_name())).replace("\\-", "-");
        assert!(page.contains(".SH EXAMPLES"), "{page}");
        assert!(page.contains("holecopy(1), holecopy-"), "{page}");
        for argument in command.get_arguments() {
            let Some(option) = argument.get_long() else { continue };
            let value = match argument.get_num_args().map(|it| (it.min_values(), it.max_values())) {
                Some((0, 0)) => "",
                Some((0, _)) => "[=\\fI<",
                _ => " \\fI<",
            };
            assert!(page.contains(&format!("--{option}\\fR{value}")), "{option}");
            for (shell, name) in COMPLETIONS {
                assert!(read(name).contains(option), "{option} in {shell}");
            }
        }
    }
}
