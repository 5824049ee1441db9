//! A mesh as the caller gives it, and the checks that it must pass.

use glam::{DVec2, Vec2};

use crate::error::{Error, Result};
use crate::limits;

/// Triangles with UVs. A *corner* is an entry of `uv`; triangles that share one are never parted.
///
/// Make one with [`Mesh::new`], then set whichever other fields you have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mesh<'a> {
    /// Names the mesh in errors and warnings.
    pub name: &'a str,
    /// The UV of each corner.
    pub uv: &'a [[f32; 2]],
    /// The three corners of each triangle.
    pub triangles: &'a [[u32; 3]],
    /// The vertex of each corner. Triangles join across an edge with the same vertices and UVs.
    pub vertices: Option<&'a [u32]>,
    /// The position of each vertex, or of each corner if there are no `vertices`. With positions,
    /// an island stays whole where its vertices were split, as at the hard edges of a glTF file.
    pub positions: Option<&'a [[f32; 3]]>,
    /// The face of each triangle, for messages.
    pub faces: Option<&'a [u32]>,
    /// Whether each triangle is selected. Only islands with a selected triangle are packed.
    pub selected: Option<&'a [bool]>,
    /// The material of each triangle, numbered alike in all meshes, for the warning that packed
    /// islands lie over unselected ones.
    pub materials: Option<&'a [u32]>,
}

impl<'a> Mesh<'a> {
    /// A mesh named "mesh", all of which is selected.
    pub fn new(uv: &'a [[f32; 2]], triangles: &'a [[u32; 3]]) -> Self {
        Self {
            name: "mesh",
            uv,
            triangles,
            vertices: None,
            positions: None,
            faces: None,
            selected: None,
            materials: None,
        }
    }

    pub(crate) fn point(&self, corner: u32) -> DVec2 {
        Vec2::from(self.uv[corner as usize]).as_dvec2()
    }

    /// A number that two corners share exactly when their UVs are equal.
    pub(crate) fn uv_key(&self, corner: u32) -> u64 {
        // Adding zero turns -0 into 0.
        let [u, v] = self.uv[corner as usize].map(|value| u64::from((value + 0.0).to_bits()));
        u << 32 | v
    }

    pub(crate) fn vertex(&self, corner: u32) -> u32 {
        self.vertices.map_or(corner, |vertices| vertices[corner as usize])
    }

    pub(crate) fn face(&self, triangle: u32) -> u32 {
        self.faces.map_or(triangle, |faces| faces[triangle as usize])
    }

    pub(crate) fn material(&self, triangle: usize) -> u32 {
        self.materials.map_or(0, |materials| materials[triangle])
    }

    /// After this, every index is in range and every UV in use is finite.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_lengths()?;
        self.check_indices()?;
        let is_finite = |uv: &[f32; 2]| uv[0].is_finite() & uv[1].is_finite();
        if self.uv.iter().fold(true, |all, uv| all & is_finite(uv)) {
            return Ok(());
        }
        let is_broken = |corners: &[u32; 3]| corners.iter().any(|&at| !is_finite(&self.uv[at as usize]));
        self.triangles.iter().position(is_broken).map_or(Ok(()), |triangle| {
            Err(Error::NotFinite { object: self.name.into(), face: self.face(triangle as u32) })
        })
    }

    fn check_lengths(&self) -> Result<()> {
        let (corners, triangles) = ((self.uv.len(), "corners"), (self.triangles.len(), "triangles"));
        let corner_positions = self.positions.filter(|_| self.vertices.is_none());
        for (array, length, (expected, each)) in [
            ("vertices", self.vertices.map(<[_]>::len), corners),
            ("positions", corner_positions.map(<[_]>::len), corners),
            ("faces", self.faces.map(<[_]>::len), triangles),
            ("selected", self.selected.map(<[_]>::len), triangles),
            ("materials", self.materials.map(<[_]>::len), triangles),
        ] {
            if let Some(length) = length.filter(|&length| length != expected) {
                return Err(self.invalid(format!("{array} has {length} entries for {expected} {each}")));
            }
        }
        Ok(())
    }

    fn check_indices(&self) -> Result<()> {
        let corners = self.uv.len();
        if let Some(at) = first_beyond(self.triangles.as_flattened(), corners) {
            return Err(self.invalid(format!("triangle {} uses a corner outside the {corners} UVs", at / 3)));
        }
        let vertices = self.positions.map_or(limits::CORNERS, <[_]>::len);
        match first_beyond(self.vertices.unwrap_or_default(), vertices) {
            Some(at) => Err(self.invalid(format!("corner {at} uses a vertex outside the first {vertices}"))),
            None => Ok(()),
        }
    }

    fn invalid(&self, problem: String) -> Error {
        Error::InvalidMesh { object: self.name.into(), problem }
    }
}

fn first_beyond(indices: &[u32], count: usize) -> Option<usize> {
    // The maximum vectorises, and the search does not.
    let largest = indices.iter().fold(0, |largest, &index| largest.max(index));
    if (largest as usize) < count { None } else { indices.iter().position(|&index| index as usize >= count) }
}
