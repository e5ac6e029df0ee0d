//! Adapts a module to a driver that loses the complement of an integer. With AVX-512, it moves the scalar arithmetic round
//! a minimum or a maximum into vector registers, and there forgets to make the ones.

use super::Module;
use ::spirv::Op;
use std::collections::{BTreeMap, BTreeSet};

/// In such arithmetic, takes the ones from a volatile load.
pub fn hide(module: &mut Module) -> Option<()> {
    let mut all_ones = BTreeMap::new();
    let integers: BTreeSet<_> = module.operands_of(Op::TypeInt).filter_map(scalar_of_a_word_or_two).collect();
    for operands in module.operands_of(Op::Constant) {
        match operands {
            &[ty, id, u32::MAX] | &[ty, id, u32::MAX, u32::MAX] if integers.contains(&ty) => all_ones.insert(id, ty),
            _ => continue,
        };
    }
    let exposed = round_minimums(module, &integers);
    for (ones, ty) in all_ones {
        module.load_volatile(ty, Some(ones), |op, operands, loaded| match (op, operands) {
            (Op::BitwiseXor | Op::ISub, [_, id, operand, _]) | (Op::BitwiseXor, [_, id, _, operand])
                if *operand == ones && exposed.contains(id) =>
            {
                *operand = loaded;
                true
            }
            _ => false,
        })?;
    }
    Some(())
}

fn scalar_of_a_word_or_two(type_int: &[u32]) -> Option<u32> {
    matches!(type_int, [_, 32 | 64, _]).then(|| type_int[0])
}

/// The values that arithmetic on these types links to a minimum or a maximum, in either direction.
fn round_minimums(module: &Module, integers: &BTreeSet<u32>) -> BTreeSet<u32> {
    let (mut constants, mut orderings) = (BTreeSet::new(), BTreeSet::new());
    let (mut links, mut pending) = (BTreeMap::<u32, Vec<u32>>::new(), Vec::new());
    for (op, operands) in &module.all {
        let &[ty, id, ref rest @ ..] = &operands[..] else { continue };
        let sources = match (op, rest) {
            (Op::Constant, _) => {
                constants.insert(id);
                continue;
            }
            _ if (Op::UGreaterThan as u32..=Op::SLessThanEqual as u32).contains(&(*op as u32)) => {
                orderings.insert(id);
                continue;
            }
            _ if !integers.contains(&ty) => continue,
            (Op::Select, [condition, choices @ ..]) => {
                pending.extend(orderings.contains(condition).then_some(id));
                choices.to_vec()
            }
            (Op::Phi, _) => rest.iter().step_by(2).copied().collect(),
            (Op::IAdd | Op::ISub | Op::IMul | Op::UConvert | Op::SConvert, _) => rest.to_vec(),
            _ if (Op::ShiftRightLogical as u32..=Op::BitwiseAnd as u32).contains(&(*op as u32)) => rest.to_vec(),
            _ => continue,
        };
        for source in sources.into_iter().filter(|source| !constants.contains(source)) {
            links.entry(id).or_default().push(source);
            links.entry(source).or_default().push(id);
        }
    }
    let mut reached = BTreeSet::new();
    while let Some(id) = pending.pop() {
        reached.insert(id);
        pending.extend(links.remove(&id).into_iter().flatten());
    }
    reached
}
