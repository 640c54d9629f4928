//! Dates and clock times, as seconds.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::{DateTimeParser, Pieces};

const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy)]
pub(super) enum Stamp<'a> {
    /// A date of ISO 8601, with any time and offset, counted from the year 0.
    Instant(SignedDuration),
    /// A time of day, and what stands before it. That may be a date whose day and month cannot be told apart.
    Clock(&'a str, SignedDuration),
}

impl<'a> Stamp<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        if text.as_bytes().get(4) == Some(&b'-')
            && let Ok(pieces) = Pieces::parse(text)
        {
            let local =
                pieces.date().to_datetime(pieces.time().unwrap_or_default()).duration_since(DateTime::ZERO);
            let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
            return Some(Self::Instant(local - SignedDuration::from_secs(offset.into())));
        }
        // With one colon, it could be hours and minutes or minutes and seconds.
        if text.matches(':').count() != 2 || !text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (date, time) = text.rsplit_once(' ').unwrap_or(("", text));
        let parse = |time: &str| DateTimeParser::new().parse_time(time).ok();
        let time = if time.find(':') == Some(1) { parse(&format!("0{time}")) } else { parse(time) }?;
        Some(Self::Clock(date, time.duration_since(Time::midnight())))
    }
}

/// Follows one column of stamps.
#[derive(Default)]
pub(super) struct Stopwatch<'a> {
    first: Option<Stamp<'a>>,
    elapsed: SignedDuration,
}

impl<'a> Stopwatch<'a> {
    pub(super) fn has_started(&self) -> bool {
        self.first.is_some()
    }

    /// The seconds since the first stamp. `None` if that was of another kind, or on another date that is not ISO's.
    pub(super) fn seconds(&mut self, stamp: Stamp<'a>) -> Option<f64> {
        self.elapsed = match (*self.first.get_or_insert(stamp), stamp) {
            (Stamp::Instant(first), Stamp::Instant(now)) => now - first,
            (Stamp::Clock(date, first), Stamp::Clock(today, now)) if date == today => {
                // Without a date, it is the day that brings this stamp nearest to the last.
                let days = ((self.elapsed - (now - first)).as_secs_f64() / DAY.as_secs_f64()).round();
                now - first + if date.is_empty() { DAY * days as i32 } else { SignedDuration::ZERO }
            }
            _ => return None,
        };
        Some(self.elapsed.as_secs_f64())
    }
}
