//! Picks what a shader needs out of the runtime's GLSL.
//!
//! Godot's language has no global variables. So each is a local of the stage, and a parameter of every function that uses it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

static ITEMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/glsl.json"))).unwrap_or_default()
});

/// These switches differ from instance to instance, in a shader that is `STIRRED`.
const TOPS: [&str; 2] = ["WAVY", "THROWN"];

/// Each variable that some code uses, at any remove, and whether it writes to it.
type Uses = BTreeMap<String, bool>;

pub struct Linker<'a> {
    /// Those that are on.
    switches: &'a [&'a str],
    functions: HashMap<String, Uses>,
    linked: HashSet<String>,
    /// What goes before the stages.
    pub head: String,
}

impl<'a> Linker<'a> {
    pub fn new(switches: &'a [&'a str]) -> Self {
        Self { switches, functions: HashMap::new(), linked: HashSet::new(), head: String::new() }
    }

    /// The statements of a stage, after the variables that they use.
    pub fn stage(&mut self, code: &str) -> String {
        let (code, uses) = self.rewrite(code, "");
        uses.keys().map(|name| self.item(name) + "\n").chain([code]).collect()
    }

    /// Whether the stages so far use a function or a variable.
    pub fn has(&self, name: &str) -> bool {
        self.linked.contains(name)
    }

    fn item(&self, name: &str) -> String {
        let key = &name["wb_".len()..];
        match ITEMS.get(name) {
            Some(item) => exact(item).split_inclusive(';').map(braced).collect(),
            None if TOPS.contains(&key) && self.switches.contains(&"STIRRED") => {
                format!("bool {name}=false;")
            }
            None if key.starts_with(char::is_uppercase) => {
                format!("const bool {name}={};", self.switches.contains(&key))
            }
            None => {
                let hooks = include_str!("hooks.gdshaderinc").split("\n\n");
                hooks.filter(|hook| hook.contains(&format!(" {name}("))).collect()
            }
        }
    }

    /// Links what `code` uses, and adds variables to its calls. `own` is the name that it defines.
    fn rewrite(&mut self, code: &str, own: &str) -> (String, Uses) {
        let (mut text, mut uses, mut rest) = (String::new(), Uses::new(), code);
        while let Some(start) = rest.find("wb_") {
            let length = rest[start..]
                .find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .unwrap_or(rest.len() - start);
            let (before, name) = (&rest[..start], &rest[start..start + length]);
            // naga writes to a variable only at the start of a statement.
            let is_written = before.trim_end().ends_with([';', '{', '}']);
            text.extend([before, name]);
            rest = &rest[start + length..];
            if name == own {
                continue;
            }
            if self.link(name) {
                *uses.entry(name.into()).or_default() |= is_written;
            } else if let Some(inner) = self.functions.get(name).filter(|inner| !inner.is_empty()) {
                inner.iter().for_each(|(name, is_written)| {
                    *uses.entry(name.clone()).or_default() |= is_written
                });
                rest = &rest["(".len()..];
                text += &listed(inner.keys().cloned(), rest);
            }
        }
        (text + rest, uses)
    }

    /// Returns whether it is a variable.
    fn link(&mut self, name: &str) -> bool {
        let item = self.item(name);
        let is_variable = item.find(['=', '{', '(']).is_some_and(|at| item[at..].starts_with('='))
            && !item.starts_with("const ");
        if self.linked.insert(name.into()) {
            let (mut code, uses) = self.rewrite(&item, name);
            if let Some((before, after)) =
                code.split_once(&format!("{name}(")).filter(|_| !uses.is_empty())
            {
                let parameters = uses.iter().map(|(name, &is_written)| {
                    format!(
                        "{}{}",
                        if is_written { "inout " } else { "" },
                        self.item(name).split('=').next().unwrap_or_default()
                    )
                });
                code = format!("{before}{name}{}{after}", listed(parameters, after));
            }
            self.functions.insert(name.into(), uses);
            if !is_variable {
                self.head.extend([&code, "\n"]);
            }
        }
        is_variable
    }
}

/// The start of a list in brackets, which `rest` goes on with.
fn listed(items: impl Iterator<Item = String>, rest: &str) -> String {
    format!("({}{}", Vec::from_iter(items).join(","), if rest.starts_with(')') { "" } else { "," })
}

/// Godot has no constructor for an array of structs, but takes one's items in braces.
fn braced(statement: &str) -> String {
    let parts = statement.split_once("]=wb_").and_then(|(declared, made)| {
        Some((declared, made.split_once("](")?.1.strip_suffix(");")?))
    });
    parts.map_or(statement.into(), |(declared, items)| format!("{declared}]={{{items}}};"))
}

/// Godot rounds a number to 14 places, and the tiny ones that guard divisions would be 0.
fn exact(code: &str) -> String {
    let mut pieces = code.split("1e-");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, rest) =
            piece.split_at(piece.find(|own: char| !own.is_ascii_digit()).unwrap_or(piece.len()));
        let is_number =
            !text.ends_with(|own: char| own.is_ascii_alphanumeric() || "_.".contains(own));
        text += &match digits.parse::<i32>() {
            Ok(places) if is_number && places > 12 => {
                format!("uintBitsToFloat({}u){rest}", 0.1f32.powi(places).to_bits())
            }
            _ => format!("1e-{piece}"),
        };
    }
    text
}
