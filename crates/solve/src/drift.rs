//! Finds the bias of a large end component by Gauss-Seidel sweeps.
//!
//! If each step is charged the true mean, the sums settle on the bias. Charged less they drift up, and
//! charged more they drift down. So two charges are run side by side, in the two ends of a `Bounds`, and
//! the mix of them that does not drift is the guess. [`long_run::narrow`] says what a guess proves.

use playproof_base::Bounds;

use crate::accelerate::{self, Extrapolation};
use crate::bellman::Bellman;
use crate::eliminate::{Effort, GaveUp};
use crate::game::Game;
use crate::long_run::{self, DAMPING};

const SWEEPS: usize = 8;
/// The charges are brought closer together after this many rounds of sweeps.
const ROUNDS: usize = 24;

pub struct Drift<'a> {
    game: &'a Game<Bounds>,
    bellman: Bellman,
    sums: Vec<Bounds>,
    charges: Bounds,
}

impl<'a> Drift<'a> {
    pub fn new(game: &'a Game<Bounds>, charges: Bounds) -> Self {
        let bellman = Bellman::new(game);
        Self { game, sums: bellman.slots(game.nodes().map(|_| Bounds::ZERO)), bellman, charges }
    }

    /// Stuck once rounding errors are all that is left of the width.
    pub fn narrow(&mut self, mean: &mut Bounds, tolerance: f64, effort: &mut Effort) -> Result<(), GaveUp> {
        let (nodes, mut before) = (self.game.nodes(), Vec::new());
        effort.afford(accelerate::FOOTPRINT * nodes.len())?;
        loop {
            let (mut extrapolation, mut share) = (Extrapolation::new(nodes.clone().map(|_| 1.0)), 0.5);
            for round in 0..ROUNDS {
                effort.spend((SWEEPS + 2) * self.bellman.size())?;
                self.sums[nodes.clone()].clone_into(&mut before);
                let drift = (0..SWEEPS).fold(Bounds::ZERO, |_, _| self.sweep());
                share = Some(drift.low / (drift.low - drift.high))
                    .filter(|share| share.is_finite())
                    .unwrap_or(0.5);
                if round % 3 == 2 {
                    let bias: Vec<_> =
                        self.sums[nodes.clone()].iter().map(|&sums| mix(sums, share)).collect();
                    long_run::narrow(self.game, &bias, mean);
                    if mean.relative_width() <= tolerance {
                        return Ok(());
                    }
                    if mean.width()
                        <= 4.0
                            * self.bellman.rounding
                            * bias.iter().fold(0.0, |most: f64, value| most.max(value.abs()))
                    {
                        return Err(GaveUp::Stuck);
                    }
                }
                let (origin, sums) = (self.sums[0], &mut self.sums[nodes.clone()]);
                sums.iter_mut().for_each(|sums| {
                    *sums = Bounds { low: sums.low - origin.low, high: sums.high - origin.high }
                });
                extrapolation.improve(&before, sums);
            }
            // A chain's sums are linear in the charge, but the best choices depend on it.
            if !self.game.is_chain() {
                let (guess, reach) = (
                    mix(self.charges, share).clamp(mean.low, mean.high),
                    (self.charges.width() / 8.0).max(mean.width() / 64.0),
                );
                let charges = Bounds { low: guess - reach / 2.0, high: guess + reach / 2.0 };
                let [low, high] = [charges.low, charges.high]
                    .map(|charge| (charge - self.charges.low) / self.charges.width());
                self.sums[nodes.clone()]
                    .iter_mut()
                    .for_each(|sums| *sums = Bounds { low: mix(*sums, low), high: mix(*sums, high) });
                self.charges = charges;
            }
        }
    }

    /// Gives the total change.
    fn sweep(&mut self) -> Bounds {
        let mut total = Bounds::ZERO;
        for node in self.game.nodes() {
            let (old, best) = (self.sums[node], self.bellman.best(node, &self.sums));
            let (low, high) = (
                DAMPING * (best.low - self.charges.low - old.low),
                DAMPING * (best.high - self.charges.high - old.high),
            );
            (self.sums[node], total) = (
                Bounds { low: old.low + low, high: old.high + high },
                Bounds { low: total.low + low, high: total.high + high },
            );
        }
        total
    }
}

fn mix(ends: Bounds, share: f64) -> f64 {
    ends.low + share * (ends.high - ends.low)
}
