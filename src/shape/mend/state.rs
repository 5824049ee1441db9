//! Where each tenant is, on floors that always agree with that.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::Moves;
use super::poses::{Drawings, Place};
use crate::problem::Placement;
use crate::shape::floor::{Floor, WALL};

pub struct State<'a> {
    pub drawings: &'a Drawings<'a>,
    pub floors: Vec<Floor>,
    pub places: Vec<Place>,
    /// The tenants that are not at home.
    pub away: BTreeSet<usize>,
    /// The place that each change since the last mark took a tenant from.
    journal: Vec<(usize, Place)>,
    pub work: u64,
}

impl<'a> State<'a> {
    pub fn new(drawings: &'a Drawings) -> Self {
        let tenants = drawings.mending.tenants;
        Self {
            drawings,
            floors: (0..drawings.is_open.len())
                .into_par_iter()
                .map(|bin| first_floor(drawings, bin))
                .collect(),
            places: tenants.iter().map(|it| if it.is_loose { Place::Loose } else { Place::Home }).collect(),
            away: (0..tenants.len()).filter(|&tenant| tenants[tenant].is_loose).collect(),
            journal: Vec::new(),
            work: 0,
        }
    }

    pub fn put(&mut self, tenant: usize, place: Place) {
        let before = std::mem::replace(&mut self.places[tenant], place);
        self.journal.push((tenant, before));
        if let Some((bin, footprint, at)) = self.drawings.at(tenant, before) {
            self.work += self.floors[bin].take(tenant as u32, footprint, at);
        }
        if let Some((bin, footprint, at)) = self.drawings.at(tenant, place) {
            self.work += self.floors[bin].put(tenant as u32, footprint, at);
        }
        _ = if place == Place::Home { self.away.remove(&tenant) } else { self.away.insert(tenant) };
    }

    pub fn mark(&mut self) {
        self.journal.clear();
        self.work += 100 + 4 * self.away.len() as u64;
    }

    /// Goes back to the last mark.
    pub fn take_back(&mut self) {
        let mut earliest = BTreeMap::new();
        self.journal.drain(..).for_each(|(tenant, place)| _ = earliest.entry(tenant).or_insert(place));
        earliest.into_iter().for_each(|(tenant, place)| self.put(tenant, place));
    }

    /// Goes back to the layout as it was.
    pub fn reset(&mut self) {
        let tenants = self.drawings.mending.tenants;
        for tenant in self.away.clone() {
            self.put(tenant, Place::Loose);
        }
        let home = (0..tenants.len())
            .filter(|&tenant| (self.places[tenant] == Place::Home) == tenants[tenant].is_loose);
        for tenant in home.collect::<Vec<_>>() {
            self.put(tenant, if tenants[tenant].is_loose { Place::Loose } else { Place::Home });
        }
        self.work += tenants.len() as u64;
    }

    /// The others that a tenant would overlap, with the cells. Between two at home, exact geometry has
    /// decided that.
    pub fn under(&self, tenant: usize, place: Place) -> Vec<(u32, u32)> {
        let Some((bin, footprint, at)) = self.drawings.at(tenant, place) else { return Vec::new() };
        let mut under = self.floors[bin].under(footprint, at);
        under.retain(|&(owner, _)| owner != WALL && owner as usize != tenant);
        if place == Place::Home {
            let clashes = self.drawings.mending.tenants[tenant].clashes;
            let is_home = |other: u32| self.places[other as usize] == Place::Home;
            under.retain(|&(owner, _)| !is_home(owner) || clashes.contains(&owner));
            for &other in clashes.iter().filter(|&&other| is_home(other)) {
                under.extend(under.iter().all(|&(owner, _)| owner != other).then_some((other, 1)));
            }
        }
        under
    }

    pub fn home_is_free(&mut self, tenant: usize) -> bool {
        let Some((_, footprint, _)) = self.drawings.at(tenant, Place::Home) else { return false };
        self.work += 3 * footprint.rows.len() as u64;
        self.under(tenant, Place::Home).is_empty()
    }

    /// Takes back the moves that later ones made needless.
    pub fn send_home(&mut self) {
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, self.away.len()) != count {
            for tenant in self.away.clone() {
                if self.home_is_free(tenant) {
                    self.put(tenant, Place::Home);
                }
            }
        }
    }

    pub fn moved_area(&self) -> f64 {
        self.away.iter().map(|&tenant| self.drawings.mending.tenants[tenant].piece.area).sum()
    }

    pub fn moves(&self) -> Moves {
        let moved = |(tenant, place): (usize, &Place)| match *place {
            Place::Moved { bin, pose, at } => {
                Some((bin, self.drawings.grid.placement(&self.drawings.poses(tenant)[pose], at)))
            }
            _ => None,
        };
        self.places.iter().enumerate().map(moved).collect()
    }
}

/// With the walls, and the tenants that are not loose.
fn first_floor(drawings: &Drawings, bin: usize) -> Floor {
    let Drawings { mending, grid, is_open, .. } = drawings;
    if !is_open[bin] {
        return Floor::new(IVec2::ZERO, &[]);
    }
    let lying = Placement::new(DVec2::X, DVec2::ZERO);
    let walls: Vec<_> = mending.obstacles[bin].iter().map(|outline| grid.draw(outline, lying)).collect();
    let settled =
        mending.tenants.iter().enumerate().filter(|(_, tenant)| tenant.bin == bin && !tenant.is_loose);
    let settled = settled.filter_map(|(tenant, _)| {
        drawings.at(tenant, Place::Home).map(|(_, footprint, at)| (tenant as u32, footprint, at))
    });
    let all = walls.iter().map(|(footprint, at)| (WALL, footprint, *at)).chain(settled);
    Floor::new(grid.size, &all.collect::<Vec<_>>())
}
