//! `shnn reproduce`: trains the paper's cells, then draws its figures and compares the results.

mod cells;
mod figures;
mod paper;
mod report;
mod results;

use crate::failure::{Failure, Outcome};
use crate::files::{self, Output};
use crate::image;
use cells::{Cells, Grid};
use shnn::{Device, Recipe, System, one_of};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the figures, their numbers, the report and the trained cells
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Reproduce with the paper's own networks and optimiser, not the fast solvers
    #[arg(long, value_parser = one_of::<Recipe>())]
    recipe: Option<Recipe>,
    /// Only this system. May be repeated (default: the paper's three)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = one_of::<System>())]
    system: Vec<System>,
    /// Train only part I of N, counted from 1. The part that ends last writes the report
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
    /// Where to train
    #[arg(long, default_value_t, value_parser = one_of::<Device>())]
    device: Device,
    /// The seed of every cell
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The most seconds for each cell (default: 15 to reproduce with lm, and 50 for our best)
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parsed = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or("a shard is I/N with I from 1 to N, such as 2/8")
}

pub fn run(
    Args { output, recipe, system, shard: (index, count), device, seed, time_limit }: Args,
) -> Outcome {
    let chosen = if system.is_empty() { paper::SYSTEMS.to_vec() } else { system };
    let systems = System::all().iter().copied().filter(|system| chosen.contains(system)).collect();
    let grid = Grid { systems, recipe, seed, time_limit };
    let (folder, all) = (output.join("cells"), grid.cells());
    all.iter().try_for_each(|cell| cell.settings.check())?;
    std::fs::create_dir_all(&folder).map_err(|error| {
        Failure::in_file(&output, format!("cannot be made: {error}. Choose another output"))
    })?;

    let share: Vec<_> = all.iter().skip(index - 1).step_by(count).collect();
    for (number, cell) in (1..).zip(&share) {
        let outcome = cell.ensure_saved(&folder, device)?;
        crate::console::say(format!("[{number}/{}] {cell}: {outcome}", share.len()));
    }
    let missing = all.iter().filter(|cell| !cell.path(&folder).exists()).count();
    if missing > 0 {
        crate::console::say(format!(
            "{missing} cells belong to other shards. The last to end writes the report."
        ));
        return Ok(());
    }

    let cells = Cells::load(grid, &folder)?;
    let results = results::measure(&cells)?;
    let plates = figures::draw_up(&cells, &results)?;
    let save = |name: &str, bytes: &[u8]| Output::new(&output.join(name))?.write(bytes);
    for plate in &plates {
        save(&format!("figure-{}.svg", plate.number), image::svg(&plate.sheet, plate.size()).as_bytes())?;
        save(&format!("figure-{}.png", plate.number), &image::png(&plate.sheet, plate.size())?)?;
        save(&format!("figure-{}.csv", plate.number), plate.sheet.to_csv().as_bytes())?;
    }
    Output::new(&output.join("results.csv"))?.write_with(|out| results::write_csv(out, &results))?;
    save("report.html", report::html(&cells.grid, &results, &plates).as_bytes())?;
    files::print(|out| writeln!(out, "{}", output.join("report.html").display()))
}
