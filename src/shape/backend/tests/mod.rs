pub mod cards;
mod soundness;
