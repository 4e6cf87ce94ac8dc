use playproof::Format;

use crate::support::Project;

/// The safe road wins with 0.9 and the risky one with 0.5. A detour comes back to the fork.
const FORK: &str = "mdp module m s : [0..3];
    [start] s=0 -> 0.8 : (s'=1) + 0.2 : (s'=3);
    [safe] s=1 -> 0.9 : (s'=2) + 0.1 : (s'=3);
    [risky] s=1 -> 0.25 : (s'=2) + 0.25 : (s'=3) + 0.5 : (s'=1); endmodule
    label \"won\" = s=2; rewards \"toll\" [safe] true : 1/3; s=1 : 2; endrewards";

#[test]
fn the_likeliest_plays_come_in_order_with_named_moves() {
    let mut project = Project::new(FORK);
    project.options.plays = 3;
    let plays = |property| -> Vec<_> {
        let moves = |play: &playproof::Play| {
            play.trace.steps.iter().filter_map(|step| step.action.clone()).collect::<Vec<_>>().join(" ")
        };
        project
            .answer(property)
            .plays
            .iter()
            .map(|play| format!("{:.3} {}", play.probability, moves(play)))
            .collect()
    };
    assert_eq!(plays(r#"Pmax=? [ F "won" ]"#), ["0.720 start safe"]);
    assert_eq!(
        plays(r#"Pmin=? [ F "won" ]"#),
        ["0.200 start risky", "0.100 start risky risky", "0.050 start risky risky risky"]
    );
}

#[test]
fn the_costs_of_the_blunders_add_up_to_what_the_agent_gives_away() {
    let mut project = Project::new(FORK).agents("[[agents]]\npolicy = 'table.csv'");
    project.write("table.csv", "s,action\n1,risky");
    project.options.blunders = Some(("0".into(), 5));
    let blunders = project.answer(r#"P=? [ F "won" ]"#).blunders;
    let [blunder] = &blunders[..] else { panic!("{blunders:?}") };
    assert_eq!(
        (blunder.state.to_string(), &*blunder.played, &*blunder.best),
        ("s=1".into(), "risky", "safe")
    );
    assert!((blunder.visits - 1.6).abs() < 1e-6 && (blunder.cost() - (0.72 - 0.4)).abs() < 1e-6);
    assert!(project.answer(r#"Pmin=? [ F "won" ]"#).blunders.is_empty());
}

#[test]
fn a_strategy_is_saved_with_its_format_and_never_over_an_input() {
    let mut project = Project::new(FORK);
    project.options.strategy = Some(project.path("best.csv"));
    project.gives(r#"Pmax=? [ F "won" ]"#, "0.72");
    project.refuses(r#"Pmax=? [ F<=3 "won" ]"#, &["no memory"]);
    assert_eq!(std::fs::read_to_string(project.path("best.csv")).unwrap(), "s,action,format\n1,safe,1\n");
    project.options.strategy = Some(project.input.model.clone());
    project.refuses(r#"Pmax=? [ F "won" ]"#, &["not overwritten"]);
    assert_eq!(project.text(), FORK);
}

#[test]
fn exports_have_the_states_labels_rewards_and_exact_probabilities() {
    let project = Project::new(FORK);
    let (drn, dot) = (project.exported(Format::Drn).unwrap(), project.exported(Format::Dot).unwrap());
    assert!(
        drn.contains("@type: MDP")
            && drn.contains("state 1 [2]\n//[s=1]\n\taction safe [1/3]\n\t\t2 : 1/10\n\t\t3 : 9/10\n"),
        "{drn}"
    );
    assert!(
        dot.contains(r#"s3 [label="s=2\ndeadlock, won"]"#) && dot.contains(r#"c1_0 -> s3 [label="9/10"]"#),
        "{dot}"
    );
}
