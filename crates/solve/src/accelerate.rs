//! Anderson's extrapolation: the mix of the last few iterates whose changes cancel best.

use playproof_base::Bounds;

/// How many earlier iterates are mixed.
const MEMORY: usize = 6;

/// Bytes for each node.
pub const FOOTPRINT: usize = (MEMORY + 3) * 32;

/// An iterate, and how far it moved in the round that made it, relative to its size.
struct Round {
    values: Vec<Bounds>,
    moves: Vec<f64>,
}

pub struct Extrapolation {
    scales: Vec<f64>,
    rounds: Vec<Round>,
    /// The inner products of the rounds' moves.
    products: Vec<Vec<f64>>,
}

impl Extrapolation {
    /// Each node's changes count relative to its size.
    pub fn new(sizes: impl Iterator<Item = f64>) -> Self {
        let scales = sizes.map(|size| 1.0 / size.max(1e-150)).collect();
        Self { scales, rounds: Vec::new(), products: Vec::new() }
    }

    /// Replaces `after`, which a round made of `before`, by a better guess.
    pub fn improve(&mut self, before: &[Bounds], after: &mut [Bounds]) {
        let mut round = Round { values: Vec::new(), moves: Vec::new() };
        if self.rounds.len() > MEMORY {
            round = self.rounds.remove(0);
            self.products.remove(0);
            self.products.iter_mut().for_each(|row| _ = row.remove(0));
        }
        after.clone_into(&mut round.values);
        round.moves.clear();
        round.moves.extend(after.iter().zip(before).zip(&self.scales).flat_map(
            |((after, before), scale)| [(after.low - before.low) * scale, (after.high - before.high) * scale],
        ));
        self.rounds.push(round);
        let newest = &self.rounds[self.rounds.len() - 1].moves;
        let row: Vec<_> = self.rounds.iter().map(|round| dot(&round.moves, newest)).collect();
        self.products.iter_mut().zip(&row).for_each(|(earlier, &product)| earlier.push(product));
        self.products.push(row);
        let Some(shares) = self.shares() else {
            return (self.rounds, self.products) = (Vec::new(), Vec::new());
        };
        let (newest, earlier) = self.rounds.split_last().expect("a round was pushed");
        // As differences from the newest, because the shares are large and would magnify rounding errors.
        for (round, share) in earlier.iter().zip(shares) {
            for ((value, old), new) in after.iter_mut().zip(&round.values).zip(&newest.values) {
                *value = Bounds {
                    low: value.low + share * (old.low - new.low),
                    high: value.high + share * (old.high - new.high),
                };
            }
        }
    }

    /// The shares, with sum 1, that make the shortest mix of the moves.
    fn shares(&self) -> Option<Vec<f64>> {
        let count = self.products.len();
        let mut rows: Vec<Vec<f64>> =
            self.products.iter().map(|row| row.iter().copied().chain([1.0]).collect()).collect();
        (0..count).for_each(|index| rows[index][index] *= 1.0 + 1e-10);
        for pivot in 0..count {
            let source = rows[pivot].clone();
            for (_, row) in rows.iter_mut().enumerate().filter(|(index, _)| *index != pivot) {
                let factor = row[pivot] / source[pivot];
                row.iter_mut().zip(&source).for_each(|(entry, source)| *entry -= factor * source);
            }
        }
        let solution: Vec<_> = (0..count).map(|index| rows[index][count] / rows[index][index]).collect();
        let sum: f64 = solution.iter().sum();
        let shares: Vec<_> = solution.iter().map(|part| part / sum).collect();
        shares.iter().all(|share| share.is_finite()).then_some(shares)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
