//! The definition of an entry point. Its exported function, its per-thread twin, its C declaration and its row in the
//! manual are all made from it.
//!
//! ```text
//! /// Makes an event stand for a stream's work so far.
//! #[entry(per_thread)]
//! fn hipEventRecord(runtime: &'static Runtime, event: hipEvent_t, #[default(0)] stream: hipStream_t) -> Result {
//!     Stream::get(runtime, stream)?.record(Event::get(event)?)
//! }
//! ```
//!
//! A first parameter of type `&'static Runtime` is supplied by the guard, and is not part of the C function.
//! `#[default]` gives C++'s default argument.
//!
//! | Written result | C's | Guard |
//! |---|---|---|
//! | `Result` | `hipError_t` | Starts the runtime, contains panics, logs a failure and records the last error |
//! | `Outcome` | `hiprtcResult` | Contains panics and logs a failure |
//! | Any other | The same | None. The body has the function's name in `NAME` |
//!
//! | Option | Meaning |
//! |---|---|
//! | `no_device` | The guard does not start the runtime |
//! | `per_thread` | There is a twin, `_spt`, for which the null stream is the calling thread's own |
//! | `no_effect` | The call checks and perhaps remembers its arguments, and changes nothing that runs |
//! | `unsupported = "reason"` | The call fails with `hipErrorNotSupported`. It needs no comment and no body |

mod c;
mod export;
mod manual;

pub use c::{header, per_thread_header};
pub use manual::table;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::Parser;
use syn::{
    Attribute, Block, Error, Expr, FnArg, Ident, Item, Lit, LitStr, Meta, PatType, ReturnType, TraitItemFn, Type,
};

pub struct Entry {
    name: Ident,
    comment: Vec<String>,
    support: Support,
    guard: Guard,
    has_twin: bool,
    runtime: Option<PatType>,
    parameters: Vec<Parameter>,
    result: ReturnType,
    body: Option<Block>,
}

#[derive(PartialEq)]
enum Support {
    Works,
    NoEffect,
    Unsupported(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Guard {
    WithDevice,
    WithoutDevice,
    Rtc,
    None,
}

struct Parameter {
    declaration: PatType,
    default: Option<TokenStream>,
}

/// A file of entry points.
pub struct Chapter {
    /// The first line of its comment: a title, and perhaps a note after it.
    opening: String,
    pub entries: Vec<Entry>,
}

impl Chapter {
    pub fn parse(source: &str) -> syn::Result<Self> {
        let file = syn::parse_file(source)?;
        let mut entries = Vec::new();
        // A function with no body is not an item that `syn` knows.
        for item in file.items.iter().filter(|item| matches!(item, Item::Fn(_) | Item::Verbatim(_))) {
            let Ok(function) = syn::parse2::<TraitItemFn>(item.to_token_stream()) else { continue };
            let Some(mark) = function.attrs.iter().find(|attribute| attribute.path().is_ident("entry")) else {
                continue;
            };
            let options = mark.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
            entries.push(Entry::parse(options, item.to_token_stream())?);
        }
        Ok(Self { opening: comment(&file.attrs).into_iter().next().unwrap_or_default(), entries })
    }
}

impl Entry {
    pub fn parse(options: TokenStream, function: TokenStream) -> syn::Result<Self> {
        let TraitItemFn { attrs, sig, default: body, .. } = syn::parse2(function)?;
        let guard = match &sig.output {
            ReturnType::Type(_, result) if is_named(result, "Result") => Guard::WithDevice,
            ReturnType::Type(_, result) if is_named(result, "Outcome") => Guard::Rtc,
            _ => Guard::None,
        };
        let mut parameters = sig.inputs.into_iter().map(Parameter::parse).collect::<syn::Result<Vec<_>>>()?;
        let takes_runtime = parameters.first().is_some_and(|first| matches!(*first.declaration.ty, Type::Reference(_)));
        let mut entry = Self {
            name: sig.ident,
            comment: comment(&attrs),
            support: Support::Works,
            guard,
            has_twin: false,
            runtime: takes_runtime.then(|| parameters.remove(0).declaration),
            parameters,
            result: sig.output,
            body,
        };
        syn::meta::parser(|option| entry.apply(&option)).parse2(options)?;
        match &entry.support {
            Support::Unsupported(reason) => entry.comment.insert(0, format!("Not supported: {reason}.")),
            _ if entry.body.is_none() => return Err(Error::new_spanned(entry.name, "a supported call needs a body")),
            _ => {}
        }
        Ok(entry)
    }

    fn apply(&mut self, option: &syn::meta::ParseNestedMeta<'_>) -> syn::Result<()> {
        match option.path.require_ident()?.to_string().as_str() {
            "no_device" if self.guard == Guard::WithDevice => self.guard = Guard::WithoutDevice,
            "per_thread" => self.has_twin = true,
            "no_effect" => self.support = Support::NoEffect,
            "unsupported" => self.support = Support::Unsupported(option.value()?.parse::<LitStr>()?.value()),
            _ => return Err(option.error("this entry point has no such option")),
        }
        Ok(())
    }

    fn twin(&self) -> Option<Ident> {
        self.has_twin.then(|| quote::format_ident!("{}_spt", self.name))
    }

    /// The result of the exported function.
    fn exported_result(&self) -> ReturnType {
        match self.guard {
            Guard::WithDevice | Guard::WithoutDevice => syn::parse_quote!(-> hipError_t),
            Guard::Rtc => syn::parse_quote!(-> hiprtcResult),
            Guard::None => self.result.clone(),
        }
    }
}

impl Parameter {
    fn parse(input: FnArg) -> syn::Result<Self> {
        let FnArg::Typed(mut declaration) = input else {
            return Err(Error::new_spanned(input, "an entry point is not a method"));
        };
        let default = match declaration.attrs.pop() {
            Some(Attribute { meta: Meta::List(list), .. }) if list.path.is_ident("default") => Some(list.tokens),
            Some(other) => return Err(Error::new_spanned(other, "a parameter takes only `#[default(value)]`")),
            None => None,
        };
        Ok(Self { declaration, default })
    }
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.is_ident(name))
}

fn comment(attributes: &[Attribute]) -> Vec<String> {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    };
    attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"
        //! Things. They are few.
        fn helper() {}
        /// Lists things.
        #[entry(per_thread)]
        fn hipList(runtime: &'static Runtime, names: Out<*const c_char>, #[default(0)] _stream: hipStream_t) -> Result {}
        /// Remembers a hint.
        #[entry(no_effect)]
        fn hipHint(places: In<*mut c_void>) -> Result {}
        #[entry(unsupported = "there are none")]
        fn hipImport() -> Result;
    "#;

    #[test]
    fn a_definition_gives_its_declarations() {
        let header = header(&[Chapter::parse(SOURCE).unwrap()]);
        let parameters = "(const char **names, hipStream_t stream __ROSEHIP_DEFAULT(0));";
        assert!(header.contains(&format!("// Lists things.\nhipError_t hipList{parameters}")), "{header}");
        assert!(header.contains(&format!("hipError_t hipList_spt{parameters}")), "{header}");
        assert!(header.contains("hipError_t hipHint(void *const *places);"), "{header}");
        assert!(header.contains("// Not supported: there are none.\nhipError_t hipImport(void);"), "{header}");
    }

    #[test]
    fn the_table_has_three_states() {
        let table = table(&[Chapter::parse(SOURCE).unwrap()]);
        assert!(table.contains("| `hipList`, `_spt` | yes | Lists things. |"), "{table}");
        assert!(table.contains("| `hipHint` | accepted, with no effect | Remembers a hint. |"), "{table}");
        assert!(table.contains("| `hipImport` | **no** | Not supported: there are none. |"), "{table}");
    }

    #[test]
    fn a_mistake_is_named() {
        let complaint = |source| Chapter::parse(source).err().unwrap().to_string();
        assert_eq!(complaint("#[entry] fn hipStub() -> Result;"), "a supported call needs a body");
        assert_eq!(complaint("#[entry(twin)] fn hipCall() -> Result {}"), "this entry point has no such option");
    }
}
