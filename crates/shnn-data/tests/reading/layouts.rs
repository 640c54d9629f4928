use crate::common::*;
use shnn_data::Roles;
use shnn_dynamics::System;

#[test]
fn recordings_as_programs_write_them_give_the_clean_pairs() {
    let rows = orbits(&System::Pendulum, &[[0.0, 1.5]], &ticks(0.05, 120));
    let pairs = |bytes: &[u8], roles| read(&[bytes], &roles, &[]).unwrap().spaced(0.1, usize::MAX).pairs;
    let clean = pairs(plain(&rows).as_bytes(), Roles::default());
    let joined =
        |header: &str, by: &str| text(header, &rows, |_, [_, t, p, q]| format!("{t:e}{by}{q:e}{by}{p:e}"));
    let reversed: Vec<_> = rows.iter().rev().copied().collect();
    let (by_rows, by_columns) = (
        || rows.iter().flatten().copied(),
        (0..4).flat_map(|column| rows.iter().map(move |row| row[column])),
    );
    for (bytes, roles) in [
        (joined("mass A\nt\tθ\tω", "\t").into_bytes(), roles("", "θ", "ω")),
        (
            joined("\"Time (s)\";\"Angle (rad)\";\"Gyroscope z (rad/s)\"", ";").replace('.', ",").into(),
            roles("", "angle", "Gyroscope z (rad/s)"),
        ),
        (
            joined("\u{feff}# run 4\n\n# time theta omega", " ").replace('\n', "\r\n").into(),
            roles("", "theta", "omega"),
        ),
        (joined("T,Q,P\ns,rad,rad/s", ",").into(), Roles::default()),
        (joined("", " ").into(), roles("1", "2", "3")),
        (joined("A title, with a comma", ",").into(), roles("1", "2", "3")),
        (
            text("T,time,q,p", &rows, |_, [_, t, p, q]| format!("{},{t},{q},{p}", 20.0 + 0.1 * t)).into(),
            Roles::default(),
        ),
        (joined("# H(p, q) = p^2/2 - cos q, sampled in t\n# columns: t q p", " ").into(), Roles::default()),
        (
            text("t,q (deg),p (deg/s)", &rows, |_, [_, t, p, q]| {
                format!("{t},{},{}", q.to_degrees(), p.to_degrees())
            })
            .into(),
            Roles::default(),
        ),
        (joined("t,x,x", ",").into(), roles("", "'2'", "3")),
        (joined("t,q", ",").into(), roles("", "", "3")),
        (joined("t,,p", ",").into(), roles("", "2", "")),
        (
            text("ms,x,y,v", &rows, |_, [_, t, p, q]| format!("{},{},{},{}", 1e3 * t, q.sin(), -q.cos(), -p))
                .into(),
            roles("ms/1000", "atan2(x, -y)", "-v"),
        ),
        (plain(&reversed).into(), Roles::default()),
        (npy("'<f8'", false, "(120, 4)", by_rows()), roles("2", "4", "3")),
        (npy("'>f8'", true, "(120, 4)", by_columns), roles("2", "4", "3")),
        (
            npy("[('n', '<f8'), ('t', '<f8'), ('p', '<f8'), ('q', '<f8')]", false, "(120,)", by_rows()),
            Roles::default(),
        ),
    ] {
        let found = pairs(&bytes, roles);
        assert_close(found.starts.values(), clean.starts.values(), 1e-12);
        assert_close(found.ends.values(), clean.ends.values(), 1e-12);
    }
}

#[test]
fn columns_are_never_guessed() {
    let rows = pendulum(&ticks(0.05, 30));
    for (header, expected) in [
        ("", "never matched by position"),
        ("a,t,v,x", "no column is chosen for a position"),
        ("t,p,q", "4 cells where the header has 3"),
    ] {
        let table = text(header, &rows, |index, [_, t, p, q]| format!("{},{t},{p},{q}", index + 1));
        let message = read(&[table.as_bytes()], &Roles::default(), &[]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn what_cannot_be_lined_up_or_converted_is_refused() {
    let rows = pendulum(&ticks(0.05, 30));
    let table = |header| text(header, &rows, |_, [_, t, p, q]| format!("{t} {p} {q} 1"));
    let gap = text(
        "t p q E",
        &rows,
        |row, [_, t, p, q]| if row == 9 { format!("{t} {q} 1") } else { format!("{t} {p} {q} 1") },
    );
    for (files, expected) in [
        (vec![gap], "line 11 has 3 cells"),
        (vec![table("t (s) p q E"), table("t (ms) p q E")], "their units"),
        (vec![table("t p q (mrad) E")], "neither radians nor degrees"),
    ] {
        let files: Vec<_> = files.iter().map(String::as_bytes).collect();
        let message = read(&files, &Roles::default(), &["q".into()]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
