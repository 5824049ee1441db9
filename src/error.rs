//! Every reason for which Skerry refuses a job, and its sentence.

use crate::limits;
use crate::message::{Message, Sentence, sentence};

/// Why nothing was packed. Each message is fit to show to a user as it is.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum Error {
    /// An option has a value that it does not allow.
    InvalidOption { name: &'static str, allowed: String, value: String },
    /// Two settings ask for different things.
    Conflict { settings: &'static str, reason: String },
    /// A setting needs something of a mesh that it does not have.
    Lacks { setting: &'static str, what: &'static str, object: String },
    /// The islands do not fit at a fixed scale, or among those that stay.
    DoesNotFit { problem: String, advice: String },
    /// A mesh's arrays do not agree with each other.
    InvalidMesh { object: String, problem: String },
    /// An image, or the arrays that it is to be redrawn for, cannot be used.
    InvalidTexture(String),
    /// A UV is NaN or infinite.
    NotFinite { object: String, face: u32 },
    /// A mesh's UVs have no extent that could be scaled.
    NotUnwrapped { object: String },
    /// No mesh has a triangle.
    NoTriangles,
    /// No mesh has a selected triangle.
    NothingToPack,
    /// The job is beyond one of the limits.
    TooMany { what: &'static str, count: usize, limit: usize },
    /// The margins and the border alone fill the texture.
    NoRoom { islands: usize, texture_size: [u32; 2], advice: String },
    /// A side of a box, a strip or an atlas is out of range.
    InvalidSide { name: String, value: String },
    /// A box does not fit across its strip.
    WiderThanStrip { index: usize, width: u32, strip: u32 },
    /// The search gave a layout that the verifier rejects. This is a bug in Skerry.
    Unverified(String),
    /// The GPU was asked for, and could not do the work.
    Cuda(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Refuses a count that is beyond one of the [`limits`].
pub fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}

impl Error {
    /// All that its fields tell. Where they are text, a [`Refusal`](crate::Refusal) knows more.
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::InvalidOption { name, allowed, value } => Message::fault(
                "invalid_option",
                sentence![Sentence::name(name), format!(" must be {allowed}, not {value}")],
            ),
            Self::Conflict { settings, reason } => conflict((*settings).into(), reason.as_str().into()),
            Self::Lacks { setting, what, object } => lacks((*setting).into(), what, object),
            Self::DoesNotFit { problem, advice } => {
                does_not_fit(problem.as_str().into(), advice.as_str().into())
            }
            Self::InvalidMesh { object, problem } => Message::fault(
                "invalid_mesh",
                sentence![Sentence::object(object), format!(" is not a valid mesh: {problem}")],
            ),
            Self::InvalidTexture(problem) => {
                Message::fault("invalid_texture", format!("The texture cannot be carried: {problem}"))
            }
            Self::NotFinite { object, face } => Message::fault("not_finite", not_finite(object, *face)),
            Self::NotUnwrapped { object } => Message::fault(
                "not_unwrapped",
                sentence![Sentence::object(object), " needs unwrapping: its UVs are collapsed to a point"],
            ),
            Self::NoTriangles => {
                Message::fault("no_triangles", "There is nothing to pack: no triangles were given")
            }
            Self::NothingToPack => {
                Message::fault("nothing_selected", "There is nothing to pack: no face is selected")
            }
            Self::TooMany { what, count, limit } => {
                Message::fault("too_many", format!("Too many {what}: {count}, and the limit is {limit}"))
                    .figure("count", *count)
                    .figure("limit", *limit)
            }
            Self::NoRoom { islands, texture_size, advice } => {
                no_room(*islands, *texture_size, advice.as_str().into())
            }
            Self::InvalidSide { name, value } => Message::fault(
                "invalid_side",
                format!("{name} is {value}, but must be a whole number from 1 to {}", limits::BOX_SIDE),
            ),
            Self::WiderThanStrip { index, width, strip } => Message::fault(
                "wider_than_strip",
                format!("A strip {strip} wide cannot hold box {index}, which is {width} wide"),
            )
            .figure("index", *index)
            .figure("width", *width)
            .figure("strip", *strip),
            Self::Unverified(fault) => Message::fault(
                "unverified",
                format!(
                    "The layout failed its final check and was discarded: {fault}. This is a bug in Skerry"
                ),
            ),
            Self::Cuda(cause) => cuda(cause),
        }
    }
}

pub fn conflict(settings: Sentence, reason: Sentence) -> Message {
    Message::fault("conflict", sentence![settings, " contradict each other: ", reason])
}

pub fn lacks(setting: Sentence, what: &str, object: &str) -> Message {
    let needs = format!(" needs {what}, and ");
    Message::fault("lacks", sentence![setting, needs, Sentence::object(object), " has none"])
}

pub fn does_not_fit(problem: Sentence, advice: Sentence) -> Message {
    Message::fault("does_not_fit", sentence![problem, ". ", advice])
}

pub fn no_room(islands: usize, texture_size @ [width, height]: [u32; 2], advice: Sentence) -> Message {
    let problem =
        format!("The margins alone overflow the {width} x {height} px texture (island count: {islands}). ");
    Message::fault("no_room", sentence![problem, advice])
        .figure("count", islands)
        .figure("texture_size", texture_size)
}

pub fn not_finite(object: &str, face: u32) -> Sentence {
    sentence![Sentence::face("Face", face, object), " has a UV that is NaN or infinite"]
}

fn cuda(cause: &str) -> Message {
    let [auto, cpu] = ["AUTO", "CPU"].map(|device| ("device", device.into()));
    let advice = sentence![
        Sentence::order("Set the device to Auto", auto.clone()),
        " or ",
        Sentence::value(cpu.clone()),
        " to pack without it"
    ];
    Message::fault("cuda", sentence![format!("CUDA failed: {cause}. "), advice])
        .figure("cause", cause)
        .remedy([auto])
        .remedy([cpu])
}
