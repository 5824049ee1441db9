//! The packers as they are defined, by scanning lists. The quick forms must match them exactly.

use std::cmp::Reverse;

use crate::options::StripMethod;
use crate::rect::Size;

type Positions = Vec<[u64; 2]>;

#[derive(Clone, Copy)]
struct Rect {
    w: u64,
    h: u64,
    index: usize,
}

pub fn pack(sizes: &[Size], width: u32, method: StripMethod) -> Positions {
    let rects = sizes.iter().enumerate().map(|(index, &[w, h])| Rect { w: w.into(), h: h.into(), index });
    let mut by_height: Vec<Rect> = rects.collect();
    let mut by_width = by_height.clone();
    by_height.sort_by_key(|rect| Reverse((rect.h, rect.w)));
    by_width.sort_by_key(|rect| Reverse((rect.w, rect.h)));
    let (width, mut at) = (width.into(), vec![[0; 2]; sizes.len()]);
    match method {
        StripMethod::Nfdh => levels(&by_height, width, true, &mut at),
        StripMethod::Ffdh => levels(&by_height, width, false, &mut at),
        StripMethod::Sleator => sleator(&by_height, width, &mut at),
        StripMethod::Split => split(&by_width, width, &mut at),
        _ => {
            by_height.retain(|rect| rect.w < rect.h);
            by_width.retain(|rect| rect.w >= rect.h);
            let advanced = method == StripMethod::AdSas;
            Sas { narrow: by_height, wide: by_width, advanced, at: &mut at }.levels(width);
        }
    }
    at
}

fn levels(rects: &[Rect], width: u64, only_newest: bool, at: &mut Positions) {
    let mut levels: Positions = Vec::new();
    let mut height = 0;
    for rect in rects {
        let from = if only_newest { levels.len().saturating_sub(1) } else { 0 };
        let level =
            (from..levels.len()).find(|&level| levels[level][0] + rect.w <= width).unwrap_or(levels.len());
        if level == levels.len() {
            levels.push([0, height]);
            height += rect.h;
        }
        at[rect.index] = levels[level];
        levels[level][0] += rect.w;
    }
}

fn sleator(rects: &[Rect], width: u64, at: &mut Positions) {
    let (wide, mut rest): (Vec<Rect>, Vec<Rect>) = rects.iter().partition(|rect| 2 * rect.w > width);
    let mut base = 0;
    for rect in wide {
        at[rect.index] = [0, base];
        base += rect.h;
    }
    let mut row = |mut x: u64, end: u64, y: u64| {
        let mut laid = Vec::new();
        while !rest.is_empty() && x + rest[0].w <= end {
            let rect = rest.remove(0);
            at[rect.index] = [x, y];
            laid.push((x, rect));
            x += rect.w;
        }
        laid
    };
    let (middle, first) = (width / 2, row(0, width, base));
    let mut left =
        base + first.iter().filter(|(x, _)| *x < middle).map(|(_, rect)| rect.h).max().unwrap_or(0);
    let mut right = base
        + first.iter().filter(|(x, rect)| x + rect.w > middle).map(|(_, rect)| rect.h).max().unwrap_or(0);
    loop {
        let (x, end, top) = if left <= right { (0, middle, &mut left) } else { (middle, width, &mut right) };
        let Some(&(_, tallest)) = row(x, end, *top).first() else { return };
        *top += tallest.h;
    }
}

fn split(rects: &[Rect], width: u64, at: &mut Positions) {
    let mut strips = vec![[0, width, width, 0, 0]];
    for rect in rects {
        let roomy = strips.iter_mut().filter(|[_, width, used, ..]| width - used >= rect.w);
        if let Some(strip) = roomy.min_by_key(|[x, width, _, lower, _]| (*width, *lower, *x)) {
            let [x, width, used, lower, upper] = *strip;
            at[rect.index] = [x + used, lower];
            *strip = [x, used, used, upper, upper];
            strips.push([x + used, width - used, rect.w, lower, lower + rect.h]);
        } else {
            let strip = strips.iter_mut().min_by_key(|[x, .., upper]| (*upper, *x)).unwrap();
            let [x, width, .., upper] = *strip;
            at[rect.index] = [x, upper];
            *strip = [x, width, rect.w, upper, upper + rect.h];
        }
    }
}

struct Sas<'a> {
    narrow: Vec<Rect>,
    wide: Vec<Rect>,
    advanced: bool,
    at: &'a mut Positions,
}

impl Sas<'_> {
    fn levels(&mut self, width: u64) {
        let mut y = 0;
        while !self.narrow.is_empty() || !self.wide.is_empty() {
            let from_narrow = self.narrow.first().map(|rect| rect.h) > self.wide.first().map(|rect| rect.h);
            let rect = if from_narrow { self.narrow.remove(0) } else { self.wide.remove(0) };
            self.at[rect.index] = [0, y];
            let space = [rect.w, y, width, y + rect.h];
            if !from_narrow || self.wide.is_empty() {
                self.columns(space);
            } else if self.advanced {
                self.stacks(space);
            } else {
                self.stack(space);
            }
            y += rect.h;
        }
    }

    fn columns(&mut self, [mut x, y, right, ceiling]: [u64; 4]) {
        while self.narrow.first().is_some_and(|rect| x + rect.w <= right && y + rect.h <= ceiling) {
            let (base, mut top) = (self.narrow[0].w, y);
            while self.narrow.first().is_some_and(|rect| rect.w <= base && top + rect.h <= ceiling) {
                let rect = self.narrow.remove(0);
                self.at[rect.index] = [x, top];
                top += rect.h;
            }
            x += base;
        }
        if self.advanced && self.narrow.is_empty() && !self.wide.is_empty() {
            self.stacks([x, y, right, ceiling]);
        }
    }

    fn stack(&mut self, [x, mut top, mut edge, ceiling]: [u64; 4]) -> u64 {
        let mut base = 0;
        while let Some(found) =
            self.wide.iter().position(|rect| x + rect.w <= edge && top + rect.h <= ceiling)
        {
            let rect = self.wide.remove(found);
            self.at[rect.index] = [x, top];
            if base == 0 {
                base = rect.w;
            } else {
                self.columns([x + rect.w, top, edge, ceiling]);
            }
            (edge, top) = (x + rect.w, top + rect.h);
        }
        if base > 0 && self.wide.is_empty() {
            self.columns([x, top, edge, ceiling]);
        }
        base
    }

    fn stacks(&mut self, mut space: [u64; 4]) {
        while let width @ 1.. = self.stack(space) {
            space[0] += width;
        }
        if !self.narrow.is_empty() {
            self.columns(space);
        }
    }
}

/// Allocates from `free`, a list of x, y, width and height.
pub fn alloc_sprite(free: &mut Vec<[u32; 4]>, [w, h]: Size) -> Option<[u32; 2]> {
    let [x, y, fw, fh] = free.remove(free.iter().rposition(|region| region[2] >= w && region[3] >= h)?);
    let (rw, rh) = (fw - w, fh - h);
    let rest = if rh > rw {
        [[x + w, y, rw, h], [x, y + h, fw, rh]]
    } else {
        [[x + w, y, rw, fh], [x, y + h, w, rh]]
    };
    free.extend(rest.into_iter().filter(|region| region[2] > 0 && region[3] > 0));
    free.sort_by_key(|&[x, y, w, h]| Reverse((w + h, y, x)));
    Some([x, y])
}
