//! Finds the table among the preambles, footers and repeated headers of a text.

use super::header::{Header, Top};
use super::lines::{Line, Span};
use super::shape::Shape;
use crate::DataError;
use std::collections::VecDeque;

/// How many lines above some rows are searched for their header, and how many rows show their columns.
const NEAR: usize = 100;
/// Up to this many rows, and one in this many of the table's, are numbers in a preamble or a footer.
const FEW: usize = 10;

/// Rows with no other line between them.
pub(super) struct Block {
    pub(super) span: Span,
    pub(super) header: Option<Header>,
    rows: usize,
    width: usize,
    /// Whether all that parts it from the last block is comments, or has a header.
    is_announced: bool,
}

/// The text, with what is known of it.
pub(super) struct Scan<'a> {
    pub(super) text: &'a str,
    pub(super) newline: char,
    pub(super) shape: Shape,
    pub(super) is_known: &'a dyn Fn(&str) -> bool,
}

fn rows_in(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.rows).sum()
}

fn is_slight(rows: usize, beside: usize) -> bool {
    rows <= FEW && FEW * rows <= beside
}

impl<'a> Scan<'a> {
    pub(super) fn top(&self, span: &Span) -> Top<'a> {
        let separator = self.shape.separator;
        Top {
            rows: span
                .lines(self.text, self.newline)
                .take(NEAR)
                .map(|line| separator.cells(line.text))
                .collect(),
            separator,
        }
    }

    fn blocks(&self) -> Vec<Block> {
        let (mut lines, mut blocks) =
            (Span::of(self.text).lines(self.text, self.newline).peekable(), Vec::new());
        loop {
            let mut above: VecDeque<Line> = VecDeque::new();
            while let Some(line) = lines.next_if(|line| !self.shape.is_row(line, true)) {
                above.drain(..usize::from(above.len() == NEAR));
                above.push_back(line);
            }
            let Some(first) = lines.next() else { return blocks };
            let (mut span, mut rows) = (first.span(), 1);
            while let Some(line) = lines.next_if(|line| self.shape.is_row(line, false)) {
                (span.bytes.end, rows) = (line.span().bytes.end, rows + 1);
            }
            let top = self.top(&span);
            let header = Header::choose(above.make_contiguous(), &top, self.is_known);
            // Under a header, such a line is a fault to report, and no preamble.
            let is_first_row = |line: &&Line| {
                header.as_ref().is_some_and(|header| header.known > 0 && header.line < line.number)
                    && self.shape.is_garbled_row(line)
            };
            if let Some(line) = above.back().filter(is_first_row) {
                (span.first_line, span.bytes.start) = (line.number, line.start);
            }
            let is_announced =
                header.as_ref().is_some_and(Header::is_convincing) || above.iter().all(Line::is_comment);
            blocks.push(Block { span, header, rows, width: top.width(), is_announced });
        }
    }

    /// The blocks under each distinct header.
    fn tables(&self) -> Vec<Vec<Block>> {
        let mut tables: Vec<Vec<Block>> = Vec::new();
        for block in self.blocks() {
            let is_under = |table: &&mut Vec<Block>| match (&table[0].header, &block.header) {
                (Some(first), Some(own)) if first.is_same_as(own) => true,
                (_, Some(own)) if own.is_convincing() => false,
                (first, _) => {
                    first.as_ref().is_some_and(|first| first.known > 0 && table[0].width == block.width)
                        || table.len() > FEW
                        || !is_slight(rows_in(table), block.rows)
                }
            };
            match tables.last_mut().filter(is_under) {
                Some(table) => table.push(block),
                None => tables.push(vec![block]),
            }
        }
        tables
    }

    /// The first block of the table, and all of its lines. Text that parts two of its blocks without a
    /// header is among them, so that reading it is an error.
    pub(super) fn table(&self) -> Result<(Block, Vec<Span>), DataError> {
        let mut tables = self.tables();
        let is_named = |table: &[Block]| table[0].header.as_ref().is_some_and(|header| header.known > 0);
        // A few settings under a heading such as `h` are no table beside a long one.
        let most = tables.iter().map(|table| rows_in(table)).max().ok_or(DataError::Empty)?;
        tables.retain(|table| !is_slight(rows_in(table), most));
        tables.sort_by_key(|table| (is_named(table), rows_in(table)));
        let mut table = tables.pop().ok_or(DataError::Empty)?;
        let is_rival =
            |other: &&Vec<Block>| is_named(other) == is_named(&table) && other[0].width == table[0].width;
        if let Some(rival) = tables.iter().find(is_rival) {
            let later = [rival, &table].map(|table| table[0].header.as_ref().map_or(0, |header| header.line));
            return Err(DataError::SecondHeader { line: later[0].max(later[1]) });
        }
        let rows = rows_in(&table);
        while table.len() > 1
            && table.pop_if(|last| !last.is_announced && is_slight(last.rows, rows)).is_some()
        {}

        let mut spans: Vec<Span> = Vec::new();
        for block in &table {
            match spans.last_mut().filter(|_| !block.is_announced) {
                Some(span) => span.bytes.end = block.span.bytes.end,
                None => spans.push(block.span.clone()),
            }
        }
        Ok((table.swap_remove(0), spans))
    }
}
