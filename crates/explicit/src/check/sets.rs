//! The states that satisfy an expression.

use fixedbitset::FixedBitSet;
use playproof_base::Span;
use playproof_model::ExprId;
use playproof_solve::Method;
use playproof_stepper::{Routines, Runner};
use rayon::prelude::*;

use super::{Pass, Result, Scope, Stop};
use crate::explore::describe;

const BITS: usize = usize::BITS as usize;
/// Words of a set that one task fills.
const CHUNK: usize = 1024;

impl<V: Method> Pass<'_, V> {
    pub fn satisfying(&mut self, expr: ExprId, span: Span) -> Result<FixedBitSet> {
        let space = self.checker.space;
        let mut set = FixedBitSet::with_capacity(space.states());
        if let Some(constant) = space.model.exprs.as_int(expr) {
            set.set_range(.., constant != 0);
            return Ok(set);
        }
        if space.model.exprs.has_query(expr) {
            self.prepare(expr, Scope::All)?;
            let states = 0..space.states() as u32;
            self.for_each(expr, states, span, |state, value| {
                value.map(|value| set.set(state as usize, !value.is_zero())).ok_or(Stop::Undecided)
            })?;
            return Ok(set);
        }
        let mut routines = Routines::new(&space.model.exprs, &space.model.variables);
        let routine = routines.add_values(vec![expr]);
        if space.states() > routines.break_even() {
            routines.compile();
        }
        let fill = |runner: &mut Runner, (chunk, words): (usize, &mut [usize])| {
            let (first, mut holds) = (chunk * CHUNK * BITS, [0]);
            for state in first..space.states().min(first + CHUNK * BITS) {
                if let Err(faulted) = runner.run(routine, space.state(state as u32), &mut holds, |_| true) {
                    return Some((state as u32, faulted));
                }
                words[(state - first) / BITS] |= (holds[0] as usize) << (state % BITS);
            }
            None
        };
        let faults =
            set.as_mut_slice().par_chunks_mut(CHUNK).enumerate().map_init(|| Runner::new(&routines), fill);
        match faults.flatten().min_by_key(|(state, _)| *state) {
            Some((state, faulted)) => Err(space.blame(state, describe(faulted, span)).into()),
            None => Ok(set),
        }
    }
}
