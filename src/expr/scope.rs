//! The names that an expression can see.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use minijinja::Value;
use minijinja::value::Object;

use super::records::Fields;
use super::value::create_blank;
use crate::concurrency::lock_mutex;

/// Layers of names, of which the first match wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    layers: Vec<Arc<Fields>>,
    allows_undefined_names: bool,
    /// Shared by every scope that is derived from this one.
    used_names: Arc<Mutex<HashSet<String>>>,
}

impl Scope {
    /// This scope with `names` ahead of its own.
    pub(crate) fn with_first(&self, names: impl Into<Arc<Fields>>) -> Self {
        self.with_layers([names.into()], [])
    }

    /// This scope with `names` behind its own.
    pub(crate) fn with_last(&self, names: impl Into<Arc<Fields>>) -> Self {
        self.with_layers([], [names.into()])
    }

    /// This scope with `first_layers` ahead of its own names, and `last_layers` behind them.
    pub(crate) fn with_layers(
        &self,
        first_layers: impl IntoIterator<Item = Arc<Fields>>,
        last_layers: impl IntoIterator<Item = Arc<Fields>>,
    ) -> Self {
        let layers = first_layers.into_iter().chain(self.layers.iter().cloned());
        Self {
            layers: layers.chain(last_layers).collect(),
            allows_undefined_names: self.allows_undefined_names,
            used_names: self.used_names.clone(),
        }
    }

    /// This scope with every unknown name blank, for templates that must suit any set.
    pub(crate) fn allow_undefined_names(&self) -> Self {
        Self {
            allows_undefined_names: true,
            ..self.clone()
        }
    }

    /// The same names in one layer that shares no lock or reference count, for a thread's own use. It does not
    /// report the names that it uses to this scope.
    pub(crate) fn create_detached_copy(&self) -> Self {
        let mut names = Fields::default();
        for (name, value) in self.layers.iter().flat_map(|layer| layer.iter()) {
            names.entry(name.clone()).or_insert_with(|| value.clone());
        }
        Self {
            layers: vec![Arc::new(names)],
            allows_undefined_names: self.allows_undefined_names,
            used_names: Arc::default(),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value> {
        let value = self
            .layers
            .iter()
            .find_map(|layer| layer.get(name))
            .cloned();
        value.or_else(|| (self.allows_undefined_names && !name.ends_with("()")).then(create_blank))
    }

    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.layers
            .iter()
            .flat_map(|layer| layer.keys())
            .map(|name| &**name)
            .filter(|name| !name.ends_with("()"))
    }

    /// Whether any program that was checked against this scope, or one derived from it, uses `name`.
    pub(crate) fn is_used(&self, name: &str) -> bool {
        lock_mutex(&self.used_names).contains(name)
    }

    pub(super) fn mark_used(&self, name: &str) {
        let mut used_names = lock_mutex(&self.used_names);
        if !used_names.contains(name) {
            used_names.insert(name.to_owned());
        }
    }
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.get(name)
    }
}
