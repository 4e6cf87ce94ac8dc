//! Small random games, and their values by brute force in rationals. Shares no method with the engine.

use std::fmt::Write;

use fastrand::Rng;
use playproof::{Number, Rational};

pub type Outcomes = Vec<(usize, Rational)>;

#[derive(Clone)]
pub struct Choice {
    pub outcomes: Outcomes,
    pub reward: i64,
}

/// State 0 is the initial one.
pub struct Game {
    pub states: Vec<Vec<Choice>>,
    pub owners: Vec<usize>,
    /// Where the labels "a" and "b" hold.
    pub labels: [Vec<bool>; 2],
}

impl Game {
    pub fn random(random: &mut Rng, players: usize, rewards: std::ops::RangeInclusive<i64>) -> Self {
        let count = random.usize(2..=6);
        let choice = |random: &mut Rng| {
            let weights: Vec<_> =
                (0..random.usize(1..=3)).map(|_| [1, 1, 2, 3, 40][random.usize(..5)]).collect();
            let total = Rational::from(weights.iter().sum::<i32>());
            let outcomes = weights
                .iter()
                .map(|&weight| (random.usize(..count), Rational::from(weight) / &total))
                .collect();
            Choice { outcomes, reward: if random.bool() { 0 } else { random.i64(rewards.clone()) } }
        };
        let mut states: Vec<Vec<_>> = (0..count)
            .map(|_| {
                (0..if players == 0 { 1 } else { [1, 2, 2, 3][random.usize(..4)] })
                    .map(|_| choice(random))
                    .collect()
            })
            .collect();
        // Traps make values other than 0 and 1 common.
        for trap in (count.saturating_sub(2).max(1)..count).filter(|_| random.u8(..4) > 0) {
            states[trap] = vec![Choice { outcomes: vec![(trap, Rational::ONE)], reward: 0 }];
        }
        let owners = (0..count).map(|_| random.usize(..players.max(1))).collect();
        let labels = [
            (0..count).map(|_| random.u8(..4) > 0).collect(),
            (0..count).map(|state| state > 0 && random.u8(..3) == 0).collect(),
        ];
        Self { states, owners, labels }
    }

    /// A long corridor with short steps and a trap at each end, which is one slow component.
    pub fn corridor(random: &mut Rng, players: usize, has_traps: bool) -> Self {
        let count = random.usize(110..160);
        let mut choice = |state: usize| {
            let (back, on) =
                (state.saturating_sub(random.usize(1..3)), (state + random.usize(1..3)).min(count - 1));
            let targets = if random.u8(..12) == 0 {
                [on; 4]
            } else {
                [back, on, if random.bool() { state } else { back }, on]
            };
            let eighths = if random.u8(..8) == 0 { [3, 1, 3, 1] } else { [2; 4] };
            let outcomes = targets
                .into_iter()
                .zip(eighths)
                .map(|(target, share)| (target, Rational::from(share) / Rational::from(8)));
            Choice { outcomes: outcomes.collect(), reward: random.i64(0..3) }
        };
        let mut states: Vec<Vec<_>> = (0..count)
            .map(|state| (0..1 + players.min(state % 2)).map(|_| choice(state)).collect())
            .collect();
        for trap in [1, count - 1].into_iter().filter(|_| has_traps) {
            states[trap] = vec![Choice { outcomes: vec![(trap, Rational::ONE)], reward: 0 }];
        }
        states[0] = vec![Choice { outcomes: vec![(count / 2, Rational::ONE)], reward: 0 }];
        let owners = (0..count).map(|_| random.usize(..players.max(1))).collect();
        let labels =
            [(0..count).map(|state| state % 3 == 0).collect(), (0..count).map(|state| state == 1).collect()];
        Self { states, owners, labels }
    }

    pub fn prism(&self) -> String {
        let (mut commands, mut rewards, mut owned) =
            (String::new(), String::new(), [vec!["m".to_owned()], vec!["idle".to_owned()]]);
        for (state, choices) in self.states.iter().enumerate() {
            for (index, choice) in choices.iter().enumerate() {
                let label = format!("[m{state}_{index}]");
                let branches: Vec<_> = choice
                    .outcomes
                    .iter()
                    .map(|(target, probability)| format!("{probability}:(s'={target})"))
                    .collect();
                writeln!(commands, "{label} s={state} -> {};", branches.join(" + ")).unwrap();
                writeln!(rewards, "{label} true : {};", choice.reward).unwrap();
                owned[self.owners[state]].push(label);
            }
        }
        let set = |holds: &[bool]| {
            (0..holds.len())
                .filter(|&state| holds[state])
                .fold("false".to_owned(), |all, state| format!("{all}|s={state}"))
        };
        format!(
            "smg\nplayer one {} endplayer\nplayer two {} endplayer\nmodule m s : [0..{}];\n{commands}endmodule\nmodule idle endmodule\n\
             rewards\n{rewards}endrewards\nlabel \"a\" = {};\nlabel \"b\" = {};\n",
            owned[0].join(","),
            owned[1].join(","),
            self.states.len() - 1,
            set(&self.labels[0]),
            set(&self.labels[1]),
        )
    }

    /// Each way for one player to pick, on top of `picks`.
    fn strategies(&self, player: usize, picks: &[usize]) -> Vec<Vec<usize>> {
        (0..self.states.len()).filter(|&state| self.owners[state] == player).fold(
            vec![picks.to_vec()],
            |all, state| {
                let vary =
                    |picks: &Vec<usize>, pick| [&picks[..state], &[pick], &picks[state + 1..]].concat();
                all.iter()
                    .flat_map(|picks| (0..self.states[state].len()).map(move |pick| vary(picks, pick)))
                    .collect()
            },
        )
    }

    /// The value when the first player maximises (or minimises) and the second does the opposite.
    pub fn value(&self, maximises: bool, measure: impl Fn(&Chain) -> Number) -> Number {
        let best = |values: Vec<Number>, maximises: bool| {
            values.into_iter().reduce(|a, b| if maximises { a.max(&b) } else { a.min(&b) }).unwrap()
        };
        let chain = |picks: &Vec<usize>| {
            Chain(picks.iter().zip(&self.states).map(|(&pick, choices)| choices[pick].clone()).collect())
        };
        let answered = |picks: &Vec<usize>| {
            best(self.strategies(1, picks).iter().map(|picks| measure(&chain(picks))).collect(), !maximises)
        };
        best(self.strategies(0, &vec![0; self.states.len()]).iter().map(answered).collect(), maximises)
    }

    /// One step backwards from `values`, where the first player maximises (or minimises).
    pub fn step(&self, maximises: bool, earns: bool, values: &[Rational]) -> Vec<Rational> {
        let worth = |choice: &Choice| {
            mean(&choice.outcomes, values) + Rational::from(choice.reward * i64::from(earns))
        };
        let best = |(choices, &owner): (&Vec<Choice>, &usize)| {
            let worths = choices.iter().map(worth);
            if maximises == (owner == 0) { worths.max() } else { worths.min() }.unwrap()
        };
        self.states.iter().zip(&self.owners).map(best).collect()
    }
}

pub fn mean(outcomes: &Outcomes, values: &[Rational]) -> Rational {
    outcomes.iter().fold(Rational::ZERO, |sum, (target, probability)| sum + probability * &values[*target])
}

/// Solves `rows`, each of which ends in its right-hand side.
fn gauss(mut rows: Vec<Vec<Rational>>) -> Vec<Rational> {
    let size = rows.len();
    for column in 0..size {
        let found = (column..size).find(|&row| !rows[row][column].is_zero()).unwrap();
        rows.swap(column, found);
        let pivot: Vec<_> = rows[column].iter().map(|entry| entry / &rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = row[column].clone();
            row.iter_mut()
                .zip(&pivot)
                .filter(|(_, term)| !term.is_zero())
                .for_each(|(entry, term)| *entry -= &factor * term);
        }
        rows[column] = pivot;
    }
    rows.into_iter().map(|row| row[size].clone()).collect()
}

pub struct Chain(pub Vec<Choice>);

impl Chain {
    fn states(&self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    /// The states that can be reached without leaving one that is not `is_open`.
    fn reachable(&self, start: usize, is_open: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&state) = found.get(next) {
            next += 1;
            for (target, _) in self.0[state].outcomes.iter().filter(|_| is_open(state)) {
                found.extend(Some(*target).filter(|target| !found.contains(target)));
            }
        }
        found
    }

    /// `x = gain + P x` where `is_open`, and `x = gain` elsewhere.
    fn solve(&self, is_open: impl Fn(usize) -> bool, gain: impl Fn(usize) -> Rational) -> Vec<Rational> {
        let row = |state: usize| {
            let mut row = vec![Rational::ZERO; self.0.len() + 1];
            (row[state], row[self.0.len()]) = (Rational::ONE, gain(state));
            self.0[state]
                .outcomes
                .iter()
                .filter(|_| is_open(state))
                .for_each(|(target, probability)| row[*target] -= probability);
            row
        };
        gauss(self.states().map(row).collect())
    }

    pub fn until(&self, hold: &[bool], goal: &[bool]) -> Vec<Rational> {
        let goes_on = |state: usize| hold[state] && !goal[state];
        let is_open: Vec<_> = self
            .states()
            .map(|state| goes_on(state) && self.reachable(state, goes_on).iter().any(|&end| goal[end]))
            .collect();
        self.solve(|state| is_open[state], |state| u8::from(goal[state]).into())
    }

    fn is_recurrent(&self, state: usize, is_open: impl Fn(usize) -> bool + Copy) -> bool {
        is_open(state)
            && self
                .reachable(state, is_open)
                .iter()
                .all(|&other| self.reachable(other, is_open).contains(&state))
    }

    /// The sum of the rewards before `goal`. Those on cycles must have one sign.
    pub fn total(&self, goal: &[bool]) -> Number {
        let goes_on = |state: usize| !goal[state];
        let earning = self
            .reachable(0, goes_on)
            .into_iter()
            .find(|&state| self.is_recurrent(state, goes_on) && self.0[state].reward != 0);
        let is_open = |state: usize| goes_on(state) && !self.is_recurrent(state, goes_on);
        let finite = || {
            Number::Exact(
                self.solve(is_open, |state| (self.0[state].reward * i64::from(is_open(state))).into())
                    .swap_remove(0),
            )
        };
        earning.map_or_else(finite, |state| Number::Float(f64::INFINITY * self.0[state].reward as f64))
    }

    pub fn reward_until(&self, goal: &[bool]) -> Number {
        if self.until(&vec![true; goal.len()], goal)[0].is_one() {
            self.total(goal)
        } else {
            Number::Float(f64::INFINITY)
        }
    }

    pub fn long_run(&self, earned: impl Fn(usize) -> i64) -> Number {
        let mean_of = |home: usize| {
            let class = self.reachable(home, |_| true);
            let per_cycle = |amount: &dyn Fn(usize) -> i64| {
                let is_open = |state: usize| state != home && class.contains(&state);
                let rest = self.solve(is_open, |state| (amount(state) * i64::from(is_open(state))).into());
                mean(&self.0[home].outcomes, &rest) + Rational::from(amount(home))
            };
            per_cycle(&earned) / per_cycle(&|_| 1)
        };
        let is_recurrent = |state: usize| self.is_recurrent(state, |_| true);
        Number::Exact(
            self.solve(
                |state| !is_recurrent(state),
                |state| if is_recurrent(state) { mean_of(state) } else { Rational::ZERO },
            )
            .swap_remove(0),
        )
    }
}
