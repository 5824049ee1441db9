//! How awkward a set of faces is to pack, from sums that are quick to merge.

use std::sync::LazyLock;

use glam::DVec2;

use crate::geometry::turn_by;
use crate::random::Random;

/// Evenly spread, starting along X.
pub const DIRECTIONS: usize = 24;
pub static AXES: LazyLock<[DVec2; DIRECTIONS]> =
    LazyLock::new(|| std::array::from_fn(|index| turn_by(360.0 * index as f64 / DIRECTIONS as f64)));

/// A strand is this many times as long as the largest square crumb.
const STRAND: f64 = 4.0;

/// An area, and how far it reaches in each direction.
#[derive(Clone, Copy)]
pub struct Patch {
    pub area: f64,
    pub reach: [f32; DIRECTIONS],
}

impl Patch {
    pub const EMPTY: Self = Self { area: 0.0, reach: [f32::MIN; DIRECTIONS] };

    pub fn of(triangle: [DVec2; 3]) -> Self {
        let [a, b, c] = triangle;
        let reach = AXES.map(|axis| a.dot(axis).max(b.dot(axis)).max(c.dot(axis)) as f32);
        Self { area: (b - a).perp_dot(c - a).abs() / 2.0, reach }
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.reach.iter_mut().zip(other.reach).for_each(|(ours, theirs)| *ours = ours.max(theirs));
        Self { area: self.area + other.area, ..self }
    }

    /// It does not depend on how a face is split into triangles.
    pub fn middle(&self) -> DVec2 {
        AXES.iter().zip(self.reach).map(|(&axis, reach)| axis * f64::from(reach)).sum::<DVec2>() * 2.0
            / DIRECTIONS as f64
    }

    /// A strand is none, however thin.
    pub fn is_crumb(&self, least_area: f64) -> bool {
        self.area < least_area && self.size(0).length_squared() < STRAND * STRAND * least_area
    }

    /// Its box, when the direction of this index lies along X.
    pub fn size(&self, direction: usize) -> DVec2 {
        let width = |at: usize| self.reach[at % DIRECTIONS] + self.reach[(at + DIRECTIONS / 2) % DIRECTIONS];
        DVec2::new(width(direction).into(), width(direction + DIRECTIONS / 4).into())
    }

    /// The area of the polygon that has a side in each direction.
    fn hull(&self) -> f64 {
        let (reach, step) = (|at: usize| f64::from(self.reach[at % DIRECTIONS]), AXES[1]);
        let side =
            |at: usize| (reach(at + DIRECTIONS - 1) + reach(at + 1) - 2.0 * step.x * reach(at)) / step.y;
        (0..DIRECTIONS).map(|at| reach(at) * side(at)).sum::<f64>() / 2.0
    }
}

/// The tile that parts are to lie in, in their own units.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: DVec2,
    pub margin: f64,
    pub turns_quarters: bool,
    pub turns_freely: bool,
}

/// Areas that a part is likely to waste.
#[derive(Clone, Copy, Default)]
pub struct Waste {
    /// In the bays of its hull.
    bays: f64,
    /// Between its hull and its box.
    corners: f64,
    /// Around it, since large parts leave gaps that little else fills.
    bulk: f64,
    /// Above 0 if it does not fit the tile.
    pub excess: f64,
}

impl Room {
    pub fn waste(&self, patch: &Patch) -> Waste {
        let stances = if self.turns_freely { DIRECTIONS / 4 } else { 1 };
        let sizes = (0..stances).map(|direction| patch.size(direction));
        let size =
            sizes.min_by(|a, b| a.element_product().total_cmp(&b.element_product())).expect("it has one");
        let beyond = |size: DVec2| {
            let shares = size / self.size;
            // A step at the limit favours a cut that reaches it.
            DVec2::select(shares.cmpgt(DVec2::ONE), shares - 0.8, DVec2::ZERO).element_sum()
        };
        let turned = if self.turns_quarters { beyond(DVec2::new(size.y, size.x)) } else { f64::INFINITY };
        let hull = patch.hull().max(patch.area);
        Waste {
            bays: hull - patch.area,
            corners: (size.element_product() - hull).max(0.0),
            bulk: hull * size.max_element() / self.size.max_element(),
            excess: patch.area * beyond(size).min(turned),
        }
    }
}

impl Waste {
    pub fn less(self, other: Self) -> Self {
        Self {
            bays: self.bays - other.bays,
            corners: self.corners - other.corners,
            bulk: self.bulk - other.bulk,
            excess: self.excess - other.excess,
        }
    }
}

/// What each kind of waste counts for. Which is right depends on the other islands, so packs must tell.
#[derive(Clone, Copy, Debug)]
pub struct Taste {
    pub bays: f64,
    pub corners: f64,
    pub bulk: f64,
}

impl Taste {
    pub const USUAL: [Self; 3] = [
        Self { bays: 0.5, corners: 0.1, bulk: 0.3 },
        Self { bays: 0.15, corners: 0.05, bulk: 0.6 },
        Self { bays: 0.5, corners: 0.4, bulk: 0.1 },
    ];

    pub fn varied(self, random: &mut Random) -> Self {
        let mut factor = || libm::pow(2.5, 2.0 * random.unit() - 1.0);
        Self { bays: self.bays * factor(), corners: self.corners * factor(), bulk: self.bulk * factor() }
    }

    pub fn weigh(self, waste: Waste) -> f64 {
        self.bays * waste.bays + self.corners * waste.corners + self.bulk * waste.bulk
    }
}
