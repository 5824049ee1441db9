//! A seeded search for an order in which a skyline places every box below a ceiling.
//!
//! It swaps two forms at a time, and keeps the swap unless less area is placed. Area left over says
//! how near an order is to fitting, which the height of a packing does not.

use super::skyline::Skyline;
use crate::random::Random;

/// Swaps for each form that may fail in a row before a worse order is accepted. Fewer explores more.
const PATIENCE: usize = 20;
/// How many places apart two forms are in a near swap, which keeps large boxes early.
const NEAR: u32 = 8;
/// Times the fourth power of the number of forms, this caps the budget: a few forms have few orders.
const FEW_FORMS_BUDGET: usize = 100;

pub struct OrderSearch {
    order: Vec<u32>,
    random: Random,
    /// The forms that may still be offered to a skyline, counted once for each fill.
    budget: usize,
}

impl OrderSearch {
    pub fn new(order: Vec<u32>, random: Random, budget: usize) -> Self {
        let budget = budget.min(order.len().saturating_pow(4).saturating_mul(FEW_FORMS_BUDGET));
        Self { order, random, budget }
    }

    /// Whether `skyline` now holds all its boxes below `ceiling`. False once the budget is spent.
    /// The next call goes on from the order that this one found.
    pub fn fit(&mut self, skyline: &mut Skyline, ceiling: u64) -> bool {
        let (mut placed, mut failures) = (0, 0);
        let (mut first, mut second) = (0, 0);
        while !self.order.is_empty() && self.budget >= self.order.len() {
            self.budget -= self.order.len();
            self.order.swap(first, second);
            let area = skyline.fill(&self.order, ceiling, placed);
            if skyline.placed_all() {
                return true;
            }
            failures = if area > placed { 0 } else { failures + 1 };
            if area >= placed {
                placed = area;
            } else {
                self.order.swap(first, second);
            }
            if failures > PATIENCE * self.order.len() {
                (placed, failures) = (0, 0);
            }
            (first, second) = self.pair();
        }
        false
    }

    fn pair(&mut self) -> (usize, usize) {
        let count = self.order.len() as u32;
        let first = self.random.below(count);
        let reach = if self.random.below(2) == 0 { NEAR } else { count };
        (first as usize, ((first + 1 + self.random.below(reach)) % count) as usize)
    }
}
