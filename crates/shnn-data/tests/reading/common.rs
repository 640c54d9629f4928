use shnn_data::{DataError, Observations, Pairs, Reader, Recording, Roles};
use shnn_dynamics::{Hamiltonian, Integrator, States, System};

#[path = "../../../shnn-dynamics/tests/dynamics/common.rs"]
mod numeric;
pub use numeric::{assert_close, seeded};

/// `[trial, t, p, q]`.
pub type Row = [f64; 4];

pub fn orbits(hamiltonian: &dyn Hamiltonian, starts: &[[f64; 2]], times: &[f64]) -> Vec<Row> {
    let orbits = Integrator::new(hamiltonian, 1e-12).orbits(&States::new(2, starts.concat()), times).unwrap();
    let rows = |(trial, orbit): (usize, shnn_dynamics::Orbit)| -> Vec<Row> {
        orbit.times.iter().zip(orbit.states.rows()).map(|(t, y)| [trial as f64, *t, y[0], y[1]]).collect()
    };
    orbits.into_iter().enumerate().flat_map(rows).collect()
}

pub fn ticks(step: f64, count: usize) -> Vec<f64> {
    (1..count).map(|tick| tick as f64 * step).collect()
}

/// A swing and a rotation.
pub fn pendulum(times: &[f64]) -> Vec<Row> {
    orbits(&System::Pendulum, &[[0.0, 1.5], [2.6, 0.0]], times)
}

pub fn swings(hamiltonian: &dyn Hamiltonian, step: f64, count: usize) -> Vec<Row> {
    orbits(
        hamiltonian,
        &(0..12).map(|index| [0.0, 0.6 + 0.12 * f64::from(index)]).collect::<Vec<_>>(),
        &ticks(step, count),
    )
}

/// Repeatable numbers that are spread evenly over `[-1, 1]`.
pub fn scatter(index: usize) -> f64 {
    2.0 * ((index as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) - 1.0
}

pub fn text(header: &str, rows: &[Row], line: impl Fn(usize, Row) -> String) -> String {
    rows.iter().enumerate().fold(format!("{header}\n"), |text, (index, row)| text + &line(index, *row) + "\n")
}

pub fn plain(rows: &[Row]) -> String {
    text("trial,t,p,q", rows, |_, [trial, t, p, q]| format!("{trial},{t},{p},{q}"))
}

pub fn roles(t: &str, q: &str, p: &str) -> Roles {
    let list = |choice: &str| {
        choice.split(';').filter(|part| !part.is_empty()).map(String::from).collect::<Vec<_>>()
    };
    Roles { t: list(t).pop(), q: list(q), p: list(p), ..Roles::default() }
}

pub fn read(files: &[&[u8]], roles: &Roles, angles: &[String]) -> Result<Recording, DataError> {
    let mut reader = Reader::default();
    files.iter().try_for_each(|file| reader.add(file, roles, None))?;
    let Observations::Recording(recording) = reader.finish(angles)? else { return Err(DataError::Empty) };
    Ok(recording)
}

pub fn standard(text: &str) -> Recording {
    read(&[text.as_bytes()], &Roles::default(), &[]).unwrap()
}

/// Every pair lies on the pendulum's flow, and there are at least `least` of them.
#[track_caller]
pub fn assert_true_pairs(recording: &Recording, h: f64, least: usize, tolerance: f64) {
    let Pairs { h, starts, ends } = recording.spaced(recording.spacing_near(h).unwrap(), usize::MAX).pairs;
    assert!(starts.len() >= least, "only {} pairs", starts.len());
    assert_close(
        ends.values(),
        Integrator::new(&System::Pendulum, 1e-12).flow(&starts, h).unwrap().values(),
        tolerance,
    );
}

pub fn npy(description: &str, is_fortran: bool, shape: &str, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {description}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let numbers =
        numbers.flat_map(|x| if description.contains('>') { x.to_be_bytes() } else { x.to_le_bytes() });
    [
        b"\x93NUMPY\x01\x00".to_vec(),
        (header.len() as u16).to_le_bytes().into(),
        header.into(),
        numbers.collect(),
    ]
    .concat()
}
