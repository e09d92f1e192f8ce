/// A failure, as a message that names its cause and the fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

pub type Outcome<T = ()> = Result<T, Failure>;

/// A [`Failure`] with a formatted message.
macro_rules! failure {
    ($($message:tt)+) => { $crate::error::Failure(format!($($message)+)) };
}
pub(crate) use failure;

/// Names the candidate that `given` is probably a slip for, or else lists them all.
pub fn suggestion<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    let likeness = |candidate: &str| {
        strsim::normalized_damerau_levenshtein(&given.to_lowercase(), &candidate.to_lowercase())
    };
    match candidates.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean `{nearest}`?"),
        Some(_) => format!("use one of: {}", candidates.join(", ")),
        None => "there are none to choose from".into(),
    }
}
