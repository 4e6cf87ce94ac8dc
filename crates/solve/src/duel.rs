//! Components in which both players have choices, and a play can stay forever.
//!
//! Fixing one player's picks leaves an MDP, whose value bounds the game's from that player's side. So
//! however the picks are found, the answer is sound; better picks only make it narrower.

use playproof_base::memory;

use crate::game::Game;
use crate::long_run::DAMPING;
use crate::settle::Duel;
use crate::solver::Solver;
use crate::value::Scalar;
use crate::{Failure, Method, NONE, Result};

/// The most sweeps spent on guessing picks for a long-run mean.
const MOST_SWEEPS: usize = 1 << 20;

impl<V: Method> Solver<'_, V> {
    pub(crate) fn solve_duel(&mut self, states: &[u32], game: &Game<V>, duel: Duel) -> Result<()> {
        if self.forced.is_empty() {
            self.forced = memory::filled(self.values.len(), NONE, self.problem.budget)?;
        }
        let (wanted, tolerance) = (self.tolerance_for(game), self.tolerance);
        // Picks are compared by their values, so those must be sharper than the answer.
        self.tolerance = (tolerance / 64.0).min(1e-6);
        let (picks, [low, high]) = match duel {
            Duel::Leaving { player, picks } => self.improve_leaving(states, game, player, picks)?,
            Duel::LongRun => self.guess_long_run(states, game, wanted)?,
        };
        self.tolerance = tolerance;
        for (node, &state) in states.iter().enumerate() {
            let value = V::between(&low[node], &high[node])
                .ok_or(Failure::Unsupported("an exact value for a game with such cycles"))?;
            self.set_node(state, value, picks[node] - game.first_choice[node]);
        }
        Ok(())
    }

    /// The values when `player` keeps to its picks, and the other answers best.
    fn against(&mut self, states: &[u32], game: &Game<V>, player: bool, picks: &[u32]) -> Result<Vec<V>> {
        let bound =
            || game.nodes().filter(|&node| game.maximises[node] == player && game.choices(node).len() > 1);
        bound().for_each(|node| self.forced[states[node] as usize] = picks[node] - game.first_choice[node]);
        self.solve_states(states)?;
        bound().for_each(|node| self.forced[states[node] as usize] = NONE);
        Ok(states.iter().map(|&state| self.values[state as usize].clone()).collect())
    }

    /// Strategy iteration for the player who must leave. For the other, any greedy picks are optimal.
    fn improve_leaving(
        &mut self,
        states: &[u32],
        game: &Game<V>,
        player: bool,
        mut picks: Vec<u32>,
    ) -> Result<(Vec<u32>, [Vec<V>; 2])> {
        game.nodes().for_each(|node| {
            picks[node] = if picks[node] == NONE { game.first_choice[node] } else { picks[node] }
        });
        let own = loop {
            let (values, mut has_switched) = (self.against(states, game, player, &picks)?, false);
            for node in game.nodes() {
                let (choice, worth) = game.greedy(node, &values);
                let is_better = worth.beats(&values[node], player);
                if game.maximises[node] != player || is_better {
                    has_switched |=
                        is_better && picks[node] != choice as u32 && game.maximises[node] == player;
                    picks[node] = choice as u32;
                }
            }
            if !has_switched || self.problem.budget.may_refine().is_err() {
                break values;
            }
        };
        let other = self.against(states, game, !player, &picks)?;
        Ok((picks, if player { [own, other] } else { [other, own] }))
    }

    /// Picks that are best for a long horizon, doubled until they prove each other optimal.
    fn guess_long_run(
        &mut self,
        states: &[u32],
        game: &Game<V>,
        tolerance: f64,
    ) -> Result<(Vec<u32>, [Vec<V>; 2])> {
        let (mut sums, mut picks) = (vec![0.0; states.len()], vec![0; states.len()]);
        let mut sweeps = 0;
        loop {
            for _ in 0..sweeps.max(16) {
                let worth = |choice: usize| {
                    let (extra, inside) = (game.extra(choice), game.outcomes(choice));
                    let outside = extra.leak.approximately()
                        * extra.exit.enclosure().middle()
                        * DAMPING
                        * sweeps as f64;
                    inside.fold(extra.reward.enclosure().middle() + outside, |sum, (target, weight)| {
                        sum + weight.approximately() * sums[target]
                    })
                };
                let best = |node: usize| {
                    let sign = if game.maximises[node] { -1.0 } else { 1.0 };
                    let options = game.choices(node).map(|choice| (choice, worth(choice)));
                    let (choice, best) = options
                        .min_by(|a, b| f64::total_cmp(&(sign * a.1), &(sign * b.1)))
                        .expect("every node has a choice");
                    (choice as u32, sums[node] + DAMPING * (best - sums[node]))
                };
                (picks, sums) = game.nodes().map(best).unzip();
                sweeps += 1;
                self.problem.budget.check()?;
            }
            let sides =
                [self.against(states, game, true, &picks)?, self.against(states, game, false, &picks)?];
            let is_close = |(low, high): (&V, &V)| {
                V::between(low, high)
                    .is_some_and(|both| low == high || both.enclosure().relative_width() <= tolerance)
            };
            if sides[0].iter().zip(&sides[1]).all(is_close)
                || sweeps >= MOST_SWEEPS
                || self.problem.budget.may_refine().is_err()
            {
                return Ok((picks, sides));
            }
        }
    }
}
