use crate::commands::{describe_order, warn_of};
use crate::console::{printable, say};
use crate::failure::Outcome;
use crate::files;
use shnn::{Ending, Trained};
use std::io::{self, Write};
use std::path::Path;

pub fn print(trained: &Trained, data: &str, path: &Path, as_json: bool) -> Outcome {
    trained.report.notes.iter().for_each(|note| say(format!("note: {note}")));
    trained.report.findings.iter().for_each(warn_of);
    if as_json {
        files::print_json(&trained.report)
    } else {
        files::print(|out| write(out, trained, data, path))
    }
}

fn write(
    out: &mut dyn Write,
    Trained { learned, report }: &Trained,
    data: &str,
    path: &Path,
) -> io::Result<()> {
    writeln!(out, "verdict  {}", report.verdict)?;
    writeln!(
        out,
        "data     {}, {} pairs, h = {}, {}",
        printable(data),
        report.samples,
        report.h as f32,
        report.scheme
    )?;
    let limit = if report.ending == Ending::TimeLimit { " (the time limit)" } else { "" };
    let (layers, epochs) = (report.widths.len(), if report.epochs == 1 { "epoch" } else { "epochs" });
    write!(out, "solver   {} on {}, {layers} × {} units, ", report.solver, report.device, report.widths[0])?;
    writeln!(out, "{} {epochs} in {:.2} s{limit}", report.epochs, report.seconds)?;
    writeln!(out, "loss     {:.2e} training, {:.2e} held out", report.train_loss, report.test_loss)?;
    let error = report.eps_h.map(|error| format!(", ε_H = {error:.2e}"));
    let part = report
        .truncation_error
        .map(|error| format!("; truncation, about {error:.1e}, is only one part of its error"));
    writeln!(
        out,
        "H        {}{}",
        describe_order(learned, report.order),
        error.or(part).unwrap_or_default()
    )?;
    writeln!(out, "saved    {}", path.display())
}
