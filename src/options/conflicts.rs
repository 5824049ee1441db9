//! Settings that contradict each other.

use super::{GroupBy, GroupLayout, Options, Orient, Rotation, ScaleMode, Stacks};
use crate::error::{Error, Result};
use crate::limits;

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        self.check_ranges()?;
        let [u0, v0, u1, v1] = self.target_box;
        if u0 >= u1 || v0 >= v1 {
            let allowed = "the least U and V, then a greater U and V".into();
            return Err(Error::InvalidOption {
                name: "target_box",
                allowed,
                value: format!("{:?}", self.target_box),
            });
        }
        let snaps = self.snap_to_pixels;
        let stays_in_tiles = self.group_by == GroupBy::Tile && self.group_layout == GroupLayout::Tiles;
        let conflicts = [
            (
                self.tiles == 0 && self.scale_mode == ScaleMode::Fit,
                "tiles=0 and scale_mode='FIT'",
                "as few tiles as will do needs a fixed scale. Give a number of tiles, or use KEEP or DENSITY",
            ),
            (
                self.tiles > 1 && stays_in_tiles,
                "tiles and group_by='TILE'",
                "every island stays in the tile that it is in. Set tiles to 1, or group by something else",
            ),
            (
                self.first_tile != limits::FIRST_TILE && stays_in_tiles,
                "first_tile and group_by='TILE'",
                "every island stays in the tile that it is in",
            ),
            (
                self.stack_offset > 0 && self.stacks == Stacks::Separate,
                "stack_offset and stacks='SEPARATE'",
                "no stack is left to offset. Keep the stacks, or set the offset to 0",
            ),
            (
                snaps && self.scale_mode != ScaleMode::Keep,
                "snap_to_pixels and scale_mode",
                "scaled islands leave the pixel grid. Use scale_mode='KEEP'",
            ),
            (
                snaps && self.average_scale,
                "snap_to_pixels and average_scale",
                "scaled islands leave the pixel grid",
            ),
            (
                snaps
                    && self.rotation == Rotation::Any
                    && (self.rotation_step == 0.0 || self.rotation_step % 90.0 != 0.0),
                "snap_to_pixels and rotation='ANY'",
                "only quarter turns keep the pixel grid",
            ),
            (
                snaps && self.orient != Orient::None,
                "snap_to_pixels and orient",
                "only quarter turns keep the pixel grid",
            ),
        ];
        match conflicts.into_iter().find(|&(applies, ..)| applies) {
            Some((_, settings, reason)) => Err(Error::Conflict { settings, reason: reason.into() }),
            None => Ok(()),
        }
    }
}
