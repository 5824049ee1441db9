//! A *turn* is the unit vector (cos, sin) of an anticlockwise angle. Sines come from `libm`,
//! because the system's differ in their last bit from one machine to the next.

use glam::DVec2;

pub const QUARTER_TURNS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

/// The turn by `degrees`, exact at multiples of 90.
pub fn turn_by(degrees: f64) -> DVec2 {
    let quarters = (degrees / 90.0).floor();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    QUARTER_TURNS[quarters.rem_euclid(4.0) as usize].rotate(DVec2::new(cos, sin))
}

/// `point`, with its X negated if `mirrored`.
pub fn mirror_if(mirrored: bool, point: DVec2) -> DVec2 {
    if mirrored { DVec2::new(-point.x, point.y) } else { point }
}

/// The angle of `turn`, from -180 to 180.
pub fn degrees_of(turn: DVec2) -> f64 {
    libm::atan2(turn.y, turn.x).to_degrees()
}

/// The turn that lays `direction` along +X.
pub fn levelling_turn(direction: DVec2) -> DVec2 {
    DVec2::new(direction.x, -direction.y).normalize_or(DVec2::X)
}
