//! The text of AMD's assembly, as LLVM holds it: `$0` or `${0}` is an operand of the statement.

use super::Translated;
use std::ops::Range;

pub struct Instruction {
    /// The mnemonic as it is written.
    pub written: String,
    /// The same, without the suffix that chooses an encoding.
    pub name: String,
    /// Each is read only once the mnemonic is known, so that a mistake in it is never blamed on an operand.
    pub operands: Vec<String>,
    pub modifiers: Modifiers,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// One of the statement's operands.
    Given(usize),
    /// Consecutive registers of one file, such as `v[2:3]`.
    Named(char, Range<u32>),
    Carry,
    Exec,
    /// `off` or `null`.
    Nothing,
    Integer(i64),
    Real(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub place: Place,
    pub is_absolute: bool,
    pub is_negated: bool,
    /// A byte or a word that is selected from it keeps its sign.
    pub is_signed: bool,
}

/// What follows the operands: `name` or `name:value`. Each must be taken by something that understands it.
pub struct Modifiers(Vec<(String, String)>);

pub fn parse(text: &str) -> Vec<Instruction> {
    let mut pieces = text.split("/*");
    let first = pieces.next().unwrap_or_default();
    let after_comments = pieces.map(|piece| piece.split_once("*/").map_or("", |(_, rest)| rest));
    let text = [first].into_iter().chain(after_comments).collect::<Vec<_>>().join(" ");
    text.lines().filter_map(instruction).collect()
}

fn instruction(line: &str) -> Option<Instruction> {
    let line = line.split(';').next()?.split("//").next()?.trim();
    let (written, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let name = written.to_ascii_lowercase();
    let name = ["_e32", "_e64", "_sdwa", "_dpp"].iter().fold(&name[..], |name, end| name.trim_end_matches(end));
    let mut operands = Vec::new();
    let mut modifiers = Vec::new();
    for (word, follows_comma) in words(rest) {
        let may_be_operand = modifiers.is_empty() && (follows_comma || operands.is_empty() || word == "off");
        let is_modifier = word.starts_with(char::is_alphabetic) && place(&word).is_none() && !word.contains('(');
        if may_be_operand && !(is_modifier && word.contains(':')) && !CACHE_BITS.contains(&&word[..]) {
            operands.push(word);
        } else {
            let (name, value) = word.split_once(':').unwrap_or((&word, ""));
            modifiers.push((name.to_owned(), value.to_owned()));
        }
    }
    let modifiers = Modifiers(modifiers);
    (!written.is_empty()).then(|| Instruction { written: written.into(), name: name.into(), operands, modifiers })
}

/// The modifiers with no value that say how an access uses the caches.
pub const CACHE_BITS: [&str; 7] = ["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt"];

/// Splits at commas and spaces outside brackets, and says of each word whether a comma came before it. A space beside a
/// colon or an operator does not split.
fn words(text: &str) -> Vec<(String, bool)> {
    let mut words: Vec<(String, bool)> = Vec::new();
    let mut depth = 0;
    let mut separator = Some(false);
    for letter in text.chars() {
        match letter {
            ',' if depth == 0 => separator = Some(true),
            _ if letter.is_whitespace() => separator = separator.or((depth == 0).then_some(false)),
            _ => {
                depth += i32::from("[({".contains(letter)) - i32::from("])}".contains(letter));
                let joins = |(word, _): &(String, bool)| word.ends_with([':', '-', '+', '*']) || ":+*".contains(letter);
                match separator.take() {
                    Some(is_comma) if is_comma || !words.last().is_some_and(joins) => {
                        words.push((letter.into(), is_comma));
                    }
                    _ => words.last_mut().expect("the first letter starts a word").0.push(letter),
                }
            }
        }
    }
    words
}

pub fn integer(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('-').unwrap_or(text).to_ascii_lowercase();
    let size = match (digits.strip_prefix("0x"), digits.strip_prefix("0b"), digits.strip_prefix('0')) {
        (Some(digits), ..) => u64::from_str_radix(digits, 16),
        (_, Some(digits), _) => u64::from_str_radix(digits, 2),
        (.., Some(digits)) if !digits.is_empty() => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let size = size.ok()?.cast_signed();
    Some(if text.starts_with('-') { size.wrapping_neg() } else { size })
}

pub fn place(text: &str) -> Option<Place> {
    if let Some(number) = text.strip_prefix('$') {
        return number.trim_matches(['{', '}']).split(':').next()?.parse().ok().map(Place::Given);
    }
    match text {
        "vcc" | "vcc_lo" => return Some(Place::Carry),
        "exec" | "exec_lo" => return Some(Place::Exec),
        "off" | "null" => return Some(Place::Nothing),
        _ => {}
    }
    if let Some(numbers) = text.strip_prefix(['v', 's']) {
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let range = u32::from(first.parse::<u8>().ok()?)..u32::from(last.parse::<u8>().ok()?) + 1;
        return (!range.is_empty()).then_some(Place::Named(text.chars().next()?, range));
    }
    integer(text).map(Place::Integer).or(text.parse().ok().filter(|_| text.contains('.')).map(Place::Real))
}

impl Operand {
    pub fn parse(text: &str) -> Translated<Self> {
        let inside = |start: &str, end: &str| text.strip_prefix(start)?.strip_suffix(end);
        if let Some(place) = place(text) {
            Ok(Self { place, is_absolute: false, is_negated: false, is_signed: false })
        } else if let Some(inner) = inside("neg(", ")").or(inside("-", "")) {
            Ok(Self { is_negated: true, ..Self::parse(inner)? })
        } else if let Some(inner) = inside("abs(", ")").or(inside("|", "|")) {
            Ok(Self { is_absolute: true, is_negated: false, ..Self::parse(inner)? })
        } else if let Some(inner) = inside("sext(", ")") {
            Ok(Self { is_signed: true, ..Self::parse(inner)? })
        } else {
            Err(format!("is not supported with the operand {text}"))
        }
    }
}

impl Modifiers {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| own == name)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        let at = self.0.iter().position(|(own, _)| own == name)?;
        Some(self.0.remove(at).1)
    }

    /// Takes a list such as `[0,1,0]`.
    pub fn take_list(&mut self, name: &str) -> Translated<Option<Vec<i64>>> {
        let Some(list) = self.take(name) else { return Ok(None) };
        let items: Option<_> = list.trim_matches(['[', ']']).split(',').map(integer).collect();
        items.map(Some).ok_or_else(|| unsupported(name, &list))
    }

    pub fn finish(&self) -> Translated {
        self.0.first().map_or(Ok(()), |(name, value)| Err(unsupported(name, value)))
    }
}

pub fn unsupported(modifier: &str, value: &str) -> String {
    format!("is not supported with the modifier {modifier}{}{value}", if value.is_empty() { "" } else { ":" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_operands_and_then_modifiers() {
        let text = "/* a\nb */ V_PK_ADD_F16_e64 $0, -|${1}|,v[2:3]  op_sel:[0, 1] offset: 4 * $2 ; c\n\ns_nop 0 // d";
        let [add, nop] = &mut parse(text)[..] else { panic!("there are two") };
        assert_eq!((&*add.name, &*nop.name), ("v_pk_add_f16", "s_nop"));
        assert_eq!(add.operands, ["$0", "-|${1}|", "v[2:3]"]);
        assert_eq!(add.modifiers.take_list("op_sel"), Ok(Some(vec![0, 1])));
        assert_eq!(add.modifiers.finish(), Err("is not supported with the modifier offset:4*$2".into()));
    }

    #[test]
    fn a_minus_belongs_to_a_number_and_modifies_a_register() {
        let read = |text| Operand::parse(text).map(|operand| (operand.place, operand.is_negated, operand.is_absolute));
        assert_eq!(read("-0x10"), Ok((Place::Integer(-16), false, false)));
        assert_eq!(read("-0.5"), Ok((Place::Real(-0.5), false, false)));
        assert_eq!(read("-abs(s3)"), Ok((Place::Named('s', 3..4), true, true)));
        assert!(read("m0").unwrap_err().contains("m0"));
    }
}
