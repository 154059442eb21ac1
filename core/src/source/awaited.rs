//! Check pages that a source holds against its bytes when those arrive.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::control::lock;
use crate::error::{Error, Result};
use crate::format::CheckPage;
use crate::values::PAGE;

/// A check page of another diff, at its offset in this source, and the error if it differs.
#[derive(Clone)]
pub(crate) struct AwaitedPage(pub CheckPage, pub Arc<Error>);

/// By their offsets in the bytes that arrive.
#[derive(Default)]
pub(crate) struct AwaitedPages(Mutex<BTreeMap<u64, Vec<AwaitedPage>>>);

impl AwaitedPages {
    pub(crate) fn add(&self, offset: u64, page: &AwaitedPage) {
        lock(&self.0).entry(offset).or_default().push(page.clone());
    }

    pub(crate) fn first(&self) -> Option<u64> {
        lock(&self.0).keys().next().copied()
    }

    /// Checks those that lie wholly in these bytes. One that is right is not checked again.
    pub(crate) fn check(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let (mut all, end) =
            (lock(&self.0), (offset + bytes.len() as u64).saturating_sub(PAGE - 1));
        while let Some((&at, pages)) = all.range(offset..end.max(offset)).next() {
            let page = &bytes[(at - offset) as usize..][..PAGE as usize];
            if let Some(AwaitedPage(_, error)) = pages.iter().find(|it| !it.0.matches(page)) {
                return Err((**error).clone());
            }
            all.remove(&at);
        }
        Ok(())
    }
}
