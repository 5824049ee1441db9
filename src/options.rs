//! The one table of options, in the panel's order. A doc comment here is also the tooltip.

pub mod define;
#[cfg(feature = "python")]
pub mod export;

use crate::limits;
use crate::model::Turns;
use define::{between, choices, options, zero_or};

/// What a texture side of 0 stands for.
const DEFAULT_TEXTURE_PX: u32 = 2048;

choices! {
    /// What is packed: the islands' shapes, or their upright boxes.
    Mode {
        /// Fit the islands' true shapes together, which fills the texture best
        Shape = "SHAPE", "Shape";
        /// Lay the islands' boxes in rows, at once, for trim sheets and lightmap quads
        Strip = "STRIP", "Strip";
        /// Part the texture with straight cuts, one box at a time, for sprites and decals
        Sprite = "SPRITE", "Sprite";
    }

    /// How boxes are arranged in a strip.
    StripMethod {
        /// Next fit, decreasing height: plain rows, tallest first
        Nfdh = "NFDH", "Next Fit";
        /// First fit, decreasing height: plain rows, with their ends filled by later boxes
        Ffdh = "FFDH", "First Fit";
        /// A stack of the widest boxes, then rows in each half of the strip
        Sleator = "SLEATOR", "Sleator";
        /// Widest first, in ever narrower columns
        Split = "SPLIT", "Split";
        /// Size alternating stack: rows of tall boxes beside one stack of wide ones. It suits only
        /// boxes that are nearly as wide as the strip
        Sas = "SAS", "Alternating Stack";
        /// Size alternating stack, with as many stacks in a row as fit
        AdSas = "AD_SAS", "Advanced Alternating Stack";
        /// The lowest gap takes the box that fits it best. Tighter than rows, and less regular
        Skyline = "SKYLINE", "Skyline";
        /// The best of all the others, improved by a short search
        Best = "BEST", "Best";
    }

    /// How islands are straightened before they are packed.
    Orient {
        /// Start from the angles that the islands have
        None = "NONE", "None";
        /// Turn each island to its smallest box, by the least angle
        Auto = "AUTO", "Auto";
        /// Turn each island to its smallest box, and keep the long side along U
        Horizontal = "HORIZONTAL", "Horizontal";
        /// Turn each island to its smallest box, and keep the long side along V
        Vertical = "VERTICAL", "Vertical";
    }

    /// How islands may turn.
    Rotation {
        /// Keep every island's direction, for grain, text or flow maps
        None = "NONE", "None";
        /// Allow half turns, which keep the grain running along the same axis
        Half = "HALF", "180°";
        /// Allow quarter turns, which keep straight edges on the pixel grid
        Quarter = "QUARTER", "90°";
        /// Allow any angle, which packs organic shapes and scans tightest
        Any = "ANY", "Any";
    }

    /// A budget of work, not of seconds, so a result does not depend on the machine.
    #[derive(PartialOrd, Ord)]
    Effort {
        /// A short search, for use while you unwrap
        Fast = "FAST", "Fast";
        /// A longer search that suits most assets
        Balanced = "BALANCED", "Balanced";
        /// The longest search, for a final layout
        Best = "BEST", "Best";
    }

    /// Where the search runs. The layout is the same on each.
    Device {
        /// Use an NVIDIA GPU when there is one and it would be quicker, and the CPU otherwise
        Auto = "AUTO", "Auto";
        /// Use the CPU, and leave the GPU to other work
        Cpu = "CPU", "CPU";
        /// Use an NVIDIA GPU, and fail if there is none
        Cuda = "CUDA", "CUDA";
    }
}

options! {
    {
        /// What is packed. Shape fills the texture best. Strip and Sprite give each island a box of its own
        mode: Mode = Mode::Shape, "Mode", "main"
    }
    {
        /// Width and height of the texture in pixels. Set it to the size you will bake or paint at.
        /// 0 takes the material's active image in Blender, or else 2048
        texture_size: [u32; 2] = [0, 0], "Texture Size", "main", between(0, limits::TEXTURE_PX)
    }
    {
        /// The whole gap between two islands, in pixels. Raise it if colours bleed across seams at a
        /// distance
        margin_px: f64 = 8.0, "Margin", "main", between(0, 4096)
    }
    {
        /// The gap between an island and the texture's edge, in pixels. Keep it at half the margin if
        /// the texture repeats
        border_px: f64 = 4.0, "Border", "main", between(0, 4096)
    }
    {
        /// First turns each island to its smallest box. Set it for islands that lie askew. Rotation then
        /// counts from that angle, and after Horizontal or Vertical it adds only half turns
        orient: Orient = Orient::None, "Orient", "main"
    }
    {
        /// How islands may turn. More freedom packs tighter. Restrict it when the texture has a direction
        rotation: Rotation = Rotation::Quarter, "Rotation", "main"
    }
    {
        /// Degrees between the allowed angles. Set 45 or 15 to keep angles regular. 0 allows every angle
        rotation_step: f64 = 0.0, "Rotation Step", "main", zero_or(0.1, 180); only with rotation = "ANY";
        only with orient = "NONE" | "AUTO"
    }
    {
        /// How much work the search does. Raise it for a fuller texture, and lower it for a quicker answer
        effort: Effort = Effort::Balanced, "Effort", "main"; only with mode = "SHAPE"
    }
    {
        /// How the boxes are arranged. Best fills the most. Choose First Fit for strictly level rows
        strip_method: StripMethod = StripMethod::Best, "Strip Method", "advanced"; only with mode = "STRIP"
    }
    {
        /// Seconds after which the best layout so far is used, or 0 for no limit. Set it to bound a long
        /// search. The result then depends on the machine's speed
        time_limit: f64 = 0.0, "Time Limit", "advanced", between(0, 86_400); only with mode = "SHAPE"
    }
    {
        /// Change it to get another layout from the same settings
        seed: u32 = 0, "Seed", "advanced", between(0, i32::MAX); only with mode = "SHAPE"
    }
    {
        /// Where the search runs. It changes the time, never the layout
        device: Device = Device::Auto, "Device", "advanced"; only with mode = "SHAPE"
    }
    {
        /// Random attempts in each round of the search. Raise it for a few large islands, or on a GPU.
        /// 0 lets the effort choose
        attempts: u32 = 0, "Attempts", "advanced", between(0, 65_536); only with mode = "SHAPE"
    }
    {
        /// Cells along the longer side of the board that the search works on. Raise it for many small
        /// islands, at a cost in time. 0 lets the effort choose
        grid_resolution: u32 = 0, "Grid Resolution", "advanced", zero_or(32, 8192); only with mode = "SHAPE"
    }
    {
        /// Positions scored for each angle of an island. Raise it to give the weights more to choose
        /// from. 0 lets the effort choose
        candidates: u32 = 0, "Candidates", "advanced", between(0, 64); only with mode = "SHAPE"
    }
    {
        /// How many cells below the front of the packing an island looks for room first. Lower it to save
        /// time, at the cost of unfilled holes. 0 lets the effort choose
        search_depth: u32 = 0, "Search Depth", "advanced", between(0, 8192); only with mode = "SHAPE"
    }
    {
        /// The step in cells between the positions along X that an attempt tries. Raise it to start from
        /// more regular columns. Islands still slide together afterwards
        alignment: u32 = 1, "Alignment", "advanced", between(1, 256); only with mode = "SHAPE"
    }
    {
        /// How much a low position is preferred. Raise it if the packing grows in towers
        weight_area: f64 = 1.0, "Area Weight", "advanced", between(0, 10); only with mode = "SHAPE"
    }
    {
        /// How much shutting in free cells below an island is avoided. Raise it if caves stay empty
        weight_waste: f64 = 0.7, "Waste Weight", "advanced", between(0, 10); only with mode = "SHAPE"
    }
    {
        /// How much edges that face open space are avoided. Raise it to tuck islands into corners
        weight_perimeter: f64 = 1.5, "Perimeter Weight", "advanced", between(0, 10); only with mode = "SHAPE"
    }
    {
        /// How much edges that touch other islands are preferred. Raise it for shapes that fit together
        weight_contact: f64 = 2.0, "Contact Weight", "advanced", between(0, 10); only with mode = "SHAPE"
    }
}

impl Options {
    /// The texture's size, with each 0 resolved.
    pub(crate) fn texture_px(&self) -> [u32; 2] {
        self.texture_size.map(|side| if side == 0 { DEFAULT_TEXTURE_PX } else { side })
    }

    pub(crate) fn turns(&self) -> Turns {
        let turns = match self.rotation {
            Rotation::None => Turns::Step(360.0),
            Rotation::Half => Turns::Step(180.0),
            Rotation::Quarter => Turns::Step(90.0),
            Rotation::Any if self.rotation_step > 0.0 => Turns::Step(self.rotation_step),
            Rotation::Any => Turns::Free,
        };
        match self.orient {
            Orient::None | Orient::Auto => turns,
            // Any other turn would undo the direction that was asked for.
            Orient::Horizontal | Orient::Vertical => {
                Turns::Step(if turns.allows(180.0) { 180.0 } else { 360.0 })
            }
        }
    }
}
