//! The report: one HTML file. Every text in it is the program's own, so none needs escaping.

use super::cells::Grid;
use super::figures::Plate;
use super::paper::STEPS;
use super::results::{BEST, Row};
use crate::image;
use shnn::figures::Role;
use shnn::plot::{Theme, to_svg};

pub fn html(grid: &Grid, results: &[Row], plates: &[Plate]) -> String {
    let how = match grid.recipe {
        Some(_) => "with the paper’s own recipe: its networks, raw angles and 5,000 epochs of AdamW",
        None => "with the fast solvers and raw angles",
    };
    let limit = grid.time_limit.map_or(String::new(), |seconds| format!(", for at most {seconds} s a cell"));
    let tables: String = results.chunk_by(|a, b| a.system == b.system).map(table).collect();
    let figures: String = plates.iter().map(figure).collect();
    format!(
        include_str!("report.html"),
        font = image::font_face(),
        how = how,
        limit = limit,
        seed = grid.seed,
        tables = tables,
        figures = figures
    )
}

fn table(rows: &[Row]) -> String {
    let steps: String = STEPS.iter().map(|h| format!("<th scope=col>h = {h}</th>")).collect();
    let body: String = rows.chunks(STEPS.len()).map(method).collect();
    format!(
        "<table>\n<caption>{}</caption>\n<thead><tr><td colspan=2></td>{steps}</tr></thead>\n{body}</table>\n",
        rows[0].system
    )
}

/// The lines of one method: the paper's, ours, and for our own methods the gain.
fn method(rows: &[Row]) -> String {
    let line = |name: &str, cell: &dyn Fn(&Row) -> Option<String>| {
        let cells: String =
            rows.iter().map(|row| format!("<td>{}</td>", cell(row).unwrap_or("–".into()))).collect();
        format!("<th scope=row>{name}</th>{cells}</tr>\n")
    };
    let paper = |row: &Row| row.paper_eps_h.map(|error| format!("{error:.1e}"));
    let ours = |row: &Row| Some(format!("{:.1e}", row.eps_h));
    let lines = if rows[0].method == BEST || rows[0].role == Role::Exact {
        let gain = |row: &Row| {
            row.paper_eps_h
                .map(|error| error / row.eps_h)
                .map(|gain| format!("{gain:.*}×", usize::from(gain < 10.0)))
        };
        let order = |row: &Row| Some(row.order.to_string());
        let mut lines = vec![line("paper’s best", &paper), line("ours", &ours), line("gain", &gain)];
        lines.extend((rows[0].role != Role::Exact).then(|| line("order", &order)));
        lines
    } else {
        vec![line("paper", &paper), line("reproduced", &ours)]
    };
    format!(
        "<tbody><tr><th scope=rowgroup rowspan={}>{}</th>{}</tbody>\n",
        lines.len(),
        rows[0].method,
        lines.join("<tr>")
    )
}

fn figure(plate: &Plate) -> String {
    let (Plate { number, caption, .. }, svg) =
        (plate, to_svg(&plate.sheet, plate.size(), &Theme::light(), ""));
    let links = ["svg", "png", "csv"]
        .map(|kind| format!("<a href=\"figure-{number}.{kind}\">{}</a>", kind.to_uppercase()));
    format!(
        "<figure>\n{svg}\n<figcaption><b>Figure {number}.</b> {caption} {}</figcaption>\n</figure>\n",
        links.join(" · ")
    )
}
