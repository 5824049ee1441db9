//! The warnings that tell a user what to look at.

use super::before::{Before, all_lay_alike};
use super::offsets::{offset_into_filled_tile, offset_onto_obstacles};
use super::scale::{margin_share, spanning_island};
use super::{Report, overlaps};
use crate::allocate::Packing;
use crate::bin_packer::Shortfall;
use crate::geometry::udim;
use crate::limits::FIRST_TILE;
use crate::message::{self, Message, Sentence, sentence};
use crate::options::{
    Avoid, Device, GroupBy, GroupLayout, Mode, Options, ScaleMode, Stacks, StripMethod, setting,
};
use crate::pack::apply::Applied;
use crate::prepare::face_name;
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;

/// At a higher coverage the texture is about as full as it would be without such an island.
const CAPPED_COVERAGE: f64 = 0.6;
/// Below this coverage the texture is nearly empty.
const EMPTY_COVERAGE: f64 = 0.05;
/// Margins that take this share of such a texture are the cause. A few islands leave the rest unused.
const CROWDING_MARGINS: f64 = 0.3;
/// Margins of this many times fewer texels leave islands over half of the room that they had together.
const UNCROWDING: u32 = 4;

impl Report {
    pub(crate) fn add_warnings(
        &mut self,
        prepared: &Prepared,
        before: &Before,
        packings: &[Packing],
        applied: &Applied,
        gpu_failure: Option<&str>,
    ) {
        let (scene, options) = (prepared.scene, prepared.options);
        let parts = || packings.iter().flat_map(|packing| packing.parts.iter().flatten());
        let fills = options.scale_mode == ScaleMode::Fit;
        self.capping_island =
            (fills && self.coverage < CAPPED_COVERAGE).then(|| spanning_island(prepared, parts())).flatten();

        let islands = || 0..scene.sources.len();
        let is_crowded = fills
            && self.coverage < EMPTY_COVERAGE
            && parts().any(|part| margin_share(prepared, part) > CROWDING_MARGINS);
        let is_short_of_tiles = prepared.groups.layout == GroupLayout::Tiles
            && (2..self.groups.len()).contains(&(options.tiles as usize));
        let is_beyond_tiles = |&island: &usize| {
            let centre_uv = scene.sources[island].centre_uv;
            prepared.groups.by == GroupBy::Tile && udim::nearest(centre_uv).as_dvec2() != centre_uv.floor()
        };
        let (unpinned, unstacked) =
            (|| [setting!(keep_pinned = false)], || [setting!(stacks = Stacks::Separate)]);
        let warnings = [
            self.kept_input.then(|| kept_input(fills)),
            (self.pinned_islands == self.islands).then(|| {
                Message::warning("all_pinned", "Nothing moved, since every island is pinned")
                    .remedy(unpinned())
            }),
            of_islands(scene, "capped", self.capping_island, |_| {
                "spans the texture and caps the scale. Cut or shrink it to enlarge the rest".into()
            }),
            is_crowded.then(|| self.crowded(options)),
            of_islands(scene, "folded", islands().filter(|&island| scene.sources[island].folded), |is_one| {
                let folds = if is_one { "folds over itself" } else { "fold over themselves" };
                format!("{folds} and will not bake cleanly")
            }),
            of_islands(scene, "zero_area", islands().filter(|&at| scene.pieces[at].area == 0.0), |is_one| {
                format!("{} zero UV area", if is_one { "has" } else { "have" })
            }),
            straddling(prepared),
            is_short_of_tiles.then(|| self.short_of_tiles()),
            before.separated.filter(|_| !self.kept_input).map(|pair| {
                of_pair(scene, "stacks_separated", "Stacked islands were separated", pair)
                    .remedy(
                        (matches!(options.stacks, Stacks::Separate | Stacks::Auto)
                            && all_lay_alike(prepared, pair))
                        .then(|| setting!(stacks = Stacks::Keep)),
                    )
                    .remedy([setting!(stacks = Stacks::Overlapping)])
            }),
            prepared.assembly.may_lack_stacks.then(|| {
                let what =
                    "The pack was stopped while it looked for similar islands, so some may not be stacked";
                Message::warning("stacks_cut_short", what).remedy([setting!(time_limit = 0.0)])
            }),
            before.parted_across_tiles.filter(|_| !self.kept_input).map(|pair| {
                let what = "Islands that lay alike in different tiles were not kept as a stack";
                of_pair(scene, "parted_across_tiles", what, pair)
            }),
            of_islands(scene, "outside_tiles", islands().filter(is_beyond_tiles), |_| {
                "lay outside the UDIM tiles, and counted as part of the nearest".into()
            }),
            offset_onto_obstacles(prepared, applied).map(|offset| {
                let what = "Islands that are offset from their stacks now lie on pinned or avoided ones";
                Message::warning("offset_onto_obstacles", what).about(offset).remedy(unstacked())
            }),
            before.pinned_overlap.map(|pair| {
                let what = "Pinned islands overlap each other and were left so";
                of_pair(scene, "pinned_overlap", what, pair).remedy(unpinned())
            }),
            offset_into_filled_tile(prepared, packings).and_then(|(island, tile)| {
                let warning = of_islands(scene, "offset_into_filled_tile", [island], |_| {
                    format!(
                        "keeps its offset from its stack, and now lies in tile {tile}, which was filled too"
                    )
                });
                Some(warning?.figure("tile", tile).remedy(unstacked()))
            }),
            self.covering(prepared, applied),
            parts().find_map(|part| part.shortfall).map(explain),
            gpu_failure.map(gpu_failed),
        ];
        self.messages = warnings.into_iter().flatten().collect();
        self.messages.iter_mut().for_each(|warning| options.fit_remedies(warning));
        self.warnings = message::sentences(&self.messages, false);
    }

    fn crowded(&self, options: &Options) -> Message {
        let larger = Sentence::name_as("texture", "texture_size");
        let what =
            "The margins and the border leave the islands almost no room. Use smaller ones, or a larger ";
        Message::warning("crowded", sentence![what, larger])
            .figure("coverage", self.coverage)
            .remedy([
                setting!(margin_px = self.margin_px / f64::from(UNCROWDING)),
                setting!(border_px = self.border_px / f64::from(UNCROWDING)),
                setting!(mip_levels = options.mip_levels.saturating_sub(UNCROWDING.ilog2())),
                setting!(block_align = false),
            ])
            .remedy([setting!(texture_size = self.texture_size.map(|side| side * UNCROWDING))])
    }

    fn short_of_tiles(&self) -> Message {
        let filled = self.tiles.len();
        let what = format!("There are more groups than tiles, so {filled} tiles were filled");
        Message::warning("more_groups_than_tiles", what)
            .figure("tiles", filled)
            .remedy([setting!(tiles = filled.max(self.groups.len()) as u32)])
    }

    fn covering(&self, prepared: &Prepared, applied: &Applied) -> Option<Message> {
        let (scene, assembly) = (prepared.scene, &prepared.assembly);
        let is_moved = |island: u32| !assembly.traits[assembly.links[island as usize].piece as usize].pinned;
        let covered = |in_repeats: bool| {
            let (mesh, triangle) = self.tiles.iter().find_map(|&tile| {
                overlaps::covered_triangle(scene, &applied.uv, udim::tile(tile), in_repeats, is_moved)
            })?;
            Some(face_name::of_triangle(scene, mesh, triangle))
        };
        // Where several tiles are in use, each is an image of its own.
        let may_repeat =
            self.tiles == [FIRST_TILE] && prepared.groups.by != GroupBy::Tile && !self.kept_input;
        if let Some(face) = may_repeat.then(|| covered(true)).flatten() {
            let what = "If the image repeats, packed islands now lie on texels of pinned or unselected ones in other tiles, as at ";
            return Some(Message::warning("covers_used_texels", sentence![what, face]));
        }
        let face = (prepared.options.avoid != Avoid::All).then(|| covered(false))??;
        let what = "Packed islands overlap unselected ones of the same material, as at ";
        Some(
            Message::warning("covers_unselected", sentence![what, face])
                .remedy([setting!(avoid = Avoid::All)]),
        )
    }
}

fn straddling(prepared: &Prepared) -> Option<Message> {
    let (scene, islands) = (prepared.scene, prepared.groups.straddlers.iter().copied());
    if prepared.groups.by == GroupBy::Tile {
        return of_islands(scene, "across_udim_tiles", islands, |_| {
            "lay in several UDIM tiles, and went whole into one. To keep each part in its tile, split the \
             UVs along the tiles' edge and move the parts apart"
                .into()
        });
    }
    of_islands(scene, "in_several_groups", islands, |is_one| {
        let lies = if is_one { "lies" } else { "lie" };
        format!("{lies} in several groups, and went whole with the one that has most of it")
    })
}

/// Names the first of the islands, if there are any. `predicate` is told whether it is the only one.
fn of_islands(
    scene: &Scene,
    kind: &'static str,
    islands: impl IntoIterator<Item = usize>,
    predicate: impl Fn(bool) -> String,
) -> Option<Message> {
    let islands: Vec<usize> = islands.into_iter().collect();
    let (count, first) = (islands.len(), face_name::of_island(scene, *islands.first()?));
    let subject = match count {
        1 => sentence!["The island at ", first, " "],
        _ => sentence![format!("{count} islands, such as the one at "), first, ", "],
    };
    Some(Message::warning(kind, subject.then(predicate(count == 1))).about(islands).figure("count", count))
}

fn of_pair(scene: &Scene, kind: &'static str, what: &str, pair: [usize; 2]) -> Message {
    let [one, other] = pair.map(|island| face_name::of_island(scene, island));
    Message::warning(kind, sentence![what, ", such as those at ", one, " and ", other]).about(pair)
}

fn kept_input(fills: bool) -> Message {
    let why = if fills { "no fuller layout was found" } else { "no other layout was found in as few tiles" };
    Message::warning(
        "kept_input",
        format!("The UVs were kept as they were: they meet every setting, and {why}"),
    )
}

fn explain(shortfall: Shortfall) -> Message {
    match shortfall {
        Shortfall::TooRestricted => {
            let sentence = sentence![
                "The search did no better than plain rows. Try it without the ",
                Sentence::name_as("grid resolution", "grid_resolution"),
                ", ",
                Sentence::name_as("search depth", "search_depth"),
                " or ",
                Sentence::name("alignment"),
                " that you set"
            ];
            let unset = [setting!(grid_resolution = 0), setting!(search_depth = 0), setting!(alignment = 1)];
            Message::warning("search_restricted", sentence).remedy(unset)
        }
        Shortfall::InRows => Message::warning(
            "laid_in_rows",
            "The chosen method has no room for so many margins, so the islands were laid in plain rows",
        ),
        Shortfall::FarBelowRows => {
            let (strip, best) = (setting!(mode = Mode::Strip), setting!(strip_method = StripMethod::Best));
            let sentence = sentence![
                "The chosen method covers far less than plain rows would. Use ",
                Sentence::setting_as("Strip mode", strip.clone()),
                " with ",
                Sentence::setting_as("the Best method", best.clone())
            ];
            Message::warning("far_below_rows", sentence).remedy([strip, best])
        }
    }
}

fn gpu_failed(cause: &str) -> Message {
    let cpu = setting!(device = Device::Cpu);
    let sentence = sentence![
        format!("The CPU did the work, since {cause}. Use "),
        Sentence::setting(cpu.clone()),
        " to leave the GPU out"
    ];
    Message::warning("gpu_failed", sentence).figure("cause", cause).remedy([cpu])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn a_gpu_that_fails_is_mended_by_the_cpu() {
        let (warning, refusal) = (gpu_failed("it hung"), Error::Cuda("it hung".into()).message());
        for message in [warning, refusal] {
            assert_eq!(message.figures["cause"], "it hung".into());
            let mended = Options::default().with(message.remedies.last().unwrap());
            assert_eq!(mended, Options { device: Device::Cpu, ..Options::default() });
        }
    }
}
