//! How an answer comes about: witnesses, likely plays, strategies and blunders.

mod blunders;
mod plays;
mod strategy;
mod witness;

use playproof_base::{Bounds, Diagnostic, Error, Span};
use playproof_model::{Measure, Node, Property, Query};

use crate::Checker;
use crate::check::{Pass, Sides, Stop};
pub use strategy::Strategy;

/// Explanations compare values, so they want them sharper than an answer does.
const TOLERANCE: f64 = 1e-8;

impl<'a> Checker<'a> {
    /// The one `P`, `R` or `S` that a property is.
    fn operator(&self, property: &Property) -> Option<(Measure, Sides<'a>, Span)> {
        let Node::Query(query) = self.space.model.exprs.node(property.expr) else { return None };
        let Query::Expected { measure, direction, coalition, .. } = self.formulas.query(query) else {
            return None;
        };
        Some((*measure, (*direction, coalition), self.formulas.span(query)))
    }

    fn explain<T>(
        &self,
        span: Span,
        explain: impl FnOnce(&mut Pass<'a, Bounds>) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        self.budget.enter("explaining");
        self.space.exhausted.map_or(Ok(()), Err)?;
        explain(&mut Pass::new(*self, TOLERANCE)).map_err(|stop| match stop {
            Stop::Failed(error) => error,
            _ if let Err(exhausted) = self.budget.may_refine() => exhausted.into(),
            Stop::Unknown(_) => playproof_base::Exhausted::Memory.into(),
            Stop::Undecided => {
                Diagnostic::at(span, "this cannot be explained: a threshold inside it is met exactly").into()
            }
        })
    }
}
