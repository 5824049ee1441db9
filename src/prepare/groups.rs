//! Sorts islands into groups.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use super::mesh::{Group, Mesh};
use super::pieces::Scene;
use crate::geometry::{Bounds, udim};
use crate::message::Sentence;
use crate::options::{GroupBy, GroupLayout, Options, setting};
use crate::refusal::{Refusal, Result};

const UNSORTED: u32 = u32::MAX;
/// Areas within this share count as equal, so that rounding does not move an island to another group.
const TIE: f64 = 1e-3;

pub struct Groups {
    /// Never `Auto`.
    pub by: GroupBy,
    pub layout: GroupLayout,
    /// Those that have islands, in order of name. Ungrouped islands are one group with no name.
    pub list: Vec<Group>,
    pub of_island: Vec<u32>,
    /// Islands whose faces are in several groups. Each goes with the one that has most of its area,
    /// or with the tile that its middle is in.
    pub straddlers: Vec<usize>,
}

impl Groups {
    pub fn of(scene: &Scene, options: &Options) -> Result<Self> {
        let is_tiled =
            || scene.triangles().any(|(mesh, triangle, _)| mesh.tiled.is_some_and(|tiled| tiled[triangle]));
        let may_be_tiled = options.tiles == 1 && scene.meshes.iter().any(|mesh| mesh.tiled.is_some());
        let (by, layout) = match options.group_by {
            GroupBy::Auto if may_be_tiled && is_tiled() => (GroupBy::Tile, GroupLayout::Tiles),
            GroupBy::Auto | GroupBy::None => (GroupBy::None, GroupLayout::Tiles),
            by => (by, options.group_layout),
        };
        Self::sorted(scene, by, layout)
    }

    pub fn sorted(scene: &Scene, by: GroupBy, layout: GroupLayout) -> Result<Self> {
        let (list, of_island, straddlers) = match by {
            GroupBy::Auto | GroupBy::None => (vec![Group::new("")], vec![0; scene.sources.len()], Vec::new()),
            GroupBy::Tile => {
                let numbers: Vec<u32> =
                    middles(scene).map(|middle| udim::number(udim::nearest(middle))).collect();
                let (used, of_island) = renumbered(&numbers);
                let own = |number: u32| if layout == GroupLayout::Tiles { vec![number] } else { Vec::new() };
                let group = |number: u32| Group { tiles: own(number), ..Group::new(number.to_string()) };
                (used.into_iter().map(group).collect(), of_island, across_tiles(scene))
            }
            _ => {
                let (all, of_mesh) = named(scene.meshes, by)?;
                let (labels, straddlers) = labels(scene, &of_mesh);
                let (used, of_island) = renumbered(&labels);
                (used.into_iter().map(|label| all[label as usize].clone()).collect(), of_island, straddlers)
            }
        };
        Ok(Self { by, layout, list, of_island, straddlers })
    }
}

/// Of each island. The parts of one have the same.
fn middles<'a>(scene: &'a Scene) -> impl Iterator<Item = DVec2> + 'a {
    let mut boxes: BTreeMap<u32, Bounds> = BTreeMap::new();
    for (island, &kin) in scene.kin.iter().enumerate().filter(|&(island, &kin)| island != kin as usize) {
        let known = boxes.get(&kin).copied().unwrap_or_else(|| scene.outline_uv(kin as usize).bounds());
        boxes.insert(
            kin,
            Bounds::of(scene.outline_uv(island).points.into_iter().chain([known.min, known.max])),
        );
    }
    scene
        .kin
        .iter()
        .map(move |kin| boxes.get(kin).map_or(scene.sources[*kin as usize].centre_uv, |whole| whole.centre()))
}

/// The islands whose triangles have their middles in several tiles.
fn across_tiles(scene: &Scene) -> Vec<usize> {
    let (mut tiles, mut found) = (vec![None; scene.sources.len()], BTreeSet::new());
    for (mesh, triangle, island) in scene.triangles() {
        let tile =
            udim::nearest(mesh.triangles[triangle].iter().map(|&at| mesh.point(at)).sum::<DVec2>() / 3.0);
        if *tiles[island].get_or_insert(tile) != tile && mesh.signed_uv_area(triangle) != 0.0 {
            found.insert(island);
        }
    }
    found.into_iter().collect()
}

/// The distinct values in order, and the index of each value among them.
fn renumbered(values: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut used = values.to_vec();
    used.sort_unstable();
    used.dedup();
    let indices = values.iter().map(|value| used.partition_point(|other| other < value) as u32).collect();
    (used, indices)
}

/// The groups of all meshes in order of name, and for each mesh, where those of its table are among them.
fn named(meshes: &[Mesh], by: GroupBy) -> Result<(Vec<Group>, Vec<Vec<u32>>)> {
    let table = |mesh: &Mesh| match (mesh.groups, by) {
        (Some(_), _) => Ok(mesh.group_table.to_vec()),
        (None, GroupBy::Object) => Ok(vec![Group::new(mesh.name)]),
        (None, _) if mesh.triangles.is_empty() => Ok(Vec::new()),
        (None, _) => Err(Refusal::lacks(Sentence::name("group_by"), "groups", mesh.name)
            .remedy([setting!(group_by = GroupBy::None)])),
    };
    let tables = meshes.iter().map(table).collect::<Result<Vec<_>>>()?;
    let mut by_name: BTreeMap<&str, Group> = BTreeMap::new();
    for group in tables.iter().flatten() {
        let known = by_name.entry(&group.name).or_insert_with(|| Group::new(&group.name));
        known.tiles.extend(&group.tiles);
        known.tiles.sort_unstable();
        known.tiles.dedup();
        known.texture_size = known.texture_size.max(group.texture_size);
    }
    let all: Vec<Group> = by_name.into_values().collect();
    let index = |group: &Group| all.partition_point(|other| other.name < group.name) as u32;
    let of_mesh = tables.iter().map(|table| table.iter().map(index).collect()).collect();
    Ok((all, of_mesh))
}

/// Each island's group, and the islands that have faces in several.
fn labels(scene: &Scene, of_mesh: &[Vec<u32>]) -> (Vec<u32>, Vec<usize>) {
    let label = |mesh: &Mesh, triangle: usize, island: usize| {
        of_mesh[scene.sources[island].mesh][mesh.groups.map_or(0, |groups| groups[triangle] as usize)]
    };
    let mut labels = vec![UNSORTED; scene.sources.len()];
    let mut areas: BTreeMap<usize, BTreeMap<u32, f64>> = BTreeMap::new();
    let of_kin =
        || scene.triangles().map(|(mesh, triangle, island)| (mesh, triangle, scene.kin[island] as usize));
    for (mesh, triangle, island) in of_kin() {
        let label = label(mesh, triangle, island);
        if ![UNSORTED, label].contains(&std::mem::replace(&mut labels[island], label)) {
            areas.entry(island).or_default();
        }
    }
    for (mesh, triangle, island) in of_kin() {
        if let Some(areas) = areas.get_mut(&island) {
            *areas.entry(label(mesh, triangle, island)).or_default() += mesh.signed_uv_area(triangle).abs();
        }
    }
    for (&island, areas) in &areas {
        let most = areas.values().copied().fold(0.0, f64::max);
        labels[island] =
            *areas.iter().find(|&(_, &area)| area >= most * (1.0 - TIE)).expect("it has faces").0;
    }
    (scene.kin.iter().map(|&kin| labels[kin as usize]).collect(), areas.into_keys().collect())
}
