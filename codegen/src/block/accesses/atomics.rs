//! Atomic operations. Where all lanes update one address, the gang combines their operands and updates it once.

use super::Choice;
use crate::ssa::*;

impl Choice<'_> {
    /// Gives the result, if there is one.
    pub fn atomic(&self, b: &mut Builder, is_used: bool) -> Option<Value> {
        let (source, update) = (self.source, self.action.update());
        if source.is_uniform(self.address) && source.is_uniform(self.value) {
            return Some(self.once(b, self.operands));
        }
        let can_share_out = matches!(update, Update::Add | Update::Sub) && !self.has_few_lanes();
        let can_combine = source.is_uniform(self.address) && (!is_used || can_share_out);
        let Some((combining, neutral)) = combination(update, self.ty).filter(|_| can_combine) else {
            return self.scattered(b, self.is_scratch()).pop();
        };
        let is_active = b.on_mask(Mask::Has, self.mask);
        let own = b.select(is_active, self.operands[0], neutral);
        let total = b.gang(Gang::Reduce(combining), self.ty, &[own]);
        let old = self.once(b, &[total]);
        // Each lane sees what it would if the lower ones had gone first.
        let earlier = is_used.then(|| b.gang(Gang::Prefix, self.ty, &[own]));
        Some(earlier.map_or(old, |earlier| {
            b.binary(if update == Update::Add { Binary::Add } else { Binary::Sub }, old, earlier)
        }))
    }
}

/// Whether the updates that lanes make to one address may become one.
pub fn combines(update: Update, ty: Type) -> bool {
    ty != Type::VOID && combination(update, ty).is_some()
}

/// How the operands of several updates combine into one, and the operand that changes nothing.
fn combination(update: Update, ty: Type) -> Option<(Update, u64)> {
    let sign = 1 << (ty.bits() - 1);
    Some(match update {
        Update::Add | Update::Sub => (Update::Add, 0),
        Update::Or | Update::Xor | Update::UMax => (update, 0),
        // As a float, that is a NaN.
        Update::And | Update::UMin | Update::FMin | Update::FMax => (update, u64::MAX),
        Update::SMin => (update, sign - 1),
        Update::SMax | Update::FAdd => (update, sign),
        _ => return None,
    })
}
