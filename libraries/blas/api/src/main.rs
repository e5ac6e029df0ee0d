//! Prints one of the files that are made from `functions.txt`.

mod function;
mod table;

use std::process::ExitCode;
use table::{Routine, routines};

const NOTICE: &str = "Generated from libraries/blas/api/functions.txt.";

fn each_function(line: impl Fn(&function::Function) -> String) -> String {
    routines().iter().flat_map(Routine::functions).map(|function| line(&function) + "\n").collect()
}

fn manual() -> String {
    let mut text = format!("<!-- {NOTICE} -->\n# hipBLAS's routines\n\n");
    text += "A function's name is `hipblas`, a prefix, the routine with a form in place of `%`, and perhaps `_64`.\n";
    let mut chapter = "";
    for routine in routines() {
        if routine.chapter != chapter {
            chapter = routine.chapter;
            text += &format!("\n## {chapter}\n\n| Routine | Prefixes | Forms | `_64` |\n|---|---|---|---|\n");
        }
        let prefixes: Vec<_> = routine.precisions().map(|(prefix, _)| prefix.trim_matches('*')).collect();
        let forms: Vec<_> = routine.forms().map(|(_, name)| if name.is_empty() { "plain" } else { name }).collect();
        text += &format!(
            "| `{}` | {} | {} | {} |\n",
            routine.name.trim_start_matches('?'),
            prefixes.join(" "),
            forms.join(", "),
            if routine.has_wide_forms() { "yes" } else { "no" },
        );
    }
    text
}

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("header") => print!("/* {NOTICE} */\n{}", each_function(|function| function.declaration() + ";")),
        Some("entries") => {
            let definitions = each_function(function::Function::definition);
            print!("// {NOTICE}\n#include \"routines.h\"\n\nusing namespace blas;\n\n{definitions}");
        }
        Some("manual") => print!("{}", manual()),
        _ => {
            eprintln!("usage: rosehip-blas-api header|entries|manual");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn the_manual_is_up_to_date() {
    let is_current = manual() == include_str!("../../../../docs/blas-routines.md");
    assert!(is_current, "run `cargo run -p rosehip-blas-api manual >docs/blas-routines.md`");
}
