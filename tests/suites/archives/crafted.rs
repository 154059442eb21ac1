//! The parts of tar archives that no tool would write.

fn padded(bytes: &[u8]) -> Vec<u8> {
    [bytes, &vec![0; bytes.len().wrapping_neg() % 512]].concat()
}

/// A tar header of this type that claims `size` bytes, and then the body.
pub fn entry(name: &str, kind: u8, size: u64, body: &[u8]) -> Vec<u8> {
    let mut header = [0; 512];
    let mut put =
        |at: usize, text: &str| header[at..][..text.len()].copy_from_slice(text.as_bytes());
    put(0, name);
    put(100, "0000644");
    put(124, &format!("{size:011o}"));
    put(148, &format!("        {}", char::from(kind)));
    put(257, "ustar\x0000");
    let sum = format!("{:06o}\0", header.iter().map(|&byte| u32::from(byte)).sum::<u32>());
    header[148..155].copy_from_slice(sum.as_bytes());
    [&header[..], &padded(body)].concat()
}

pub fn file(name: &str, body: &str) -> Vec<u8> {
    entry(name, b'0', body.len() as u64, body.as_bytes())
}

/// The headers and the map of a PAX sparse file `a`, which claims to store `size` bytes.
pub fn sparse_start(length: u64, size: u64, map: &[u8]) -> Vec<u8> {
    [sparse_records(length, &[]), entry("s", b'0', size, map)].concat()
}

/// The extended header of such a file, with any further records.
pub fn sparse_records(length: u64, more: &[&str]) -> Vec<u8> {
    let own = ["major=1", "minor=0", "name=a", &format!("realsize={length}")];
    let own = own.map(|it| format!("GNU.sparse.{it}"));
    let all = own.iter().map(String::as_str).chain(more.iter().copied());
    let records = String::from_iter(all.map(|it| format!("{} {it}\n", it.len() + 4)));
    entry("x", b'x', records.len() as u64, records.as_bytes())
}

pub fn manifest(format: u32, names: &[&str], length: u64) -> Vec<u8> {
    let files = names
        .iter()
        .map(|name| serde_json::json!({"name": name, "kind": "diff", "length": length}));
    let json = serde_json::json!({"format": format, "algorithm": "blake3", "files": Vec::from_iter(files)});
    file(".holecopy-manifest.json", &json.to_string())
}
