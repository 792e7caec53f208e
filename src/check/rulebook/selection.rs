//! Selects and counts the pieces of a subject.

use std::cell::RefCell;
use std::rc::Rc;

use super::catalog::{self, Catalog};
use super::english::CATEGORIES;
use super::subject::{Distribution, Filter, Subject};
use super::tokens::stem_text;
use crate::expr;
use crate::game::Piece;

/// An expression lists no more sets, and no more names, than this.
const MAX_LISTED_OPERANDS: usize = 6;

impl Filter {
    /// Returns the pieces, each with the index of its player count. Visits only those of the rarest label.
    fn select_pieces<'a>(&self, catalog: &Catalog<'a>) -> Vec<(usize, &'a Piece)> {
        let pieces = &catalog.pieces[self.set];
        let get_members = |label: &usize| &catalog.labels[*label].pieces;
        let members: Vec<_> = self.labels.iter().map(get_members).collect();
        let Some(rarest) = members.iter().min_by_key(|members| members.len()) else {
            return pieces.clone();
        };
        let is_member = |piece: &&usize| members.iter().all(|all| all.binary_search(piece).is_ok());
        let indexes = rarest.iter().filter(is_member);
        indexes.map(|index| pieces[*index]).collect()
    }

    fn format_expression(&self, catalog: &Catalog) -> String {
        let quote_value =
            |value: &String| format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'"));
        let mut arguments = catalog.sets[self.set].key.replace(['-', ' '], "_");
        for label in self.labels.iter().map(|label| &catalog.labels[*label]) {
            let values = join_operands(label.values.iter().map(quote_value), ", ");
            let field = label.field.unwrap_or("name");
            arguments += &match label.values.len() {
                1 => format!(", {field}={values}"),
                _ => format!(", {field}=[{values}]"),
            };
        }
        format!("count({arguments})")
    }
}

impl Catalog<'_> {
    /// Returns the sum over `filters`, which must not be empty. The pieces of each sum are visited once.
    pub(super) fn get_subject(&self, filters: &[Filter]) -> Rc<Subject> {
        let mut subjects = self.subjects.borrow_mut();
        let subject = subjects.entry(filters.to_vec()).or_insert_with(|| {
            let mut counts = vec![0; self.player_counts.len()];
            for (index, piece) in filters.iter().flat_map(|filter| filter.select_pieces(self)) {
                counts[index] += piece.count;
            }
            let Filter { set, labels } = &filters[0];
            let span = match labels.first() {
                Some(label) => &self.pieces[*set][self.labels[*label].pieces[0]].1.span,
                None => &self.sets[*set].spans.header,
            };
            let operands = filters.iter().map(|filter| filter.format_expression(self));
            Rc::new(Subject {
                expression: join_operands(operands, " + "),
                counts,
                span: span.clone(),
                filters: filters.to_vec(),
                distributions: Some(RefCell::default()),
            })
        });
        subject.clone()
    }
}

impl Subject {
    /// Groups the pieces by the field whose last stem is `field`.
    pub(super) fn get_distribution(
        &self,
        field: Option<&String>,
        catalog: &Catalog,
    ) -> Rc<Distribution> {
        let Some(mut cache) = self.distributions.as_ref().map(RefCell::borrow_mut) else {
            return Rc::default();
        };
        let distribution = cache.entry(field.cloned()).or_insert_with(|| {
            let mut distribution = Distribution::default();
            for filter in &self.filters {
                distribution.add_pieces(filter, field, catalog);
            }
            distribution.copies.sort_by_key(|_, copies| *copies);
            Rc::new(distribution)
        });
        distribution.clone()
    }
}

impl Distribution {
    fn add_pieces(&mut self, filter: &Filter, field: Option<&String>, catalog: &Catalog) {
        let set = catalog.sets[filter.set];
        let first_piece = set.pieces.iter().take(1);
        let mut name = first_piece
            .flat_map(|piece| piece.fields.keys().map(|name| &**name))
            .find(|name| field.is_some() && catalog::stem_identifier(name).last() == field);
        if name.is_none() {
            if field.is_some_and(|field| !stem_text(CATEGORIES).contains(field)) {
                return;
            }
            self.is_fallback = true;
            name = set.each_fields.first().map(String::as_str);
        }
        for (index, piece) in filter.select_pieces(catalog) {
            let value = match name.map(|name| piece.fields.get(name)) {
                _ if index + 1 < catalog.player_counts.len() => continue,
                Some(Some(value)) if !expr::is_blank(value) => expr::format_value(value),
                Some(_) => continue,
                None => piece.id.as_str().into(),
            };
            *self.copies.entry(value.into_owned()).or_default() += piece.count;
        }
    }
}

fn join_operands(mut operands: impl Iterator<Item = String>, separator: &str) -> String {
    let mut listed: Vec<String> = operands.by_ref().take(MAX_LISTED_OPERANDS).collect();
    listed.extend(operands.next().map(|_| "…".into()));
    listed.join(separator)
}
