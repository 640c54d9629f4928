//! The lines of a text.

use std::ops::Range;

/// A row may begin with one of these, which is no comment.
const SHEET_ERRORS: [&str; 7] = ["#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
/// A quoted cell that breaks more lines than this is a stray quotation mark.
const MOST_BREAKS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// From 1.
    pub(super) number: usize,
    /// Its first byte in the text.
    pub(super) start: usize,
    pub(super) text: &'a str,
}

/// Consecutive lines.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) first_line: usize,
    pub(super) bytes: Range<usize>,
}

pub(super) fn is_sheet_error(text: &str) -> bool {
    SHEET_ERRORS.iter().any(|error| text.starts_with(error))
}

impl Line<'_> {
    pub(super) fn is_comment(&self) -> bool {
        let text = self.text.trim_start();
        text.starts_with("//") || text.starts_with('%') || (text.starts_with('#') && !is_sheet_error(text))
    }

    pub(super) fn span(&self) -> Span {
        Span { first_line: self.number, bytes: self.start..self.start + self.text.len() }
    }
}

/// The length of the first line of `text`, and how many line breaks it holds within quotes.
fn measure(text: &str, newline: char) -> (usize, usize) {
    let first = text.find(newline).unwrap_or(text.len());
    let is_open = |end: usize| text[..end].bytes().filter(|byte| *byte == b'"').count() % 2 == 1;
    let opens_a_cell = |quote: usize| quote == 0 || text[..quote].ends_with([',', ';', '\t', '|']);
    if text[..first].rfind('"').is_some_and(opens_a_cell) && is_open(first) {
        let ends = text.match_indices(newline).map(|(end, _)| end).chain([text.len()]);
        ends.zip(0..=MOST_BREAKS).find(|(end, _)| !is_open(*end)).unwrap_or((first, 0))
    } else {
        (first, 0)
    }
}

impl Span {
    pub(super) fn of(text: &str) -> Self {
        Self { first_line: 1, bytes: 0..text.len() }
    }

    /// Those that are neither blank nor a rule.
    pub(super) fn lines<'a>(&self, text: &'a str, newline: char) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let (mut number, Range { mut start, end }) = (self.first_line, self.bytes.clone());
        let all = std::iter::from_fn(move || {
            let rest = text.get(start..end).filter(|rest| !rest.is_empty())?;
            let (len, breaks) = measure(rest, newline);
            let line = Line { number, start, text: &rest[..len] };
            (number, start) = (number + 1 + breaks, start + len + 1);
            Some(line)
        });
        all.filter(|line| line.text.chars().any(|c| c.is_alphanumeric() || c == '°'))
    }
}
