use super::{ModelArgs, require_finite};
use crate::failure::{Outcome, warn};
use crate::files;
use shnn::Hamiltonian;
use shnn::data::write_table;
use shnn::dynamics::coordinate_names;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The starting state: the momenta, then the positions
    #[arg(long, value_name = "P,Q", required = true, allow_hyphen_values = true, value_delimiter = ',', value_parser = super::coordinate)]
    from: Vec<f64>,
    /// How long to follow the orbit
    #[arg(long, value_name = "T")]
    duration: f64,
    /// The time between rows (default: a quarter of the model's h). It does not affect accuracy
    #[arg(long)]
    dt: Option<f64>,
    /// Step the modified Hamiltonian with the training scheme and step, a row to a step
    #[arg(long, conflicts_with_all = ["order", "dt"])]
    discrete: bool,
}

pub fn run(args: Args) -> Outcome {
    let learned = args.model.open()?;
    let orbit = if args.discrete {
        learned.discrete_rollout(&args.from, args.duration)?
    } else {
        learned.rollout(&args.from, args.duration, args.dt, args.model.order)?
    };
    let energies = learned.hamiltonian(args.model.order)?.evaluate(&orbit.states).energies;
    require_finite(&energies)?;
    let header = [vec!["t".into()], coordinate_names(learned.dim()), vec!["H".into()]].concat();
    let rows = orbit.times.iter().zip(orbit.states.rows()).zip(&energies);
    files::print(|out| {
        write_table(
            out,
            &header,
            rows.map(|((time, state), energy)| [time].into_iter().chain(state).chain([energy]).copied()),
        )
    })?;
    if orbit.left_region {
        warn(format!(
            "the orbit left the region where the model had data, and stops there, at t = {:.4}",
            orbit.end_time()
        ));
    }
    Ok(())
}
