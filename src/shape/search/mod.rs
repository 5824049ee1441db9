//! Looks for the largest scale, or for the most pieces at a fixed one.

mod arrange;
mod contest;
mod crowd;
pub mod efforts;
pub mod place;
mod refine;
pub mod rescale;
mod strategy;
mod survey;
pub mod work_split;
