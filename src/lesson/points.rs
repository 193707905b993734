//! Points, kept in hundredths so that sums are exact.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The most points that a file may give at once, which keeps every sum far from overflow.
const MOST: f64 = 1e12;

/// A score or a part of one. Files give it as a number, and a whole one has no decimal point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Points(i64);

impl Points {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(100);

    /// The nearest hundredth.
    pub fn nearest(value: f64) -> Self {
        Self((value * 100.0).round() as i64)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }

    pub fn percent(self, percent: f64) -> Self {
        Self::nearest(self.as_f64() * percent / 100.0)
    }

    /// What share of `whole` this is. Of no points, it is none.
    pub fn share_of(self, whole: Self) -> f64 {
        self.0 as f64 / whole.0.max(1) as f64
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Points {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::ZERO, Self::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 % 100 == 0 { serializer.serialize_i64(self.0 / 100) } else { serializer.serialize_f64(self.as_f64()) }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer)? {
            value if value.abs() <= MOST => Ok(Self::nearest(value)),
            value => Err(de::Error::custom(format!("{value} is not a number of points"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Points;

    #[test]
    fn tenths_add_exactly_and_whole_numbers_stay_whole() {
        let sum = |count| serde_json::to_string(&(0..count).map(|_| Points::nearest(0.1)).sum::<Points>()).unwrap();
        assert_eq!([sum(3), sum(10)], ["0.3", "1"]);
    }
}
