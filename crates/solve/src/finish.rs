//! The numbers of a component about which its graph has nothing more to say.

use crate::attract::Arena;
use crate::ends::Ends;
use crate::game::{Extra, Game};
use crate::settle::Rules;
use crate::{Method, NONE, Objective, Result};

/// A larger game is not copied only to divide out its loops.
const MOST_TO_COPY: usize = 1 << 18;

/// What is left to do. Infinite exits are bad for whoever could take them.
pub struct Open<V> {
    /// Those in which `player` moves freely, with what it gets for staying in each, where it would.
    pub ends: Ends,
    pub stays: Vec<Option<V>>,
    pub player: bool,
}

/// Values for at least one node.
pub struct Found<V> {
    pub values: Vec<V>,
    /// For each node, an index into `values`, or `NONE`.
    pub value_of: Vec<u32>,
    /// May be empty, or `NONE` where any choice will do.
    pub picks: Vec<u32>,
}

pub fn finish<V: Method>(game: &Game<V>, open: Open<V>, rules: &Rules) -> Result<Found<V>> {
    let Open { ends, stays, player } = open;
    let counts_rewards = !matches!(rules.objective, Objective::LongRun);

    let kept = |choice: usize| {
        let extra = Some(game.extra(choice)).filter(|extra| extra.is_finite())?.clone();
        Some(if counts_rewards { extra } else { Extra { reward: V::constant(0.0), ..extra } })
    };
    let has_loops = || {
        game.nodes()
            .any(|node| game.choices(node).any(|choice| game.successors(choice).contains(&(node as u32))))
    };
    let is_ready = ends.members.is_empty()
        && counts_rewards
        && game.extras.iter().all(Extra::is_finite)
        && (game.nodes().len() > MOST_TO_COPY || !has_loops());
    if is_ready {
        drop(ends);
        let values = V::values(game, rules.tolerance, rules.budget)?;
        let picks = game
            .nodes()
            .filter(|_| rules.with_picks)
            .map(|node| game.greedy(node, &values).0 as u32)
            .collect();
        return Ok(Found { values, value_of: game.nodes().map(|node| node as u32).collect(), picks });
    }
    let (small, value_of, origins) = ends.collapse(game, player, &stays, kept);
    let (values, mut picks) = (V::values(&small, rules.tolerance, rules.budget)?, Vec::new());
    if rules.with_picks {
        let arena = Arena::new(game);
        picks.resize(value_of.len(), NONE);
        for choice in
            small.nodes().map(|node| origins[small.greedy(node, &values).0]).filter(|&choice| choice != NONE)
        {
            picks[arena.node_of(choice as usize)] = choice;
        }
        ends.spread(&arena, &mut picks);
    }
    Ok(Found { values, value_of, picks })
}
