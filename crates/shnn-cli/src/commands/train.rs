use super::describe_order;
use crate::failure::{Failure, Outcome, printable, warn};
use crate::files::{self, Output};
use crate::sources::{self, ColumnArgs, FormulaArgs};
use indicatif::{ProgressBar, ProgressStyle};
use shnn::{Ending, Job, Model, Settings, Source, Trained};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

const BAR_LENGTH: f64 = 1000.0;
const EXAMPLES: &str = r#"Examples:
  shnn train pendulum --h 0.8 --scheme symplectic-euler
  shnn train double-pendulum --time-limit 10 -o double.safetensors
  shnn train --resume double.safetensors -o double.safetensors
  shnn train --hamiltonian "p^2/2 + q^4/4 - q^2/2" --region -2:2
  shnn train run1.csv run2.csv --t time --q theta --p omega --angles theta
  shnn train video.csv --q "atan2(x, -y)""#;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// A built-in system (spring, pendulum, double-pendulum, henon-heiles, kepler, fput), or tables of trajectories or pairs
    #[arg(required_unless_present_any = ["resume", "hamiltonian"])]
    source: Vec<PathBuf>,
    /// The model file to write (default: a new file named after the source)
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Go on from the weights of this model, with its settings
    #[arg(long, value_name = "MODEL")]
    resume: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    formula: FormulaArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: Args) -> Outcome {
    args.settings.check()?;
    let resumed = args.resume.as_deref().map(files::read_model).transpose()?;
    let simulated = match args.formula.source(&args.settings.angles)? {
        None if args.source.is_empty() => Some(recorded_source(resumed.as_ref())?),
        formula => formula,
    };
    let (name, data) = match &simulated {
        Some(Source::System(system)) => (system.to_string().into(), system.to_string()),
        Some(Source::Formula(formula, _)) => ("hamiltonian".into(), formula.text().into()),
        _ => (
            args.source[0].clone(),
            args.source.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "),
        ),
    };
    let path = args.output.unwrap_or_else(|| unused_name(Path::new(""), &name));
    let output =
        args.source.iter().try_fold(Output::new(&path)?, |output, input| output.apart_from(input))?;
    let source = simulated.map_or_else(|| sources::open(&args.source, args.columns, &args.settings), Ok)?;
    let mut job = match resumed {
        Some(model) => Job::resume(&source, &args.settings, model)?,
        None => Job::new(&source, &args.settings)?,
    };
    drop(source);

    let trained = pollster::block_on(async {
        catch_interrupts()?;
        match train_until_interrupted(&mut job).await {
            Err(error) if error.is_device_failure() => return Err(rescue(&job, &path, &error).await),
            trained => trained?,
        }
        // Saved before it is measured, which takes seconds for a large network.
        output.write(&job.best().await?.model().to_bytes())?;
        Outcome::Ok(job.result().await?)
    })?;
    let report = &trained.report;
    report.notes.iter().for_each(|note| eprintln!("note: {}", printable(note)));
    report.warnings.iter().for_each(warn);
    if args.json {
        files::print_json(report)?;
    } else {
        files::print(|out| summarise(out, &data, &trained, &path))?;
    }
    if report.ending == Ending::Stopped {
        eprintln!("Interrupted, with the best weights saved. To go on, add: --resume {}", path.display());
        return Err(Failure::Interrupted);
    }
    Ok(())
}

fn recorded_source(resumed: Option<&Model>) -> Outcome<Source> {
    let remedy = "Give its data too: shnn train DATA --resume MODEL";
    let missing =
        || Failure::Input(format!("the model to resume names no built-in system or formula. {remedy}"));
    resumed.and_then(Source::recorded_in).ok_or_else(missing)
}

fn summarise(
    out: &mut dyn Write,
    data: &str,
    Trained { learned, report }: &Trained,
    path: &Path,
) -> io::Result<()> {
    let (scheme, widths) = (learned.model().scheme.unwrap_or_default(), &report.widths);
    writeln!(
        out,
        "data     {}, {} pairs, h = {}, {scheme}",
        printable(data),
        report.samples,
        report.h as f32
    )?;
    let limit = if report.ending == Ending::TimeLimit { " (the time limit)" } else { "" };
    let (layers, epochs) = (widths.len(), if report.epochs == 1 { "epoch" } else { "epochs" });
    write!(out, "solver   {} on {}, {layers} × {} units, ", report.solver, report.device, widths[0])?;
    writeln!(out, "{} {epochs} in {:.2} s{limit}", report.epochs, report.seconds)?;
    writeln!(out, "loss     {:.2e} training, {:.2e} held out", report.train_loss, report.test_loss)?;
    let error = report.eps_h.map(|error| format!(", ε_H = {error:.2e}"));
    let estimate = report.truncation_error.map(|error| format!(", truncation error about {error:.1e}"));
    writeln!(
        out,
        "H        {}{}",
        describe_order(learned, report.order),
        error.or(estimate).unwrap_or_default()
    )?;
    writeln!(out, "saved    {}", path.display())
}

/// `pendulum.safetensors`, or `pendulum-2.safetensors` and so on: a default never overwrites.
fn unused_name(folder: &Path, source: &Path) -> PathBuf {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let mut path = folder.join(format!("{stem}.safetensors"));
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = folder.join(format!("{stem}-{number}.safetensors"));
    }
    path
}

/// Saves what a failed device had learned, without replacing any file.
async fn rescue(job: &Job, path: &Path, error: &shnn::Error) -> Failure {
    let Ok(learned) = job.best().await else { return Failure::Other(format!("{error}. Use --device cpu")) };
    let path =
        if path.exists() { unused_name(path.parent().unwrap_or(Path::new("")), path) } else { path.into() };
    if let Err(failure) = Output::new(&path).and_then(|output| output.write(&learned.model().to_bytes())) {
        return failure;
    }
    Failure::Other(format!(
        "{error}. The best weights so far are saved. To go on, add: --resume {} --device cpu",
        path.display()
    ))
}

fn catch_interrupts() -> Outcome {
    let handler = || {
        // A second Ctrl-C does not wait for the step to end.
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).map_err(|error| Failure::Other(format!("cannot catch Ctrl-C: {error}")))
}

async fn train_until_interrupted(job: &mut Job) -> Result<(), shnn::Error> {
    let style =
        ProgressStyle::with_template("{bar:24} {elapsed:>4} {wide_msg}").expect("the template is fixed");
    let bar = ProgressBar::new(BAR_LENGTH as u64)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    while let Some(progress) = job.next().await? {
        bar.set_position((BAR_LENGTH * progress.fraction.unwrap_or(0.0)) as u64);
        let losses = progress.losses;
        bar.set_message(format!(
            "{} on {}, epoch {}, held-out loss {:.2e}",
            progress.solver, progress.device, losses.epoch, losses.test
        ));
        if INTERRUPTED.load(Ordering::Relaxed) {
            break;
        }
    }
    Ok(())
}
