//! The paper's Figures 2 to 6.

use super::cells::Cells;
use super::paper::{METHODS, SCHEMES, STEPS};
use super::results::Row;
use shnn::analysis::RolloutError;
use shnn::dynamics::pace::finish;
use shnn::figures::{
    Choices, Comparison, Role, SampleCache, Series, Slice, Spread, Trajectory, View, against_h, against_time,
    along_orbit, error_map, loss, phase_portrait,
};
use shnn::plot::{Figure, Scale, Sheet};
use shnn::{Error, Order, Scheme, System, output_times};

const LARGEST_STEP: f64 = 0.8;
/// The time between the rows of an orbit.
const DT: f64 = 0.05;
/// The cells along a side of an error map.
const MAP_SIZE: usize = 90;

/// One numbered figure.
pub struct Plate {
    pub number: usize,
    pub caption: &'static str,
    pub sheet: Sheet,
    panel_size: [u32; 2],
}

impl Plate {
    fn new(
        number: usize,
        caption: &'static str,
        figures: Vec<Figure>,
        columns: usize,
        panel_size: [u32; 2],
    ) -> Self {
        let columns = columns.min(figures.len()).max(1);
        Self { number, caption, sheet: Sheet::new(figures, columns), panel_size }
    }

    pub fn size(&self) -> [u32; 2] {
        let rows = self.sheet.figures.len().div_ceil(self.sheet.columns);
        [(self.panel_size[0] * self.sheet.columns as u32).max(640), self.panel_size[1] * rows as u32 + 50]
    }
}

/// The figures that the chosen systems allow.
pub fn draw_up(cells: &Cells, results: &[Row]) -> Result<Vec<Plate>, Error> {
    let losses = if cells.grid.recipe.is_some() { loss_curves(cells) } else { final_losses(results) };
    let plates = [losses, errors(results), long_orbits(cells)?, error_maps(cells)?, dephasing(cells)?];
    Ok(plates.into_iter().filter(|plate| !plate.sheet.figures.is_empty()).collect())
}

fn titled(title: String, figure: Figure) -> Figure {
    Figure { title, ..figure }
}

/// A panel for each system, with a curve against h for each method that `value` has one for.
fn panels_against_h(
    results: &[Row],
    quantity: &str,
    slopes: &[usize],
    value: fn(&Row) -> Option<Spread>,
) -> Vec<Figure> {
    let curve = |rows: &[Row]| {
        let series = Series { role: rows[0].role, name: rows[0].method.clone(), detail: String::new() };
        Some((series, rows.iter().map(value).collect::<Option<_>>()?))
    };
    let panel = |rows: &[Row]| {
        let curves: Vec<_> = rows.chunks(STEPS.len()).filter_map(curve).collect();
        against_h(&rows[0].system.to_string(), quantity, slopes, &curves)
    };
    results.chunk_by(|a, b| a.system == b.system).map(panel).collect()
}

fn final_losses(results: &[Row]) -> Plate {
    let caption = "The final held-out loss against h, in place of the paper's loss curves, because the fast solvers take few epochs. \
        Forward Euler stalls at a loss of order h². The symplectic schemes have no such floor.";
    let panels = panels_against_h(results, "final held-out loss", &[2], |row| {
        let is_raw =
            !matches!(row.role, Role::SymplecticEulerCorrected | Role::MidpointCorrected | Role::Exact);
        is_raw.then_some(Spread { x: row.h, y: row.test_loss, band: None })
    });
    Plate::new(2, caption, panels, 3, [420, 420])
}

fn loss_curves(cells: &Cells) -> Plate {
    let caption = "The held-out loss (bold) and the training loss (faint) against the epoch. Forward Euler stalls at a loss of order h².";
    let panel = |system: System, h: f64| {
        let history = |scheme| {
            let training = cells.reproduction(system, h, scheme).model().details.training.as_ref()?;
            Some((Series::learned(scheme, 1), training.clone()))
        };
        titled(
            format!("{system}, h = {h}"),
            loss(&SCHEMES.into_iter().filter_map(history).collect::<Vec<_>>()),
        )
    };
    let panels = cells.grid.systems.iter().flat_map(|&system| STEPS.map(|h| panel(system, h)));
    Plate::new(2, caption, panels.collect(), STEPS.len(), [310, 300])
}

fn errors(results: &[Row]) -> Plate {
    let caption = "The mean error of H against h, with the middle half of the errors as a band. A method of order N runs parallel to hᴺ. \
        A fit through the exact flow has no order: its error is that of the network alone.";
    let panels = panels_against_h(results, "mean error of H", &[1, 2], |row| {
        Some(Spread { x: row.h, y: row.eps_h, band: Some([row.lower_quartile, row.upper_quartile]) })
    });
    Plate::new(3, caption, panels, 3, [420, 480])
}

/// The truth and the paper's methods.
fn comparison(cells: &Cells, system: System, h: f64) -> Result<Comparison<'_>, Error> {
    let model = |(scheme, order): (Scheme, Order)| {
        let learned = cells.reproduction(system, h, scheme);
        Ok((learned, learned.order(order)?))
    };
    Comparison::new(METHODS.into_iter().map(model).collect::<Result<_, Error>>()?, &SampleCache::default())
}

fn orbits(comparison: &Comparison, start: [f64; 2], duration: f64) -> Result<Vec<Trajectory>, Error> {
    let (slice, rows) = (&Slice::new(comparison.main().0.region()), (duration / DT).round() as usize);
    let choices = Choices { slice, start: &start, duration, rows, pairs: None, patience: None };
    Ok(finish(comparison.compose(View::Trajectories, &choices))?.trajectories)
}

fn long_orbits(cells: &Cells) -> Result<Plate, Error> {
    let caption = "Orbits at h = 0.8. Left: the true field and orbit. Middle: the field that symplectic Euler learns, and each method's orbit. \
        Right: the mean squared error of 50 orbits, with its standard error as a band. Orbits count while they stay where there were data.";
    let mut panels = Vec::new();
    for (system, start) in [(System::Spring, [0.0, 1.5]), (System::Pendulum, [0.0, 2.5])] {
        if !cells.grid.systems.contains(&system) {
            continue;
        }
        let learned = cells.reproduction(system, LARGEST_STEP, Scheme::SymplecticEuler);
        let comparison = comparison(cells, system, LARGEST_STEP)?;
        let (slice, orbits) = (Slice::new(learned.region()), orbits(&comparison, start, 12.0)?);
        for (name, role, orbits) in
            [("true", Role::Truth, &orbits[..1]), ("learned", Role::SymplecticEuler, &orbits)]
        {
            let arrows =
                comparison.member(role).map_or(Vec::new(), |member| finish(member.arrows(&slice)).to_vec());
            panels.push(titled(
                format!("{system}: {name}"),
                phase_portrait(&slice, ("field", arrows), &[], None, orbits),
            ));
        }

        let times = output_times(100.0, 0.5)?;
        let truth = learned.staying_orbits(50, &times)?;
        let mut curves = Vec::new();
        for &(model, order) in &comparison.models {
            let (series, hamiltonian) =
                (Series::of(model.model(), order), model.hamiltonian(Order::Number(order))?);
            let error =
                RolloutError::between(&learned.orbits_beside(&hamiltonian, &truth, &times)?, &truth, &times);
            let values = error.times.iter().zip(&error.mean).zip(&error.standard_error);
            curves.push((
                series,
                values
                    .map(|((&x, &y), spread)| Spread { x, y, band: Some([y - spread, y + spread]) })
                    .collect(),
            ));
        }
        panels.push(against_time(&format!("{system}: 50 orbits"), "mean squared error", Scale::Log, &curves));
    }
    Ok(Plate::new(4, caption, panels, 3, [420, 400]))
}

fn error_maps(cells: &Cells) -> Result<Plate, Error> {
    let caption = "The spring's uncorrected, modified Hamiltonian less the true one, over the region of the data. Each panel has its own scale.";
    let panel = |scheme: Scheme, h: f64| {
        let learned = cells.reproduction(System::Spring, h, scheme);
        let slice = Slice::new(learned.region());
        let members = Comparison::new(vec![(learned, 1)], &SampleCache::default())?.members;
        let [truth, raw] = [0, 1].map(|index| finish(members[index].energies(&slice, MAP_SIZE)));
        let mut figure =
            titled(format!("{scheme}, h = {h}"), error_map(&slice, &members[1].series, &raw, &truth));
        // The title names the scheme, and a legend could only repeat it.
        figure.marks.iter_mut().for_each(|mark| mark.label.clear());
        Ok(figure)
    };
    let schemes = SCHEMES.into_iter().filter(|_| cells.grid.systems.contains(&System::Spring));
    let panels = schemes.flat_map(|scheme| [0.8, 0.2, 0.05].map(|h| panel(scheme, h)));
    Ok(Plate::new(5, caption, panels.collect::<Result<_, Error>>()?, 3, [420, 340]))
}

fn dephasing(cells: &Cells) -> Result<Plate, Error> {
    let caption = "The pendulum's momentum from p = 1.5, q = −0.4. The learned orbits keep their shape, and drift out of phase.";
    let panel = |h: f64| {
        let orbits = orbits(&comparison(cells, System::Pendulum, h)?, [1.5, -0.4], 40.0)?;
        let curves: Vec<_> =
            orbits.iter().map(|each| along_orbit(each, each.orbit.states.column(0))).collect();
        Ok(against_time(&format!("pendulum, h = {h}"), "momentum p", Scale::Linear, &curves))
    };
    let steps = [0.4, 0.8].into_iter().filter(|_| cells.grid.systems.contains(&System::Pendulum));
    Ok(Plate::new(6, caption, steps.map(panel).collect::<Result<_, Error>>()?, 1, [1260, 290]))
}
