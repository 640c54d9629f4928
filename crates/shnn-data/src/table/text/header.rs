//! Chooses the header among the lines above some rows, and lines its names up with the columns.

use super::dialect::{Cell, Separator, filled};
use super::lines::Line;
use crate::table::{is_time, name_key, without_run};

/// A row with mostly these, or with brackets, gives the units of the names above it.
const UNITS: [&str; 16] = [
    "s", "sec", "seconds", "ms", "us", "µs", "min", "m", "cm", "mm", "px", "rad", "deg", "degrees", "°", "kg",
];

/// What may hold between a value and the one below it.
type Relation = fn(f64, f64) -> bool;

/// The first rows below a header.
pub(super) struct Top<'a> {
    pub(super) rows: Vec<Vec<&'a str>>,
    pub(super) separator: Separator,
}

impl Top<'_> {
    fn median(&self, measure: impl Fn(&[&str]) -> usize) -> usize {
        let mut measures: Vec<_> = self.rows.iter().map(|cells| measure(cells)).collect();
        *measures.select_nth_unstable(self.rows.len() / 2).1
    }

    /// The cells in a usual row, with the empty ones at its end.
    pub(super) fn width(&self) -> usize {
        self.median(|cells| cells.len())
    }

    /// Whether commas that part the cells may have cut decimals in two.
    pub(super) fn may_be_cut(&self) -> bool {
        self.separator.0 == ',' && self.rows.iter().flatten().all(|cell| !cell.contains(['.', ',']))
    }

    /// Whether nearly every two neighbours in `column` are values that pass `test`.
    fn mostly(&self, column: usize, test: Relation) -> bool {
        let passes = |pair: &&[Vec<&str>]| match [0, 1]
            .map(|row| pair[row].get(column).map(|cell| Cell::parse(cell)))
        {
            [Some(Cell::Number(a)), Some(Cell::Number(b))] => test(a, b),
            [Some(Cell::Stamp(_)), Some(Cell::Stamp(_))] => test(0.0, 0.5),
            _ => false,
        };
        10 * self.rows.windows(2).filter(passes).count() >= 9 * (self.rows.len() - 1)
    }
}

pub(super) struct Header {
    pub(super) line: usize,
    pub(super) names: Vec<String>,
    /// How many of the names are standard or wanted, unless they are a few words of a sentence.
    pub(super) known: usize,
    /// Whether it has a cell for each column.
    is_whole: bool,
    is_comment: bool,
    is_quoted: bool,
}

fn are_units(cells: &[impl AsRef<str>]) -> bool {
    let cells = || cells.iter().map(AsRef::as_ref).filter(|cell| !matches!(Cell::parse(cell), Cell::Missing));
    let is_unit = |cell: &&str| {
        cell.starts_with(['(', '['])
            || cell.split('/').all(|part| UNITS.contains(&part.trim_end_matches(['²', '^', '2'])))
    };
    2 * cells().filter(is_unit).count() >= cells().count().max(1)
}

/// The ways to cut a line into names. A comment, as `numpy.savetxt` writes it, may have another separator.
fn readings(line: &Line, separator: Separator) -> [Vec<String>; 3] {
    let mut text = line.text;
    if line.is_comment() {
        text = text.trim_start().trim_start_matches(['#', '%', '/', ' ', '\t']);
        text = text
            .split_once(": ")
            .filter(|(label, _)| !label.contains([',', ';', '\t']))
            .map_or(text, |(_, names)| names);
    }
    let loosely = text.split([',', ';', ' ', '\t', '\r']).filter(|cell| !cell.is_empty()).collect();
    // Names with spaces in them, aligned over columns that spaces part.
    let aligned = text
        .split("  ")
        .flat_map(|part| part.split('\t'))
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    [(separator.cells(text), separator.is_space()), (loosely, true), (aligned, false)].map(
        |(cells, by_spaces)| {
            let mut names: Vec<String> = Vec::new();
            for cell in cells {
                match names.last_mut() {
                    // Between spaces, a unit looks like a column of its own.
                    Some(name)
                        if by_spaces && cell.starts_with(['(', '[']) && !name.starts_with(['(', '[']) =>
                    {
                        *name = format!("{name} {cell}")
                    }
                    _ => names.push(cell.replace(['\r', '\n'], " ")),
                }
            }
            names
        },
    )
}

impl Header {
    fn read(line: &Line, top: &Top, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        let (least, most) = (top.median(|cells| filled(cells)), top.rows.iter().map(Vec::len).max()?);
        let header = |(way, names): (usize, Vec<String>)| {
            let named = names.iter().filter(|name| !name.is_empty()).count();
            let known = names.iter().filter(|name| is_known(&name_key(name))).count();
            let by_words = way == 1 || (way == 0 && top.separator.is_space());
            let known = if by_words && 3 * known < named { 0 } else { known };
            // Rows may lack their last cells, unless spaces part them. A title may have many commas.
            let may_be_wider = way == 0 && !by_words && (known > 0 || top.separator.0 == '\t');
            let fits =
                (filled(&names) <= most || may_be_wider) && (way != 1 || known > 0 || line.is_comment());
            let is_whole = names.len() >= least && (2 * named >= least || known > 0);
            let (is_comment, is_quoted) = (line.is_comment(), line.text.starts_with('"'));
            let fits = fits && (way != 2 || (is_whole && top.separator.is_space()));
            fits.then_some(Self { line: line.number, names, known, is_whole, is_comment, is_quoted })
        };
        // Of equal scores, `max_by_key` returns the last.
        readings(line, top.separator)
            .into_iter()
            .enumerate()
            .rev()
            .filter_map(header)
            .max_by_key(|header| (header.is_whole, header.known))
    }

    /// The line that has a name for each column and the most known ones, and of equals the nearest.
    pub(super) fn choose(above: &[Line], top: &Top, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        let candidates = above.iter().filter_map(|line| Self::read(line, top, is_known));
        let mut header =
            candidates.filter(|header| header.is_whole || header.known > 0).max_by_key(|header| {
                let has_values = header.names.iter().any(|name| Cell::is_value(name));
                let named = header.names.iter().filter(|name| !name.is_empty()).count();
                (
                    header.known > 0 && !has_values,
                    header.is_whole,
                    header.known,
                    !are_units(&header.names),
                    !has_values,
                    named,
                    !header.is_comment,
                )
            })?;
        let below = above.iter().find(|line| line.number > header.line);
        let units = below.and_then(|line| {
            let fits = |units: &Vec<String>| {
                (filled(units)..=units.len()).contains(&filled(&header.names))
                    || units.len() == header.names.len()
            };
            let is_plain =
                |units: &Vec<String>| are_units(units) && !units.iter().any(|unit| Cell::is_value(unit));
            readings(line, top.separator).into_iter().find(|units| fits(units) && is_plain(units))
        });
        for (name, unit) in header.names.iter_mut().zip(units.unwrap_or_default()) {
            if !name.is_empty() && Cell::is_text(&unit) {
                *name = format!("{name} ({})", unit.trim_matches(['(', ')', '[', ']']));
            }
        }
        Some(header)
    }

    /// Whether it is surely a header, and no remark that happens to have as many words.
    pub(super) fn is_convincing(&self) -> bool {
        (!self.is_comment || (self.known > 0 && self.is_whole))
            && !self.names.iter().any(|name| Cell::is_value(name))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.names.iter().map(|name| without_run(name)).eq(other.names.iter().map(|name| without_run(name)))
    }

    /// The column of the first name. A header with too few names has one only where the rows show it:
    /// times rise under `t`, one step stands under `h`, and R leaves its rows' names without a heading.
    pub(super) fn first_column(&self, top: &Top) -> Option<usize> {
        let extra = top.median(|cells| filled(cells)).saturating_sub(self.names.len());
        let keys: Vec<_> = self.names.iter().map(|name| name_key(name)).collect();
        let anchor: Option<(_, Relation)> = match keys.iter().position(|key| is_time(key)) {
            Some(time) => Some((time, |a, b| a < b)),
            None => keys.iter().position(|key| key == "h").map(|h| (h, (|a, b| a == b && a > 0.0) as _)),
        };
        let shown: Vec<_> = (0..=extra)
            .filter(|first| anchor.is_some_and(|(column, test)| top.mostly(first + column, test)))
            .collect();
        let has_row_names =
            top.mostly(0, |a, b| b == a + 1.0) || top.rows.iter().all(|cells| Cell::is_text(cells[0]));
        match shown[..] {
            _ if extra == 0 => Some(0),
            // Such rows are then refused for their width.
            _ if top.may_be_cut() && !(extra == 1 && has_row_names) => Some(0),
            _ if extra == 1
                && has_row_names
                && (shown.contains(&1)
                    || (anchor.is_none() && (self.is_quoted || self.known == keys.len()))) =>
            {
                Some(1)
            }
            [first] if first == 0 || first == extra => Some(first),
            _ => None,
        }
    }
}
