//! Reads and edits the text of the user's shaders.

use godot::classes::ShaderInclude;
use godot::prelude::*;

/// A shader's code with no comments, and with what it includes, where its stages may be.
pub fn expanded(code: &str, path: &GString, depth: usize) -> String {
    let (mut plain, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(['/', '"']) {
        let (before, from) = rest.split_at(start);
        let (opening, closing) = [("//", "\n"), ("/*", "*/"), ("\"", "\"")]
            .into_iter()
            .find(|own| from.starts_with(own.0))
            .unwrap_or(("/", ""));
        let end = from[opening.len()..]
            .find(closing)
            .map_or(from.len(), |at| opening.len() + at + closing.len());
        plain.extend([
            before,
            match opening {
                "//" => "\n",
                "/*" => " ",
                _ => &from[..end],
            },
        ]);
        rest = &from[end..];
    }
    (plain + rest)
        .lines()
        .map(|line| {
            let name = line
                .trim()
                .strip_prefix("#include")
                .and_then(|own| own.split('"').nth(1))
                .map(GString::from);
            let path = name.map(|name| {
                if name.is_relative_path() {
                    path.get_base_dir().path_join(&name).simplify_path()
                } else {
                    name
                }
            });
            match path.filter(|_| depth < 16).and_then(|path| try_load::<ShaderInclude>(&path).ok())
            {
                Some(included) => {
                    expanded(&included.get_code().to_string(), &included.get_path(), depth + 1)
                }
                None => format!("{line}\n"),
            }
        })
        .collect()
}

/// With statements at the start of a stage's function, which is added if there is none.
pub fn in_stage(code: &str, stage: &str, statements: &str) -> String {
    let opens = code.match_indices(stage).filter(|(at, _)| {
        code[..*at].trim_end().ends_with("void")
            && code[at + stage.len()..].trim_start().starts_with('(')
    });
    let starts = Vec::from_iter(opens.filter_map(|(at, _)| Some(at + code[at..].find('{')? + 1)));
    if starts.is_empty() {
        return format!("{code}\nvoid {stage}() {{\n{statements}}}\n");
    }
    // It may have one in each branch of an `#if`.
    starts.iter().rev().fold(code.to_owned(), |code, &at| {
        format!("{}\n{{\n{statements}}}\n{}", &code[..at], &code[at..])
    })
}
