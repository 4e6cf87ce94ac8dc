use playproof_base::{Budget, Diagnostic, Result};

use crate::{Evaluator, ExprId, Exprs, Initial, Located, Model, Specialiser, VarId};

/// Parts of the state space up to this size are tried state by state.
const FEW_STATES: f64 = 64.0;

impl Model {
    /// Calls `visit` on each initial state, in the order of the variables' values.
    pub fn for_each_initial(
        &self,
        budget: &Budget,
        visit: &mut dyn FnMut(&[i64]) -> Result<()>,
    ) -> Result<()> {
        let condition = match &self.initial {
            Initial::State(state) => return visit(state),
            Initial::Where(condition) => *condition,
        };
        let evaluator = Evaluator::new(&self.exprs, self.variables.len());
        let mut search =
            Search { model: self, exprs: self.exprs.clone(), evaluator, condition, budget, visit, found: 0 };
        search.split(&Specialiser::new(&self.variables), condition.expr)?;
        if search.found == 0 {
            return Err(Diagnostic::at(condition.span, "no state satisfies the initial condition").into());
        }
        Ok(())
    }
}

/// Halves the variables' ranges and drops each part in which the condition cannot hold, so that a few
/// initial states are found quickly among astronomically many.
struct Search<'a> {
    model: &'a Model,
    exprs: Exprs,
    evaluator: Evaluator<'a>,
    condition: Located,
    budget: &'a Budget,
    visit: &'a mut dyn FnMut(&[i64]) -> Result<()>,
    found: usize,
}

impl Search<'_> {
    fn split(&mut self, part: &Specialiser, rest: ExprId) -> Result<()> {
        self.budget.check()?;
        let rest = part.clone().rewrite(&mut self.exprs, rest);
        if rest == ExprId::FALSE {
            return Ok(());
        }
        let vars = (0..self.model.variables.len() as u32).map(VarId);
        let ranges: Vec<_> = vars.map(|var| part.variable(var)).collect();
        let size: f64 = ranges.iter().map(|range| range.high.abs_diff(range.low) as f64 + 1.0).product();
        if size > FEW_STATES && rest != ExprId::TRUE {
            let index =
                ranges.iter().position(|range| range.low < range.high).expect("there are many states");
            let (var, range) = (VarId(index as u32), ranges[index]);
            let middle = range.low + (range.high.abs_diff(range.low) / 2) as i64;
            self.split(&part.narrowed(var, range.low, middle), rest)?;
            return self.split(&part.narrowed(var, middle + 1, range.high), rest);
        }
        self.evaluator.state_mut().iter_mut().zip(&ranges).for_each(|(value, range)| *value = range.low);
        loop {
            let span = self.condition.span;
            if rest == ExprId::TRUE
                || self.evaluator.bool(self.condition.expr).map_err(|fault| fault.at(span))?
            {
                self.found += 1;
                if self.found.is_multiple_of(4096) {
                    self.budget.check()?;
                }
                (self.visit)(self.evaluator.state())?;
            }
            let state = self.evaluator.state_mut();
            let Some(digit) = (0..state.len()).rfind(|&index| state[index] < ranges[index].high) else {
                return Ok(());
            };
            state[digit] += 1;
            (digit + 1..state.len()).for_each(|index| state[index] = ranges[index].low);
        }
    }
}
