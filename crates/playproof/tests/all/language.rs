use crate::support::Project;

fn module(body: &str) -> Project {
    Project::new(&format!("dtmc\nmodule m\nx : [0..3];\n{body}\nendmodule"))
}

#[test]
fn modules_synchronise_and_can_be_renamed() {
    let project = Project::new(
        "dtmc const double p = 1/4; const N = 2; global rounds : [0..N]; formula done = a;
         module one a : bool; [flip] !done -> p : (a'=true) + 1-p : true; endmodule
         module two = one [a=b] endmodule
         module clock [] (a | b) & rounds<N -> (rounds'=rounds+1); endmodule",
    );
    project.gives("P=? [ X a & b ]", "1/16");
    project.gives("P=? [ F a & b & rounds=N ]", "1/7");
}

#[test]
fn every_function_has_its_value() {
    let cases = [
        ("mod(-1,4)", "3"),
        ("floor(-0.5)", "-1"),
        ("ceil(7/2)", "4"),
        ("round(-1.5)", "-1"),
        ("pow(2,10)", "1024"),
        ("log(8,2)", "3"),
        ("func(max,1,5,2)", "5"),
        ("0.1+0.2", "0.3"),
        ("false ? 1/0 : 2", "2"),
    ];
    let project = module("");
    cases.iter().for_each(|(expression, value)| project.gives(expression, value));
}

#[test]
fn a_model_error_comes_with_the_play_that_reaches_it() {
    let up = "[up] x<2 -> (x'=x+1);";
    let cases = [
        ("[] x=2 -> (x'=x+2);", "out of its range [0..3]"),
        ("[] x=2 -> 0.5 : (x'=0) + 0.6 : true;", "sum to 1.1"),
        ("[] x=2 -> -0.5 : (x'=0) + 1.5 : true;", "negative"),
        ("[] 1/(x-2)>0 -> true;", "division by zero"),
        ("[] x*4611686018427387904<0 -> true;", "overflow"),
    ];
    for (command, cause) in cases {
        module(&format!("{up}\n{command}"))
            .refuses("P=? [ F false ]", &[cause, "model.prism:5:", "2  [up]   x=2"]);
    }
}

#[test]
fn what_is_never_run_is_no_error() {
    module("[] x=0 -> 0 : (x'=9) + x : (x'=-1) + 1 : (x'=1); [] x=3 -> 7 : true; [] x>0 & 1/x>2 -> true;")
        .gives("P=? [ F x=1 ]", "1");
}

#[test]
fn probabilities_that_nearly_sum_to_one_are_normalised() {
    module("[] x=0 -> 0.333333 : (x'=1) + 0.333333 : (x'=2) + 0.333333 : (x'=3);")
        .gives("P=? [ X x=1 ]", "1/3");
}

#[test]
fn mistakes_in_the_text_are_named() {
    module("health : bool; [] helth -> true;").refuses("true", &["did you mean `health`"]);
    module("[] x=0 && x=1 -> true;").refuses("true", &["write `&`"]);
    module("[] x -> true;").refuses("true", &["boolean"]);
    Project::new("ctmc module m x : bool; endmodule").refuses("true", &["ctmc"]);
    Project::new("dtmc const N; module m x : [0..N]; endmodule").refuses("true", &["`N`", "--const"]);
    Project::new("dtmc formula f = g; formula g = f; module m x : bool; [] f -> true; endmodule")
        .refuses("true", &["itself"]);
    Project::new("dtmc formula f = x; module m x : bool; endmodule module n = m [x=y, f=g] endmodule")
        .refuses("true", &["formula"]);
}

#[test]
fn a_game_must_be_turn_based_and_its_choices_owned() {
    let game = |players: &str| {
        Project::new(&format!(
            "smg {players} module m x : bool; [a] !x -> (x'=true); [b] !x -> true; endmodule"
        ))
    };
    game("player p [a] endplayer player q [b] endplayer").refuses("Pmax=? [ F x ]", &["both `p` and `q`"]);
    game("player p [a] endplayer").refuses("Pmax=? [ F x ]", &["no player owns the action `b`"]);
}

#[test]
fn deep_and_doubling_expressions_are_answered_or_refused_quickly() {
    module(&format!("[] {}x=0{} -> true;", "(".repeat(100_000), ")".repeat(100_000)))
        .refuses("true", &["deep"]);
    let chain: String = (0..3000).map(|case| format!("x={case} ? {} : ", (case + 1) % 4)).collect();
    module(&format!("[] true -> (x'={chain}0);")).gives("P=? [ F x=3 ]", "1");
    let doubling: String =
        (0..200).map(|level| format!("formula f{} = max(f{level}, f{level}-1);", level + 1)).collect();
    Project::new(&format!(
        "dtmc formula f0 = x; {doubling} module m x : [0..3]; [] f200<3 -> (x'=x+1); endmodule"
    ))
    .gives("P=? [ F x=3 ]", "1");
}

#[test]
fn no_damaged_model_or_property_causes_a_panic() {
    let model = "smg const N=2; const double p=.5; global g:bool; formula f=min(x,N)/2; label \"l\"=f>0; player a m,[go] endplayer
        module m x:[0..N] init 1; [go] x<N -> p:(x'=x+1)+1-p:(x'=mod(x-1,N)); [] x=N -> (g'=!g); endmodule rewards \"r\" [go] g:f; endrewards";
    let property = "\"n\": <<a>> R{\"r\"}max=? [ F \"l\" ]; filter(avg, Pmin=? [ g U<=3 (X G x=1) ], E [ F g ]); Smax=? [ g {\"init\"}{max} ]";
    let (mut random, mut refused) = (fastrand::Rng::with_seed(0), 0);
    let damage = |text: &str, random: &mut fastrand::Rng| {
        let (at, from) = (random.usize(..text.len() - 3), random.usize(..text.len() - 8));
        let inserted =
            [&text[from..from + random.usize(..8)], "", "é", "99999999999999999999", "-1", "\"", "\0"]
                [random.usize(..7)];
        format!("{}{inserted}{}", &text[..at], &text[at + random.usize(..3)..])
    };
    assert!(Project::new(model).run(property).is_ok());
    for _ in crate::support::seeds(1000) {
        refused += usize::from(Project::new(&damage(model, &mut random)).run(property).is_err());
        refused += usize::from(Project::new(model).run(&damage(property, &mut random)).is_err());
    }
    assert!(refused > 1000);
}
