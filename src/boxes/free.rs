//! The largest empty rectangles between boxes. They overlap, so that none hides a long gap.

use glam::IVec2;

/// Only the largest are kept. More find smaller gaps among many obstacles, and take longer.
const MOST_RECTANGLES: usize = 1024;

/// From `min` to just before `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rectangle {
    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    fn area(&self) -> i64 {
        self.size().as_i64vec2().element_product()
    }

    fn meets(self, other: Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    fn holds(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }
}

#[derive(Clone)]
pub struct Free {
    rectangles: Vec<Rectangle>,
    /// A rectangle with a shorter side than this holds nothing.
    least_side: i32,
    /// Whether there were too many to keep, so that some room is not among them.
    pub has_forgotten: bool,
}

impl Free {
    pub fn among(room: Rectangle, taken: &[Rectangle], least_side: i32) -> Self {
        let mut free = Self { rectangles: vec![room], least_side, has_forgotten: false };
        taken.iter().for_each(|&slot| free.occupy(slot));
        free
    }

    pub fn occupy(&mut self, taken: Rectangle) {
        let mut parts: Vec<Rectangle> = (self.rectangles.extract_if(.., |free| free.meets(taken)))
            .flat_map(|free| {
                [
                    Rectangle { max: free.max.with_x(taken.min.x), ..free },
                    Rectangle { min: free.min.with_x(taken.max.x), ..free },
                    Rectangle { max: free.max.with_y(taken.min.y), ..free },
                    Rectangle { min: free.min.with_y(taken.max.y), ..free },
                ]
            })
            .filter(|part| part.size().min_element() >= self.least_side)
            .collect();
        parts.sort_by_key(|part| -part.area());
        for part in parts {
            if !self.rectangles.iter().any(|free| free.holds(part)) {
                self.rectangles.push(part);
            }
        }
        if self.rectangles.len() > 2 * MOST_RECTANGLES {
            self.rectangles.sort_by_key(|free| -free.area());
            self.rectangles.truncate(MOST_RECTANGLES);
            self.has_forgotten = true;
        }
    }

    /// The largest rectangle that `is_useful`. Larger ones are forgotten.
    pub fn largest(&mut self, is_useful: impl Fn(Rectangle) -> bool) -> Option<Rectangle> {
        self.rectangles.sort_by_key(Rectangle::area);
        while !is_useful(*self.rectangles.last()?) {
            self.rectangles.pop();
        }
        self.rectangles.last().copied()
    }
}
