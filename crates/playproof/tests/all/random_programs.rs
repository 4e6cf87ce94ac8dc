//! Random programs: compiled code against the plain interpreter, and one schedule against another.

use std::collections::BTreeSet;

use fastrand::Rng;
use playproof::{Format, Number, Tuning};
use playproof_base::Sources;
use playproof_model::{Initial, Interpreter, Model};
use playproof_prism::{Program, Text};

use crate::support::{Project, onnx, seeds};

const VARIABLES: [&str; 4] = ["x", "y", "z", "w"];

fn int(random: &mut Rng, depth: u32) -> String {
    let Some(less) = depth.checked_sub(1) else {
        return if random.bool() {
            format!("({})", random.i8(-2..5))
        } else {
            VARIABLES[random.usize(..4)].into()
        };
    };
    let (depth_of_b, kind) = (random.u32(..depth), random.u8(..32));
    let (a, b) = (int(random, less), int(random, depth_of_b));
    match kind {
        0 => format!("mod({a},{b})"),
        1 => format!("floor({a}/{b})"),
        2 => format!("({a}*3074457345618258603)"),
        3..6 => format!("pow({a},mod({b},3))"),
        6..9 => format!("({b}>0 ? mod({a},{b}) : ceil({a}/3))"),
        9..12 => format!("round(({} ? {a}/2 : 0.3)*{b})", boolean(random, less)),
        12..16 => format!("({} ? {a} : {b})", boolean(random, less)),
        16..20 => format!("{}({a},{b})", ["min", "max"][random.usize(..2)]),
        _ => format!("({a}{}{b})", ["+", "-", "*"][random.usize(..3)]),
    }
}

fn boolean(random: &mut Rng, depth: u32) -> String {
    let relation = ["=", "!=", "<", "<=", ">", ">="][random.usize(..6)];
    match (random.u8(..8), depth.checked_sub(1)) {
        (0, _) => "flag".into(),
        (1, Some(less)) => format!("({}/4{relation}{})", int(random, less), int(random, 0)),
        (2, Some(less)) => format!("!({})", boolean(random, less)),
        (3..6, Some(less)) => format!(
            "({}{}{})",
            boolean(random, less),
            ["&", "|", "=>", "<=>"][random.usize(..4)],
            boolean(random, less)
        ),
        (_, less) => format!("({}{relation}{})", int(random, less.unwrap_or(0)), int(random, 0)),
    }
}

fn program(random: &mut Rng) -> String {
    // The unbounded integers push the state into a second word.
    let modules = [
        ("x", "x : [0..3]; wide : int; wider : int init -7;"),
        ("y", "y : [-2..1] init 0; flag : bool;"),
        ("z", "z : [0..3]; w : [2..2];"),
    ];
    let mut text = String::from("dtmc\n");
    for (own, declarations) in modules {
        text += &format!("module m{own} {declarations}\n");
        for _ in 0..random.usize(1..8) {
            let update = |random: &mut Rng| match (own, random.u8(..40)) {
                (_, 0) => format!("({own}'={})", int(random, 1)),
                ("y", _) => format!("(y'=mod({},4)-2) & (flag'={})", int(random, 2), boolean(random, 1)),
                ("x", 1..8) => format!("(wider'=-7-mod({},2))", int(random, 1)),
                _ => format!("({own}'=max(0,min(3,{})))", int(random, 2)),
            };
            let test = if random.bool() { format!("x={} & ", random.u8(..4)) } else { String::new() };
            let (chance, label) = (
                ["1", "0.25", "x/3", "(flag ? 0 : 0.5)"][random.usize(..4)],
                ["", "", "go", "stop"][random.usize(..4)],
            );
            text += &format!(
                "[{label}] {test}{} -> {chance} : {} + 1-{chance} : {};\n",
                boolean(random, 2),
                update(random),
                update(random)
            );
        }
        text += "endmodule\n";
    }
    text
}

fn outcomes(interpreter: &mut Interpreter, state: &[i64]) -> Option<Vec<(Number, Vec<i64>)>> {
    interpreter.enter(state);
    let moves = interpreter.moves(|_| true).ok()?;
    let share = Number::ratio(1, moves.len().max(1));
    let all: Vec<_> = moves
        .into_iter()
        .flat_map(|step| step.outcomes)
        .map(|(probability, next)| (&probability * &share, next))
        .collect();
    Some(if all.is_empty() { vec![(Number::ONE, state.to_vec())] } else { all })
}

/// The number of states, and the chance of `x=z` after two steps. `None` if a state has a fault.
fn by_interpreter(model: &Model) -> Option<(usize, Number)> {
    let (Initial::State(start), mut interpreter) = (&model.initial, Interpreter::new(model)) else {
        unreachable!()
    };
    let (mut seen, mut stack) = (BTreeSet::from([start.clone()]), vec![start.clone()]);
    while let Some(state) = stack.pop() {
        stack.extend(
            outcomes(&mut interpreter, &state)?
                .into_iter()
                .map(|outcome| outcome.1)
                .filter(|next| seen.insert(next.clone())),
        );
    }
    let mut chance = Number::ZERO;
    for (first, middle) in outcomes(&mut interpreter, start)? {
        for (second, _) in outcomes(&mut interpreter, &middle)?.iter().filter(|(_, end)| end[0] == end[5]) {
            chance = &chance + &(&first * second);
        }
    }
    Some((seen.len(), chance))
}

#[test]
fn compiled_code_agrees_with_the_interpreter_faults_included() {
    let mut sound = 0;
    for seed in seeds(300) {
        let (text, mut sources) = (program(&mut Rng::with_seed(seed)), Sources::default());
        let (mut project, source) = (Project::new(&text), sources.add("model", &text));
        let expected = by_interpreter(
            &Program::new(Text { text: &text, span: sources.whole(source) }, &[], &[]).unwrap().model,
        );
        let built = [usize::MAX, 0].map(|after| {
            project.options.tuning.compile_after = Some(after);
            project.exported(Format::Drn)
        });
        assert_eq!(built[0], built[1], "{text}");
        match (expected, &built[1]) {
            (Some((states, chance)), Ok(drn)) => {
                assert_eq!(drn.matches("\nstate ").count(), states, "{text}");
                project.encloses("P=? [ F=2 x=z ]", &chance);
                sound += 1;
            }
            (None, Err(error)) => assert!(!error.contains("internal"), "{error}"),
            _ => panic!("only one of them finds a fault in\n{text}"),
        }
    }
    assert!(sound > 50);
}

const ARENA: &str = "mdp module arena turn : [0..2]; x : [0..15] init 7; y : [0..15] init 7; gold : [0..3];
    [left] x>0 -> 0.6:(x'=x-1)&(turn'=mod(turn+1,3)) + 0.2:(y'=mod(y+3,16)) + 0.2:(x'=mod(x+5,16));
    [right] x<15 -> 0.7:(x'=x+1)&(turn'=mod(turn+1,3)) + 0.3:(y'=mod(y+x,16));
    [dig] gold<3 -> y/40:(gold'=gold+1) + 1-y/40:(y'=mod(y+1,16))&(turn'=mod(turn+1,3));
    endmodule rewards true : 1+gold; endrewards";

#[test]
fn threads_and_batch_sizes_change_nothing() {
    for seed in seeds(2) {
        let mut random = Rng::with_seed(seed);
        let mut project = Project::new(ARENA).agents(
            "turn = 'turn'\nfeatures = ['x/8-1', 'y-7', 'gold=0']\nactions = ['left', 'right', 'dig']\nillegal = 'mask'\n\
             [[agents]]\nturn = 0\npolicy = 'net.onnx'\n[[agents]]\nturn = 1\npolicy = 'net.onnx'\nchoose = 'sample'",
        );
        let mut matrix =
            |rows, columns| (0..rows).map(|_| (0..columns).map(|_| random.f32() - 0.5).collect()).collect();
        project.write(
            "net.onnx",
            onnx(&[
                ("MatMul", matrix(3, 20)),
                ("Add", matrix(1, 20)),
                ("Relu", vec![]),
                ("MatMul", matrix(20, 3)),
            ]),
        );
        let properties = "Pmin=? [ x>1 U gold=1 ]; Rmin=? [ F gold=1 ]; Pmax>0.5 [ F<=9 y=0 ]; E [ G F x=3 ]";
        let mut runs = [(1, 1536), (2, 1), (2, 7), (2, 49), (8, 2), (8, 100), (8, 1536)].into_iter().map(
            |(threads, batch)| {
                (project.options.threads, project.options.tuning) =
                    (Some(threads), Tuning { batch: Some(batch), compile_after: Some(batch) });
                (project.exported(Format::Drn).unwrap(), project.run(properties).unwrap().to_json())
            },
        );
        let first = runs.next().unwrap();
        assert!(first.1["states"].as_u64() > Some(2000));
        assert!(runs.all(|run| run == first));
    }
}
