//! What the user does with exported files: data that a plan returns, and its English text.

use super::vendor::Shop;

/// The step that follows an export.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// Print the sheets with the same options as the cut files.
    MatchPrintOptions,
    /// Copy the saved object into Tabletop Simulator, and host its images for other players.
    InstallSavedObject {
        /// The name of the JSON file and of its thumbnail, without an extension.
        file_stem: String,
        /// The URL at which the images must be hosted, or `None` if they are read from local files.
        base_url: Option<String>,
    },
    /// Import the file into a room on VirtualTabletop.io.
    ImportRoom,
    /// Order the products from a print shop.
    OrderProducts {
        /// The shop whose templates the images fit.
        shop: Shop,
        /// One item for each set, in the game's order.
        items: Vec<OrderItem>,
    },
}

/// The product to order for one set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OrderItem {
    /// The key of the set in the manifest.
    pub set_key: String,
    /// The name of the product in the shop's catalogue.
    pub product_name: &'static str,
    /// The total number of copies of the set's pieces.
    pub copy_count: usize,
}

impl Advice {
    /// Returns the lines that the `export` command prints.
    pub fn format_lines(&self) -> Vec<String> {
        match self {
            Self::MatchPrintOptions => {
                vec!["They match the sheets that `build` makes with the same flags.".into()]
            }
            Self::InstallSavedObject { file_stem, base_url } => vec![
                format!(
                    "Copy {file_stem}.json and {file_stem}.png to Tabletop Simulator's Saves/Saved Objects."
                ),
                match base_url {
                    Some(url) => format!("Upload the other pictures to {url}"),
                    None => {
                        "Only you will see the pictures; for others to, host them and export with --base-url."
                            .into()
                    }
                },
            ],
            Self::ImportRoom => {
                vec!["Open a room at virtualtabletop.io, and add the file to its game shelf.".into()]
            }
            Self::OrderProducts { shop, items } => {
                let heading =
                    format!("To order from {}, as order.csv lists piece by piece:", shop.get_name());
                let item_lines = items
                    .iter()
                    .map(|item| format!("  {}: {} × {}", item.set_key, item.copy_count, item.product_name));
                std::iter::once(heading).chain(item_lines).collect()
            }
        }
    }
}
