//! Settings that contradict each other.

use super::{GroupBy, Options, Orient, Rotation, ScaleMode, Stacks, setting};
use crate::error::Error;
use crate::limits;
use crate::message::{Sentence, sentence};
use crate::refusal::{Refusal, Result};

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        self.check_ranges()?;
        let [u0, v0, u1, v1] = self.target_box;
        if u0 >= u1 || v0 >= v1 {
            let allowed = "the least U and V, then a greater U and V".into();
            let value = format!("{:?}", self.target_box);
            return Err(Error::InvalidOption { name: "target_box", allowed, value }.into());
        }
        self.conflict().map_or(Ok(()), Err)
    }

    pub(super) fn conflict(&self) -> Option<Refusal> {
        self.tile_conflict().or_else(|| self.stack_conflict()).or_else(|| self.snap_conflict())
    }

    fn tile_conflict(&self) -> Option<Refusal> {
        const STAYS: &str = "every island stays in the tile that it is in";
        let by_tile = || Sentence::setting(setting!(group_by = GroupBy::Tile));
        let ungrouped = [setting!(group_by = GroupBy::None)];
        if self.tiles == 0 && self.scale_mode == ScaleMode::Fit {
            let [keep, density] =
                [ScaleMode::Keep, ScaleMode::Density].map(|mode| setting!(scale_mode = mode));
            let reason = sentence![
                "as few tiles as will do needs a fixed scale. Give a number of tiles, or use ",
                Sentence::value(keep.clone()),
                " or ",
                Sentence::value(density.clone())
            ];
            let [none, fit] =
                [setting!(tiles = 0), setting!(scale_mode = ScaleMode::Fit)].map(Sentence::setting);
            Some(between(none, fit, reason).remedy([setting!(tiles = 1)]).remedy([keep]).remedy([density]))
        } else if self.tiles > 1 && !self.applies("tiles") {
            let one = setting!(tiles = 1);
            let order = Sentence::order("Set tiles to 1", one.clone());
            let reason = sentence![STAYS, ". ", order, ", or group by something else"];
            Some(between(Sentence::name("tiles"), by_tile(), reason).remedy([one]).remedy(ungrouped))
        } else if self.first_tile != limits::FIRST_TILE && !self.applies("first_tile") {
            let conflict = between(Sentence::name("first_tile"), by_tile(), STAYS);
            Some(conflict.remedy([setting!(first_tile = limits::FIRST_TILE)]).remedy(ungrouped))
        } else {
            None
        }
    }

    fn stack_conflict(&self) -> Option<Refusal> {
        (self.stack_offset > 0 && !self.applies("stack_offset")).then(|| {
            let (keep, none) = (setting!(stacks = Stacks::Keep), setting!(stack_offset = 0));
            let reason = sentence![
                "no stack is left to offset. ",
                Sentence::order("Keep the stacks", keep.clone()),
                ", or ",
                Sentence::order("set the offset to 0", none.clone())
            ];
            let separate = Sentence::setting(setting!(stacks = self.stacks));
            between(Sentence::name("stack_offset"), separate, reason).remedy([keep]).remedy([none])
        })
    }

    fn snap_conflict(&self) -> Option<Refusal> {
        const SCALED: &str = "scaled islands leave the pixel grid";
        const TURNED: &str = "only quarter turns keep the pixel grid";
        let snap_and = |other, reason: Sentence| between(Sentence::name("snap_to_pixels"), other, reason);
        let is_askew = self.rotation_step == 0.0 || self.rotation_step % 90.0 != 0.0;
        let conflict = if !self.snap_to_pixels {
            return None;
        } else if !self.applies("snap_to_pixels") {
            let keep = setting!(scale_mode = ScaleMode::Keep);
            let reason = sentence![SCALED, ". Use ", Sentence::setting(keep.clone())];
            snap_and(Sentence::name("scale_mode"), reason).remedy([keep])
        } else if self.average_scale {
            snap_and(Sentence::name("average_scale"), SCALED.into()).remedy([setting!(average_scale = false)])
        } else if self.rotation == Rotation::Any && is_askew {
            snap_and(Sentence::setting(setting!(rotation = Rotation::Any)), TURNED.into())
                .remedy([setting!(rotation = Rotation::Quarter)])
                .remedy([setting!(rotation_step = 90.0)])
        } else if self.orient != Orient::None {
            snap_and(Sentence::name("orient"), TURNED.into()).remedy([setting!(orient = Orient::None)])
        } else {
            return None;
        };
        Some(conflict.remedy([setting!(snap_to_pixels = false)]))
    }
}

fn between(one: Sentence, other: Sentence, reason: impl Into<Sentence>) -> Refusal {
    Refusal::conflict(sentence![one, " and ", other], reason.into())
}
