//! Surviving a fault in kerf's own code.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many calls of [`catch`] are under way. A panic may come from any thread of a pool.
static CATCHING: AtomicUsize = AtomicUsize::new(0);

/// Gives the message of a panic in `work`, which is not printed.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if CATCHING.load(Ordering::SeqCst) == 0 {
                print(panic);
            }
        }));
    });
    CATCHING.fetch_add(1, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.fetch_sub(1, Ordering::SeqCst);
    outcome.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().map_or("a panic", |message| message).into(),
    })
}
