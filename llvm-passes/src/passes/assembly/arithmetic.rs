//! The instructions that the device library has a function for, and their modifiers.

use super::registers::is_lane;
use super::syntax::{self, CACHE_BITS, Instruction, Modifiers, Operand, Place};
use super::{Statement, Translated};
use crate::ir::{Opcode, Type, Value};

const PREFIX: &str = "__rosehip_instruction_";

/// The modifiers that read another lane's first source, and the control that each is when its value is zero.
const LANE_MOVES: [(&str, u64); 12] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("wave_shl", 0x12f),
    ("wave_rol", 0x133),
    ("wave_shr", 0x137),
    ("wave_ror", 0x13b),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_share", 0x150),
    ("row_newbcast", 0x150),
    ("row_xmask", 0x160),
];

/// An instruction's function, and its operands in the order of that function's result and parameters.
struct Call<'c> {
    name: String,
    result: Type<'c>,
    parameters: Vec<Type<'c>>,
    destination: Place,
    carry: Option<Place>,
    sources: Vec<Operand>,
    /// A float result is kept between zero and one.
    clamps: bool,
}

/// A modifier with a bit for each source, such as `op_sel:[0,1]`.
struct Bits {
    given: Vec<i64>,
    default: bool,
}

impl Bits {
    fn take(modifiers: &mut Modifiers, name: &str, default: bool) -> Translated<Self> {
        Ok(Self { given: modifiers.take_list(name)?.unwrap_or_default(), default })
    }

    fn has(&self, index: usize) -> bool {
        self.given.get(index).map_or(self.default, |&bit| bit != 0)
    }
}

/// Where each source's element comes from for one half of a packed instruction, and which are negated.
struct Half {
    takes_high: Bits,
    negates: Bits,
}

impl Half {
    fn take_both(modifiers: &mut Modifiers, high_by_default: bool) -> Translated<[Self; 2]> {
        let mut take = |selection, default, negation| -> Translated<Self> {
            let takes_high = Bits::take(modifiers, selection, default)?;
            Ok(Self { takes_high, negates: Bits::take(modifiers, negation, false)? })
        };
        Ok([take("op_sel", false, "neg_lo")?, take("op_sel_hi", high_by_default, "neg_hi")?])
    }
}

/// Takes a modifier that names part of a register, and gives that part's first bit and width.
fn take_part(modifiers: &mut Modifiers, name: &str) -> Translated<Option<(u32, u32)>> {
    let Some(part) = modifiers.take(name) else { return Ok(None) };
    match part.split_once('_').map(|(unit, index)| (unit, index.parse::<u32>())) {
        None if part == "DWORD" => Ok(None),
        Some(("BYTE", Ok(index @ 0..4))) => Ok(Some((8 * index, 8))),
        Some(("WORD", Ok(index @ 0..2))) => Ok(Some((16 * index, 16))),
        _ => Err(syntax::unsupported(name, &part)),
    }
}

impl<'c> Statement<'_, 'c> {
    pub(super) fn arithmetic(&mut self, instruction: &mut Instruction) -> Translated {
        let plain = instruction.name.strip_prefix("v_pk_").map(|rest| format!("v_{rest}"));
        let call = self.find(plain.as_ref().unwrap_or(&instruction.name).clone(), instruction)?;
        let modifiers = &mut instruction.modifiers;
        let value = if plain.is_some() {
            self.packed(&call, modifiers)?
        } else if call.name.contains("_mix") {
            self.mixed(&call, modifiers)?
        } else {
            self.scalar(&call, modifiers)?
        };
        self.registers.write(&call.destination, value)
    }

    fn signature(&self, name: &str) -> Option<Type<'c>> {
        self.library.function(&format!("{PREFIX}{name}")).map(Value::value_type)
    }

    /// Matches the operands to the function, with those that an instruction may leave unwritten.
    fn find(&self, mut name: String, instruction: &mut Instruction) -> Translated<Call<'c>> {
        let is_mnemonic = !name.ends_with("_carry") && !name.ends_with("_clamp");
        let signature = self.signature(&name).filter(|_| is_mnemonic).ok_or("is not supported")?;
        let (result, parameters) = (signature.result(), signature.parameters());
        let mut written = instruction.operands.clone();
        // Its pattern is written as an offset.
        if name == "ds_swizzle_b32" {
            written.push(instruction.modifiers.take("offset").unwrap_or("0".into()));
        }
        if result.is_void() {
            CACHE_BITS.iter().chain(&["scope"]).for_each(|hint| _ = instruction.modifiers.take(hint));
            written.insert(0, "null".into());
        } else if is_lane(result) && written.len() == parameters.len() {
            written.insert(0, "vcc".into());
        }
        let mut operands = written.iter().map(|text| Operand::parse(text)).collect::<Translated<Vec<_>>>()?.into_iter();
        let mut next = || operands.next().ok_or("has too few operands");
        let destination = next()?;
        let carry = self.signature(&format!("{name}_carry")).map(|_| next()).transpose()?.map(|carry| carry.place);
        let mut sources: Vec<_> = operands.collect();
        let accumulates = ["mac_", "c_f32_f16", "c_i32_", "writelane"].iter().any(|part| name.contains(part));
        match parameters.get(sources.len()) {
            Some(&last) if is_lane(last) => sources.push(Operand::parse("vcc")?),
            Some(_) if accumulates => sources.push(destination.clone()),
            _ => {}
        }
        if sources.len() != parameters.len() {
            return Err(format!("has too {} operands", if sources.len() < parameters.len() { "few" } else { "many" }));
        }
        let saturating = format!("{name}_clamp");
        let saturates = self.signature(&saturating).is_some() && instruction.modifiers.take("clamp").is_some();
        if saturates {
            name = saturating;
        }
        let clamps = result.is_real() && instruction.modifiers.take("clamp").is_some();
        Ok(Call { name, result, parameters, destination: destination.place, carry, sources, clamps })
    }

    fn apply(&self, call: &Call<'c>, arguments: &[Value<'c>], factor: Option<f64>) -> Value<'c> {
        let mut value = self.module.call(self.at, &format!("{PREFIX}{}", call.name), call.result, arguments);
        if let Some(factor) = factor {
            value = self.at.binary(Opcode::LLVMFMul, value, call.result.real(factor));
        }
        if call.clamps {
            let clamp = format!("__rosehip_clamp_f{}", self.module.bits_of(call.result));
            value = self.module.call(self.at, &clamp, call.result, &[value]);
        }
        value
    }

    /// Clears a float's sign, and then flips it.
    fn with_sign(&self, mut bits: Value<'c>, is_absolute: bool, is_negated: bool) -> Value<'c> {
        let sign = 1 << (self.module.bits_of(bits.ty()) - 1);
        if is_absolute {
            bits = self.registers.with(bits, Opcode::LLVMAnd, !sign);
        }
        self.registers.with(bits, Opcode::LLVMXor, if is_negated { sign } else { 0 })
    }

    /// The destination with one field replaced.
    pub(super) fn merge(&self, destination: &Place, field: Value<'c>, start: u32) -> Translated<Value<'c>> {
        let registers = &self.registers;
        let word = self.module.integer(32);
        let old = registers.held(destination)?.map_or(word.zero(), |old| registers.reinterpret(old, word));
        let mask = ((1 << self.module.bits_of(field.ty())) - 1) << start;
        let new = registers.with(registers.reinterpret(field, word), Opcode::LLVMShl, start.into());
        Ok(self.at.binary(Opcode::LLVMOr, registers.with(old, Opcode::LLVMAnd, !mask), new))
    }

    /// One half's element of a packed source.
    fn element(&self, source: &Operand, index: usize, bits: u32, half: &Half) -> Translated<Value<'c>> {
        if source.is_absolute || source.is_negated {
            return Err("takes signs only as neg_lo and neg_hi".into());
        }
        let both = self.registers.read(&source.place, 2 * bits, bits)?;
        let element = self.registers.field(both, if half.takes_high.has(index) { bits } else { 0 }, bits);
        Ok(self.with_sign(element, false, half.negates.has(index)))
    }

    /// A `v_pk_` instruction is the plain one on each half of its operands.
    fn packed(&self, call: &Call<'c>, modifiers: &mut Modifiers) -> Translated<Value<'c>> {
        let bits = self.module.bits_of(call.result);
        if bits > 32 || call.name == "v_mov_b32" || call.parameters.iter().any(|&ty| self.module.bits_of(ty) != bits) {
            return Err("is not supported".into());
        }
        let mut results = Vec::new();
        for half in Half::take_both(modifiers, true)? {
            let argument = |(index, source)| {
                Ok(self.registers.reinterpret(self.element(source, index, bits, &half)?, call.parameters[index]))
            };
            let arguments = call.sources.iter().enumerate().map(argument).collect::<Translated<Vec<_>>>()?;
            results.push(self.apply(call, &arguments, None));
        }
        Ok(self.registers.join(&results))
    }

    /// A source is a half if its bit of `op_sel_hi` is set, and otherwise a float. `neg_hi` takes its absolute value.
    fn mixed(&self, call: &Call<'c>, modifiers: &mut Modifiers) -> Translated<Value<'c>> {
        let [low, high] = Half::take_both(modifiers, false)?;
        let argument = |(index, source): (usize, &Operand)| {
            let bits = if high.takes_high.has(index) { 16 } else { 32 };
            let start = if bits == 16 && low.takes_high.has(index) { 16 } else { 0 };
            let field = self.registers.field(self.registers.read(&source.place, 32, bits)?, start, bits);
            let is_absolute = source.is_absolute || high.negates.has(index);
            let signed = self.with_sign(field, is_absolute, source.is_negated || low.negates.has(index));
            let real = self.registers.reinterpret(signed, self.module.real(bits));
            Ok(self.at.cast(Opcode::LLVMFPExt, real, self.module.real(32)))
        };
        let arguments = call.sources.iter().enumerate().map(argument).collect::<Translated<Vec<_>>>()?;
        let value = self.apply(call, &arguments, None);
        match self.module.bits_of(call.result) {
            16 => self.merge(&call.destination, value, if call.name.contains("mixhi") { 16 } else { 0 }),
            _ => Ok(value),
        }
    }

    fn scalar(&mut self, call: &Call<'c>, modifiers: &mut Modifiers) -> Translated<Value<'c>> {
        let halves = call.name.starts_with("v_dot2").then(|| Half::take_both(modifiers, true)).transpose()?;
        let has_halves = call.parameters.iter().chain([&call.result]).any(|&ty| self.is_half_word(ty));
        let takes_high = has_halves.then(|| modifiers.take_list("op_sel")).transpose()?.flatten().unwrap_or_default();
        let takes_high = Bits { given: takes_high, default: false };
        let lane_move = self.take_lane_move(modifiers)?;

        let mut arguments = Vec::new();
        for (index, (source, &ty)) in call.sources.iter().zip(&call.parameters).enumerate() {
            if is_lane(ty) {
                arguments.push(self.registers.read_lane(&source.place)?);
                continue;
            }
            let bits = self.module.bits_of(ty);
            let mut value = match &halves {
                Some([low, high]) if index < 2 => self
                    .registers
                    .join(&[self.element(source, index, 16, low)?, self.element(source, index, 16, high)?]),
                _ => self.source(source, ty)?,
            };
            if let Some(control) = lane_move.filter(|_| index == 0) {
                value = self.move_between_lanes(value.ty().zero(), value, control);
            }
            if let Some((start, width)) = take_part(modifiers, &format!("src{index}_sel"))? {
                value = self.registers.resize(self.registers.field(value, start, width), 32, source.is_signed);
            }
            value = self.registers.field(value, if bits == 16 && takes_high.has(index) { 16 } else { 0 }, bits);
            let negates_sum = halves.as_ref().is_some_and(|[low, _]| index == 2 && low.negates.has(index));
            value = self.with_sign(value, source.is_absolute, source.is_negated || negates_sum);
            arguments.push(self.registers.reinterpret(value, ty));
        }
        if call.name.ends_with("permute_b32")
            && let Some(offset) = modifiers.take("offset")
        {
            let offset = self.registers.resize(self.registers.expression("offset", &offset)?, 32, false);
            arguments[0] = self.at.binary(Opcode::LLVMAdd, arguments[0], offset);
        }

        let factor = if call.result.is_real() { take_factor(modifiers)? } else { None };
        let value = self.apply(call, &arguments, factor);
        let mut value = self.place_result(call, value, modifiers, takes_high.has(call.sources.len()))?;
        if let Some(control) = lane_move {
            value = self.where_moved(call, value, control)?;
        }
        if let Some(place) = &call.carry {
            let name = format!("{PREFIX}{}_carry", call.name);
            self.registers.write(place, self.module.call(self.at, &name, self.module.integer(1), &arguments))?;
        }
        Ok(value)
    }

    fn is_half_word(&self, ty: Type<'c>) -> bool {
        !ty.is_void() && self.module.bits_of(ty) == 16
    }

    /// A source's whole registers.
    fn source(&self, source: &Operand, ty: Type<'c>) -> Translated<Value<'c>> {
        let bits = self.module.bits_of(ty);
        let value = self.registers.read(&source.place, bits.max(32), bits)?;
        // A literal has 32 bits, which for a double are the high ones. Small integers are encoded otherwise.
        let is_literal = matches!(source.place, Place::Integer(number) if number > 64 && number >> 32 == 0);
        Ok(self.registers.with(value, Opcode::LLVMShl, if is_literal && ty.is_real() && bits == 64 { 32 } else { 0 }))
    }

    /// What the destination holds once a result that may be narrower than it is written.
    fn place_result(
        &self,
        call: &Call<'c>,
        value: Value<'c>,
        modifiers: &mut Modifiers,
        takes_high: bool,
    ) -> Translated<Value<'c>> {
        let selects = modifiers.has("dst_sel");
        let rest = modifiers.take("dst_unused").unwrap_or("UNUSED_PRESERVE".into());
        if let Some((start, width)) = take_part(modifiers, "dst_sel")? {
            let field = self.registers.reinterpret(value, self.module.integer(width));
            let extended = |is_signed| {
                self.registers.with(self.registers.resize(field, 32, is_signed), Opcode::LLVMShl, start.into())
            };
            return match &rest[..] {
                "UNUSED_PAD" => Ok(extended(false)),
                "UNUSED_SEXT" => Ok(extended(true)),
                "UNUSED_PRESERVE" => self.merge(&call.destination, field, start),
                _ => Err(syntax::unsupported("dst_unused", &rest)),
            };
        }
        // gfx9 clears the other half, but in the instructions that can choose one.
        let keeps_other_half = takes_high || (!selects && (self.warp_size == 32 || call.sources.len() == 3));
        if self.is_half_word(call.result) && keeps_other_half {
            return self.merge(&call.destination, value, if takes_high { 16 } else { 0 });
        }
        Ok(value)
    }

    /// The last four arguments of `update_dpp`, if the instruction reads another lane.
    fn take_lane_move(&self, modifiers: &mut Modifiers) -> Translated<Option<[Value<'c>; 4]>> {
        let word = self.module.integer(32);
        let number = |modifiers: &mut Modifiers, name: &str, default: &str| -> Translated<Value<'c>> {
            let text = modifiers.take(name).filter(|text| !text.is_empty()).unwrap_or(default.into());
            Ok(self.registers.resize(self.registers.expression(name, &text)?, 32, false))
        };
        let control = if let Some(picks) = modifiers.take_list("quad_perm")? {
            word.constant(picks.iter().rfold(0, |bits, pick| bits << 2 | pick.cast_unsigned() & 3))
        } else if let Some(lane) = modifiers.take("row_bcast") {
            match syntax::integer(&lane) {
                Some(15) => word.constant(0x142),
                Some(31) => word.constant(0x143),
                _ => return Err(syntax::unsupported("row_bcast", &lane)),
            }
        } else if let Some(&(name, base)) = LANE_MOVES.iter().find(|(name, _)| modifiers.has(name)) {
            self.registers.with(number(modifiers, name, "0")?, Opcode::LLVMAdd, base)
        } else {
            return Ok(None);
        };
        // Both `bound_ctrl:0` and `bound_ctrl:1` set the bit.
        let zero_fills = word.constant(modifiers.take("bound_ctrl").is_some().into());
        Ok(Some([control, number(modifiers, "row_mask", "15")?, number(modifiers, "bank_mask", "15")?, zero_fills]))
    }

    fn move_between_lanes(&self, old: Value<'c>, value: Value<'c>, control: [Value<'c>; 4]) -> Value<'c> {
        let name = format!("__rosehip_amdgcn_update_dpp_i{}", self.module.bits_of(value.ty()));
        self.module.call(self.at, &name, value.ty(), &[&[old, value][..], &control].concat())
    }

    /// A lane that is masked out, or has no lane to read, keeps its destination.
    fn where_moved(&self, call: &Call<'c>, value: Value<'c>, control: [Value<'c>; 4]) -> Translated<Value<'c>> {
        if call.carry.is_some() || is_lane(call.result) {
            return Err("cannot both read another lane and write a mask".into());
        }
        let word = self.module.integer(32);
        let writes = self.registers.is_zero(self.move_between_lanes(word.constant(1), word.zero(), control));
        let whole = self.module.integer(self.module.bits_of(value.ty()).max(32));
        let old = self.registers.held(&call.destination)?.unwrap_or(whole.zero());
        Ok(self.at.select(writes, self.registers.reinterpret(value, whole), self.registers.reinterpret(old, whole)))
    }
}

/// The output modifier, which scales a float result.
fn take_factor(modifiers: &mut Modifiers) -> Translated<Option<f64>> {
    let given = ["mul", "div"].into_iter().find_map(|name| Some((name, modifiers.take(name)?)));
    match given.as_ref().map(|(name, value)| (*name, &value[..])) {
        None | Some((_, "1")) => Ok(None),
        Some(("mul", "2")) => Ok(Some(2.0)),
        Some(("mul", "4")) => Ok(Some(4.0)),
        Some(("div", "2")) => Ok(Some(0.5)),
        Some((name, value)) => Err(syntax::unsupported(name, value)),
    }
}
