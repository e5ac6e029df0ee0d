//! `@file` arguments, in the GNU syntax that clang reads. hipcc expands them itself, to see the sources inside.

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

const MAX_DEPTH: usize = 64;

/// Replaces each `@file` by the arguments in it. As in clang, one that names no file stays as it is.
pub fn expand(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        expand_into(&mut expanded, argument, 0)?;
    }
    Ok(expanded)
}

fn expand_into(expanded: &mut Vec<OsString>, argument: OsString, depth: usize) -> Result<()> {
    let path = argument.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes);
    let contents = match path.map(fs::read) {
        Some(Err(error)) if error.kind() == ErrorKind::NotFound => None,
        read => read.transpose().with_context(|| format!("cannot read the response file {}", argument.display()))?,
    };
    let Some(contents) = contents else {
        expanded.push(argument);
        return Ok(());
    };
    ensure!(depth < MAX_DEPTH, "the response file {} includes itself", argument.display());
    let words = match Encoding::for_bom(&contents) {
        Some((encoding, _)) => split(encoding.decode(&contents).0.as_bytes()),
        None => split(&contents),
    };
    words.into_iter().try_for_each(|word| expand_into(expanded, word, depth + 1))
}

/// Unlike a shell's, this syntax has no comments, and a backslash escapes inside single quotes too.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// The contents of a response file that holds `arguments`.
pub fn join(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        text.push(b'"');
        for &byte in argument.as_bytes() {
            if matches!(byte, b'"' | b'\\') {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_escapes_are_removed() {
        let words = split(b"-DA='x y' \"b c\".hip\r\n\td\\ e #f -DQ=\\\"q\\\"\r\n");
        assert_eq!(words, ["-DA=x y", "b c.hip", "d e", "#f", "-DQ=\"q\""]);
    }

    #[test]
    fn every_byte_survives_joining() {
        let arguments = [OsString::from_vec((1..=255).collect()), "".into(), "\\".into()];
        assert_eq!(split(&join(&arguments)), arguments);
    }

    #[test]
    fn files_nest_but_not_for_ever() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| format!("@{}", folder.path().join(name).display());
        let utf16: Vec<u8> = "\u{feff}é.hip".encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(folder.path().join("inner"), utf16).unwrap();
        fs::write(folder.path().join("outer"), format!("\u{feff}-c '{}' -g", at("inner"))).unwrap();
        fs::write(folder.path().join("loop"), format!("'{}'", at("loop"))).unwrap();
        assert_eq!(expand([at("outer").into(), "@absent".into()]).unwrap(), ["-c", "é.hip", "-g", "@absent"]);
        assert!(expand([at("loop").into()]).unwrap_err().to_string().ends_with("includes itself"));
    }
}
