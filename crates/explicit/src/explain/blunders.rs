//! Where a fixed agent gives away the most.
//!
//! The game is solved again with the agent's seat free. A move's loss is what the best move is worth
//! there, less what the agent's own is. Losses times visits add up to all that the agent gives away.

use fixedbitset::FixedBitSet;
use playproof_base::{Blunder, Bounds, Diagnostic, Result, memory};
use playproof_model::{Direction, Measure, Property};
use playproof_solve::{Solution, Value};

use crate::check::Task;
use crate::explore::{LOAD, Store};
use crate::{Checker, Space};

/// Visits are counted until less than this share of the plays is still under way, or for this many sweeps.
const REST: f64 = 1e-9;
const MOST_SWEEPS: usize = 10_000;

impl Checker<'_> {
    /// The costliest blunders of `agent`. `freed` is the same model, explored with that agent's seat free.
    pub fn blunders(
        &self,
        property: &Property,
        agent: usize,
        freed: &Space,
        count: usize,
    ) -> Result<Vec<Blunder>> {
        let unsuitable = || {
            Diagnostic::at(property.span, "blunders are found for one `P` over an unbounded U, F, G, W or R")
        };
        let Some((Measure::Probability(path), sides, span)) = self.operator(property) else {
            return Err(unsuitable().into());
        };
        let (space, other) = (self.space, Checker { space: freed, ..*self });
        let is_agent =
            |space: &Space, shape: u32| space.catalogue.movers[shape as usize].agent == Some(agent as u32);
        let mut maximises = other.maximisers(sides, span)?;
        // Unless a coalition says otherwise, the agent plays against the free seats.
        if sides.1.seats.is_empty() {
            let wants_high =
                (sides.0 != Some(Direction::Min)) == (sides.0.is_none() || self.real_choice(None).is_none());
            freed
                .catalogue
                .all()
                .filter(|&shape| is_agent(freed, shape))
                .for_each(|shape| maximises[shape as usize] = wants_high);
        }
        let solve = |checker: &Checker, maximises: &[bool]| {
            checker.explain(span, |pass| {
                let arena = pass.arena((path, true), checker.space.initial, false, span)?;
                if arena.is_product() {
                    return Err(unsuitable().into());
                }
                let solution: Solution<Bounds> =
                    Task { with_picks: true, ..pass.task(maximises, span) }.probability(&arena)?;
                Ok((solution, &arena.met | &arena.failed))
            })
        };
        let ((played, ends), (best, _)) =
            (solve(self, &self.maximisers(sides, span)?)?, solve(&other, &maximises)?);
        let (mut store, mut twins) = (Store::new(space.layout.words()), Vec::new());
        for packed in [&freed.packed, &space.packed] {
            twins.clear();
            store.insert_all(packed, &mut twins, LOAD, self.budget)?;
        }
        let visits = self.visits(&played.picks, &ends)?;
        let mut found = Vec::new();
        for state in (0..space.states()).filter(|&state| visits[state] > 0.0) {
            let (row, twin) = (space.graph.row(state as u32), twins[state]);
            if is_agent(space, row.shape) {
                let choice = space.catalogue.shapes.choices(row.shape)[played.picks[state] as usize];
                let outcomes =
                    space.catalogue.shapes.floats(choice).iter().zip(&row.targets[choice.targets()]);
                let own = Bounds::mean(
                    outcomes.map(|(weight, &target)| (weight, &best.values[twins[target as usize] as usize])),
                )
                .1;
                let possible = best.values[twin as usize];
                if possible.beats(&own, maximises[freed.graph.row(twin).shape as usize]) {
                    found.push((state, (possible.middle() - own.middle()).abs()));
                }
            }
        }
        found.sort_by(|a, b| f64::total_cmp(&(b.1 * visits[b.0]), &(a.1 * visits[a.0])));
        let blunder = |&(state, loss): &(usize, f64)| Blunder {
            state: space.model.valuation(&space.values(state as u32)),
            played: space.describe(space.graph.row(state as u32).shape, played.picks[state] as usize),
            best: freed
                .describe(freed.graph.row(twins[state]).shape, best.picks[twins[state] as usize] as usize),
            loss,
            visits: visits[state],
        };
        Ok(found.iter().take(count).map(blunder).collect())
    }

    /// The expected visits to each state before one of the `ends`.
    fn visits(&self, picks: &[u32], ends: &FixedBitSet) -> Result<Vec<f64>> {
        let (space, shapes) = (self.space, &self.space.catalogue.shapes);
        let (mut visits, mut arriving) =
            (memory::filled(picks.len(), 0.0, self.budget)?, memory::filled(picks.len(), 0.0, self.budget)?);
        arriving[..space.initial].fill(1.0 / space.initial as f64);
        for _ in 0..MOST_SWEEPS {
            self.budget.check()?;
            for state in 0..picks.len() {
                let (mass, row) = (std::mem::take(&mut arriving[state]), space.graph.row(state as u32));
                if mass > 0.0 && !ends.contains(state) {
                    let choice = shapes.choices(row.shape)[picks[state] as usize];
                    let targets = &row.targets[choice.targets()];
                    visits[state] += mass;
                    for (&target, probability) in
                        targets.iter().zip(shapes.floats(choice)).filter(|_| targets != [state as u32])
                    {
                        arriving[target as usize] += mass * probability;
                    }
                }
            }
            if arriving.iter().sum::<f64>() < REST {
                break;
            }
        }
        Ok(visits)
    }
}
