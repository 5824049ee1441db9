//! How a caller follows a pack while it runs, and stops it.

use std::sync::atomic::AtomicBool;

use crate::pack::Packed;

pub trait Watcher: Sync {
    /// The shares of all the work that are done now, and that will be when the present stage ends.
    fn stage(&self, done: f64, next: f64);
    /// A whole, verified result that is better than the last, and its islands' outlines as lines in UV.
    fn better(&self, packed: Packed, outlines: Vec<[[f32; 2]; 2]>);
}

#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub watcher: &'a dyn Watcher,
    pub stopped: &'a AtomicBool,
    /// Starts from the present layout, and goes on until it is stopped.
    pub endless: bool,
}
