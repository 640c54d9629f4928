//! A stand-in for the page.

use shnn::dynamics::pace::finish;
use shnn::figures::View;
use shnn::{Order, Scheme, Settings, System};
use shnn_demo::{DataSpec, Lab, NoteKind, Scene, SceneRequest, SceneUpdate, Setup};

pub fn system(system: System, h: f64, scheme: Option<Scheme>) -> Setup {
    Setup {
        data: DataSpec { system: Some(system), ..DataSpec::default() },
        settings: Settings { h: Some(h), scheme, ..Settings::default() },
        compare: scheme.is_none(),
    }
}

pub fn request(view: View, order: Order) -> SceneRequest {
    SceneRequest { view, order, ..SceneRequest::default() }
}

/// A lab with the models of `setup` on show, as soon as they are fitted.
pub fn fitted(setup: &Setup) -> Lab {
    let mut lab = Lab::default();
    lab.begin(setup, &[], &[]).unwrap();
    while !finish(lab.advance(usize::MAX, 0.05)).unwrap().fitted {}
    finish(lab.adopt()).unwrap();
    lab
}

/// Every update that has a scene, in the shortest slices, until nothing is pending.
pub fn updates(lab: &mut Lab, request: &SceneRequest) -> Vec<SceneUpdate> {
    let mut updates = Vec::new();
    loop {
        let update = finish(lab.scene(request, 0.0)).unwrap();
        let is_last = update.pending.is_empty();
        updates.extend(update.scene.is_some().then_some(update));
        if is_last {
            return updates;
        }
    }
}

pub fn finished(lab: &mut Lab, request: &SceneRequest) -> Scene {
    updates(lab, request).pop().unwrap().scene.unwrap()
}

pub fn notes(scene: &Scene, kind: NoteKind) -> Vec<&str> {
    scene.notes.iter().filter(|note| note.kind == kind).map(|note| note.text.as_str()).collect()
}

/// The numbers in the columns `quantities` of the main panel's table, for one series.
pub fn rows<const N: usize>(scene: &Scene, series: &str, quantities: [&str; N]) -> Vec<[f64; N]> {
    let text = scene.panels[0].sheet(&[], 0.0).to_csv();
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let header = table.headers().unwrap().clone();
    let columns = quantities.map(|name| header.iter().position(|column| column == name).unwrap());
    let records = table.records().map(Result::unwrap).filter(|record| &record[1] == series);
    let filled = records.filter(|record| columns.iter().all(|&column| !record[column].is_empty()));
    filled.map(|record| columns.map(|column| record[column].parse().unwrap())).collect()
}
