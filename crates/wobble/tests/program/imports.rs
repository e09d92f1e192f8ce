//! Imports run one way between the folders of each crate.
//!
//! A node is a folder, or a file directly in `src`. The crate's root is one too, so a file names a
//! thing by its own module and not by what the root exports again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Follows `::name` and `::{…}` from `path`, and notes where each branch ends.
fn follow(mut path: Module, tokens: &[TokenTree], ends: &mut Vec<Module>) {
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            if name == "super" {
                path.pop();
            } else {
                path.push(name.to_string());
            }
            match rest {
                [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..]
                    if [a.as_char(), b.as_char()] == [':'; 2] =>
                {
                    follow(path, rest, ends)
                }
                _ => ends.push(path),
            }
        }
        [TokenTree::Group(group), ..] => {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            let branches =
                inner.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty());
            branches.for_each(|branch| follow(path.clone(), branch, ends));
        }
        _ => ends.push(path),
    }
}

/// Every path that starts with `crate`, `super` or a child module, in code and in macros alike.
fn paths(module: &Module, tokens: TokenStream, ends: &mut Vec<Module>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let word = |at: usize| tokens.get(at).map(ToString::to_string).unwrap_or_default();
    for (at, token) in tokens.iter().enumerate() {
        let before = |back: usize| word(at.wrapping_sub(back));
        let starts = word(at + 1) == ":"
            && word(at + 2) == ":"
            && before(1) != "$"
            && before(1) + &before(2) != "::";
        match token {
            TokenTree::Group(group) if before(2) == "mod" => {
                paths(&[module.clone(), vec![before(1)]].concat(), group.stream(), ends)
            }
            TokenTree::Group(group) if before(1) + &before(2) != "::" => {
                paths(module, group.stream(), ends)
            }
            TokenTree::Ident(name) if name == "crate" && starts => {
                follow(Vec::new(), &tokens[at + 3..], ends)
            }
            TokenTree::Ident(name) if name == "super" && starts => {
                follow(module.clone(), &tokens[at..], ends)
            }
            TokenTree::Ident(_) if before(1) == "mod" => {
                follow(module.clone(), &tokens[at..=at], ends)
            }
            _ => {}
        }
    }
}

fn graph(src: &Path) -> Graph {
    let files: Vec<(Module, Module, String)> = (sources(src).into_iter())
        .map(|path| {
            let relative = path.strip_prefix(src).unwrap().with_extension("");
            let mut module: Module =
                relative.iter().map(|step| step.to_string_lossy().into()).collect();
            let is_root =
                module.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str())).is_some();
            let node = module
                [..if is_root || module.len() == 1 { module.len() } else { module.len() - 1 }]
                .to_vec();
            (node, module, std::fs::read_to_string(path).unwrap())
        })
        .collect();
    let mut graph: Graph = files.iter().map(|(node, ..)| (node.clone(), BTreeSet::new())).collect();
    // An exported macro is named at the root, wherever it is defined.
    let home_of = |name: &String| {
        files.iter().find(|(.., text)| text.contains(&format!("macro_rules! {name} ")))
    };
    for (node, module, text) in &files {
        let mut ends = Vec::new();
        paths(module, text.parse().unwrap(), &mut ends);
        for path in ends {
            let folder = (0..=path.len())
                .rev()
                .map(|len| &path[..len])
                .find(|start| graph.contains_key(*start));
            let target = match (folder.unwrap(), path.first().and_then(home_of)) {
                ([], Some((home, ..))) => home.clone(),
                (folder, _) => folder.to_vec(),
            };
            graph.get_mut(node).unwrap().extend(Some(target).filter(|target| target != node));
        }
    }
    graph
}

/// What is left when nodes that import nothing, or that nothing imports, are taken away in turn.
fn circles(mut graph: Graph) -> Graph {
    loop {
        let is_end = |(node, imports): &(&Module, &BTreeSet<Module>)| {
            imports.is_empty() || graph.values().all(|others| !others.contains(*node))
        };
        let Some(end) = graph.iter().find(is_end).map(|(node, _)| node.clone()) else {
            return graph;
        };
        graph.remove(&end);
        graph.values_mut().for_each(|imports| _ = imports.remove(&end));
    }
}

#[test]
fn no_folders_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let crates = root.join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for src in crates.chain([root.join("benchmarks")]).map(|folder| folder.join("src")) {
        let left = circles(graph(&src));
        assert!(left.is_empty(), "in {}, these import each other: {left:?}", src.display());
    }
}

#[test]
fn a_circle_is_found_through_a_group_a_parent_or_the_root() {
    let cases = [
        ("use crate::{b::{self, B}};", "fn f() { super::a::g() }", true),
        ("use crate::Exported;", "", true),
        ("use crate::b::B; // crate::Exported", "mod tests { use super::*; }", false),
    ];
    for (a, b, is_circular) in cases {
        let desk = crate::desk::Desk::new();
        desk.write("lib.rs", "mod a; mod b;")
            .write("a/mod.rs", "mod inner;")
            .write("a/inner.rs", a)
            .write("b.rs", b);
        assert_eq!(!circles(graph(&desk.path(""))).is_empty(), is_circular, "{a}");
    }
}
