//! The numbers of a reproduction, beside the paper's.

use super::cells::Cells;
use super::paper::{self, METHODS, STEPS};
use crate::failure::Outcome;
use shnn::figures::{Role, Series};
use shnn::{Error, Learned, Order, System};
use std::io::{self, Write};

pub const BEST: &str = "our best: midpoint, automatic order";

/// One method at one step.
#[derive(serde::Serialize)]
pub struct Row {
    pub system: System,
    pub method: String,
    pub h: f64,
    pub order: usize,
    pub eps_h: f64,
    pub lower_quartile: f64,
    pub upper_quartile: f64,
    /// For our best and the exact flow, the paper's best method.
    pub paper_eps_h: Option<f64>,
    pub test_loss: f64,
    #[serde(skip)]
    pub role: Role,
}

/// Rows by system, then method, then step. Our best and the exact flow follow the paper's methods.
pub fn measure(cells: &Cells) -> Outcome<Vec<Row>> {
    let mut rows = Vec::new();
    for &system in &cells.grid.systems {
        for (method, (scheme, order)) in METHODS.into_iter().enumerate() {
            for (step, h) in STEPS.into_iter().enumerate() {
                rows.push(row(
                    system,
                    cells.reproduction(system, h, scheme),
                    order,
                    paper::error(system, Some(method), step),
                )?);
            }
        }
        for (step, h) in STEPS.into_iter().enumerate() {
            let best = row(system, cells.best(system, h), Order::Auto, paper::error(system, None, step))?;
            rows.push(Row { method: BEST.into(), role: Role::MidpointCorrected, ..best });
        }
        for (step, h) in STEPS.into_iter().enumerate() {
            rows.push(row(system, cells.exact(system, h), Order::Auto, paper::error(system, None, step))?);
        }
    }
    Ok(rows)
}

fn row(system: System, learned: &Learned, order: Order, paper_eps_h: Option<f64>) -> Result<Row, Error> {
    let (model, error) = (learned.model(), learned.energy_error(order)?.ok_or(Error::NoTruth)?);
    let order = learned.order(order)?;
    let series = Series::of(model, order);
    let test_loss = model.details.training.as_ref().ok_or(Error::NoHistory)?.best.test;
    let [lower_quartile, _, upper_quartile] = error.quartiles;
    Ok(Row {
        system,
        method: series.label(),
        h: model.h,
        order,
        eps_h: error.mean,
        lower_quartile,
        upper_quartile,
        paper_eps_h,
        test_loss,
        role: series.role,
    })
}

pub fn write_csv(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    rows.iter().try_for_each(|row| table.serialize(row))?;
    table.flush()
}
