//! The functions that the library exports for an entry point. Their guards are in `hiprt/src/guards.rs`.

use crate::{Entry, Guard, Support};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Entry {
    pub fn export(&self) -> TokenStream {
        let Self { name, comment, .. } = self;
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| &parameter.declaration).collect();
        let arguments = parameters.iter().map(|parameter| &parameter.pat);
        let result = self.exported_result();
        let body = self.guarded_body();
        let allowance = self.body.is_none().then(|| quote!(#[allow(unused_variables)]));
        let twin = self.twin().map(|twin| {
            quote! {
                #[unsafe(no_mangle)]
                pub extern "C" fn #twin(#(#parameters),*) #result {
                    rosehip_core::stream::with_per_thread_default(|| #name(#(#arguments),*))
                }
            }
        });
        quote! {
            #(#[doc = #comment])*
            #allowance
            #[unsafe(no_mangle)]
            pub extern "C" fn #name(#(#parameters),*) #result { #body }
            #twin
        }
    }

    fn guarded_body(&self) -> TokenStream {
        let Self { body, result, .. } = self;
        let name = self.name.to_string();
        if let (None, Support::Unsupported(reason)) = (body, &self.support) {
            return quote!(crate::guards::without_device(#name, || #result { crate::guards::unsupported(#reason) }));
        }
        let runtime = self.runtime.as_ref().map_or(quote!(_), ToTokens::to_token_stream);
        let statements = body.iter().flat_map(|body| &body.stmts);
        match self.guard {
            Guard::WithDevice => quote!(crate::guards::with_device(#name, |#runtime| #result #body)),
            Guard::WithoutDevice => quote!(crate::guards::without_device(#name, || #result #body)),
            Guard::Rtc => quote!(crate::guards::rtc(#name, || #result #body)),
            Guard::None => quote! {
                #[allow(dead_code)]
                const NAME: &str = #name;
                #(#statements)*
            },
        }
    }
}
