//! Every reason for which Skerry refuses a job.

/// Why nothing was packed. Each message is fit to show to a user as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option has a value that it does not allow.
    #[error("{name} must be {allowed}, not {value}")]
    InvalidOption { name: &'static str, allowed: String, value: String },
    /// Two settings ask for different things.
    #[error("{settings} contradict each other: {reason}")]
    Conflict { settings: &'static str, reason: String },
    /// A setting needs something of a mesh that it does not have.
    #[error("{setting} needs {what}, and \"{object}\" has none")]
    Lacks { setting: &'static str, what: &'static str, object: String },
    /// The islands do not fit at a fixed scale, or among those that stay.
    #[error("{problem}. {advice}")]
    DoesNotFit { problem: String, advice: String },
    /// A mesh's arrays do not agree with each other.
    #[error("\"{object}\" is not a valid mesh: {problem}")]
    InvalidMesh { object: String, problem: String },
    /// An image, or the arrays that it is to be redrawn for, cannot be used.
    #[error("The texture cannot be carried: {0}")]
    InvalidTexture(String),
    /// A UV is NaN or infinite.
    #[error("Face {face} of \"{object}\" has a UV that is NaN or infinite")]
    NotFinite { object: String, face: u32 },
    /// A mesh's UVs have no extent that could be scaled.
    #[error("\"{object}\" needs unwrapping: its UVs are collapsed to a point")]
    NotUnwrapped { object: String },
    /// No mesh has a triangle.
    #[error("There is nothing to pack: no triangles were given")]
    NoTriangles,
    /// No mesh has a selected triangle.
    #[error("There is nothing to pack: no face is selected")]
    NothingToPack,
    /// The job is beyond one of the limits.
    #[error("Too many {what}: {count}, and the limit is {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    /// The margins and the border alone fill the texture.
    #[error(
        "The margins alone overflow the {} x {} px texture (island count: {islands}). {advice}",
        .texture_size[0], .texture_size[1]
    )]
    NoRoom { islands: usize, texture_size: [u32; 2], advice: String },
    /// A side of a box, a strip or an atlas is out of range.
    #[error("{name} is {value}, but must be a whole number from 1 to {}", crate::limits::BOX_SIDE)]
    InvalidSide { name: String, value: String },
    /// A box does not fit across its strip.
    #[error("A strip {strip} wide cannot hold box {index}, which is {width} wide")]
    WiderThanStrip { index: usize, width: u32, strip: u32 },
    /// The search gave a layout that the verifier rejects. This is a bug in Skerry.
    #[error("The layout failed its final check and was discarded: {0}. This is a bug in Skerry")]
    Unverified(String),
    /// The GPU was asked for, and could not do the work.
    #[error("CUDA failed: {0}")]
    Cuda(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Refuses a count that is beyond one of the [`limits`](crate::limits).
pub fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}
