//! What a check found: one sentence for each kind of culprit, their counts, and their triangles.

use std::collections::BTreeSet;

use super::survey::Survey;
use crate::prepare::face_name::FaceName;
use crate::prepare::mesh::Mesh;

/// Culprits named in one sentence. More would not fit in a message.
const EXAMPLES: usize = 3;

#[derive(Debug, Default, pyo3::IntoPyObject)]
pub struct Counts {
    overlapping_islands: usize,
    short_gap_islands: usize,
    short_border_islands: usize,
    crossing_islands: usize,
    mirrored_islands: usize,
    folded_faces: usize,
    zero_area_faces: usize,
    uneven_islands: usize,
    loosely_stacked_islands: usize,
}

/// All the islands that clash in one way, and some pairs of them with their distances.
#[derive(Default)]
pub struct Clash {
    pub islands: BTreeSet<usize>,
    pub pairs: Vec<([usize; 2], f64)>,
}

#[derive(Default)]
pub struct Findings {
    pub counts: Counts,
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// For each mesh, whether each triangle is a culprit.
    pub culprits: Vec<Vec<bool>>,
    islands: Vec<usize>,
    uneven: Vec<usize>,
}

impl Findings {
    pub fn new(meshes: &[Mesh]) -> Self {
        Self {
            culprits: meshes.iter().map(|mesh| vec![false; mesh.triangles.len()]).collect(),
            ..Self::default()
        }
    }

    pub fn note_overlaps(&mut self, survey: &Survey, Clash { islands, pairs }: Clash, has_stacks: bool) {
        let examples =
            pairs.iter().map(|&([a, b], _)| format!("{} with {}", name(survey, a), name(survey, b)));
        let advice = if has_stacks { ". If those that match are meant to, set Stacks to Keep" } else { "" };
        let fault = sentence(islands.len(), ["island overlaps", "islands overlap"], "", examples);
        self.faults.extend(fault.map(|fault| fault + advice));
        self.counts.overlapping_islands = self.blame(islands);
    }

    pub fn note_gaps(&mut self, survey: &Survey, Clash { islands, mut pairs }: Clash, margin_px: f64) {
        pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let examples = (pairs.iter())
            .map(|&([a, b], px)| format!("{} is {} px from {}", name(survey, a), short(px), name(survey, b)));
        let what = format!(" a gap under the margin of {margin_px} px");
        self.faults.extend(sentence(islands.len(), ["island has", "islands have"], &what, examples));
        self.counts.short_gap_islands = self.blame(islands);
    }

    pub fn note_borders(&mut self, survey: &Survey, mut near: Vec<(usize, f64)>, border_px: f64) {
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        let examples =
            near.iter().map(|&(island, px)| format!("{} has {} px", name(survey, island), short(px)));
        let what = format!(" a border under {border_px} px");
        self.faults.extend(sentence(near.len(), ["island has", "islands have"], &what, examples));
        self.counts.short_border_islands = self.blame(near.into_iter().map(|(island, _)| island));
    }

    pub fn note_crossing(&mut self, survey: &Survey, islands: Vec<usize>) {
        let (verbs, examples) = (["island lies", "islands lie"], names(survey, &islands));
        self.faults.extend(sentence(islands.len(), verbs, " across a tile's edge", examples));
        self.counts.crossing_islands = self.blame(islands);
    }

    pub fn note_mirrored(&mut self, survey: &Survey, islands: Vec<usize>) {
        let examples = names(survey, &islands);
        self.warnings.extend(sentence(islands.len(), ["island is", "islands are"], " mirrored", examples));
        self.counts.mirrored_islands = self.blame(islands);
    }

    /// Each face is given by its mesh and its first triangle.
    pub fn note_faces(&mut self, survey: &Survey, folded: &[(usize, u32)], flat: &[(usize, u32)]) {
        for (faces, verbs, what) in [
            (folded, ["face is", "faces are"], " folded over, and will not bake cleanly"),
            (flat, ["face has", "faces have"], " zero area"),
        ] {
            let examples =
                faces.iter().map(|&(mesh, at)| FaceName::of_triangle(&survey.scene, mesh, at).to_string());
            self.warnings.extend(sentence(faces.len(), verbs, what, examples));
        }
        (self.counts.folded_faces, self.counts.zero_area_faces) = (folded.len(), flat.len());
    }

    /// Each island comes with its density over the usual one.
    pub fn note_uneven(&mut self, survey: &Survey, mut uneven: Vec<(usize, f64)>) {
        let oddness = |ratio: f64| ratio.max(1.0 / ratio);
        uneven.sort_by(|a, b| oddness(b.1).total_cmp(&oddness(a.1)));
        let examples = (uneven.iter()).map(|&(island, ratio)| {
            format!("{} has {:.0}% of the usual", name(survey, island), 100.0 * ratio)
        });
        let verbs = ["island has", "islands have"];
        self.warnings.extend(sentence(uneven.len(), verbs, " an uneven texel density", examples));
        self.counts.uneven_islands = uneven.len();
        self.uneven = uneven.into_iter().map(|(island, _)| island).collect();
    }

    pub fn note_loose(&mut self, survey: &Survey, islands: &[usize]) {
        let verbs = ["island is", "islands are"];
        let what = " stacked over half a texel out of line, so a pack would part the stack";
        self.warnings.extend(sentence(islands.len(), verbs, what, names(survey, islands)));
        self.counts.loosely_stacked_islands = self.blame(islands.iter().copied());
    }

    /// Returns how many they are.
    fn blame(&mut self, islands: impl IntoIterator<Item = usize>) -> usize {
        let before = self.islands.len();
        self.islands.extend(islands);
        self.islands.len() - before
    }

    /// Marks the triangles of the islands that were noted. Uneven ones are often many, and meant, so they
    /// are marked only if they hide nothing else.
    pub fn mark_islands(&mut self, survey: &Survey) {
        let is_clean = self.islands.is_empty() && !self.culprits.iter().any(|marks| marks.contains(&true));
        let mut is_culprit = vec![false; survey.islands()];
        (if is_clean { &self.uneven } else { &self.islands })
            .iter()
            .for_each(|&island| is_culprit[island] = true);
        for (marks, islands) in self.culprits.iter_mut().zip(&survey.scene.islands) {
            marks.iter_mut().zip(islands).for_each(|(mark, &island)| *mark |= is_culprit[island as usize]);
        }
    }
}

fn name(survey: &Survey, island: usize) -> String {
    FaceName::of_island(&survey.scene, island).to_string()
}

fn names(survey: &Survey, islands: &[usize]) -> impl Iterator<Item = String> {
    islands.iter().map(|&island| name(survey, island))
}

/// Rounded down, so that a length that is just short never reads as enough.
fn short(px: f64) -> f64 {
    (px * 100.0 + 0.1).floor() / 100.0
}

/// As in `2 islands are mirrored: face 0 of "a", face 7 of "b"`. There is none for a count of 0.
fn sentence(
    count: usize,
    [one, many]: [&str; 2],
    what: &str,
    examples: impl Iterator<Item = String>,
) -> Option<String> {
    let mut examples: Vec<String> = examples.take(EXAMPLES + 1).collect();
    if let Some(last) = examples.get_mut(EXAMPLES) {
        *last = "and more".into();
    }
    (count > 0)
        .then(|| format!("{count} {}{what}: {}", if count == 1 { one } else { many }, examples.join(", ")))
}
