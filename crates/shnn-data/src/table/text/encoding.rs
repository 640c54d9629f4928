//! From bytes to text.

use std::borrow::Cow;

/// Reads UTF-16 that has its mark, and UTF-8. Anything else is in a legacy encoding.
pub(in crate::table) fn decode(bytes: Cow<[u8]>) -> Cow<str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        Cow::Borrowed([0xff, 0xfe, rest @ ..]) => utf16(rest, u16::from_le_bytes).into(),
        Cow::Borrowed([0xfe, 0xff, rest @ ..]) => utf16(rest, u16::from_be_bytes).into(),
        Cow::Borrowed([0xef, 0xbb, 0xbf, rest @ ..]) => String::from_utf8_lossy(rest),
        Cow::Borrowed(bytes) => str::from_utf8(bytes).map_or_else(|_| legacy(bytes), Cow::Borrowed),
        // What was unpacked is UTF-8.
        Cow::Owned(bytes) => String::from_utf8(bytes).unwrap_or_default().into(),
    }
}

#[cfg(feature = "unpack")]
fn legacy(bytes: &[u8]) -> Cow<'_, str> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and rows of digits tell it nothing.
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii()).take(100)
    {
        detector.feed(&line[..line.len().min(10_000)], false);
    }
    detector.guess(None, Utf8Detection::Deny).decode_without_bom_handling(bytes).0
}

/// The tables of the other encodings would add a quarter to the page's download.
#[cfg(not(feature = "unpack"))]
fn legacy(bytes: &[u8]) -> Cow<'_, str> {
    yore::code_pages::CP1252.decode(bytes)
}
