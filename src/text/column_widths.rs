//! Divides the width of a table among its columns.

/// This many steps leave an error of a billionth of the table's width in each column.
const BISECTION_STEPS: usize = 30;

/// The widths of a column's contents.
#[derive(Clone, Copy)]
pub(super) struct ContentWidths {
    /// With a break at every opportunity.
    pub min: f64,
    /// Without wrapping.
    pub max: f64,
}

impl ContentWidths {
    pub(super) fn sum_columns(columns: &[Self]) -> Self {
        Self {
            min: columns.iter().map(|column| column.min).sum(),
            max: columns.iter().map(|column| column.max).sum(),
        }
    }
}

/// Returns a width for each of `columns`. They add up to `table_width`.
///
/// The columns are as equal as their contents allow. So spare space makes a grid regular, and the widest
/// column is the first to wrap.
pub(super) fn distribute_width(columns: &[ContentWidths], table_width: f64) -> Vec<f64> {
    let total = ContentWidths::sum_columns(columns);
    let compute_width = |column: &ContentWidths, common_width: f64| {
        if table_width >= total.max {
            common_width.max(column.max)
        } else if table_width >= total.min {
            common_width.max(column.min).min(column.max)
        } else {
            column.min * table_width / total.min
        }
    };
    let list_widths = |common_width: f64| -> Vec<f64> {
        let widths = columns
            .iter()
            .map(|column| compute_width(column, common_width));
        widths.collect()
    };
    let mut lower_bound = 0.0;
    let mut upper_bound = table_width;
    for _ in 0..BISECTION_STEPS {
        let common_width = (lower_bound + upper_bound) / 2.0;
        if list_widths(common_width).iter().sum::<f64>() > table_width {
            upper_bound = common_width;
        } else {
            lower_bound = common_width;
        }
    }
    list_widths(lower_bound)
}
