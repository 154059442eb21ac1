//! Cancel tokens.

use holecopy::CancelToken;

use crate::argument::free;

/// Stops every job that was given it. Any number of threads may use one token at once.
pub struct holecopy_cancel_token(pub(crate) CancelToken);

/// Makes a token that has not been tripped. Free it with holecopy_cancel_token_free.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cancel_token_new() -> *mut holecopy_cancel_token {
    holecopy_cancel_token_child(None)
}

/// Makes a token that trips with `parent`, and that can also be tripped alone. The two may be
/// freed in either order. With a NULL parent, this is holecopy_cancel_token_new.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cancel_token_child(
    parent: Option<&holecopy_cancel_token>,
) -> *mut holecopy_cancel_token {
    let token = parent.map_or_else(CancelToken::new, |parent| parent.0.child());
    Box::into_raw(Box::new(holecopy_cancel_token(token)))
}

/// Trips the token for good: its jobs clean up and return HOLECOPY_STATUS_CANCELLED. This does not
/// wait, so a callback or a signal handler may call it. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cancel_token_cancel(token: Option<&holecopy_cancel_token>) {
    if let Some(token) = token {
        token.0.cancel();
    }
}

/// 1 if the token, or one that it is a child of, has been tripped. Otherwise, and for NULL, 0.
#[unsafe(no_mangle)]
pub extern "C" fn holecopy_cancel_token_is_cancelled(token: Option<&holecopy_cancel_token>) -> u32 {
    token.is_some_and(|token| token.0.is_cancelled()).into()
}

/// Frees a token, once the calls that were given it have returned. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn holecopy_cancel_token_free(token: *mut holecopy_cancel_token) {
    // SAFETY: `holecopy_cancel_token_child` boxed it, and the caller gives it up.
    unsafe { free(token) }
}
