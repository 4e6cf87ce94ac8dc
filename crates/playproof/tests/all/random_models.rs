//! Every operator on random chains, MDPs and games, against brute force.

use fastrand::Rng;
use playproof::{Datum, Number, Rational};

use crate::oracle::{Chain, Game};
use crate::support::{Project, seeds};

/// Calls `test` with a game, its project, the text of a direction, and whether that is `max`.
fn for_games(
    count: u64,
    rewards: std::ops::RangeInclusive<i64>,
    test: impl Fn(&Game, &mut Project, &str, bool),
) {
    for seed in seeds(count) {
        let game = Game::random(&mut Rng::with_seed(seed), [0, 1, 2, 2][seed as usize % 4], rewards.clone());
        let mut project = Project::new(&game.prism());
        test(&game, &mut project, "max", true);
        test(&game, &mut project, "min", false);
    }
}

#[track_caller]
fn assert_value(project: &mut Project, property: &str, expected: &Number) {
    for exact in [true, false] {
        project.options.exact = exact;
        project.encloses(&format!("<<one>> {property}"), expected);
    }
}

fn flipped(set: &[bool]) -> Vec<bool> {
    set.iter().map(|holds| !holds).collect()
}

fn until(hold: &[bool], goal: &[bool], is_negated: bool) -> impl Fn(&Chain) -> Number {
    move |chain| {
        let value = chain.until(hold, goal).swap_remove(0);
        Number::Exact(if is_negated { Rational::ONE - value } else { value })
    }
}

#[test]
fn unbounded_probabilities_and_their_thresholds_are_right() {
    for_games(300, 0..=0, |game, project, direction, maximises| {
        let ([a, b], always) = (&game.labels, vec![true; game.states.len()]);
        let (not_a, not_b, neither): (_, _, Vec<_>) =
            (flipped(a), flipped(b), a.iter().zip(b).map(|(a, b)| !a && !b).collect());
        let paths = [
            (r#""a" U "b""#, until(a, b, false)),
            (r#"F "b""#, until(&always, b, false)),
            (r#"G "a""#, until(&always, &not_a, true)),
            (r#""a" W "b""#, until(&not_b, &neither, true)),
            (r#""b" R "a""#, until(&not_b, &not_a, true)),
        ];
        for (path, measure) in paths {
            let expected = game.value(maximises, measure);
            assert_value(project, &format!("P{direction}=? [ {path} ]"), &expected);
            let [met, missed] = if maximises { [">=", ">"] } else { ["<=", "<"] };
            let threshold = expected.exact().unwrap();
            assert!(
                project.holds(&format!(
                    "<<one>> P{met}{threshold} [ {path} ] & !<<one>> P{missed}{threshold} [ {path} ]"
                )),
                "{path}\n{}",
                project.text()
            );
        }
    });
}

#[test]
fn step_bounds_and_nested_operators_are_right() {
    for_games(150, -3..=5, |game, project, direction, maximises| {
        let [a, b] = &game.labels;
        let ones =
            |set: &[bool]| -> Vec<Rational> { set.iter().map(|&holds| u8::from(holds).into()).collect() };
        let within = |from: usize, to: usize| {
            (0..to).rev().fold(ones(b), |later, step| {
                let value = |(state, going_on)| {
                    if step >= from && b[state] {
                        Rational::ONE
                    } else if a[state] {
                        going_on
                    } else {
                        Rational::ZERO
                    }
                };
                game.step(maximises, false, &later).into_iter().enumerate().map(value).collect()
            })
        };
        for (from, to) in [(0, 0), (0, 3), (1, 1), (2, 4)] {
            assert_value(
                project,
                &format!(r#"P{direction}=? [ "a" U[{from},{to}] "b" ]"#),
                &Number::Exact(within(from, to).swap_remove(0)),
            );
        }
        let half = Rational::ONE / Rational::from(2);
        let inner: Vec<_> = within(0, 2).iter().map(|value| *value >= half).collect();
        let nested = format!(r#"P{direction}=? [ X <<one>> P{direction}>=0.5 [ "a" U<=2 "b" ] ]"#);
        assert_value(
            project,
            &nested,
            &Number::Exact(game.step(maximises, false, &ones(&inner)).swap_remove(0)),
        );
        let mut collected =
            (0..4).fold(vec![Rational::ZERO; a.len()], |later, _| game.step(maximises, true, &later));
        assert_value(project, &format!("R{direction}=? [ C<=4 ]"), &Number::Exact(collected.swap_remove(0)));
    });
}

#[test]
fn expected_rewards_are_right() {
    for_games(500, 0..=4, |game, project, direction, maximises| {
        let (b, never) = (&game.labels[1], vec![false; game.states.len()]);
        assert_value(
            project,
            &format!(r#"R{direction}=? [ F "b" ]"#),
            &game.value(maximises, |chain| chain.reward_until(b)),
        );
        assert_value(
            project,
            &format!(r#"R{direction}=? [ Fc "b" ]"#),
            &game.value(maximises, |chain| chain.total(b)),
        );
        assert_value(
            project,
            &format!("R{direction}=? [ C ]"),
            &game.value(maximises, |chain| chain.total(&never)),
        );
    });
}

#[test]
fn total_costs_are_right() {
    for_games(300, -4..=0, |game, project, direction, maximises| {
        assert_value(
            project,
            &format!(r#"R{direction}=? [ Fc "b" ]"#),
            &game.value(maximises, |chain| chain.total(&game.labels[1])),
        );
    });
}

#[test]
fn rewards_of_both_signs_are_right_or_refused() {
    let answered = std::cell::Cell::new(0);
    for_games(600, -4..=4, |game, project, direction, maximises| {
        let b = &game.labels[1];
        for operator in ["F", "Fc"] {
            let measure =
                |chain: &Chain| if operator == "F" { chain.reward_until(b) } else { chain.total(b) };
            let property = format!(r#"R{direction}=? [ {operator} "b" ]"#);
            project.options.exact = true;
            match project
                .run(&format!("<<one>> {property}"))
                .map(|mut report| report.results.remove(0).answer.value)
            {
                Err(error) => {
                    assert!(error.contains("undefined") || error.contains("not support"), "{error}")
                }
                // Going round a cycle ever more often before leaving takes memory, which the oracle lacks.
                Ok(Some(Datum::Real(Number::Float(f64::NEG_INFINITY)))) if operator == "F" => {}
                Ok(_) => {
                    assert_value(project, &property, &game.value(maximises, measure));
                    answered.set(answered.get() + 1);
                }
            }
        }
    });
    assert!(answered.get() > 1500);
}

#[test]
fn long_run_values_are_right() {
    for_games(300, -3..=5, |game, project, direction, maximises| {
        let share = game.value(maximises, |chain| chain.long_run(|state| game.labels[0][state].into()));
        assert_value(project, &format!(r#"S{direction}=? [ "a" ]"#), &share);
        assert_value(
            project,
            &format!("R{direction}=? [ S ]"),
            &game.value(maximises, |chain| chain.long_run(|state| chain.0[state].reward)),
        );
    });
}

#[test]
fn a_reward_that_needs_the_goal_is_what_a_long_horizon_gives() {
    for_games(150, 0..=2, |game, project, direction, maximises| {
        let Some(Datum::Real(value)) = project.answer(&format!(r#"<<one>> R{direction}=? [ F0 "b" ]"#)).value
        else {
            panic!("{}", project.text())
        };
        // By amount collected so far, with a cap that hardly any play meets if the value is small.
        const CAP: usize = 150;
        let mut values = vec![vec![0.0; game.states.len()]; CAP + 1];
        for so_far in (0..=CAP).rev() {
            for _ in 0..2000 {
                let before = values[so_far].clone();
                for (state, choices) in game.states.iter().enumerate() {
                    let worths = choices.iter().map(|choice| {
                        let after = &values[CAP.min(so_far + choice.reward as usize)];
                        choice
                            .outcomes
                            .iter()
                            .map(|(target, probability)| probability.to_f64_fast() * after[*target])
                            .sum::<f64>()
                    });
                    let best = worths.reduce(if maximises == (game.owners[state] == 0) {
                        f64::max
                    } else {
                        f64::min
                    });
                    values[so_far][state] = if game.labels[1][state] { so_far as f64 } else { best.unwrap() };
                }
                if before.iter().zip(&values[so_far]).all(|(a, b)| (a - b).abs() < 1e-9) {
                    break;
                }
            }
        }
        let (ours, capped) = (value.to_f64(), values[0][0]);
        let is_right = if ours < 3.0 {
            (ours - capped).abs() < 0.05 * ours + 1e-6
        } else {
            capped > 0.05 && capped < ours + 1e-4
        };
        assert!(is_right, "{direction}: {ours} against {capped}\n{}", project.text());
    });
}

#[test]
fn a_saved_strategy_achieves_the_value() {
    for_games(400, 0..=4, |game, project, direction, maximises| {
        let opposite = if maximises { "min" } else { "max" };
        let ([a, b], always) = (&game.labels, vec![true; game.states.len()]);
        let queries = [
            ("P", r#""a" U "b""#, game.value(maximises, until(a, b, false))),
            ("P", r#"G "a""#, game.value(maximises, until(&always, &flipped(a), true))),
            ("R", r#"F "b""#, game.value(maximises, |chain| chain.reward_until(b))),
            ("R", r#"Fc "b""#, game.value(maximises, |chain| chain.total(b))),
        ];
        for (operator, path, expected) in queries {
            (project.input.agents, project.options.strategy) = (None, Some(project.path("best.csv")));
            if let Err(error) = project.run(&format!("<<one>> {operator}{direction}=? [ {path} ]")) {
                assert!(error.contains("no strategy to save"), "{error}");
                continue;
            }
            project.input.agents =
                Some(project.write("agents.toml", "[[agents]]\nplayer = 'one'\npolicy = 'best.csv'"));
            project.options.strategy = None;
            project.encloses(&format!("{operator}{opposite}=? [ {path} ]"), &expected);
        }
    });
}

#[test]
fn the_methods_for_large_components_enclose_the_exact_values() {
    for seed in seeds(12) {
        let (players, has_traps) = (seed as usize % 3, seed % 2 == 0);
        let mut project =
            Project::new(&Game::corridor(&mut Rng::with_seed(seed), players, has_traps).prism());
        let queries = [
            ("P", r#"F "b""#),
            ("P", r#"G !"b""#),
            ("R", "C"),
            ("R", r#"F "b""#),
            ("R", "S"),
            ("S", r#""a""#),
        ];
        for ((operator, path), direction) in
            queries.into_iter().zip(["max", "min"].into_iter().cycle().skip(seed as usize / 6))
        {
            let property = format!("<<one>> {operator}{direction}=? [ {path} ]");
            project.options.exact = true;
            let Some(Datum::Real(exact)) = project.answer(&property).value else { panic!("{property}") };
            project.options.exact = false;
            project.encloses(&property, &exact);
        }
    }
}
