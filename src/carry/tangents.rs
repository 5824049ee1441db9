//! Re-expresses the vectors of a normal map, from the old UVs' tangent frames in the new UVs'.
//!
//! The frames are MikkTSpace's, on triangles. A corner's tangent is the mean of the directions of U
//! in the triangles round it, flattened against its normal and weighted by their angles there. A
//! renderer interpolates tangent and normal without normalising, and crosses them for the third axis.

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Redraw;

/// Tangents that differ by less have not turned, and their texels stay as they are.
const UNTURNED: f32 = 1e-4;

/// The position and the shading normal of each corner. A normal of zero is its triangle's own.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub positions: &'a [[f32; 3]],
    pub normals: &'a [[f32; 3]],
}

/// A triangle's tangents, each with the sign of its bitangent, as glTF has them.
pub type Tangents = [[f32; 4]; 3];

/// One triangle's frames at its corners. Pairs are the old and the new.
pub struct Frames {
    normals: [Vec3; 3],
    tangents: [[Vec3; 3]; 2],
    /// -1 where the UVs are mirrored.
    signs: [f32; 2],
}

impl Surface<'_> {
    pub fn frames(&self, redraw: &Redraw) -> Vec<Frames> {
        let mut frames: Vec<_> =
            redraw.triangles.par_iter().map(|corners| self.shares(redraw, corners)).collect();
        if let Some([old, new]) = redraw.tangents {
            for (frames, both) in frames.iter_mut().zip(old.iter().zip(new)) {
                let both = <[&Tangents; 2]>::from(both).map(|corners| corners.map(Vec4::from));
                frames.tangents = both.map(|corners| corners.map(|it| it.truncate().normalize_or_zero()));
                frames.signs = both.map(|[a, b, c]| (a.w + b.w + c.w).signum());
            }
            return frames;
        }
        // Each layout on its own, since the new one may have seams that the old one had not.
        let (old, new) = rayon::join(
            || self.tangents(redraw.triangles, redraw.old_uv, &frames, 0),
            || self.tangents(redraw.triangles, redraw.new_uv, &frames, 1),
        );
        for (frames, both) in frames.iter_mut().zip(old.into_iter().zip(new)) {
            frames.tangents = both.into();
        }
        frames
    }

    /// Adds up the shares of the corners that agree in position, normal, UV and winding.
    fn tangents(
        &self,
        triangles: &[[u32; 3]],
        uv: &[[f32; 2]],
        shares: &[Frames],
        age: usize,
    ) -> Vec<[Vec3; 3]> {
        let (mut numbers, mut sums) = (FxHashMap::default(), Vec::new());
        let mut sum_of = Vec::with_capacity(3 * shares.len());
        for (corners, frames) in triangles.iter().zip(shares) {
            for (nth, at) in corners.map(|corner| corner as usize).into_iter().enumerate() {
                let [u, v] = uv[at];
                let key = [self.positions[at], frames.normals[nth].into(), [u, v, frames.signs[age]]];
                let bits = key.map(|vector| vector.map(|value| (value + 0.0).to_bits()));
                let number = *numbers.entry(bits).or_insert_with(|| {
                    sums.push(Vec3::ZERO);
                    sums.len() - 1
                });
                sums[number] += frames.tangents[age][nth];
                sum_of.push(number);
            }
        }
        let by_triangle = sum_of.as_chunks::<3>().0.iter();
        by_triangle.map(|numbers| numbers.map(|number| sums[number].normalize_or_zero())).collect()
    }

    /// Frames whose tangents are only this triangle's share of each corner's.
    fn shares(&self, redraw: &Redraw, corners: &[u32; 3]) -> Frames {
        let at = corners.map(|corner| corner as usize);
        let points = at.map(|at| Vec3::from(self.positions[at]).as_dvec3());
        // In single precision, as in Cycles, where flat triangles share tangents only if these are equal.
        let [a, b, c] = points.map(|point| point.as_vec3());
        let flat = (b - a).cross(c - a).normalize_or_zero();
        let normals = at.map(|at| Vec3::from(self.normals[at]).normalize_or(flat).as_dvec3());
        let flattened =
            |vector: DVec3, nth: usize| vector.reject_from_normalized(normals[nth]).normalize_or_zero();
        let angles = [0, 1, 2].map(|nth| {
            let [a, b] = [1, 2].map(|ahead| flattened(points[(nth + ahead) % 3] - points[nth], nth));
            libm::acos(a.dot(b).clamp(-1.0, 1.0))
        });
        let [(old, old_sign), (new, new_sign)] = [redraw.old_uv, redraw.new_uv].map(|uv| {
            let [a, b, c] = at.map(|at| Vec2::from(uv[at]).as_dvec2());
            let area = (b - a).perp_dot(c - a);
            let along_u = ((points[1] - points[0]) * (c - a).y - (points[2] - points[0]) * (b - a).y) * area;
            let shares = [0, 1, 2].map(|nth| (flattened(along_u, nth) * angles[nth]).as_vec3());
            (shares, if area < 0.0 { -1.0 } else { 1.0 })
        });
        Frames { normals: normals.map(|it| it.as_vec3()), tangents: [old, new], signs: [old_sign, new_sign] }
    }
}

impl Frames {
    #[cfg(feature = "python")]
    pub fn new_tangents(&self) -> Tangents {
        self.tangents[1].map(|tangent| tangent.extend(self.signs[1]).into())
    }

    /// Turns the texels of a row, of which the first is centred on `start`. `points` are the
    /// triangle's corners in the same pixels. A texel outside it takes a frame from its edge.
    pub fn turn(&self, points: &[DVec2; 3], start: DVec2, green: f32, texels: &mut [Vec4]) {
        let [old, new] = self.tangents;
        if self.signs[0] == self.signs[1] && (0..3).all(|nth| old[nth].abs_diff_eq(new[nth], UNTURNED)) {
            return;
        }
        let to_weights = DMat2::from_cols(points[1] - points[0], points[2] - points[0]).inverse_or_zero();
        let weights = |it: DVec2, total: f64| DVec3::new(total - it.x - it.y, it.x, it.y).as_vec3();
        let (first, step) = (weights(to_weights * (start - points[0]), 1.0), weights(to_weights.x_axis, 0.0));
        turn_row(self, first, step, green, bytemuck::cast_slice_mut(texels));
    }
}

/// `first` and `step` are barycentric. The loop has no branch, so that it is vectorised.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn turn_row(frames: &Frames, first: Vec3, step: Vec3, green: f32, texels: &mut [[f32; 4]]) {
    const LANES: usize = 8;
    let [old_sign, new_sign] = frames.signs.map(|sign| sign * green);
    for (chunk, start) in texels.chunks_mut(LANES).zip((0..).step_by(LANES)) {
        let mut channels = [[0.0; LANES]; 3];
        for (lane, texel) in chunk.iter().enumerate() {
            (0..3).for_each(|channel| channels[channel][lane] = texel[channel]);
        }
        let [red, green, blue] = &mut channels;
        for lane in 0..LANES {
            let weights = (first + step * (start + lane as i32) as f32).max(Vec3::ZERO);
            let weights = weights * weights.element_sum().recip();
            let blend = |[a, b, c]: &[Vec3; 3]| a * weights.x + b * weights.y + c * weights.z;
            let (normal, old, new) =
                (blend(&frames.normals), blend(&frames.tangents[0]), blend(&frames.tangents[1]));

            let colour = Vec3::new(red[lane], green[lane], blue[lane]);
            let stored = colour * 2.0 - 1.0;
            let vector = old * stored.x + normal.cross(old) * (stored.y * old_sign) + normal * stored.z;
            // Cramer's rule, without the division, since only the direction is wanted.
            let side = normal.cross(new);
            let solved = Vec3::new(
                vector.dot(side.cross(normal)),
                vector.dot(side) * new_sign,
                vector.dot(new.cross(side)),
            );
            let to_length = (stored.length_squared() / solved.length_squared()).sqrt();
            let turned = solved * to_length;
            let turned = turned * (0.5 / turned.abs().max_element().max(1.0)) + 0.5;
            // A face with no area has no frame.
            [red[lane], green[lane], blue[lane]] = if to_length.is_finite() { turned } else { colour }.into();
        }
        for (lane, texel) in chunk.iter_mut().enumerate() {
            (0..3).for_each(|channel| texel[channel] = channels[channel][lane]);
        }
    }
}
