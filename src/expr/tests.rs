//! Tests of expressions, comparisons and templates.

use std::sync::Arc;

use super::*;
use crate::diagnostics::{Code, Result, Source};

fn create_scope() -> Scope {
    let cells = [
        ("code", "007"),
        ("bonus", "+2"),
        ("price", "1.50"),
        ("half", "0,5"),
        ("rare", "No"),
    ];
    let more_cells = [
        ("empty", ""),
        ("word", "X"),
        ("count", "3"),
        ("odd", "1,234"),
        ("share", "50%"),
        ("tag", "<b>&"),
    ];
    let mut fields: Fields = cells
        .iter()
        .chain(&more_cells)
        .map(|(name, text)| ((*name).into(), parse_cell(text)))
        .collect();
    let row = Arc::new(Record {
        copies: 4,
        ..Record::new(fields.clone())
    });
    let columns = fields.keys().cloned().collect();
    let deck = Records::new("deck".into(), columns, vec![row], Fields::default());
    fields.insert("deck".into(), Value::from_object(deck));
    Scope::default().with_first(fields)
}

fn render_markup(text: &str) -> Result<String> {
    let program =
        Program::compile_markup(text.into(), vec![Source::new("t", text).get_line_span(1)])?;
    program
        .find_unknown_names(&create_scope())
        .into_iter()
        .next()
        .map_or_else(|| program.render_text(&create_scope()), Err)
}

#[test]
fn prints_cells_as_typed_and_calculates_with_their_numbers() {
    for (template, expected) in [
        (
            "{{ code }} {{ bonus }} {{ price }} {{ rare }} {{ share }}",
            "007 +2 1.50 No 50%",
        ),
        (
            "{{ code + bonus }} {{ price * 2 }} {{ half + empty }} {{ share * 3 }} {{ -bonus }}",
            "9 3 0.5 1.5 -2",
        ),
        (
            "{{ code > 100 }} {{ empty > 2 }} {{ code == 7 }} {{ word == 3 }} {{ rare == 'No' }}",
            "false false true false true",
        ),
        (
            "{{ 0 != '' }} {{ count * 0 != empty }} {{ empty <= 0 }}",
            "true true true",
        ),
        (
            "{{ {'a': 1}.get('b', 2) }}{{ {'a': 1}.get('a') }} {{ deck.pieces | length }}",
            "21 1",
        ),
        (
            "{{ [empty, code, 5] | max }} {{ [empty, bonus] | sum }} {{ count | length }} {{ count | split(';') }}",
            "7 2 1 3",
        ),
        (
            "{{ {'3': 'a'}[count] }} {{ [5, 6, 7][bonus] }} {{ {'3': 'a'}[word] | default('-') }} {{ '1.5E+01' * count }}",
            "a 7 - 45",
        ),
        (
            "{{ word == 'x' }} {{ 'x' in word }} {{ word is sameas 'x' }} {{ count(deck, word='x') }}",
            "true true false 4",
        ),
        (
            "{{ [10, bonus, price, code] | sort | join(' ') }} {{ (deck | max(attribute='price')).code }}",
            "1.50 +2 007 10 007",
        ),
        (
            "{{ bonus is even }} {{ code is odd }} {{ half is number }} {{ word is number }}",
            "true true true false",
        ),
        (
            "{{ '%02d %s %.1f%%' | format(bonus, code, half) }}",
            "02 007 0.5%",
        ),
        (
            "{{ '1,234.5' + 0 }} {{ '1.234.567' + 0 }} {{ '1 234' + 0 }}",
            "1234.5 1234567 1234",
        ),
        (
            "{{ 1 < bonus < code }} {{ 3 < bonus < code }} {{ code in [7, 8] }}",
            "true false true",
        ),
        (
            "{{ 'y' if rare or empty else 'n' }} {{ empty | default('-') }} {{ nothing | default(1) }}",
            "n - 1",
        ),
        (
            "{{ count(deck) + count }} {{ sum(deck, 'price') }} {{ find(deck, code=7).word }}",
            "7 6 X",
        ),
        (
            "{% for i in range(bonus) %}{{ i }}{% endfor %}{% for i in range(empty) %}!{% endfor %}",
            "01",
        ),
        (
            "{{ tag }} {{ tag | safe }} {{ count / 1 ~ 'x' }}",
            "&lt;b&gt;&amp; &lt;b&gt;&amp; 3x",
        ),
        (
            "{% set s %}&amp;{{ tag }}{% endset %}{{ s | rich }}",
            "\u{fdd0}&amp;&lt;b&gt;&amp;\u{fdd1}",
        ),
        (
            "{% macro dot(r) %}<c r='{{ r }}'/>{% endmacro %}{{ dot(tag) }}",
            "<c r='&lt;b&gt;&amp;'/>",
        ),
        (
            "{{ 'navy' | legible }} {{ 'gold' | legible }} {{ 'black' | mix('white') }}",
            "#ffffff #1b1b1f #808080",
        ),
    ] {
        assert_eq!(render_markup(template).unwrap(), expected, "{template}");
    }
}

#[test]
fn names_the_cause_of_each_error() {
    for (template, code, cause) in [
        ("{{ word + 1 }}", Code::Expression, "`X` is not a number"),
        ("{{ word > 1 }}", Code::Expression, "`X` is not a number"),
        ("{{ odd * 2 }}", Code::Expression, "decimals or thousands"),
        (
            "{{ odd == 1234 }}",
            Code::Expression,
            "decimals or thousands",
        ),
        (
            "{{ count(deck, odd=1234) }}",
            Code::Expression,
            "decimals or thousands",
        ),
        ("{{ count / empty }}", Code::Expression, "no finite result"),
        ("{{ deck != 3 }}", Code::Expression, "count("),
        (
            "{% if false %}{{ prise }}{% endif %}",
            Code::UnknownName,
            "did you mean `price`",
        ),
        (
            "{{ count(deck, wrod='X') }}",
            Code::UnknownName,
            "did you mean `word`",
        ),
        (
            "{{ find(deck).wrod }}",
            Code::UnknownName,
            "did you mean `word`",
        ),
        (
            "{{ deck | selectattr('wrod', 'eq', 1) | list | length }}",
            Code::UnknownName,
            "did you mean `word`",
        ),
        (
            "{{ deck | rejectattr('wrod') }}",
            Code::UnknownName,
            "did you mean `word`",
        ),
        ("{{ {'XY': 1}[word] }}", Code::Expression, "no item `X`"),
        (
            "{{ cuont(deck) }}",
            Code::UnknownName,
            "did you mean `count`",
        ),
        (
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            Code::Limit,
            "steps",
        ),
    ] {
        let error = render_markup(template).unwrap_err();
        assert_eq!(error.code, code, "{template}: {error:?}");
        assert!(
            format!("{} {:?}", error.message, error.hints).contains(cause),
            "{template}: {error:?}"
        );
    }
}
