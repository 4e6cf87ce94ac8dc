//! A model checker for multiplayer games and the agents that play them.
//!
//! ```
//! use playproof::{Datum, Input, Options};
//!
//! let input = Input {
//!     model: "../../examples/tictactoe/tictactoe.prism".into(),
//!     constants: vec!["SLIP=0.1".into()],
//!     agents: Some("../../examples/tictactoe/agents.toml".into()),
//!     properties: vec![r#"P>=1 [ F "over" ]"#.into()],
//!     ..Input::default()
//! };
//! let report = playproof::check(&input, &Options::default()).unwrap();
//! assert_eq!(report.results[0].answer.value, Some(Datum::Bool(true)));
//! ```

mod files;
mod json;
mod load;
mod options;
mod report;
mod run;
mod sweep;
mod text;

pub use options::{Format, Input, Options, Tuning};
pub use playproof_base::{
    Answer, Blunder, Bounds, Budget, Datum, Exhausted, Number, Play, Progress, Rational, Scalar, Step, Trace,
    Valuation, counted,
};
pub use report::{Failure, Outcome, Report, Stats, Status};
pub use run::{check, export, stats};
pub use sweep::{Sweep, sweep};
