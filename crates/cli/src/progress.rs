//! The live line on standard error.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use playproof::{Budget, Progress};

const REFRESH: Duration = Duration::from_millis(200);

/// Shows how `work` is getting on, if a person is watching.
pub fn watched<T>(budget: &Budget, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
            let (line, mut before) = (ProgressBar::new_spinner().with_style(style), Progress::default());
            while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                let now = budget.progress();
                line.set_message(describe(now, before));
                line.tick();
                before = now;
            }
            line.finish_and_clear();
        });
        let _running = running;
        work()
    })
}

fn describe(now: Progress, before: Progress) -> String {
    let rate = now.states.saturating_sub(before.states) as f64 / (now.elapsed - before.elapsed).as_secs_f64();
    let rate = if now.stage == "exploring" {
        format!(", {} a second", HumanCount(rate as u64))
    } else {
        String::new()
    };
    format!(
        "{}: {} states{rate}, {}, {} s",
        now.stage,
        HumanCount(now.states as u64),
        HumanBytes(now.memory as u64),
        now.elapsed.as_secs()
    )
}
