//! What a pack reached, and what the user should know about it.

pub mod overlaps;

use std::fmt;

use crate::model::{Frame, Layout};
use crate::pieces::Scene;

/// An island that spans this share of the frame leaves the scale no room to grow.
const CAPPING_SPAN: f64 = 0.995;
/// At a higher coverage the texture is about as full as it would be without such an island.
const CAPPED_COVERAGE: f64 = 0.6;
/// Below this coverage the texture is nearly empty.
const EMPTY_COVERAGE: f64 = 0.05;
/// Margins that take this share of such a texture are the cause. A few islands leave the rest unused.
const CROWDING_MARGINS: f64 = 0.3;

/// The figures and warnings of one pack.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct Report {
    /// The share of the texture that the packed islands cover, from 0 to 1.
    pub coverage: f64,
    /// How many islands were packed.
    pub islands: usize,
    /// "CPU" or "CUDA".
    pub device: &'static str,
    /// The GPU's name, if one did the work.
    pub gpu: Option<String>,
    /// The time that the whole call took.
    pub seconds: f64,
    /// The width and height that were packed for, in pixels.
    pub texture_size: [u32; 2],
    /// The factor by which every island grew.
    pub scale: f64,
    /// The least distance between two islands, measured on the new UVs. One island has none.
    pub least_gap_px: Option<f64>,
    /// Whether the UVs are unchanged, because they met every setting and the search found no better.
    pub kept_input: bool,
    /// The island that spans the texture and so keeps the others small, if there is one.
    pub capping_island: Option<usize>,
    /// How many islands lie partly on themselves.
    pub folded_islands: usize,
    /// How many islands are only lines or a point.
    pub zero_area_islands: usize,
    /// How many packed triangles are only a line or a point.
    pub zero_area_triangles: usize,
    /// Sentences for the user.
    pub warnings: Vec<String>,
}

/// Names a face so that a user can find it.
pub struct FaceName<'a> {
    object: &'a str,
    face: u32,
}

impl<'a> FaceName<'a> {
    pub fn of_triangle(scene: &Scene<'a>, mesh: usize, triangle: u32) -> Self {
        Self { object: scene.meshes[mesh].name, face: scene.meshes[mesh].face(triangle) }
    }

    pub fn of_island(scene: &Scene<'a>, island: usize) -> Self {
        Self::of_triangle(scene, scene.sources[island].mesh, scene.sources[island].first_triangle)
    }
}

impl fmt::Display for FaceName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "face {} of \"{}\"", self.face, self.object)
    }
}

impl Report {
    /// The report on a layout. The caller adds the device, the time and its notes.
    pub(crate) fn of(scene: &Scene, frame: &Frame, layout: &Layout, least_gap_px: Option<f64>) -> Self {
        let area: f64 = scene.pieces.iter().map(|piece| piece.area).sum();
        let coverage = (area * layout.scale * layout.scale / frame.size.element_product()).min(1.0);
        let all = 0..scene.pieces.len();
        let folded = all.clone().filter(|&island| scene.sources[island].folded);
        let flat = all.filter(|&island| scene.pieces[island].area == 0.0);
        let capping_island =
            (coverage < CAPPED_COVERAGE).then(|| spanning_island(scene, frame, layout)).flatten();

        let name = |island| FaceName::of_island(scene, island);
        let some = |count: usize, first: usize| match count {
            1 => format!("The island at {}", name(first)),
            _ => format!("{count} islands, such as the one at {},", name(first)),
        };
        let (folded_islands, zero_area_islands) = (folded.clone().count(), flat.clone().count());
        let warnings = [
            capping_island.map(|island| {
                let island = some(1, island);
                format!("{island} spans the texture and caps the scale. Cut or shrink it to enlarge the rest")
            }),
            (coverage < EMPTY_COVERAGE && margin_share(scene, frame, layout) > CROWDING_MARGINS).then(|| {
                "The margins and the border leave the islands almost no room. Use smaller ones, or a larger texture".into()
            }),
            folded.clone().next().map(|first| {
                let folds = if folded_islands == 1 { "folds over itself" } else { "fold over themselves" };
                format!("{} {folds} and will not bake cleanly", some(folded_islands, first))
            }),
            flat.clone().next().map(|first| {
                let has = if zero_area_islands == 1 { "has" } else { "have" };
                format!("{} {has} zero UV area", some(zero_area_islands, first))
            }),
        ];
        Self {
            coverage,
            islands: scene.pieces.len(),
            device: "CPU",
            gpu: None,
            seconds: 0.0,
            texture_size: frame.size.as_uvec2().into(),
            scale: layout.scale,
            least_gap_px,
            kept_input: false,
            capping_island,
            folded_islands,
            zero_area_islands,
            zero_area_triangles: scene.flat_triangles,
            warnings: warnings.into_iter().flatten().collect(),
        }
    }

    pub(crate) fn note_kept_input(&mut self) {
        self.kept_input = true;
        let warning =
            "The UVs were kept as they were: they meet every setting, and no fuller layout was found";
        self.warnings.insert(0, warning.into());
    }

    pub(crate) fn note_stacks(&mut self, scene: &Scene, pair: Option<[usize; 2]>) {
        self.warnings.extend(pair.map(|pair| {
            let [one, other] = pair.map(|island| FaceName::of_island(scene, island));
            format!("Stacked islands were separated, such as those at {one} and {other}")
        }));
    }

    pub(crate) fn note_covered(&mut self, scene: &Scene, unselected: Option<(usize, u32)>) {
        self.warnings.extend(unselected.map(|(mesh, triangle)| {
            let face = FaceName::of_triangle(scene, mesh, triangle);
            format!("Packed islands overlap unselected ones of the same material, as at {face}")
        }));
    }
}

/// The share of the texture that the border and the margins around the islands' boxes take.
fn margin_share(scene: &Scene, frame: &Frame, layout: &Layout) -> f64 {
    let margins = scene.pieces.iter().zip(&layout.placements).map(|(piece, placement)| {
        frame.margin * (frame.margin + piece.bounds(placement.turn).size().element_sum() * layout.scale)
    });
    1.0 + (margins.sum::<f64>() - frame.extent().element_product()) / frame.size.element_product()
}

/// The first island that spans the frame, unless they all do, as then none holds the others back.
fn spanning_island(scene: &Scene, frame: &Frame, layout: &Layout) -> Option<usize> {
    let spans = |island: usize| {
        let size = scene.pieces[island].bounds(layout.placements[island].turn).size() * layout.scale;
        (size / frame.inner()).max_element() >= CAPPING_SPAN
    };
    let mut all = 0..scene.pieces.len();
    all.clone().find(|&island| spans(island)).filter(|_| !all.all(spans))
}
