use crate::common::assert_close;
use shnn::analysis::EnergyError;
use shnn::data::{DataError, Observations, Reader, Recording, Roles};
use shnn::dynamics::Integrator;
use shnn::{Hamiltonian, Order, Settings, Source, States, System, Trained};

/// `[trial, t, p, q]`.
type Row = [f64; 4];

fn orbits(hamiltonian: &dyn Hamiltonian, starts: &[[f64; 2]], times: &[f64]) -> Vec<Row> {
    let orbits = Integrator::new(hamiltonian, 1e-12).orbits(&States::new(2, starts.concat()), times).unwrap();
    let rows = |(trial, orbit): (usize, shnn::dynamics::Orbit)| -> Vec<Row> {
        orbit.times.iter().zip(orbit.states.rows()).map(|(t, y)| [trial as f64, *t, y[0], y[1]]).collect()
    };
    orbits.into_iter().enumerate().flat_map(rows).collect()
}

fn ticks(step: f64, count: usize) -> Vec<f64> {
    (1..count).map(|tick| tick as f64 * step).collect()
}

fn swings(hamiltonian: &dyn Hamiltonian, step: f64, count: usize) -> Vec<Row> {
    orbits(
        hamiltonian,
        &(0..12).map(|index| [0.0, 0.6 + 0.12 * f64::from(index)]).collect::<Vec<_>>(),
        &ticks(step, count),
    )
}

/// Repeatable numbers that are spread evenly over `[-1, 1]`.
fn scatter(index: usize) -> f64 {
    2.0 * ((index as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) - 1.0
}

fn text(header: &str, rows: &[Row], line: impl Fn(usize, Row) -> String) -> String {
    rows.iter().enumerate().fold(format!("{header}\n"), |text, (index, row)| text + &line(index, *row) + "\n")
}

fn plain(rows: &[Row]) -> String {
    text("trial,t,p,q", rows, |_, [trial, t, p, q]| format!("{trial},{t},{p},{q}"))
}

fn read(files: &[&[u8]], roles: &Roles, angles: &[String]) -> Result<Recording, DataError> {
    let mut reader = Reader::default();
    files.iter().try_for_each(|file| reader.add(file, roles, None))?;
    let Observations::Recording(recording) = reader.finish(angles)? else { return Err(DataError::Empty) };
    Ok(recording)
}

fn standard(text: &str) -> Recording {
    read(&[text.as_bytes()], &Roles::default(), &[]).unwrap()
}

fn learn(text: &str) -> Trained {
    shnn::train(&Source::Recording(standard(text)), &Settings::default()).unwrap()
}

fn error_of(trained: &Trained) -> f64 {
    let points = trained.learned.measuring_points();
    let learned = trained.learned.hamiltonian(Order::Auto).unwrap().evaluate(&points).energies;
    EnergyError::between(&learned, &System::Pendulum.evaluate(&points).energies).mean
}

#[test]
fn noise_gets_wider_pairs_and_a_better_model_than_the_rows_own_step() {
    let rows = swings(&System::Pendulum, 0.02, 400);
    let noisy = |index: usize, value: f64| value + 0.02 * scatter(index);
    let table = text("trial,t,p,q", &rows, |row, [trial, t, p, q]| {
        format!("{trial},{t},{},{}", noisy(2 * row, p), noisy(2 * row + 1, q))
    });
    let narrow =
        shnn::train(&Source::Recording(standard(&table)), &Settings { h: Some(0.02), ..Settings::default() })
            .unwrap();
    let chosen = learn(&table);
    assert!(chosen.report.h > 0.1 && chosen.report.warnings.is_empty(), "{:?}", chosen.report);
    assert!(error_of(&chosen) < 2e-3 && error_of(&chosen) < 0.5 * error_of(&narrow));
}

#[test]
fn clean_swings_give_their_hamiltonian_on_a_ring_in_any_units() {
    let rows = swings(&System::Pendulum, 0.1, 90);
    let trained = learn(&plain(&rows));
    let region = trained.learned.region();
    assert!(error_of(&trained) < 1e-6 && trained.report.warnings.is_empty(), "{:?}", trained.report);
    assert!(!region.contains(&[0.0, 0.0]) && !region.contains(&[1.5, 1.8]));
    assert!(
        !trained.learned.rollout(&rows[rows.len() - 1][2..], 30.0, None, Order::Auto).unwrap().left_region
    );

    let scaled = learn(&text("trial,t,p,q", &rows, |_, [trial, t, p, q]| {
        format!("{trial},{},{},{}", 1e-3 * t, 1e-6 * p, 5e3 + 1e3 * q)
    }));
    let end = |trained: &Trained, start: [f64; 2], duration| {
        trained.learned.rollout(&start, duration, None, Order::Auto).unwrap().end().to_vec()
    };
    let found = end(&scaled, [0.0, 6.2e3], 5e-3);
    assert_close(&[1e6 * found[0], 1e-3 * (found[1] - 5e3)], &end(&trained, [0.0, 1.2], 5.0), 1e-4);
}
