//! Why a late change does not fit: which islands are in the way, and how small the new parts must be.

use super::fitting::Fitting;
use crate::bin_packer::Budget;
use crate::message::{Sentence, sentence};
use crate::options::{ScaleMode, setting};
use crate::prepare::face_name;
use crate::refusal::Refusal;
use crate::shape::Stuck;

/// Islands that are named as in the way. More would not fit in a message.
const NAMED: usize = 5;
/// In per cent. Each is a few per cent under the last, so that a handful of trials tell them apart.
const SIZES: [u32; 31] = [
    97, 94, 90, 85, 80, 75, 70, 65, 60, 55, 50, 45, 40, 36, 32, 28, 25, 22, 19, 16, 14, 12, 10, 8, 7, 6, 5,
    4, 3, 2, 1,
];

/// Without a `budget`, no smaller size is tried.
pub fn of(fitting: &Fitting, stuck: &Stuck, is_rescaled: bool, budget: Option<Budget>) -> Refusal {
    let Fitting { prepared, site, culprits, stop, .. } = fitting;
    let piece = |lodger: usize| site.lodgers[lodger].piece;
    let name = |lodger: usize| face_name::of_island(prepared.scene, prepared.island_of(piece(lodger) as u32));
    let loose = (0..site.lodgers.len()).filter(|&lodger| culprits.is_loose[lodger]);
    let count: usize = loose.map(|lodger| prepared.members.get(piece(lodger)).len()).sum();
    let so_far = stop.is_due().then_some(", as far as the search got before it was stopped");
    let problem = match count {
        1 => sentence!["The layout has no room for the island at ", name(stuck.tenant), so_far],
        _ => sentence![
            format!(
                "The layout has no room for the {count} islands that clash or lie outside, such as the one at "
            ),
            name(stuck.tenant),
            so_far
        ],
    };

    let mut in_the_way = stuck.in_the_way.clone();
    let area = |lodger: &usize| prepared.assembly.pieces[piece(*lodger)].area;
    in_the_way.sort_by(|a, b| area(b).total_cmp(&area(a)));
    let named = Sentence::join(in_the_way.iter().take(NAMED).map(|&lodger| name(lodger)), ", ");
    let blame = match in_the_way.len() {
        0 => Sentence::default(),
        1 => sentence![". In its way is the island at ", named],
        2..=NAMED => sentence![". In its way are the islands at ", named],
        all => sentence![". In its way are the islands at ", named, format!(" and {} more", all - NAMED)],
    };

    let percent = budget.and_then(|budget| {
        let fails = |&percent: &u32| fitting.solve(f64::from(percent) / 100.0, budget).is_err();
        SIZES.get(SIZES.partition_point(fails)).copied()
    });
    let (repack, keep) = (setting!(keep_layout = false), setting!(scale_mode = ScaleMode::Keep));
    let smaller = percent.map(|percent| {
        let (they, their, them) = if count == 1 { ("It", "its", "it") } else { ("They", "their", "them") };
        let size = if is_rescaled { "the layout's texel density".into() } else { format!("{their} size") };
        let kept = (prepared.options.scale_mode != ScaleMode::Keep)
            .then(|| sentence![" and use ", Sentence::setting(keep)]);
        sentence![format!("{they} would fit at {percent}% of {size}. Scale {them} down"), kept, ", or "]
    });
    let all = if smaller.is_some() { "pack everything again" } else { "Pack everything again" };
    let advice = sentence![smaller, all, ", without ", Sentence::name("keep_layout")];
    let refusal = Refusal::does_not_fit(sentence![problem, blame], advice)
        .figure("count", count)
        .figure("in_the_way", in_the_way.len())
        .remedy([repack, setting!(scale_mode = ScaleMode::Fit)]);
    match percent {
        Some(percent) => refusal.figure("share", f64::from(percent) / 100.0),
        None => refusal,
    }
}
