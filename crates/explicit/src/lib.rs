//! The explicit engine. `explore` builds the states that the agents can reach, `check` answers
//! properties on them, and `explain` says how an answer comes about.

mod check;
mod explain;
mod explore;
mod export;
mod space;

pub use check::{Checker, cut_for};
pub use explain::Strategy;
pub use explore::{Cut, Exploration, explore};
pub use export::{write_dot, write_drn};
pub use space::Space;
