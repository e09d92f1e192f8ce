//! Shader source as words and signs, which is enough to split, rename and shorten it.

pub fn is_word(token: &str) -> bool {
    token.starts_with(|letter: char| letter.is_ascii_alphanumeric() || letter == '_')
}

/// Leaves out comments and directives. Space between two tokens is kept as one.
pub fn split(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.starts_with('#'));
    let mut tokens = Vec::new();
    for mut rest in code.filter_map(|line| line.split("//").next()) {
        while let Some(first) = rest.chars().next() {
            let is_gap = |letter: char| !(letter.is_ascii_alphanumeric() || letter == '_');
            let end = if is_gap(first) {
                first.len_utf8()
            } else {
                rest.find(is_gap).unwrap_or(rest.len())
            };
            tokens.push(&rest[..end]);
            rest = &rest[end..];
        }
        tokens.push(" ");
    }
    tokens.dedup_by(|a, b| *a == " " && *b == " ");
    tokens
}

/// Each function, struct, constant and variable.
pub fn items<'a>(tokens: &[&'a str]) -> Vec<Vec<&'a str>> {
    let (mut items, mut item, mut depth) = (Vec::<Vec<&str>>::new(), Vec::new(), 0);
    for &token in tokens {
        depth += i32::from(token == "{") - i32::from(token == "}");
        match (token, items.last_mut()) {
            (" ", _) if item.is_empty() => {}
            // GLSL ends a struct with both.
            (";", Some(last)) if item.is_empty() => last.push(token),
            _ => item.push(token),
        }
        if depth == 0 && matches!(token, ";" | "}") && !item.is_empty() {
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

/// With only the spaces that keep two tokens from reading as one.
pub fn join(tokens: &[impl AsRef<str>]) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().map(AsRef::as_ref).enumerate() {
        let next = tokens.get(index + 1).map_or("", AsRef::as_ref);
        let last = text.get(text.len().saturating_sub(1)..).unwrap_or_default();
        let would_join = (is_word(last) && is_word(next))
            || matches!(
                (last, next),
                ("-", "-") | ("+", "+") | (">", "=") | ("/", "*") | ("&", "&")
            );
        if token != " " || would_join {
            text += token;
        }
    }
    text
}
