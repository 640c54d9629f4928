//! Scenes come in order, end, and can be cancelled.

use crate::page::{finished, fitted, notes, request, rows, system, updates};
use shnn::dynamics::pace::finish;
use shnn::figures::View;
use shnn::{Order, Scheme, Settings, Solver, System};
use shnn_demo::{DataSpec, ErrorKind, Lab, NoteKind, Pending, SceneRequest, Setup};

fn small(system: System) -> Setup {
    let settings =
        Settings { solver: Some(Solver::Direct), width: Some(60), samples: Some(600), ..Settings::default() };
    Setup { data: DataSpec { system: Some(system), ..DataSpec::default() }, settings, compare: false }
}

#[test]
fn the_figure_comes_first_and_says_what_is_to_follow() {
    let mut lab = fitted(&system(System::Pendulum, 0.4, Some(Scheme::Midpoint)));
    let updates = updates(&mut lab, &request(View::PhasePortrait, Order::Auto));
    let [first, last] = [0, updates.len() - 1].map(|index| updates[index].scene.as_ref().unwrap());
    assert!(updates[0].pending.contains(&Pending::Order) && updates[0].pending.contains(&Pending::Numbers));
    let entry = first.legend.last().unwrap();
    assert_eq!(
        (first.order, &*entry.detail, entry.eps_h, entry.is_pending),
        (4, "corrected to order 4", None, true)
    );
    assert_eq!(last.order, lab.learned().unwrap().order(Order::Auto).unwrap());
    assert!(last.legend[1..].iter().all(|entry| entry.eps_h.is_some() && !entry.is_pending));
}

#[test]
fn only_the_orders_that_exist_are_offered() {
    let scene = |scheme| {
        finished(&mut fitted(&system(System::Spring, 0.4, scheme)), &request(View::Loss, Order::Number(3)))
    };
    let (midpoint, plain) = (scene(Some(Scheme::Midpoint)), scene(Some(Scheme::ForwardEuler)));
    assert_eq!((midpoint.order, &midpoint.orders[..]), (4, &[2, 4, 6, 8, 10, 12][..]));
    assert!(plain.orders.is_empty() && notes(&plain, NoteKind::NoSuchOrder).len() == 1);
    assert_eq!(scene(None).orders, (1..=12).collect::<Vec<_>>());
}

#[test]
fn a_series_that_has_diverged_ends_with_word_of_it_and_can_be_left_at_any_pause() {
    let mut lab = fitted(&system(System::Pendulum, 1.0, None));
    let wild = SceneRequest { with_mechanism: true, ..request(View::PhasePortrait, Order::Number(12)) };
    for pauses in [1, 7, 40] {
        (0..pauses).for_each(|_| drop(finish(lab.scene(&wild, 0.0))));
        assert_eq!(finished(&mut lab, &request(View::LevelSets, Order::Raw)).order, 2);
    }
    let resumed = finished(&mut lab, &wild);
    assert_eq!(notes(&resumed, NoteKind::Diverged).len(), 2);
    let afresh = finished(&mut fitted(&system(System::Pendulum, 1.0, None)), &wild);
    let truth = |scene| rows(scene, "true", ["position q", "momentum p"]);
    assert_eq!((&resumed.notes, truth(&resumed)), (&afresh.notes, truth(&afresh)));
}

#[test]
fn every_view_that_is_offered_is_drawn_and_every_other_is_refused() {
    for system in [System::Spring, System::Kepler] {
        let mut lab = fitted(&small(system));
        let offered = finish(lab.adopt()).unwrap().views;
        assert_eq!(offered, Lab::check(&small(system), &[]).unwrap().views);
        for view in View::all() {
            let request = SceneRequest { with_mechanism: true, pairs: true, ..request(view, Order::Auto) };
            if offered.contains(&view) {
                let scene = finished(&mut lab, &request);
                assert!(
                    scene.panels.len() == 2
                        && !scene.legend.is_empty()
                        && !scene.panels[0].title().is_empty()
                );
            } else {
                assert_eq!(finish(lab.scene(&request, 1.0)).unwrap_err().kind, ErrorKind::View, "{view}");
            }
        }
    }
}

#[test]
fn keplers_grey_is_explained_and_its_section_stays_in_its_frame() {
    let mut setup = small(System::Kepler);
    (setup.settings.width, setup.settings.samples) = (Some(300), Some(3000));
    let mut lab = fitted(&setup);
    assert_eq!(notes(&finished(&mut lab, &request(View::ErrorMap, Order::Raw)), NoteKind::NoData).len(), 1);
    let section = finished(&mut lab, &request(View::Poincare, Order::Raw));
    let figure = section.panels[0].sheet(&[], 0.0).figures.remove(0);
    let points: Vec<_> = section
        .legend
        .iter()
        .flat_map(|entry| rows(&section, &entry.label, ["position q2", "momentum p2"]))
        .collect();
    let is_inside = |[x, y]: &[f64; 2]| {
        [figure.x.fraction(*x), figure.y.fraction(*y)].iter().all(|share| (0.0..=1.0).contains(share))
    };
    assert!(points.len() > 100 && points.iter().all(is_inside));
}

#[test]
fn a_refused_file_or_formula_changes_nothing() {
    let settings = Settings {
        solver: Some(Solver::AdamW),
        width: Some(8),
        samples: Some(100),
        epochs: Some(20),
        ..Settings::default()
    };
    let mut lab = fitted(&small(System::Spring));
    let shown = lab.save();
    lab.begin(&Setup { settings, ..Setup::default() }, &[], &[]).unwrap();
    let before = finish(lab.advance(5, f64::INFINITY)).unwrap().epoch;

    assert_eq!(
        lab.open(&[shown[0].clone(), b"no model".into()]).unwrap_err().setting.as_deref(),
        Some("model")
    );
    assert!(lab.open(&[shown[0].clone(), shown[0].clone()]).is_err());
    let data = DataSpec { hamiltonian: Some("p^2 + )".into()), ..DataSpec::default() };
    let error = lab.begin(&Setup { data, ..Setup::default() }, &[], &[]).unwrap_err();
    assert_eq!(
        (error.setting.as_deref(), error.at, error.message.lines().count()),
        (Some("hamiltonian"), Some(6), 1)
    );

    assert_eq!((lab.save(), finish(lab.advance(1, f64::INFINITY)).unwrap().epoch), (shown, before + 1));
}

#[test]
fn restored_files_give_the_scenes_of_the_run_that_made_them() {
    let mut setup = Setup { compare: true, ..small(System::Pendulum) };
    (setup.settings.noise, setup.settings.seed) = (Some(0.01), Some(3));
    let (mut trained, mut restored) = (fitted(&setup), Lab::default());
    restored.restore(&setup, &[], &trained.save(), true).unwrap();
    for view in [View::Unstructured, View::PhasePortrait] {
        let request = SceneRequest { pairs: true, ..request(view, Order::Auto) };
        let [first, second] = [&mut trained, &mut restored].map(|lab| finished(lab, &request));
        let pairs = |scene| rows(scene, "training pairs", ["position q", "momentum p"]);
        assert!(pairs(&first).len() > 200 && pairs(&first) == pairs(&second));
        assert!(
            first.legend.iter().map(|entry| &entry.label).eq(second.legend.iter().map(|entry| &entry.label))
        );
    }
}
