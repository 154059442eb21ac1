//! The committed header is what cbindgen makes of this crate. `make header` rewrites it.

use std::path::Path;
use std::{env, fs};

fn generate(root: &Path) -> String {
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    config.after_includes = Some(format!(
        "\n// The version of this header. holecopy_version gives that of the library.\n\
         #define HOLECOPY_VERSION \"{}\"\n\
         #define HOLECOPY_VERSION_MAJOR {}\n\
         #define HOLECOPY_VERSION_MINOR {}\n\
         #define HOLECOPY_VERSION_PATCH {}\n\n\
         // major * 1000000 + minor * 1000 + patch\n\
         #define HOLECOPY_VERSION_NUMBER {}\n\n\
         // A holecopy_file as an argument. C++ has no such literals, and needs a variable.\n\
         #define HOLECOPY_PATH(name) (&(const holecopy_file){{.path = (name)}})\n\
         #define HOLECOPY_FD(number) (&(const holecopy_file){{.fd = (number), .has_fd = 1}})",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
        holecopy_ffi::holecopy_version_number(),
    ));
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_committed_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join("../include/holecopy.h"), generate(root));
    if env::var_os("HOLECOPY_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    let difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
    assert!(committed == generated, "run `make header`; the first difference is {difference:?}");
}
