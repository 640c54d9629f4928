use crate::common::assert_close;
use shnn::figures::{Series, Slice, error_map, level_sets};
use shnn::plot::{Shape, Sheet, Theme, to_svg};
use shnn::{States, System};

#[test]
fn level_sets_of_the_spring_are_circles_whatever_the_constant() {
    let slice = Slice::new(System::Spring.region());
    let truth = slice.energies(&System::Spring, 20);
    let mut raised = truth.clone();
    raised.values.iter_mut().for_each(|value| *value += 40.0);
    let figure =
        level_sets(&slice, &[(Series::truth(), truth.clone()), (Series::learned(None, 1), raised.clone())]);
    let Shape::Lines(paths, _) = &figure.marks[0].shape else { panic!() };
    assert!(paths.len() >= 9);
    for path in paths {
        let radii: Vec<_> = path.iter().map(|[x, y]| x.hypot(*y)).collect();
        assert_close(&radii, &vec![radii[0]; radii.len()], 2e-3);
    }
    let errors = error_map(&slice, &Series::truth(), &raised, &truth).marks[0].rows();
    assert!(errors.iter().all(|cell| cell[2].abs() < 1e-12));
}

#[test]
fn a_rotating_orbit_is_cut_where_its_angle_wraps() {
    let slice = Slice::new(System::Pendulum.region().with_angles(&[0]));
    let times = shnn::output_times(10.0, 0.05).unwrap();
    let orbit = &shnn::dynamics::Integrator::new(&System::Pendulum, 1e-9)
        .orbits(&States::single(&[2.5, 0.0]), &times)
        .unwrap()[0];
    let paths = slice.paths(orbit);
    assert_eq!(paths.len(), 1 + (orbit.end()[1] / std::f64::consts::TAU).round() as usize);
    assert!(
        paths
            .iter()
            .flat_map(|path| path.windows(2))
            .all(|step| (0.0..0.2).contains(&(step[1][0] - step[0][0])))
    );
}

#[test]
fn labels_stay_text_in_svg_and_csv() {
    let slice = Slice::new(System::Spring.region());
    let series = Series { label: "=1+<b>&".into(), ..Series::truth() };
    let sheet = Sheet::from(level_sets(&slice, &[(series, slice.energies(&System::Spring, 8))]));
    let svg = to_svg(&sheet, [400, 300], &Theme::light(), "");
    assert!(svg.contains("=1+&lt;b&gt;&amp;") && !svg.contains("<b>"));
    assert!(sheet.to_csv().contains(",'=1+<b>&,"));
}
