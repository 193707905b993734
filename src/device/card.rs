//! Names a real GPU. Records are read where there is none, so this is apart from the code that drives one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The GPU that results came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// Its name, such as `NVIDIA H200`.
    pub card: String,
    /// The driver's version, or `unknown` where `nvidia-smi` does not say.
    pub driver: String,
    /// The newest CUDA that the driver supports.
    pub cuda: String,
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, driver {}", self.card, self.driver)
    }
}
