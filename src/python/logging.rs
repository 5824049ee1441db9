//! Passes the library's log to Python's `logging`.
//!
//! A search in the background may outlive the interpreter, and its host may hold the GIL for long.
//! So its threads never call Python: they post their messages, and whoever polls delivers them.

use std::cell::OnceCell;
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use log::{Level, LevelFilter, Log, Metadata, Record};
use pyo3::prelude::*;

use crate::parts;

/// Messages beyond these are dropped until the next poll. More would cost memory and the poll's time.
const WAITING_MESSAGES: usize = 1024;

/// Python's log levels are cached, so that a message nobody wants does not wait for the GIL.
static LEVELS: OnceLock<pyo3_log::ResetHandle> = OnceLock::new();

thread_local! {
    static OUTBOX: OnceCell<SyncSender<Message>> = const { OnceCell::new() };
}

pub struct Message {
    level: Level,
    target: String,
    text: String,
}

struct Router(pyo3_log::Logger);

impl Log for Router {
    fn enabled(&self, metadata: &Metadata) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        OUTBOX.with(|outbox| match outbox.get() {
            Some(outbox) if record.target() != parts::LOG_TARGET => {
                let (target, text) = (record.target().into(), record.args().to_string());
                outbox.try_send(Message { level: record.level(), target, text }).ok();
            }
            _ => self.0.log(record),
        });
    }

    fn flush(&self) {}
}

pub fn install() {
    let logger = pyo3_log::Logger::default().filter_target(parts::LOG_TARGET.into(), LevelFilter::Trace);
    let levels = logger.reset_handle();
    // This fails only if the module is loaded again, when the first logger still serves.
    if log::set_boxed_logger(Box::new(Router(logger))).is_ok() {
        // A benchmark reads each part's time on the thread that ran it, so these are not posted.
        let logs_parts = std::env::var_os("SKERRY_LOG_PARTS").is_some();
        log::set_max_level(if logs_parts { LevelFilter::Trace } else { LevelFilter::Debug });
        LEVELS.get_or_init(|| levels);
    }
}

/// Ends a call that may have logged. The next must see new levels. Cached loggers would also keep
/// their handlers' modules alive, and the `bpy` module hangs at exit if it is never freed.
fn forget_levels() {
    if let Some(levels) = LEVELS.get() {
        levels.reset();
    }
}

/// A function that makes the thread that calls it post its messages, and where they arrive.
pub fn mailbox() -> (impl Fn() + Send + Sync + 'static, Receiver<Message>) {
    let (sender, receiver) = sync_channel(WAITING_MESSAGES);
    (move || OUTBOX.with(|outbox| _ = outbox.set(sender.clone())), receiver)
}

pub fn deliver(py: Python<'_>, messages: Vec<Message>) -> PyResult<()> {
    for Message { level, target, text } in messages {
        log::log!(target: &target, level, "{text}");
    }
    forget_levels();
    PyErr::take(py).map_or(Ok(()), Err)
}
