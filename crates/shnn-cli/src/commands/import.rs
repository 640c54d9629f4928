use crate::failure::{Failure, Outcome, warn};
use crate::files::{self, Output};
use shnn::{Region, Scheme, one_of};
use shnn_import::{Fact, Facts, ImportError, Inputs, MAX_CHECKPOINT_BYTES, import};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  shnn import pendulum-h0.4-midpoint.tar -o pendulum.safetensors
  shnn import mlp.pt --scheme midpoint --h 0.1 --activation tanh --inputs qp --region -2:2 -o mlp.safetensors";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// A checkpoint of the paper's reference implementation or of Lightning, or the state dict or safetensors of a tanh MLP
    checkpoint: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The scheme in the loss that trained it. A plain HNN's is forward-euler
    #[arg(long, value_parser = one_of::<Scheme>())]
    scheme: Option<Scheme>,
    /// The time between the snapshots that it learned from
    #[arg(long)]
    h: Option<f64>,
    /// Its activation, which must be tanh
    #[arg(long, value_name = "NAME")]
    activation: Option<String>,
    /// Whether it takes the momenta or the positions first
    #[arg(long, value_parser = one_of::<Inputs>())]
    inputs: Option<Inputs>,
    /// Where its data lay, written as for train
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    region: Option<String>,
}

/// The message, with the flags that it concerns.
fn worded(error: &ImportError) -> String {
    let flag = |fact: &Fact| match fact {
        Fact::Scheme => "--scheme",
        Fact::H => "--h",
        Fact::Activation => "--activation",
        Fact::Inputs => "--inputs",
    };
    match error.facts() {
        [] => error.to_string(),
        facts => format!("{error} ({})", facts.iter().map(flag).collect::<Vec<_>>().join(", ")),
    }
}

pub fn run(Args { checkpoint, output: path, scheme, h, activation, inputs, region }: Args) -> Outcome {
    let output = Output::new(&path)?.apart_from(&checkpoint)?;
    let bytes = files::read(&checkpoint, MAX_CHECKPOINT_BYTES, ImportError::TooLarge)?;
    let mut model = import(&checkpoint, &bytes, Facts { scheme, h, activation, inputs })
        .map_err(|error| Failure::in_file(&checkpoint, worded(&error)))?;
    let shape = &model.weights.architecture;
    if let Some(sides) = region {
        let region = model.details.region.take().unwrap_or_else(|| Region::cube(shape.dim, 1.0));
        model.details.region = Some(
            region
                .with_sides(&sides)
                .map_err(|allowed| Failure::Input(format!("the region must be {allowed}")))?,
        );
    } else if model.details.region.is_none() {
        warn(
            "without --region, the order is chosen and figures are drawn from -1 to 1, and orbits never stop",
        );
    }
    output.write(&model.to_bytes())?;
    files::print(|out| {
        let system = model.details.system.as_ref().map_or(String::new(), |system| format!("{system}, "));
        writeln!(out, "data     {system}h = {}, {}", model.h, model.scheme.unwrap_or_default())?;
        writeln!(out, "network  {} coordinates, tanh layers of {:?} units", shape.dim, shape.widths)?;
        writeln!(out, "saved    {}", path.display())
    })
}
