/// What is wrong with a table, and what to do about it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum DataError {
    #[error("the table is larger than the limit of {} MB. Thin it, or split it", crate::MAX_TABLE_BYTES >> 20)]
    TooLarge,
    #[error("this is not UTF-8 text. Save the table as CSV (UTF-8)")]
    NotText,
    #[error("the table has no complete row of numbers. Give it a header and one row for each state")]
    Empty,
    #[error("the table has no header, and columns are never matched by position. Add the line `{expected}`")]
    NoHeader { expected: String },
    #[error("there is no column `{name}`: the header has {found}. The table needs `{expected}`")]
    MissingColumn { name: String, found: String, expected: String },
    #[error("two columns are called `{name}`. Rename or remove one")]
    DuplicateColumn { name: String },
    #[error(
        "the table has {found} degrees of freedom, and the model has {expected}. Use a table that matches"
    )]
    WrongDimension { found: usize, expected: usize },
    #[error("the table has more than the limit of {} degrees of freedom", shnn_dynamics::MAX_DIM / 2)]
    TooManyCoordinates,
    #[error("line {line} has {found} cells where the header has {expected}. Check its separators")]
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
}
