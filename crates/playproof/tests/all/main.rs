//! The library as its users call it. One binary, because each would link the whole engine again.

mod agents;
mod budgets;
mod explanations;
mod language;
mod numerics;
mod oracle;
mod properties;
mod random_ltl;
mod random_models;
mod random_programs;
mod support;
