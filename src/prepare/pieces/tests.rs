use glam::DVec2;

use super::*;
use crate::geometry::signed_area;
use crate::random::Random;

/// The one piece that some triangles make, moved back to where they are, and whether it folds.
fn piece_of(uv: &[[f32; 2]], triangles: &[[u32; 3]]) -> (Piece, bool) {
    let meshes = [Mesh::new(uv, triangles)];
    let mut scene = Scene::new(&meshes, DVec2::ONE, |_| Ok(())).unwrap();
    assert_eq!(scene.pieces.len(), 1);
    let (mut piece, source) = (scene.pieces.remove(0), &scene.sources[0]);
    assert_eq!(piece.bounds(DVec2::X).centre(), DVec2::ZERO);
    piece.outline.points.iter_mut().for_each(|point| *point += source.centre_uv);
    (piece, source.folded)
}

/// The cells marked `#`, on shared corners.
fn cells(rows: &[&str]) -> Piece {
    let width = rows[0].len() as u32 + 1;
    let uv: Vec<_> =
        (0..width * (rows.len() as u32 + 1)).map(|at| [(at % width) as f32, (at / width) as f32]).collect();
    let filled =
        (0..).zip(rows).flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| y * width + x as u32));
    let triangles: Vec<_> =
        filled.flat_map(|at| [[at, at + 1, at + width + 1], [at, at + width, at + width + 1]]).collect();
    let (piece, folded) = piece_of(&uv, &triangles);
    assert!(!folded);
    piece
}

/// Each ring's point count and signed area, largest first.
fn summary(piece: &Piece) -> Vec<(usize, f64)> {
    let mut rings: Vec<_> = piece.outline.rings().map(|ring| (ring.len(), signed_area(ring))).collect();
    rings.sort_by(|a, b| b.1.total_cmp(&a.1));
    rings
}

#[test]
fn a_grid_is_its_four_corners() {
    assert_eq!(summary(&cells(&["###", "###"])), [(4, 6.0)]);
}

#[test]
fn a_hole_runs_clockwise() {
    let ring = cells(&["###", "#.#", "###"]);
    assert_eq!(summary(&ring), [(4, 9.0), (4, -1.0)]);
    assert_eq!(ring.area, 8.0);
}

#[test]
fn rings_that_meet_at_a_point_are_each_simple() {
    assert_eq!(summary(&cells(&["#.", ".#"])), [(4, 1.0), (4, 1.0)]);
    assert_eq!(summary(&cells(&["##.", "#.#", "###"])), [(6, 8.0), (4, -1.0)]);
}

#[test]
fn a_flat_triangle_is_a_line_only_where_nothing_else_covers_it() {
    let uv = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [1.0, 0.0], [3.0, 0.0], [1.0, -1.0]];
    let with = |more: &[[u32; 3]]| summary(&piece_of(&uv, &[&[[0, 1, 2]], more].concat()).0);
    assert_eq!(with(&[[0, 3, 1], [2, 2, 2], [1, 1, 2]]), [(3, 2.0)]);
    assert_eq!(with(&[[0, 1, 4]]), [(3, 2.0), (2, 0.0)]);
    assert_eq!(with(&[[0, 3, 1], [0, 5, 3], [3, 5, 1]]), [(3, 2.0), (3, 1.0)]);
}

#[test]
fn a_fold_counts_once() {
    let (piece, folded) =
        piece_of(&[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [1.0, 1.0]], &[[0, 1, 2], [1, 0, 3]]);
    assert!(folded);
    assert!((piece.area - 8.0).abs() < 0.01, "{}", piece.area);
}

#[test]
fn a_strip_that_comes_round_onto_itself_is_a_fold() {
    let around = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
    let uv: Vec<_> =
        (0..6).flat_map(|at| [1.0, 2.0].map(|radius| around[at % 4].map(|v: f32| v * radius))).collect();
    let strip = |at: u32| [[2 * at, 2 * at + 1, 2 * at + 3], [2 * at, 2 * at + 3, 2 * at + 2]];
    let (piece, folded) = piece_of(&uv, &(0..5).flat_map(strip).collect::<Vec<_>>());
    assert!(folded);
    assert!((piece.area - 12.0).abs() < 0.1, "{}", piece.area);
}

fn winding(outline: &Outline, point: DVec2) -> i32 {
    let swept: f64 = outline.edges().map(|[from, to]| (from - point).angle_to(to - point)).sum();
    (swept / std::f64::consts::TAU).round() as i32
}

/// Random triangles on a coarse lattice are often flat, doubled, folded or non-manifold.
#[test]
fn the_outline_of_any_tangle_covers_exactly_its_triangles() {
    for seed in 0..2000 {
        let mut random = Random::new(seed);
        let mut uv: Vec<[f32; 2]> = (0..9).map(|_| [0; 2].map(|_| random.below(4) as f32)).collect();
        uv[1] = [uv[0][0] + 1.0, uv[0][1]];
        let mut triangles = vec![[0, 1, random.below(9)]];
        for _ in 0..random.below(10) {
            let shared = triangles[random.below(triangles.len() as u32) as usize][random.below(3) as usize];
            triangles.push([shared, random.below(9), random.below(9)]);
        }
        let outline = piece_of(&uv, &triangles).0.outline;
        let mesh = Mesh::new(&uv, &triangles);
        let corners: Vec<_> =
            triangles.iter().map(|corners| corners.map(|corner| mesh.point(corner))).collect();

        for _ in 0..20 {
            let point = DVec2::new(random.unit(), random.unit()) * 4.0;
            let holds = |&&ring: &&[DVec2; 3]| winding(&Outline::from_rings([ring]), point) != 0;
            assert_eq!(winding(&outline, point), corners.iter().filter(holds).count() as i32, "seed {seed}");
        }
        for &[a, b, c] in &corners {
            for point in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)] {
                let on = |[from, to]: [DVec2; 2]| {
                    orientation(from, to, point).is_eq() && (from - point).dot(to - point) <= 0.0
                };
                assert!(outline.edges().any(on) || winding(&outline, point) > 0, "seed {seed}: {point}");
            }
        }
    }
}
