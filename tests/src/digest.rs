//! The digest as the manual defines it, worked out without the library.

use sha2::{Digest, Sha256};

use crate::{KIB, Model};

impl Model {
    /// The digest by SHA-256, as text.
    pub fn digest(&self) -> String {
        let mut whole = Sha256::new();
        for at in (0..self.length()).step_by(64 * KIB as usize) {
            whole.update(Sha256::digest(self.read(at, (64 * KIB).min(self.length() - at))));
        }
        whole.update(self.length().to_le_bytes());
        let hex: String = whole.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        format!("blkhash-sha256:{hex}")
    }
}
