//! Values over a fixed number of steps.

use fixedbitset::FixedBitSet;
use playproof_base::memory;
use rayon::prelude::*;

use crate::{Problem, Result, Value};

const CHUNK: usize = 4096;

/// The values `steps` steps before those in `values`. States that are `given` keep theirs.
pub fn take_steps<V: Value>(
    problem: Problem,
    given: &FixedBitSet,
    mut values: Vec<V>,
    steps: u64,
) -> Result<Vec<V>> {
    let weights = V::weights(problem.shapes);
    let amounts = problem.amounts::<V>();
    let mut earlier = memory::with_capacity(values.len(), problem.budget)?;
    earlier.extend_from_slice(&values);
    for _ in 0..steps {
        problem.budget.check()?;
        let step = |state: usize| {
            let (row, choices) = problem.row(state as u32);
            let worths = choices.iter().enumerate().map(|(index, choice)| {
                let outcomes = weights[choice.weights()].iter().zip(&row.targets[choice.targets()]);
                let mean = V::mean(outcomes.map(|(weight, &target)| (weight, &values[target as usize]))).1;
                match problem.rewards {
                    Some(rewards) => mean.plus(&amounts[rewards.first[state] as usize + index]),
                    None => mean,
                }
            });
            worths
                .reduce(|a, b| a.best(&b, problem.maximises[row.shape as usize]))
                .expect("every state has a choice")
        };
        let changes = earlier.par_chunks_mut(CHUNK).enumerate().map(|(chunk, slots)| {
            let open = (chunk * CHUNK..).zip(slots).filter(|(state, _)| !given.contains(*state));
            open.fold(false, |has_changed, (state, slot)| {
                *slot = step(state);
                has_changed | (*slot != values[state])
            })
        });
        let has_changed = changes.reduce(|| false, |a, b| a | b);
        std::mem::swap(&mut values, &mut earlier);
        if !has_changed {
            break;
        }
    }
    Ok(values)
}
