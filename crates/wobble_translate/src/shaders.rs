//! The runtime's portable shaders as one library, in WGSL and in naga's GLSL.
//!
//! Each is a table of items by their names, which start with `wb_` so that none meets one of the engine's.

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::fmt::Write;

use naga::back::glsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use wobble_runtime::portable::{self, Wgsl};

use crate::tokens;

/// What every local name is given before naga numbers them.
const LOCAL: &str = "wblocal";

type Items = serde_json::Map<String, serde_json::Value>;

pub struct Library {
    source: String,
    hooks: &'static str,
    /// Of all that the source and the hooks declare.
    names: BTreeSet<String>,
    /// Those that are used by the programs' steps, at any remove.
    used: BTreeSet<String>,
}

impl Default for Library {
    fn default() -> Self {
        let Wgsl { common, steps: own, hooks } = portable::wgsl();
        let source = common + &own;
        let items: HashMap<&str, Vec<&str>> = declared(&source).chain(declared(hooks)).collect();
        let (mut used, mut pending) =
            (BTreeSet::new(), Vec::from_iter(declared(&own).map(|item| item.0)));
        while let Some(name) = pending.pop() {
            if let Some(item) = items.get(name).filter(|_| used.insert(name.to_owned())) {
                pending.extend(item);
            }
        }
        let names = items.keys().map(|&name| name.to_owned()).collect();
        Self { source, hooks, names, used }
    }
}

impl Library {
    pub fn wgsl(&self) -> Items {
        let prefixed = |&token: &&str| match self.names.contains(token) {
            true => format!("wb_{token}"),
            false => token.to_owned(),
        };
        let used = declared(&self.source).filter(|(name, _)| self.used.contains(*name));
        let text = |item: &[&str]| tokens::join(&Vec::from_iter(item.iter().map(prefixed)));
        used.map(|(name, item)| (format!("wb_{name}"), text(&item).into())).collect()
    }

    pub fn glsl(&self) -> Result<Items, Box<dyn Error>> {
        let mut source = self.source.clone();
        for hook in self.hooks.lines() {
            let result = hook.strip_suffix(" {}").and_then(|head| head.split_once("-> "));
            match result {
                Some((head, kind)) => writeln!(source, "{head}-> {kind} {{ return {kind}(); }}")?,
                None => writeln!(source, "{hook}")?,
            }
        }
        // naga leaves out the functions that take derivatives, unless the entry point does too.
        source += "@fragment fn main() { _ = dpdx(0.0); }";
        let mut module =
            naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
        let validate = |module: &naga::Module| {
            let checked =
                Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module);
            checked.map_err(|error| error.emit_to_string(&source))
        };
        validate(&module)?;
        rename(&mut module);

        let options = glsl::Options {
            version: glsl::Version::Embedded { version: 300, is_webgl: true },
            writer_flags: glsl::WriterFlags::INCLUDE_UNUSED_ITEMS,
            ..glsl::Options::default()
        };
        let stage = glsl::PipelineOptions {
            shader_stage: naga::ShaderStage::Fragment,
            entry_point: "main".into(),
            multiview: None,
        };
        let (mut text, info) = (String::new(), validate(&module)?);
        glsl::Writer::new(&mut text, &module, &info, &options, &stage, Default::default())?
            .write()?;

        let hooks = Vec::from_iter(declared(self.hooks).map(|(name, _)| name));
        let named = |item: Vec<&str>| {
            let head = item.iter().take_while(|token| !"({=".contains(**token));
            let name = head.filter_map(|token| token.strip_prefix("wb_")).last()?;
            let is_wanted = self.used.contains(name) && !hooks.contains(&name);
            is_wanted.then(|| (format!("wb_{name}"), shortened(&item).into()))
        };
        Ok(tokens::items(&tokens::split(&text)).into_iter().filter_map(named).collect())
    }
}

/// Each item of some WGSL, with its name.
fn declared(source: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    tokens::items(&tokens::split(source)).into_iter().filter_map(|item| {
        let name =
            item.iter().skip(1).find(|&&token| tokens::is_word(token) && token != "private")?;
        Some((*name, item))
    })
}

fn rename(module: &mut naga::Module) {
    let prefix =
        |name: &mut Option<String>| name.iter_mut().for_each(|name| name.insert_str(0, "wb_"));
    module.constants.iter_mut().for_each(|(_, constant)| prefix(&mut constant.name));
    module.global_variables.iter_mut().for_each(|(_, variable)| prefix(&mut variable.name));
    for (handle, mut kind) in
        Vec::from_iter(module.types.iter().map(|(handle, kind)| (handle, kind.clone())))
    {
        if kind.name.is_some() && matches!(kind.inner, naga::TypeInner::Struct { .. }) {
            prefix(&mut kind.name);
            module.types.replace(handle, kind);
        }
    }
    for (_, function) in module.functions.iter_mut() {
        prefix(&mut function.name);
        function.named_expressions.clear();
        function.arguments.iter_mut().for_each(|argument| argument.name = Some(LOCAL.into()));
        function
            .local_variables
            .iter_mut()
            .for_each(|(_, variable)| variable.name = Some(LOCAL.into()));
    }
}

/// An item of GLSL, with its locals numbered from the start.
fn shortened(item: &[&str]) -> String {
    let mut locals = Vec::new();
    let mut short = |token: &str| {
        if ![LOCAL, "_e", "loop_init"].iter().any(|start| token.starts_with(start)) {
            return token
                .replace("mat2x2", "mat2")
                .replace("mat3x3", "mat3")
                .replace("mat4x4", "mat4");
        }
        let index = locals.iter().position(|known| known == token).unwrap_or_else(|| {
            locals.push(token.to_owned());
            locals.len() - 1
        });
        format!("_{index:x}")
    };
    tokens::join(&Vec::from_iter(item.iter().map(|token| short(token))))
}
