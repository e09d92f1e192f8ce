//! Fixed text that a shape holds.

/// One of the few phrases in the runtime's own source.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize))]
pub(crate) struct Phrase(pub &'static str);

/// Each phrase is leaked once.
#[cfg(feature = "transfer")]
impl<'de> serde::Deserialize<'de> for Phrase {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static KNOWN: std::sync::Mutex<Vec<&str>> = std::sync::Mutex::new(Vec::new());
        let (text, mut known) = (String::deserialize(deserializer)?, crate::threads::lock(&KNOWN));
        Ok(Self(known.iter().copied().find(|own| *own == text).unwrap_or_else(|| {
            let new = text.leak();
            known.push(new);
            new
        })))
    }
}
