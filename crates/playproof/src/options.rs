use std::path::PathBuf;

use playproof_base::Budget;

/// What to check.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The extension picks the language.
    pub model: PathBuf,
    pub property_file: Option<PathBuf>,
    /// These come after those of the file.
    pub properties: Vec<String>,
    /// Values for open constants, each such as `N=3` or `N=3,p=0.5`.
    pub constants: Vec<String>,
    /// An `agents.toml`.
    pub agents: Option<PathBuf>,
}

/// How to check it.
#[derive(Clone, Debug)]
pub struct Options {
    /// All cores by default. No answer depends on it.
    pub threads: Option<usize>,
    /// By default, any time and nine tenths of the memory that is free.
    pub budget: Budget,
    /// Compute in rational numbers.
    pub exact: bool,
    /// How many of the likeliest plays to give with each probability.
    pub plays: usize,
    /// A seat (a player's name, or a value of the turn), and how many of its agent's blunders to give.
    pub blunders: Option<(String, usize)>,
    /// Where to save the optimal strategy for the only property.
    pub strategy: Option<PathBuf>,
    #[doc(hidden)]
    pub tuning: Tuning,
}

impl Default for Options {
    fn default() -> Self {
        let budget = Budget::new(None, default_memory());
        Self {
            threads: None,
            budget,
            exact: false,
            plays: 0,
            blunders: None,
            strategy: None,
            tuning: Tuning::default(),
        }
    }
}

/// Settings on which no answer depends. Tests vary them to show that.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub batch: Option<usize>,
    pub compile_after: Option<usize>,
}

/// What a built model is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Storm's explicit format.
    Drn,
    /// Graphviz.
    Dot,
}

/// Nine tenths of the memory that is available now, within any container's limit.
fn default_memory() -> Option<usize> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let contained =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    usize::try_from(system.available_memory().min(contained) / 10 * 9).ok().filter(|&bytes| bytes > 0)
}
