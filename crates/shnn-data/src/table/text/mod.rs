//! A table as text: where its rows are, and the numbers in them.

mod blocks;
mod dialect;
mod encoding;
mod header;
mod lines;
mod rows;
mod shape;
mod stamps;

pub(super) use encoding::decode;

use super::MAX_COLUMNS;
use crate::DataError;
use blocks::Scan;
use dialect::Separator;
use lines::{Line, Span};
use shape::Shape;

/// How many lines, from all through the text, show its separator and the shape of its rows.
const SAMPLE: usize = 200;
/// No line of [`MAX_COLUMNS`] numbers is longer.
const LONGEST_LINE: usize = 32 * MAX_COLUMNS;

/// How a text is cut into cells, and where its rows are.
pub(super) struct Layout {
    separator: Separator,
    newline: char,
    spans: Vec<Span>,
    /// The lines below the table that look like damaged rows.
    pub(super) doubtful_lines: usize,
}

fn sample(text: &str, newline: char) -> Result<Vec<&str>, DataError> {
    let (mut sample, mut next) = (Vec::new(), 0);
    for line in Span::of(text).lines(text, newline) {
        if line.text.len() > LONGEST_LINE {
            return Err(DataError::TooWide);
        }
        if line.start >= next && !line.is_comment() && line.text.contains(|c: char| c.is_ascii_digit()) {
            sample.push(line.text);
            next = line.start + text.len() / SAMPLE;
        }
    }
    Ok(sample)
}

impl Layout {
    /// The names of the columns, and the layout. `is_known` tells the keys that mark a header.
    pub(super) fn find(
        text: &str,
        is_known: &dyn Fn(&str) -> bool,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<String>, Self), DataError> {
        if text.bytes().take(1024).any(|byte| byte == 0) {
            return Err(DataError::NotText);
        }
        let newline = if text.trim_end().contains('\n') { '\n' } else { '\r' };
        let sample = sample(text, newline)?;
        let scan_by = |separator| {
            let scan = Scan {
                text,
                newline,
                shape: Shape::of(&sample, separator).ok_or(DataError::Empty)?,
                is_known,
            };
            scan.table().map(|(first, spans)| (scan.top(&first.span), first.header, spans, scan))
        };
        let (mut top, mut header, mut spans, mut scan) = scan_by(Separator::of(&sample))?;
        // One name over `0,25` is one column with decimal commas.
        if top.may_be_cut()
            && top.width() == 2
            && header.as_ref().is_some_and(|header| header.names.len() == 1)
        {
            (top, header, spans, scan) = scan_by(Separator(';'))?;
        }
        let width = top.width();
        if width > MAX_COLUMNS {
            return Err(DataError::TooWide);
        }

        let mut names = Vec::new();
        match header.map(|header| (header.first_column(&top), header)) {
            Some((Some(first), header)) => {
                let named = header.names.len();
                names = [vec![String::new(); first], header.names].concat();
                if first == 0 && top.rows.iter().all(|cells| dialect::filled(cells) > named) {
                    notes.push(format!(
                        "the header has too few names, and is taken for the first {named} columns"
                    ));
                }
            }
            Some((None, header)) => notes.push(format!(
                "the names on line {} are too few to show which columns they mean",
                header.line
            )),
            None => {}
        }
        if names.is_empty() {
            // Lines of more or fewer numbers above the rows, such as their count, are no rows.
            let is_whole = |line: &Line| {
                let cells = top.separator.cells(line.text);
                (dialect::filled(&cells)..=cells.len()).contains(&width)
            };
            if let Some(first) = spans[0].lines(text, newline).find(is_whole) {
                (spans[0].first_line, spans[0].bytes.start) = (first.number, first.start);
            }
        }
        if names.len() < width && (names.is_empty() || !top.may_be_cut()) {
            names.resize(width, String::new());
        }

        let last = spans[spans.len() - 1].clone();
        let breaks = text[last.bytes.clone()].bytes().filter(|byte| char::from(*byte) == newline).count();
        let below = Span { first_line: last.first_line + breaks, bytes: last.bytes.end..text.len() };
        if let Some(line) = below.lines(text, newline).find(|line| !line.is_comment()) {
            notes.push(format!("the text from line {} on is no part of the table", line.number));
        }
        let doubtful_lines =
            below.lines(text, newline).filter(|line| scan.shape.resembles_a_row(line)).count();
        Ok((names, Self { separator: top.separator, newline, spans, doubtful_lines }))
    }

    fn rows<'a>(&self, text: &'a str) -> impl Iterator<Item = Line<'a>> {
        self.spans
            .iter()
            .flat_map(move |span| span.lines(text, self.newline))
            .filter(|line| !line.is_comment())
    }

    pub(super) fn first_rows(&self, text: &str, count: usize) -> Vec<Vec<String>> {
        let cells = |line: Line| self.separator.cells(line.text).into_iter().map(String::from).collect();
        self.rows(text).take(count).map(cells).collect()
    }
}
