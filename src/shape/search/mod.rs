//! Looks for the largest scale, or for the most pieces at a fixed one.

mod arrange;
mod contest;
mod crowd;
pub mod efforts;
pub mod place;
mod refill;
mod refine;
pub mod rescale;
pub mod rounds;
mod strategy;
mod survey;
mod team;
pub mod work_split;
