//! Filters: one value from those of many states.

use fixedbitset::FixedBitSet;
use playproof_base::{Diagnostic, Number, Relation, Span, counted};
use playproof_model::{Arithmetic, ExprId, FilterOp, Type};
use playproof_solve::Method;

use super::pass::{Column, datum};
use super::{Pass, Result, Scope, Stop};

/// The most states that `print` lists.
const MOST_LISTED: usize = 100_000;

impl<V: Method> Pass<'_, V> {
    pub(super) fn filter(
        &mut self,
        op: FilterOp,
        value: ExprId,
        states: ExprId,
        span: Span,
    ) -> Result<Column<V>> {
        use FilterOp::*;
        self.require_whole_space()?;
        let space = self.checker.space;
        let (set, ty) = (self.satisfying(states, span)?, space.model.exprs.ty(value));
        let (count, is_listing) = (set.count_ones(..), matches!(op, Print | PrintAll));
        if count == 0 && !matches!(op, Count | Sum | ForAll | Exists | ArgMin | ArgMax) && !is_listing
            || op == State && count > 1
        {
            return Err(Diagnostic::at(
                span,
                format!("this filter needs a state, but it matches {}", counted(count, "state")),
            )
            .into());
        }
        let is_initial = !is_listing && set.maximum().is_none_or(|last| last < space.initial);
        self.prepare(value, if is_initial { Scope::Initial } else { Scope::All })?;
        let members = || set.ones().map(|state| state as u32);
        let constant = |value: i64| Ok(Column::Constant(value.into()));
        match op {
            ForAll | Exists => {
                let (mut example, mut is_open) = (None, false);
                self.for_each(value, members(), span, |state, holds| {
                    is_open |= holds.is_none();
                    example =
                        example.or(holds.filter(|holds| holds.is_zero() == (op == ForAll)).map(|_| state));
                    Ok(())
                })?;
                self.extras.trace = example.map(|state| space.trace_to(state)).transpose()?;
                if is_open && example.is_none() {
                    Err(Stop::Undecided)
                } else {
                    constant((example.is_some() == (op == Exists)).into())
                }
            }
            Count | Sum | Average => {
                let sum = self.fold(value, members(), Arithmetic::Add, span)?;
                Ok(Column::Constant(if op == Average { &sum * &Number::ratio(1, count) } else { sum }))
            }
            // "First" is by the values of the variables.
            First | State => Ok(Column::Constant(self.fold(
                value,
                members().min_by_key(|&state| space.values(state)).into_iter(),
                Arithmetic::Min,
                span,
            )?)),
            Min => Ok(Column::Constant(self.fold(value, members(), Arithmetic::Min, span)?)),
            Max => Ok(Column::Constant(self.fold(value, members(), Arithmetic::Max, span)?)),
            Range => {
                let (least, most) = (
                    self.fold(value, members(), Arithmetic::Min, span)?,
                    self.fold(value, members(), Arithmetic::Max, span)?,
                );
                self.extras.range = Some([datum(least.clone(), ty), datum(most, ty)]);
                Ok(Column::Constant(least))
            }
            ArgMin | ArgMax => self.best_states(
                value,
                &set,
                if op == ArgMin { Arithmetic::Min } else { Arithmetic::Max },
                span,
            ),
            Print | PrintAll => self.list(value, &set, op == PrintAll, span),
        }
    }

    /// 0 where there are no states.
    fn fold(
        &self,
        value: ExprId,
        states: impl Iterator<Item = u32>,
        op: Arithmetic,
        span: Span,
    ) -> Result<Number> {
        let mut result = None;
        self.for_each(value, states, span, |_, value| {
            let value = value.ok_or(Stop::Undecided)?;
            result = Some(result.take().map_or(Ok(value.clone()), |so_far| {
                op.on_reals(&so_far, &value).map_err(|fault| fault.at(span))
            })?);
            Ok(())
        })?;
        Ok(result.unwrap_or(Number::ZERO))
    }

    fn best_states(
        &self,
        value: ExprId,
        among: &FixedBitSet,
        op: Arithmetic,
        span: Span,
    ) -> Result<Column<V>> {
        let members = || among.ones().map(|state| state as u32);
        let (best, mut found, mut is_open) =
            (self.fold(value, members(), op, span)?, FixedBitSet::with_capacity(among.len()), false);
        self.for_each(value, members(), span, |state, value| {
            let is_best = value.and_then(|value| value.relates(Relation::Eq, &best));
            is_open |= is_best.is_none();
            found.set(state as usize, is_best != Some(false));
            Ok(())
        })?;
        // A lone candidate is the best, whatever its exact value.
        if is_open && found.count_ones(..) > 1 { Err(Stop::Undecided) } else { Ok(Column::Set(found)) }
    }

    /// Lists the values that are not zero or false, or all. The filter's own value is its operand's.
    fn list(&mut self, value: ExprId, among: &FixedBitSet, lists_all: bool, span: Span) -> Result<Column<V>> {
        let space = self.checker.space;
        let (ty, mut values, mut listed) = (space.model.exprs.ty(value), Vec::new(), Vec::new());
        self.for_each(value, 0..space.states() as u32, span, |state, value| {
            let value = value.ok_or(Stop::Undecided)?;
            values.push(V::from_number(&value));
            if among.contains(state as usize)
                && (lists_all || !value.is_zero())
                && listed.len() <= MOST_LISTED
            {
                listed.push((space.values(state), value));
            }
            Ok(())
        })?;
        if listed.len() > MOST_LISTED {
            return Err(Diagnostic::at(
                span,
                format!("this would print more than {}", counted(MOST_LISTED, "state")),
            )
            .help("narrow the filter's third operand")
            .into());
        }
        self.require_rational(
            ty != Type::Real
                || values
                    .iter()
                    .all(|value| value.to_number().exact().is_some() || value.enclosure().is_point()),
            "values",
            span,
        )?;
        listed.sort_by(|a, b| a.0.cmp(&b.0));
        self.extras.listing.extend(
            listed.into_iter().map(|(state, value)| (space.model.valuation(&state), datum(value, ty))),
        );
        Ok(Column::Numbers(values))
    }
}
