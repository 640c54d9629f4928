//! The parts of a column's heading: its name, its unit, and the label of its run.

/// A heading without a run's label, as Logger Pro (`Run 1: Time`) and Capstone (`Time Run #1`) add one.
pub(crate) fn without_run(heading: &str) -> &str {
    let before_unit = &heading[..heading.find(['(', '[']).unwrap_or(heading.len())];
    let labelled = before_unit.find(':').map(|colon| heading[colon + 1..].trim());
    let heading = labelled.filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(heading);
    let unnumbered = heading.trim_end_matches(|c: char| c.is_ascii_digit() || c == '#' || c == ' ');
    [" Run", " run"].iter().find_map(|run| unnumbered.strip_suffix(run)).unwrap_or(heading)
}

/// What a column is matched by: its name without a run, units, letter case, spaces or punctuation.
pub(crate) fn name_key(heading: &str) -> String {
    let name = without_run(heading).split(['(', '[', '/']).next().unwrap_or(heading);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The unit in a heading, if it has one.
pub(crate) fn unit(heading: &str) -> Option<String> {
    let heading = without_run(heading);
    let (bracket, rest) = heading.split_at(heading.find(['(', '[', '/'])?).1.split_at(1);
    let closing = match bracket {
        "(" => rest.rfind(')'),
        "[" => rest.rfind(']'),
        _ => None,
    };
    Some(rest[..closing.unwrap_or(rest.len())].trim().to_owned()).filter(|unit| !unit.is_empty())
}

/// Whether a [`name_key`] is a standard name of the time.
pub(crate) fn is_time(key: &str) -> bool {
    key == "t" || key == "time"
}

/// Whether a [`name_key`] is one of the standard ones.
pub(super) fn is_standard(key: &str) -> bool {
    let stem = key.trim_end_matches("next").trim_end_matches(|c: char| c.is_ascii_digit());
    is_time(stem) || ["h", "trial", "p", "q"].contains(&stem)
}
