//! One step of a game, laid out for speed.
//!
//! A node's choices are one run of terms, and where a choice ends is data, not a branch: those branches
//! are unpredictable, and would cost more than the arithmetic.

use playproof_base::{Bounds, memory};

use crate::game::Game;
use crate::graph::TINY;
use crate::value::slack;

/// Absolute error, as a share of the largest value, from probabilities too small to be stored.
pub const BLUR: f64 = TINY * 1e20;

#[derive(Clone, Copy)]
struct Term {
    /// A node or, after those, a gain.
    slot: u32,
    /// The index of the weight, times two, plus one if the choice goes on.
    code: u32,
}

pub struct Bellman {
    terms: Vec<Term>,
    /// For each node, where its terms start; and where the last one's end.
    starts: Vec<u32>,
    /// 1 for a maximiser and -1 for a minimiser.
    signs: Vec<i8>,
    weights: Vec<f64>,
    /// For each of the game's extras, the reward plus what leaving contributes.
    pub gains: Vec<Bounds>,
    /// The relative error of one step.
    pub rounding: f64,
}

impl Bellman {
    pub fn new(game: &Game<Bounds>) -> Self {
        let gains = game.extras.iter().map(|extra| {
            let error = extra.leak * slack(game.widest) + if extra.leaks() { BLUR } else { 0.0 };
            let leaving =
                Bounds { low: (extra.leak - error).max(0.0), high: extra.leak + error } * extra.exit;
            // Rounding outwards must not cross zero.
            extra.reward + leaving.meet(extra.exit.hull(Bounds::ZERO))
        });
        let (gains, nodes): (Vec<_>, _) = (gains.collect(), game.nodes().len());
        let gain_of = |choice: usize| {
            Some(game.extra_of[choice])
                .filter(|&extra| gains[extra as usize] != Bounds::ZERO || game.edges(choice).is_empty())
        };
        let count = game.targets.len() + game.all_choices().filter_map(gain_of).count();
        let (mut terms, mut starts) = (memory::reserved(count), memory::reserved(nodes + 1));
        for node in game.nodes() {
            starts.push(terms.len() as u32);
            for choice in game.choices(node) {
                terms.extend(gain_of(choice).map(|extra| Term {
                    slot: nodes as u32 + extra,
                    code: 2 * game.weights.len() as u32 + 1,
                }));
                terms.extend(
                    game.edges(choice)
                        .map(|edge| Term { slot: game.targets[edge], code: 2 * game.weight_of[edge] + 1 }),
                );
                terms.last_mut().expect("a choice has a term").code -= 1;
            }
        }
        starts.push(terms.len() as u32);
        let signs = game.maximises.iter().map(|&maximises| if maximises { 1 } else { -1 }).collect();
        Self {
            terms,
            starts,
            signs,
            weights: [&game.weights[..], &[1.0]].concat(),
            gains,
            rounding: slack(game.widest),
        }
    }

    /// The work of one sweep.
    pub fn size(&self) -> usize {
        self.terms.len() + self.starts.len()
    }

    /// What [`Self::best`] reads: the nodes' values, and then the gains.
    pub fn slots(&self, values: impl ExactSizeIterator<Item = Bounds>) -> Vec<Bounds> {
        let mut slots = memory::reserved(values.len() + self.gains.len());
        slots.extend(values.chain(self.gains.iter().copied()));
        slots
    }

    /// The value of a node's best choice at each end of the bounds, before allowing for rounding.
    #[inline(always)]
    pub fn best(&self, node: usize, slots: &[Bounds]) -> Bounds {
        // A minimum is a negated maximum.
        let sign = f64::from(self.signs[node]);
        let (mut sum, mut best) = ([0.0; 2], [f64::NEG_INFINITY; 2]);
        for term in &self.terms[self.starts[node] as usize..self.starts[node + 1] as usize] {
            let (Bounds { low, high }, weight) =
                (slots[term.slot as usize], sign * self.weights[term.code as usize / 2]);
            let Sequel { kept, penalty } = &SEQUELS[term.code as usize % 2];
            let so_far: [f64; 2] = std::array::from_fn(|end| sum[end] + weight * [low, high][end]);
            let offer: [f64; 2] = std::array::from_fn(|end| so_far[end] + penalty[end]);
            best = std::array::from_fn(|end| if offer[end] > best[end] { offer[end] } else { best[end] });
            sum = std::array::from_fn(|end| f64::from_bits(so_far[end].to_bits() & kept[end]));
        }
        Bounds { low: sign * best[0], high: sign * best[1] }
    }
}

/// What happens to a sum after a term.
#[repr(C, align(32))]
struct Sequel {
    kept: [u64; 2],
    penalty: [f64; 2],
}

/// At the end of a choice its sum competes and starts again. Before that, it does neither.
static SEQUELS: [Sequel; 2] = [
    Sequel { kept: [0; 2], penalty: [0.0; 2] },
    Sequel { kept: [u64::MAX; 2], penalty: [f64::NEG_INFINITY; 2] },
];
