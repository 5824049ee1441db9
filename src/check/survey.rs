//! The islands of a layout, each in the pixels of its own texture.

use glam::DVec2;

use crate::options::{GroupBy, GroupLayout, Options};
use crate::prepare::assembly::density::Areas;
use crate::prepare::assembly::facts::{Facts, facts};
use crate::prepare::canvas;
use crate::prepare::groups::Groups;
use crate::prepare::mesh::Mesh;
use crate::prepare::pieces::Scene;
use crate::prepare::stacks::Lying;
use crate::problem::Piece;
use crate::refusal::Result;

pub struct Survey<'a> {
    pub scene: Scene<'a>,
    pub groups: Groups,
    /// By island.
    pub facts: Vec<Facts>,
    /// By group.
    sizes_px: Vec<DVec2>,
    /// Each tile is a texture of its own, whatever the material.
    all_tiled: bool,
}

impl<'a> Survey<'a> {
    pub fn new(meshes: &'a [Mesh<'a>], options: &Options) -> Result<Self> {
        let mut scene = Scene::new(meshes, DVec2::ONE, |_| Ok(()))?;
        let groups = Groups::of(&scene, options)?;
        let sizes_px = canvas::group_sizes_px(&groups, options);
        for (Piece { outline, hull, area, .. }, &group) in scene.pieces.iter_mut().zip(&groups.of_island) {
            let size_px = sizes_px[group as usize];
            outline.points.iter_mut().chain(hull).for_each(|point| *point *= size_px);
            *area *= size_px.element_product();
        }
        let all_tiled =
            options.tiles != 1 || (groups.by != GroupBy::None && groups.layout == GroupLayout::Tiles);
        Ok(Self { facts: facts(&scene, false), scene, groups, sizes_px, all_tiled })
    }

    pub fn islands(&self) -> usize {
        self.facts.len()
    }

    /// The group that an island stacks in. A copy that was offset has left its tile, but not that group.
    fn class(&self, island: usize) -> u32 {
        if self.groups.by == GroupBy::Tile { 0 } else { self.groups.of_island[island] }
    }

    /// Islands of different texture sets never meet.
    pub fn set(&self, island: usize) -> usize {
        canvas::of_group(&self.groups, self.class(island) as usize)
    }

    pub fn size_px(&self, island: usize) -> DVec2 {
        self.sizes_px[self.groups.of_island[island] as usize]
    }

    pub fn areas(&self, island: usize) -> Areas {
        let Facts { uv_area, world_area, .. } = self.facts[island];
        Areas { px: uv_area * self.size_px(island).element_product(), metres: world_area }
    }

    pub fn lying(&self, island: usize) -> Lying<'_> {
        Lying {
            piece: &self.scene.pieces[island],
            centre_px: self.scene.sources[island].centre_uv * self.size_px(island),
            class: self.class(island),
            tiled: self.all_tiled || self.facts[island].tiled,
        }
    }
}
