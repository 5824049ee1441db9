//! Makes room by *chains*: a loose tenant pushes out those under its cheapest place, they take what
//! vacancies there are, and the largest that is left goes on in the same way.
//!
//! A chain is kept once the loose tenants are less of a *burden* than before, and is otherwise taken back.
//! Several small tenants are less than one of their whole size, so the trouble runs down into the layout's
//! holes. While nothing is gained, chains get longer and may lose a little.

use std::cmp::Reverse;

use glam::{DVec2, IVec2};

use super::poses::{Drawings, Place};
use super::seek::{self, Seeker, Starts, Window};
use super::state::State;
use super::sweep::{Price, Sweep};
use super::{Moves, Stuck, Tenant};
use crate::bin_packer::Budget;
use crate::random::Random;

/// For each effort, the factor on all work. A unit of that is about one meeting of two spans.
const EFFORTS: [f64; 3] = [0.25, 1.0, 5.0];
/// Before giving up: this much, and more for each span of the layout. A few tenants have few arrangements.
const MOST_WORK: [f64; 2] = [2e8, 4000.0];
const MANY_TENANTS: f64 = 32.0;
/// For each span. Until then, new attempts try to move less than the best so far.
const IMPROVING_WORK: f64 = 250.0;
/// The first vacancies are always sought, however late it is.
const UNSTOPPABLE_VACANCIES: usize = 1000;

/// A burden is the tenant's room to this power.
const BURDEN_POWER: f64 = 1.15;
/// The most links of a chain, and how many more it may have for each failure.
const LONGEST_CHAIN: u32 = 40;
const LINKS_PER_FAILURE: u32 = 4;
/// For each failure up to so many, a chain may lose this share of its first tenant's burden.
const LOSS: (u32, f64) = (10, 0.02);
/// Nothing may be lost while the burden is this many times the least so far.
const MOST_RELAPSE: f64 = 1.5;
/// A chain is given up when it has made this many times its first burden.
const MELTED: f64 = 5.0;
/// The share of chains, once some have failed, that overlap others as little as they can and so nudge them.
const NUDGING: f64 = 0.3;
const JUMPS: usize = 30;
/// Other loose tenants that try the room which each link has freed.
const BYSTANDERS: usize = 8;
/// The chance that a tenant which has found no vacancy looks everywhere again, and not only in that room.
const FRESH_LOOK: f64 = 0.1;

/// A price of 1, as a whole number.
const UNIT: f64 = 256.0;
/// Prices, beside a tenant's burden: for each cell of it that is still at home, and for each cell of overlap.
const PAINT_PRICE: f64 = 0.2;
const OVERLAP_PRICE: f64 = 0.4;
/// The share by which prices vary from link to link, so that a failed chain is not repeated.
const NOISE: f64 = 0.2;

pub fn run(drawings: &Drawings, budget: Budget) -> Result<Moves, Stuck> {
    let (mending, mut search) = (drawings.mending, Search::new(drawings, Random::new(budget.seed)));
    let Some(stuck) = search.start(None) else { return Ok(search.state.moves()) };
    let left_over = search.burden(&search.loose());
    // Many new parts fit better from one corner than each near where it lies.
    if search.start(Some(DVec2::ZERO)).is_none() {
        return Ok(search.state.moves());
    }
    let pull = (search.burden(&search.loose()) < left_over / 2.0).then_some(DVec2::ZERO);

    let (effort, spans) = (EFFORTS[budget.effort as usize], drawings.spans() as f64);
    let variety = (mending.tenants.len() as f64 / MANY_TENANTS).min(1.0);
    let most = budget.share * effort * variety * (MOST_WORK[0] + MOST_WORK[1] * spans);
    let (mut best, mut to_beat, mut limit) = (None, f64::INFINITY, search.work() + most);
    let might_fit = drawings.might_fit();
    while might_fit && search.work() < limit && !mending.stop.is_due() {
        search.start(pull);
        if search.settle(to_beat, limit) && search.state.moved_area() < to_beat {
            (best, to_beat) = (Some(search.state.moves()), search.state.moved_area());
            limit = limit.min(effort * IMPROVING_WORK * spans);
        }
    }
    best.ok_or(stuck)
}

/// How one link of a chain weighs those in its way.
#[derive(Clone, Copy)]
struct Prices<'a> {
    sizes: &'a [Size],
    places: &'a [Place],
    own: Size,
    /// Those that the chain has placed. Each time doubles their price.
    placed: &'a [usize],
    nudges: bool,
    luck: Random,
}

impl Prices<'_> {
    fn of(&self, other: u32) -> Price {
        let (size, luck) = (self.sizes[other as usize], self.luck.fork(other.into()).unit());
        let placings = self.placed.iter().filter(|&&placed| placed == other as usize).count();
        let weight = f64::from(1 << placings.min(12));
        let (fee, rate) = if self.nudges {
            let rate = weight * (1.0 + luck) * (size.room / self.own.room).sqrt().sqrt();
            (rate * size.room.min(self.own.room) / 100.0, rate)
        } else {
            let paint =
                if self.places[other as usize] == Place::Home { PAINT_PRICE * size.area } else { 0.0 };
            (weight * size.burden * (1.0 + NOISE * luck) + paint, weight * OVERLAP_PRICE)
        };
        Price { fee: (UNIT * fee) as i64, rate: (UNIT * rate) as i64 }
    }
}

/// In cells.
#[derive(Clone, Copy)]
struct Size {
    area: f64,
    /// With its margin.
    room: f64,
    burden: f64,
}

struct Search<'a> {
    state: State<'a>,
    sizes: Vec<Size>,
    /// Whether each tenant's last look everywhere found no vacancy.
    has_looked: Vec<bool>,
    sweep: Sweep,
    random: Random,
}

impl<'a> Search<'a> {
    fn new(drawings: &'a Drawings, random: Random) -> Self {
        let (tenants, cell_px) = (drawings.mending.tenants, drawings.grid.cell_px);
        let gap = drawings.mending.frame.margin + cell_px;
        let size = |Tenant { piece, .. }: &Tenant| {
            let area = piece.area / (cell_px * cell_px);
            let room = area + gap * (piece.outline.length() / 2.0 + gap) / (cell_px * cell_px);
            Size { area, room, burden: 1000.0 * libm::pow(room / 1000.0, BURDEN_POWER) }
        };
        Self {
            state: State::new(drawings),
            sizes: tenants.iter().map(size).collect(),
            has_looked: vec![false; tenants.len()],
            sweep: Sweep::new(tenants.len()),
            random,
        }
    }

    fn work(&self) -> f64 {
        (self.state.work + self.sweep.work) as f64
    }

    fn largest_first(&self, tenant: usize) -> Reverse<u64> {
        Reverse(self.sizes[tenant].room.to_bits())
    }

    fn loose(&self) -> Vec<usize> {
        let mut loose: Vec<usize> = self.state.away.iter().copied().collect();
        loose.retain(|&tenant| self.state.places[tenant] == Place::Loose);
        loose.sort_by_key(|&tenant| self.largest_first(tenant));
        loose
    }

    fn burden<'b>(&self, tenants: impl IntoIterator<Item = &'b usize>) -> f64 {
        tenants.into_iter().map(|&tenant| self.sizes[tenant].burden).sum()
    }

    /// From the layout as it was, gives the loose tenants their vacancies, near `pull` or else near
    /// where they lie. Tells of the largest that has none.
    fn start(&mut self, pull: Option<DVec2>) -> Option<Stuck> {
        let (mending, mut stuck) = (self.state.drawings.mending, None);
        self.state.reset();
        self.has_looked.fill(false);
        for (nth, tenant) in self.loose().into_iter().enumerate() {
            let is_late = nth >= UNSTOPPABLE_VACANCIES && mending.stop.is_overdue();
            let near = pull.unwrap_or(mending.tenants[tenant].offset);
            match (!is_late).then(|| seek::vacancy(&mut self.state, tenant, near, None)).flatten() {
                Some(place) => self.state.put(tenant, place),
                None if stuck.is_none() => {
                    let starts = Starts { from: Place::Home, near: 1, jumps: JUMPS };
                    let place = self.cheapest(tenant, starts, &[], false).unwrap_or(Place::Loose);
                    stuck = Some(Stuck { tenant, in_the_way: self.in_the_way(tenant, place) });
                }
                None => {}
            }
        }
        if stuck.is_none() {
            self.state.send_home();
        }
        stuck
    }

    /// Runs chains until no tenant is loose. False if that takes too much work, or moves too much.
    fn settle(&mut self, to_beat: f64, limit: f64) -> bool {
        let (mut least, mut stale) = (f64::INFINITY, 0);
        loop {
            let loose = self.loose();
            if loose.is_empty() {
                self.state.send_home();
                return true;
            }
            if self.work() >= limit
                || self.state.moved_area() >= to_beat
                || self.state.drawings.mending.stop.is_due()
            {
                return false;
            }
            let burden = self.burden(&loose);
            (least, stale) = if burden < 0.99 * least { (burden, 0) } else { (least, stale + 1) };
            let (draw, failures) = (self.random.unit(), stale / loose.len() as u32);
            let first = loose[(draw * draw * loose.len() as f64) as usize];
            let may_lose = f64::from(if burden > MOST_RELAPSE * least { 0 } else { failures.min(LOSS.0) });
            let allowed = self.sizes[first].burden * (1.0 + may_lose * LOSS.1 * self.random.unit());
            self.state.mark();
            if !self.chain(first, &loose, failures, allowed) {
                self.state.take_back();
            }
        }
    }

    /// Whether it placed `first`, and left loose no more than the `allowed` burden.
    fn chain(&mut self, first: usize, bystanders: &[usize], failures: u32, mut allowed: f64) -> bool {
        let nudges = failures > 1 && self.random.unit() < NUDGING;
        let links =
            1 + self.random.below(LONGEST_CHAIN.min(1 + LINKS_PER_FAILURE * failures)) + u32::from(nudges);
        // Each with the place that it was pushed out of.
        let mut loose = vec![(first, Place::Home)];
        let mut placed = Vec::new();
        for link in 0..links {
            let (tenant, from) = loose.remove(0);
            let tries_near = link > 0 || failures.is_multiple_of(4) || (nudges && self.random.below(2) == 0);
            let starts = match (nudges, link) {
                (false, _) => Starts { from, near: tries_near.into(), jumps: JUMPS },
                (true, 0) => Starts { from, near: 3 * usize::from(tries_near), jumps: JUMPS / 3 },
                (true, _) => Starts { from, near: 3, jumps: JUMPS / 6 },
            };
            let Some(place) = self.cheapest(tenant, starts, &placed, nudges) else { return false };
            let pushed = self.in_the_way(tenant, place);
            let window = self.window(&pushed);
            for other in pushed {
                loose.push((other, self.state.places[other]));
                self.state.put(other, Place::Loose);
            }
            self.state.put(tenant, place);
            placed.push(tenant);

            loose.sort_by_key(|&(other, _)| self.largest_first(other));
            loose.retain(|&(other, _)| {
                let is_local = self.has_looked[other] && self.random.unit() >= FRESH_LOOK;
                !self.takes_vacancy(other, window.filter(|_| is_local))
            });
            for _ in (1..bystanders.len()).take(BYSTANDERS).filter(|_| window.is_some()) {
                let other = bystanders[self.random.below(bystanders.len() as u32) as usize];
                let waits = self.state.places[other] == Place::Loose && loose.iter().all(|it| it.0 != other);
                if waits && self.takes_vacancy(other, window) {
                    allowed += self.sizes[other].burden;
                }
            }
            let burden = self.burden(loose.iter().map(|(other, _)| other));
            if burden <= allowed && self.state.places[first] != Place::Loose {
                return true;
            }
            if burden > MELTED * allowed && loose.len() > 2 {
                break;
            }
        }
        false
    }

    fn takes_vacancy(&mut self, tenant: usize, window: Option<Window>) -> bool {
        let near = self.state.drawings.mending.tenants[tenant].offset;
        let found = seek::vacancy(&mut self.state, tenant, near, window);
        if window.is_none() {
            self.has_looked[tenant] = found.is_none();
        }
        found.map(|place| self.state.put(tenant, place)).is_some()
    }

    fn cheapest(&mut self, tenant: usize, starts: Starts, placed: &[usize], nudges: bool) -> Option<Place> {
        let Self { state, sizes, sweep, random, .. } = self;
        let (own, luck) = (sizes[tenant], Random::new(random.bits()));
        let prices = Prices { sizes, places: &state.places, own, placed, nudges, luck };
        let saving = if nudges { 0.0 } else { UNIT * PAINT_PRICE * own.area };
        Seeker { state, sweep, random, tenant, price: |other| prices.of(other) }
            .cheapest(starts, saving as i64)
    }

    fn in_the_way(&self, tenant: usize, place: Place) -> Vec<usize> {
        self.state.under(tenant, place).into_iter().map(|(other, _)| other as usize).collect()
    }

    /// Around some tenants of one bin.
    fn window(&self, tenants: &[usize]) -> Option<Window> {
        let placed =
            tenants.iter().filter_map(|&tenant| self.state.drawings.at(tenant, self.state.places[tenant]));
        placed.fold(None, |window: Option<Window>, (bin, footprint, at)| {
            let (low, high) = window.map_or((IVec2::MAX, IVec2::MIN), |window| (window.low, window.high));
            Some(Window { bin, low: low.min(at), high: high.max(at + footprint.size) })
        })
    }
}
