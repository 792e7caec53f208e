//! The filter `encode_qr`, which gives a QR code as the `data:` URL of an SVG.

use fast_qr::{ECL, QRBuilder, QRCode};
use minijinja::{Error, State, Value};
use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::error::wrap_diagnostic;
use super::operators::require_defined;
use super::value::format_value;
use crate::limits;

/// The start of every result.
const URL_PREFIX: &str = "data:image/svg+xml;name=qr-code,";
/// The white margin that ISO/IEC 18004 requires on each side, in modules.
const QUIET_ZONE_WIDTH: usize = 4;
/// What the largest symbol holds at error correction level M.
const MAX_CONTENT_BYTES: usize = 2331;

/// Whether `reference` is a result of `encode_qr`, which must be neither cropped nor stretched.
pub(crate) fn is_qr_code_url(reference: &str) -> bool {
    reference.starts_with(URL_PREFIX)
}

/// A blank `value` gives blank, which an `<image>` shows as nothing.
pub(super) fn encode_qr(state: &State, value: &Value) -> Result<String, Error> {
    let text = format_value(require_defined(value)?);
    if text.is_empty() {
        return Ok(String::new());
    }
    // Scanners guess the encoding of other bytes, and may guess wrongly. A link has an equivalent in ASCII.
    let text = match text.starts_with("https://") || text.starts_with("http://") {
        true => utf8_percent_encode(&text, CONTROLS).to_string(),
        false => text.into_owned(),
    };
    let code = QRBuilder::new(text.as_bytes()).ecl(ECL::M).build();
    let code = code.map_err(|_| {
        let problem = format!("a QR code cannot hold this text of {} bytes", text.len());
        wrap_diagnostic(limits::create_limit_error(
            problem,
            format!("{MAX_CONTENT_BYTES} bytes"),
        ))
    })?;
    state.consume_fuel((code.size * code.size) as u64)?;
    let side = code.size + 2 * QUIET_ZONE_WIDTH;
    Ok(format!(
        "{URL_PREFIX}<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}'>\
         <path d='M0 0H{side}V{side}H0z' fill='white'/><path d='{}'/></svg>",
        format_dark_modules(&code)
    ))
}

/// One path with a rectangle for each horizontal run. Separate shapes would show seams when antialiased.
/// Low ink recognizes a code by these rectangles.
fn format_dark_modules(code: &QRCode) -> String {
    let mut path_data = String::new();
    for row_index in 0..code.size {
        let y = row_index + QUIET_ZONE_WIDTH;
        let mut x = QUIET_ZONE_WIDTH;
        for run in code[row_index].chunk_by(|left, right| left.value() == right.value()) {
            let width = run.len();
            if run[0].value() {
                path_data += &format!("M{x} {y}h{width}v1h-{width}z");
            }
            x += width;
        }
    }
    path_data
}
