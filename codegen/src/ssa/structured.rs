//! Branches and loops written as closures, with the phis made for the caller.

use super::{BlockId, Builder, End, Value};

pub trait Structured: Sized {
    fn builder(&mut self) -> &mut Builder;

    /// Runs `body` for code that may be skipped, so that nothing it makes is reused afterwards.
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        body(self)
    }

    /// Gives the values of whichever side ran.
    fn if_else(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self) -> Vec<Value>,
        no: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let b = self.builder();
        match b.known(condition) {
            Some(0) => return no(self),
            Some(_) => return yes(self),
            None => {}
        }
        let (yes_block, no_block, after) = (b.add_block(), b.add_block(), b.add_block());
        b.end(End::Branch(condition, yes_block, no_block));
        let (yes_end, yes) = side(self, yes_block, after, yes);
        let (no_end, no) = side(self, no_block, after, no);
        merge(self.builder(), after, [yes_end, no_end], yes.into_iter().zip(no))
    }

    /// `body` gives pairs: a value for when it ran, and one for when it did not. Gives those that apply.
    fn if_then_or(&mut self, condition: Value, body: impl FnOnce(&mut Self) -> Vec<(Value, Value)>) -> Vec<Value> {
        let b = self.builder();
        if b.known(condition) == Some(1) {
            return body(self).into_iter().map(|(ran, _)| ran).collect();
        }
        let (before, inside, after) = (b.block(), b.add_block(), b.add_block());
        b.end(End::Branch(condition, inside, after));
        let (end, pairs) = side(self, inside, after, body);
        merge(self.builder(), after, [end, before], pairs)
    }

    fn if_then(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        self.if_then_or(condition, |this| {
            body(this);
            Vec::new()
        });
    }

    /// Runs `body` at least once. It gives the values for the next round, and whether there is one.
    fn repeat(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> (Vec<Value>, Value),
    ) -> Vec<Value> {
        let b = self.builder();
        let (before, header) = (b.block(), b.go_on());
        let phis: Vec<_> = initial.iter().map(|&value| b.phi(b.ty(value))).collect();
        let (next, again) = body(self, &phis);
        let b = self.builder();
        let latch = b.block();
        for ((&phi, &first), &later) in phis.iter().zip(initial).zip(&next) {
            b.add_incoming(phi, before, first);
            b.add_incoming(phi, latch, later);
        }
        b.go_back_if(again, header);
        next
    }
}

impl Structured for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

fn side<S: Structured, T>(
    this: &mut S,
    start: BlockId,
    after: BlockId,
    body: impl FnOnce(&mut S) -> T,
) -> (BlockId, T) {
    this.builder().switch_to(start);
    let result = this.scoped(body);
    this.builder().end(End::Jump(after));
    (this.builder().block(), result)
}

fn merge(
    b: &mut Builder,
    after: BlockId,
    from: [BlockId; 2],
    pairs: impl IntoIterator<Item = (Value, Value)>,
) -> Vec<Value> {
    b.switch_to(after);
    let join = |(first, second)| {
        if first == second {
            return first;
        }
        let phi = b.phi(b.ty(first));
        b.add_incoming(phi, from[0], first);
        b.add_incoming(phi, from[1], second);
        phi
    };
    pairs.into_iter().map(join).collect()
}
