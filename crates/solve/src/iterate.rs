//! Interval iteration: Gauss-Seidel sweeps that narrow sound bounds from both sides.

use playproof_base::Bounds;

use crate::eliminate::{Effort, GaveUp};
use crate::game::Game;
use crate::graph::TINY;
use crate::value::slack;

/// Absolute error, as a share of the largest value, from probabilities too small to be stored.
const BLUR: f64 = TINY * 1e20;

/// Bounds on the nodes of a game with one fixed point.
pub struct Iteration<'a> {
    game: &'a Game<Bounds>,
    /// For each of the game's extras, the reward plus what leaving contributes.
    pub gains: Vec<Bounds>,
    pub values: Vec<Bounds>,
    /// Holds every value.
    hull: Bounds,
    largest_gain: f64,
    has_both_signs: bool,
}

impl<'a> Iteration<'a> {
    pub fn new(game: &'a Game<Bounds>) -> Self {
        let (mut rewards, mut hull) = (Bounds::ZERO, None::<Bounds>);
        let mut gains = Vec::with_capacity(game.extras.len());
        for extra in &game.extras {
            rewards = rewards.hull(extra.reward);
            if extra.leaks() {
                hull = Some(hull.unwrap_or(extra.exit).hull(extra.exit));
            }
            let error = extra.leak * slack(game.widest) + if extra.leaks() { BLUR } else { 0.0 };
            let leak = Bounds { low: (extra.leak - error).max(0.0), high: extra.leak + error };
            let mut leaving = leak * extra.exit;
            // Rounding outwards must not cross zero.
            leaving = leaving.meet(extra.exit.hull(Bounds::ZERO));
            gains.push(extra.reward + leaving);
        }
        let mut hull = hull.unwrap_or(Bounds::ANY);
        let all_gains = gains.iter().fold(Bounds::ZERO, |all, &gain| all.hull(gain));
        if rewards.low < 0.0 {
            hull.low = f64::NEG_INFINITY;
        }
        if rewards.high > 0.0 {
            hull.high = f64::INFINITY;
        }
        let has_both_signs = hull.low < 0.0 && hull.high > 0.0 && all_gains.low < 0.0 && all_gains.high > 0.0;
        if !has_both_signs {
            hull = hull.meet(Bounds {
                low: if all_gains.low < 0.0 { hull.low } else { 0.0 },
                high: if all_gains.high > 0.0 { hull.high } else { 0.0 },
            });
        }
        Self {
            game,
            gains,
            values: vec![hull; game.nodes().len()],
            hull,
            largest_gain: all_gains.magnitude(),
            has_both_signs,
        }
    }

    pub fn is_within(&self, tolerance: f64) -> bool {
        self.values.iter().all(|value| value.relative_width() <= tolerance)
    }

    /// Whether [`Self::step`] is sound on this value: its rounding is relative only while no signs differ.
    pub fn admits(&self, value: f64) -> bool {
        let is_negligible = value.abs() < 1e-250;
        value.is_finite() && (self.has_both_signs || is_negligible || (value > 0.0) == (self.hull.high > 0.0))
    }

    /// Sweeps until every node is within `tolerance`, or nothing changes any more.
    pub fn narrow(&mut self, tolerance: f64, effort: &mut Effort) -> Result<(), GaveUp> {
        for upwards in [true, false] {
            if (if upwards { self.hull.high } else { self.hull.low }).is_infinite() {
                self.find_limit(upwards, effort)?;
            }
        }
        while !self.is_within(tolerance) {
            effort.spend(self.game.targets.len())?;
            if !self.sweep() {
                break;
            }
        }
        Ok(())
    }

    /// Encloses one step of the game from a node, given values whose magnitude is at most `size`.
    #[inline(always)]
    pub fn step(&self, node: usize, values: &[Bounds], size: f64) -> Bounds {
        let game = self.game;
        let worth = |choice: usize| {
            let mut sum = self.gains[game.extra_of[choice] as usize];
            for (target, weight) in game.outcomes(choice) {
                let value = values[target];
                sum = Bounds { low: sum.low + weight * value.low, high: sum.high + weight * value.high };
            }
            sum
        };
        let choices = game.choices(node);
        let (first, others) = (worth(choices.start), (choices.start + 1..choices.end).map(worth));
        let best = if game.maximises[node] {
            others.fold(first, Bounds::max)
        } else {
            others.fold(first, Bounds::min)
        };
        let relative = slack(game.widest);
        let absolute = BLUR + (size + self.largest_gain) * if self.has_both_signs { relative } else { BLUR };
        Bounds {
            low: best.low - (best.low.abs() * relative + absolute),
            high: best.high + (best.high.abs() * relative + absolute),
        }
    }

    fn sweep(&mut self) -> bool {
        let mut values = std::mem::take(&mut self.values);
        let (size, mut hull, mut has_changed) = (self.hull.magnitude(), Bounds::ZERO, false);
        for node in self.game.nodes() {
            let new = self.step(node, &values, size).meet(values[node]);
            has_changed |= new != values[node];
            (values[node], hull) = (new, hull.hull(new));
        }
        (self.values, self.hull) = (values, hull);
        has_changed
    }

    /// Finds a first finite bound. If a play gains at most `x` before it has left with probability `z`,
    /// and `m` is the largest value, then `value <= x + (1 - z) m`. So `m` is at most the largest `x / z`.
    fn find_limit(&mut self, upwards: bool, effort: &mut Effort) -> Result<(), GaveUp> {
        let (game, relative) = (self.game, slack(self.game.widest));
        let mut progress = vec![(0.0, 0.0); game.nodes().len()];
        let mut limit = f64::INFINITY;
        loop {
            if let Err(reason) = effort.spend(game.targets.len()) {
                if limit.is_finite() { break } else { return Err(reason) }
            }
            for node in game.nodes() {
                let after = |choice: usize| {
                    let gain = self.gains[game.extra_of[choice] as usize];
                    let start =
                        ((if upwards { gain.high } else { -gain.low }).max(0.0), game.extra(choice).leak);
                    game.outcomes(choice).fold(start, |(x, z), (target, weight)| {
                        (x + weight * progress[target].0, z + weight * progress[target].1)
                    })
                };
                // The player who pushes against this bound may do anything. The other one hurries out.
                let options = game.choices(node).map(after);
                let taken: Option<(f64, f64)> = if game.maximises[node] == upwards {
                    options.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)))
                } else {
                    options.reduce(|a, b| if (b.1, -b.0) > (a.1, -a.0) { b } else { a })
                };
                let (x, z) = taken.expect("every node has a choice");
                progress[node] = (x * (1.0 + relative) + BLUR, (z * (1.0 - relative) - BLUR).max(0.0));
            }
            let found = progress.iter().fold(0.0, |most: f64, (x, z)| most.max(x / z)) * (1.0 + relative);
            let is_worth_more = found.is_infinite() || found < limit / 1.5;
            limit = limit.min(found);
            if !is_worth_more {
                break;
            }
        }
        let known = if upwards {
            Bounds { high: limit, ..Bounds::ANY }
        } else {
            Bounds { low: -limit, ..Bounds::ANY }
        };
        self.hull = self.hull.meet(known);
        self.values.iter_mut().for_each(|value| *value = value.meet(known));
        Ok(())
    }
}
