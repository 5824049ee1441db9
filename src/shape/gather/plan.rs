//! What decides an attempt: where each group grows from, and the order of the pieces.

use glam::DVec2;

use super::crowd::Crowd;
use crate::geometry::Bounds;
use crate::random::Random;

/// The most by which a step along one axis counts for more than one along the other.
const MOST_STRETCH: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Anchor {
    /// As shares of the board's sides.
    pub at: DVec2,
    /// What a step along each axis counts for. Unlike ones make the cluster a band.
    pub weights: DVec2,
}

#[derive(Clone)]
pub struct Plan {
    pub anchors: Vec<Anchor>,
    pub order: Vec<usize>,
    /// For each piece, the pose that it takes if that has room near enough.
    pub favourites: Vec<Option<u32>>,
}

impl Plan {
    /// Each group starts in a rectangle of its size, at the end that is furthest from the board's middle.
    pub fn first(crowd: &Crowd, random: &mut Random) -> Self {
        let mut groups: Vec<usize> = (0..crowd.group_cells.len()).collect();
        (1..groups.len()).for_each(|at| groups.swap(at, random.below(at as u32 + 1) as usize));
        let mut anchors = vec![Anchor { at: DVec2::ZERO, weights: DVec2::ONE }; groups.len()];
        let whole = Bounds { min: DVec2::ZERO, max: DVec2::ONE };
        share_out(&groups, &crowd.group_cells, whole, &mut anchors);
        let pieces = crowd.drawn.count();
        Self { anchors, order: (0..pieces).collect(), favourites: vec![None; pieces] }
    }

    /// With one or two changes. `missed` are the pieces that found no room, in order.
    pub fn varied(&self, crowd: &Crowd, missed: &[usize], random: &mut Random) -> Self {
        let mut plan = self.clone();
        let (groups, pieces) = (self.anchors.len() as u32, self.order.len());
        for _ in 0..1 + random.below(2) {
            // The first pieces decide most.
            let early = (random.unit() * random.unit() * pieces.min(40) as f64) as usize;
            let group = match missed.first().filter(|_| random.below(2) == 0) {
                Some(&piece) => crowd.groups[piece],
                None => random.below(groups) as usize,
            };
            let anchor = &mut plan.anchors[group];
            match random.below(10) {
                0 => {
                    anchor.at =
                        DVec2::new(random.unit(), random.unit()).map(|at| (1.5 * at - 0.25).clamp(0.0, 1.0))
                }
                1 | 2 => {
                    let step = DVec2::new(random.unit() - 0.5, random.unit() - 0.5) * random.unit() / 2.0;
                    anchor.at = (anchor.at + step).clamp(DVec2::ZERO, DVec2::ONE);
                }
                3 => {
                    let stretch = libm::pow(MOST_STRETCH, random.unit() - 0.5);
                    anchor.weights = DVec2::new(stretch, 1.0 / stretch);
                }
                4 => plan.anchors.swap(group, random.below(groups) as usize),
                5 | 6 => {
                    let poses = &crowd.drawn.sheet.pieces[self.order[early]];
                    let favourite = poses.start + random.below(poses.len() as u32 + 1);
                    plan.favourites[self.order[early]] = poses.contains(&favourite).then_some(favourite);
                }
                7 => plan.order.swap(early, (early + 1 + random.below(3) as usize).min(pieces - 1)),
                _ => {
                    for piece in missed.iter().take(1 + random.below(3) as usize) {
                        let at =
                            plan.order.iter().position(|other| other == piece).expect("it is in the order");
                        plan.order[random.below(at as u32 + 1) as usize..=at].rotate_right(1);
                    }
                }
            }
        }
        plan
    }
}

/// Halves the groups and the longer side, again and again.
fn share_out(groups: &[usize], cells: &[f64], area: Bounds, anchors: &mut [Anchor]) {
    let sum = |groups: &[usize]| groups.iter().map(|&group| cells[group]).sum::<f64>();
    if let [group] = *groups {
        let outwards = |axis: usize| match (area.min[axis] == 0.0, area.max[axis] == 1.0) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => area.centre()[axis],
        };
        let stretch =
            (area.size().y / area.size().x).sqrt().clamp(1.0 / MOST_STRETCH.sqrt(), MOST_STRETCH.sqrt());
        anchors[group] =
            Anchor { at: [0, 1].map(outwards).into(), weights: DVec2::new(stretch, 1.0 / stretch) };
        return;
    }
    let (low, high) = groups.split_at(groups.len() / 2);
    let axis = usize::from(area.size().y > area.size().x);
    let (mut lower, mut upper) = (area, area);
    lower.max[axis] = area.min[axis] + area.size()[axis] * sum(low) / sum(groups);
    upper.min[axis] = lower.max[axis];
    share_out(low, cells, lower, anchors);
    share_out(high, cells, upper, anchors);
}
