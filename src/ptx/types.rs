//! PTX's fundamental types and state spaces.

/// The type of a register, a variable or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Pred,
    /// Untyped bits, of this width.
    Bits(u32),
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    /// Two halves in 32 bits.
    HalfPair,
    /// `bfloat16`: the upper half of a single.
    BFloat,
    BFloatPair,
}

impl Type {
    /// Reads a name such as `u32`.
    pub fn named(name: &str) -> Option<Self> {
        let (family, width) = name.split_at_checked(1)?;
        Some(match (family, width) {
            ("p", "red") => Self::Pred,
            ("f", "16x2") => Self::HalfPair,
            ("b", "f16") => Self::BFloat,
            ("b", "f16x2") => Self::BFloatPair,
            ("f", "16" | "32" | "64") => Self::Float(width.parse().ok()?),
            ("b", "8" | "16" | "32" | "64") => Self::Bits(width.parse().ok()?),
            ("u", "8" | "16" | "32" | "64") => Self::Unsigned(width.parse().ok()?),
            ("s", "8" | "16" | "32" | "64") => Self::Signed(width.parse().ok()?),
            _ => return None,
        })
    }

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::BFloat => 16,
            Self::HalfPair | Self::BFloatPair => 32,
            Self::Bits(bits) | Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits) => bits,
        }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The bits of a 64-bit word that a value of this type occupies.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::BFloat) || self.is_pair()
    }

    /// Whether it holds two 16-bit floats.
    #[inline]
    pub fn is_pair(self) -> bool {
        matches!(self, Self::HalfPair | Self::BFloatPair)
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Pred => write!(f, "pred"),
            Self::HalfPair => write!(f, "f16x2"),
            Self::BFloat => write!(f, "bf16"),
            Self::BFloatPair => write!(f, "bf16x2"),
            Self::Bits(bits) => write!(f, "b{bits}"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Signed(bits) => write!(f, "s{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
        }
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    /// Reads a name such as `shared`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "const" => Self::Const,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Param,
            _ => return None,
        })
    }
}
