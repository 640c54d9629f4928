use super::describe_order;
use crate::failure::{Failure, Outcome, warn};
use crate::files::{self, Output};
use indicatif::{ProgressBar, ProgressStyle};
use shnn::{Ending, Job, Model, Settings, Source, System, Trained};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

const BAR_LENGTH: f64 = 1000.0;
const EXAMPLES: &str = "Examples:
  shnn train pendulum --h 0.8 --scheme symplectic-euler
  shnn train double-pendulum --time-limit 10 -o double.safetensors
  shnn train --resume double.safetensors -o double.safetensors
  shnn train pairs.csv --angles q";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// A built-in system (spring, pendulum, double-pendulum, henon-heiles, kepler, fput), or a CSV of pairs
    #[arg(required_unless_present = "resume")]
    source: Option<PathBuf>,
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
}

pub fn run(args: Args) -> Outcome {
    args.settings.check()?;
    let resumed = args.resume.as_deref().map(files::read_model).transpose()?;
    let name = args.source.map_or_else(|| recorded_system(resumed.as_ref()), Ok)?;
    let path = args.output.unwrap_or_else(|| unused_name(Path::new(""), &name));
    let output = Output::new(&path)?.apart_from(&name)?;
    let source = open_source(&name, &args.settings)?;
    let mut job = match resumed {
        Some(model) => Job::resume(source, &args.settings, model)?,
        None => Job::new(source, &args.settings)?,
    };

    let Trained { learned, report } = pollster::block_on(async {
        catch_interrupts()?;
        match train_until_interrupted(&mut job).await {
            Err(error) if error.is_device_failure() => return Err(rescue(&job, &path, &error).await),
            trained => trained?,
        }
        // Saved before it is measured, which takes seconds for a large network.
        output.write(&job.best().await?.model().to_bytes())?;
        Outcome::Ok(job.result().await?)
    })?;
    report.warnings.iter().for_each(warn);
    if args.json {
        files::print_json(&report)?;
    } else {
        files::print(|out| {
            let (model, widths) = (learned.model(), &report.widths);
            let scheme = model.scheme.unwrap_or_default();
            writeln!(
                out,
                "data     {}, {} pairs, h = {}, {scheme}",
                name.display(),
                report.samples,
                model.h
            )?;
            let limit = if report.ending == Ending::TimeLimit { " (the time limit)" } else { "" };
            let (layers, epochs) = (widths.len(), if report.epochs == 1 { "epoch" } else { "epochs" });
            write!(out, "solver   {} on {}, {layers} × {} units, ", report.solver, report.device, widths[0])?;
            writeln!(out, "{} {epochs} in {:.2} s{limit}", report.epochs, report.seconds)?;
            writeln!(out, "loss     {:.2e} training, {:.2e} held out", report.train_loss, report.test_loss)?;
            let error = report.eps_h.map(|error| format!(", ε_H = {error:.2e}"));
            let estimate =
                report.truncation_error.map(|error| format!(", truncation error about {error:.1e}"));
            writeln!(
                out,
                "H        {}{}",
                describe_order(&learned, report.order),
                error.or(estimate).unwrap_or_default()
            )?;
            writeln!(out, "saved    {}", path.display())
        })?;
    }
    if report.ending == Ending::Stopped {
        eprintln!("Interrupted, with the best weights saved. To go on, add: --resume {}", path.display());
        return Err(Failure::Interrupted);
    }
    Ok(())
}

fn recorded_system(resumed: Option<&Model>) -> Outcome<PathBuf> {
    let system = resumed.and_then(|model| model.details.system.as_ref()?.parse::<System>().ok());
    let missing = || {
        Failure::Input(
            "the model to resume names no built-in system. Give its data too: shnn train DATA --resume MODEL"
                .into(),
        )
    };
    system.map(|system| system.to_string().into()).ok_or_else(missing)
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

fn open_source(name: &Path, settings: &Settings) -> Outcome<Source> {
    match name.to_string_lossy().parse::<System>() {
        Ok(system) => Ok(Source::System(system)),
        Err(_) if name.exists() => {
            Ok(Source::Pairs(files::read_table(name, |bytes| shnn::data::read_pairs(bytes, settings.h))?))
        }
        Err(_) => Err(Failure::in_file(
            name,
            format!("is neither a file nor a built-in system. Those are {}", System::names().join(", ")),
        )),
    }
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
