//! Prints a file's digest, and says whether another file is equal to it.

use std::env;
use std::error::Error;

use holecopy::{Algorithm, CompareOptions, DigestOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [first, second] = &arguments[..] else {
        return Err("usage: compare FIRST SECOND".into());
    };

    let report = holecopy::digest(first, &DigestOptions::new().algorithm(Algorithm::Sha256))?;
    println!("{}", report.digest.ok_or("there is no digest")?);
    match holecopy::compare(first, second, &CompareOptions::new())?.first_difference {
        Some(offset) => println!("they differ at {offset}"),
        None => println!("they are equal"),
    }
    Ok(())
}
