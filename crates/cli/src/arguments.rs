use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// A model checker for multiplayer games and the agents that play them.
#[derive(Parser)]
#[command(name = "playproof", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

const EXIT_CODES: &str =
    "Exit codes: 0 all is well, 1 a property is false, 2 bad input, 3 something is undecided.";

#[derive(Subcommand)]
pub enum Command {
    /// Answer properties about a model
    #[command(after_help = EXIT_CODES)]
    Check(Check),
    /// Count the reachable states
    Stats {
        #[command(flatten)]
        common: Common,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Write the reachable states and their transitions
    Export {
        #[command(flatten)]
        common: Common,
        #[arg(long, value_name = "FORMAT")]
        to: Format,
        /// The file to write [default: standard output]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Common {
    /// A PRISM model (.prism, .pm or .nm)
    pub model: PathBuf,
    /// Values for open constants, such as N=3,p=0.5. For `check`, N=5:5:50 sweeps a range
    #[arg(long = "const", value_name = "NAME=VALUE")]
    pub constants: Vec<String>,
    /// Who sits in which seat
    #[arg(long, value_name = "agents.toml")]
    pub agents: Option<PathBuf>,
    /// No answer depends on this [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop after this long, and say what is known
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop before using more, such as 8G or 500M [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<usize>,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub common: Common,
    /// A file of properties
    pub property_file: Option<PathBuf>,
    /// A property, such as 'P=? [ F "won" ]'. May be repeated
    #[arg(short, long = "property", value_name = "PROPERTY", allow_hyphen_values = true)]
    pub properties: Vec<String>,
    #[arg(long, default_value = "auto")]
    pub engine: Engine,
    /// Compute in rational numbers, and print those
    #[arg(long)]
    pub exact: bool,
    /// Show the N likeliest plays behind each probability
    #[arg(long, value_name = "N", default_value = "0", hide_default_value = true, value_parser = clap::value_parser!(u16).range(..=10_000))]
    pub plays: u16,
    /// Show the costliest blunders of the agent in this seat: a player's name, or a value of the turn
    #[arg(long, value_name = "SEAT", allow_negative_numbers = true)]
    pub blunders: Option<String>,
    /// How many blunders to show
    #[arg(long, value_name = "N", default_value = "5", requires = "blunders", value_parser = clap::value_parser!(u32).range(1..))]
    pub top: u32,
    /// Save the free seats' optimal strategy, as a table that agents.toml can load
    #[arg(long, value_name = "FILE.csv")]
    pub save_strategy: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print the values as CSV, one row for each value of the swept constants
    #[arg(long, conflicts_with_all = ["json", "plays", "blunders"])]
    pub csv: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    Auto,
    Explicit,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// Storm's explicit format
    Drn,
    /// Graphviz
    Dot,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| "give a positive number of seconds".into())
}

fn bytes(text: &str) -> Result<usize, String> {
    let size =
        parse_size::Config::new().with_binary().parse_size(text).ok().and_then(|size| size.try_into().ok());
    size.filter(|&size| size >= 1 << 20).ok_or_else(|| "give a size with its unit, such as 8G or 500M".into())
}
