//! The paper's Figures 2 to 6.

use super::cells::Cells;
use super::paper::{METHODS, SCHEMES, STEPS};
use super::results::Row;
use shnn::analysis::RolloutError;
use shnn::dynamics::Orbit;
use shnn::figures::{Series, Slice, Spread, against_h, against_time, error_map, loss, phase_portrait};
use shnn::plot::{Figure, Role, Sheet};
use shnn::{Error, Hamiltonian, Order, Scheme, States, System, output_times};

const LARGEST_STEP: f64 = 0.8;
const TOLERANCE: f64 = 1e-7;
const ARROWS: usize = 15;

type Named = (Series, Box<dyn Hamiltonian>);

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
        Self {
            number,
            caption,
            sheet: Sheet { columns: columns.min(figures.len()).max(1), figures },
            panel_size,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        let rows = self.sheet.figures.len().div_ceil(self.sheet.columns);
        [(self.panel_size[0] * self.sheet.columns as u32).max(640), self.panel_size[1] * rows as u32 + 50]
    }
}

/// The figures that the chosen systems allow.
pub fn draw_up(cells: &Cells, results: &[Row]) -> Result<Vec<Plate>, Error> {
    let losses = if cells.grid.recipe.is_some() { loss_curves(cells) } else { final_losses(results) };
    let plates = [losses, errors(results), long_orbits(cells)?, error_maps(cells), dephasing(cells)?];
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
        let series = Series { label: rows[0].method.clone(), role: rows[0].role };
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
        let is_raw = !matches!(row.role, Role::SymplecticEulerCorrected | Role::MidpointCorrected);
        is_raw.then_some(Spread { x: row.h, y: row.test_loss, band: None })
    });
    Plate::new(2, caption, panels, 3, [420, 420])
}

fn loss_curves(cells: &Cells) -> Plate {
    let caption = "The held-out loss (bold) and the training loss (faint) against the epoch. Forward Euler stalls at a loss of order h².";
    let panel = |system: System, h: f64| {
        let history = |scheme| {
            let training = cells.reproduction(system, h, scheme).model().details.training.as_ref()?;
            Some((Series::learned(Some(scheme), 1), training.history.as_slice()))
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
    let caption = "The mean error of H against h, with the middle half of the errors as a band. A method of order N runs parallel to hᴺ.";
    let panels = panels_against_h(results, "mean error of H", &[1, 2], |row| {
        Some(Spread { x: row.h, y: row.eps_h, band: Some([row.lower_quartile, row.upper_quartile]) })
    });
    Plate::new(3, caption, panels, 3, [420, 480])
}

/// The true Hamiltonian, then the paper's methods.
fn hamiltonians(cells: &Cells, system: System, h: f64) -> Result<Vec<Named>, Error> {
    let mut all: Vec<(_, Box<dyn Hamiltonian>)> = vec![(Series::truth(), Box::new(system))];
    for (scheme, order) in METHODS {
        let learned = cells.reproduction(system, h, scheme);
        all.push((
            Series::learned(Some(scheme), learned.order(order)?),
            Box::new(learned.hamiltonian(order)?),
        ));
    }
    Ok(all)
}

fn orbits(
    cells: &Cells,
    system: System,
    h: f64,
    start: [f64; 2],
    duration: f64,
) -> Result<Vec<(Series, Orbit)>, Error> {
    let (learned, times) = (cells.reproduction(system, h, Scheme::Midpoint), output_times(duration, 0.05)?);
    let follow = |(series, hamiltonian): (Series, Box<dyn Hamiltonian>)| {
        Ok((
            series,
            learned
                .integrator(&*hamiltonian, TOLERANCE)
                .orbits(&States::single(&start), &times)?
                .swap_remove(0),
        ))
    };
    hamiltonians(cells, system, h)?.into_iter().map(follow).collect()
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
        let (slice, orbits) =
            (Slice::new(learned.region()), orbits(cells, system, LARGEST_STEP, start, 12.0)?);
        let portrait = |field: &dyn Hamiltonian, orbits| {
            let states = slice.arrow_states(ARROWS);
            phase_portrait(&slice, "field", slice.arrows(&states, &field.evaluate(&states).fields), orbits)
        };
        panels.push(titled(format!("{system}: true"), portrait(&system, &orbits[..1])));
        panels
            .push(titled(format!("{system}: learned"), portrait(&learned.hamiltonian(Order::Raw)?, &orbits)));

        let times = output_times(100.0, 0.5)?;
        let truth = learned.staying_orbits(50, &times)?;
        let mut curves = Vec::new();
        for (series, hamiltonian) in hamiltonians(cells, system, LARGEST_STEP)?.into_iter().skip(1) {
            let error =
                RolloutError::between(&learned.orbits_beside(&*hamiltonian, &truth, &times)?, &truth, &times);
            let values = error.times.iter().zip(&error.mean).zip(&error.standard_error);
            curves.push((
                series,
                values
                    .map(|((&x, &y), spread)| Spread { x, y, band: Some([y - spread, y + spread]) })
                    .collect(),
            ));
        }
        panels.push(against_time(&format!("{system}: 50 orbits"), "mean squared error", true, &curves));
    }
    Ok(Plate::new(4, caption, panels, 3, [420, 400]))
}

fn error_maps(cells: &Cells) -> Plate {
    let caption = "The spring's uncorrected, modified Hamiltonian less the true one, over the region of the data. Each panel has its own scale.";
    let panel = |scheme: Scheme, h: f64| {
        let learned = cells.reproduction(System::Spring, h, scheme);
        let slice = Slice::new(learned.region());
        let (raw, truth) =
            (slice.energies(&learned.correction().raw(), 30), slice.energies(&System::Spring, 30));
        titled(
            format!("{scheme}, h = {h}"),
            error_map(&slice, &Series::learned(Some(scheme), 1), &raw, &truth),
        )
    };
    let schemes = SCHEMES.into_iter().filter(|_| cells.grid.systems.contains(&System::Spring));
    Plate::new(
        5,
        caption,
        schemes.flat_map(|scheme| [0.8, 0.2, 0.05].map(|h| panel(scheme, h))).collect(),
        3,
        [420, 340],
    )
}

fn dephasing(cells: &Cells) -> Result<Plate, Error> {
    let caption = "The pendulum's momentum from p = 1.5, q = −0.4. The learned orbits keep their shape, and drift out of phase.";
    let panel = |h: f64| {
        let momentum = |(series, orbit): (Series, Orbit)| {
            (
                series,
                orbit
                    .times
                    .iter()
                    .zip(orbit.states.column(0))
                    .map(|(&x, y)| Spread { x, y, band: None })
                    .collect(),
            )
        };
        let curves: Vec<_> =
            orbits(cells, System::Pendulum, h, [1.5, -0.4], 40.0)?.into_iter().map(momentum).collect();
        Ok(against_time(&format!("pendulum, h = {h}"), "momentum p", false, &curves))
    };
    let steps = [0.4, 0.8].into_iter().filter(|_| cells.grid.systems.contains(&System::Pendulum));
    Ok(Plate::new(6, caption, steps.map(panel).collect::<Result<_, Error>>()?, 1, [1260, 290]))
}
