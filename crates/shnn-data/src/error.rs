/// A setting that says how data are read. A message never names one, so that each shell can in its own way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the fields of `Roles`, with the angles and the step")]
pub enum Setting {
    Time,
    Position,
    Momentum,
    Trial,
    Angles,
    H,
    Rate,
    Between,
}

/// What is wrong with a table, and what to do about it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum DataError {
    #[error("the table is larger than the limit of {} MB. Thin it, or split it", crate::MAX_TABLE_BYTES >> 20)]
    TooLarge,
    #[error(
        "the table has more than the limit of {} columns. Give it a row for each snapshot",
        crate::table::MAX_COLUMNS
    )]
    TooWide,
    #[error("the array {0}. Save a matrix with a row for each snapshot, with numpy.save")]
    Array(&'static str),
    #[error("this is a workbook or an archive, which this build does not unpack. Save the table as CSV")]
    Packed,
    #[error("the file cannot be unpacked ({0}). Save the table again, or as CSV")]
    Damaged(String),
    #[error("this is no text, workbook or NumPy array. Save the table as CSV (UTF-8)")]
    NotText,
    #[error("line {line} begins a second table, with another header. Give each table a file of its own")]
    SecondHeader { line: usize },
    #[error(
        "line {line}: `{text}` is no time like the first row's. Write all times as numbers, as 10:59:50.25, or as 2024-03-01T10:59:50.25"
    )]
    OtherStamp { line: usize, text: String },
    #[error("the table has no complete row of numbers. Give it a header and one row for each state")]
    Empty,
    #[error(
        "every row has an empty or NaN cell, such as in column `{column}`. Fill that column, or use another"
    )]
    NoCompleteRow { column: String },
    #[error(
        "the table has no header that names every column, and columns are never matched by position. Add one, such as `{expected}`"
    )]
    NoHeader { expected: String },
    #[error("there is no column `{name}`: the header has {found}. The table needs `{expected}`")]
    MissingColumn { name: String, found: String, expected: String },
    #[error(
        "two columns are called `{name}`. Rename one, or choose it by its number, which goes in quotes in a formula"
    )]
    DuplicateColumn { name: String },
    #[error(
        "the table has {found} degrees of freedom, and the model has {expected}. Use a table that matches"
    )]
    WrongDimension { found: usize, expected: usize },
    #[error("the table has more than the limit of {} degrees of freedom", shnn_dynamics::MAX_DOF)]
    TooManyCoordinates,
    #[error(
        "line {line} has {found} cells where the header has {expected}. Check its separators, and write NaN for a missing number"
    )]
    CellCount { line: usize, found: usize, expected: usize },
    #[error(
        "line {line}: `{text}` in column `{column}` is not a finite number. Correct it, or leave it empty"
    )]
    NotANumber { line: usize, column: String, text: String },
    #[error(
        "line {line}: `{text}` is ambiguous, because the table has both decimal points and commas. \
         Save it with one decimal mark and no thousands separators"
    )]
    MixedDecimals { line: usize, text: String },
    #[error("the table has no column `h`. Add one, or give the time between snapshots")]
    NoStep,
    #[error("line {line}: h is {h}, but it must be positive")]
    BadStep { line: usize, h: f64 },
    #[error(
        "line {line} has h = {h}, and others have {usual}. These pairs must have one step: split the table by h"
    )]
    MixedSteps { line: usize, h: f64, usual: f64 },
    #[error("the table has h = {table}, but {given} was given. Leave that out")]
    StepConflict { table: f64, given: f64 },
    #[error(
        "no column is chosen for the time, and columns are never matched by position. Choose {choices}. For a table without times, give the rate"
    )]
    NoTime { choices: String },
    #[error(
        "no column is chosen for a position, and columns are never matched by position. Choose {choices}"
    )]
    NoPosition { choices: String },
    #[error("{fault}")]
    InChoice { setting: Setting, fault: Box<DataError> },
    #[error("the rate is {0}, but must be a positive number of rows in a unit of time")]
    BadRate(f64),
    #[error("both a rate and a column of times are given. Leave out one")]
    RateAndTime,
    #[error("`{0}` is no span of time. Write two times, the earlier first, as in 2:10. One may be left out")]
    BadBetween(String),
    #[error("no row lies between these times. The table's run from {first} to {last}")]
    NoneBetween { first: f64, last: f64 },
    #[error("a table of pairs has no times to choose between. Leave them out")]
    PairsHaveNoTime,
    #[error(
        "the rows are in no order of time, and sorting them gives no one motion. Choose a column of trials"
    )]
    Shuffled,
    #[error("`{column}` should be in {expected}. Convert it with a formula, or in the table")]
    OtherUnit { column: String, expected: String },
    #[error("there are no rows. Give at least one trajectory, with a row for each time")]
    NoRows,
    #[error("there are {found} rows of {what} for {times} times. Give one row for each time")]
    RowCount { what: &'static str, found: usize, times: usize },
    #[error("the {what} are not finite at index {index}. Leave that row out")]
    NotFiniteAt { what: &'static str, index: usize },
    #[error(
        "the time goes back at index {index}. Sort the rows, or give each trial as a trajectory of its own"
    )]
    TimeGoesBack { index: usize },
    #[error("the trajectory has {positions} positions and {momenta} momenta. Give a name for each")]
    NameCount { positions: usize, momenta: usize },
    #[error(
        "the starts and the ends must have one shape: a row for each pair, of momenta and then as many positions"
    )]
    UnevenPairs,
    #[error("the matrix has {found} columns. Give it just these, in this order: {expected}")]
    MatrixWidth { found: usize, expected: String },
    #[error("h is {h} at index {index}, but it must be positive")]
    BadStepAt { index: usize, h: f64 },
    #[error("there is no column `{name}`. Choose {choices}")]
    UnknownColumn { name: String, choices: String },
    #[error(transparent)]
    Formula(#[from] shnn_dynamics::formula::FormulaError),
    #[error("line {line}: the formula `{formula}` is not finite there. Correct the row or the formula")]
    NotFinite { line: usize, formula: String },
    #[error("`{0}` is chosen twice. Give each role a column of its own")]
    ChosenTwice(String),
    #[error("{momenta} momenta are chosen for {positions} positions. Give one for each, or none")]
    UnevenRoles { momenta: usize, positions: usize },
    #[error("the angle `{name}` is none of the positions, which are {positions}. Name one of those")]
    UnknownAngle { name: String, positions: String },
    #[error("the tables differ in {0}, and one model cannot learn from both. Train on them one at a time")]
    Mismatch(&'static str),
    #[error(
        "no stretch of the recording has {least} rows in order of time ({count}). Check the column of times, \
         and choose a column of trials if several are interleaved"
    )]
    NoStretch { least: usize, count: String },
    #[error(
        "the angle `{0}` is in neither radians nor degrees. Convert it with a formula, such as radians(x) or x/1000"
    )]
    AngleUnit(String),
    #[error("the rows are {step} apart, so h cannot be {given}. Leave it out, or give a multiple of that")]
    FinerThanRows { step: f64, given: f64 },
}

impl DataError {
    /// The setting that the user should look at, if the remedy lies in one.
    pub fn setting(&self) -> Option<Setting> {
        Some(match self {
            Self::InChoice { setting, .. } => *setting,
            Self::NoTime { .. } => Setting::Time,
            Self::NoPosition { .. } | Self::AngleUnit(_) => Setting::Position,
            Self::UnevenRoles { .. } => Setting::Momentum,
            Self::NoStretch { .. } | Self::Shuffled => Setting::Trial,
            Self::UnknownAngle { .. } => Setting::Angles,
            Self::NoStep
            | Self::BadStepAt { .. }
            | Self::StepConflict { .. }
            | Self::FinerThanRows { .. } => Setting::H,
            Self::BadRate(_) | Self::RateAndTime => Setting::Rate,
            Self::BadBetween(_) | Self::NoneBetween { .. } | Self::PairsHaveNoTime => Setting::Between,
            _ => return None,
        })
    }

    /// This fault, as one in the choice of a column.
    pub(crate) fn in_choice(self, setting: Setting) -> Self {
        Self::InChoice { setting, fault: Box::new(self) }
    }
}
