use crate::common::assert_close;
use shnn::dynamics::{Integrator, pace::finish};
use shnn::figures::{
    Choices, Comparison, Composition, Role, SampleCache, Sampler, Series, Slice, Stop, View,
};
use shnn::plot::{Point, Shape};
use shnn::{Formula, Hamiltonian, Learned, Settings, Source, States, System};
use std::{rc::Rc, sync::Arc};

/// A small model, which lends its region to the figures.
fn model(source: Source) -> Learned {
    let settings = Settings {
        width: Some(30),
        samples: Some(300),
        solver: Some(shnn::Solver::Direct),
        ..Settings::default()
    };
    shnn::train(&source, &settings).unwrap().learned
}

/// `view` of `formula` alone, in the region of `learned`.
fn compose(learned: &Learned, formula: &str, view: View, start: &[f64]) -> Composition {
    let sampler = Sampler::conservative(Series::truth(), Arc::new(formula.parse::<Formula>().unwrap()));
    let comparison = Comparison { models: vec![(learned, 1)], members: vec![Rc::new(sampler)] };
    let slice = &Slice::new(learned.region());
    let choices = Choices { slice, start, duration: 60.0, rows: 900, pairs: None, patience: None };
    finish(comparison.compose(view, &choices)).unwrap()
}

fn level_sets(parts: &Composition) -> &[Vec<Point>] {
    let mark = parts.figures[0].marks.iter().find(|mark| mark.part == "level set").unwrap();
    let Shape::Lines(paths, _) = &mark.shape else { panic!("level sets are lines") };
    paths
}

#[test]
fn level_sets_lie_within_a_pixel_of_their_level() {
    let learned = model(Source::formula("p^2/2 + q^2/2", None, &[]).unwrap());
    let pixel = 4.0 / 640.0;
    // The last has a period of one cell of the first level, so its corners alone would hide it.
    for text in ["p^2/2 + q^2/2", "p^2/2 + (q^2-1)^2 + cos(9*q)/3", "p^2/2 + q^2 + cos(4*pi*q)/20"] {
        let (formula, parts) =
            (text.parse::<Formula>().unwrap(), compose(&learned, text, View::LevelSets, &[0.0; 2]));
        assert!(parts.too_rough.is_empty() && level_sets(&parts).len() >= 9, "{text}");
        for path in level_sets(&parts) {
            let values = formula.evaluate(&States::new(2, path.iter().flat_map(|&[q, p]| [p, q]).collect()));
            let level = shnn::dynamics::statistics::quantile(values.energies.iter().copied(), 0.5);
            for (energy, field) in values.energies.iter().zip(values.fields.rows()) {
                assert!((energy - level).abs() < pixel * field[0].hypot(field[1]).max(1.0), "{text}");
            }
        }
    }
}

#[test]
fn what_cannot_be_verified_is_left_out_and_named() {
    let learned = model(Source::formula("p^2/2 + q^2/2", None, &[]).unwrap());
    let parts = compose(&learned, "p^2/2 + q^2/2 + (1 + tanh(50*q))*sin(400*q)", View::LevelSets, &[0.0; 2]);
    assert_eq!(parts.too_rough, [Series::truth()]);
    let positions: Vec<_> = level_sets(&parts).iter().flatten().map(|[q, _]| *q).collect();
    assert!(positions.len() > 100 && positions.iter().all(|q| *q < 0.0));

    let parts = compose(&learned, "p^2/2 + q^2/2 + sin(1e5*q)/1e3", View::Trajectories, &[1.0, 0.0]);
    assert_eq!((parts.trajectories[0].stop, parts.progress), (Some(Stop::TooRough), 1.0));
}

#[test]
fn an_orbit_that_is_repeated_from_one_lap_is_the_integrated_one() {
    let learned = model(Source::System(System::Pendulum));
    for start in [[0.0, 2.0], [0.3, -0.1], [2.5, 0.0], [-2.2, 1.0], [0.0, 3.1]] {
        let trajectory = &compose(&learned, "p^2/2 - cos(q)", View::Coordinate, &start).trajectories[0];
        assert!(trajectory.period.is_some() && trajectory.orbit.times.len() == 901, "{start:?}");
        let direct = Integrator::new(&System::Pendulum, 1e-13)
            .orbits(&States::single(&start), &trajectory.orbit.times[1..]);
        assert_close(trajectory.orbit.states.values(), direct.unwrap()[0].states.values(), 1e-4);
    }
    let spring = &compose(&learned, "2*p^2 + q^2/2", View::Coordinate, &[0.0, 1.0]).trajectories[0];
    assert_close(&[spring.period.unwrap()], &[std::f64::consts::PI], 1e-8);
}

#[test]
fn a_rotating_orbit_is_cut_where_its_angle_wraps() {
    let slice = Slice::new(System::Pendulum.region().with_angles(&[0]));
    let times = shnn::output_times(10.0, 0.05).unwrap();
    let orbit =
        &Integrator::new(&System::Pendulum, 1e-9).orbits(&States::single(&[2.5, 0.0]), &times).unwrap()[0];
    let paths = slice.paths(&orbit.states);
    assert_eq!(paths.len(), 1 + (orbit.end()[1] / std::f64::consts::TAU).round() as usize);
    let mut steps = paths.iter().flat_map(|path| path.windows(2));
    assert!(steps.all(|step| (0.0..0.2).contains(&(step[1][0] - step[0][0]))));
}

#[test]
fn an_error_map_holds_the_models_own_errors_and_none_without_data() {
    let learned = model(Source::System(System::Kepler));
    let comparison = Comparison::new(vec![(&learned, 1)], &SampleCache::default()).unwrap();
    let start = [0.0, 1.36, 0.7, 0.0];
    let slice = &Slice::of(&learned, [2, 0], &start);
    let choices = Choices { slice, start: &start, duration: 1.0, rows: 1, pairs: None, patience: None };
    let figure = finish(comparison.compose(View::ErrorMap, &choices)).unwrap().figures.remove(0);
    let Some(Shape::Heat(grid, _)) = figure.marks.last().map(|mark| &mark.shape) else {
        panic!("no heat map")
    };
    let cells: Vec<_> = grid.points().zip(&grid.values).filter(|(_, error)| error.is_finite()).collect();
    let states = States::new(4, cells.iter().flat_map(|(point, _)| slice.state(*point)).collect());
    assert!(cells.len() > 1000 && states.rows().all(|state| learned.region().remoteness(state) < 0.03));
    let [raw, truth] = [learned.correction().raw().evaluate(&states), System::Kepler.evaluate(&states)];
    // The data's semi-major axes, 0.8 to 1.2, give energies from −0.63 to −0.41.
    assert!(truth.energies.iter().all(|energy| (-0.7..-0.35).contains(energy)));
    let offsets: Vec<_> =
        (0..cells.len()).map(|cell| raw.energies[cell] - truth.energies[cell] - cells[cell].1).collect();
    assert_close(&offsets, &vec![offsets[0]; offsets.len()], 1e-9);
}

#[test]
fn an_odd_order_of_the_midpoint_rule_is_named_as_the_next() {
    let series = |order| Series::learned(shnn::Scheme::Midpoint, order);
    assert_eq!((series(1).role, series(1)), (Role::Midpoint, series(2)));
    assert_eq!(series(3).label(), "midpoint, corrected to order 4");
}
