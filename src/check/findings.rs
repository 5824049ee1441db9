//! What a check found: one message for each kind of culprit, their counts, and their triangles.

use std::collections::BTreeSet;

use super::survey::Survey;
use crate::message::{Message, Sentence, sentence};
use crate::options::{Stacks, setting};
use crate::prepare::face_name;
use crate::prepare::mesh::Mesh;

/// Culprits named in one sentence. More would not fit in a message.
const EXAMPLES: usize = 3;
const HAS: [&str; 2] = ["island has", "islands have"];
const IS: [&str; 2] = ["island is", "islands are"];

/// How many culprits a check found of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct CheckCounts {
    pub overlapping_islands: usize,
    pub short_gap_islands: usize,
    pub short_border_islands: usize,
    pub crossing_islands: usize,
    pub mirrored_islands: usize,
    pub folded_faces: usize,
    pub zero_area_faces: usize,
    pub uneven_islands: usize,
    pub loosely_stacked_islands: usize,
}

/// All the islands that clash in one way, and some pairs of them with their distances.
#[derive(Default)]
pub struct Clash {
    pub islands: BTreeSet<usize>,
    pub pairs: Vec<([usize; 2], f64)>,
}

#[derive(Default)]
pub struct Findings {
    pub counts: CheckCounts,
    pub messages: Vec<Message>,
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

    pub fn note_overlaps(
        &mut self,
        survey: &Survey,
        Clash { islands, pairs }: Clash,
        has_stacks: bool,
        has_unlike: bool,
    ) {
        let examples = pairs.iter().map(|&([a, b], _)| sentence![name(survey, a), " with ", name(survey, b)]);
        let keep = has_stacks.then(|| setting!(stacks = Stacks::Keep));
        let advice = keep.clone().map(|keep| {
            sentence![". If those that match are meant to, ", Sentence::order("set Stacks to Keep", keep)]
        });
        let found = counted(islands.len(), ["island overlaps", "islands overlap"], "", examples).then(advice);
        let fault = Message::fault("overlap", found).remedy(keep.filter(|_| !has_unlike));
        self.counts.overlapping_islands = self.blame(fault, islands);
    }

    pub fn note_gaps(&mut self, survey: &Survey, Clash { islands, mut pairs }: Clash, margin_px: f64) {
        pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let examples = pairs.iter().map(|&([a, b], px)| {
            sentence![name(survey, a), format!(" is {} px from ", short(px)), name(survey, b)]
        });
        let found =
            counted(islands.len(), HAS, &format!(" a gap under the margin of {margin_px} px"), examples);
        let fault = Message::fault("short_gap", found).figure("margin_px", margin_px);
        self.counts.short_gap_islands = self.blame(fault, islands);
    }

    pub fn note_borders(&mut self, survey: &Survey, mut near: Vec<(usize, f64)>, border_px: f64) {
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        let examples = near
            .iter()
            .map(|&(island, px)| sentence![name(survey, island), format!(" has {} px", short(px))]);
        let found = counted(near.len(), HAS, &format!(" a border under {border_px} px"), examples);
        let fault = Message::fault("short_border", found).figure("border_px", border_px);
        self.counts.short_border_islands = self.blame(fault, near.into_iter().map(|(island, _)| island));
    }

    pub fn note_crossing(&mut self, survey: &Survey, islands: Vec<usize>) {
        let (verbs, examples) = (["island lies", "islands lie"], names(survey, &islands));
        let found = counted(islands.len(), verbs, " across a tile's edge", examples);
        self.counts.crossing_islands = self.blame(Message::fault("crossing", found), islands);
    }

    pub fn note_mirrored(&mut self, survey: &Survey, islands: Vec<usize>) {
        let found = counted(islands.len(), IS, " mirrored", names(survey, &islands));
        self.counts.mirrored_islands = self.blame(Message::warning("mirrored", found), islands);
    }

    /// Each face is given by its mesh and its first triangle.
    pub fn note_faces(&mut self, survey: &Survey, folded: &[(usize, u32)], flat: &[(usize, u32)]) {
        let scene = &survey.scene;
        for (kind, faces, verbs, what) in [
            ("folded_faces", folded, ["face is", "faces are"], " folded over, and will not bake cleanly"),
            ("zero_area_faces", flat, ["face has", "faces have"], " zero area"),
        ] {
            let examples = faces.iter().map(|&(mesh, at)| face_name::of_triangle(scene, mesh, at));
            let islands: BTreeSet<usize> =
                faces.iter().map(|&(mesh, at)| scene.islands[mesh][at as usize] as usize).collect();
            self.note(
                Message::warning(kind, counted(faces.len(), verbs, what, examples)).about(islands),
                faces.len(),
            );
        }
        (self.counts.folded_faces, self.counts.zero_area_faces) = (folded.len(), flat.len());
    }

    /// Each island comes with its density over the usual one.
    pub fn note_uneven(&mut self, survey: &Survey, mut uneven: Vec<(usize, f64)>) {
        let oddness = |ratio: f64| ratio.max(1.0 / ratio);
        uneven.sort_by(|a, b| oddness(b.1).total_cmp(&oddness(a.1)));
        let examples = (uneven.iter()).map(|&(island, ratio)| {
            sentence![name(survey, island), format!(" has {:.0}% of the usual", 100.0 * ratio)]
        });
        let found = counted(uneven.len(), HAS, " an uneven texel density", examples);
        self.uneven = uneven.into_iter().map(|(island, _)| island).collect();
        self.counts.uneven_islands = self.uneven.len();
        self.note(Message::warning("uneven_density", found).about(self.uneven.clone()), self.uneven.len());
    }

    pub fn note_loose(&mut self, survey: &Survey, islands: &[usize]) {
        let what = " stacked over half a texel out of line, so a pack would part the stack";
        let warning =
            Message::warning("loose_stack", counted(islands.len(), IS, what, names(survey, islands)));
        self.counts.loosely_stacked_islands = self.blame(warning, islands.iter().copied());
    }

    /// Notes a message whose islands are culprits, and returns how many they are.
    fn blame(&mut self, message: Message, islands: impl IntoIterator<Item = usize>) -> usize {
        let message = message.about(islands);
        let count = message.islands.len();
        self.islands.extend(&message.islands);
        self.note(message, count);
        count
    }

    fn note(&mut self, message: Message, count: usize) {
        self.messages.extend((count > 0).then(|| message.figure("count", count)));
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

fn name(survey: &Survey, island: usize) -> Sentence {
    face_name::of_island(&survey.scene, island)
}

fn names(survey: &Survey, islands: &[usize]) -> impl Iterator<Item = Sentence> {
    islands.iter().map(|&island| name(survey, island))
}

/// Rounded down, so that a length that is just short never reads as enough.
fn short(px: f64) -> f64 {
    (px * 100.0 + 0.1).floor() / 100.0
}

/// As in `2 islands are mirrored: face 0 of "a", face 7 of "b"`.
fn counted(
    count: usize,
    [one, many]: [&str; 2],
    what: &str,
    examples: impl Iterator<Item = Sentence>,
) -> Sentence {
    let mut examples: Vec<Sentence> = examples.take(EXAMPLES + 1).collect();
    if let Some(last) = examples.get_mut(EXAMPLES) {
        *last = "and more".into();
    }
    let examples = sentence![": ", Sentence::join(examples, ", ")].examples();
    sentence![format!("{count} {}{what}", if count == 1 { one } else { many }), examples]
}
