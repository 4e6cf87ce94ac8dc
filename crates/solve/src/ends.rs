//! End components: the sets of nodes in which a play can stay forever.

use playproof_base::Budget;

use crate::attract::{Arena, Attractor};
use crate::game::{Extra, Game};
use crate::value::Scalar;
use crate::{Components, NONE, Result, Value};

/// A loop is divided out of a choice unless the rest is rarer than this.
const RAREST_REST: f64 = 1e-9;

/// The maximal end components among some choices.
pub struct Ends {
    /// The nodes of each.
    pub members: Vec<Vec<u32>>,
    /// For each node, its component, or `NONE`.
    pub end_of: Vec<u32>,
    /// For each choice, whether it belongs to a component.
    pub is_inner: Vec<bool>,
}

impl Ends {
    pub fn none<V: Value>(game: &Game<V>) -> Self {
        Self {
            members: Vec::new(),
            end_of: vec![NONE; game.nodes().len()],
            is_inner: vec![false; game.all_choices().len()],
        }
    }

    pub fn new<V: Value>(
        arena: &Arena<V>,
        is_allowed: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Self> {
        let game = arena.game;
        let may_stay = |choice: usize| !game.extra(choice).leaks() && is_allowed(choice);
        if arena.attracts_all(|_| false, |choice| !may_stay(choice)).is_some() {
            return Ok(Self::none(game));
        }
        // Loops join nothing, so they are set aside. They would make a corridor fall one node a round.
        let mut is_inner: Vec<_> =
            game.all_choices().map(|choice| may_stay(choice) && !arena.is_loop(choice)).collect();
        let numbers = loop {
            let doomed = Attractor::new(arena, |_| false, |_| true, |choice| !is_inner[choice]);
            is_inner = doomed.is_hit.iter().map(|is_hit| !is_hit).collect();
            if !is_inner.contains(&true) {
                break game.nodes().map(|node| node as u32).collect();
            }
            let (mut first, mut targets) = (vec![0], Vec::new());
            for node in game.nodes() {
                targets.extend(
                    game.choices(node)
                        .filter(|&choice| is_inner[choice])
                        .flat_map(|choice| game.successors(choice)),
                );
                first.push(targets.len());
            }
            let numbers = Components::number(game.nodes().len(), |node| {
                &targets[first[node as usize]..first[node as usize + 1]]
            });
            let mut is_stable = true;
            for (choice, is_inner) in is_inner.iter_mut().enumerate().filter(|(_, is_inner)| **is_inner) {
                let own = numbers[arena.node_of(choice)];
                *is_inner = game.successors(choice).iter().all(|&target| numbers[target as usize] == own);
                is_stable &= *is_inner;
            }
            if is_stable {
                break numbers;
            }
            budget.check()?;
        };
        game.all_choices().for_each(|choice| is_inner[choice] |= may_stay(choice) && arena.is_loop(choice));
        let (mut ends, mut end_of_number) = (Self::none(game), vec![NONE; numbers.len()]);
        for node in game.nodes().filter(|&node| game.choices(node).any(|choice| is_inner[choice])) {
            let end = &mut end_of_number[numbers[node] as usize];
            if *end == NONE {
                *end = ends.members.len() as u32;
                ends.members.push(Vec::new());
            }
            ends.end_of[node] = *end;
            ends.members[*end as usize].push(node as u32);
        }
        Ok(Self { is_inner, ..ends })
    }

    /// One component as a game of its own.
    pub fn alone<V: Value>(&self, game: &Game<V>, end: usize) -> Game<V> {
        let (members, mut alone) = (&self.members[end], Game::new(0, 0, 0));
        let mut renumbered = vec![0; (members[members.len() - 1] - members[0]) as usize + 1];
        members
            .iter()
            .enumerate()
            .for_each(|(index, node)| renumbered[(node - members[0]) as usize] = index as u32);
        for &node in members {
            for choice in game.choices(node as usize).filter(|&choice| self.is_inner[choice]) {
                for (target, weight) in game.outcomes(choice) {
                    alone.push_edge(renumbered[target - members[0] as usize], weight.clone());
                }
                alone.end_choice(game.extra(choice).clone());
            }
            alone.end_node(game.maximises[node as usize]);
        }
        Game { widest: game.widest, ..alone }
    }

    /// The game in which each component is one node of the only player, who may also stop there for the
    /// value that `stays` has for it. Choices that are not `kept` are dropped, and loops are divided out.
    ///
    /// Also gives each node's new number, and each choice's old one, which is `NONE` for stopping.
    pub fn collapse<V: Value>(
        &self,
        game: &Game<V>,
        maximises: bool,
        stays: &[Option<V>],
        kept: impl Fn(usize) -> Option<Extra<V>>,
    ) -> (Game<V>, Vec<u32>, Vec<u32>) {
        let end_of = |node: usize| self.members.get(self.end_of[node] as usize);
        let leader = |node: usize| end_of(node).map_or(node, |members| members[0] as usize);
        let (mut numbers, mut count) = (vec![0; game.nodes().len()], 0);
        for node in game.nodes() {
            numbers[node] = if leader(node) == node { count } else { numbers[leader(node)] };
            count += u32::from(leader(node) == node);
        }
        let mut origins = Vec::new();
        let mut small = Game::new(count as usize, game.all_choices().len(), game.targets.len());
        for node in game.nodes().filter(|&node| leader(node) == node) {
            let (alone, own) = ([node as u32], numbers[node]);
            let members = end_of(node).map_or(&alone[..], Vec::as_slice);
            for choice in members
                .iter()
                .flat_map(|&member| game.choices(member as usize))
                .filter(|&choice| !self.is_inner[choice])
            {
                let Some(mut extra) = kept(choice) else { continue };
                let outcomes = || game.outcomes(choice).map(|(target, weight)| (numbers[target], weight));
                let others = || outcomes().filter(|&(target, _)| target != own);
                let mut rest = extra.leak.clone();
                others().for_each(|(_, weight)| rest += weight);
                if others().count() == game.edges(choice).len() || rest.approximately() < RAREST_REST {
                    outcomes().for_each(|(target, weight)| small.push_edge(target, weight.clone()));
                } else {
                    others().for_each(|(target, weight)| small.push_edge(target, weight.clone() / &rest));
                    (extra.reward, extra.leak) = (extra.reward.over(&rest, game.widest), extra.leak / &rest);
                }
                small.end_choice(extra);
                origins.push(choice as u32);
            }
            if let Some(Some(stay)) = stays.get(self.end_of[node] as usize) {
                small.end_choice(Extra::leaving_for(stay.clone()));
                origins.push(NONE);
            }
            small.end_node(if end_of(node).is_some() { maximises } else { game.maximises[node] });
        }
        (Game { widest: 2 * game.widest, ..small }, numbers, origins)
    }

    /// Completes picks for the nodes of the components: the others walk to the node that has one, and
    /// where none has, all stay.
    pub fn spread<V: Value>(&self, arena: &Arena<V>, picks: &mut [u32]) {
        let game = arena.game;
        let is_picked = |choice: usize| picks[arena.node_of(choice)] == choice as u32;
        let is_usable = |choice: usize| self.is_inner[choice] || is_picked(choice);
        let walk = Attractor::new(arena, |_| true, is_usable, is_picked);
        for node in game.nodes().filter(|&node| self.end_of[node] != NONE) {
            let staying = || {
                game.choices(node).find(|&choice| self.is_inner[choice]).map_or(NONE, |choice| choice as u32)
            };
            picks[node] = if walk.contains(node) { walk.via[node] } else { staying() };
        }
    }
}
