//! The values of function pointers, which are only ever compared.
//!
//! A pointer may pass through memory to a kernel of another module, as in an object with virtual functions. There it
//! must mean the same function or none, so it is a hash and not a serial number.

use crate::ir::{Linkage, Module, Value};
use rustc_hash::FxHashSet;

/// Even, as a pointer to a member function must be, and clear of the bits in which GPUs tag an address space.
const ADDRESS_BITS: u64 = 0x00ff_ffff_ffff_fff0;

pub struct Addresses {
    /// Has read every name in the module, among them the one that clang derives from the source's path.
    module: blake3::Hasher,
    /// Inline functions and instances of templates, which are the same in every module that has them.
    common: FxHashSet<String>,
}

impl Addresses {
    /// `module` is as clang wrote it: the passes change linkages.
    pub fn new(module: &Module<'_>) -> Self {
        let mut this = Self { module: blake3::Hasher::new(), common: FxHashSet::default() };
        for symbol in module.functions().into_iter().chain(module.variables()) {
            let name = symbol.name();
            this.module.update(name.as_bytes()).update(&[0]);
            if matches!(symbol.linkage(), Linkage::LLVMLinkOnceODRLinkage | Linkage::LLVMWeakODRLinkage) {
                this.common.insert(name);
            }
        }
        this
    }

    pub fn of(&self, function: Value<'_>) -> u64 {
        let name = function.name();
        let mut hasher = if self.common.contains(&name) { blake3::Hasher::new() } else { self.module.clone() };
        let mut bytes = [0; 8];
        hasher.update(name.as_bytes()).finalize_xof().fill(&mut bytes);
        u64::from_le_bytes(bytes) & ADDRESS_BITS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use inkwell::context::Context;

    #[test]
    fn modules_agree_only_on_inline_functions() {
        let addresses = |source: &str| {
            let text = format!(
                "@__hip_cuid_{source} = global i8 0
                define linkonce_odr void @inline() {{ ret void }}
                define internal void @static() {{ ret void }}
                define void @plain() {{ ret void }}"
            );
            let context = Context::create();
            let module = Module::parse(&context, &text);
            let addresses = Addresses::new(&module);
            module.functions().into_iter().map(|function| addresses.of(function)).collect::<Vec<_>>()
        };
        let (first, second) = (addresses("a"), addresses("b"));
        assert_eq!(first[0], second[0]);
        assert_eq!(first.iter().chain(&second).collect::<FxHashSet<_>>().len(), 5);
    }
}
