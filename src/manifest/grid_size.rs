//! A value written as `[columns, rows]`.

use toml::Value;

use super::values::written_as;
use crate::diagnostics::ValueError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GridSize {
    pub column_count: usize,
    pub row_count: usize,
}
written_as!(GridSize, {
    "type": "array",
    "items": { "type": "integer", "minimum": 1, "maximum": GridSize::MAX_SIDE },
    "minItems": 2,
    "maxItems": 2
});

impl GridSize {
    const MAX_SIDE: usize = 100;

    pub(crate) fn count_cells(self) -> usize {
        self.column_count * self.row_count
    }

    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let is_valid = |count: &usize| (1..=Self::MAX_SIDE).contains(count);
        match value.clone().try_into::<Vec<usize>>().as_deref() {
            Ok([column_count, row_count]) if is_valid(column_count) && is_valid(row_count) => {
                Ok(Self {
                    column_count: *column_count,
                    row_count: *row_count,
                })
            }
            _ => Err(ValueError::new(
                format!("`{value}` is not a column count and a row count"),
                format!(
                    "write two integers from 1 to {}, such as [4, 2]",
                    Self::MAX_SIDE
                ),
            )),
        }
    }
}
