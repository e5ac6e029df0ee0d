//! The width of a program's warps. It is all that the names of AMD's GPUs decide, since one image runs on every device.

#[derive(Debug, Default)]
pub struct Warps {
    targets: Vec<String>,
    /// What `-mwavefrontsize64` or its negation asked for.
    chosen: Option<u32>,
}

impl Warps {
    /// Says whether the flag was one of those that bear on the width.
    pub fn take(&mut self, flag: &str) -> bool {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-mwavefrontsize64", _) => self.chosen = Some(64),
            ("-mno-wavefrontsize64", _) => self.chosen = Some(32),
            ("--offload-arch" | "--amdgpu-target" | "--cuda-gpu-arch", list) => self.add_targets(list),
            ("--no-offload-arch" | "--no-cuda-gpu-arch", list) => {
                self.targets.retain(|target| !list.split(',').any(|unwanted| unwanted == "all" || unwanted == target));
            }
            _ => return false,
        }
        true
    }

    pub fn add_targets(&mut self, list: &str) {
        self.targets.extend(list.split(',').filter(|target| !target.is_empty()).map(String::from));
    }

    /// A program that is built only for GPUs with 64 lanes may rely on that. Any other must work with 32.
    pub fn lanes(&self) -> u32 {
        let all_are_wide = !self.targets.is_empty() && self.targets.iter().all(|target| is_wide(target));
        self.chosen.unwrap_or(if all_are_wide { 64 } else { 32 })
    }
}

/// The families from gfx6 to gfx9, and the names that LLVM has for some of their members.
fn is_wide(target: &str) -> bool {
    let processor = target.split(':').next().unwrap_or(target);
    ["gfx6", "gfx7", "gfx8", "gfx9", "polaris"].iter().any(|family| processor.starts_with(family))
        || ["carrizo", "fiji", "hawaii", "iceland", "kaveri", "stoney", "tonga"].contains(&processor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lanes(line: &str) -> u32 {
        let mut warps = Warps::default();
        assert!(line.split_whitespace().all(|flag| warps.take(flag)));
        warps.lanes()
    }

    #[test]
    fn warps_are_wide_if_every_target_has_them() {
        for line in [
            "--offload-arch=gfx90a:xnack+",
            "--amdgpu-target=gfx803,gfx942 --cuda-gpu-arch=gfx9-4-generic",
            "--offload-arch=gfx1030,gfx906 --no-offload-arch=gfx1030",
            "--offload-arch=gfx1100 -mwavefrontsize64",
        ] {
            assert_eq!(lanes(line), 64, "{line}");
        }
        for line in [
            "",
            "--offload-arch=native",
            "--offload-arch=gfx90a --offload-arch=gfx1100",
            "--offload-arch=gfx90a --no-offload-arch=all",
            "-mno-wavefrontsize64 --offload-arch=gfx90a",
        ] {
            assert_eq!(lanes(line), 32, "{line}");
        }
    }
}
