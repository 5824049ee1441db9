//! Cuts islands along their own edges: where they fold, and where that may fill the texture better.

mod fabric;
mod folds;
mod measure;
mod narrowest;
mod part;
mod planner;
mod split;
mod stock;
mod sweep;
mod twins;

pub use self::folds::unfolding;
pub use self::measure::Taste;
pub use self::planner::{Aim, Plan, Planner};
pub use self::split::{Cuts, Split};
