//! Finds the islands that are mirrored, and the faces that are folded or without area.

use std::cell::OnceCell;

use glam::DVec2;

use super::findings::Findings;
use super::survey::Survey;
use crate::limits::SLACK;
use crate::prepare::stacks::Region;

/// A triangle is tried for lying on another at its middle, and this share of the way there from each corner.
const INSET: f64 = 0.01;

struct Triangle {
    corners: [DVec2; 3],
    /// Its least height in UV: below zero if it is clockwise, and zero if only rounding gives it any.
    height: f64,
}

impl Triangle {
    fn new(corners @ [a, b, c]: [DVec2; 3]) -> Self {
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
        let height = (b - a).perp_dot(c - a) / longest;
        Self {
            corners,
            height: if height.abs() > a.length() * f64::from(f32::EPSILON) { height } else { 0.0 },
        }
    }

    fn is_covered_twice(&self, island: &Region) -> bool {
        let middle = self.corners.iter().sum::<DVec2>() / 3.0;
        let probes = self.corners.map(|corner| corner.lerp(middle, INSET));
        self.height.abs() > SLACK && probes.into_iter().chain([middle]).any(|point| island.winding(point) > 1)
    }
}

pub fn judge(survey: &Survey, stacks: &[Vec<usize>], findings: &mut Findings) {
    let scene = &survey.scene;
    let triangle = |mesh: usize, at: usize| {
        Triangle::new(scene.meshes[mesh].triangles[at].map(|corner| scene.meshes[mesh].point(corner)))
    };
    let is_turned = |triangle: &Triangle, island: usize| {
        triangle.height.abs() > SLACK && (triangle.height < 0.0) != survey.facts[island].mirrored
    };
    let (mut has_area, mut has_turned) = (vec![false; survey.islands()], vec![false; survey.islands()]);
    for (mesh, islands) in scene.islands.iter().enumerate() {
        for (at, &island) in islands.iter().enumerate() {
            let (triangle, island) = (triangle(mesh, at), island as usize);
            has_area[island] |= triangle.height != 0.0;
            has_turned[island] |= is_turned(&triangle, island);
        }
    }
    let mut mirrored: Vec<bool> =
        survey.facts.iter().zip(has_area).map(|(facts, has)| facts.mirrored && has).collect();
    // Mirrored halves are what a stack is for.
    for stack in stacks.iter().filter(|stack| stack.iter().any(|&island| !survey.facts[island].mirrored)) {
        stack.iter().for_each(|&island| mirrored[island] = false);
    }
    findings.note_mirrored(survey, (0..mirrored.len()).filter(|&island| mirrored[island]).collect());

    let regions: Vec<OnceCell<Box<Region>>> = (0..survey.islands()).map(|_| OnceCell::new()).collect();
    let is_folded = |triangle: &Triangle, island: usize| {
        let region = || Box::new(Region::new(&scene.outline_uv(island), DVec2::ZERO));
        // An island can also wind onto itself with no face turned over.
        let winds = scene.sources[island].folded && !has_turned[island];
        is_turned(triangle, island)
            || (winds && triangle.is_covered_twice(regions[island].get_or_init(region)))
    };
    let (mut folded, mut flat) = (Vec::new(), Vec::new());
    for (index, (mesh, islands)) in scene.meshes.iter().zip(&scene.islands).enumerate() {
        let mut start = 0;
        while start < islands.len() {
            let in_face =
                (start..islands.len()).take_while(|&at| mesh.face(at as u32) == mesh.face(start as u32));
            let face = start..start + in_face.count();
            let is_flat = face.clone().all(|at| triangle(index, at).height == 0.0);
            if is_flat || face.clone().any(|at| is_folded(&triangle(index, at), islands[at] as usize)) {
                if is_flat { &mut flat } else { &mut folded }.push((index, start as u32));
                findings.culprits[index][face.clone()].fill(true);
            }
            start = face.end;
        }
    }
    findings.note_faces(survey, &folded, &flat);
}
