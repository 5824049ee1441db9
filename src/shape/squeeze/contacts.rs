//! Finds where pieces come near each other or the border, and how each gap changes as they move.

use bytemuck::Zeroable;
use glam::{DVec2, IVec2, Vec2};

use super::bodies::Bodies;
use crate::geometry::buckets::Buckets;
use crate::geometry::mirror_if;
use crate::problem::{Frame, Layout};

/// A corner is left out when one of its own edges leans towards the other piece by more than this
/// cosine, since a nearer contact then exists. More keeps spare contacts; less lets pieces slip.
const LEAN: f64 = 0.3;

/// One gap, as a linear function of small moves.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The second is the count of pieces for the border and the obstacles, which never move.
    pub pieces: [u32; 2],
    /// The way that the first piece moves to widen the gap.
    pub normal: Vec2,
    /// What the gap gains as each piece's rim turns by a pixel.
    pub levers: [f32; 2],
    /// What it gains as the scale grows by a pixel over the frame's longer side.
    pub swell: f32,
    /// The gap less the margin, or less the border.
    pub slack: f32,
}

/// An edge in float32, which is enough to tell that it is too far away.
#[derive(Clone, Copy, Zeroable)]
struct RoughEdge {
    from: Vec2,
    along: Vec2,
    inverse_length_squared: f32,
    piece: u32,
}

impl RoughEdge {
    #[inline(always)]
    fn distance_squared(&self, point: Vec2) -> f32 {
        let offset = point - self.from;
        (offset - self.along * (offset.dot(self.along) * self.inverse_length_squared).clamp(0.0, 1.0))
            .length_squared()
    }
}

/// Edges by square bucket, each in every bucket that has a point within reach of it.
#[derive(Default)]
struct EdgeGrid {
    side: f64,
    count: IVec2,
    edges: Buckets<u32>,
    pending: Vec<(u32, u32)>,
}

impl EdgeGrid {
    fn of(&self, point: DVec2) -> IVec2 {
        (point * (1.0 / self.side)).as_ivec2().clamp(IVec2::ZERO, self.count - 1)
    }

    fn fill(&mut self, bodies: &Bodies, corners: &[DVec2], size: DVec2, reach: f64) {
        self.side = (size.element_product() / corners.len() as f64).sqrt().max(1.5 * reach);
        self.count = (size / self.side).as_ivec2() + 1;
        self.pending.clear();
        for (edge, (&from, corner)) in corners.iter().zip(&bodies.corners).enumerate() {
            let to = corners[corner.next as usize];
            let (first, last) = (self.of(from.min(to) - reach), self.of(from.max(to) + reach));
            let along = to - from;
            let is_diagonal = (last - first).min_element() > 1 && along.y != 0.0;
            for row in first.y..=last.y {
                let mut columns = first.x..=last.x;
                if is_diagonal {
                    let x_at = |y: f64| from.x + along.x * ((y - from.y) / along.y).clamp(0.0, 1.0);
                    let (a, b) = (
                        x_at(f64::from(row) * self.side - reach),
                        x_at(f64::from(row + 1) * self.side + reach),
                    );
                    columns =
                        self.of(DVec2::splat(a.min(b) - reach)).x..=self.of(DVec2::splat(a.max(b) + reach)).x;
                }
                self.pending
                    .extend(columns.map(|column| ((row * self.count.x + column) as u32, edge as u32)));
            }
        }
        self.edges = Buckets::new(self.count.element_product() as usize, self.pending.iter().copied());
    }

    fn near(&self, point: DVec2) -> &[u32] {
        let cell = self.of(point);
        self.edges.get((cell.y * self.count.x + cell.x) as usize)
    }
}

pub struct Crossed;

fn cross(a: [DVec2; 2], b: [DVec2; 2]) -> bool {
    let straddles = |line: [DVec2; 2], ends: [DVec2; 2]| {
        let [first, second] = ends.map(|end| (line[1] - line[0]).perp_dot(end - line[0]));
        first * second < 0.0
    };
    straddles(b, a) && straddles(a, b)
}

/// Keeps its memory from one search to the next.
#[derive(Default)]
pub struct ContactFinder {
    corners: Vec<DVec2>,
    grid: EdgeGrid,
    rough: Vec<RoughEdge>,
    near: Vec<u32>,
    pub contacts: Vec<Contact>,
    /// Pieces that are no longer in the layout, in order.
    pub absent: Vec<u32>,
}

impl ContactFinder {
    /// Finds the gaps with less than `skin` pixels of slack, unless two outlines have just crossed.
    pub fn find(
        &mut self,
        bodies: &Bodies,
        frame: &Frame,
        layout: &Layout,
        skin: f64,
    ) -> Result<(), Crossed> {
        let error = bodies.error * layout.scale;
        let frame = &Frame { margin: frame.margin + 2.0 * error, border: frame.border + error, ..*frame };
        let placement = |piece: u32| layout.placements.get(piece as usize);
        self.corners.clear();
        self.corners.extend(bodies.corners.iter().map(|corner| {
            placement(corner.piece).map_or(corner.at, |placed| placed.apply(layout.scale, corner.at))
        }));
        let (corners, reach) = (&self.corners, frame.margin + skin);
        self.grid.fill(bodies, corners, frame.size, reach);
        self.contacts.clear();
        self.rough.clear();
        self.rough.extend(corners.iter().zip(&bodies.corners).map(|(&from, corner)| {
            let along = (corners[corner.next as usize] - from).as_vec2();
            RoughEdge {
                from: from.as_vec2(),
                along,
                inverse_length_squared: 1.0 / (along.length_squared() + 1e-20),
                piece: corner.piece,
            }
        }));
        let rough_reach = (reach + 1e-6 * frame.size.max_element()) as f32;

        let border = layout.placements.len() as u32;
        let mut add = |mut pieces: [u32; 2], mut points: [DVec2; 2], mut normal: DVec2, slack: f64| {
            if pieces[0] == border {
                (pieces, points, normal) = ([pieces[1], border], [points[1], points[0]], -normal);
            }
            let (mut levers, mut swell) = ([0.0; 2], 0.0);
            for (side, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| pieces[side] != border)
            {
                let piece = pieces[side] as usize;
                let arm = (points[side] - layout.placements[piece].offset) * sign;
                if bodies.may_turn(piece) {
                    levers[side] = (arm.perp_dot(normal) / bodies.rim(piece, layout.scale)) as f32;
                }
                swell += arm.dot(normal) / frame.size.max_element();
            }
            self.contacts.push(Contact {
                pieces,
                normal: normal.as_vec2(),
                levers,
                swell: swell as f32,
                slack: slack as f32,
            });
        };
        let is_absent = |piece: u32| self.absent.binary_search(&piece).is_ok();
        let faces = |index: usize, direction: DVec2| {
            let corner = &bodies.corners[index];
            let local = placement(corner.piece).map_or(direction, |placed| {
                mirror_if(placed.mirrored, (placed.turn * DVec2::new(1.0, -1.0)).rotate(direction))
            });
            let local = local.as_vec2();
            corner.arms.iter().all(|arm| f64::from(arm.dot(local)) <= LEAN)
        };

        for (index, (&point, corner)) in corners.iter().zip(&bodies.corners).enumerate() {
            if is_absent(corner.piece) {
                continue;
            }
            let (low, high) = (point - frame.border, frame.size - frame.border - point);
            if low.min(high).min_element() < skin && corner.piece != border {
                for (slack, normal) in
                    [(low.x, DVec2::X), (low.y, DVec2::Y), (high.x, DVec2::NEG_X), (high.y, DVec2::NEG_Y)]
                {
                    if slack < skin && faces(index, -normal) {
                        add([corner.piece, border], [point; 2], normal, slack);
                    }
                }
            }
            // Sifting without branches is quicker than skipping, as no pattern tells which edges pass.
            let (bucket, mut count) = (self.grid.near(point), 0);
            self.near.resize(self.near.len().max(bucket.len()), 0);
            for &edge in bucket {
                let rough = &self.rough[edge as usize];
                self.near[count] = edge;
                count += usize::from(
                    (rough.piece != corner.piece)
                        & (rough.distance_squared(point.as_vec2()) < rough_reach * rough_reach),
                );
            }
            for &edge in &self.near[..count] {
                let other = &bodies.corners[edge as usize];
                let (from, along) =
                    (corners[edge as usize], corners[other.next as usize] - corners[edge as usize]);
                let (ahead, length) = ((point - from).dot(along), along.length_squared());

                let nearest = if ahead <= 0.0 { from } else { from + along * (ahead / length).min(1.0) };
                let squared = point.distance_squared(nearest);
                if squared >= reach * reach || is_absent(other.piece) {
                    continue;
                }
                let ends = [corner.previous, corner.next].map(|end| corners[end as usize]);
                if ends.into_iter().any(|end| cross([point, end], [from, from + along])) {
                    return Err(Crossed);
                }
                // Beyond an edge's end, the next edge has the contact. Two corners meet once.
                if (ahead >= length && length > 0.0) || (ahead <= 0.0 && other.piece < corner.piece) {
                    continue;
                }
                let distance = squared.sqrt();
                let normal = (point - nearest) / distance.max(f64::MIN_POSITIVE);
                if faces(index, -normal) && (ahead > 0.0 || faces(edge as usize, normal)) {
                    add([corner.piece, other.piece], [point, nearest], normal, distance - frame.margin);
                }
            }
        }
        Ok(())
    }
}
