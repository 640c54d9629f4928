use crate::shell::Shell;

#[derive(serde::Deserialize)]
struct Row {
    system: String,
    method: String,
    h: f64,
    eps_h: f64,
    paper_eps_h: f64,
}

#[test]
fn shards_add_up_to_the_papers_results_and_our_best_beats_them() {
    let shell = Shell::new();
    let line = "reproduce -o out --system spring --system pendulum";
    assert!(shell.run(&format!("{line} --shard 2/2"), 0).1.contains("25 cells belong to other shards"));
    assert!(!shell.path("out/report.html").exists());
    assert_eq!(shell.run(line, 0).1.matches("already done").count(), 25);

    let rows: Vec<Row> = csv::Reader::from_path(shell.path("out/results.csv"))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows.len(), 60);
    let mut outside = Vec::new();
    for Row { system, method, h, eps_h, paper_eps_h } in rows {
        if method.starts_with("our best") || method == "exact flow" {
            assert!(eps_h < paper_eps_h / 100.0, "{system}, h = {h}");
        } else if h >= 0.2 && (eps_h / paper_eps_h - 1.0).abs() > 0.25 {
            outside.push(format!("{system}, {method}, h = {h}"));
        }
    }
    // docs/results.md explains these two.
    assert_eq!(
        outside,
        [
            "spring, forward Euler (plain HNN), h = 0.2",
            "spring, symplectic Euler, corrected to order 2, h = 0.8"
        ]
    );
    let report = shell.text("out/report.html");
    for number in 2..=6 {
        assert!(
            report.contains(&format!("Figure {number}."))
                && shell.text(&format!("out/figure-{number}.csv")).lines().count() > 20
        );
    }
    assert!(
        !shell.run("reproduce -o out --system spring --seed 1 --shard 1/9", 0).1.contains("already done")
    );
}
