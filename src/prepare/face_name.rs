//! Names a face so that a user can find it.

use super::pieces::Scene;
use crate::message::Sentence;

pub fn of_triangle(scene: &Scene, mesh: usize, triangle: u32) -> Sentence {
    Sentence::face("face", scene.meshes[mesh].face(triangle), scene.meshes[mesh].name)
}

pub fn of_island(scene: &Scene, island: usize) -> Sentence {
    of_triangle(scene, scene.sources[island].mesh, scene.sources[island].first_triangle)
}
