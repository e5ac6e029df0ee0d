//! How the members of a run travel as the columns of [`Op::Rows`], which all have one type.

use super::Choice;
use super::words::{self, WORD_BYTES};
use crate::ssa::*;

#[derive(Clone, Copy)]
pub struct Columns {
    pub ty: Type,
    /// How many share a column. Bytes and halves do if they can, since a CPU transposes whole words much faster.
    pub members: usize,
    /// The type of each, or an integer of its size if they differ.
    part: Type,
}

impl Columns {
    /// For rows at these offsets.
    pub fn of(members: &[&Choice<'_>], offsets: &[u32]) -> Self {
        let first = members[0].ty;
        let is_alike =
            members.iter().all(|member| member.ty == first) && (first.space().is_none() || members.len() == 1);
        let part = if is_alike { first } else { Type::integer(first.bits()) };
        let per_word = (WORD_BYTES / first.bytes()) as usize;
        let fill_words = members.len().is_multiple_of(per_word) && offsets.iter().all(|own| own % WORD_BYTES == 0);
        if per_word > 1 && fill_words && !members[0].is_flat {
            Self { ty: Type::I32, members: per_word, part }
        } else {
            Self { ty: part, members: 1, part }
        }
    }

    /// Takes a value for each member.
    pub fn pack(self, b: &mut Builder, values: &[Value]) -> Vec<Value> {
        let parts: Vec<_> = values.iter().map(|&value| as_type(b, value, self.part)).collect();
        parts.chunks(self.members).map(|own| words::pack(b, own)).collect()
    }

    pub fn unpack(self, b: &mut Builder, columns: &[Value], members: &[&Choice<'_>]) -> Vec<Value> {
        let places = columns.iter().flat_map(|&column| (0..self.members as u64).map(move |at| (column, at)));
        let unpack = |((column, at), member): (_, &&Choice<'_>)| {
            let part = words::unpack(b, column, self.part, at);
            as_type(b, part, member.ty)
        };
        places.zip(members).map(unpack).collect()
    }
}

/// The same bits.
fn as_type(b: &mut Builder, value: Value, ty: Type) -> Value {
    match (b.ty(value).space(), ty.space()) {
        (None, None) => b.cast(Cast::Bits, value, ty),
        (None, Some(_)) => b.cast(Cast::IntToPtr, value, ty),
        (Some(_), None) => b.cast(Cast::PtrToInt, value, ty),
        (Some(_), Some(_)) => value,
    }
}
