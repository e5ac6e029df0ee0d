//! The attribute that marks an entry point.

use proc_macro::TokenStream;
use rosehip_entry::Entry;

/// Exports a function under its own name, with C's calling convention. [`rosehip_entry`] lists the options.
#[proc_macro_attribute]
pub fn entry(options: TokenStream, function: TokenStream) -> TokenStream {
    match Entry::parse(options.into(), function.into()) {
        Ok(entry) => entry.export().into(),
        Err(error) => error.into_compile_error().into(),
    }
}
