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

/// The most sweeps that a round of strategy iteration looks ahead.
const LOOK_AHEAD: usize = 48;

impl<V: Method> Solver<'_, V> {
    pub(crate) fn solve_duel(&mut self, states: &[u32], game: &Game<V>, duel: Duel) -> Result<()> {
        // Only probabilities are asked for without a tolerance, and these are known to be neither 0 nor 1.
        if let Some(unknown) =
            V::between(&V::constant(0.0), &V::constant(1.0)).filter(|_| self.tolerance.is_infinite())
        {
            states.iter().for_each(|&state| self.set_node(state, unknown.clone(), 0));
            return Ok(());
        }
        if self.forced.is_empty() {
            self.forced = memory::filled(self.values.len(), NONE, self.problem.budget)?;
        }
        let (wanted, tolerance) = (self.tolerance_for(game), self.tolerance);
        // Picks are compared by their values, so those must be sharper than the answer.
        self.tolerance = tolerance / 64.0;
        let (picks, [low, high]) = match duel {
            Duel::Leaving { player, picks } => self.improve_leaving(states, game, player, picks, wanted)?,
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
        tolerance: f64,
    ) -> Result<(Vec<u32>, [Vec<V>; 2])> {
        game.nodes().for_each(|node| {
            picks[node] = if picks[node] == NONE { game.first_choice[node] } else { picks[node] }
        });
        let mut trifle = tolerance / 100.0;
        loop {
            let own = self.against(states, game, player, &picks)?;
            let mut largest_gain = None::<f64>;
            for node in game.nodes() {
                let (choice, worth) = game.greedy(node, &own);
                if game.maximises[node] != player {
                    picks[node] = choice as u32;
                } else if worth.beats(&own[node], player) && picks[node] != choice as u32 {
                    picks[node] = choice as u32;
                    largest_gain = Some(
                        worth
                            .enclosure()
                            .hull(own[node].enclosure())
                            .relative_width()
                            .max(largest_gain.unwrap_or(0.0)),
                    );
                }
            }
            let is_last = largest_gain.is_none() || self.problem.budget.may_refine().is_err();
            if is_last || largest_gain < Some(trifle) {
                let other = self.against(states, game, !player, &picks)?;
                let sides = if player { [own, other] } else { [other, own] };
                if is_last || are_close(&sides, tolerance) {
                    return Ok((picks, sides));
                }
                trifle /= 100.0;
            } else if tolerance > 0.0 {
                look_ahead(game, player, &own, &mut picks);
            }
        }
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
                let outside = |exit: f64| exit * DAMPING * sweeps as f64;
                let best = |node: usize| {
                    let (choice, best) = roughly_best(game, node, &sums, outside);
                    (choice, sums[node] + DAMPING * (best - sums[node]))
                };
                (picks, sums) = game.nodes().map(best).unzip();
                sweeps += 1;
                self.problem.budget.check()?;
            }
            let sides =
                [self.against(states, game, true, &picks)?, self.against(states, game, false, &picks)?];
            if are_close(&sides, tolerance)
                || sweeps >= MOST_SWEEPS
                || self.problem.budget.may_refine().is_err()
            {
                return Ok((picks, sides));
            }
        }
    }
}

fn are_close<V: Method>([low, high]: &[Vec<V>; 2], tolerance: f64) -> bool {
    let is_close = |(low, high): (&V, &V)| {
        low == high
            || V::between(low, high).is_some_and(|both| both.enclosure().relative_width() <= tolerance)
    };
    low.iter().zip(high).all(is_close)
}

/// A node's best choice and its worth, in plain doubles. `outside` says what an exit's value counts for.
fn roughly_best<V: Method>(
    game: &Game<V>,
    node: usize,
    values: &[f64],
    outside: impl Fn(f64) -> f64,
) -> (u32, f64) {
    let worth = |choice: usize| {
        let extra = game.extra(choice);
        let own = extra.reward.enclosure().middle()
            + extra.leak.approximately() * outside(extra.exit.enclosure().middle());
        (
            choice as u32,
            game.outcomes(choice)
                .fold(own, |sum, (target, weight)| sum + weight.approximately() * values[target]),
        )
    };
    let is_better = |next: f64, best: f64| if game.maximises[node] { next > best } else { next < best };
    let best = game
        .choices(node)
        .map(worth)
        .reduce(|best, next| if is_better(next.1, best.1) { next } else { best });
    best.expect("every node has a choice")
}

/// Value iteration from what the picks achieve, which saves many rounds. A pick changes only where that
/// gains, so it never turns into a way of staying.
fn look_ahead<V: Method>(game: &Game<V>, player: bool, achieved: &[V], picks: &mut [u32]) {
    let mut values: Vec<_> = achieved.iter().map(|value| value.enclosure().middle()).collect();
    for _ in 0..LOOK_AHEAD {
        let mut has_gained = false;
        for node in game.nodes() {
            let (choice, worth) = roughly_best(game, node, &values, |exit| exit);
            let noise = achieved[node].enclosure().width().min(1e-6 * worth.abs()) + 1e-13 * worth.abs();
            if (if player { worth - values[node] } else { values[node] - worth }) > noise {
                (values[node], picks[node], has_gained) = (worth, choice, true);
            }
        }
        if !has_gained {
            break;
        }
    }
}
