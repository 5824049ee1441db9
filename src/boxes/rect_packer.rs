//! The rectangle packers behind one call.

use crate::options::StripMethod;
use crate::rect::skyline::{Priority, Skyline, Spot};
use crate::rect::{Size, SpritePacker};

#[derive(Clone, Copy, Debug)]
pub enum RectPacker {
    Strip(StripMethod),
    /// Unlike the others, it turns single pieces to fill gaps, and knows where the room ends.
    Skyline(Priority),
    Sprite,
}

impl RectPacker {
    /// `sizes` has the preferred form of each of `count` boxes, and may go on with another of each.
    /// A strip's spots may reach above the room.
    pub fn run(self, sizes: &[Size], count: usize, room: Size) -> Vec<Spot> {
        match self {
            Self::Skyline(priority) => {
                let mut skyline = Skyline::new(sizes.to_vec(), count, room[0]);
                skyline.fill(&priority.order(sizes, count), room[1].into(), 0);
                skyline.spots().to_vec()
            }
            Self::Sprite => {
                in_fitting_forms(sizes, count, room, |sizes| SpritePacker::pack_batch(sizes, room))
            }
            Self::Strip(method) => in_fitting_forms(sizes, count, room, |sizes| {
                let positions = method.pack(sizes, room[0]).positions;
                positions.into_iter().zip(0..).map(|([x, y], form)| Spot { form, x: x as u32, y }).collect()
            }),
        }
    }
}

pub fn fits(size: Size, room: Size) -> bool {
    size[0] <= room[0] && size[1] <= room[1]
}

/// Runs a packer that turns nothing. A box takes its other form only if it must, to fit the room.
fn in_fitting_forms(
    sizes: &[Size],
    count: usize,
    room: Size,
    pack: impl Fn(&[Size]) -> Vec<Spot>,
) -> Vec<Spot> {
    let forms: Vec<usize> = (0..count)
        .map(|index| if fits(sizes[index], room) { index } else { index + sizes.len() - count })
        .collect();
    if !forms.iter().all(|&form| fits(sizes[form], room)) {
        return Vec::new();
    }
    let mut spots = pack(&forms.iter().map(|&form| sizes[form]).collect::<Vec<_>>());
    for spot in &mut spots {
        spot.form = forms[spot.form as usize] as u32;
    }
    spots
}
