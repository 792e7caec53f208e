//! Finds import cycles among the files and subdirectories of each source directory.
//!
//! A path counts as an import of the file that defines its item, whichever `mod.rs` re-exports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::rust_source::{SourceFile, parse_source};

/// The names that lead from the crate root to a module.
type ModulePath = Vec<String>;

/// The modules of one crate, without its unit tests.
type Modules = BTreeMap<ModulePath, SourceFile>;

/// For each importing entry and imported entry of one directory, the paths that make the import.
type Edges = BTreeMap<(String, String), BTreeSet<String>>;

/// Describes each cycle in the crate whose root is `root_file`, with the imports that make it.
pub fn find_import_cycles(root_file: &Path) -> Vec<String> {
    let mut modules = Modules::new();
    load_module(root_file, Vec::new(), &mut modules);
    let mut edges_by_directory = BTreeMap::<&[String], Edges>::new();
    for (module, file) in &modules {
        // A path that starts with an imported name only repeats its `use`.
        for path in file
            .paths
            .iter()
            .filter(|path| !file.imports.contains_key(&path[0]))
        {
            let Some(target) =
                resolve_path(&modules, module, path).filter(|target| target != module)
            else {
                continue;
            };
            // The edge belongs to the innermost directory that holds both files.
            let depth = std::iter::zip(module, &target)
                .take_while(|(left, right)| left == right)
                .count();
            let get_entry =
                |module: &[String]| module.get(depth).map_or("mod.rs".into(), String::clone);
            let edges = edges_by_directory.entry(&module[..depth]).or_default();
            let description = format!("{} uses {}", module.join("/"), path.join("::"));
            edges
                .entry((get_entry(module), get_entry(&target)))
                .or_default()
                .insert(description);
        }
    }
    edges_by_directory
        .iter()
        .flat_map(|(directory, edges)| describe_cycles(directory, edges))
        .collect()
}

fn load_module(file_path: &Path, module: ModulePath, modules: &mut Modules) {
    let file = parse_source(&std::fs::read_to_string(file_path).unwrap());
    let is_directory_root = module.is_empty() || file_path.ends_with("mod.rs");
    let directory = if is_directory_root {
        file_path.with_file_name("")
    } else {
        file_path.with_extension("")
    };
    for name in &file.submodules {
        let candidates =
            [format!("{name}.rs"), format!("{name}/mod.rs")].map(|path| directory.join(path));
        let child_path = candidates.iter().find(|path| path.exists()).unwrap();
        load_module(
            child_path,
            [&module[..], std::slice::from_ref(name)].concat(),
            modules,
        );
    }
    modules.insert(module, file);
}

/// Returns the module that `path` names or that defines its item, or `None` if it is in another crate.
fn resolve_path(modules: &Modules, module: &[String], path: &[String]) -> Option<ModulePath> {
    let Some((name, rest)) = path.split_first() else {
        return Some(module.to_vec());
    };
    let file = &modules[module];
    match name.as_str() {
        "crate" => resolve_path(modules, &[], rest),
        "super" => resolve_path(modules, module.split_last()?.1, rest),
        "self" => resolve_path(modules, module, rest),
        "*" => Some(module.to_vec()),
        _ if file.submodules.contains(name) => resolve_path(
            modules,
            &[module, std::slice::from_ref(name)].concat(),
            rest,
        ),
        _ if file.definitions.contains(name) => Some(module.to_vec()),
        _ => match file.imports.get(name) {
            // In `use anstream::anstream`, the first name is the crate and not the import.
            Some(import) if import[0] == *name => None,
            Some(import) => resolve_path(modules, module, &[import, rest].concat()),
            None => file.submodule_globs.iter().find_map(|submodule| {
                resolve_path(
                    modules,
                    &[module, std::slice::from_ref(submodule)].concat(),
                    path,
                )
            }),
        },
    }
}

/// Describes each strongly connected component of `edges`.
fn describe_cycles(directory: &[String], edges: &Edges) -> Vec<String> {
    let mut descriptions = BTreeMap::<Vec<&str>, String>::new();
    for ((from, to), imports) in edges {
        let is_in_cycle =
            |entry: &&str| find_reachable_entries(edges, entry).contains(from.as_str());
        if is_in_cycle(&to.as_str()) {
            let members = find_reachable_entries(edges, from)
                .into_iter()
                .filter(is_in_cycle)
                .collect();
            let description = descriptions.entry(members).or_default();
            description.extend(
                imports
                    .iter()
                    .map(|import| format!("\n  {from} -> {to}: {import}")),
            );
        }
    }
    let format_cycle = |(members, imports): (Vec<&str>, String)| {
        format!(
            "src/{} has a cycle among {}{imports}",
            directory.join("/"),
            members.join(", ")
        )
    };
    descriptions.into_iter().map(format_cycle).collect()
}

fn find_reachable_entries<'a>(edges: &'a Edges, start: &str) -> BTreeSet<&'a str> {
    let mut reachable = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(entry) = pending.pop() {
        for (from, to) in edges.keys() {
            if from == entry && reachable.insert(to.as_str()) {
                pending.push(to);
            }
        }
    }
    reachable
}

#[test]
fn follows_re_exports_and_ignores_tests_comments_and_strings() {
    let directory = crate::support::TestDirectory::new()
        .with_file("lib.rs", "mod stage;")
        .with_file("stage/mod.rs", "mod a; mod b; mod c; pub use a::{A as Alias}; pub use b::*; pub struct Shared;")
        .with_file("stage/a.rs", "use super::{B, c}; pub struct A;")
        .with_file("stage/b.rs", "pub struct B(crate::stage::Alias);")
        .with_file(
            "stage/c.rs",
            "// super::B\nconst C: (char, &str) = ('\"', r#\"\" super::B\"#);\n#[cfg(test)] mod t { use super::B; }",
        );
    let expected = "src/stage has a cycle among a, b\n  a -> b: stage/a uses super::B\n  \
                    b -> a: stage/b uses crate::stage::Alias";
    assert_eq!(
        find_import_cycles(&directory.get_path("lib.rs")),
        [expected]
    );

    directory.write_file("stage/c.rs", "use super::Shared;");
    let cycles = find_import_cycles(&directory.get_path("lib.rs"));
    assert!(
        cycles[0].starts_with("src/stage has a cycle among a, b, c, mod.rs\n"),
        "{cycles:?}"
    );
}
