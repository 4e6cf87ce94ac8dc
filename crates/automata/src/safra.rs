//! Safra's determinisation, with Piterman's compact names, which give a parity condition.
//!
//! Runs are grouped in a tree. A run that accepts moves to a new child of its group. When a group's runs
//! are all in children, each has accepted since the group last flashed, and it flashes again. A word is
//! accepted if some group lives forever and keeps flashing. Groups are numbered by age.

use std::collections::BTreeMap;

use crate::tableau::{FormulaId, Tableau};
use crate::{Letter, TooLarge};

/// Odd, and above every priority that an event has.
const NOTHING_HAPPENED: u32 = u32::MAX;

/// The obligations, and the first until that has not been met since the run last accepted.
type Run = (Vec<FormulaId>, FormulaId);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tree {
    /// Each run, with its innermost group.
    pub runs: BTreeMap<Run, u32>,
    /// The parent of each group. The first is its own.
    parents: Vec<u32>,
    /// Of the step that led here.
    pub priority: u32,
}

impl Tree {
    pub fn new(formula: FormulaId) -> Self {
        Self { runs: [((vec![formula], 0), 0)].into(), parents: vec![0], priority: NOTHING_HAPPENED }
    }

    pub fn after(&self, letter: Letter, tableau: &mut Tableau) -> Result<Self, TooLarge> {
        // Group `old + g` is the new child of `g`.
        let old = self.parents.len() as u32;
        let parents: Vec<_> = self.parents.iter().copied().chain(0..old).collect();
        let lineage = |group: u32| {
            let mut groups: Vec<_> =
                std::iter::successors(Some(group), |&group| (group > 0).then(|| parents[group as usize]))
                    .collect();
            groups.reverse();
            groups
        };
        // Of two runs that meet, the one in the older branch survives, or else the deeper one.
        let rank = |group: u32| lineage(group).into_iter().chain([u32::MAX]);
        let mut runs = BTreeMap::<Run, u32>::new();
        for ((obligations, awaited), &group) in &self.runs {
            for way in tableau.ways_for_all(obligations, letter)? {
                let waiting = way.postponed.iter().find(|&until| until >= awaited);
                let group = if waiting.is_some() { group } else { old + group };
                let known = runs
                    .entry((way.next, waiting.or(way.postponed.first()).copied().unwrap_or(0)))
                    .or_insert(group);
                *known = if rank(group).lt(rank(*known)) { group } else { *known };
            }
        }
        let (mut has_own, mut is_alive) = (vec![false; parents.len()], vec![false; parents.len()]);
        for &group in runs.values() {
            has_own[group as usize] = true;
            lineage(group).iter().for_each(|&above| is_alive[above as usize] = true);
        }
        let event = (0..old).find(|&group| !has_own[group as usize]);
        let priority =
            event.map_or(NOTHING_HAPPENED, |group| 2 * group + 1 + u32::from(is_alive[group as usize]));
        // A group that flashes takes back the runs of all below it.
        for group in runs.values_mut() {
            *group = lineage(*group).into_iter().find(|&above| !has_own[above as usize]).unwrap_or(*group);
        }
        let mut kept: Vec<_> = runs.values().copied().collect();
        kept.sort_unstable();
        kept.dedup();
        let renamed = |group: u32| kept.partition_point(|&other| other < group) as u32;
        runs.values_mut().for_each(|group| *group = renamed(*group));
        Ok(Self {
            runs,
            parents: kept.iter().map(|&group| renamed(parents[group as usize])).collect(),
            priority,
        })
    }
}
