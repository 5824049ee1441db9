//! Finds the faces that are mirrored, folded or without area.

use super::SLACK;
use super::findings::Findings;
use super::survey::Survey;
use crate::mesh::Mesh;

/// A triangle's area in UV, below zero if it is mirrored, and its least height.
fn measure(mesh: &Mesh, corners: [u32; 3]) -> (f64, f64) {
    let [a, b, c] = corners.map(|corner| mesh.point(corner));
    let doubled = (b - a).perp_dot(c - a);
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
    (doubled / 2.0, doubled.abs() / longest.max(f64::MIN_POSITIVE))
}

/// The height that float32 can give to a triangle that is a line.
fn rounding(mesh: &Mesh, corners: [u32; 3]) -> f64 {
    mesh.point(corners[0]).length() * f64::from(f32::EPSILON)
}

pub fn judge(survey: &Survey, stacks: &[Vec<usize>], findings: &mut Findings) {
    let scene = &survey.scene;
    let mut areas = vec![0.0; survey.islands.len()];
    let mut has_turned = vec![[false; 2]; survey.islands.len()];
    for (mesh, islands) in scene.meshes.iter().zip(&scene.islands) {
        for (&corners, &island) in mesh.triangles.iter().zip(islands) {
            let (area, height) = measure(mesh, corners);
            if height > rounding(mesh, corners) {
                areas[island as usize] += area;
                has_turned[island as usize][usize::from(area < 0.0)] |= height > SLACK;
            }
        }
    }
    let mut mirrored: Vec<bool> = areas.iter().map(|&area| area < 0.0).collect();
    // Mirrored halves are what a stack is for.
    for stack in stacks.iter().filter(|stack| stack.iter().any(|&island| areas[island] > 0.0)) {
        stack.iter().for_each(|&island| mirrored[island] = false);
    }

    let (mut folded, mut flat) = (Vec::new(), Vec::new());
    for (index, (mesh, islands)) in scene.meshes.iter().zip(&scene.islands).enumerate() {
        let mut start = 0;
        while start < islands.len() {
            let face = mesh.face(start as u32);
            let triangles =
                start..start + (start..islands.len()).take_while(|&at| mesh.face(at as u32) == face).count();
            let (mut is_flat, mut is_folded) = (true, false);
            for at in triangles.clone() {
                let (corners, island) = (mesh.triangles[at], islands[at] as usize);
                let (area, height) = measure(mesh, corners);
                let has_area = height > rounding(mesh, corners);
                is_flat &= !has_area;
                is_folded |= has_area && height > SLACK && (area < 0.0) != (areas[island] < 0.0);
                // An island can also wind onto itself with no face turned over. Then all of it is shown.
                is_folded |= scene.sources[island].folded && has_turned[island] != [true; 2];
            }
            for (faces, applies) in [(&mut flat, is_flat), (&mut folded, is_folded)] {
                if applies {
                    faces.push((index, start as u32));
                    findings.culprits[index][triangles.clone()].fill(true);
                }
            }
            start = triangles.end;
        }
    }
    findings.note_mirrored(survey, (0..mirrored.len()).filter(|&island| mirrored[island]).collect());
    findings.note_faces(survey, &folded, &flat);
}
