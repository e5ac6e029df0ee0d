//! Each module uses only those of lower layers. `lib.rs` declares a layer in each paragraph, the lowest first.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

fn layers() -> BTreeMap<String, usize> {
    let module = |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let paragraphs = root.split("\n\n").enumerate();
    paragraphs.flat_map(|(layer, text)| text.lines().filter_map(module).map(move |name| (name, layer))).collect()
}

/// A module's files, without its tests.
fn sources(module: &str) -> Vec<(PathBuf, String)> {
    let path = Path::new("src").join(module);
    let files = match fs::read_dir(&path) {
        Ok(folder) => folder.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![path.with_extension("rs")],
    };
    let read = |file: PathBuf| (file.clone(), fs::read_to_string(file).unwrap());
    files.into_iter().filter(|file| !file.ends_with("tests.rs")).map(read).collect()
}

/// The names that follow `crate::`, alone or in a list.
fn roots(tokens: TokenStream) -> Vec<String> {
    let tokens = Vec::from_iter(tokens);
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let follows_crate = index >= 3 && tokens[index - 3].to_string() == "crate" && is(&tokens[index - 1], ':');
        match token {
            TokenTree::Ident(name) if follows_crate => names.push(name.to_string()),
            TokenTree::Group(list) if follows_crate => {
                let list = Vec::from_iter(list.stream());
                names.extend(list.split(|token| is(token, ',')).filter_map(<[_]>::first).map(ToString::to_string));
            }
            TokenTree::Group(group) => names.extend(roots(group.stream())),
            _ => {}
        }
    }
    names
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

#[test]
fn paths_lead_downwards() {
    let layers = layers();
    assert!(layers["memory"] < layers["stream"] && layers["stream"] < layers["graph"]);
    assert_eq!(roots("use crate::{a::{b, c}, d}; fn f() { crate::e::g() }".parse().unwrap()), ["a", "d", "e"]);
    for (module, layer) in &layers {
        for (file, text) in sources(module) {
            for used in roots(text.parse().unwrap()).iter().filter(|used| *used != module) {
                assert!(layers.get(used).is_none_or(|other| other < layer), "{} uses {used}", file.display());
            }
        }
    }
}

/// A method needs no path, so one that a higher layer added to a type could be called from below unseen.
#[test]
fn methods_are_in_the_module_of_their_type() {
    for module in layers().keys() {
        let sources = sources(module);
        let defines = |name: &str| {
            let ends_there = |(_, rest): (&str, &str)| !rest.starts_with(char::is_alphanumeric);
            let heads = ["struct", "enum"].map(|kind| format!("{kind} {name}"));
            let mut lines = sources.iter().flat_map(|(_, text)| text.lines());
            lines.any(|line| heads.iter().any(|head| line.split_once(head).is_some_and(ends_there)))
        };
        for (file, text) in &sources {
            let inherent =
                text.lines().filter(|line| !line.contains(" for ")).filter_map(|line| line.strip_prefix("impl "));
            for name in inherent.filter_map(|rest| rest.split([' ', '<']).next()) {
                assert!(defines(name), "{} adds methods to {name}", file.display());
            }
        }
    }
}
