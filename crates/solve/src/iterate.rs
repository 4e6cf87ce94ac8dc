//! Gauss-Seidel sweeps over a game with one fixed point.
//!
//! Interval iteration narrows sound bounds from both sides. Where that is slow, extrapolation finds the
//! fixed points of two games that are pushed a little up and a little down. Those are only guesses, until
//! one step of the true game is seen to move both inwards, which proves that they are bounds.

use playproof_base::Bounds;

use crate::accelerate::{self, Extrapolation};
use crate::bellman::{BLUR, Bellman};
use crate::eliminate::{Effort, GaveUp};
use crate::game::Game;

/// Interval iteration counts as fast while this many sweeps halve the widths.
const SWEEPS_TO_HALVE: usize = 6;
/// A first guess at the steps of a play, each of which adds the push to the width.
const LIKELY_STEPS: f64 = 1000.0;
/// The most that a sweep may change a value, relative to it, for extrapolation to be tried.
const CALM: f64 = 0.05;
/// Extrapolation starts afresh after this many rounds, in case it has stalled.
const ROUNDS: usize = 40;

pub struct Iteration<'a> {
    game: &'a Game<Bounds>,
    pub bellman: Bellman,
    /// Sound bounds for the nodes, and then the gains.
    slots: Vec<Bounds>,
    /// Holds every value.
    hull: Bounds,
    largest_gain: f64,
    has_both_signs: bool,
    /// Where extrapolation has got to.
    guess: Vec<Bounds>,
    push: f64,
}

/// What is added to a step at each end.
#[derive(Clone, Copy)]
pub struct Margin {
    relative: f64,
    absolute: f64,
}

impl Margin {
    #[inline(always)]
    pub fn of(self, value: f64) -> f64 {
        value.abs() * self.relative + self.absolute
    }

    #[inline(always)]
    fn around(self, value: Bounds) -> Bounds {
        Bounds { low: value.low - self.of(value.low), high: value.high + self.of(value.high) }
    }
}

impl<'a> Iteration<'a> {
    pub fn new(game: &'a Game<Bounds>) -> Self {
        let bellman = Bellman::new(game);
        let exits = game.extras.iter().filter(|extra| extra.leaks()).map(|extra| extra.exit);
        let mut hull = exits.reduce(Bounds::hull).unwrap_or(Bounds::ANY);
        let rewards = game.extras.iter().fold(Bounds::ZERO, |all, extra| all.hull(extra.reward));
        let gains = bellman.gains.iter().copied().fold(Bounds::ZERO, Bounds::hull);
        hull.low = if rewards.low < 0.0 { f64::NEG_INFINITY } else { hull.low };
        hull.high = if rewards.high > 0.0 { f64::INFINITY } else { hull.high };
        hull.low = if gains.low >= 0.0 { hull.low.max(0.0) } else { hull.low };
        hull.high = if gains.high <= 0.0 { hull.high.min(0.0) } else { hull.high };
        let (slots, has_both_signs) =
            (bellman.slots(game.nodes().map(|_| hull)), gains.low < 0.0 && gains.high > 0.0);
        Self {
            game,
            bellman,
            slots,
            hull,
            largest_gain: gains.magnitude(),
            has_both_signs,
            guess: Vec::new(),
            push: f64::INFINITY,
        }
    }

    pub fn into_values(mut self) -> Vec<Bounds> {
        self.slots.truncate(self.game.nodes().len());
        self.slots
    }

    pub fn learn(&mut self, found: &[Bounds]) {
        self.game.nodes().for_each(|node| self.slots[node] = self.slots[node].meet(found[node]));
    }

    fn is_within(&self, tolerance: f64) -> bool {
        self.slots[self.game.nodes()].iter().all(|value| value.relative_width() <= tolerance)
    }

    /// For values up to `size`. Terms of both signs may cancel, so then no error is relative.
    pub fn margin(&self, relative: f64, size: f64) -> Margin {
        let (size, blur) = (size + self.largest_gain, BLUR * relative / self.bellman.rounding);
        Margin { relative, absolute: blur + size * if self.has_both_signs { relative } else { blur } }
    }

    /// Sweeps until every node is within `tolerance`, or nothing changes any more. Unless `is_patient`,
    /// gives up as soon as that is slow.
    pub fn narrow(&mut self, tolerance: f64, is_patient: bool, effort: &mut Effort) -> Result<(), GaveUp> {
        for upwards in [true, false] {
            if (if upwards { self.hull.high } else { self.hull.low }).is_infinite() {
                self.find_limit(upwards, effort)?;
            }
        }
        let (mut sweeps, mut widths_before) = (0, f64::INFINITY);
        while !self.is_within(tolerance) {
            effort.spend(self.bellman.size())?;
            let margin = self.margin(self.bellman.rounding, self.hull.magnitude());
            let (mut hull, mut widths, mut has_changed) = (Bounds::ZERO, 0.0, false);
            for node in self.game.nodes() {
                let (old, best) = (self.slots[node], self.bellman.best(node, &self.slots));
                let new = margin.around(best).meet(old);
                (self.slots[node], hull, widths, has_changed) =
                    (new, hull.hull(new), widths + (new.high - new.low), has_changed | (new != old));
            }
            (self.hull, sweeps) = (hull, sweeps + 1);
            if !has_changed {
                break;
            }
            if !is_patient
                && sweeps % SWEEPS_TO_HALVE == 0
                && 2.0 * widths > std::mem::replace(&mut widths_before, widths)
            {
                return Err(GaveUp::Tired);
            }
        }
        Ok(())
    }

    /// Guesses bounds within `tolerance`, of which the exits take up `inherited`, and proves them.
    pub fn extrapolate(&mut self, tolerance: f64, inherited: f64, effort: &mut Effort) -> Result<(), GaveUp> {
        let least_push = 8.0 * self.bellman.rounding;
        if self.push < least_push {
            return Err(GaveUp::Tired);
        }
        effort.afford(accelerate::FOOTPRINT * self.game.nodes().len())?;
        if self.guess.is_empty() {
            // The bound that a player can already guarantee improves much faster than the other one.
            let is_from_above = !self.game.has_player(true) && self.game.has_player(false);
            let is_chain = self.game.is_chain();
            let start = |known: &Bounds| match if is_from_above { known.high } else { known.low } {
                end if end.is_finite() && !is_chain => Bounds::point(end),
                _ => clamped(Bounds::ZERO, *known),
            };
            self.guess = self.bellman.slots(self.slots[self.game.nodes()].iter().map(start));
            self.push = ((tolerance - inherited) / LIKELY_STEPS).max(least_push);
        }
        // A stubborn game gets longer rounds with each try.
        let sweeps = (effort.left / self.bellman.size() / 128).clamp(3, 64);
        loop {
            self.converge(sweeps, effort)?;
            let proven = self.proven(&self.guess);
            self.learn(&proven);
            if self.is_within(tolerance) {
                return Ok(());
            }
            let is_last = self.push == least_push;
            self.push = if is_last { 0.0 } else { (self.push / 32.0).max(least_push) };
            if is_last {
                return Err(GaveUp::Tired);
            }
        }
    }

    /// Brings the guess to within half a push of the pushed games' fixed points.
    fn converge(&mut self, sweeps: usize, effort: &mut Effort) -> Result<(), GaveUp> {
        let (nodes, mut before) = (self.game.nodes(), Vec::new());
        loop {
            let mut extrapolation = None;
            for _ in 0..ROUNDS {
                effort.spend((sweeps + 1) * self.bellman.size())?;
                self.guess[nodes.clone()].clone_into(&mut before);
                let size = before.iter().fold(0.0, |most: f64, value| most.max(value.magnitude()));
                let (push, half) = (self.margin(self.push, size), self.margin(self.push / 2.0, size));
                for _ in 0..sweeps {
                    let mut is_still = true;
                    for node in nodes.clone() {
                        let (old, new) = (
                            self.guess[node],
                            push.around(self.bellman.best(node, &self.guess)).meet(self.slots[node]),
                        );
                        is_still &= ((new.low - old.low).abs() <= half.of(new.low))
                            & ((new.high - old.high).abs() <= half.of(new.high));
                        self.guess[node] = new;
                    }
                    if is_still {
                        return Ok(());
                    }
                }
                let guess = &mut self.guess[nodes.clone()];
                let floor = size * if self.has_both_signs { 1.0 } else { 1e-6 };
                // While a front is still passing through the game, the past says nothing about the future.
                let is_wild = |(now, then): (&Bounds, &Bounds)| {
                    (now.high - then.high).abs()
                        > CALM * sweeps as f64 * now.magnitude().min(then.magnitude()).max(floor)
                };
                if guess.iter().zip(&before).any(is_wild) {
                    extrapolation = None;
                    continue;
                }
                extrapolation
                    .get_or_insert_with(|| {
                        Extrapolation::new(guess.iter().map(|value| value.magnitude().max(floor)))
                    })
                    .improve(&before, guess);
                for (guess, known) in guess.iter_mut().zip(&self.slots) {
                    *guess = clamped(*guess, *known);
                }
            }
        }
    }

    /// The ends of a guess that one step proves to be bounds.
    pub fn proven(&self, guess: &[Bounds]) -> Vec<Bounds> {
        let nodes = self.game.nodes();
        let mut guess = self.bellman.slots(nodes.clone().map(|node| clamped(guess[node], self.slots[node])));
        if guess.iter().any(|value| !(value.low + value.high).is_finite()) {
            return vec![Bounds::ANY; nodes.len()];
        }
        let margin = self
            .margin(self.bellman.rounding, guess.iter().fold(0.0, |most, value| value.magnitude().max(most)));
        let (mut is_low, mut is_high) = (true, true);
        for node in nodes {
            let after = margin.around(self.bellman.best(node, &guess)).meet(self.slots[node]);
            (is_low, is_high) =
                (is_low & (after.low >= guess[node].low), is_high & (after.high <= guess[node].high));
        }
        for value in &mut guess {
            *value = Bounds {
                low: if is_low { value.low } else { f64::NEG_INFINITY },
                high: if is_high { value.high } else { f64::INFINITY },
            };
        }
        guess
    }

    /// Finds a first finite bound. If a play gains at most `x` before it has left with probability `z`,
    /// and `m` is the largest value, then `value <= x + (1 - z) m`. So `m` is at most the largest `x / z`.
    fn find_limit(&mut self, upwards: bool, effort: &mut Effort) -> Result<(), GaveUp> {
        let (game, relative) = (self.game, self.bellman.rounding);
        let mut progress = vec![(0.0, 0.0); game.nodes().len()];
        let mut limit = f64::INFINITY;
        loop {
            if let Err(reason) = effort.spend(2 * self.bellman.size()) {
                if limit.is_finite() { break } else { return Err(reason) }
            }
            for node in game.nodes() {
                let after = |choice: usize| {
                    let gain = self.bellman.gains[game.extra_of[choice] as usize];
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
        let known = |limit: f64| {
            if upwards {
                Bounds { high: limit, ..Bounds::ANY }
            } else {
                Bounds { low: -limit, ..Bounds::ANY }
            }
        };
        self.hull = self.hull.meet(known(limit));
        for (value, (x, z)) in self.slots.iter_mut().zip(progress) {
            *value = value.meet(known(limit.min((x + (1.0 - z) * limit) * (1.0 + relative))));
        }
        Ok(())
    }
}

/// Moves each end of a guess into what is known.
#[inline]
fn clamped(guess: Bounds, known: Bounds) -> Bounds {
    guess.max(Bounds::point(known.low)).min(Bounds::point(known.high))
}
