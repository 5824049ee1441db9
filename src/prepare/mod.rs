//! From meshes to pieces: islands, their outlines, groups, stacks, and the canvases that they go on.

pub mod assembly;
pub mod canvas;
pub mod cuts;
pub mod dealing;
pub mod face_name;
pub mod groups;
pub mod islands;
pub mod mesh;
pub mod pieces;
pub mod prepared;
pub mod stacks;
