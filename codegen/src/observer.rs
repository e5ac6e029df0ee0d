//! A look at what each pass makes, for dumps and tests.

use crate::ssa::Function;
use crate::{Stage, verify};

pub trait Observer {
    /// Shown a function after each pass, with the rules that it should then obey.
    fn function(&mut self, _pass: &str, _stage: Stage, _function: &Function) {}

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
