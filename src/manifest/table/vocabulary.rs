//! Words that card lists use in their headers and totals, as field names.
//!
//! They are evidence where a file has no metadata. A list in another language is judged by its shape.

/// Headers of a piece's name, the most specific first.
pub(crate) const NAME_HEADERS: &[&str] = &[
    "name",
    "card_name",
    "cardname",
    "title",
    "card_title",
    "nom",
    "titre",
    "titel",
    "kartenname",
    "nombre",
    "título",
    "titulo",
    "nome",
    "titolo",
    "naam",
    "namn",
    "navn",
    "nimi",
    "nazwa",
    "název",
    "nazev",
    "jméno",
    "név",
    "название",
    "имя",
    "名前",
    "カード名",
    "名称",
    "card",
    "carte",
    "karte",
    "carta",
    "word",
];
pub(crate) const TEXT_HEADERS: &[&str] = &[
    "text",
    "card_text",
    "cardtext",
    "rules_text",
    "rules",
    "rule",
    "effect",
    "ability",
    "description",
    "desc",
    "body",
    "texte",
    "effet",
    "beschreibung",
    "effekt",
    "texto",
    "efecto",
    "descripción",
    "descripcion",
    "efeito",
    "descrição",
    "testo",
    "effetto",
    "descrizione",
    "tekst",
    "opis",
    "popis",
    "текст",
    "описание",
    "効果",
    "question",
    "prompt",
];
pub(crate) const TYPE_HEADERS: &[&str] = &[
    "type",
    "card_type",
    "cardtype",
    "kind",
    "category",
    "typ",
    "kategorie",
    "catégorie",
    "tipo",
    "тип",
];
pub(crate) const COST_HEADERS: &[&str] = &[
    "cost",
    "price",
    "mana_cost",
    "coût",
    "prix",
    "kosten",
    "preis",
    "coste",
    "costo",
    "custo",
    "koszt",
    "cena",
    "стоимость",
];
pub(crate) const COLOR_HEADERS: &[&str] = &[
    "color", "colour", "couleur", "farbe", "colore", "cor", "kleur", "цвет",
];
pub(crate) const ART_HEADERS: &[&str] = &[
    "art",
    "image",
    "picture",
    "artwork",
    "illustration",
    "img",
    "bild",
    "imagen",
    "imagem",
    "immagine",
];

/// Headers of a serial number.
pub(crate) const INDEX_HEADERS: &[&str] = &[
    "",
    "id",
    "no",
    "nr",
    "n",
    "num",
    "index",
    "card_id",
    "card_no",
    "card_number",
];

/// The fields that give a piece's copies in inline pieces and `defaults`, as well as in data files.
pub(crate) const QUANTITY_FIELDS: [&str; 4] = ["count", "qty", "quantity", "copies"];

/// Further headers that mean only the number of copies. `# of copies` is the field `of_copies`.
pub(crate) const QUANTITY_HEADERS: &[&str] = &[
    "card_count",
    "cardcount",
    "card_qty",
    "card_quantity",
    "deck_count",
    "print_count",
    "copy_count",
    "qnty",
    "quant",
    "qty_in_deck",
    "quantity_in_deck",
    "count_in_deck",
    "copies_in_deck",
    "number_in_deck",
    "number_of_copies",
    "no_of_copies",
    "num_copies",
    "of_copies",
    "number_of_cards",
    "no_of_cards",
    "num_cards",
    "of_cards",
    "quantité",
    "quantite",
    "qté",
    "qte",
    "exemplaires",
    "nombre_dexemplaires",
    "nombre_de_cartes",
    "anzahl",
    "stück",
    "stückzahl",
    "exemplare",
    "kopien",
    "cantidad",
    "copias",
    "ejemplares",
    "quantità",
    "quantita",
    "copie",
    "quantidade",
    "qtd",
    "qtde",
    "cópias",
    "aantal",
    "antal",
    "antall",
    "kpl",
    "lukumäärä",
    "ilość",
    "ilosc",
    "liczba_kopii",
    "počet",
    "pocet",
    "darabszám",
    "количество",
    "кол_во",
    "кількість",
    "枚数",
    "数量",
];

/// Headers that may mean the number of copies, or a value that is printed.
pub(crate) const DOUBTFUL_QUANTITY_HEADERS: &[&str] = &[
    "amount",
    "amt",
    "frequency",
    "freq",
    "repeat",
    "in_deck",
    "menge",
    "määrä",
    "liczba",
    "cards",
];

/// Likewise, but they may also mean a serial number. So may `#`.
pub(crate) const NUMBER_HEADERS: &[&str] =
    &["number", "num", "nb", "nbr", "nombre", "numero", "número"];

pub(crate) const TOTAL_WORDS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "zwischensumme",
    "gesamt",
    "insgesamt",
    "totale",
    "totaal",
    "totalt",
    "totaux",
    "somme",
    "suma",
    "soma",
    "somma",
    "summa",
    "razem",
    "celkem",
    "összesen",
    "yhteensä",
    "итого",
    "всего",
    "сумма",
    "合計",
    "合计",
    "总计",
];
pub(crate) const STATISTIC_WORDS: &[&str] = &[
    "average",
    "averages",
    "avg",
    "mean",
    "median",
    "durchschnitt",
    "moyenne",
    "promedio",
    "media",
];

/// Words that may stand beside one of those in a label, or make a label by themselves, as `Deck size` does.
pub(crate) const COUNTING_WORDS: &[&str] = &[
    "grand", "sub", "of", "in", "all", "number", "count", "qty", "copies", "pieces", "cards",
    "card", "tiles", "tokens", "deck", "size", "karten", "cartes", "cartas",
];

/// Whether card lists usually have a column with this field name.
pub(crate) fn is_usual_header(field: &str) -> bool {
    let groups = [
        NAME_HEADERS,
        TEXT_HEADERS,
        TYPE_HEADERS,
        COST_HEADERS,
        COLOR_HEADERS,
        ART_HEADERS,
        QUANTITY_HEADERS,
        &["id", "icon", "notes", "amount"],
    ];
    QUANTITY_FIELDS.contains(&field) || groups.iter().any(|group| group.contains(&field))
}

pub(crate) fn is_quantity_header(field: &str) -> bool {
    QUANTITY_FIELDS.contains(&field) || QUANTITY_HEADERS.contains(&field)
}
