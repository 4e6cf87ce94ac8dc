//! Takes the components of a graph from the bottom up.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use playproof_base::{Exhausted, memory};

use crate::components::DONE;
use crate::finish::{Found, finish};
use crate::game::{Extra, Game};
use crate::settle::{Rules, Settled, settle};
use crate::value::Scalar;
use crate::{Choice, Components, Failure, Method, NONE, Objective, Problem, Result};

/// Bytes that solving a component takes, for each of its edges and choices.
const FOOTPRINT: (usize, usize) = (28, 48);

const UNLIKELY: f64 = 0.2;
const FEWEST_TO_ORDER: usize = 64;

pub struct Solution<V> {
    pub values: Vec<V>,
    /// For each state, the index of a choice that attains its value. Empty unless asked for.
    pub picks: Vec<u32>,
}

/// Computes the values of all states but those that are `given`.
pub fn solve<V: Method>(
    problem: Problem,
    objective: Objective,
    given: &FixedBitSet,
    values: Vec<V>,
    with_picks: bool,
) -> Result<Solution<V>> {
    let states = values.len();
    let mut solver = Solver {
        problem,
        objective,
        given,
        weights: V::weights(problem.shapes),
        amounts: problem.amounts(),
        values,
        picks: memory::filled(if with_picks { states } else { 0 }, 0, problem.budget)?,
        marks: memory::zeroed(states, problem.budget)?,
        forced: Vec::new(),
        done_from: states as u32,
        tolerance: problem.tolerance,
        unchecked: 0,
    };
    let (mut search, mut component) = (Components::default(), Vec::new());
    // Most edges lead to later states, so most states are ready when their turn comes.
    for state in (0..states as u32).rev() {
        if !given.contains(state as usize) && solver.marks[state as usize] == 0 {
            if problem.graph.row(state).targets.iter().all(|&target| target >= state) {
                solver.solve_component(&[state])?;
            } else {
                solver.solve_from(state, &mut search, &mut component)?;
            }
        }
        solver.done_from = state;
        if state % (1 << 16) == 0 {
            solver.marks.truncate(state as usize);
            solver.marks.shrink_to_fit();
        }
    }
    Ok(Solution { values: solver.values, picks: solver.picks })
}

pub(crate) struct Solver<'a, V: Method> {
    pub problem: Problem<'a>,
    pub objective: Objective<'a>,
    given: &'a FixedBitSet,
    weights: &'a [V::Weight],
    amounts: Vec<V>,
    pub values: Vec<V>,
    pub picks: Vec<u32>,
    marks: Vec<u32>,
    /// For each state, the only choice that it may take for now, or `NONE`. Empty until needed.
    pub forced: Vec<u32>,
    done_from: u32,
    pub tolerance: f64,
    unchecked: usize,
}

impl<'a, V: Method> Solver<'a, V> {
    /// Solves states whose successors are solved or among them.
    pub fn solve_states(&mut self, states: &[u32]) -> Result<()> {
        let (mut search, mut component) = (Components::default(), Vec::new());
        states.iter().for_each(|&state| self.marks[state as usize] = 0);
        states.iter().try_for_each(|&state| self.solve_from(state, &mut search, &mut component))
    }

    fn solve_from(&mut self, root: u32, search: &mut Components, component: &mut Vec<u32>) -> Result<()> {
        search.start(root, &mut self.marks);
        loop {
            let (problem, given, forced) = (self.problem, self.given, &self.forced);
            let successors = |state: u32| match forced.get(state as usize) {
                _ if given.contains(state as usize) => &[][..],
                None | Some(&NONE) => problem.graph.row(state).targets,
                Some(&only) => {
                    let (row, choices) = problem.row(state);
                    &row.targets[choices[only as usize].targets()]
                }
            };
            if !search.next(&mut self.marks, self.done_from, |state| (successors(state), |_| true), component)
            {
                return Ok(());
            }
            if !given.contains(component[0] as usize) {
                self.order_for_sweeps(component);
                self.solve_component(component)?;
            }
        }
    }

    /// A sweep does most when successors come first. No order of a cycle has that, so only the likely
    /// edges are asked. Among what those leave open, later states go first, which also suits the cache.
    fn order_for_sweeps(&mut self, states: &mut Vec<u32>) {
        states.sort_unstable_by_key(|&state| Reverse(state));
        let Problem { graph, shapes, .. } = self.problem;
        let is_unlikely = |state: u32| {
            shapes.floats_from(graph.row(state).shape)[..graph.row(state).targets.len()]
                .iter()
                .any(|&weight| weight < UNLIKELY)
        };
        if states.len() < FEWEST_TO_ORDER
            || !self.forced.is_empty()
            || !states.iter().any(|&state| is_unlikely(state))
        {
            return;
        }
        let likely = |state: u32| {
            let (row, weights) = (graph.row(state), shapes.floats_from(graph.row(state).shape));
            (row.targets, move |edge: usize| weights[edge] >= UNLIKELY)
        };
        let (mut search, mut part, mut ordered) =
            (Components::default(), Vec::new(), Vec::with_capacity(states.len()));
        states.iter().for_each(|&state| self.marks[state as usize] = 0);
        for &root in states.iter() {
            search.start(root, &mut self.marks);
            while search.next(&mut self.marks, self.done_from, likely, &mut part) {
                part.sort_unstable_by_key(|&state| Reverse(state));
                ordered.extend_from_slice(&part);
            }
        }
        *states = ordered;
    }

    /// A state's targets, whether its owner maximises, and the choices that it may take, by index.
    #[inline(always)]
    fn options(&self, state: u32) -> (&'a [u32], bool, impl Iterator<Item = (usize, Choice)> + use<'a, V>) {
        let (row, choices) = self.problem.row(state);
        let range = match self.forced.get(state as usize) {
            None | Some(&NONE) => 0..choices.len(),
            Some(&only) => only as usize..only as usize + 1,
        };
        (
            row.targets,
            self.problem.maximises[row.shape as usize],
            range.clone().zip(choices[range].iter().copied()),
        )
    }

    #[inline(always)]
    fn reward(&self, state: u32, choice: usize) -> Option<&V> {
        self.problem.rewards.map(|rewards| &self.amounts[rewards.first[state as usize] as usize + choice])
    }

    #[inline]
    fn solve_component(&mut self, states: &[u32]) -> Result<()> {
        self.unchecked += states.len();
        if self.unchecked > V::CHECK_EVERY {
            self.unchecked = 0;
            self.problem.budget.check()?;
        }
        match *states {
            [state] if self.solve_alone(state)? => Ok(()),
            _ => self.solve_cycles(states),
        }
    }

    /// A state that is on no cycle but its own loops has its value in closed form. Declines the rare
    /// state that may choose to earn forever.
    #[inline(always)]
    fn solve_alone(&mut self, state: u32) -> Result<bool> {
        let (targets, maximises, choices) = self.options(state);
        if let [only] = *targets
            && only != state
            && self.problem.rewards.is_none()
        {
            self.set(state, self.values[only as usize].clone(), 0);
            return Ok(true);
        }
        let (mut best, mut pick) = (None::<(V, V)>, 0);
        for (index, choice) in choices {
            let (own, reward) =
                (&targets[choice.targets()], self.reward(state, index).filter(|reward| !reward.is(0.0)));
            let outcomes =
                self.weights[choice.weights()].iter().zip(own).filter(|(_, target)| **target != state);
            let (mass, mean) =
                V::mean(outcomes.map(|(weight, &target)| (weight, &self.values[target as usize])));
            let value = match (reward, self.objective) {
                _ if mass == Scalar::NOUGHT => {
                    match self.endless(state, reward, own.len() == targets.len()) {
                        Some(value) => value,
                        None => return Ok(false),
                    }
                }
                (_, Objective::Total)
                    if mean.is(f64::INFINITY)
                        && own
                            .iter()
                            .any(|&to| to != state && self.values[to as usize].is(f64::NEG_INFINITY)) =>
                {
                    return Err(Failure::MixedSigns);
                }
                (None, _) | (_, Objective::LongRun) => mean,
                (Some(reward), _) if own.contains(&state) => mean.plus(&reward.over(&mass, own.len())),
                (Some(reward), _) => mean.plus(reward),
            };
            best = Some(match best {
                Some((all, picked)) if self.picks.is_empty() || !value.promises_more(&picked, maximises) => {
                    (all.best(&value, maximises), picked)
                }
                earlier => {
                    pick = index as u32;
                    (earlier.map_or(value.clone(), |(all, _)| all.best(&value, maximises)), value)
                }
            });
        }
        self.set(state, best.expect("every state has a choice").0, pick);
        Ok(true)
    }

    /// The value of taking one loop forever.
    fn endless(&self, state: u32, reward: Option<&V>, is_only_choice: bool) -> Option<V> {
        Some(V::constant(match (self.objective, reward) {
            (Objective::LongRun, Some(reward)) => return Some(reward.clone()),
            (Objective::Reach | Objective::Total | Objective::LongRun, None) => 0.0,
            (Objective::Safety, _) => 1.0,
            (Objective::Parity(priority), _) => f64::from(1 - priority(state) % 2),
            (Objective::RewardUntil, _)
                if is_only_choice || reward.is_none_or(|reward| reward.enclosure().low >= 0.0) =>
            {
                f64::INFINITY
            }
            _ => return None,
        }))
    }

    /// `pick` counts only the choices that the state has in a [`Game`].
    pub fn set_node(&mut self, state: u32, value: V, pick: u32) {
        self.set(
            state,
            value,
            self.forced.get(state as usize).copied().filter(|&only| only != NONE).unwrap_or(pick),
        );
    }

    #[inline]
    fn set(&mut self, state: u32, value: V, pick: u32) {
        self.values[state as usize] = value;
        if let Some(picked) = self.picks.get_mut(state as usize) {
            *picked = pick;
        }
    }

    #[inline(never)]
    fn solve_cycles(&mut self, states: &[u32]) -> Result<()> {
        let game = self.game(states)?;
        let priority = |node: usize| {
            if let Objective::Parity(priority) = self.objective { priority(states[node]) } else { 0 }
        };
        let rules = Rules {
            objective: self.objective,
            priority: &priority,
            tolerance: self.tolerance_for(&game),
            with_picks: !self.picks.is_empty(),
            budget: self.problem.budget,
        };
        let Found { values, value_of, picks } = match settle(&game, &rules)? {
            Settled::Duel(duel) => return self.solve_duel(states, &game, duel),
            Settled::Open(open) => finish(&game, open, &rules)?,
            Settled::Found(found) => found,
        };
        let mut rest = Vec::new();
        for (node, &state) in states.iter().enumerate() {
            let pick = picks
                .get(node)
                .filter(|&&pick| pick != NONE)
                .map_or(0, |pick| pick - game.first_choice[node]);
            match values.get(value_of[node] as usize) {
                Some(value) => self.set_node(state, value.clone(), pick),
                None => rest.push(state),
            }
        }
        drop((game, values, value_of, picks));
        self.solve_states(&rest)
    }

    /// A component inherits the width of its exits. It may add a share of what is left of the tolerance,
    /// by its size: a large one saves many sweeps, and a long line of small ones cannot use it all up.
    pub fn tolerance_for(&self, game: &Game<V>) -> f64 {
        if self.tolerance.is_infinite() {
            return self.tolerance;
        }
        let inherited = game.inherited_width().min(self.tolerance);
        let share = (game.nodes().len() as f64 / self.values.len() as f64 / 2.0).max(1e-4);
        inherited + (self.tolerance - inherited).max(self.tolerance / 100.0) * share
    }

    fn game(&mut self, states: &[u32]) -> Result<Game<V>> {
        let (mut choices, mut edges) = (0, 0);
        for (node, &state) in states.iter().enumerate() {
            self.marks[state as usize] = node as u32 + 1;
            let (row, options) = self.problem.row(state);
            (choices, edges) = (choices + options.len(), edges + row.targets.len());
        }
        u32::try_from(edges).map_err(|_| Exhausted::Memory)?;
        self.problem.budget.afford(FOOTPRINT.0 * edges + FOOTPRINT.1 * choices)?;
        // Every successor outside is solved, so its mark is `DONE` or was never written.
        let node_of = |target: u32| {
            self.marks.get(target as usize).filter(|&&mark| mark != DONE).and_then(|mark| mark.checked_sub(1))
        };
        let mut game = Game::new(states.len(), choices, edges);
        for &state in states {
            let (targets, maximises, options) = self.options(state);
            for (index, choice) in options {
                let outcomes = self.weights[choice.weights()].iter().zip(&targets[choice.targets()]);
                let (mut extra, before) = (
                    Extra::earning(self.reward(state, index).cloned().unwrap_or(V::constant(0.0))),
                    game.targets.len(),
                );
                for (weight, &target) in outcomes.clone() {
                    node_of(target)
                        .into_iter()
                        .for_each(|node| game.push_edge(node, V::Weight::clone(weight)));
                }
                if game.targets.len() - before < outcomes.len() {
                    let exits = outcomes
                        .filter(|(_, target)| node_of(**target).is_none())
                        .map(|(weight, &target)| (weight, &self.values[target as usize]));
                    (extra.leak, extra.exit) = V::mean(exits.clone());
                    if matches!(self.objective, Objective::Total) && extra.exit.is(f64::INFINITY) && { exits }
                        .any(|(_, value)| value.is(f64::NEG_INFINITY))
                    {
                        return Err(Failure::MixedSigns);
                    }
                }
                game.widest = game.widest.max(choice.targets().len());
                game.end_choice(extra);
            }
            game.end_node(maximises);
        }
        states.iter().for_each(|&state| self.marks[state as usize] = DONE);
        Ok(game)
    }
}
