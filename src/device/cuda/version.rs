//! A driver refuses PTX whose `.version` or `.target` is newer than it knows, even if the code uses nothing new.

/// The PTX with its version lowered, if need be, to one that a driver for this major version of CUDA accepts.
pub(super) fn lowered(ptx: &str, cuda_major: i32) -> String {
    // CUDA 11.0 came with PTX 7.0, and the major versions have kept step since. The minor ones have not.
    let known = cuda_major - 4;
    let lower = |line: &str| {
        let major: i32 = line.trim().strip_prefix(".version")?.split_once('.')?.0.trim().parse().ok()?;
        (major >= known).then(|| format!(".version {known}.0\n"))
    };
    ptx.split_inclusive('\n').map(|line| lower(line).unwrap_or_else(|| line.into())).collect()
}

/// The PTX marked for sm_75, so that a T4 loads it unless it uses a newer instruction.
pub(super) fn for_oldest_card(ptx: &str) -> String {
    ptx.replacen(".target sm_80", ".target sm_75", 1)
}

#[cfg(test)]
mod tests {
    use super::{for_oldest_card, lowered};

    #[test]
    fn the_version_only_ever_goes_down() {
        let ptx = "// 9.2\n.version 9.2\n.target sm_75\n";
        assert_eq!(lowered(ptx, 13), "// 9.2\n.version 9.0\n.target sm_75\n");
        assert_eq!(lowered(ptx, 11), "// 9.2\n.version 7.0\n.target sm_75\n");
        assert_eq!(lowered(ptx, 14), ptx);
    }

    #[test]
    fn code_for_the_default_target_can_be_offered_to_a_t4() {
        assert_eq!(for_oldest_card(".version 9.2\n.target sm_80\n"), ".version 9.2\n.target sm_75\n");
    }
}
