//! Every reason for which Skerry refuses a job.

/// Why nothing was packed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("CUDA failed: {0}")]
    Cuda(String),
}

pub type Result<T> = std::result::Result<T, Error>;
