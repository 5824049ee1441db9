//! The options that choose among named values. Files store their numbers, so each list only grows.

use super::define::choices;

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
        /// A long search, for a final layout
        Best = "BEST", "Best";
        /// Goes on from Best for about ten times as long, or for all of a time limit
        Max = "MAX", "Max";
    }

    /// Where the search runs. The layout is the same on each.
    Device {
        /// Use the CPU, and let an NVIDIA GPU share the work if there is one
        Auto = "AUTO", "Auto";
        /// Use the CPU, and leave the GPU to other work
        Cpu = "CPU", "CPU";
        /// Search on an NVIDIA GPU alone, and fail if there is none
        Cuda = "CUDA", "CUDA";
    }

    /// What happens to islands that lie on each other.
    Stacks {
        /// Give every island texels of its own, as a bake needs
        Separate = "SEPARATE", "Separate";
        /// Move islands that match within half a texel as one, such as mirrored halves
        Keep = "KEEP", "Keep";
        /// Move all islands that overlap as one
        Overlapping = "OVERLAPPING", "Overlapping";
        /// Keep stacks, and also stack islands of the same shape and size
        Similar = "SIMILAR", "Similar";
        /// Keep the stacks that share painted texels or are mirrored halves of one mesh, and separate the rest
        Auto = "AUTO", "Auto";
    }

    /// Which unselected islands are in the way.
    Avoid {
        /// Pack as if unselected islands were not there
        None = "NONE", "None";
        /// Pack around the unselected islands that the UV editor shows
        Visible = "VISIBLE", "Visible";
        /// Pack around all unselected islands, hidden ones too
        All = "ALL", "All";
    }

    /// How large islands become.
    ScaleMode {
        /// Make the islands as large as the space allows
        Fit = "FIT", "Fit";
        /// Change no island's size
        Keep = "KEEP", "Keep";
        /// Bring every island to the texel density
        Density = "DENSITY", "Density";
    }

    /// What makes islands a group.
    GroupBy {
        /// By tile on a UDIM material while there is one tile to fill, and otherwise not at all
        Auto = "AUTO", "Auto";
        /// Pack all islands together
        None = "NONE", "None";
        /// One group for each object
        Object = "OBJECT", "Object";
        /// One group for each material
        Material = "MATERIAL", "Material";
        /// One group for each collection
        Collection = "COLLECTION", "Collection";
        /// One group for each UDIM tile that the islands are in now
        Tile = "TILE", "Tile";
        /// The groups that you assigned to islands
        Attribute = "ATTRIBUTE", "Assigned";
    }

    /// Where groups go.
    GroupLayout {
        /// Each group has UDIM tiles of its own, in order of name
        Tiles = "TILES", "Tiles";
        /// Each group fills a texture of its own, at its own image's size
        TextureSets = "TEXTURE_SETS", "Texture Sets";
        /// Each group stays together in a rectangle of a shared tile
        Regions = "REGIONS", "Regions";
    }
}

impl Effort {
    /// Those of a fixed length, from the least to the greatest.
    pub(crate) const ALL: [Self; 3] = [Self::Fast, Self::Balanced, Self::Best];
}
