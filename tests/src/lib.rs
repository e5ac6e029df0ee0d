//! The test harness. `docs/building-and-testing.md` says how to write a test for it.

pub mod devices;
pub mod directives;
pub mod expectations;
pub mod gpu_compiler;
pub mod program;
pub mod workspace;

/// A named check.
pub struct Test {
    pub name: String,
    pub run: Box<dyn FnOnce() -> anyhow::Result<()> + Send>,
}

impl Test {
    pub fn new(name: String, run: impl FnOnce() -> anyhow::Result<()> + Send + 'static) -> Self {
        Self { name, run: Box::new(run) }
    }
}
