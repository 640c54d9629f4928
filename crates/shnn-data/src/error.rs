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
    Array(String),
    #[error("this is an archive, such as .xlsx or .npz. Save the table as CSV, or as .npy")]
    Archive,
    #[error("this is not UTF-8 text. Save the table as CSV (UTF-8)")]
    NotText,
    #[error("the table has no complete row of numbers. Give it a header and one row for each state")]
    Empty,
    #[error(
        "every row has an empty or NaN cell, such as in column `{column}`. Fill that column, or use another"
    )]
    NoCompleteRow { column: String },
    #[error("the table has no header, and columns are never matched by position. Add the line `{expected}`")]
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
    #[error("the table has more than the limit of {} degrees of freedom", shnn_dynamics::MAX_DIM / 2)]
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
    #[error("the table has no column `h`. Add one, or give the time between snapshots with --h")]
    NoStep,
    #[error("line {line}: h is {h}, but it must be positive")]
    BadStep { line: usize, h: f64 },
    #[error("line {line} has h = {h}, and others have {usual}. One model has one step: split the table by h")]
    MixedSteps { line: usize, h: f64, usual: f64 },
    #[error("the table has h = {table}, but --h is {given}. Leave out --h")]
    StepConflict { table: f64, given: f64 },
    #[error(
        "no column is chosen for {role}, and columns are never matched by position. Choose one with {flag}: {choices}"
    )]
    NoRole { role: &'static str, flag: &'static str, choices: String },
    #[error("there is no column `{name}`. Choose {choices}")]
    UnknownColumn { name: String, choices: String },
    #[error(transparent)]
    Formula(#[from] shnn_dynamics::formula::FormulaError),
    #[error("line {line}: the formula `{formula}` is not finite there. Correct the row or the formula")]
    NotFinite { line: usize, formula: String },
    #[error("`{0}` is chosen twice. Give each role a column of its own")]
    ChosenTwice(String),
    #[error("{momenta} momenta are chosen for {positions} positions. Give one --p for each --q, or none")]
    UnevenRoles { momenta: usize, positions: usize },
    #[error("the angle `{name}` is none of the positions, which are {positions}. Name one of those")]
    UnknownAngle { name: String, positions: String },
    #[error("the tables differ in {0}, and one model cannot learn from both. Train on them one at a time")]
    Mismatch(&'static str),
    #[error(
        "no stretch of the recording has {least} rows in order of time ({count}). Check the column of times, \
         and choose a column of trials with --trial if several are interleaved"
    )]
    NoStretch { least: usize, count: String },
    #[error(
        "the angle `{0}` is in neither radians nor degrees. Convert it with a formula, such as radians(x) or x/1000"
    )]
    AngleUnit(String),
    #[error("the rows are {step} apart, so --h cannot be {given}. Leave it out, or give a multiple of that")]
    FinerThanRows { step: f64, given: f64 },
}
