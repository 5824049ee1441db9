//! The one table of options, in the panel's order. A doc comment here is also the tooltip.
//!
//! `all_selected` is no option, but a fact that a host may give beside them.

use super::choices::*;
use super::define::{between, options, zero_or};
use crate::limits;

options! {
    /// The settings of a pack. Start from [`Options::default`], and change the fields you need.
    Options
    {
        /// What is packed. Shape fills the texture best. Strip and Sprite give each island a box of its own
        mode: Mode = Mode::Shape, "Mode", "shape"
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
        border_px: f64 = 4.0, "Border", "shape", between(0, 4096)
    }
    {
        /// First turns each island to its smallest box, or upright. Set it for islands that lie askew. Rotation
        /// then counts from that angle. After Horizontal or Vertical it adds only half turns, and after World none
        orient: Orient = Orient::None, "Orient", "shape"
    }
    {
        /// How islands may turn. More freedom packs tighter. Restrict it when the texture has a direction
        rotation: Rotation = Rotation::Quarter, "Rotation", "main"
    }
    {
        /// Degrees between the allowed angles. Set 45 or 15 to keep angles regular. 0 allows every angle
        rotation_step: f64 = 0.0, "Rotation Step", "main", zero_or(0.1, 180);
        only with rotation = "ANY", orient = "NONE" | "AUTO"
    }
    {
        /// How much work the search does. Raise it for a fuller texture, and lower it for a quicker answer
        effort: Effort = Effort::Balanced, "Effort", "main"; only with mode = "SHAPE"
    }
    {
        /// What happens to islands that lie on each other. Keep them stacked if mirrored or repeated
        /// parts share their texels
        stacks: Stacks = Stacks::Separate, "Stacks", "main"
    }
    {
        /// How unlike two stacked shapes may be, as a share of their size. Raise it if copies that were
        /// unwrapped one by one stay apart
        similar_tolerance: f64 = 0.02, "Tolerance", "stacks", between(0, 0.25); only with stacks = "SIMILAR"
    }
    {
        /// Moves all of a stack but one unmirrored island this many tiles along U. Set it to 1 before
        /// baking, so that only one island writes to the stack's texels
        stack_offset: u32 = 0, "Stack Offset", "stacks", between(0, 100);
        only with stacks = "KEEP" | "OVERLAPPING" | "SIMILAR" | "AUTO"
    }
    {
        /// Islands may be cut along their edges until all outlines are longer by this share. Only cuts that
        /// fill the texture better are made. Try 0.25 for scans, lightmaps, bakes and carried textures
        max_new_seams: f64 = 0.0, "Max New Seams", "cuts", between(0, 4); not with keep_layout = "True"
    }
    {
        /// Cuts islands that lie on themselves until each texel is used once. Turn it on before baking. In
        /// Blender and the command, a Stack Offset turns it on
        cut_folds: bool = false, "Cut Folds", "cuts"; not with keep_layout = "True"
    }
    {
        /// Islands that are valid where they lie stay, and the rest are fitted in, as the Update button does.
        /// Turn it on for a change after painting has begun
        keep_layout: bool = false, "Keep Layout", "around"
    }
    {
        /// An island with a pin stays exactly where it is, and the rest pack around it. Turn it on when
        /// some islands are already painted
        keep_pinned: bool = false, "Keep Pinned", "around"
    }
    {
        /// Which unselected islands the selected ones pack around. Set it to add a part to a finished layout
        avoid: Avoid = Avoid::None, "Avoid", "around"; idle with all_selected = "True"
    }
    {
        /// How large islands become. Choose Density when the project fixes one, and Keep to add to a
        /// finished layout
        scale_mode: ScaleMode = ScaleMode::Fit, "Scale", "density"
    }
    {
        /// Pixels for each metre of surface, in world space. Set it to the project's standard
        texel_density: f64 = 1024.0, "Texel Density", "density", between(0.001, 1_000_000);
        only with scale_mode = "DENSITY"
    }
    {
        /// First brings all islands to one texel density, in world space. Turn it on for objects that were
        /// unwrapped one by one
        average_scale: bool = false, "Average Scale", "density"; only with scale_mode = "FIT" | "KEEP"
    }
    {
        /// How many UDIM tiles to fill, at one scale. Raise it when one texture has too few pixels. At a
        /// fixed scale, 0 takes as few as will do
        tiles: u32 = 1, "Tiles", "tiles", between(0, limits::TILES);
        not with group_by = "TILE", group_layout = "TILES"
    }
    {
        /// The UDIM number of the first tile to fill. Raise it to leave earlier tiles to other parts
        first_tile: u32 = 1001, "First Tile", "tiles", between(limits::FIRST_TILE, limits::LAST_TILE);
        not with group_by = "TILE", group_layout = "TILES"
    }
    {
        /// How many tiles lie side by side before the next row starts. Lower it for a compact block
        tiles_per_row: u32 = 10, "Tiles per Row", "tiles", between(1, limits::TILE_COLUMNS);
        not with group_by = "TILE", group_layout = "TILES"; idle with tiles = "1", group_by = "AUTO" | "NONE"
    }
    {
        /// What makes islands a group. Set it to keep objects or materials apart
        group_by: GroupBy = GroupBy::Auto, "Group By", "tiles"
    }
    {
        /// Where the groups go. Choose Texture Sets when each has an image of its own
        group_layout: GroupLayout = GroupLayout::Tiles, "Group Layout", "tiles";
        only with group_by = "OBJECT" | "MATERIAL" | "COLLECTION" | "TILE" | "ATTRIBUTE"
    }
    {
        /// All groups share one scale, and texture sets one texel density. Turn it off to let each group
        /// fill its own space
        shared_scale: bool = true, "Shared Scale", "tiles"; only with scale_mode = "FIT",
        group_by = "AUTO" | "OBJECT" | "MATERIAL" | "COLLECTION" | "TILE" | "ATTRIBUTE"
    }
    {
        /// The part of each tile to fill: the least U and V, then the greatest. Shrink it to keep room for
        /// something else
        target_box: [f64; 4] = [0.0, 0.0, 1.0, 1.0], "Target Box", "tiles", between(0, 1)
    }
    {
        /// Raises the margin and the border so that this many mip levels do not bleed. Set it for
        /// textures that a game shows from afar
        mip_levels: u32 = 0, "Mip Levels", "engine", between(0, 11)
    }
    {
        /// Raises the margin so that no two islands share a 4 x 4 block. Turn it on for compressed
        /// textures with a margin under 6 px
        block_align: bool = false, "Separate Blocks", "engine"
    }
    {
        /// Islands move by whole pixels. Turn it on for pixel art, or to keep painted texels sharp
        snap_to_pixels: bool = false, "Snap to Pixels", "engine"; only with scale_mode = "KEEP"
    }
    {
        /// Islands may be mirrored, which packs a little tighter. Leave it off for textures with text or
        /// a baked direction
        allow_flip: bool = false, "Allow Flip", "shape"
    }
    {
        /// How the boxes are arranged. Best fills the most. Choose First Fit for strictly level rows
        strip_method: StripMethod = StripMethod::Best, "Strip Method", "shape"; only with mode = "STRIP"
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
        /// Random attempts in each round of the search, and with Max its width. Raise it for a few large
        /// islands, or on a GPU. 0 lets the effort choose
        attempts: u32 = 0, "Attempts", "advanced", between(0, 65_536); only with mode = "SHAPE"
    }
    {
        /// How many rounds Max goes on for. Give it a report's rounds and attempts to make that layout
        /// again. 0 fills the time limit, or else does a fixed amount of work
        rounds: u32 = 0, "Rounds", "advanced", between(0, limits::ROUNDS); only with mode = "SHAPE", effort = "MAX"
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
