//! Formats one call of the device's `printf`, handing each conversion to the C library.

use std::ffi::CString;

/// The largest width or precision. A wild one must not make the host allocate gigabytes.
const MAX_FIELD: usize = 1 << 20;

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

/// Appends the text for a format and the arguments that follow it. A conversion that is unknown, too wide or without an
/// argument appears as it was written. So does `%n`, and the result says whether there was one.
pub fn format<'a>(mut values: impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) -> bool {
    let Some(Value::Text(mut rest)) = values.next() else { return false };
    let mut asks_for_count = false;
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        out.extend(&rest[..start]);
        let modifiers = rest[start + 1..].iter().take_while(|byte| b"-+ #'0123456789.*hljztL".contains(byte)).count();
        let (specifier, after) = rest[start..].split_at((modifiers + 2).min(rest.len() - start));
        if convert(&specifier[1..], &mut values, out).is_none() {
            out.extend(specifier);
        }
        asks_for_count |= specifier.ends_with(b"n");
        rest = after;
    }
    out.extend(rest);
    asks_for_count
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
    let number = |digits: &[u8]| {
        digits.iter().fold(0, |so_far: usize, digit| so_far.saturating_mul(10).saturating_add((digit - b'0').into()))
    };
    let fits = format.split(|byte| !byte.is_ascii_digit()).all(|digits| number(digits) <= MAX_FIELD);
    if !fits || conversion == b'n' {
        return values.next().and(None);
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
            b's' => {
                let text = match values.next()? {
                    Value::Text(text) => CString::new(text).ok()?,
                    // As on AMD's GPUs, a null pointer prints nothing.
                    Value::Word(_) => CString::default(),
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
            printed("%d %lld %hhx %'zu %c", &[minus_two, minus_two, minus_two, Word(7), Word(65)]),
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
        assert_eq!(printed("100%% %s %y %d %", &[Word(0)]), "100%  %y %d %");
        assert_eq!(printed("%*d %hn %d", &[Word(1 << 30), Word(1), Word(2), Word(3)]), "%*d %hn 3");
    }
}
