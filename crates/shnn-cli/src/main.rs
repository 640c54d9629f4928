//! The `shnn` command: arguments, files and messages.

mod commands;
mod console;
mod failure;
mod files;
mod formula;
mod image;
mod interrupt;
mod output;
mod reproduce;
mod sources;

use clap::{CommandFactory, Parser};
use commands::{correct, data, devices, energy, eval, import, plot, rollout, train};
use failure::Failure;
use std::process::ExitCode;

/// The system's allocator returns each freed tile to the kernel, which costs 40% of an epoch.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = r#"Examples:
  shnn train pendulum -o pendulum.safetensors
  shnn train swing.csv --q "atan2(x, -y)"
  shnn eval pendulum.safetensors
  shnn rollout pendulum.safetensors --from 0,2.5 --duration 100
  shnn plot pendulum.safetensors --view level-sets -o levels.png
  shnn reproduce -o paper"#;

/// Learn a Hamiltonian from snapshots of motion
#[derive(Parser)]
#[command(name = "shnn", version, after_help = EXAMPLES)]
enum Command {
    /// Train a model on a built-in system, a formula or measured data
    Train(Box<train::Args>),
    /// Measure a model: losses, the error of H at each order, and orbits
    Eval(eval::Args),
    /// Print H and its field at the points of a table
    Energy(energy::Args),
    /// Print an orbit of a model
    Rollout(rollout::Args),
    /// Bake the correction into a plain network
    Correct(correct::Args),
    /// Write pairs of snapshots of a built-in system or a formula
    Data(data::Args),
    /// Draw a figure of a model, as SVG or PNG
    Plot(plot::Args),
    /// Regenerate the paper's figures, and compare the results
    Reproduce(reproduce::Args),
    /// Convert a PyTorch checkpoint to a model file
    Import(import::Args),
    /// List the devices that can train, or check each against the CPU
    Devices(devices::Args),
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[cfg(feature = "gpu")]
fn keep_drivers_quiet() {
    shnn::gpu::keep_driver_panics_quiet();
    // With no desktop, Mesa's layer for choosing a display's GPU prints lines that begin "error:".
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT"].iter().all(|name| std::env::var_os(name).is_none()) {
        #[allow(unsafe_code, reason = "no other thread has been started yet")]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1")
        };
    }
}

fn main() -> ExitCode {
    #[cfg(feature = "gpu")]
    keep_drivers_quiet();
    let command = Command::parse();
    interrupt::catch();
    console::show_progress();
    let result = match command {
        Command::Train(args) => train::run(*args),
        Command::Eval(args) => eval::run(args),
        Command::Energy(args) => energy::run(args),
        Command::Rollout(args) => rollout::run(args),
        Command::Correct(args) => correct::run(args),
        Command::Data(args) => data::run(args),
        Command::Plot(args) => plot::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Import(args) => import::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "shnn", &mut script);
            files::print(|out| out.write_all(&script))
        }
    };
    console::end_progress();
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
