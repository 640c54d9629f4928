use super::{ModelArgs, describe_order, require_finite};
use crate::failure::Outcome;
use crate::{console, files, sources};
use shnn::{Assessment, Learned, Source, Verdict};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Judge it on these tables, which are read as those that it learned from were
    #[arg(long, value_name = "FILE", num_args = 1..)]
    data: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let learned = args.model.open()?;
    let read = || sources::read_tables(&args.data, &learned.roles(), None, &learned.angle_names());
    let data = (!args.data.is_empty()).then(read).transpose()?.map(Source::from);
    console::doing("measuring the model", None);
    let assessment = learned.assess_on(args.model.order, data.as_ref())?;
    assessment.verdict.iter().flat_map(Verdict::warnings).for_each(|warning| super::warn_of(&warning));
    require_finite(assessment.eps_h.iter().chain(&assessment.truncation_error))?;
    if args.json {
        files::print_json(&assessment)
    } else {
        files::print(|out| describe(out, &learned, &assessment))
    }
}

fn describe(out: &mut dyn Write, learned: &Learned, assessment: &Assessment) -> io::Result<()> {
    let number = |value: Option<f64>| value.map_or("unknown".into(), |value| format!("{value:.2e}"));
    match &assessment.verdict {
        Some(verdict) => writeln!(out, "prediction        {verdict}")?,
        None => writeln!(out, "prediction        unknown: give held-out data with --data")?,
    }
    writeln!(out, "H                 {}", describe_order(learned, assessment.order))?;
    writeln!(
        out,
        "loss              {} training, {} held out",
        number(assessment.train_loss),
        number(assessment.test_loss)
    )?;
    writeln!(out, "ε_H               {}", number(assessment.eps_h))?;
    writeln!(
        out,
        "truncation error  {}, which is only one part of the error of H",
        number(assessment.truncation_error)
    )?;
    match &assessment.rollouts {
        None => writeln!(out, "orbits            too few stay where there were data")?,
        Some(rollouts) => {
            writeln!(out, "orbits            {}, to t = {:.4}", rollouts.orbits, rollouts.duration)?;
            let whose = if learned.truth().is_some() { "true" } else { "learned" };
            writeln!(out, "energy drift      {:.2e} of the {whose} H", rollouts.energy_drift)?;
            if let Some((error, spread)) = rollouts.error.zip(rollouts.standard_error) {
                writeln!(
                    out,
                    "rollout error     {error:.2e} ± {spread:.1e} (mean square at the end, standard error)"
                )?;
            }
        }
    }
    writeln!(
        out,
        "\norder  last term  {}",
        if assessment.eps_h.is_some() { "ε_H       quartiles" } else { "" }
    )?;
    for row in &assessment.orders {
        write!(
            out,
            "{:>5}  {:<9}",
            row.order,
            row.last_term.map_or("-".into(), |size| format!("{size:.2e}"))
        )?;
        if let Some(error) = row.eps_h {
            let [low, median, high] = error.quartiles;
            write!(out, "  {:<8.2e}  {low:<7.1e} {median:<7.1e} {high:<7.1e}", error.mean)?;
        }
        let is_modified = row.last_term.is_none() && learned.model().scheme.is_some();
        writeln!(out, "{}", if is_modified { "  modified Hamiltonian" } else { "" })?;
    }
    Ok(())
}
