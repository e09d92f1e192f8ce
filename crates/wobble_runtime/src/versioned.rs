//! Files that say which version of their format they are in.

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A newer file is refused for its version, and not for whichever new key comes first.
pub(crate) fn parse_versioned<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<f64>,
    }
    let header: Header = toml::from_str(text).map_err(|error| error.to_string())?;
    if header.version > Some(newest.into()) {
        return Err(format!("this Wobble reads up to version {newest}; update Wobble to open it"));
    }
    toml::from_str(text).map_err(|error| error.to_string())
}
