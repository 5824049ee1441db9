//! Names a face so that a user can find it.

use std::fmt;

use super::pieces::Scene;

pub struct FaceName<'a> {
    object: &'a str,
    face: u32,
}

impl<'a> FaceName<'a> {
    pub fn of_triangle(scene: &Scene<'a>, mesh: usize, triangle: u32) -> Self {
        Self { object: scene.meshes[mesh].name, face: scene.meshes[mesh].face(triangle) }
    }

    pub fn of_island(scene: &Scene<'a>, island: usize) -> Self {
        Self::of_triangle(scene, scene.sources[island].mesh, scene.sources[island].first_triangle)
    }
}

impl fmt::Display for FaceName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "face {} of \"{}\"", self.face, self.object)
    }
}
