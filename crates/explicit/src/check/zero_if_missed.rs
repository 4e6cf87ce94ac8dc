//! `R [ F0 goal ]`: a play earns its rewards only if it goes on to meet the goal.
//!
//! Each reward then counts times the probability `p` of the goal after it. That is all for a chain. But a
//! player may trade probability for reward, the less so the more it has collected already. Beyond some
//! amount `k` no trade pays, and a state is worth `k p + w`, where `w` is what the choices that keep `p`
//! optimal collect. Below that amount, the game is solved with `k` as part of the state.

use fixedbitset::FixedBitSet;
use playproof_base::{Diagnostic, IndexSet, Number, Rational, Relation};
use playproof_solve::{Graph, Method, Objective, Problem, Rewards, Value, solve};

use super::{Arena, Pass, Result, Stop, Task};
use crate::space::Catalogue;

const INFINITY: f64 = f64::INFINITY;

impl<V: Method> Pass<'_, V> {
    pub(super) fn zero_if_missed(&self, task: Task, arena: &Arena, rewards: &Rewards) -> Result<Vec<V>> {
        self.require_whole_space()?;
        let game = Game {
            task: Task { problem: Problem { graph: arena.graph(), rewards: None, ..task.problem }, ..task },
            arena,
            rewards,
        };
        let shapes = task.problem.shapes;
        if self.checker.space.catalogue.all().all(|shape| shapes.choices(shape).len() == 1) {
            let chances: Vec<V> = game.task.probability(arena)?.values;
            let weighted =
                game.rewards(|node, choice| rewards.of(node, choice) * &chances[node as usize].to_number());
            return game.total(arena.graph(), &weighted, &[(&arena.met, 0.0), (&arena.failed, 0.0)]);
        }
        let is_negative = |amount: &Number| amount.relates(Relation::Lt, &Number::ZERO) != Some(false);
        if !shapes.is_exact() || !rewards.is_exact() || rewards.amounts.iter().any(is_negative) {
            let message = "where there are choices, `F0` needs rational probabilities, and rational rewards that are not negative";
            return Err(Diagnostic::at(task.span, message).into());
        }
        Ok(game.exactly()?.iter().map(V::from_number).collect())
    }
}

struct Game<'a> {
    task: Task<'a>,
    arena: &'a Arena<'a>,
    rewards: &'a Rewards,
}

impl Game<'_> {
    fn nodes(&self) -> std::ops::Range<u32> {
        0..self.arena.graph().states() as u32
    }

    fn choices(&self, node: u32) -> &[playproof_solve::Choice] {
        self.task.problem.shapes.choices(self.arena.graph().row(node).shape)
    }

    fn maximises(&self, node: u32) -> bool {
        self.task.problem.maximises[self.arena.graph().row(node).shape as usize]
    }

    fn mean(&self, node: u32, choice: usize, values: &[Number]) -> Number {
        let (choice, targets) = (self.choices(node)[choice], self.arena.graph().row(node).targets);
        let outcomes = Number::weights(self.task.problem.shapes)[choice.weights()]
            .iter()
            .zip(&targets[choice.targets()]);
        Number::mean(outcomes.map(|(weight, &target)| (weight, &values[target as usize]))).1
    }

    fn rewards(&self, amount: impl Fn(u32, usize) -> Number) -> Rewards {
        let mut rewards = Rewards::default();
        for node in self.nodes() {
            rewards.first.push(rewards.amounts.len() as u32);
            rewards.amounts.extend((0..self.choices(node).len()).map(|choice| amount(node, choice)));
        }
        rewards
    }

    fn total<V: Method>(
        &self,
        graph: &Graph,
        rewards: &Rewards,
        given: &[(&FixedBitSet, f64)],
    ) -> Result<Vec<V>> {
        let problem = Problem { graph, rewards: Some(rewards), ..self.task.problem };
        Ok(Task { problem, ..self.task }.solve(Objective::Total, given)?.values)
    }

    /// The graph in which a choice that is not `kept` leads to one of two extra nodes: the first for the
    /// maximiser, and the second for the minimiser. Also gives those as sets.
    fn restricted(&self, is_kept: impl Fn(u32, usize) -> bool) -> Result<(Graph, [FixedBitSet; 2])> {
        let (mut graph, end) = (Graph::default(), self.nodes().end);
        for node in self.nodes() {
            let row = self.arena.graph().row(node);
            let mut targets = row.targets.to_vec();
            for (_, choice) in
                self.choices(node).iter().enumerate().filter(|(index, _)| !is_kept(node, *index))
            {
                targets[choice.targets()].fill(end + u32::from(!self.maximises(node)));
            }
            graph.push(row.shape, targets.into_iter())?;
        }
        (end..end + 2).try_for_each(|_| graph.push_loop(Catalogue::CUT))?;
        Ok((graph, [end, end + 1].map(|sink| FixedBitSet::from_iter([sink as usize]))))
    }

    fn exactly(&self) -> Result<Vec<Number>> {
        let (met, failed) = (&self.arena.met, &self.arena.failed);
        let nodes_where = |values: &[Number], value: f64| -> FixedBitSet {
            (0..self.nodes().len()).filter(|&node| values[node].is(value)).collect()
        };
        // The maximiser can collect without limit in some places, and the minimiser keeps away from them.
        let hopeless = nodes_where(&self.task.probability(self.arena)?.values, 0.0);
        let uncapped = self.total(self.arena.graph(), self.rewards, &[(met, 0.0), (&hopeless, 0.0)])?;
        let unlimited = nodes_where(&uncapped, INFINITY);
        let is_open = |node: u32| ![met, failed, &unlimited].iter().any(|set| set.contains(node as usize));
        let is_allowed = |node: u32, choice: usize| {
            self.maximises(node) || !self.mean(node, choice, &uncapped).is(INFINITY)
        };
        let (graph, [worst, best]) = self.restricted(is_allowed)?;
        let task = Task { problem: Problem { graph: &graph, ..self.task.problem }, ..self.task };
        let chances: Vec<Number> = task
            .solve(
                Objective::Reach,
                &[(met, 1.0), (failed, 0.0), (&unlimited, 1.0), (&worst, 0.0), (&best, 1.0)],
            )?
            .values;
        let keeps_chance = |node, choice| {
            is_allowed(node, choice) && self.mean(node, choice, &chances) == chances[node as usize]
        };
        let weighted = self.rewards(|node, choice| {
            if keeps_chance(node, choice) {
                self.rewards.of(node, choice) * &chances[node as usize]
            } else {
                Number::ZERO
            }
        });
        let given = [
            (met, 0.0),
            (failed, 0.0),
            (&nodes_where(&chances, 0.0), 0.0),
            (&unlimited, INFINITY),
            (&worst, 0.0),
            (&best, INFINITY),
        ];
        let collected: Vec<Number> = self.total(&self.restricted(keeps_chance)?.0, &weighted, &given)?;
        let exact = |number: &Number| {
            number.exact().cloned().ok_or_else(|| {
                Stop::from(Diagnostic::at(
                    self.task.span,
                    "playproof does not support `F0` on a game with such cycles",
                ))
            })
        };
        let mut enough = Rational::ZERO;
        for node in self.nodes().filter(|&node| is_open(node)) {
            for choice in (0..self.choices(node).len())
                .filter(|&choice| is_allowed(node, choice) && !keeps_chance(node, choice))
            {
                let chance = exact(&self.mean(node, choice, &chances))?;
                let gain = exact(self.rewards.of(node, choice))? * &chance
                    + exact(&self.mean(node, choice, &collected))?
                    - exact(&collected[node as usize])?;
                enough = enough.max(gain / (exact(&chances[node as usize])? - chance));
            }
        }
        let worth = |node: u32, so_far: &Rational| {
            let is_settled = !is_open(node) || *so_far >= enough || chances[node as usize].is_zero();
            is_settled.then(|| {
                collected[node as usize].plus(&(&Number::Exact(so_far.clone()) * &chances[node as usize]))
            })
        };
        self.with_counter(worth)
    }

    /// Solves the game in which the reward so far is part of the state, until `worth` knows the value.
    fn with_counter(&self, worth: impl Fn(u32, &Rational) -> Option<Number>) -> Result<Vec<Number>> {
        let mut pairs: IndexSet<_> = self.nodes().map(|node| (node, Rational::ZERO)).collect();
        let (mut graph, mut given, mut values) = (Graph::default(), FixedBitSet::new(), Vec::new());
        while let Some((node, so_far)) = pairs.get_index(values.len()).cloned() {
            self.task.problem.budget.check()?;
            let (own, row, known) = (values.len(), self.arena.graph().row(node), worth(node, &so_far));
            given.grow(own + 1);
            given.set(own, known.is_some());
            values.push(known.clone().unwrap_or(Number::ZERO));
            if known.is_some() {
                graph.push_loop(Catalogue::CUT)?;
                continue;
            }
            let mut targets = Vec::new();
            for (index, choice) in self.choices(node).iter().enumerate() {
                let after = &so_far + self.rewards.of(node, index).exact().expect("the rewards are rational");
                targets.extend(
                    row.targets[choice.targets()]
                        .iter()
                        .map(|&target| pairs.insert_full((target, after.clone())).0 as u32),
                );
            }
            graph.push(row.shape, targets.into_iter())?;
        }
        let solved =
            solve(Problem { graph: &graph, ..self.task.problem }, Objective::Total, &given, values, false);
        let mut values = solved.map_err(|failure| Stop::of_solver(failure, self.task.span))?.values;
        values.truncate(self.nodes().len());
        Ok(values)
    }
}
