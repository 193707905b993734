//! CUDA's error codes, and the ways in which a call can fail.

use crate::finding::{Finding, Kind};

/// Each code's number, name and description, as `cudaGetErrorName` and `cudaGetErrorString` give them.
const TABLE: &str = include_str!("codes.tsv");
const UNKNOWN: &str = "unrecognized error code";

/// A `cudaError_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code(pub u32);

impl Code {
    pub const SUCCESS: Self = Self(0);
    pub const INVALID_VALUE: Self = Self(1);
    pub const MEMORY_ALLOCATION: Self = Self(2);
    pub const INVALID_CONFIGURATION: Self = Self(9);
    pub const INVALID_PITCH: Self = Self(12);
    pub const INVALID_SYMBOL: Self = Self(13);
    pub const INVALID_CHANNEL_DESCRIPTOR: Self = Self(20);
    pub const INVALID_DIRECTION: Self = Self(21);
    pub const INVALID_FILTER_SETTING: Self = Self(26);
    pub const INVALID_NORM_SETTING: Self = Self(27);
    pub const DEVICES_UNAVAILABLE: Self = Self(46);
    pub const INVALID_DEVICE: Self = Self(101);
    pub const PEER_ACCESS_UNSUPPORTED: Self = Self(217);
    pub const INVALID_HANDLE: Self = Self(400);
    pub const NOT_READY: Self = Self(600);
    pub const ILLEGAL_ADDRESS: Self = Self(700);
    pub const ASSERT: Self = Self(710);
    pub const ALREADY_REGISTERED: Self = Self(712);
    pub const NOT_REGISTERED: Self = Self(713);
    pub const MISALIGNED_ADDRESS: Self = Self(716);
    pub const LAUNCH_FAILURE: Self = Self(719);
    pub const COOPERATIVE_LAUNCH_TOO_LARGE: Self = Self(720);
    pub const NOT_PERMITTED: Self = Self(800);

    pub fn name(self) -> &'static str {
        self.texts().0
    }

    pub fn description(self) -> &'static str {
        self.texts().1
    }

    fn texts(self) -> (&'static str, &'static str) {
        let number = format!("{}\t", self.0);
        TABLE.lines().find_map(|row| row.strip_prefix(&number)?.split_once('\t')).unwrap_or((UNKNOWN, UNKNOWN))
    }

    /// The failure of a call that is the program's fault. `why` follows the call's name in the finding.
    pub fn because(self, why: impl Into<String>) -> Failure {
        Failure::Reported(self, Box::new(Finding::error(Kind::ApiError, why)))
    }
}

/// Why a call did not succeed.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The program gets this code, and nothing is wrong that has not been reported.
    Quiet(Code),
    /// The program gets this code, and the user this finding.
    Reported(Code, Box<Finding>),
    /// Not yet: the call is to be made again, or the work to be run again.
    Later,
    /// The program cannot go on, for a reason that has been reported.
    Stop,
}

impl Failure {
    /// Says what to try.
    pub fn help(self, help: impl Into<String>) -> Self {
        match self {
            Self::Reported(code, finding) => Self::Reported(code, Box::new(finding.help(help))),
            other => other,
        }
    }
}

pub(crate) type Answer<T = ()> = Result<T, Failure>;
