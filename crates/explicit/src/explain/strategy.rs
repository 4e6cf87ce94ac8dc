//! An optimal strategy for the free seats, as a table.

use fixedbitset::FixedBitSet;
use playproof_agents::write_table;
use playproof_base::{Bounds, Diagnostic, Result};
use playproof_model::{Measure, Missed, Property};
use playproof_solve::{Objective, Problem, Solution};

use crate::check::Task;
use crate::{Checker, Space};

/// A coalition's picks in the states that it can come to, however the others play.
pub struct Strategy<'a> {
    space: &'a Space<'a>,
    states: FixedBitSet,
    picks: Vec<u32>,
}

impl Strategy<'_> {
    pub fn rows(&self) -> usize {
        self.states.count_ones(..)
    }

    pub fn write(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let space = self.space;
        let row = |state: usize| {
            let shares =
                space.catalogue.shares(space.graph.row(state as u32).shape, self.picks[state] as usize);
            (space.values(state as u32), shares[0].pick)
        };
        write_table(space.model, self.states.ones().map(row), out)
    }
}

impl<'a> Checker<'a> {
    /// The space must be uncut, or the table would have no rows for what follows the goal.
    pub fn strategy(&self, property: &Property) -> Result<Strategy<'a>> {
        let needs_memory = || {
            Diagnostic::at(property.span, "no table can hold a strategy for this property")
                .note("a table has no memory: it suits one `P` over an unbounded U, F, G, W or R, or one `R` over F, Fc or C")
        };
        let (measure, sides, span) = self.operator(property).ok_or_else(needs_memory)?;
        let (space, maximises) = (self.space, self.maximisers(sides, span)?);
        let Solution::<Bounds> { picks, .. } = self.explain(span, |pass| {
            let task = Task { with_picks: true, ..pass.task(&maximises, span) };
            let mut arena = |path, outlives_failure| {
                let arena = pass.arena((path, true), space.initial, outlives_failure, span)?;
                if arena.is_product() { Err(needs_memory().into()) } else { crate::check::Result::Ok(arena) }
            };
            match measure {
                Measure::Probability(path) => task.probability(&arena(path, false)?),
                Measure::RewardUntil { rewards, goal, missed } if missed != Missed::Zero => task.reward(
                    &arena(goal, missed == Missed::WhatItCollected)?,
                    &space.rewards(rewards, true, self.budget)?,
                    missed,
                ),
                Measure::Cumulative { rewards, steps: None } => {
                    let rewards = space.rewards(rewards, true, self.budget)?;
                    Task { problem: Problem { rewards: Some(&rewards), ..task.problem }, ..task }
                        .solve(Objective::Total, &[])
                }
                _ => Err(needs_memory().into()),
            }
        })?;
        let (mut seen, mut states) =
            (FixedBitSet::with_capacity(space.states()), FixedBitSet::with_capacity(space.states()));
        seen.insert_range(..space.initial);
        let mut stack: Vec<_> = (0..space.initial as u32).collect();
        while let Some(state) = stack.pop() {
            let row = space.graph.row(state);
            let (choices, mover) =
                (space.catalogue.shapes.choices(row.shape), space.catalogue.movers[row.shape as usize]);
            let is_ours = choices.len() > 1
                && mover.agent.is_none()
                && mover.seat.map_or(sides.1.complement, |seat| sides.1.contains(seat));
            states.set(state as usize, is_ours);
            let targets = if is_ours {
                &row.targets[choices[picks[state as usize] as usize].targets()]
            } else {
                row.targets
            };
            stack.extend(targets.iter().filter(|&&target| !seen.put(target as usize)));
        }
        if states.is_clear() {
            return Err(Diagnostic::at(
                span,
                "there is no strategy to save: no free seat of this coalition ever has a choice",
            )
            .into());
        }
        Ok(Strategy { space, states, picks })
    }
}
