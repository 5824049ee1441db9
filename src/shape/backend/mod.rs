//! Runs batches of grid work on the cores and on a GPU, which give the same bits.
//!
//! ```text
//!   cores ──►  [ 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 ]  ◄── the card, in runs sized by its pace
//! ```
//!
//! The cores go on through the parts that the card has taken, and the first answer counts. They never
//! wait for it, so a card that is slow, busy, still starting or dead costs almost nothing.

mod batch;
mod card;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod engine;
mod known_answer;
mod pace;
mod soundness;
#[cfg(test)]
pub mod tests;
mod work;

use std::sync::{Arc, Mutex};

pub use self::card::Card;
#[cfg(feature = "cuda")]
use self::cuda as gpu;
use self::device::lock;
pub use self::engine::Engine;
#[cfg(feature = "python")]
pub use self::gpu::name as gpu_name;

#[cfg(not(feature = "cuda"))]
mod gpu {
    use super::device::{Backend, Failure, Result};

    const LEFT_OUT: &str = "Skerry was built without its cuda feature";

    #[cfg(feature = "python")]
    pub fn name() -> Result<String> {
        Err(Failure::Absent(LEFT_OUT.into()))
    }

    pub fn start() -> Result<Box<dyn Backend>> {
        Err(Failure::Absent(LEFT_OUT.into()))
    }
}

/// The machine's GPU, which all packs of a process share.
pub fn first_card() -> Arc<Card> {
    static CARD: Mutex<Option<(u32, Arc<Card>)>> = Mutex::new(None);
    let (mut card, process) = (lock(&CARD), std::process::id());
    // A forked process inherits the card, but not its thread.
    std::mem::forget(card.take_if(|(owner, _)| *owner != process));
    card.get_or_insert_with(|| (process, Card::new(gpu::start))).1.clone()
}
