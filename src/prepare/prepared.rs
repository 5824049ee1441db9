//! Everything that is known of a pack before its search.

use glam::{DVec2, IVec2, Vec2};

use super::assembly::Assembly;
use super::canvas::{self, Canvas};
use super::groups::Groups;
use super::pieces::Scene;
use crate::geometry::buckets::Buckets;
use crate::options::Options;
use crate::refusal::Result;
use crate::stop::Stop;
use crate::verify::shapes::Shapes;

pub struct Prepared<'a> {
    pub scene: &'a Scene<'a>,
    pub options: &'a Options,
    pub groups: Groups,
    pub assembly: Assembly<'a>,
    /// The islands of each piece.
    pub members: Buckets<u32>,
    pub canvases: Vec<Canvas>,
}

impl<'a> Prepared<'a> {
    /// The scene's pieces are in pixels of `base_px`.
    pub fn new(scene: &'a Scene<'a>, base_px: DVec2, options: &'a Options, stop: Stop) -> Result<Self> {
        let groups = Groups::of(scene, options)?;
        let assembly =
            Assembly::new(scene, &groups, base_px, &canvas::group_sizes_px(&groups, options), options, stop)?;
        let canvases = canvas::canvases(scene, &groups, &assembly, options)?;
        Ok(Self { scene, options, members: assembly.members(), groups, assembly, canvases })
    }

    /// Makes obstacles of the pieces that an update leaves where they are.
    pub fn leave(&mut self, stays: &[bool]) -> Result<()> {
        self.assembly.leave(stays, self.options);
        self.canvases = canvas::canvases(self.scene, &self.groups, &self.assembly, self.options)?;
        Ok(())
    }

    pub fn input_uv(&self) -> Vec<&'a [[f32; 2]]> {
        self.scene.meshes.iter().map(|mesh| mesh.uv).collect()
    }

    /// One shape for each of `pieces`, read from the float32 `uv` of each mesh. `to_px` gets each UV,
    /// and the whole tiles between its island and the stack.
    pub fn shapes(
        &self,
        pieces: &[u32],
        uv: &[&[[f32; 2]]],
        to_px: impl Fn(DVec2, IVec2) -> DVec2,
    ) -> Shapes {
        let islands = |piece: u32| self.members.get(piece as usize).iter().map(|&island| island as usize);
        let mut shapes = Shapes::default();
        let points = pieces
            .iter()
            .flat_map(|&piece| islands(piece))
            .map(|island| self.scene.sources[island].rings.closed_length());
        shapes.points.reserve_exact(points.sum());
        let to_px = &to_px;
        for &piece in pieces {
            let mut ring = shapes.ring_count();
            shapes.push(islands(piece).flat_map(|island| {
                let (source, link) = (&self.scene.sources[island], &self.assembly.links[island]);
                let point = move |&corner: &u32| {
                    to_px(Vec2::from(uv[source.mesh][corner as usize]).as_dvec2(), link.tiles)
                };
                source.rings.iter().map(move |ring| ring.iter().map(point))
            }));
            for island in islands(piece).filter(|_| self.options.allow_flip) {
                let end = ring + self.scene.sources[island].rings.iter().count();
                shapes.wind_anticlockwise(std::mem::replace(&mut ring, end)..end);
            }
        }
        shapes
    }

    /// The island that a piece is named by.
    pub fn island_of(&self, piece: u32) -> usize {
        self.assembly.traits[piece as usize].island as usize
    }
}
