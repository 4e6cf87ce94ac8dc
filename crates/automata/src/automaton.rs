use playproof_base::IndexSet;
use playproof_model::{ExprId, Formulas, PathId};

use crate::safra::Tree;
use crate::tableau::{FormulaId, Tableau, Way};
use crate::{Letter, TooLarge};

/// How to judge a play that stays [`Status::Open`] forever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    Reject,
    Accept,
    /// It is accepted if the lowest priority that it sees forever is even.
    Parity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The formula holds, or fails, however the play goes on.
    Decided(bool),
    Open {
        priority: u32,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum State {
    Decided(bool),
    Subset(Vec<Vec<FormulaId>>),
    Tree(Tree),
}

/// States are numbered as they are found. State 0 has read nothing yet.
pub struct Automaton {
    tableau: Tableau,
    acceptance: Acceptance,
    states: IndexSet<State>,
}

impl Automaton {
    /// The automaton of `path` or, unless `holds`, of its negation.
    pub fn new(formulas: &Formulas, path: PathId, holds: bool) -> Result<Self, TooLarge> {
        let acceptance = match () {
            () if formulas.is_co_safe(path, !holds) => Acceptance::Reject,
            () if formulas.is_co_safe(path, holds) => Acceptance::Accept,
            () => Acceptance::Parity,
        };
        let mut tableau = Tableau::default();
        // A safe formula is watched through its negation.
        let formula = tableau.lower(formulas, path, holds != (acceptance == Acceptance::Accept));
        let start = if acceptance == Acceptance::Parity {
            State::Tree(Tree::new(formula))
        } else {
            State::Subset(vec![vec![formula]])
        };
        let fits = tableau.atoms.len() <= Letter::BITS as usize;
        fits.then(|| Self { tableau, acceptance, states: IndexSet::from_iter([start]) }).ok_or(TooLarge)
    }

    /// The state formulas, in the order of their bits in a letter.
    pub fn atoms(&self) -> Vec<ExprId> {
        self.tableau.atoms.iter().copied().collect()
    }

    pub fn acceptance(&self) -> Acceptance {
        self.acceptance
    }

    pub fn status(&self, state: u32) -> Status {
        match &self.states[state as usize] {
            State::Decided(holds) => Status::Decided(*holds),
            State::Subset(_) => Status::Open { priority: u32::from(self.acceptance == Acceptance::Reject) },
            State::Tree(tree) => Status::Open { priority: tree.priority },
        }
    }

    pub fn after(&mut self, state: u32, letter: Letter) -> Result<u32, TooLarge> {
        let when_met = self.acceptance != Acceptance::Accept;
        let next = match &self.states[state as usize] {
            State::Decided(_) => return Ok(state),
            State::Subset(alternatives) => {
                let mut ways = Vec::new();
                for obligations in alternatives {
                    let found = self.tableau.ways_for_all(obligations, letter)?;
                    ways.extend(found.into_iter().map(|way| Way { postponed: Vec::new(), ..way }));
                }
                let alternatives: Vec<_> =
                    self.tableau.easiest(ways)?.into_iter().map(|way| way.next).collect();
                decided(alternatives.iter(), when_met).unwrap_or(State::Subset(alternatives))
            }
            State::Tree(tree) => {
                let tree = tree.after(letter, &mut self.tableau)?;
                decided(tree.runs.keys().map(|run| &run.0), when_met).unwrap_or(State::Tree(tree))
            }
        };
        Ok(self.states.insert_full(next).0 as u32)
    }
}

fn decided<'a>(
    mut alternatives: impl ExactSizeIterator<Item = &'a Vec<FormulaId>>,
    when_met: bool,
) -> Option<State> {
    if alternatives.len() == 0 {
        return Some(State::Decided(!when_met));
    }
    alternatives.any(Vec::is_empty).then_some(State::Decided(when_met))
}
