//! Split packing (Golan, 1981). A box goes beside the top box of a column, which splits the column
//! in two, or else on top of the lowest column.
//!
//! Boxes only get narrower, so a column with room beside its top box keeps it until it is used.
//! That lets three heaps stand in for a scan of all the columns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::item::in_width_order;
use super::{Size, StripPacking};

/// Entries for each current column at which the heaps are rebuilt. More rebuilds less, in more memory.
const STALE_RATIO: usize = 6;

/// Its top box is `used` wide, and reaches from `lower` to `upper`.
#[derive(Clone, Copy)]
struct Column {
    x: u32,
    width: u32,
    used: u32,
    lower: u64,
    upper: u64,
}

/// The heaps hold indices into `all`. A column that has changed is `None` there, and is passed over.
/// The busy heaps pack key and index into one number, which compares without branches.
#[derive(Default)]
struct Columns {
    all: Vec<Option<Column>>,
    /// How many of `all` have not changed.
    count: usize,
    /// By the room beside the top box, while that is too little.
    tight: BinaryHeap<u64>,
    /// By width, lower and x, once there is room.
    roomy: BinaryHeap<Reverse<(u32, u64, u32, u32)>>,
    /// By upper and x.
    lowest: BinaryHeap<Reverse<u128>>,
}

impl Columns {
    fn add(&mut self, column: Column) {
        let id = self.all.len() as u32;
        self.all.push(Some(column));
        self.count += 1;
        if column.used < column.width {
            self.tight.push(u64::from(column.width - column.used) << 32 | u64::from(id));
        }
        self.lowest
            .push(Reverse(u128::from(column.upper) << 64 | u128::from(column.x) << 32 | u128::from(id)));
    }

    /// Drops the changed columns once they are most, so that the heaps stay small.
    fn tidy(&mut self) {
        if self.all.len() > STALE_RATIO * self.count.max(16) {
            let all = std::mem::take(self).all;
            all.into_iter().flatten().for_each(|column| self.add(column));
        }
    }

    fn take(&mut self, id: u32) -> Option<Column> {
        self.all[id as usize].take().inspect(|_| self.count -= 1)
    }

    fn take_with_room(&mut self, needed: u32) -> Option<Column> {
        while let Some(&key) = self.tight.peek()
            && key >> 32 >= u64::from(needed)
        {
            self.tight.pop();
            let id = key as u32;
            if let Some(column) = self.all[id as usize] {
                self.roomy.push(Reverse((column.width, column.lower, column.x, id)));
            }
        }
        let Reverse((.., id)) = self.roomy.pop()?;
        self.take(id)
    }

    fn take_lowest(&mut self) -> Column {
        loop {
            let Reverse(key) = self.lowest.pop().expect("the columns span the strip");
            if let Some(column) = self.take(key as u32) {
                return column;
            }
        }
    }
}

pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut packing = StripPacking::for_boxes(sizes.len());
    let mut columns = Columns::default();
    columns.add(Column { x: 0, width, used: width, lower: 0, upper: 0 });
    for item in in_width_order(sizes) {
        columns.tidy();
        let (x, width, lower) = match columns.take_with_room(item.width) {
            Some(column) => {
                columns.add(Column { width: column.used, lower: column.upper, ..column });
                (column.x + column.used, column.width - column.used, column.lower)
            }
            None => {
                let column = columns.take_lowest();
                (column.x, column.width, column.upper)
            }
        };
        let upper = packing.place(item, x, lower);
        columns.add(Column { x, width, used: item.width, lower, upper });
    }
    packing
}
