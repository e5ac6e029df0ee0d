//! Formats one call of the device's `printf`, handing each conversion to the C library.

use std::ffi::CString;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Word(u64),
    Text(&'a [u8]),
}

impl Value<'_> {
    fn word(self) -> u64 {
        match self {
            Value::Word(word) => word,
            Value::Text(_) => 0,
        }
    }
}

/// Appends the text for a format and the arguments that follow it. A conversion that is unknown, or that has no
/// argument, appears as it was written.
pub fn format<'a>(mut values: impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) {
    let Some(Value::Text(mut rest)) = values.next() else { return };
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        out.extend(&rest[..start]);
        let modifiers = rest[start + 1..].iter().take_while(|byte| b"-+ #0123456789.*hljztL".contains(byte)).count();
        let (specifier, after) = rest[start..].split_at((modifiers + 2).min(rest.len() - start));
        if convert(&specifier[1..], &mut values, out).is_none() {
            out.extend(specifier);
        }
        rest = after;
    }
    out.extend(rest);
}

fn convert<'a>(specifier: &[u8], values: &mut impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) -> Option<()> {
    let (&conversion, modifiers) = specifier.split_last()?;
    let mut format = vec![b'%'];
    let mut length = Vec::new();
    for &byte in modifiers {
        match byte {
            b'*' => match values.next()?.word() as i32 {
                // A negative precision counts as none.
                ..0 if format.ends_with(b".") => _ = format.pop(),
                number => format.extend(number.to_string().bytes()),
            },
            _ if byte.is_ascii_alphabetic() => length.push(byte),
            _ => format.push(byte),
        }
    }
    let integer = b"diouxX".contains(&conversion);
    let wide = integer && length.iter().any(|&byte| byte != b'h');
    if integer {
        format.extend(if wide { &b"ll"[..] } else { &length[..length.len().min(2)] });
    }
    format.push(conversion);
    let format = CString::new(format).ok()?;
    let format = format.as_ptr();
    // SAFETY: each format holds one conversion, and is given one argument of the type that it takes.
    unsafe {
        match conversion {
            b'%' => out.push(b'%'),
            b'n' => _ = values.next()?,
            b's' => {
                let text = match values.next()? {
                    Value::Text(text) => CString::new(text).ok()?,
                    Value::Word(_) => c"(null)".into(),
                };
                append(out, |buffer, room| libc::snprintf(buffer, room, format, text.as_ptr()))?;
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let number = f64::from_bits(values.next()?.word());
                append(out, |buffer, room| libc::snprintf(buffer, room, format, number))?;
            }
            _ if wide || conversion == b'p' => {
                let word = values.next()?.word();
                append(out, |buffer, room| libc::snprintf(buffer, room, format, word))?;
            }
            _ if integer || conversion == b'c' => {
                let word = values.next()?.word() as libc::c_int;
                append(out, |buffer, room| libc::snprintf(buffer, room, format, word))?;
            }
            _ => return None,
        }
    }
    Some(())
}

fn append(out: &mut Vec<u8>, print: impl Fn(*mut libc::c_char, usize) -> libc::c_int) -> Option<()> {
    let length = usize::try_from(print(std::ptr::null_mut(), 0)).ok()?;
    let start = out.len();
    out.resize(start + length + 1, 0);
    print(out[start..].as_mut_ptr().cast(), length + 1);
    out.pop().map(drop)
}

#[cfg(test)]
mod tests {
    use super::Value::{Text, Word};
    use super::*;

    fn printed(text: &str, arguments: &[Value<'_>]) -> String {
        let mut out = Vec::new();
        format([Text(text.as_bytes())].into_iter().chain(arguments.iter().copied()), &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn integers_take_their_width_from_the_format() {
        let minus_two = Word(u64::from(-2i32 as u32));
        assert_eq!(
            printed("%d %lld %hhx %zu %c", &[minus_two, minus_two, minus_two, Word(7), Word(65)]),
            "-2 4294967294 fe 7 A"
        );
    }

    #[test]
    fn stars_take_arguments() {
        let half = Word(0.5f64.to_bits());
        let minus_three = Word(u64::from(-3i32 as u32));
        assert_eq!(printed("[%*.*lf]", &[Word(6), Word(2), half]), "[  0.50]");
        assert_eq!(printed("[%*s|%.*s]", &[minus_three, Text(b"a"), minus_three, Text(b"bcde")]), "[a  |bcde]");
    }

    #[test]
    fn faulty_formats_appear_as_written() {
        assert_eq!(printed("100%% %s %y %d %", &[Word(0)]), "100% (null) %y %d %");
    }
}
