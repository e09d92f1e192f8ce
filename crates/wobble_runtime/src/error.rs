/// Why the runtime could not do what was asked. It prints as the cause and the fix, with the prop as "it".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The id is of a prop that has been removed.
    #[error("it has been removed; use the id of a prop that is in this world")]
    NoSuchProp,
    /// The prop has no settings for what was asked of it.
    #[error("it has no such effect; give it the settings first")]
    NoEffect,
    /// The prop's liquid is not running.
    #[error(
        "it has no running liquid; check that it still exists and has a Liquid, and wait until it is ready"
    )]
    NoLiquid,
    /// An amount is negative or not a number.
    #[error("it was asked for an amount that is negative or not a number; give 0 or more litres")]
    BadAmount,
    /// A name is no ingredient's.
    #[error(
        "it was asked for the ingredient {0:?}, which is not described; add that to the Ingredients"
    )]
    UnknownIngredient(String),
    /// The model does not suit the effect.
    #[error("{0}")]
    Prepare(String),
    /// No room is left for the prop's record.
    #[error("the table of effects is full; despawn some props")]
    TableFull,
    /// A deformer's name cannot be used in shaders.
    #[error(
        "the deformer name {0:?} is taken or malformed; use lower-case letters and underscores that no other deformer has"
    )]
    BadName(&'static str),
    /// A file cannot be read.
    #[error("{0}")]
    File(String),
}
