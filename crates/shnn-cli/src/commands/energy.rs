use super::{ModelArgs, require_finite};
use crate::failure::{Outcome, warn};
use crate::files;
use shnn::data::write_table;
use shnn::dynamics::coordinate_names;
use shnn::{Device, one_of};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// A CSV with the columns p,q or p1,p2,…,q1,q2,…
    #[arg(long, value_name = "POINTS.csv")]
    at: PathBuf,
    /// Where to evaluate an f32 model. A GPU works in f32, and the CPU in f64
    #[arg(long, default_value_t, value_parser = one_of::<Device>())]
    device: Device,
}

pub fn run(args: Args) -> Outcome {
    let learned = args.model.open()?;
    let points = files::read_points(&args.at, learned.dim())?;
    crate::console::doing("evaluating the model", None);
    let values = pollster::block_on(learned.evaluate_on(args.device, &points, args.model.order))?;
    require_finite(values.energies.iter().chain(values.fields.values()))?;
    let region = learned.model().details.region.as_ref();
    let outside = region.map_or(0, |region| points.rows().filter(|point| !region.contains(point)).count());
    if outside > 0 {
        warn(format!("{outside} of {} points lie outside the region where the model had data", points.len()));
    }
    let names = coordinate_names(learned.dim());
    let rates = names.iter().map(|name| format!("d{name}"));
    let header: Vec<_> = names.iter().cloned().chain(["H".into()]).chain(rates).collect();
    let rows = points.rows().zip(&values.energies).zip(values.fields.rows());
    files::print(|out| {
        write_table(
            out,
            &header,
            rows.map(|((point, energy), field)| point.iter().chain([energy]).chain(field).copied()),
        )
    })
}
