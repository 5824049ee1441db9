//! Turns a piece to its smallest box, or so that up on the model is up in the texture.

use glam::{DAffine2, DMat2, DVec2, DVec3};
use rayon::prelude::*;

use super::Assembly;
use crate::geometry::{QUARTER_TURNS, levelling_turn, smallest_box_turn};
use crate::message::Sentence;
use crate::options::{Orient, setting};
use crate::prepare::pieces::Scene;
use crate::problem::{Piece, Placement};
use crate::refusal::{Refusal, Result};

/// Areas or sides within this share of each other count as equal, so that float32's noise turns nothing.
const TIE: f64 = 1e-5;
/// An island is level if it rises less than this, on average, for each metre along its surface.
const LEVEL: f64 = 0.2;
/// A turn by less than this many radians is left out, so that an island that is upright keeps its pixels.
const LEAST_TURN: f64 = 1e-4;

pub fn require_positions(scene: &Scene) -> Result<()> {
    let mut meshes = scene.sources.iter().map(|source| &scene.meshes[source.mesh]);
    meshes.find(|mesh| mesh.positions.is_none()).map_or(Ok(()), |mesh| {
        let cause = Sentence::setting(setting!(orient = Orient::World));
        Err(Refusal::lacks(cause, "positions", mesh.name).remedy([setting!(orient = Orient::None)]))
    })
}

/// By piece.
pub fn straightenings(assembly: &Assembly, scene: &Scene, orient: Orient) -> Vec<DAffine2> {
    let ups = if orient == Orient::World { ups(assembly, scene) } else { Vec::new() };
    let straightening = |(index, piece): (usize, &Piece)| {
        let turn = match orient {
            _ if piece.locked => DVec2::X,
            Orient::World => Some(levelling_turn(-ups[index].perp()))
                .filter(|turn| turn.distance(DVec2::X) > LEAST_TURN)
                .unwrap_or(DVec2::X),
            _ => turn_for(piece, orient),
        };
        Placement::new(turn, -piece.bounds(turn).centre()).affine(1.0)
    };
    assembly.pieces.par_iter().enumerate().map(straightening).collect()
}

/// For each piece, the way in which its first island climbs along +Z. A level one goes by +Y, as a map
/// does, and one that does neither, such as a ring, has zero.
fn ups(assembly: &Assembly, scene: &Scene) -> Vec<DVec2> {
    // The way of Z and of Y, each weighted by the surface and its slope, and then that surface.
    let mut sums = vec![([DVec2::ZERO; 2], 0.0); assembly.pieces.len()];
    for (mesh, triangle, island) in scene.triangles() {
        let link = &assembly.links[island];
        let ([along, across], [a, b, c]) =
            (mesh.world_edges(triangle), mesh.triangles[triangle].map(|corner| mesh.point(corner)));
        let (edges, normal) = (link.to_piece.matrix2 * DMat2::from_cols(b - a, c - a), along.cross(across));
        if assembly.traits[link.piece as usize].island as usize != island || edges.determinant() == 0.0 {
            continue;
        }
        let (ways, surface) = &mut sums[link.piece as usize];
        for (way, axis) in ways.iter_mut().zip([DVec3::Z, DVec3::Y]) {
            let rise = edges.inverse().transpose() * DVec2::new(along.dot(axis), across.dot(axis));
            *way += rise.normalize_or_zero() * normal.cross(axis).length();
        }
        *surface += normal.length();
    }
    let up = |(ways, surface): ([DVec2; 2], f64)| ways.into_iter().find(|way| way.length() > LEVEL * surface);
    sums.into_iter().map(|sum| up(sum).unwrap_or_default()).collect()
}

/// The least turn that gives the piece its smallest box, lying the way that `orient` asks.
fn turn_for(piece: &Piece, orient: Orient) -> DVec2 {
    let (given, smallest) = (piece.bounds(DVec2::X).size(), smallest_box_turn(&piece.hull));
    let turned = piece.bounds(smallest).size();
    let gains = turned.element_product() < given.element_product() * (1.0 - TIE);
    let (straight, size) = if gains { (smallest, turned) } else { (DVec2::X, given) };
    let lies_as_asked = |quarters: &usize| {
        let (width, height) = (size[quarters % 2], size[1 - quarters % 2]);
        match orient {
            Orient::Horizontal => width >= height * (1.0 - TIE),
            Orient::Vertical => height >= width * (1.0 - TIE),
            Orient::None | Orient::Auto | Orient::World => true,
        }
    };
    let turns = (0..4).filter(lies_as_asked).map(|quarters| QUARTER_TURNS[quarters].rotate(straight));
    turns.min_by(|a, b| b.x.total_cmp(&a.x)).unwrap_or(straight)
}
