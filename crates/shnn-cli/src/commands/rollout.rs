use super::{ModelArgs, require_finite};
use crate::failure::{Outcome, warn};
use crate::files;
use shnn::data::write_table;
use shnn::dynamics::coordinate_names;
use shnn::{Hamiltonian, States};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The starting state: the momenta, then the positions
    #[arg(long, value_name = "P,Q", required_unless_present = "starts", allow_hyphen_values = true, value_delimiter = ',', value_parser = super::coordinate)]
    from: Vec<f64>,
    /// A table of starting states. The output then numbers their orbits in a column `trial`
    #[arg(long, value_name = "POINTS.csv", conflicts_with = "from")]
    starts: Option<PathBuf>,
    /// How long to follow the orbit
    #[arg(long, value_name = "T")]
    duration: f64,
    /// The time between rows (default: a quarter of the model's h). It does not affect accuracy
    #[arg(long)]
    dt: Option<f64>,
    /// Step the modified Hamiltonian with the training scheme and step, a row to a step
    #[arg(long, conflicts_with_all = ["order", "dt", "starts"])]
    discrete: bool,
}

pub fn run(Args { model, from, starts, duration, dt, discrete }: Args) -> Outcome {
    let learned = model.open()?;
    crate::console::doing("following the orbits", None);
    let orbits = match &starts {
        Some(path) => {
            learned.rollouts(&files::read_points(path, learned.dim())?, duration, dt, model.order)?
        }
        None if discrete => vec![learned.discrete_rollout(&from, duration)?],
        None => vec![learned.rollout(&from, duration, dt, model.order)?],
    };
    let states =
        States::new(learned.dim(), orbits.iter().flat_map(|orbit| orbit.states.values()).copied().collect());
    let energies = learned.hamiltonian(model.order)?.evaluate(&states).energies;
    require_finite(&energies)?;

    let last_columns = ["H".into()].into_iter().chain(starts.as_ref().map(|_| "trial".into()));
    let header: Vec<_> =
        ["t".into()].into_iter().chain(coordinate_names(learned.dim())).chain(last_columns).collect();
    let moments = (1..)
        .zip(&orbits)
        .flat_map(|(trial, orbit)| orbit.times.iter().map(move |time| (*time, f64::from(trial))));
    let rows = moments.zip(states.rows()).zip(energies).map(|(((time, trial), state), energy)| {
        [time].into_iter().chain(state.iter().copied()).chain([energy, trial]).take(header.len())
    });
    files::print(|out| write_table(out, &header, rows))?;
    for (trial, orbit) in (1..).zip(&orbits).filter(|(_, orbit)| orbit.left_region) {
        let which = if starts.is_some() { format!("orbit {trial}") } else { "the orbit".into() };
        warn(format!(
            "{which} left the region where the model had data, and stops there, at t = {:.4}",
            orbit.end_time()
        ));
    }
    Ok(())
}
