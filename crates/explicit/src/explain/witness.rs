//! A shortest play that satisfies a path formula.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use playproof_automata::Acceptance;
use playproof_base::{Span, Trace};
use playproof_model::PathId;
use playproof_solve::{Components, Method};

use crate::check::{Arena, Pass, Result};

impl<V: Method> Pass<'_, V> {
    /// A play from an initial state that satisfies `path` or, unless `holds`, its negation.
    pub fn witness(&mut self, path: PathId, holds: bool, start: u32, span: Span) -> Result<Option<Trace>> {
        let space = self.checker.space;
        let arena = self.arena((path, holds), space.initial, false, span)?;
        self.checker.budget.afford(16 * arena.graph().states())?;
        let mut ends = &arena.met | &arena.failed;
        ends.grow(arena.graph().states());
        ends.extend(arena.frontier());
        let search = Search { arena: &arena, ends };
        let Some((nodes, loop_from)) = search.play(arena.entry(start)) else { return Ok(None) };
        let play: Vec<_> = nodes.iter().map(|&node| (arena.state_of(node), None)).collect();
        Ok(Some(space.trace(&play, loop_from)?))
    }
}

struct Search<'a> {
    arena: &'a Arena<'a>,
    ends: FixedBitSet,
}

impl Search<'_> {
    /// The successors of a node whose priority is at least `least`.
    fn successors(&self, node: u32, least: u32) -> &[u32] {
        let is_open = !self.ends.contains(node as usize) && self.arena.priority(node) >= least;
        if is_open { self.arena.graph().row(node).targets } else { &[] }
    }

    fn play(&self, start: u32) -> Option<(Vec<u32>, Option<usize>)> {
        let arena = self.arena;
        let finite = self.route(&[start], 0, |node| arena.met.contains(node as usize));
        if finite.is_some() || arena.acceptance == Acceptance::Reject {
            return finite.map(|nodes| (nodes, None));
        }
        let nodes = || 0..arena.graph().states() as u32;
        let priorities: std::collections::BTreeSet<_> =
            nodes().map(|node| arena.priority(node)).filter(|priority| priority % 2 == 0).collect();
        let mut on_good_cycle = FixedBitSet::with_capacity(nodes().len());
        for priority in priorities {
            let numbers = Components::number(nodes().len(), |node| self.successors(node, priority));
            let is_on_cycle = |node: u32| {
                self.successors(node, priority)
                    .iter()
                    .any(|&next| numbers[next as usize] == numbers[node as usize])
            };
            on_good_cycle.extend(
                nodes()
                    .filter(|&node| arena.priority(node) == priority && is_on_cycle(node))
                    .map(|node| node as usize),
            );
        }
        let mut play = self.route(&[start], 0, |node| on_good_cycle.contains(node as usize))?;
        let (loop_from, turn) = (play.len() - 1, play[play.len() - 1]);
        play.extend(self.route(self.successors(turn, 0), arena.priority(turn), |node| node == turn)?);
        Some((play, Some(loop_from)))
    }

    fn route(&self, starts: &[u32], least: u32, is_goal: impl Fn(u32) -> bool) -> Option<Vec<u32>> {
        const UNSEEN: u32 = u32::MAX;
        let (mut finders, mut queue) =
            (vec![UNSEEN; self.arena.graph().states()], VecDeque::from(starts.to_vec()));
        starts.iter().for_each(|&start| finders[start as usize] = start);
        let goal = loop {
            let node = queue.pop_front()?;
            if is_goal(node) {
                break node;
            }
            for &next in self.successors(node, least) {
                if finders[next as usize] == UNSEEN {
                    finders[next as usize] = node;
                    queue.push_back(next);
                }
            }
        };
        let mut route: Vec<_> = std::iter::successors(Some(goal), |&node| {
            Some(finders[node as usize]).filter(|&finder| finder != node)
        })
        .collect();
        route.reverse();
        Some(route)
    }
}
