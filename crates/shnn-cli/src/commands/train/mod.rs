mod destination;
mod summary;

use crate::failure::{Failure, Outcome};
use crate::formula::FormulaArgs;
use crate::sources::{self, ColumnArgs};
use crate::{console, files, interrupt};
use destination::Destination;
use futures_lite::future;
use shnn::dynamics::pace;
use shnn::{Event, Job, Model, Phase, Settings, Source, Trained};
use std::path::PathBuf;
use std::task::Poll;
use std::time::{Duration, Instant};

/// The seconds between two looks at Ctrl-C.
const SLICE: f64 = 0.1;
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(30);
/// After Ctrl-C, a model that cannot be tested in this time is saved untested.
const LAST_TEST: Duration = Duration::from_secs(1);

const EXAMPLES: &str = r#"Examples:
  shnn train pendulum --h 0.8 --scheme symplectic-euler
  shnn train double-pendulum --time-limit 10 -o double.safetensors
  shnn train --resume double.safetensors -o double.safetensors
  shnn train --hamiltonian "p^2/2 + q^4/4 - q^2/2" --region -2:2
  shnn train run1.csv run2.csv --t time --q theta --p omega --angles theta
  shnn train video.csv --q "atan2(x, -y)""#;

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
    /// Test the finished model on these tables, and keep none of the source back for that
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,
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
    let simulated = match args.formula.source(&args.settings.angles, resumed.as_ref())? {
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
    let inputs = args.source.iter().chain(&args.test);
    let mut destination = Destination::new(args.output.as_deref(), &name, inputs)?;
    console::doing("reading the data", None);
    let source = simulated.map_or_else(|| sources::open(&args.source, args.columns, &args.settings), Ok)?;
    let mut job = match resumed {
        Some(model) => Job::resume(&source, &args.settings, model)?,
        None => Job::new(&source, &args.settings)?,
    };
    if !args.test.is_empty() {
        let (roles, angles) = (source.roles().cloned().unwrap_or_default(), job.spec().angle_names());
        job.test_on(sources::read_tables(&args.test, &roles, None, &angles)?.into())?;
    }
    drop(source);

    interrupt::defer();
    let trained = pace::finish(train(&mut job, &mut destination))?;
    if let Some(trained) = &trained {
        summary::print(trained, &data, destination.path(), args.json)?;
    }
    if interrupt::is_asked() {
        let path = destination.path().display();
        console::say(format!("Interrupted, with the best weights saved. To go on, add: --resume {path}"));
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

/// Trains until the job ends or the user interrupts it, and saves the model.
async fn train(job: &mut Job, destination: &mut Destination) -> Outcome<Option<Trained>> {
    let (mut saved, mut phase) = (Instant::now(), None);
    while !interrupt::is_asked() {
        if phase.replace(job.phase()) != phase {
            console::doing(describe(job.phase()), None);
        }
        match job.work_for(SLICE).await {
            Ok(Event::Done) => break,
            Ok(Event::Busy) => {}
            Ok(Event::Epoch(shnn::Progress { solver, device, losses, fraction, .. })) => {
                let (what, epoch, loss) = (describe(job.phase()), losses.epoch, losses.test);
                console::doing(
                    format!("{what}: {solver} on {device}, epoch {epoch}, held-out loss {loss:.2e}"),
                    fraction,
                );
            }
            Err(error) if error.is_device_failure() => return Err(rescue(job, destination, &error).await),
            Err(error) => return Err(error.into()),
        }
        if saved.elapsed() > BETWEEN_CHECKPOINTS
            && let Ok(best) = job.best().await
        {
            destination.checkpoint(best.model())?;
            saved = Instant::now();
        }
    }
    let deadline = interrupt::is_asked().then(|| Instant::now() + LAST_TEST);
    let alarm = future::poll_fn(|_| {
        if deadline.is_some_and(|end| Instant::now() > end) { Poll::Ready(None) } else { Poll::Pending }
    });
    match future::or(async { Some(job.result().await) }, alarm).await {
        Some(Ok(trained)) => destination.finish(trained.learned.model()).map(|()| Some(trained)),
        Some(Err(shnn::Error::NotStarted)) => {
            console::say("Interrupted before there were any weights to save.");
            Err(Failure::Interrupted)
        }
        untested => {
            destination.finish(job.best().await?.model())?;
            Ok(untested.transpose()?)
        }
    }
}

fn describe(phase: Phase) -> &'static str {
    match phase {
        Phase::Spacing => "choosing the spacing",
        Phase::Data => "making the pairs",
        Phase::Fit => "fitting",
        Phase::ExactFit => "fitting through the exact flow",
        Phase::Test | Phase::Done => "testing the predictions",
    }
}

/// Saves what a failed device had learned, without replacing any file.
async fn rescue(job: &Job, destination: &mut Destination, error: &shnn::Error) -> Failure {
    let Ok(learned) = job.best().await else { return Failure::Other(format!("{error}. Use --device cpu")) };
    match destination.checkpoint(learned.model()) {
        Ok(path) => Failure::Other(format!(
            "{error}. The best weights so far are saved. To go on, add: --resume {} --device cpu",
            path.display()
        )),
        Err(failure) => failure,
    }
}
