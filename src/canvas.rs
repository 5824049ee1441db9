//! The textures that a pack fills: their sizes, their groups, and what is in them already.

use glam::{DVec2, IVec2, UVec2};

use crate::assembly::Assembly;
use crate::error::{Error, Result};
use crate::groups::Groups;
use crate::islands::UNSELECTED;
use crate::mesh::Mesh;
use crate::model::Outline;
use crate::options::{Avoid, GroupLayout, Options, ScaleMode};
use crate::pieces::Scene;
use crate::udim;

/// One group's claim on a canvas.
#[derive(Clone)]
pub struct Claim {
    pub group: usize,
    pub name: String,
    /// Those that move.
    pub pieces: Vec<u32>,
    /// The tiles that it was given, if any.
    pub tiles: Vec<IVec2>,
}

impl Claim {
    /// Names its islands within a sentence.
    pub fn islands(&self) -> String {
        if self.name.is_empty() { "the islands".into() } else { format!("the islands of \"{}\"", self.name) }
    }
}

/// One texture, of any number of tiles.
#[derive(Clone)]
pub struct Canvas {
    pub size_px: DVec2,
    /// Whether it is to be the smallest that holds its pieces, rather than of that size.
    pub is_sized_to_fit: bool,
    pub claims: Vec<Claim>,
    /// Whether its groups share tiles.
    pub has_regions: bool,
    /// The islands that stay, in UV.
    pub obstacles: Vec<Outline>,
    /// How many tiles away the farthest island of a stack will lie.
    pub stack_reach: i32,
}

/// Each group's texture size, or the default where none is known.
pub fn group_sizes_px(groups: &Groups, options: &Options) -> Vec<DVec2> {
    let size = |group: usize| {
        let texture_size = given_size(groups, group, options);
        UVec2::from(Options { texture_size, ..options.clone() }.texture_px()).as_dvec2()
    };
    (0..groups.list.len()).map(size).collect()
}

fn given_size(groups: &Groups, group: usize, options: &Options) -> [u32; 2] {
    let own =
        if groups.layout == GroupLayout::TextureSets { groups.list[group].texture_size } else { [0; 2] };
    [0, 1].map(|side| if options.texture_size[side] > 0 { options.texture_size[side] } else { own[side] })
}

/// The canvas that a group is packed on.
pub fn of_group(groups: &Groups, group: usize) -> usize {
    if groups.layout == GroupLayout::TextureSets { group } else { 0 }
}

pub fn canvases(
    scene: &Scene,
    groups: &Groups,
    assembly: &Assembly,
    options: &Options,
) -> Result<Vec<Canvas>> {
    let are_sets = groups.layout == GroupLayout::TextureSets;
    let has_regions = groups.layout == GroupLayout::Regions;
    let has_sources = assembly.facts.iter().any(|facts| facts.source.is_some());
    let may_choose_size = has_sources || (are_sets && options.scale_mode == ScaleMode::Density);
    let sizes_px = group_sizes_px(groups, options);
    let blank = |group: usize| Canvas {
        size_px: sizes_px[group],
        is_sized_to_fit: may_choose_size && given_size(groups, group, options) == [0; 2],
        claims: Vec::new(),
        has_regions,
        obstacles: Vec::new(),
        stack_reach: 0,
    };
    let mut canvases: Vec<Canvas> = (0..if are_sets { groups.list.len() } else { 1 }).map(blank).collect();

    let mut claims: Vec<Claim> = (groups.list.iter().enumerate())
        .map(|(group, given)| {
            let tiles = given.tiles.iter().filter(|_| !has_regions).copied().map(udim::tile).collect();
            Claim { group, name: given.name.clone(), pieces: Vec::new(), tiles }
        })
        .collect();
    for (traits, piece) in assembly.traits.iter().zip(0..).filter(|(traits, _)| !traits.pinned) {
        claims[traits.group as usize].pieces.push(piece);
    }
    claims.into_iter().for_each(|claim| canvases[of_group(groups, claim.group)].claims.push(claim));
    canvases.iter().try_for_each(check_tiles)?;

    for (island, link) in assembly.links.iter().enumerate() {
        let traits = assembly.traits[link.piece as usize];
        let canvas = &mut canvases[of_group(groups, traits.group as usize)];
        if traits.pinned {
            canvas.obstacles.push(scene.outline_uv(island));
        } else {
            canvas.stack_reach = canvas.stack_reach.max(link.tiles.abs().max_element());
        }
    }
    if options.avoid != Avoid::None {
        add_unselected(&mut canvases, scene, groups, options.avoid)?;
    }
    Ok(canvases)
}

fn check_tiles(canvas: &Canvas) -> Result<()> {
    let mut given: Vec<(u32, &str)> = canvas
        .claims
        .iter()
        .flat_map(|claim| claim.tiles.iter().map(|&tile| (udim::number(tile), &*claim.name)))
        .collect();
    given.sort_unstable();
    match given.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(&[(tile, one), (_, other)]) => Err(Error::Conflict {
            settings: "The tiles of two groups",
            reason: format!("\"{one}\" and \"{other}\" were both given {tile}"),
        }),
        _ => Ok(()),
    }
}

fn add_unselected(canvases: &mut [Canvas], scene: &Scene, groups: &Groups, avoid: Avoid) -> Result<()> {
    let in_the_way = |(mesh, islands): (&Mesh, &Vec<u32>)| -> Vec<bool> {
        let is_seen =
            |triangle: usize| avoid == Avoid::All || !mesh.hidden.is_some_and(|hidden| hidden[triangle]);
        (0..islands.len()).map(|triangle| islands[triangle] == UNSELECTED && is_seen(triangle)).collect()
    };
    let wanted: Vec<Vec<bool>> = scene.meshes.iter().zip(&scene.islands).map(in_the_way).collect();
    let meshes: Vec<Mesh> = (scene.meshes.iter().zip(&wanted))
        .filter(|(_, wanted)| wanted.contains(&true))
        .map(|(mesh, wanted)| Mesh { selected: Some(wanted), ..*mesh })
        .collect();
    let others = Scene::unchecked(&meshes, DVec2::ONE);
    let islands = 0..others.sources.len();
    if groups.layout != GroupLayout::TextureSets {
        canvases[0].obstacles.extend(islands.map(|island| others.outline_uv(island)));
        return Ok(());
    }
    let theirs = Groups::sorted(&others, groups.by, groups.layout)?;
    for island in islands {
        let name = &theirs.list[theirs.of_island[island] as usize].name;
        if let Ok(group) = groups.list.binary_search_by(|group| group.name.cmp(name)) {
            canvases[group].obstacles.push(others.outline_uv(island));
        }
    }
    Ok(())
}
