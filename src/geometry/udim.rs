//! UDIM tiles. A tile is named by the whole UV of its lower left corner.

use glam::{DVec2, IVec2};

use crate::limits::{FIRST_TILE, TILE_COLUMNS, TILES};

const LAST: IVec2 = IVec2::new(TILE_COLUMNS as i32 - 1, (TILES / TILE_COLUMNS) as i32 - 1);

pub fn tile(number: u32) -> IVec2 {
    IVec2::new(((number - FIRST_TILE) % TILE_COLUMNS) as i32, ((number - FIRST_TILE) / TILE_COLUMNS) as i32)
}

pub fn number(tile: IVec2) -> u32 {
    FIRST_TILE + tile.x as u32 + TILE_COLUMNS * tile.y as u32
}

/// The tile that holds `uv`, or else the nearest one that has a number.
pub fn nearest(uv: DVec2) -> IVec2 {
    uv.floor().as_ivec2().clamp(IVec2::ZERO, LAST)
}

/// All tiles from the `first`, in rows of `per_row`. Rows start in its column if they fit from there.
pub fn rows(first: u32, per_row: u32) -> impl Iterator<Item = IVec2> {
    let (first, per_row) = (tile(first), per_row as i32);
    let left = first.x.min(LAST.x + 1 - per_row);
    (first.x - left..)
        .map(move |index| IVec2::new(left + index % per_row, first.y + index / per_row))
        .take_while(|tile| tile.y <= LAST.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_to_the_ten_columns() {
        let first_four = |first, per_row| rows(first, per_row).take(4).map(number).collect::<Vec<_>>();
        assert_eq!(first_four(1001, 2), [1001, 1002, 1011, 1012]);
        assert_eq!(first_four(1013, 2), [1013, 1014, 1023, 1024]);
        assert_eq!(first_four(1009, 10), [1009, 1010, 1011, 1012]);
        assert_eq!(first_four(1010, 3), [1010, 1018, 1019, 1020]);
        assert_eq!(first_four(1999, 10), [1999, 2000]);
    }
}
