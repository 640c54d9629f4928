//! Standard error: messages, and the progress of whatever takes long.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

/// Shorter work is over before anyone wonders.
const QUIET: Duration = Duration::from_secs(1);
const BETWEEN_FRAMES: Duration = Duration::from_millis(100);
/// A log gets a line now and then in place of a bar.
const FIRST_LINE: Duration = Duration::from_secs(2);
const BETWEEN_LINES: Duration = Duration::from_secs(15);
const BAR_LENGTH: f64 = 1000.0;

static BAR: LazyLock<ProgressBar> = LazyLock::new(|| ProgressBar::hidden().with_message("working"));

/// A message may quote a file, whose control characters must not reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Prints a line. If nobody reads any more, the work still goes on.
pub fn say(line: impl AsRef<str>) {
    BAR.suspend(|| drop(writeln!(io::stderr(), "{}", printable(line.as_ref()))));
}

/// Says what the command is doing, and the share of it that is done where that is known.
pub fn doing(what: impl Into<String>, fraction: Option<f64>) {
    BAR.set_length(fraction.map_or(0, |_| BAR_LENGTH as u64));
    BAR.set_position((BAR_LENGTH * fraction.unwrap_or(0.0)) as u64);
    BAR.set_message(what.into());
}

/// Shows that from another thread, so that no phase is ever silent.
pub fn show_progress() {
    LazyLock::force(&BAR);
    thread::spawn(|| {
        let is_terminal = io::stderr().is_terminal();
        thread::sleep(if is_terminal { QUIET } else { FIRST_LINE });
        if is_terminal {
            BAR.set_draw_target(ProgressDrawTarget::stderr());
        }
        while !BAR.is_finished() {
            if is_terminal {
                let template = if BAR.length() > Some(0) {
                    "{bar:24} {elapsed:>4} {wide_msg}"
                } else {
                    "{spinner} {elapsed:>4} {wide_msg}"
                };
                BAR.set_style(ProgressStyle::with_template(template).expect("the templates are fixed"));
                BAR.tick();
            } else {
                say(format!("progress: {} s, {}", BAR.elapsed().as_secs(), BAR.message()));
            }
            thread::sleep(if is_terminal { BETWEEN_FRAMES } else { BETWEEN_LINES });
        }
    });
}

pub fn end_progress() {
    BAR.finish_and_clear();
}

/// Writes results. On a terminal they show progress themselves, and the bar would cut into them.
pub fn without_progress<T>(write: impl FnOnce() -> T) -> T {
    if io::stdout().is_terminal() {
        end_progress();
    }
    write()
}
