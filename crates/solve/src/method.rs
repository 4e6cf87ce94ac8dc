//! How the numbers of a component are computed, once its graph holds no more surprises.
//!
//! Iteration is fast on most components and crawls on some; elimination is fast on those and fills up on
//! others. So they take turns, with twice the effort each time.

use playproof_base::{Bounds, Budget, Number, Rational};

use crate::attract::ways_out;
use crate::eliminate::{Effort, GaveUp, eliminate};
use crate::game::Game;
use crate::iterate::Iteration;
use crate::{Failure, Result, Value, improve, long_run};

/// Sweeps before elimination is first tried.
const FIRST_SWEEPS: usize = 256;
/// Relative advantages that are taken for rounding errors.
const NOISE: f64 = 4.0 * f64::EPSILON;

/// A kind of number, with the methods that suit it.
pub trait Method: Value {
    /// States between two looks at the budget.
    #[doc(hidden)]
    const CHECK_EVERY: usize;

    /// The values of a game in which no player gains by staying forever.
    #[doc(hidden)]
    fn values(game: &Game<Self>, tolerance: f64, budget: &Budget) -> Result<Vec<Self>>;

    /// The best mean reward of an end component.
    #[doc(hidden)]
    fn long_run(game: &Game<Self>, tolerance: f64, budget: &Budget) -> Result<Self>;
}

impl Method for Number {
    const CHECK_EVERY: usize = 16;

    fn values(game: &Game<Self>, _: f64, budget: &Budget) -> Result<Vec<Self>> {
        let gains = game.all_choices().map(|choice| game.extra(choice));
        let gains: Vec<_> =
            gains.map(|extra| finite(&extra.reward) + &extra.leak * finite(&extra.exit)).collect();
        let values = improve::optimise(
            game,
            &gains,
            &Rational::ZERO,
            &mut ways_out(game),
            &mut Effort::new(usize::MAX, budget),
        );
        Ok(values.map_err(failure)?.into_iter().map(Number::Exact).collect())
    }

    fn long_run(game: &Game<Self>, _: f64, budget: &Budget) -> Result<Self> {
        let rewards: Vec<_> =
            game.all_choices().map(|choice| finite(&game.extra(choice).reward).clone()).collect();
        let best = long_run::optimise(game, &rewards, &Rational::ZERO, &mut Effort::new(usize::MAX, budget));
        Ok(Number::Exact(best.map_err(failure)?.0))
    }
}

fn finite(value: &Number) -> &Rational {
    value.exact().expect("infinite choices were dropped")
}

fn failure(reason: GaveUp) -> Failure {
    match reason {
        GaveUp::Exhausted(exhausted) => exhausted.into(),
        GaveUp::Tired => playproof_base::Exhausted::Memory.into(),
        GaveUp::Stuck => Failure::Unsupported("a cycle that no play leaves (this is a bug in playproof)"),
    }
}

impl Method for Bounds {
    const CHECK_EVERY: usize = 1 << 14;

    fn values(game: &Game<Self>, tolerance: f64, budget: &Budget) -> Result<Vec<Self>> {
        let mut iteration = Iteration::new(game);
        let mut picks = Vec::new();
        take_turns(game, budget, |turn, effort| match turn {
            Turn::Iterate => iteration.narrow(tolerance, effort),
            Turn::Eliminate => {
                let found = if game.is_chain() {
                    enclose_chain(game, &iteration.gains, None, effort)?
                } else {
                    enclose_game(game, &iteration, &mut picks, effort)?
                };
                iteration.values.iter_mut().zip(found).for_each(|(value, found)| *value = value.meet(found));
                Ok(())
            }
        });
        Ok(iteration.values)
    }

    fn long_run(game: &Game<Self>, tolerance: f64, budget: &Budget) -> Result<Self> {
        let rewards: Vec<_> = game.extras.iter().map(|extra| extra.reward).collect();
        let used = game.extra_of.iter().map(|&extra| rewards[extra as usize]);
        let (mut mean, mut bias) =
            (used.reduce(Bounds::hull).unwrap_or(Bounds::ZERO), vec![0.0; game.nodes().len()]);
        take_turns(game, budget, |turn, effort| {
            match turn {
                Turn::Iterate => {
                    while mean.relative_width() > tolerance {
                        effort.spend(2 * game.targets.len())?;
                        long_run::step(game, &mut bias, &mut mean);
                    }
                }
                // The mean of a chain is what it earns between two visits to a node, over the time it takes.
                Turn::Eliminate if game.is_chain() => {
                    let earned = enclose_chain(game, &rewards, Some(0), effort)?[0];
                    mean = mean.meet(
                        earned / enclose_chain(game, &vec![Bounds::ONE; rewards.len()], Some(0), effort)?[0],
                    );
                }
                Turn::Eliminate => {
                    let middles: Vec<_> =
                        game.extra_of.iter().map(|&extra| rewards[extra as usize].middle()).collect();
                    long_run::step(
                        game,
                        &mut long_run::optimise(game, &middles, &(16.0 * NOISE), effort)?.1,
                        &mut mean,
                    );
                }
            }
            Ok(())
        });
        Ok(mean)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Iterate,
    Eliminate,
}

/// Stops when either method is done or the budget is spent: the bounds are sound at any time.
fn take_turns(
    game: &Game<Bounds>,
    budget: &Budget,
    mut attempt: impl FnMut(Turn, &mut Effort) -> std::result::Result<(), GaveUp>,
) {
    let (mut work, mut turns_when_stuck) = (FIRST_SWEEPS * (game.targets.len() + 1), 6);
    while turns_when_stuck > 0 {
        for (turn, work) in [(Turn::Iterate, work), (Turn::Eliminate, work / 2)] {
            match attempt(turn, &mut Effort::new(work, budget)) {
                Ok(()) | Err(GaveUp::Exhausted(_)) => return,
                Err(GaveUp::Stuck) => turns_when_stuck -= 1,
                Err(GaveUp::Tired) => {}
            }
        }
        // On a small game, both have long had enough, unless doubles cannot do it.
        if work > (1 << 22) * (game.targets.len() + 1) {
            return;
        }
        work = work.saturating_mul(2);
    }
}

fn enclose_chain(
    game: &Game<Bounds>,
    gains: &[Bounds],
    stop: Option<usize>,
    effort: &mut Effort,
) -> std::result::Result<Vec<Bounds>, GaveUp> {
    let gains = |choice: usize| {
        let gain = gains[game.extra_of[choice] as usize];
        [gain.low, gain.high, gain.magnitude()]
    };
    let solved = eliminate(game, &game.first_choice[..game.nodes().len()], stop, gains, effort)?;
    let enclose = |[low, high, size]: [f64; 3]| {
        let error = 2.0 * solved.error * size;
        if error.is_finite() { Bounds { low: low - error, high: high + error } } else { Bounds::ANY }
    };
    Ok(solved.sums.iter().copied().map(enclose).collect())
}

/// Policy iteration in doubles proves nothing by itself. But its values for a game that pays a little
/// more at every step are ones that the true game can only lower, and those are upper bounds.
fn enclose_game(
    game: &Game<Bounds>,
    iteration: &Iteration,
    picks: &mut Vec<u32>,
    effort: &mut Effort,
) -> std::result::Result<Vec<Bounds>, GaveUp> {
    if picks.is_empty() {
        *picks = ways_out(game);
    }
    let gain = |choice: usize| iteration.gains[game.extra_of[choice] as usize];
    let middles: Vec<_> = game.all_choices().map(|choice| gain(choice).middle()).collect();
    let centre = improve::optimise(game, &middles, &(64.0 * NOISE), picks, effort)?;
    let size = centre.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let errors: Vec<_> = {
        let points: Vec<_> = centre.iter().map(|&value| Bounds::point(value)).collect();
        let rounding = |node: usize| {
            let gain_width = game.choices(node).map(|choice| gain(choice).width()).fold(0.0, f64::max);
            (iteration.step(node, &points, size).width() - gain_width)
                .max(centre[node].abs() * crate::value::slack(game.widest))
                .max(1e-270)
        };
        game.nodes().map(rounding).collect()
    };
    let mut found = vec![Bounds::ANY; centre.len()];
    for upwards in [true, false] {
        for factor in [2.0, 16.0, 256.0] {
            let bonus = |node: usize| game.choices(node).map(move |choice| (gain(choice), node));
            let shifted = game.nodes().flat_map(bonus).map(|(gain, node)| {
                if upwards { gain.high + factor * errors[node] } else { gain.low - factor * errors[node] }
            });
            let guess = improve::optimise(
                game,
                &shifted.collect::<Vec<_>>(),
                &(factor * NOISE),
                &mut picks.clone(),
                effort,
            )?;
            let points: Vec<_> = guess.iter().map(|&value| Bounds::point(value)).collect();
            let size = points.iter().fold(0.0, |most: f64, value| most.max(value.magnitude()));
            let holds = |node: usize| {
                let after = iteration.step(node, &points, size);
                iteration.admits(guess[node])
                    && if upwards { after.high <= guess[node] } else { after.low >= guess[node] }
            };
            if game.nodes().all(holds) {
                found.iter_mut().zip(guess).for_each(|(bounds, guess)| {
                    *(if upwards { &mut bounds.high } else { &mut bounds.low }) = guess
                });
                break;
            }
        }
    }
    Ok(found)
}
