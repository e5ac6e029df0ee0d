//! A look at what each pass makes, for dumps and tests.

use crate::ssa::Function;
use crate::{Stage, verify};
use rosehip_image::FormKind;
use std::path::PathBuf;
use std::{env, fs};

pub trait Observer {
    /// Shown a function after each pass, with the rules that it should then obey.
    fn function(&mut self, _pass: &str, _stage: Stage, _function: &Function) {}

    /// The same, for a pass over all of a kernel's functions.
    fn module(&mut self, pass: &str, stage: Stage, functions: &[Function]) {
        functions.iter().for_each(|function| self.function(pass, stage, function));
    }

    /// Shown what the kernel demands of the execution model, as lines of text.
    fn demands(&mut self, _text: &dyn Fn() -> String) {}
}

impl Observer for () {}

/// Panics if a pass has broken a rule.
pub struct Verifying;

impl Observer for Verifying {
    fn function(&mut self, pass: &str, stage: Stage, function: &Function) {
        if let Err(violation) = verify(function, stage) {
            panic!("after the pass `{pass}`, {violation}");
        }
    }
}

/// Does what `ROSEHIP_DUMP_DIR`, `ROSEHIP_DUMP_STAGES` and `ROSEHIP_VERIFY` ask.
pub struct Dumps {
    folder: Option<PathBuf>,
    /// The start of each file's name.
    prefix: String,
    has_stages: bool,
    verifies: bool,
    passes: u32,
}

impl Dumps {
    /// `subject` keeps these files apart from the process's others.
    pub fn new(subject: &str) -> Self {
        Self {
            folder: env::var_os("ROSEHIP_DUMP_DIR").map(PathBuf::from),
            prefix: format!("{}-{subject}", std::process::id()),
            has_stages: env::var_os("ROSEHIP_DUMP_STAGES").is_some(),
            verifies: env::var_os("ROSEHIP_VERIFY").is_some(),
            passes: 0,
        }
    }

    pub fn are_wanted(&self) -> bool {
        self.folder.is_some()
    }

    /// The text after a pass, if stages are wanted.
    pub fn stage(&mut self, name: &str, text: &dyn std::fmt::Display) {
        if self.has_stages
            && let Err(error) = self.write(&format!("{:02}-{name}", self.passes), text.to_string().as_bytes())
        {
            log::error!("{error}");
        }
        self.passes += 1;
    }

    pub fn spirv(&self, form: FormKind, spirv: &[u8]) -> Result<(), String> {
        self.write(&format!("{}.spv", form.name()), spirv)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let path = folder.join(format!("{}-{name}", self.prefix));
        fs::write(&path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

impl Observer for Dumps {
    fn function(&mut self, pass: &str, stage: Stage, function: &Function) {
        self.stage(&format!("{pass}.ssa"), function);
        if self.verifies {
            Verifying.function(pass, stage, function);
        }
    }

    fn demands(&mut self, text: &dyn Fn() -> String) {
        self.stage("demands.txt", &std::fmt::from_fn(|out| out.write_str(&text())));
    }
}
