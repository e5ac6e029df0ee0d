//! The manual's table of functions.

use crate::{Chapter, Entry, Support};

/// The page, after its title.
pub fn table(chapters: &[Chapter]) -> String {
    let count = |wanted: fn(&Support) -> bool| -> usize {
        let entries = chapters.iter().flat_map(|chapter| &chapter.entries);
        entries.filter(|entry| wanted(&entry.support)).map(|entry| 1 + usize::from(entry.has_twin)).sum()
    };
    let all = count(|_| true);
    let working = count(|support| *support == Support::Works);
    let idle = count(|support| *support == Support::NoEffect);
    let unsupported = all - working - idle;
    let sections: String = chapters.iter().map(section).collect();
    format!(
        "`librosehip.so` exports these {all} functions of HIP 7.2, hipRTC and roctx. \
         [The runtime](runtime.md) describes the behaviour that they share.\n\n\
         - {working} work.\n\
         - {idle} are accepted, with no effect: they check their arguments, and change nothing that runs.\n\
         - {unsupported} are not supported: they return `hipErrorNotSupported` and print the reason.\n\n\
         `_spt` marks a function that has a twin with that suffix, which `-fgpu-default-stream=per-thread` selects.\n\
         {sections}"
    )
}

fn section(Chapter { opening, entries }: &Chapter) -> String {
    let heading = match opening.split_once(". ") {
        Some((title, note)) => format!("{title}\n\n{note}"),
        None => opening.trim_end_matches('.').into(),
    };
    let rows: String = entries.iter().map(row).collect();
    format!("\n## {heading}\n\n| Function | Works | What it does |\n|---|---|---|\n{rows}")
}

fn row(entry: &Entry) -> String {
    let twin = if entry.has_twin { ", `_spt`" } else { "" };
    let state = match entry.support {
        Support::Works => "yes",
        Support::NoEffect => "accepted, with no effect",
        Support::Unsupported(_) => "**no**",
    };
    format!("| `{}`{twin} | {state} | {} |\n", entry.name, entry.comment.join(" "))
}
