//! A model has one error, wherever it is shown.

use crate::page::{finished, fitted, notes, request, rows, system};
use shnn::figures::View;
use shnn::{Learned, Order, Scheme, System};
use shnn_demo::{DataSpec, NoteKind, Setup};

/// A pole beside the region, and ripples: no polynomial of low degree fits either.
const FORMULAS: [(&str, &str); 2] =
    [("p^2/2 - 1/q + 1/(2*q^2)", "p=-1:1,q=0.5:5"), ("p^2/2 + (q^2-1)^2 + cos(9*q)/3", "-2:2")];

#[test]
fn the_legend_has_the_error_that_the_saved_model_is_assessed_at() {
    for (hamiltonian, region) in FORMULAS {
        let data = DataSpec {
            hamiltonian: Some(hamiltonian.into()),
            region: Some(region.into()),
            ..DataSpec::default()
        };
        let mut lab = fitted(&Setup { data, ..Setup::default() });
        let scene = finished(&mut lab, &request(View::PhasePortrait, Order::Auto));
        let saved = Learned::from_bytes(&lab.save()[0]).unwrap();
        let (shown, exact) =
            (scene.legend.last().unwrap().eps_h.unwrap(), saved.energy_error(Order::Auto).unwrap().unwrap());
        assert!((shown / exact.mean - 1.0).abs() < 0.01, "{hamiltonian}: {shown} for {}", exact.mean);
        assert_eq!(scene.order, saved.order(Order::Auto).unwrap(), "{hamiltonian}");
    }
}

#[test]
fn a_diverged_model_has_the_same_error_and_warning_alone_and_beside_others() {
    let [beside, alone] = [None, Some(Scheme::SymplecticEuler)].map(|scheme| {
        let scene = finished(
            &mut fitted(&system(System::Pendulum, 0.8, scheme)),
            &request(View::Loss, Order::Number(12)),
        );
        assert!(notes(&scene, NoteKind::Diverged).iter().any(|note| note.contains("symplectic Euler")));
        let scene = finished(
            &mut fitted(&system(System::Pendulum, 0.8, scheme)),
            &request(View::Trajectories, Order::Number(12)),
        );
        scene
            .legend
            .into_iter()
            .find(|entry| entry.label == "symplectic Euler, corrected to order 12")
            .unwrap()
    });
    assert!(alone.has_diverged && beside.has_diverged);
    assert!((beside.eps_h.unwrap() / alone.eps_h.unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn the_model_on_show_is_a_point_of_the_error_against_h() {
    let mut errors = Vec::new();
    for raw_angles in [false, true] {
        let mut setup = system(System::Pendulum, 0.4, Some(Scheme::ForwardEuler));
        setup.settings.raw_angles = raw_angles;
        let mut lab = fitted(&setup);
        let entry = finished(&mut lab, &request(View::LevelSets, Order::Auto)).legend.pop().unwrap();
        let chart = finished(&mut lab, &request(View::Convergence, Order::Auto));
        let points = rows(&chart, &entry.label, ["time between snapshots h", "mean error of H"]);
        let [_, error] = points.into_iter().find(|[h, _]| *h == 0.4).unwrap();
        assert!((error / entry.eps_h.unwrap() - 1.0).abs() < 1e-6);
        errors.push(error);
    }
    assert!(errors[0] > 1.2 * errors[1], "the inputs matter to this scheme: {errors:?}");
}
