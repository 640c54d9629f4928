//! The paper's Figure 3, ε_H against h, with higher orders added. One model is trained at a time.

use shnn::figures::{Series, Spread, against_h};
use shnn::plot::{Figure, Mark, Shape};
use shnn::{Error, Job, Model, Region, Scheme, Settings, Solver, Source};

const STEPS: [f64; 5] = [0.8, 0.4, 0.2, 0.1, 0.05];
/// Each scheme, with the orders that are drawn.
const CURVES: [(Scheme, &[usize]); 3] =
    [(Scheme::ForwardEuler, &[1]), (Scheme::SymplecticEuler, &[1, 2, 4]), (Scheme::Midpoint, &[2, 4, 6])];

pub(crate) struct Sweep {
    source: Source,
    /// The system or formula, and its region.
    identity: (Option<String>, Option<String>, Option<Region>),
    settings: Settings,
    trained: usize,
    curves: Vec<(Series, Vec<Spread>)>,
}

impl Sweep {
    /// For the system that `model` learned.
    pub(crate) fn new(model: &Model, given: &Settings) -> Result<Self, Error> {
        let (source, details) = (Source::recorded_in(model).ok_or(Error::NoTruth)?, &model.details);
        let identity = (details.system.clone(), details.formula.clone(), details.region.clone());
        // What forward Euler settles for depends on the inputs, and the paper's are raw.
        let settings = Settings {
            solver: Some(Solver::Direct),
            raw_angles: true,
            noise: given.noise,
            seed: given.seed,
            ..Settings::default()
        };
        let series = CURVES
            .iter()
            .flat_map(|(scheme, orders)| orders.iter().map(|&order| Series::learned(Some(*scheme), order)));
        let curves = series.map(|series| (series, Vec::new())).collect();
        Ok(Self { source, identity, settings, trained: 0, curves })
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.identity == other.identity && self.settings == other.settings
    }

    pub(crate) fn is_done(&self) -> bool {
        self.trained == STEPS.len() * CURVES.len()
    }

    /// Trains and measures the next model.
    pub(crate) async fn extend(&mut self) -> Result<(), Error> {
        let (h, (scheme, orders)) = (STEPS[self.trained / CURVES.len()], CURVES[self.trained % CURVES.len()]);
        let settings = Settings { h: Some(h), scheme: Some(scheme), ..self.settings.clone() };
        let mut job = Job::new(&self.source, &settings)?;
        while job.next().await?.is_some() {}
        let errors = job.best().await?.energy_errors(orders[orders.len() - 1])?.ok_or(Error::NoTruth)?;
        for &order in orders {
            let (error, series) = (errors[order - 1], Series::learned(Some(scheme), order));
            let spread = Spread { x: h, y: error.mean, band: Some([error.quartiles[0], error.quartiles[2]]) };
            self.curves
                .iter_mut()
                .filter(|(known, _)| *known == series)
                .for_each(|(_, values)| values.insert(0, spread));
        }
        self.trained += 1;
        Ok(())
    }

    pub(crate) fn figure(&self) -> Figure {
        let mut figure = against_h(
            "Error of H against the step: mean and quartiles",
            "mean error of H",
            &[],
            &self.curves,
        );
        figure.x.range = [0.043, 1.3];
        // Orders of one scheme share its colour, so each is named at its end.
        let orders = CURVES.iter().flat_map(|(scheme, orders)| {
            orders.iter().map(|order| (*order > scheme.order()).then_some(order))
        });
        for ((series, values), order) in self.curves.iter().zip(orders) {
            let note = |(end, order): (&Spread, &usize)| {
                Mark::new(format!("order {order}"), series.role, Shape::Note([1.06 * end.x, end.y]))
            };
            figure.marks.extend(values.last().zip(order).map(note));
        }
        figure
    }
}
