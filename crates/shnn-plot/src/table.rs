//! A sheet's numbers as a table.

use crate::{Figure, Mark, Shape, Sheet};

/// The names of a mark's quantities, and its rows of them with the number of each one's curve.
fn numbers(figure: &Figure, mark: &Mark) -> (Vec<String>, Vec<(usize, Vec<f64>)>) {
    let [x, y] = if figure.is_diagram() { ["across", "up"] } else { [&*figure.x.label, &*figure.y.label] };
    let one_curve = |rows: Vec<Vec<f64>>| rows.into_iter().map(|row| (1, row)).collect();
    let (others, rows) = match &mark.shape {
        Shape::Lines(paths, _) => {
            let rows =
                (1..).zip(paths).flat_map(|(curve, path)| path.iter().map(move |at| (curve, at.to_vec())));
            (vec![y.into()], rows.collect())
        }
        Shape::Dots(points, _) => (vec![y.into()], one_curve(points.iter().map(|at| at.to_vec()).collect())),
        Shape::Band(edges) => (
            vec![format!("lower {y}"), format!("upper {y}")],
            one_curve(edges.iter().map(|edge| edge.to_vec()).collect()),
        ),
        Shape::Arrows(arrows) => (
            vec![y.into(), format!("rate of {x}"), format!("rate of {y}")],
            one_curve(arrows.iter().map(|arrow| arrow.concat()).collect()),
        ),
        Shape::Heat(grid, quantity) => {
            let cells = grid.points().zip(&grid.values).filter(|(_, value)| value.is_finite());
            (
                vec![y.into(), quantity.clone()],
                one_curve(cells.map(|([x, y], value)| vec![x, y, *value]).collect()),
            )
        }
        Shape::Note(_) | Shape::Veil(_) => return (Vec::new(), Vec::new()),
    };
    ([vec![x.into()], others].concat(), rows)
}

/// A spreadsheet would run a cell that begins like a formula.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

impl Sheet {
    /// Every number that is drawn, as CSV. The columns are `panel,series,mark,curve`, and then one
    /// for each quantity, which is empty in the rows of marks that do not have it.
    pub fn to_csv(&self) -> String {
        let marks =
            self.figures.iter().flat_map(|figure| figure.marks.iter().map(move |mark| (figure, mark)));
        let marks: Vec<_> = marks.map(|(figure, mark)| (figure, mark, numbers(figure, mark))).collect();
        let mut columns: Vec<&String> = Vec::new();
        for name in marks.iter().flat_map(|(_, _, (names, _))| names) {
            if !columns.contains(&name) {
                columns.push(name);
            }
        }
        let mut out = csv::Writer::from_writer(Vec::new());
        let mut write = |keys: [String; 4], rest: Vec<String>| {
            out.write_record(keys.into_iter().chain(rest)).expect("rows are equally long");
        };
        write(
            ["panel", "series", "mark", "curve"].map(String::from),
            columns.iter().map(|name| inert(name)).collect(),
        );
        for (figure, mark, (names, rows)) in &marks {
            for (curve, row) in rows {
                let cell = |column: &&String| {
                    let index = names.iter().position(|name| name == *column);
                    index.map_or(String::new(), |index| format!("{:?}", row[index]))
                };
                let keys = [inert(&figure.title), inert(&mark.label), inert(&mark.part), curve.to_string()];
                write(keys, columns.iter().map(cell).collect());
            }
        }
        String::from_utf8_lossy(&out.into_inner().expect("memory can be written")).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Axis, Figure, Mark, Shape, Sheet, Style, Theme, Weight, to_svg};

    fn sheet(marks: Vec<Mark>) -> Sheet {
        let [x, y] = ["q", "p"].map(|label| Axis::linear(label, [0.0, 9.0]));
        Figure { title: "plane".into(), x, y, marks }.into()
    }

    #[test]
    fn quantities_are_named_and_curves_are_numbered() {
        let paths = vec![vec![[1.0, 2.0]], vec![[3.0, 4.0]]];
        let marks = vec![
            Mark::new("a", Style::Blue, Shape::Lines(paths, Weight::Thin)).as_part("level set"),
            Mark::new("b", Style::Guide, Shape::Arrows(vec![[[5.0, 6.0], [7.0, 8.0]]])),
        ];
        let wanted = [
            "panel,series,mark,curve,q,p,rate of q,rate of p",
            "plane,a,level set,1,1.0,2.0,,",
            "plane,a,level set,2,3.0,4.0,,",
            "plane,b,arrow,1,5.0,6.0,7.0,8.0",
        ];
        assert_eq!(sheet(marks).to_csv().lines().collect::<Vec<_>>(), wanted);
    }

    #[test]
    fn labels_stay_text_in_svg_and_csv() {
        let sheet = sheet(vec![Mark::new("=1+<b>&", Style::Blue, Shape::Dots(vec![[1.0, 1.0]], 2.0))]);
        let svg = to_svg(&sheet, [400, 300], &Theme::light(), "");
        assert!(svg.contains("=1+&lt;b&gt;&amp;") && !svg.contains("<b>"));
        assert!(sheet.to_csv().contains(",'=1+<b>&,"));
    }
}
