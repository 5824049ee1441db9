//! What a footprint would cost at every place along a line, all at once.
//!
//! Each owner that it touches costs a fee, which is a step, and a rate for each shared cell. Two spans
//! that slide past each other share a trapezoid of cells, whose second difference is four points.

use glam::IVec2;

use crate::shape::floor::{Floor, WALL, spans};
use crate::shape::grid::footprint::Footprint;

/// A place that costs this much is on a wall. All other prices together stay far below it.
pub const BARRED: i64 = 1 << 58;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Price {
    pub fee: i64,
    pub rate: i64,
}

impl Price {
    pub fn of(self, cells: u32) -> i64 {
        self.fee + self.rate * i64::from(cells)
    }
}

/// The places of a footprint along `axis`, up to `reach` cells from `through`.
#[derive(Clone, Copy)]
pub struct Line {
    pub through: IVec2,
    pub axis: usize,
    pub reach: i32,
    /// Only one of the footprint's spans in this many is looked at.
    pub stride: usize,
}

/// A range of places at which one owner is touched.
#[derive(Clone, Copy)]
struct Touch {
    slot: u32,
    first: i32,
    last: i32,
    price: Price,
    /// The same owner's touch before this one.
    earlier: u32,
}

/// Keeps its memory from one line to the next.
pub struct Sweep {
    /// Each tenant's latest touch, and then the walls'.
    latest: Vec<u32>,
    touches: Vec<Touch>,
    /// For each place: what the cost gains there, and what its slope does.
    changes: Vec<[i64; 2]>,
    pub work: u64,
}

impl Sweep {
    pub fn new(tenants: usize) -> Self {
        Self { latest: vec![NONE; tenants + 1], touches: Vec::new(), changes: Vec::new(), work: 0 }
    }

    /// The cheapest place and its cost. Of equal ones it is the first, which lies against something.
    pub fn cheapest(
        &mut self,
        floor: &Floor,
        footprint: &Footprint,
        Line { through, axis, reach, stride }: Line,
        price: impl Fn(u32) -> Price,
    ) -> (i64, IVec2) {
        let first = (through[axis] - reach).max(0);
        let last = (through[axis] + reach).min(floor.size[axis] - footprint.size[axis]);
        self.changes.clear();
        self.changes.resize((last - first + 2) as usize, [0; 2]);
        for span in spans(footprint, axis).iter().step_by(stride) {
            let (back, front) = (i32::from(span.start), i32::from(span.end));
            let line = through[1 - axis] + i32::from(span.line);
            self.work += 2;
            for run in floor.meeting(axis, line, first + back, last + front) {
                let touched = [(run.start - front + 1).max(first), (run.end - back - 1).min(last)];
                let rate = self.touch(run.owner, touched, &price) * stride as i64;
                let bends = [run.start - front, run.end - back, run.start - back, run.end - front];
                for (at, bend) in bends.into_iter().zip([rate, rate, -rate, -rate]) {
                    let change = &mut self.changes[(at.clamp(first, last + 1) - first) as usize];
                    *change = [change[0] + bend * i64::from((first - at).max(0)), change[1] + bend];
                }
                self.work += 1;
            }
        }
        self.add_fees(first);
        let (mut best, mut cost, mut slope) = ((i64::MAX, through), 0, 0);
        for (at, [step, bend]) in (first..=last).zip(&self.changes) {
            cost += slope + step;
            slope += bend;
            if cost < best.0 {
                (best.0, best.1[axis]) = (cost, at);
            }
        }
        self.work += self.changes.len() as u64 / 6;
        best
    }

    /// Notes that an owner is touched over a range of places, and returns its rate.
    fn touch(&mut self, owner: u32, [first, last]: [i32; 2], price: impl Fn(u32) -> Price) -> i64 {
        let slot = owner.min(self.latest.len() as u32 - 1);
        let (latest, mut known) = (self.latest[slot as usize], None);
        let mut at = latest;
        // The walls may have very many, and the fees are counted right whether or not they are joined here.
        for _ in 0..4 {
            let Some(touch) = self.touches.get_mut(at as usize) else { break };
            if first <= touch.last + 1 && touch.first <= last + 1 {
                (touch.first, touch.last) = (touch.first.min(first), touch.last.max(last));
                return touch.price.rate;
            }
            (at, known) = (touch.earlier, Some(touch.price));
        }
        let price = known
            .unwrap_or_else(|| if owner == WALL { Price { fee: BARRED, rate: 0 } } else { price(owner) });
        self.latest[slot as usize] = self.touches.len() as u32;
        self.touches.push(Touch { slot, first, last, price, earlier: latest });
        price.rate
    }

    /// Adds each owner's fee once, however many of its touches hold a place.
    fn add_fees(&mut self, origin: i32) {
        self.work += 3 * self.touches.len() as u64;
        self.touches.sort_unstable_by_key(|touch| (touch.slot, touch.first));
        let mut paid = (NONE, 0);
        for Touch { slot, first, last, price, .. } in self.touches.drain(..) {
            self.latest[slot as usize] = NONE;
            let first = if paid.0 == slot { first.max(paid.1 + 1) } else { first };
            if first <= last {
                self.changes[(first - origin) as usize][0] += price.fee;
                self.changes[(last + 1 - origin) as usize][0] -= price.fee;
                paid = (slot, last);
            }
        }
    }
}
