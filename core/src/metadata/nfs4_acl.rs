//! NFS 4 shows an ACL on every file, even where there is only a mode.

const ALLOW: u32 = 0;
const DENY: u32 = 1;
/// The one flag that is not about inheriting or auditing.
const IS_GROUP: u32 = 0x40;
/// The rights to read, write and execute, each with its bit in a mode.
const RIGHTS: [(u32, u32); 3] = [(0x1, 4), (0x2, 2), (0x20, 1)];

/// Whether this xattr is such an ACL, and says nothing that `mode` does not.
pub(super) fn restates_mode(key: &[u8], value: &[u8], mode: u32) -> bool {
    let entries = match key {
        b"system.nfs4_acl" => Some(value),
        // This form begins with the flags of the whole list.
        b"system.nfs4_dacl" => value.get(4..),
        _ => None,
    };
    entries.and_then(mode_of) == Some(mode & 0o777)
}

fn take_number(rest: &mut &[u8]) -> Option<u32> {
    let (number, tail) = rest.split_first_chunk()?;
    *rest = tail;
    Some(u32::from_be_bytes(*number))
}

/// The mode that a list of entries in XDR amounts to, if it names no user or group.
fn mode_of(mut rest: &[u8]) -> Option<u32> {
    // The first entry that mentions a right decides it.
    let (mut mode, mut decided) = (0, 0);
    for _ in 0..take_number(&mut rest)? {
        let mut next = || take_number(&mut rest);
        let (kind, flags, mask, length) = (next()?, next()?, next()?, next()? as usize);
        let classes = match rest.get(..length)? {
            b"OWNER@" => 0o100,
            b"GROUP@" => 0o010,
            b"EVERYONE@" => 0o111,
            _ => return None,
        };
        rest = rest.get(length.next_multiple_of(4)..)?;
        if !matches!(kind, ALLOW | DENY) || flags & !IS_GROUP != 0 {
            return None;
        }
        let rights = RIGHTS.iter().filter(|(right, _)| mask & right != 0);
        let bits = rights.map(|(_, bit)| bit * classes).sum::<u32>();
        mode |= if kind == ALLOW { bits & !decided } else { 0 };
        decided |= bits;
    }
    rest.is_empty().then_some(mode)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restates(entries: &[(u32, u32, u32, &str)], mode: u32) -> bool {
        let mut value = (entries.len() as u32).to_be_bytes().to_vec();
        for &(kind, flags, mask, who) in entries {
            value.extend([kind, flags, mask, who.len() as u32].map(u32::to_be_bytes).concat());
            value.extend(who.bytes());
            value.resize(value.len().next_multiple_of(4), 0);
        }
        let is_cut_short = |end| !restates_mode(b"system.nfs4_acl", &value[..end], mode);
        assert!((0..value.len()).all(is_cut_short));
        restates_mode(b"system.nfs4_acl", &value, mode)
    }

    #[test]
    fn only_an_acl_that_is_the_mode_restates_it() {
        let (owner, others) = ((ALLOW, 0, 0x16_0187, "OWNER@"), (ALLOW, 0, 0x12_0081, "EVERYONE@"));
        assert!(restates(&[owner, others], 0o4644));
        assert!(restates(&[owner, (DENY, IS_GROUP, 0x1, "GROUP@"), others], 0o604));
        assert!(!restates(&[owner, others], 0o640));
        assert!(!restates(&[owner, (ALLOW, 0, 0x1, "1000"), others], 0o644));
        assert!(!restates(&[owner, (ALLOW, 0xb, 0x1, "GROUP@"), others], 0o644));
    }
}
