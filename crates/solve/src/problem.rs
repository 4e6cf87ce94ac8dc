use playproof_base::{Budget, Exhausted, Number};

use crate::{Choice, Graph, Row, Shapes, Value};

/// What a play is worth if it never comes to a state whose value is given.
#[derive(Clone, Copy)]
pub enum Objective<'a> {
    /// 0.
    Reach,
    /// 1.
    Safety,
    /// Infinity.
    RewardUntil,
    /// The sum of its rewards.
    Total,
    /// Its mean reward per step. Rewards before a given value count for nothing.
    LongRun,
    /// 1 if the lowest priority that it sees forever is even, else 0.
    Parity(&'a (dyn Fn(u32) -> u32 + Sync)),
}

/// What each choice earns. States that earn alike share their part of `amounts`.
#[derive(Clone, Default)]
pub struct Rewards {
    /// For each state, where the amounts of its choices start.
    pub first: Vec<u32>,
    pub amounts: Vec<Number>,
}

impl Rewards {
    pub fn of(&self, state: u32, choice: usize) -> &Number {
        &self.amounts[self.first[state as usize] as usize + choice]
    }

    pub fn is_exact(&self) -> bool {
        self.amounts.iter().all(|amount| amount.exact().is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub graph: &'a Graph,
    pub shapes: &'a Shapes,
    /// For each shape, whether its owner wants the value high.
    pub maximises: &'a [bool],
    pub rewards: Option<&'a Rewards>,
    /// The relative width to aim for. With infinity, only what the graph alone decides is computed.
    pub tolerance: f64,
    pub budget: &'a Budget,
}

impl<'a> Problem<'a> {
    /// The rewards' amounts, as values.
    pub(crate) fn amounts<V: Value>(&self) -> Vec<V> {
        self.rewards.iter().flat_map(|rewards| &rewards.amounts).map(V::from_number).collect()
    }

    #[inline]
    pub(crate) fn row(&self, state: u32) -> (Row<'a>, &'a [Choice]) {
        let row = self.graph.row(state);
        (row, self.shapes.choices(row.shape))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Exhausted(Exhausted),
    /// A play can go on gaining and losing forever, so its total has no value.
    MixedSigns,
    /// No method here solves this.
    Unsupported(&'static str),
}

impl From<Exhausted> for Failure {
    fn from(exhausted: Exhausted) -> Self {
        Failure::Exhausted(exhausted)
    }
}
