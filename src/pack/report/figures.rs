//! Adds up the report's figures.

use std::collections::BTreeSet;

use glam::{DMat2, DVec2};

use super::{Before, GroupReport, Report};
use crate::allocate::Packing;
use crate::geometry::udim;
use crate::options::GroupBy;
use crate::pack::apply::{Applied, IDENTITY};
use crate::prepare::assembly::density::Areas;
use crate::prepare::canvas;
use crate::prepare::prepared::Prepared;

#[derive(Clone, Default)]
struct Tally {
    islands: usize,
    /// The tiles that pieces were moved into, each with its canvas.
    tiles: BTreeSet<(usize, u32)>,
    /// In tiles, with each stack counted once.
    covered: f64,
    /// The islands' square pixels before and after, each with a little for those of no area.
    growth: DVec2,
    areas: Areas,
    areas_before: Areas,
}

impl Tally {
    fn add(mut self, other: &Self) -> Self {
        self.islands += other.islands;
        self.tiles.extend(&other.tiles);
        self.covered += other.covered;
        self.growth += other.growth;
        self.areas += other.areas;
        self.areas_before += other.areas_before;
        self
    }

    fn coverage(&self) -> f64 {
        (self.covered / self.tiles.len().max(1) as f64).min(1.0)
    }

    fn scale(&self) -> f64 {
        if self.growth.x > 0.0 { (self.growth.y / self.growth.x).sqrt() } else { 1.0 }
    }

    fn tile_numbers(&self) -> Vec<u32> {
        self.tiles.iter().map(|&(_, number)| number).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn tallies(prepared: &Prepared, packings: &[Packing], applied: &Applied) -> Vec<Tally> {
    let (assembly, groups) = (&prepared.assembly, &prepared.groups);
    let mut tallies = vec![Tally::default(); groups.list.len()];
    let mut filled: BTreeSet<(usize, u32)> = BTreeSet::new();
    for (canvas, packing) in packings.iter().enumerate() {
        for part in packing.parts.iter().flatten() {
            let tile = (canvas, udim::number(part.bin.tile));
            filled.insert(tile);
            for &piece in &part.pieces {
                tallies[assembly.traits[piece as usize].group as usize].tiles.insert(tile);
            }
        }
    }
    let moves: Vec<bool> = tallies.iter().map(|tally| !tally.tiles.is_empty()).collect();
    for (piece, traits) in assembly.traits.iter().enumerate() {
        let (tally, canvas) =
            (&mut tallies[traits.group as usize], canvas::of_group(groups, traits.group as usize));
        let uv_growth = |island: usize| {
            let [[a, b, _], [c, d, _]] = applied.transforms[island];
            DMat2::from_cols_array(&[a, b, c, d]).determinant().abs()
        };
        let home = traits.island as usize;
        let tile = (canvas, udim::number(udim::nearest(prepared.scene.sources[home].centre_uv)));
        // A pinned island in some other tile is no part of what was filled, unless its group has no other.
        if traits.stays && (!traits.pinned || filled.contains(&tile) || !moves[traits.group as usize]) {
            tally.tiles.insert(tile);
        }
        if !traits.pinned || tally.tiles.contains(&tile) {
            let uv_area =
                assembly.pieces[piece].area / assembly.links[home].to_piece.matrix2.determinant().abs();
            tally.covered += uv_area * uv_growth(home);
        }
        for island in prepared.members.get(piece).iter().map(|&island| island as usize) {
            let (facts, new_px) =
                (&assembly.facts[island], uv_growth(island) * packings[canvas].size_px.element_product());
            tally.islands += 1;
            tally.areas += Areas { px: facts.uv_area * new_px, metres: facts.world_area };
            let old_px = assembly.sizes_px[island].element_product();
            if traits.stays || !prepared.options.keep_layout {
                tally.areas_before += Areas { px: facts.uv_area * old_px, metres: facts.world_area };
            }
            if !traits.pinned {
                let weight = prepared.scene.pieces[island].area.max(1e-100);
                tally.growth += weight * DVec2::new(old_px, new_px);
            }
        }
    }
    tallies
}

impl Report {
    /// The caller adds the warnings, the device, the time and the smallest texture.
    pub(crate) fn of(
        prepared: &Prepared,
        before: &Before,
        packings: &[Packing],
        applied: &Applied,
        kept_input: bool,
    ) -> Self {
        let (scene, assembly, groups) = (prepared.scene, &prepared.assembly, &prepared.groups);
        let tallies = tallies(prepared, packings, applied);
        let whole = tallies.iter().fold(Tally::default(), Tally::add);
        let of_group = |(group, tally): (usize, &Tally)| GroupReport {
            name: groups.list[group].name.clone(),
            islands: tally.islands,
            tiles: tally.tile_numbers(),
            texture_size: packings[canvas::of_group(groups, group)].size_px.as_uvec2().into(),
            coverage: tally.coverage(),
            scale: tally.scale(),
            texel_density: tally.areas.density(),
        };
        let pieces = 0..assembly.pieces.len();
        Self {
            coverage: whole.coverage(),
            coverage_before: if kept_input { whole.coverage() } else { before.coverage },
            islands: whole.islands,
            stacks: pieces.clone().filter(|&piece| prepared.members.get(piece).len() > 1).count(),
            pinned_islands: pieces
                .filter(|&piece| assembly.traits[piece].pinned)
                .map(|piece| prepared.members.get(piece).len())
                .sum(),
            moved_islands: applied.transforms.iter().filter(|&&matrix| matrix != IDENTITY).count(),
            cut_islands: (0..)
                .zip(&scene.kin)
                .filter(|(island, kin)| island != *kin)
                .map(|(_, kin)| kin)
                .collect::<BTreeSet<_>>()
                .len(),
            new_seams: 0.0,
            tiles: whole.tile_numbers(),
            texel_density: whole.areas.density(),
            texel_density_before: whole.areas_before.density(),
            margin_px: prepared.options.raised_margin_px(),
            border_px: prepared.options.raised_border_px(),
            smallest_texture_size: None,
            groups: tallies.iter().enumerate().filter(|_| groups.by != GroupBy::None).map(of_group).collect(),
            device: "CPU",
            gpu: None,
            attempts: 0,
            rounds: 0,
            seconds: 0.0,
            texture_size: packings
                .iter()
                .fold(DVec2::ZERO, |most, packing| most.max(packing.size_px))
                .as_uvec2()
                .into(),
            scale: whole.scale(),
            least_gap_px: applied.least_gap_px,
            kept_input,
            capping_island: None,
            folded_islands: scene.sources.iter().filter(|source| source.folded).count(),
            zero_area_islands: scene.pieces.iter().filter(|piece| piece.area == 0.0).count(),
            zero_area_triangles: scene.flat_triangles,
            warnings: Vec::new(),
            messages: Vec::new(),
        }
    }
}
