//! Names the features of GPUs after sm_80, so that a refusal says what the program uses.

/// Parts of an opcode or of a special register's name, the feature that they belong to, and its first GPU.
const FEATURES: [(&[&str], &str, u32); 10] = [
    (&["tcgen05"], "tensor memory", 100),
    (&["e2m1", "e2m3", "e3m2", "ue8m0"], "4-bit and 6-bit floats", 100),
    (&["wgmma", "setmaxnreg"], "the tensor-core instructions of warpgroups", 90),
    (&[".bulk", "tensormap", "_tx", "proxy.async"], "the tensor memory accelerator", 90),
    (&["cluster", "mapa", "getctarank"], "thread block clusters", 90),
    (&["stmatrix"], "storing matrices", 90),
    (&["griddepcontrol"], "programmatic dependent launch", 90),
    (&["elect"], "electing a lane", 90),
    (&["multimem"], "memory that several GPUs share", 90),
    (&["e4m3", "e5m2"], "the instructions for 8-bit floats", 89),
];

/// Completes "the simulator does not support ...", if the name belongs to such a feature.
pub(super) fn feature(name: &str) -> Option<String> {
    let (_, feature, since) = FEATURES.iter().find(|(parts, ..)| parts.iter().any(|part| name.contains(part)))?;
    Some(format!("{feature} (`{name}`), a feature of sm_{since} and later"))
}
