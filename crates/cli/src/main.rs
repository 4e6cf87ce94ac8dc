//! The `playproof` command: a thin layer over the library.

mod arguments;
mod progress;

use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use playproof::{Budget, Failure, Input, Options, Status};

use arguments::{Arguments, Check, Command, Common, Format};
use progress::watched;

fn main() -> ExitCode {
    // Left alone, glibc keeps freed arrays of up to 32 MiB, and they count against the memory budget.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
    let (output, mut status) = run(Arguments::parse().command).unwrap_or_else(|failure| {
        let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        complain(&failure.render(colour));
        (String::new(), failure.status())
    });
    let mut stdout = std::io::stdout().lock();
    if let Err(error) = stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        complain(&format!("error: cannot write the results: {error}"));
        status = Status::BadInput;
    }
    status.exit_code().into()
}

fn complain(message: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(std::io::stderr(), "{message}");
}

fn run(command: Command) -> Result<(String, Status), Failure> {
    match command {
        Command::Check(check) => run_check(check),
        Command::Stats { common, json } => {
            let (input, options) = prepare(common);
            let stats = watched(&options.budget, || playproof::stats(&input, &options))?;
            Ok((if json { format!("{}\n", stats.to_json()) } else { stats.to_string() }, stats.status()))
        }
        Command::Export { common, to, output } => {
            let (input, options) = prepare(common);
            let format = match to {
                Format::Drn => playproof::Format::Drn,
                Format::Dot => playproof::Format::Dot,
            };
            watched(&options.budget, || playproof::export(&input, &options, format, output.as_deref()))?;
            Ok((String::new(), Status::Passed))
        }
    }
}

fn run_check(check: Check) -> Result<(String, Status), Failure> {
    let (input, options) = prepare(check.common);
    let input = Input { property_file: check.property_file, properties: check.properties, ..input };
    let blunders = check.blunders.map(|seat| (seat, check.top as usize));
    let options = Options {
        exact: check.exact,
        plays: check.plays.into(),
        blunders,
        strategy: check.save_strategy,
        ..options
    };
    let sweep = watched(&options.budget, || playproof::sweep(&input, &options))?;
    let output = match (check.json, check.csv) {
        (true, _) => format!("{}\n", sweep.to_json()),
        (_, true) => sweep.to_csv(),
        _ => sweep.to_string(),
    };
    Ok((output, sweep.status()))
}

/// Also starts the clock, and makes Ctrl-C stop the run: gently at first, and at once the second time.
fn prepare(common: Common) -> (Input, Options) {
    let usual = Options::default();
    let budget = Budget::new(common.timeout, common.memory.or(usual.budget.memory_limit()));
    let shared = budget.clone();
    let interrupt = move || {
        if shared.is_cancelled() {
            std::process::exit(Status::Undecided.exit_code().into())
        } else {
            shared.cancel()
        }
    };
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(interrupt);
    let input =
        Input { model: common.model, constants: common.constants, agents: common.agents, ..Input::default() };
    (input, Options { threads: common.threads.map(usize::from), budget, ..usual })
}
